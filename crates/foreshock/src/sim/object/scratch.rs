//! What objects run into during one tick.

use crate::space::Vec3;
use crate::state::ids::UnitId;
use crate::state::impact::Impact;
use crate::state::time::Time;

#[derive(Debug, Default)]
pub(in crate::sim) struct ObjectScratch {
    pub(super) collisions: Vec<Collision>,
    /// The indices of the objects that have `intercepts`.
    pub(super) barriers: Vec<u32>,
    /// The indices of the objects that have `health`.
    pub(super) hittable: Vec<u32>,
    /// How many of the objects those two lists cover.
    pub(super) listed: usize,
    /// What the running `on_intercept` has done.
    pub(super) interception: Interception,
    /// Zones that cover a unit whose effect another zone holds, by object index.
    pub(super) standby_zones: Vec<(usize, UnitId)>,
}

/// What a barrier does to a shot, apart from what it does to an object directly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interception {
    pub power: f32,
    pub stops: bool,
}

impl Default for Interception {
    fn default() -> Self {
        Self {
            power: 1.0,
            stops: false,
        }
    }
}

/// A straight piece of an object's flight.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub from: Vec3,
    pub to: Vec3,
    pub start: Time,
    pub end: Time,
}

impl Segment {
    pub fn time_at(&self, fraction: f32) -> Time {
        self.start + (self.end - self.start).scaled(fraction.into())
    }

    /// Keeps only the first `fraction` of it.
    pub fn cut(&mut self, fraction: f32) {
        (self.to, self.end) = (self.from.lerp(self.to, fraction), self.time_at(fraction));
    }
}

/// Something that an object touches along a segment.
#[derive(Clone, Copy, Debug)]
pub(super) struct Collision {
    /// How far along the segment they first touch.
    pub fraction: f32,
    /// See `HitRecord::with`. It also breaks ties.
    pub with: u64,
    pub collider: Collider,
}

impl Collision {
    pub fn nearest_first(a: &Self, b: &Self) -> std::cmp::Ordering {
        a.fraction.total_cmp(&b.fraction).then(a.with.cmp(&b.with))
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Collider {
    Unit {
        id: UnitId,
        hit_height: f32,
        impact: Impact,
    },
    /// An object's index.
    Barrier(usize),
    /// The index of an object that has `health`.
    Hittable(u32),
}
