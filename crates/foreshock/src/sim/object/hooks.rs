//! Runs an object's hooks, and the two verbs that act on the hook's object.

use std::mem;

use crate::query::scope::Scope;
use crate::rules::formula::{Fact, Formula};
use crate::rules::place::Place;
use crate::rules::step::Step;
use crate::sim::cx::Cx;
use crate::sim::script::fan::scattered;
use crate::space::Vec3;
use crate::state::frame::{Aiming, Frame};
use crate::state::ids::{Branch, Path, mix};
use crate::state::mode::Known;
use crate::state::object::Object;
use crate::state::time::Time;

/// Tells the paths of an object's hooks apart.
#[derive(Clone, Copy)]
pub(super) enum ObjectHook {
    Spawn,
    Hit,
    Intercept,
    Destroy,
    Inside,
    Filter,
}

impl Object {
    pub(super) fn path_of(&self, hook: ObjectHook) -> Path {
        self.path.branch(Branch::Hook, hook as u32)
    }
}

impl Cx<'_> {
    /// The frame for one of the object's hooks, with the object where it is at `time`.
    pub(super) fn object_frame(&self, index: usize, path: Path, time: Time) -> Frame {
        let (object, rate) = (&self.state.objects[index], self.config.rate);
        let point = object.position(time, rate);
        let direction = object.trajectory.velocity(time, rate).normalized();
        let direction = direction
            .filter(|_| object.attached.is_none())
            .unwrap_or(object.heading);
        let mut frame = self.root_frame(object.credit, path, time);
        if !self.rules.objects[object.object_type].rewind {
            frame.use_server_time();
        }
        (frame.object_type, frame.object) = (Some(object.object_type), Some(index as u32));
        frame.source_outlived = self.read().has_outlived(&object.credit, &object.captures);
        (frame.point, frame.power) = (Some(point), object.power);
        frame.aiming = Some(Aiming {
            point: point + direction,
            direction,
        });
        frame.facts[Fact::Age] = rate.seconds(time - object.born);
        frame.facts[Fact::Travelled] = object.travelled_by(point).into();
        frame.facts[Fact::Hits] = object.hits.into();
        frame
    }

    /// Runs steps with the object's `let` names in force.
    pub(super) fn run_object_hook(&mut self, index: usize, steps: &[Step], frame: &Frame) {
        let object = &self.state.objects[index];
        let names = &self.rules.objects[object.object_type].captures;
        let bindings = object.captures.bindings(names, &self.state.units);
        self.run_hook(steps, frame, &bindings);
    }

    /// Ends an object as part of the chain of `parent`, unless it has ended already.
    pub(in crate::sim) fn destroy(&mut self, index: usize, parent: &Frame) {
        let object = &mut self.state.objects[index];
        let steps = &self.rules.objects[object.object_type].on_destroy;
        if !mem::replace(&mut object.ended, true) && !steps.is_empty() {
            let path = object.path_of(ObjectHook::Destroy);
            let frame = parent.adopts(self.object_frame(index, path, parent.time));
            self.run_object_hook(index, steps, &frame);
        }
    }

    /// Ends an object that no step has destroyed, such as one whose time is up.
    pub(in crate::sim) fn end_object(&mut self, index: usize, time: Time) {
        let path = self.state.objects[index].path;
        self.destroy(index, &self.object_frame(index, path, time));
    }

    /// Turns the hook's object. With `take`, it becomes the source's own and forgets whom it has hit.
    pub(in crate::sim) fn redirect(
        &mut self,
        toward: Option<Place>,
        yaw: &Formula,
        scatter: &Formula,
        take: bool,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let (read, rate, frame) = (self.read(), self.config.rate, scope.frame);
        // A delay can outlast its object, and a ray cannot turn.
        let Some(index) = frame.object.map(|index| index as usize) else {
            self.stop_ray();
            return Ok(());
        };
        let object = &self.state.objects[index];
        let time = frame.time.max(object.swept).max(object.trajectory.since);
        let (from, velocity) = (
            object.position(time, rate),
            object.trajectory.velocity(time, rate),
        );
        let (direction, homing_target) = self.aim_from(from, toward, scope);
        let direction = direction
            .or(velocity.normalized())
            .unwrap_or(object.heading);
        let direction = direction.turned(read.measure(yaw, scope)?.to_radians());
        let direction = scattered(direction, read.measure(scatter, scope)?, scope.rng);
        let speed = if velocity == Vec3::ZERO {
            object.speed.abs()
        } else {
            velocity.length()
        };
        let target_life = read.life_to_keep(homing_target, false);
        let source_life = read.life_to_keep(Some(scope.source()), frame.source_outlived);

        let object = &mut self.state.objects[index];
        object.steer(time, from, direction * speed);
        (object.heading, object.turned) = (direction, self.state.tick);
        if (toward.is_some() || take) && object.attached.is_none() {
            (object.homing_target, object.life) = (homing_target, target_life);
        }
        if take {
            (object.credit, object.hits) = (frame.credit, 0);
            object.captures.source_life = source_life;
            object.path = Path {
                id: mix(object.path.id, scope.path.id),
                key: scope.path.branch(Branch::Take, 0u32).key,
            };
            self.state.objects.hit_records_mut(index).clear();
        }
        Ok(())
    }
}
