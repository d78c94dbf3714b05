//! Barriers: objects that meet other objects and rays, with `intercepts`.

use std::mem;

use smallvec::SmallVec;

use super::hooks::ObjectHook;
use super::scratch::{Collider, Collision, Interception, Segment};
use crate::limits::BARRIERS_PER_STEP;
use crate::query::scope::{Scope, amplified};
use crate::rules::table::TagId;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::credit::Credit;
use crate::state::history::Viewpoint;
use crate::state::ids::Branch;
use crate::state::object::{HitRecord, Object};
use crate::state::time::Time;

/// An object or ray, as barriers see it.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub credit: Credit,
    /// The id of its path.
    pub id: u64,
    pub tags: &'a [TagId],
    pub radius: f32,
    /// Its index, if it is an object.
    pub object: Option<usize>,
}

/// What barriers have done to one ray. Distances are from its start.
#[derive(Default)]
pub(in crate::sim) struct RayChanges {
    pub stopped_at: Option<f32>,
    /// Each barrier that it has passed, and the factor by which that changed its power.
    passed: SmallVec<[(f32, f32); 2]>,
}

impl RayChanges {
    /// Whether it met any barrier, whose steps may have selected units in turn.
    pub fn has_run_hooks(&self) -> bool {
        self.stopped_at.is_some() || !self.passed.is_empty()
    }

    pub fn power_at(&self, distance: f32) -> f32 {
        let before = self.passed.iter().filter(|it| it.0 <= distance);
        before.fold(1.0, |power, it| amplified(power, it.1))
    }
}

impl Cx<'_> {
    /// Brings the lists of barriers and hittable objects up to date with the objects spawned since.
    pub(super) fn list_obstacles(&mut self) {
        let scratch = &mut self.scratch.object;
        for index in mem::replace(&mut scratch.listed, self.state.objects.len())..scratch.listed {
            let def = &self.rules.objects[self.state.objects[index].object_type];
            scratch
                .barriers
                .extend(def.intercepts.map(|_| index as u32));
            scratch
                .hittable
                .extend(def.health.as_ref().map(|_| index as u32));
        }
    }

    /// Removes the objects that have ended, which changes the indices of the rest.
    pub(in crate::sim) fn drop_ended_objects(&mut self) {
        self.state.objects.drop_ended();
        let scratch = &mut self.scratch.object;
        scratch.barriers.clear();
        scratch.hittable.clear();
        scratch.listed = 0;
    }

    /// Takes steps for a test against each of `count` objects. Without that cost, content that
    /// multiplies both shots and obstacles would stall the tick.
    pub(super) fn pay_for_tests(&mut self, count: usize) -> bool {
        let steps = count as u32 / BARRIERS_PER_STEP;
        count > 0 && (steps == 0 || self.spend_steps(steps))
    }

    /// Finds the barriers that a shot meets along a segment.
    pub(super) fn find_barriers(
        &mut self,
        shot: Shot<'_>,
        segment: &Segment,
        viewpoint: Option<Viewpoint>,
        found: &mut impl Extend<Collision>,
    ) {
        if shot.tags.is_empty() || !self.pay_for_tests(self.scratch.object.barriers.len()) {
            return;
        }
        let (read, rate) = (self.read(), self.config.rate);
        let collision = |index: &u32| {
            let (index, barrier) = (*index as usize, &self.state.objects[*index as usize]);
            let def = &self.rules.objects[barrier.object_type];
            let stands = !barrier.ended && barrier.expires > segment.start;
            let is_wanted = read
                .relation_of(&barrier.credit, &shot.credit)
                .is_among(def.intercepts_from);
            if !stands
                || !is_wanted
                || !shot.tags.contains(&def.intercepts?)
                || shot.object == Some(index)
            {
                return None;
            }
            // Both may move, so the sweep is made relative to the barrier.
            let mount = read.mount_of(barrier, viewpoint);
            let centre =
                |time| mount.map_or_else(|| barrier.position(time, rate), |it| it.position);
            let (from, to) = (
                segment.from - centre(segment.start),
                segment.to - centre(segment.end),
            );
            let heading = mount.map_or(barrier.heading, |it| it.heading);
            let fraction = barrier
                .volume
                .sweep_sphere(heading, from, to, shot.radius)?;
            // A client has no hit record of another's barrier. A shot that is restored inside one has
            // met it already.
            let is_restored = |index: usize| self.state.objects[index].born < segment.start;
            let was_met = barrier.inert
                && fraction == 0.0
                && def.only_amplifies()
                && shot.object.is_some_and(is_restored);
            (!was_met && segment.time_at(fraction) <= barrier.expires).then_some(Collision {
                fraction,
                with: HitRecord::key_of_barrier(barrier),
                collider: Collider::Barrier(index),
            })
        };
        found.extend(self.scratch.object.barriers.iter().filter_map(collision));
    }

    pub(super) fn as_shot<'a>(&self, index: usize, tags: &'a [TagId]) -> Shot<'a> {
        let Object {
            credit,
            path,
            volume,
            ..
        } = self.state.objects[index];
        Shot {
            credit,
            id: path.id,
            tags,
            radius: volume.reach(),
            object: Some(index),
        }
    }

    pub(super) fn intercept_object(&mut self, barrier: usize, met: usize, time: Time) {
        let point = self.state.objects[met]
            .trajectory
            .position(time, self.config.rate);
        let outcome = self.intercept(barrier, self.as_shot(met, &[]), point, time);
        let object = &mut self.state.objects[met];
        object.power = amplified(object.power, outcome.power);
        object.ended |= outcome.stops;
    }

    /// Runs the barriers that ray number `ray` of a step meets between `ends`, nearest first.
    pub(in crate::sim) fn intercept_ray(
        &mut self,
        ray: u32,
        [from, to]: [Vec3; 2],
        radius: f32,
        tags: &[TagId],
        scope: &Scope<'_>,
    ) -> RayChanges {
        let (time, mut changes) = (scope.frame.time, RayChanges::default());
        let shot = Shot {
            credit: scope.frame.credit,
            id: scope.path.branch(Branch::Spawn, ray).id,
            tags,
            radius,
            object: None,
        };
        let (segment, mut met) = (
            Segment {
                from,
                to,
                start: time,
                end: time,
            },
            SmallVec::<[_; 4]>::new(),
        );
        self.list_obstacles();
        self.find_barriers(shot, &segment, scope.frame.viewpoint, &mut met);
        met.sort_unstable_by(Collision::nearest_first);
        for Collision {
            fraction, collider, ..
        } in met
        {
            let Collider::Barrier(barrier) = collider else {
                continue;
            };
            let outcome = self.intercept(barrier, shot, from.lerp(to, fraction), time);
            let distance = from.distance(to) * fraction;
            if outcome.stops {
                changes.stopped_at = Some(distance);
                break;
            }
            changes.passed.push((distance, outcome.power));
        }
        changes
    }

    /// Runs a barrier's `on_intercept` on a shot that has met it at `point`.
    fn intercept(&mut self, index: usize, shot: Shot<'_>, point: Vec3, time: Time) -> Interception {
        let barrier = &self.state.objects[index];
        let def = &self.rules.objects[barrier.object_type];
        if barrier.ended || (barrier.inert && !def.only_amplifies()) {
            // Only the server knows what another's barrier does, so a client predicts no hits
            // behind it.
            let stops = barrier.inert;
            return Interception {
                stops,
                ..Interception::default()
            };
        }
        let path = barrier
            .path_of(ObjectHook::Intercept)
            .branch(Branch::Spawn, shot.id);
        let is_own = barrier.credit.source == shot.credit.source;
        let mut frame = self.object_frame(index, path, time);
        (frame.target, frame.point) = (Some(shot.credit.source), Some(point));
        frame.object = shot.object.map(|index| index as u32);
        if !is_own {
            (frame.viewpoint, frame.foreign) = (None, !def.only_amplifies());
        }
        let outer = mem::take(&mut self.scratch.object.interception);
        self.run_object_hook(index, &def.on_intercept, &frame);
        let mut outcome = mem::replace(&mut self.scratch.object.interception, outer);
        // The verbs act on an object directly.
        outcome.stops &= shot.object.is_none();
        outcome
    }

    /// `set = "power"`.
    pub(in crate::sim) fn amplify(&mut self, factor: f32) {
        let power = &mut self.scratch.object.interception.power;
        *power = amplified(*power, factor);
    }

    /// What `destroy` and `redirect` do in a hook that has no object: they stop the ray that a barrier
    /// is meeting, if there is one.
    pub(in crate::sim) fn stop_ray(&mut self) {
        self.scratch.object.interception.stops = true;
    }
}
