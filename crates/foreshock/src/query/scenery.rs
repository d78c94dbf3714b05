//! The walls, the level and the host's scenery, asked as one.

use super::context::ReadCx;
use crate::space::{Capsule, Contact, Scenery, Vec3};

impl Scenery for ReadCx<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast(from, to, radius))
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast_capsule(from, to, radius, height))
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let overlaps = |scenery: &dyn Scenery| scenery.overlaps_capsule(feet, radius, height);
        overlaps(&self.config.walls)
            || self.level().is_some_and(overlaps)
            || self.hooks.scenery().is_some_and(overlaps)
    }
}

/// A host's answer ends up in the state, so one that is out of range or not finite is ignored.
fn is_valid(contact: &Contact) -> bool {
    (0.0..=1.0).contains(&contact.fraction) && contact.normal.length_squared() < 2.0
}

impl ReadCx<'_> {
    fn level(&self) -> Option<&dyn Scenery> {
        Some(self.config.settings.level.as_deref()?)
    }

    fn nearest(&self, cast: impl Fn(&dyn Scenery) -> Option<Contact>) -> Option<Contact> {
        let own = Contact::earlier(cast(&self.config.walls), self.level().and_then(&cast));
        Contact::earlier(own, self.hooks.scenery().and_then(&cast).filter(is_valid))
    }

    /// Whether no scenery hides one point from another. A point on a floor or a wall can be seen,
    /// although rounding may have put it just inside.
    pub fn has_sight(&self, eye: Vec3, point: Vec3) -> bool {
        const MARGIN: f32 = 0.05;
        let back = (eye - point).normalized().unwrap_or(Vec3::ZERO);
        self.cast(eye, point + (back + Vec3::Y) * MARGIN, 0.0)
            .is_none()
    }

    /// Whether a moving shape reaches a body with no scenery between them. The shape's centre goes
    /// from `from` to `to`, and it first touches the body `fraction` of the way along.
    pub fn is_exposed(&self, body: &Capsule, [from, to]: [Vec3; 2], fraction: f32) -> bool {
        let is_clear = |fraction: f32| {
            let centre = from.lerp(to, fraction);
            self.cast(centre, body.nearest_on_spine(centre), 0.0)
                .is_none()
        };
        // Passing a corner, the first touch can be sheltered and the closest approach not.
        let travel = to - from;
        let closest = (body.centre() - from).dot(travel) / travel.length_squared();
        is_clear(fraction) || (closest > fraction && is_clear(closest.min(1.0)))
    }
}
