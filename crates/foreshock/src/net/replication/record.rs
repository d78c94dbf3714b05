//! The frame around units' poses and components: which unit a record is of, and which baseline it is
//! relative to. Records that share a baseline travel as one run, in order of handle.
//!
//! A **handle** is the small number by which one client knows a unit. A record of a new unit says
//! which unit its handle stands for from then on.

use super::pose::PoseBaseline;
use crate::limits::{DATAGRAM_BYTES_MAX, HANDLES_MAX};
use crate::net::wire::bits::{BitReader, BitWriter, Span, golomb};
use crate::net::wire::fragments::{FRAGMENT_BITS, write_fragments};
use crate::net::wire::snapshot::{Packer, Section};
use crate::net::wire::values::{read_definition, write_definition};
use crate::net::wire::{Decoded, narrow, within};
use crate::rules::Rules;
use crate::state::ids::{Team, UnitId};
use crate::state::time::Time;
use crate::state::unit::{Body, Summoned, Unit};

/// The most that a run takes before its first record.
const RUN_HEADER_BITS_MAX: usize = 128;

/// What a record is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Baseline {
    /// The client is to forget the unit. Nothing follows.
    Gone,
    /// The unit is new to the client. Its identity and every component follow.
    New,
    /// The unit as the client has acknowledged it.
    Held(PoseBaseline),
}

/// A unit's record for one baseline. Its bits lie in a writer that many peers share.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Record {
    pub handle: u32,
    pub bits: Span,
}

impl Record {
    /// About how many bits it takes in a run.
    pub fn cost(&self) -> usize {
        self.bits.bits as usize + 5
    }
}

fn write_header(handle: u32, baseline: Baseline, w: &mut BitWriter) {
    match baseline {
        Baseline::Gone => w.code(0, 3),
        Baseline::New => w.code(1, 3),
        Baseline::Held(held) => {
            w.code(1 + u64::from(held.age), 3);
            w.flag(held.has_trend);
        }
    }
    w.code(handle.into(), 3);
}

/// Reads the handle and baseline that begin a run or a fragment.
pub(crate) fn read_header(r: &mut BitReader<'_>) -> Decoded<(u32, Baseline)> {
    let baseline = match r.code(3)? {
        0 => Baseline::Gone,
        1 => Baseline::New,
        number => Baseline::Held(PoseBaseline {
            age: narrow(number - 1)?,
            has_trend: r.flag()?,
        }),
    };
    Ok((handle(r.code(3)?)?, baseline))
}

fn handle(number: u64) -> Decoded<u32> {
    Ok(within(number, ..HANDLES_MAX as u64)? as u32)
}

/// Writes records that are in order of handle, and whose bits lie in `source`.
pub(crate) fn write_records(
    baseline: Baseline,
    mut records: &[Record],
    source: &BitWriter,
    packer: &mut Packer<'_>,
) {
    while let [first, rest @ ..] = records {
        let header = |w: &mut BitWriter| write_header(first.handle, baseline, w);
        if first.bits.bits > FRAGMENT_BITS {
            write_fragments(packer, Section::UnitFragments, (source, first.bits), header);
            records = rest;
            continue;
        }
        let opening = RUN_HEADER_BITS_MAX + first.bits.bits as usize;
        packer.item(Section::Units, opening);
        let (more, order) = fit(first.handle, rest, packer.room().saturating_sub(opening));
        header(packer.w);
        packer.w.small(more as u64);
        if more > 0 {
            packer.w.small(order);
        }
        packer.w.append_span(source, first.bits);
        write_rest(
            first.handle,
            &rest[..more],
            order,
            source.full_words(),
            packer.w,
        );
        records = &rest[more..];
    }
}

/// How many of the records that follow the handle `before` fit in `room` bits, and the order of the
/// code for the handles that they skip.
fn fit(mut before: u32, records: &[Record], room: usize) -> (usize, u32) {
    let Some(last) = records.last() else {
        return (0, 0);
    };
    let (count, span) = (records.len() as u32, last.handle - before);
    let order = (span / count).ilog2();
    // A code takes `order + 1` bits, and at most two more for each `2^order` in its value.
    let codes = count * (order + 1) + 2 * ((span - count) >> order);
    let mut left = room as i64;
    let bits = || {
        records
            .iter()
            .map(|it| it.bits.bits as usize)
            .sum::<usize>()
    };
    if (codes as usize) < room && codes as usize + bits() <= room {
        return (records.len(), order);
    }
    let fitting = records.iter().take_while(|it| {
        let skipped = it.handle - std::mem::replace(&mut before, it.handle) - 1;
        left -= i64::from(golomb(skipped.into(), order).1 + it.bits.bits);
        left >= 0
    });
    (fitting.count(), order)
}

/// Writes the records that follow the handle `before`. They must fit in one datagram.
#[inline(never)]
fn write_rest(mut before: u32, records: &[Record], order: u32, source: &[u64], w: &mut BitWriter) {
    w.burst(8 * DATAGRAM_BYTES_MAX, |burst| {
        for &Record { handle, bits: span } in records {
            let skipped = handle - std::mem::replace(&mut before, handle) - 1;
            let head = || source[span.word as usize];
            // Most records fit in one word together with their gap, and in most runs that is one bit.
            if skipped | order == 0 && (1..64).contains(&span.bits) {
                burst.put(head() << 1 | 1, span.bits + 1);
                continue;
            }
            let (gap, gap_bits) = golomb(skipped.into(), order);
            if span.bits > 0 && gap_bits + span.bits <= 64 {
                burst.put(gap | head() << gap_bits, gap_bits + span.bits);
            } else {
                burst.put(gap, gap_bits);
                burst.append(span.words(source), span.bits);
            }
        }
    });
}

/// Reads a run. `read` takes each record, and is given its handle and baseline.
pub(crate) fn read_run<'a>(
    r: &mut BitReader<'a>,
    mut read: impl FnMut((u32, Baseline), &mut BitReader<'a>) -> Decoded<()>,
) -> Decoded<()> {
    let ((mut last, baseline), more) = (read_header(r)?, r.small::<u16>()?);
    let order = if more > 0 {
        within(r.small()?, ..=HANDLES_MAX.ilog2())?
    } else {
        0
    };
    read((last, baseline), r)?;
    for _ in 0..more {
        last = handle(u64::from(last) + r.code(order)? + 1)?;
        read((last, baseline), r)?;
    }
    Ok(())
}

/// Writes what never changes about a unit, for a client to which it is new.
pub(crate) fn write_identity(unit: &Unit, w: &mut BitWriter) {
    write_id(unit.id, w);
    write_definition(w, unit.unit_type);
    w.maybe(unit.summoned, |w, summoned| write_id(summoned.owner, w));
}

fn write_id(id: UnitId, w: &mut BitWriter) {
    w.code(id.slot() as u64, 6);
    w.small(id.generation() - 1);
}

fn read_id(r: &mut BitReader<'_>) -> Decoded<UnitId> {
    let slot = within(narrow(r.code(6)?)?, ..u16::MAX)?;
    Ok(UnitId::new(slot, r.positive()?))
}

pub(crate) fn read_identity(rules: &Rules, r: &mut BitReader<'_>) -> Decoded<Body> {
    let (id, unit_type, owner) = (read_id(r)?, read_definition(r, rules)?, r.maybe(read_id)?);
    let summoned = owner.map(|owner| Summoned {
        owner,
        root_owner: owner,
        at: Time::ZERO,
        credits_owner: false,
    });
    Ok(Body {
        summoned,
        ..Body::new(id, unit_type, Team::default())
    })
}
