//! The fractions that a run of pulses carries from one to the next.

use super::effect::Effect;
use super::ids::{Path, UnitId, mix};
use super::time::Time;
use super::unit::Unit;
use crate::ledger::Kind;

/// Steps of a remainder in one point of damage or healing.
pub(crate) const REMAINDER_STEPS: f64 = (1 << 24) as f64;

/// One pulse of an effect, object or channel, or one of an object's repeated hits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pulse {
    /// The same for every pulse of one effect, object or channel.
    pub run: u64,
    /// Counts from 1.
    pub number: u32,
    /// The time until the next pulse.
    pub every: Time,
}

impl Pulse {
    /// Pulse `number` of the effect, object or channel that has this path.
    pub fn new(of: Path, number: u32, every: Time) -> Self {
        let run = of.id;
        Self { run, number, every }
    }
}

/// The fraction that one run of pulses owes to one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Remainder {
    /// A hash of the run, the unit and whether it is damage or healing.
    pub key: u32,
    /// From -0.5 to 0.5, in [`REMAINDER_STEPS`].
    pub value: i32,
    /// After this time the run has missed a pulse, and another may take its place.
    pub expires: Time,
}

impl Remainder {
    pub fn key(run: u64, target: UnitId, kind: Kind) -> u32 {
        mix(run, u64::from(target.to_bits()) << 8 | kind as u64) as u32
    }
}

impl Unit {
    /// The fractions of damage and of healing that the pulses of its own effect owe to it.
    pub fn owed_by(&self, effect: &Effect) -> [f64; 2] {
        [Kind::Damage, Kind::Heal].map(|kind| {
            let key = Remainder::key(effect.path.id, self.id, kind);
            let found = self.remainders.iter().find(|it| it.key == key);
            found.map_or(0.0, |it| f64::from(it.value) / REMAINDER_STEPS)
        })
    }
}
