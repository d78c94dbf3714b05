//! The frame around one unit's pose and components: which unit it is, and which baseline the
//! record is relative to.

use crate::net::wire::bits::{BitReader, BitWriter, Span, golomb};
use crate::net::wire::fragments::{FRAGMENT_BITS, write_fragments};
use crate::net::wire::snapshot::{Packer, Section};
use crate::net::wire::values::{read_definition, write_definition};
use crate::net::wire::{Decoded, narrow, within};
use crate::rules::Rules;
use crate::state::ids::{Team, UnitId};
use crate::state::time::Time;
use crate::state::unit::{Body, Summoned, Unit};

/// What a record is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Baseline {
    /// The client is to forget the unit. Nothing follows.
    Gone,
    /// The unit is new to the client. Its identity and every component follow.
    New,
    /// The unit as it was this many ticks ago. An age as long as the pose history stands for any
    /// older one.
    Age(u16),
}

/// Codes the slot and baseline of each record relative to the record before it in its section.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    next_slot: usize,
    baseline: Baseline,
}

impl Cursor {
    pub const START: Self = Self {
        next_slot: 0,
        baseline: Baseline::New,
    };
    const BITS_MAX: usize = 64;

    /// Writes the record at `span` of `source` as an item. Slots must come in rising order.
    #[inline]
    pub fn write_record(
        &mut self,
        (slot, baseline): (u16, Baseline),
        (source, span): (&BitWriter, Span),
        packer: &mut Packer<'_, impl FnMut(&BitWriter)>,
    ) {
        let (slot, most) = (usize::from(slot), span.bits as usize + Self::BITS_MAX);
        debug_assert!(slot >= self.next_slot);
        let (gap, gap_bits) = golomb((slot - self.next_slot) as u64, 0);
        // The fast path: most records share the last one's baseline, and fit in one word together
        // with their two flags and their gap.
        let total = 1 + gap_bits + 1 + span.bits;
        if span.bits > 0
            && total <= 64
            && baseline == self.baseline
            && packer.can_continue(Section::Units, most)
        {
            let word = 1 | gap << 1 | source.head(span) << (gap_bits + 2);
            self.next_slot = slot + 1;
            return packer.w.exact(word, total);
        }
        if span.bits > FRAGMENT_BITS {
            let prefix = |w: &mut BitWriter| { Self::START }.write(slot, baseline, w);
            return write_fragments(packer, Section::UnitFragments, (source, span), prefix);
        }
        if packer.item(Section::Units, most) {
            *self = Self::START;
        }
        self.write(slot, baseline, packer.w);
        packer.w.append_span(source, span);
    }

    fn write(&mut self, slot: usize, baseline: Baseline, w: &mut BitWriter) {
        w.small((slot - self.next_slot) as u64);
        if w.flag(baseline != self.baseline) {
            let number = match baseline {
                Baseline::Gone => 0,
                Baseline::New => 1,
                Baseline::Age(age) => 1 + u64::from(age),
            };
            w.code(number, 3);
        }
        *self = Self {
            next_slot: slot + 1,
            baseline,
        };
    }

    pub fn read(&mut self, r: &mut BitReader<'_>) -> Decoded<(u16, Baseline)> {
        let slot: u16 = narrow(self.next_slot + usize::from(r.small::<u16>()?))?;
        if r.flag()? {
            self.baseline = match r.code(3)? {
                0 => Baseline::Gone,
                1 => Baseline::New,
                number => Baseline::Age(narrow(number - 1)?),
            };
        }
        self.next_slot = usize::from(slot) + 1;
        Ok((slot, self.baseline))
    }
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
