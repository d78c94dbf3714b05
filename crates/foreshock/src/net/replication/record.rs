//! The frame around units' poses and components: which unit a record is of, and which baseline it is
//! relative to. Records that share a baseline travel as one run, in order of slot.

use super::pose::PoseBaseline;
use crate::net::wire::bits::{BitReader, BitWriter, Span, golomb};
use crate::net::wire::fragments::{FRAGMENT_BITS, write_fragments};
use crate::net::wire::snapshot::{Packer, Section};
use crate::net::wire::values::{SlotBits, read_definition, write_definition};
use crate::net::wire::{Decoded, narrow, within};
use crate::rules::Rules;
use crate::state::ids::{Team, UnitId};
use crate::state::time::Time;
use crate::state::unit::{Body, Summoned, Unit};

/// The most that a run takes before its first record.
const RUN_HEADER_BITS_MAX: usize = 112;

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

impl Baseline {
    /// A number that no other baseline has.
    #[inline]
    pub fn number(self) -> u32 {
        match self {
            Self::Gone => 0,
            Self::New => 1,
            Self::Held(held) => 2 + (u32::from(held.age) << 1 | u32::from(held.has_trend)),
        }
    }
}

/// A unit's record for one baseline. Its bits lie in a writer that many peers share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub baseline: Baseline,
    pub slot: u16,
    pub bits: Span,
}

impl Record {
    /// About how many bits it takes in a run.
    pub fn cost(&self) -> usize {
        self.bits.bits as usize + 6
    }

    fn write_header(&self, slot_bits: SlotBits, w: &mut BitWriter) {
        match self.baseline {
            Baseline::Gone => w.code(0, 3),
            Baseline::New => w.code(1, 3),
            Baseline::Held(held) => {
                w.code(1 + u64::from(held.age), 3);
                w.flag(held.has_trend);
            }
        }
        w.bits(self.slot.into(), slot_bits.0);
    }
}

/// Reads the slot and baseline that begin a run or a fragment.
pub(crate) fn read_header(slot_bits: SlotBits, r: &mut BitReader<'_>) -> Decoded<(u16, Baseline)> {
    let baseline = match r.code(3)? {
        0 => Baseline::Gone,
        1 => Baseline::New,
        number => Baseline::Held(PoseBaseline {
            age: narrow(number - 1)?,
            has_trend: r.flag()?,
        }),
    };
    Ok((r.bits(slot_bits.0)? as u16, baseline))
}

/// Writes records whose bits lie in `source`. Those of one baseline should be together, and must then
/// be in order of slot.
pub(crate) fn write_records(
    records: &[Record],
    source: &BitWriter,
    packer: &mut Packer<'_, impl FnMut(&BitWriter)>,
) {
    let slot_bits = packer.header.slot_bits;
    for mut run in records.chunk_by(|a, b| a.baseline == b.baseline) {
        let slots = usize::from(run[run.len() - 1].slot - run[0].slot);
        let order = (slots / run.len()).max(1).ilog2();
        while let Some(first) = run.first() {
            let written = if first.bits.bits > FRAGMENT_BITS {
                let header = |w: &mut BitWriter| first.write_header(slot_bits, w);
                write_fragments(packer, Section::UnitFragments, (source, first.bits), header);
                1
            } else {
                write_run(run, order, source, packer)
            };
            run = &run[written..];
        }
    }
}

/// Writes the first record and as many more as fit in its datagram, and returns their number.
/// `order` is that of the code for the slots between them.
fn write_run(
    run: &[Record],
    order: u32,
    source: &BitWriter,
    packer: &mut Packer<'_, impl FnMut(&BitWriter)>,
) -> usize {
    let opening = RUN_HEADER_BITS_MAX + run[0].bits.bits as usize;
    packer.item(Section::Units, opening);
    let gap = |pair: &[Record]| golomb((pair[1].slot - pair[0].slot - 1).into(), order);
    let mut room = packer.room() as i64 - opening as i64;
    let fitting = run.windows(2).take_while(|pair| {
        room -= i64::from(gap(pair).1 + pair[1].bits.bits);
        room >= 0
    });
    let (more, w) = (fitting.count(), &mut *packer.w);
    run[0].write_header(packer.header.slot_bits, w);
    w.small(more as u64);
    if more > 0 {
        w.small(order);
    }
    w.append_span(source, run[0].bits);
    for pair in run[..=more].windows(2) {
        let ((gap, gap_bits), span) = (gap(pair), pair[1].bits);
        // Most records fit in one word together with their gap.
        if span.bits > 0 && gap_bits + span.bits <= 64 {
            w.exact(gap | source.head(span) << gap_bits, gap_bits + span.bits);
        } else {
            w.exact(gap, gap_bits);
            w.append_span(source, span);
        }
    }
    1 + more
}

/// Reads a run. `read` takes each record, and is given its slot and baseline.
pub(crate) fn read_run<'a>(
    slot_bits: SlotBits,
    r: &mut BitReader<'a>,
    mut read: impl FnMut((u16, Baseline), &mut BitReader<'a>) -> Decoded<()>,
) -> Decoded<()> {
    let ((mut slot, baseline), more) = (read_header(slot_bits, r)?, r.small::<u16>()?);
    let order = if more > 0 {
        within(r.small()?, ..16)?
    } else {
        0
    };
    read((slot, baseline), r)?;
    for _ in 0..more {
        slot = narrow(u64::from(slot) + r.code(order)? + 1)?;
        read((slot, baseline), r)?;
    }
    Ok(())
}

/// Writes what never changes about a unit, for a client to which it is new.
pub(crate) fn write_identity(unit: &Unit, w: &mut BitWriter) {
    w.small(unit.id.generation() - 1);
    write_definition(w, unit.unit_type);
    w.maybe(unit.summoned, |w, summoned| {
        w.code(summoned.owner.slot() as u64, 6);
        w.small(summoned.owner.generation() - 1);
    });
}

pub(crate) fn read_identity(slot: u16, rules: &Rules, r: &mut BitReader<'_>) -> Decoded<Body> {
    let id = UnitId::new(within(slot, ..u16::MAX)?, r.positive()?);
    let unit_type = read_definition(r, rules)?;
    let owner = r.maybe(|r| {
        Ok(UnitId::new(
            within(narrow(r.code(6)?)?, ..u16::MAX)?,
            r.positive()?,
        ))
    })?;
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
