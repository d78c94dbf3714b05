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
    /// Zones that cover a unit whose effect another zone holds, by object index.
    pub(super) standby_zones: Vec<(usize, UnitId)>,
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

#[derive(Clone, Copy, Debug)]
pub(super) enum Collider {
    Unit {
        id: UnitId,
        hit_height: f32,
        impact: Impact,
    },
    /// An object's index.
    Barrier(usize),
}
