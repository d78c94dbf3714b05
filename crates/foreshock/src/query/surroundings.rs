//! What is in the way of one moving unit.

use super::context::ReadCx;
use crate::space::{Capsule, Contact, Scenery, Vec3};

/// Metres below the ground from which a body still stands on it.
const GROUND_DEPTH: f32 = 0.05;

/// All scenery, with the units that block this one.
pub(crate) struct Surroundings<'a> {
    pub read: &'a ReadCx<'a>,
    pub bodies: &'a [Capsule],
    /// Whether there is ground at y = 0, as for a unit that falls in a match with no level.
    pub has_ground: bool,
}

impl Surroundings<'_> {
    /// Where a lowest point that moves between these heights meets the ground.
    fn ground(&self, from: f32, to: f32) -> Option<Contact> {
        let meets = self.has_ground && to < from && to < 0.0 && from > -GROUND_DEPTH;
        meets.then(|| Contact::new(from.max(0.0) / (from - to), Vec3::Y))
    }
}

impl Scenery for Surroundings<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let ground = self.ground(from.y - radius, to.y - radius);
        Contact::earlier(self.read.cast(from, to, radius), ground)
    }

    fn cast_capsule(&self, feet: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        let scenery = self.read.cast_capsule(feet, to, radius, height);
        let mover = Capsule {
            feet,
            radius,
            height,
        };
        let bodies = self.bodies.iter().map(|body| body.block(&mover, to - feet));
        bodies.fold(
            Contact::earlier(scenery, self.ground(feet.y, to.y)),
            Contact::earlier,
        )
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        self.read.overlaps_capsule(feet, radius, height)
    }
}
