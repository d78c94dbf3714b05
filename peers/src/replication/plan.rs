//! What the units do, worked out beforehand so that both sides get the same and pay nothing for it.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use foreshock::rng::DeterministicRng;

use crate::clock::{TICK_RATE, TIMED_TICKS};

/// Clients join before these ticks.
pub const WALKING: Range<usize> = 2 * TICK_RATE..3 * TICK_RATE + TIMED_TICKS;
/// All of the walk but its first second.
pub const TIMED: Range<usize> = WALKING.end - TIMED_TICKS..WALKING.end;
/// A last second at rest lets a client that shows the past catch up.
pub const TICKS: usize = WALKING.end + TICK_RATE;
pub const HEALTH: u16 = 1000;
/// In metres a second.
pub const SPEED: f32 = 5.0;
/// Units make for points this near the origin on each axis, which keeps them all in sight.
const REACH: f32 = 25.0;
/// In radians a tick.
const TURN_MAX: f32 = 0.1;

/// A unit after one tick.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub position: [f32; 3],
    /// In radians, from +X toward +Z.
    pub yaw: f32,
    pub health: u16,
}

impl Unit {
    /// Whether health is the same, and the pose within `metres` and a step of a one-byte yaw.
    pub fn is_near(&self, other: &Self, metres: f32) -> bool {
        let mut axes = self.position.iter().zip(other.position);
        axes.all(|(a, b)| (a - b).abs() <= metres)
            && turn(self.yaw, other.yaw).abs() <= TAU / 256.0
            && self.health == other.health
    }
}

/// Each unit walks without a pause, turns toward a new point every 0.5 to 2 s, and loses 10 to 20
/// health once a second.
pub struct Plan {
    ticks: Vec<Vec<Unit>>,
}

impl Plan {
    pub fn new(units: usize) -> Self {
        let mut rng = DeterministicRng::from_seed(1);
        let mut ticks = vec![Vec::new(); TICKS];
        for index in 0..units {
            let mut unit = Unit {
                position: point(&mut rng),
                yaw: 0.0,
                health: HEALTH,
            };
            let (mut goal, mut turn_at) = (unit.position, 0);
            for (tick, units) in ticks.iter_mut().enumerate() {
                if WALKING.contains(&tick) {
                    if tick >= turn_at {
                        goal = point(&mut rng);
                        turn_at = tick + (rng.range_float(0.5, 2.0) * TICK_RATE as f32) as usize;
                    }
                    let [x, _, z] = &mut unit.position;
                    let wanted = (goal[2] - *z).atan2(goal[0] - *x);
                    unit.yaw += turn(unit.yaw, wanted).clamp(-TURN_MAX, TURN_MAX);
                    *x += unit.yaw.cos() * SPEED / TICK_RATE as f32;
                    *z += unit.yaw.sin() * SPEED / TICK_RATE as f32;
                    if (tick + index).is_multiple_of(TICK_RATE) {
                        unit.health -= rng.range(10, 21) as u16;
                    }
                }
                units.push(unit);
            }
        }
        Self { ticks }
    }

    /// Every unit after this tick. Past the end, they stay as they are.
    pub fn at(&self, tick: usize) -> &[Unit] {
        &self.ticks[tick.min(TICKS - 1)]
    }
}

fn point(rng: &mut DeterministicRng) -> [f32; 3] {
    let mut axis = || rng.range_float(-REACH, REACH);
    [axis(), 0.0, axis()]
}

/// The shorter way round from one yaw to another.
fn turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
