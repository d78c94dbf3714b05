//! All scenery, asked as one: walls, the level, solid objects and the host's own.

use super::context::ReadCx;
use crate::space::{Block, Capsule, Contact, MovingScenery, Scenery, Vec3};
use crate::state::history::SUBTICKS;
use crate::state::solid::Solid;
use crate::state::time::Time;

impl Scenery for ReadCx<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.nearest([from, to], radius, |scenery| scenery.cast(from, to, radius))
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        let cast = |scenery: &dyn Scenery| scenery.cast_capsule(from, to, radius, height);
        self.nearest([from, to], radius + height, cast)
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let overlaps = |scenery: &dyn Scenery| scenery.overlaps_capsule(feet, radius, height);
        self.fixed_scenery().overlaps_capsule(feet, radius, height)
            || self.solids().any(|(_, block)| overlaps(&block))
            || self.hosted_scenery().is_some_and(|it| overlaps(&it))
    }
}

/// The scenery that never moves.
pub(super) struct Fixed<'a>(&'a ReadCx<'a>);

impl Fixed<'_> {
    fn level(&self) -> Option<&dyn Scenery> {
        Some(self.0.config.settings.level.as_deref()?)
    }

    #[inline]
    fn nearest(&self, cast: impl Fn(&dyn Scenery) -> Option<Contact>) -> Option<Contact> {
        let own = Contact::earlier(cast(&self.0.config.walls), self.level().and_then(&cast));
        Contact::earlier(own, self.0.hooks.scenery().and_then(&cast).filter(is_valid))
    }
}

impl Scenery for Fixed<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast(from, to, radius))
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast_capsule(from, to, radius, height))
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let overlaps = |scenery: &dyn Scenery| scenery.overlaps_capsule(feet, radius, height);
        overlaps(&self.0.config.walls)
            || self.level().is_some_and(overlaps)
            || self.0.hooks.scenery().is_some_and(overlaps)
    }
}

/// The host's moving scenery at one tick.
struct Hosted<'a>(&'a dyn MovingScenery, f64);

impl Scenery for Hosted<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.0.cast(self.1, from, to, radius).filter(is_valid)
    }
}

/// A host's answer ends up in the state, so one that is out of range or not finite is ignored.
fn is_valid(contact: &Contact) -> bool {
    (0.0..=1.0).contains(&contact.fraction) && contact.normal.length_squared() < 2.0
}

impl ReadCx<'_> {
    pub(super) fn fixed_scenery(&self) -> Fixed<'_> {
        Fixed(self)
    }

    fn hosted_scenery(&self) -> Option<Hosted<'_>> {
        Some(Hosted(self.hooks.moving_scenery()?, self.seen_tick()))
    }

    /// Whether anything but walls could be a floor.
    pub fn has_level(&self) -> bool {
        self.config.settings.level.is_some() || self.hooks.scenery().is_some()
    }

    pub fn has_moving_scenery(&self) -> bool {
        self.rules.features.solid_objects || self.hooks.moving_scenery().is_some()
    }

    pub fn seen_tick(&self) -> f64 {
        let seen = self.viewpoint.map(|it| it.time as f64 / SUBTICKS as f64);
        seen.unwrap_or(self.state.tick as f64)
    }

    /// Each solid, and where it is. A player's own are in the present, and all others as it saw them.
    pub(super) fn solids(&self) -> impl Iterator<Item = (&Solid, Block)> {
        let (now, rate) = (self.state.now(), self.config.rate);
        let present = self.state.solids.iter();
        let present =
            present.filter(|it| self.viewpoint.is_none_or(|seen| seen.viewer == it.source));
        let past = self.viewpoint.into_iter().flat_map(move |seen| {
            let time = Time(seen.time * Time::TICK.0 / SUBTICKS);
            let solids = self.history.solids.at((seen.time / SUBTICKS).max(0) as u64);
            let others = solids.filter(move |it| it.source != seen.viewer);
            others.map(move |it| (it, it.block(time, rate)))
        });
        present.map(move |it| (it, it.block(now, rate))).chain(past)
    }

    /// The first contact of a cast that stays within `reach` of the segment between `ends`.
    #[inline]
    fn nearest(
        &self,
        [from, to]: [Vec3; 2],
        reach: f32,
        cast: impl Fn(&dyn Scenery) -> Option<Contact>,
    ) -> Option<Contact> {
        if !self.has_level() && !self.has_moving_scenery() {
            return cast(&self.config.walls);
        }
        self.nearest_of_all([from, to], reach, cast)
    }

    #[inline(never)]
    fn nearest_of_all(
        &self,
        [from, to]: [Vec3; 2],
        reach: f32,
        cast: impl Fn(&dyn Scenery) -> Option<Contact>,
    ) -> Option<Contact> {
        let mut first = self.fixed_scenery().nearest(&cast);
        if self.rules.features.solid_objects {
            let (middle, reach) = (from.lerp(to, 0.5), reach + 0.1 + from.distance(to) * 0.5);
            let blocks = self.solids().map(|it| it.1);
            let near = blocks.filter(|it| it.centre.distance(middle) <= reach + it.volume.reach());
            first = near.map(|block| cast(&block)).fold(first, Contact::earlier);
        }
        Contact::earlier(first, self.hosted_scenery().and_then(|it| cast(&it)))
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
