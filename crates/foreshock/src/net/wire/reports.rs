//! Hits and cues: one by one and reliably for attacker and victim, merged and best effort for
//! bystanders.

use super::bits::{Reader, Writer};
use super::{
    Lattice, SlotBits, read_definition, read_direction, write_definition, write_direction,
};
use crate::ledger::{HitId, Kind, Outcome};
use crate::limits::VALUES_MAX;
use crate::rules::Rules;
use crate::rules::table::DamageTypeId;
use crate::space::Vec3;
use crate::state::events::{Cue, Hit};
use crate::state::ids::{CueId, REPORT_ID_BITS, UnitId};

const POINT: Lattice = Lattice {
    steps: 32.0,
    order: 10,
};
/// The most that an entry, a number or a cue takes.
pub(crate) const REPORT_BITS_MAX: usize = 800;

/// A number to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Number {
    /// `None` for the hits of others on others, which come merged.
    pub id: Option<HitId>,
    /// When it landed, or is predicted to.
    pub tick: u64,
    /// `None` if this client cannot see it.
    pub source: Option<UnitId>,
    /// `None` if this client cannot see it.
    pub target: Option<UnitId>,
    /// Damage or healing.
    pub kind: Kind,
    /// The step's `type`.
    pub damage_type: Option<DamageTypeId>,
    /// The sum, if several hits were merged.
    pub amount: u32,
    /// Of merged hits: a crit if any was, immune if all were.
    pub outcome: Outcome,
    /// How many hits it stands for.
    pub occurrences: u32,
    /// Whether it took the target's last health.
    pub fatal: bool,
}

impl Number {
    pub(crate) fn of(hit: &Hit, tick: u64) -> Self {
        Self {
            id: Some(hit.id),
            tick,
            source: Some(hit.source),
            target: Some(hit.target),
            kind: hit.kind,
            damage_type: hit.damage_type,
            amount: hit.amount,
            outcome: hit.outcome,
            occurrences: 1,
            fatal: hit.fatal,
        }
    }

    /// All but the id and the tick.
    pub(crate) fn write(&self, slot_bits: SlotBits, w: &mut Writer) {
        slot_bits.write(w, self.source);
        slot_bits.write(w, self.target);
        w.flag(self.damage_type.is_some());
        self.damage_type
            .into_iter()
            .for_each(|it| write_definition(w, it));
        w.code(self.amount.into(), 4);
        let plain = self.kind == Kind::Damage && self.outcome == Outcome::Normal;
        if w.flag(!plain || self.fatal || self.occurrences > 1) {
            w.flag(self.kind == Kind::Heal);
            w.bits(self.outcome as u64, 2);
            w.flag(self.fatal);
            w.small(self.occurrences - 1);
        }
    }

    pub(crate) fn read(
        tick: u64,
        slot_bits: SlotBits,
        rules: &Rules,
        r: &mut Reader<'_>,
    ) -> Option<Self> {
        let mut number = Self {
            id: None,
            tick,
            source: slot_bits.read(r)?,
            target: slot_bits.read(r)?,
            damage_type: r.maybe(|r| read_definition(r, rules))?,
            amount: r.code(4)?.try_into().ok()?,
            kind: Kind::Damage,
            outcome: Outcome::Normal,
            occurrences: 1,
            fatal: false,
        };
        if r.flag()? {
            number.kind = if r.flag()? { Kind::Heal } else { Kind::Damage };
            number.outcome =
                *[Outcome::Normal, Outcome::Crit, Outcome::Immune].get(r.bits(2)? as usize)?;
            number.fatal = r.flag()?;
            number.occurrences = r.small::<u32>()?.checked_add(1)?;
        }
        Some(number)
    }
}

/// A cue without its id. Its point is left out if it is the source's centre.
pub(crate) fn write_cue(
    cue: &Cue,
    at_source: bool,
    slot_bits: SlotBits,
    rules: &Rules,
    w: &mut Writer,
) {
    write_definition(w, cue.cue_type);
    slot_bits.write(w, cue.source);
    slot_bits.write(w, cue.target);
    if w.flag(!at_source) {
        POINT.write(w, cue.point);
    }
    write_direction(w, cue.direction);
    let values = &cue.values[..rules.cues[cue.cue_type].keys.len()];
    values
        .iter()
        .for_each(|value| w.float(value.clamp(f32::MIN, f32::MAX)));
}

/// The cue, and whether its point is to be filled in with the source's centre.
pub(crate) fn read_cue(
    slot_bits: SlotBits,
    rules: &Rules,
    r: &mut Reader<'_>,
) -> Option<(Cue, bool)> {
    let cue_type = read_definition(r, rules)?;
    let (source, target) = (slot_bits.read(r)?, slot_bits.read(r)?);
    let point = r.maybe(|r| POINT.read(r))?;
    let mut cue = Cue {
        id: CueId(0),
        cue_type,
        source,
        target,
        point: point.unwrap_or(Vec3::ZERO),
        direction: read_direction(r)?,
        values: [0.0; VALUES_MAX],
    };
    for value in &mut cue.values[..rules.cues[cue_type].keys.len()] {
        *value = r.float()?;
    }
    Some((cue, point.is_none()))
}

/// One place in the reliable stream.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry {
    Hit(Number),
    Cue {
        tick: u64,
        cue: Cue,
    },
    Death {
        unit: UnitId,
        killer: Option<UnitId>,
    },
    /// A cue that a change of content has done away with. It keeps its place in the stream.
    Void,
}

impl Entry {
    pub fn write(&self, now: u64, slot_bits: SlotBits, rules: &Rules, w: &mut Writer) {
        let mut start = |kind: u64, id: u64, tick: u64| {
            w.bits(kind, 2);
            w.bits(id, REPORT_ID_BITS);
            w.code(now - tick, 2);
        };
        match self {
            Self::Hit(number) => {
                start(0, number.id.map_or(0, |id| id.0), number.tick);
                number.write(slot_bits, w);
            }
            Self::Cue { tick, cue } => {
                start(1, cue.id.0, *tick);
                write_cue(cue, false, slot_bits, rules, w);
            }
            Self::Death { unit, killer } => {
                w.bits(2, 2);
                slot_bits.write(w, Some(*unit));
                slot_bits.write(w, *killer);
            }
            Self::Void => w.bits(3, 2),
        }
    }

    pub fn read(now: u64, slot_bits: SlotBits, rules: &Rules, r: &mut Reader<'_>) -> Option<Self> {
        let kind = r.bits(2)?;
        let mut start = || Some((r.bits(REPORT_ID_BITS)?, now.checked_sub(r.code(2)?)?));
        Some(match kind {
            0 => {
                let (id, tick) = start()?;
                Self::Hit(Number {
                    id: Some(HitId(id)),
                    ..Number::read(tick, slot_bits, rules, r)?
                })
            }
            1 => {
                let (id, tick) = start()?;
                let (mut cue, _) = read_cue(slot_bits, rules, r)?;
                cue.id = CueId(id);
                Self::Cue { tick, cue }
            }
            2 => Self::Death {
                unit: slot_bits.read(r)??,
                killer: slot_bits.read(r)?,
            },
            _ => Self::Void,
        })
    }
}
