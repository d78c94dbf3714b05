//! Hits, cues and deaths. The units involved get each one in a reliable stream. Bystanders get
//! hits merged, and may lose them and the cues.

use super::bits::{BitReader, BitWriter};
use super::values::{
    Quantiser, SlotBits, read_definition, read_direction, write_definition, write_direction,
};
use super::{Decoded, Malformed, narrow, within};
use crate::ledger::{HitId, Kind, Outcome};
use crate::limits::VALUES_MAX;
use crate::net::Number;
use crate::rules::Rules;
use crate::rules::table::AbilityId;
use crate::space::Vec3;
use crate::state::events::Cue;
use crate::state::ids::{CueId, REPORT_ID_BITS, UnitId};
use crate::state::impact::Impact;

const POINT: Quantiser = Quantiser {
    steps: 32.0,
    order: 10,
};
/// A cue that has been held up for this long is no longer played.
pub(crate) const STALE_SECONDS: f64 = 0.3;
/// The most that a report, a number or a cue takes.
pub(crate) const REPORT_BITS_MAX: usize = 1_100;

const IMPACT: Quantiser = Quantiser {
    steps: Impact::STEPS,
    order: 12,
};

/// It is left out with either of its units, whose place or direction it would give away.
fn write_impact(
    impact: Option<Impact>,
    units: [Option<UnitId>; 2],
    rules: &Rules,
    w: &mut BitWriter,
) {
    if rules.features.animated_units {
        w.maybe(impact.filter(|_| !units.contains(&None)), |w, impact| {
            IMPACT.write_steps(w, impact.point);
            impact
                .normal
                .iter()
                .for_each(|axis| w.bits(*axis as u64, 8));
            w.maybe(impact.part, write_definition);
        });
    }
}

fn read_impact(rules: &Rules, r: &mut BitReader<'_>) -> Decoded<Option<Impact>> {
    if !rules.features.animated_units {
        return Ok(None);
    }
    r.maybe(|r| {
        Ok(Impact {
            point: IMPACT.read_steps(r)?,
            normal: [r.bits(8)?, r.bits(8)?, r.bits(8)?].map(|axis| axis as i8),
            part: r.maybe(|r| read_definition(r, rules))?,
        })
    })
}

/// Writes all of a number but its id and tick.
pub(crate) fn write_number(number: &Number, slot_bits: SlotBits, rules: &Rules, w: &mut BitWriter) {
    slot_bits.write(w, number.source);
    slot_bits.write(w, number.target);
    w.maybe(number.damage_type, write_definition);
    w.code(number.amount.into(), 4);
    write_impact(number.impact, [number.source, number.target], rules, w);
    let plain = number.kind == Kind::Damage && number.outcome == Outcome::Normal;
    if w.flag(!plain || number.fatal || number.overkill || number.occurrences > 1) {
        w.flag(number.kind == Kind::Heal);
        w.bits(number.outcome as u64, 2);
        if number.outcome == Outcome::Immune {
            w.maybe(number.cancelled_as, write_definition);
        }
        w.flag(number.fatal);
        w.flag(number.overkill);
        w.small(number.occurrences - 1);
    }
}

pub(crate) fn read_number(
    tick: u64,
    slot_bits: SlotBits,
    rules: &Rules,
    r: &mut BitReader<'_>,
) -> Decoded<Number> {
    let mut number = Number {
        id: None,
        tick,
        source: slot_bits.read(r)?,
        target: slot_bits.read(r)?,
        damage_type: r.maybe(|r| read_definition(r, rules))?,
        amount: narrow(r.code(4)?)?,
        impact: read_impact(rules, r)?,
        kind: Kind::Damage,
        outcome: Outcome::Normal,
        cancelled_as: None,
        occurrences: 1,
        fatal: false,
        overkill: false,
    };
    if r.flag()? {
        const OUTCOMES: [Outcome; 3] = [Outcome::Normal, Outcome::Crit, Outcome::Immune];
        number.kind = if r.flag()? { Kind::Heal } else { Kind::Damage };
        number.outcome = OUTCOMES[within(r.bits(2)? as usize, ..OUTCOMES.len())?];
        if number.outcome == Outcome::Immune {
            number.cancelled_as = r.maybe(|r| read_definition(r, rules))?;
        }
        number.fatal = r.flag()?;
        number.overkill = r.flag()?;
        number.occurrences = r.positive()?;
    }
    Ok(number)
}

/// Writes all of a cue but its id. Its point is left out if it is the source's centre.
pub(crate) fn write_cue(
    cue: &Cue,
    at_source: bool,
    slot_bits: SlotBits,
    rules: &Rules,
    w: &mut BitWriter,
) {
    write_definition(w, cue.cue_type);
    slot_bits.write(w, cue.source);
    slot_bits.write(w, cue.target);
    if w.flag(!at_source) {
        POINT.write(w, cue.point);
    }
    write_direction(w, cue.direction);
    write_impact(cue.impact, [cue.source, cue.target], rules, w);
    let values = &cue.values[..rules.cues[cue.cue_type].keys.len()];
    values
        .iter()
        .for_each(|value| w.float(value.clamp(f32::MIN, f32::MAX)));
}

/// Gives the cue, and whether its point is to be filled in with the source's centre.
pub(crate) fn read_cue(
    slot_bits: SlotBits,
    rules: &Rules,
    r: &mut BitReader<'_>,
) -> Decoded<(Cue, bool)> {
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
        impact: read_impact(rules, r)?,
        values: [0.0; VALUES_MAX],
    };
    for value in &mut cue.values[..rules.cues[cue_type].keys.len()] {
        *value = r.float()?;
    }
    Ok((cue, point.is_none()))
}

/// One entry of the reliable stream.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Report {
    Hit(Number),
    Cue {
        tick: u64,
        cue: Cue,
    },
    /// Of another unit, if that is `animated`.
    Cast {
        tick: u64,
        unit: UnitId,
        ability: AbilityId,
    },
    Death {
        unit: UnitId,
        killer: Option<UnitId>,
        /// For the victim only: how far in the past its killer saw others, in sixteenths of a tick.
        lag: u16,
    },
    /// A cue that is too old to play, or whose definition a reload has removed. It still confirms a
    /// prediction.
    SpentCue(CueId),
    /// Keeps the sequence number of a cue that was dropped to keep the connection alive.
    Void,
}

impl Report {
    pub fn write(&self, now: u64, slot_bits: SlotBits, rules: &Rules, w: &mut BitWriter) {
        let mut start = |kind: u64, id: u64, tick: u64| {
            w.bits(kind, 2);
            w.bits(id, REPORT_ID_BITS);
            w.code(now - tick, 2);
        };
        match self {
            Self::Hit(number) => {
                start(0, number.id.map_or(0, |id| id.0), number.tick);
                write_number(number, slot_bits, rules, w);
            }
            Self::Cue { tick, cue } => {
                start(1, cue.id.0, *tick);
                write_cue(cue, false, slot_bits, rules, w);
            }
            Self::Cast {
                tick,
                unit,
                ability,
            } => {
                w.bits(0b110, 3);
                slot_bits.write(w, Some(*unit));
                write_definition(w, *ability);
                w.code(now - tick, 2);
            }
            Self::Death { unit, killer, lag } => {
                w.bits(0b010, 3);
                slot_bits.write(w, Some(*unit));
                slot_bits.write(w, *killer);
                w.small(*lag);
            }
            Self::SpentCue(id) => {
                w.bits(0b111, 3);
                w.bits(id.0, REPORT_ID_BITS);
            }
            Self::Void => w.bits(0b011, 3),
        }
    }

    pub fn read(
        now: u64,
        slot_bits: SlotBits,
        rules: &Rules,
        r: &mut BitReader<'_>,
    ) -> Decoded<Self> {
        let kind = r.bits(2)?;
        let mut start =
            || Decoded::Ok((r.bits(REPORT_ID_BITS)?, now - within(r.code(2)?, ..=now)?));
        Ok(match kind {
            0 => {
                let (id, tick) = start()?;
                Self::Hit(Number {
                    id: Some(HitId(id)),
                    ..read_number(tick, slot_bits, rules, r)?
                })
            }
            1 => {
                let (id, tick) = start()?;
                let (mut cue, _) = read_cue(slot_bits, rules, r)?;
                cue.id = CueId(id);
                Self::Cue { tick, cue }
            }
            2 if r.flag()? => Self::Cast {
                unit: slot_bits.read(r)?.ok_or(Malformed::OutOfRange)?,
                ability: read_definition(r, rules)?,
                tick: now - within(r.code(2)?, ..=now)?,
            },
            2 => Self::Death {
                unit: slot_bits.read(r)?.ok_or(Malformed::OutOfRange)?,
                killer: slot_bits.read(r)?,
                lag: r.small()?,
            },
            _ => r
                .maybe(|r| r.bits(REPORT_ID_BITS))?
                .map_or(Self::Void, |id| Self::SpentCue(CueId(id))),
        })
    }
}
