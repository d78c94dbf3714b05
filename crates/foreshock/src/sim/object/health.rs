//! Objects that have `health`: finding those that a shape touches, and hurting them.

use smallvec::SmallVec;

use super::hooks::ObjectHook;
use super::scratch::{Collider, Collision, Segment};
use crate::query::context::ReadCx;
use crate::query::scope::Scope;
use crate::rules::step::{Step, Who};
use crate::sim::cx::Cx;
use crate::space::{Scenery, Vec3, Volume};
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::history::Viewpoint;
use crate::state::ids::Branch;
use crate::state::object::HitRecord;
use crate::state::time::Time;

/// An object with `health`, where a hit test sees it.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Hittable {
    pub index: u32,
    pub centre: Vec3,
    heading: Vec3,
    volume: Volume,
}

impl Hittable {
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        self.centre + self.volume.nearest(self.heading, point - self.centre)
    }

    /// The first fraction of its way at which a moving sphere touches it, unless scenery shelters it
    /// there.
    pub fn sweep(&self, read: &ReadCx<'_>, [from, to]: [Vec3; 2], radius: f32) -> Option<f32> {
        let (start, end) = (from - self.centre, to - self.centre);
        let fraction = self.volume.sweep_sphere(self.heading, start, end, radius)?;
        let touch = from.lerp(to, fraction);
        let is_exposed = radius == 0.0 || read.cast(touch, self.nearest_to(touch), 0.0).is_none();
        is_exposed.then_some(fraction)
    }
}

impl Cx<'_> {
    /// Tests each object that the attacker can hurt, and returns what the tests gave.
    pub(in crate::sim) fn test_hittables<T>(
        &mut self,
        attacker: Credit,
        viewpoint: Option<Viewpoint>,
        test: impl Fn(&ReadCx<'_>, Hittable) -> Option<T>,
    ) -> SmallVec<[T; 4]> {
        self.list_obstacles();
        if !self.pay_for_tests(self.scratch.object.hittable.len()) {
            return SmallVec::new();
        }
        let read = self.read();
        let tested = |index: &u32| {
            let object = &self.state.objects[*index as usize];
            let hurt_by = self.rules.objects[object.object_type].hurt_by;
            if object.ended
                || !read
                    .relation_of(&object.credit, &attacker)
                    .is_among(hurt_by)
            {
                return None;
            }
            let pose = read.object_pose(object, viewpoint);
            let (centre, heading, volume) = (pose.position, pose.heading, object.volume);
            test(
                &read,
                Hittable {
                    index: *index,
                    centre,
                    heading,
                    volume,
                },
            )
        };
        self.scratch
            .object
            .hittable
            .iter()
            .filter_map(tested)
            .collect()
    }

    /// Finds the objects that this one runs into along a segment. A still object, such as a trap,
    /// does so only if it would hurt them.
    pub(super) fn find_hittables(
        &mut self,
        index: usize,
        segment: &Segment,
        viewpoint: Option<Viewpoint>,
        found: &mut Vec<Collision>,
    ) {
        let object = &self.state.objects[index];
        let def = &self.rules.objects[object.object_type];
        let hurts = |step: &Step| step.trigger.selector().is_none() && step.damages_target();
        if self.scratch.object.hittable.is_empty()
            || def.only_target
            || !matches!(def.who, Who::Enemies | Who::All)
            || (segment.from == segment.to && !def.on_hit.iter().any(hurts))
        {
            return;
        }
        let radius = object.volume.reach();
        found.extend(
            self.test_hittables(object.credit, viewpoint, |read, other| {
                let fraction = other.sweep(read, [segment.from, segment.to], radius)?;
                (other.index as usize != index).then(|| Collision {
                    fraction,
                    with: HitRecord::key_of_hittable(&read.state.objects[other.index as usize]),
                    collider: Collider::Hittable(other.index),
                })
            }),
        );
    }

    /// The frame of `on_hit` for an object that has run into another.
    pub(super) fn striking_frame(&self, index: usize, struck: u32, time: Time) -> Frame {
        let object = &self.state.objects[index];
        let path = object
            .path_of(ObjectHook::Hit)
            .branch(Branch::Rehit, object.hits);
        Frame {
            struck: Some(struck),
            ..self.object_frame(index, path, time)
        }
    }

    /// Takes health from an object, and ends it at 0. A client is not told the health of others'
    /// objects, and leaves them to the server.
    pub(in crate::sim) fn hurt_object(&mut self, index: u32, amount: f64, scope: &Scope<'_>) {
        let object = &mut self.state.objects[index as usize];
        if !object.inert {
            object.health = (object.health - amount.max(0.0) as f32).max(0.0);
            if object.health == 0.0 {
                self.destroy(index as usize, scope.frame);
            }
        }
    }
}
