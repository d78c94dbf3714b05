//! 10,000 units, each with three effects that pulse once a second, and two modifiers.
//!
//! The effects are applied over the first second, so that every later tick has 1,000 pulses on
//! 1,000 different units. The second second warms up, and ten more are timed.

mod gauge;
mod ours;

use std::time::Duration;

use crate::clock::{self, TICK_RATE, TIMED_TICKS};
use crate::{Entrant, Side};

const UNITS: usize = 10_000;
/// What a pulse of each effect deals.
const DAMAGE: [u8; 3] = [1, 2, 4];
const HEALTH: f32 = 1000.0;
/// The first effect adds to armour, and the second multiplies power.
const ARMOUR: f32 = 10.0;
const ARMOUR_ADDED: f32 = 5.0;
const POWER: f32 = 20.0;
const POWER_FACTOR: f32 = 1.5;

#[derive(Debug, PartialEq)]
struct Unit {
    health: f64,
    armour: f64,
    power: f64,
}

/// The units, in one library.
trait Crowd {
    fn new() -> Self;
    /// Takes hold in the next tick, and first pulses a second after that.
    fn apply(&mut self, unit: usize, effect: usize);
    fn tick(&mut self);
    /// How many pulses the last tick had.
    fn pulses(&self) -> usize;
    fn unit(&self, unit: usize) -> Unit;
}

pub fn entrant(side: Side) -> Entrant {
    let (name, run): (_, fn() -> f64) = match side {
        Side::Foreshock => ("Foreshock", run::<ours::Foreshock>),
        Side::Peer => ("bevy_gauge", run::<gauge::Gauge>),
    };
    Entrant {
        side,
        name,
        bytes: None,
        run: Box::new(run),
    }
}

fn run<C: Crowd>() -> f64 {
    let mut crowd = C::new();
    for tick in 0..TICK_RATE {
        for unit in 0..UNITS {
            let phase = |effect| (unit + effect * TICK_RATE / DAMAGE.len()) % TICK_RATE;
            for effect in (0..DAMAGE.len()).filter(|effect| phase(*effect) == tick) {
                crowd.apply(unit, effect);
            }
        }
        crowd.tick();
    }
    (0..TICK_RATE).for_each(|_| crowd.tick());

    let mut spent = Duration::ZERO;
    for _ in 0..TIMED_TICKS {
        spent += clock::time(|| crowd.tick());
        assert_eq!(crowd.pulses(), UNITS * DAMAGE.len() / TICK_RATE);
    }

    let seconds = (1 + TIMED_TICKS / TICK_RATE) as f64;
    let expected = Unit {
        health: f64::from(HEALTH) - seconds * f64::from(DAMAGE.iter().sum::<u8>()),
        armour: (ARMOUR + ARMOUR_ADDED).into(),
        power: (POWER * POWER_FACTOR).into(),
    };
    for unit in 0..UNITS {
        assert_eq!(crowd.unit(unit), expected, "unit {unit}");
    }
    spent.as_secs_f64() / TIMED_TICKS as f64
}
