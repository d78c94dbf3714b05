//! What the units do, worked out beforehand so that both sides get the same and pay nothing for it.

use std::f32::consts::{PI, TAU};
use std::ops::{Range, RangeInclusive};

use foreshock::rng::DeterministicRng;

use crate::clock::{TICK_RATE, TIMED_TICKS};

/// Clients join before these ticks.
pub const WALKING: Range<usize> = 4 * TICK_RATE..5 * TICK_RATE + TIMED_TICKS;
/// All of the walk but its first second.
pub const TIMED: Range<usize> = WALKING.end - TIMED_TICKS..WALKING.end;
/// Two last seconds at rest let a client that shows the past catch up.
pub const TICKS: usize = WALKING.end + 2 * TICK_RATE;
/// Enough that nobody dies.
pub const HEALTH: u16 = 10_000;
/// In metres a second.
pub const SPEED: f32 = 5.0;
/// Units make for points this near the origin on each axis, which keeps them all in sight.
const REACH: f32 = 25.0;
/// In radians a tick.
const TURN_MAX: f32 = 0.1;

/// Of a unit's upright capsule, in metres.
pub const RADIUS: f32 = 0.5;
/// The length of a ray, in metres.
pub const RANGE: f32 = 80.0;
pub const DAMAGE: RangeInclusive<u16> = 10..=20;
pub const COOLDOWN_TICKS: u32 = 3;
/// Five shots a second.
const SHOT_INTERVAL_TICKS: usize = 6;
/// How far the aim sways to each side of its target, in metres. Above [`RADIUS`], so some shots miss.
const SWAY: f32 = 0.6;
/// In radians a tick.
const SWAY_RATE: f32 = 0.23;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// Units face the way that they walk, and the server takes some health from each once a second.
    Replicate,
    /// Two teams of players aim and fire at each other as they walk.
    Fight,
}

/// A unit after one tick.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub position: [f32; 3],
    /// In radians, from +X toward +Z.
    pub yaw: f32,
    pub health: u16,
}

impl Unit {
    /// The distance over the ground, in metres.
    pub fn distance(&self, other: &Self) -> f32 {
        let ([x, _, z], [other_x, _, other_z]) = (self.position, other.position);
        (x - other_x).hypot(z - other_z)
    }
}

/// What a player does on one tick.
#[derive(Clone, Copy)]
pub struct Order {
    /// The way to walk, along x and z, with a length of 1.
    pub heading: [f32; 2],
    /// In a fight, the unit to aim at, wherever the player's own screen shows it.
    pub target: Option<usize>,
    pub fire: bool,
    sway: f32,
}

impl Order {
    /// The point to aim at, along x and z, for a player at `own` that sees its target at `seen`.
    pub fn aim(&self, own: [f32; 2], seen: [f32; 2]) -> [f32; 2] {
        let (x, z) = (seen[0] - own[0], seen[1] - own[1]);
        let scale = self.sway / (x * x + z * z).sqrt().max(0.01);
        [seen[0] - z * scale, seen[1] + x * scale]
    }
}

/// Each unit walks without a pause, and turns toward a new point every 0.5 to 2 s. In a fight it
/// picks the nearest enemy once a second.
pub struct Plan {
    pub work: Work,
    ticks: Vec<Vec<Unit>>,
    /// For each unit, one for each tick of [`WALKING`].
    orders: Vec<Vec<Order>>,
}

impl Plan {
    pub fn new(work: Work, units: usize) -> Self {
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
                    if work == Work::Replicate && (tick + index).is_multiple_of(TICK_RATE) {
                        unit.health -= rng.range(10, 21) as u16;
                    }
                }
                units.push(unit);
            }
        }
        let orders = (0..units).map(|unit| orders(work, &ticks, unit)).collect();
        Self {
            work,
            ticks,
            orders,
        }
    }

    pub fn units(&self) -> usize {
        self.orders.len()
    }

    /// `None` while the player is to stand still.
    pub fn order(&self, tick: usize, unit: usize) -> Option<Order> {
        self.orders[unit]
            .get(tick.checked_sub(WALKING.start)?)
            .copied()
    }

    pub fn shots(&self) -> usize {
        self.orders.iter().flatten().filter(|it| it.fire).count()
    }

    /// Every unit after this tick. Past the end, they stay as they are.
    pub fn at(&self, tick: usize) -> &[Unit] {
        &self.ticks[tick.min(TICKS - 1)]
    }
}

/// 0 or 1.
pub fn team(unit: usize) -> usize {
    unit % 2
}

fn orders(work: Work, ticks: &[Vec<Unit>], index: usize) -> Vec<Order> {
    let mut target = None;
    let order = |tick: usize| {
        let (units, own) = (&ticks[tick], ticks[tick][index]);
        let fights = work == Work::Fight;
        if fights && (target.is_none() || (tick + index).is_multiple_of(TICK_RATE)) {
            let enemies = (0..units.len()).filter(|other| team(*other) != team(index));
            let distance = |other: &usize| own.distance(&units[*other]);
            target = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        }
        Order {
            heading: [own.yaw.cos(), own.yaw.sin()],
            target,
            fire: fights && (tick + index).is_multiple_of(SHOT_INTERVAL_TICKS),
            sway: SWAY * (tick as f32 * SWAY_RATE + index as f32).sin(),
        }
    };
    WALKING.map(order).collect()
}

fn point(rng: &mut DeterministicRng) -> [f32; 3] {
    let mut axis = || rng.range_float(-REACH, REACH);
    [axis(), 0.0, axis()]
}

/// The shorter way round from one yaw to another.
pub fn turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}
