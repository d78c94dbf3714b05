//! Walks about at random.

use foreshock::rng::DeterministicRng;
use foreshock::{UnitView, View};

use super::steer::{self, Flat};

#[derive(Clone, Debug)]
pub struct Wander {
    pub rng: DeterministicRng,
    rate: u32,
    heading: Flat,
    turn_at: u64,
}

impl Wander {
    pub fn new(rng: DeterministicRng, rate: u32) -> Self {
        Self {
            rng,
            rate,
            heading: [0.0; 2],
            turn_at: 0,
        }
    }

    /// The ticks in a random time between two numbers of seconds: at least one.
    pub fn pause(&mut self, shortest: f32, longest: f32) -> u64 {
        let ticks = self.rng.range_float(shortest, longest) * self.rate as f32;
        (ticks.round() as u64).max(1)
    }

    /// The way to walk now. It turns every second or so, and before it meets a wall.
    pub fn heading(&mut self, view: &View, me: &UnitView, tick: u64) -> Flat {
        if tick >= self.turn_at || !steer::is_open(view, me, self.heading) {
            self.turn_at = tick + self.pause(0.5, 2.0);
            let mut axis = || self.rng.range_float(-1.0, 1.0);
            self.heading = steer::toward([0.0; 2], [axis(), axis()]);
        }
        steer::on_the_level(view, me, self.heading)
    }
}
