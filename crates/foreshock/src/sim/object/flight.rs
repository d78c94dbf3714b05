//! Moves each object through a tick, one straight segment after another.

use super::scratch::Segment;
use crate::limits::{EXTENT_MAX, Limit, ROUNDS_PER_TICK_MAX};
use crate::rules::defs::OnScenery;
use crate::sim::cx::Cx;
use crate::space::{Scenery, Vec3, Volume};
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::history::Viewpoint;
use crate::state::ids::Branch;
use crate::state::object::{CLEARANCE, Mount, Object};
use crate::state::rounding::Pulse;
use crate::state::time::Time;
use crate::state::unit::Unit;

/// What cuts a segment short.
enum Obstacle {
    Range,
    Scenery { normal: Vec3 },
}

impl Cx<'_> {
    /// Moves every object, each as a chain of its own. Objects that are spawned meanwhile wait for
    /// the next tick.
    pub(in crate::sim) fn run_objects(&mut self) {
        self.list_obstacles();
        for index in 0..self.state.objects.len() {
            let object = &self.state.objects[index];
            if !object.inert && !object.ended {
                self.begin_chain();
                self.fly(index);
            }
        }
        // A barrier ends last, so that it still meets what reached it earlier in the tick.
        for place in 0..self.scratch.object.barriers.len() {
            let index = self.scratch.object.barriers[place] as usize;
            let Object { expires, inert, .. } = self.state.objects[index];
            if !inert && expires <= self.now() {
                self.begin_chain();
                self.end_object(index, expires);
            }
        }
    }

    fn fly(&mut self, index: usize) {
        let (object, now, rate) = (&self.state.objects[index], self.now(), self.config.rate);
        let def = &self.rules.objects[object.object_type];
        let source = self.state.units.get(object.credit.source);
        let source = source.filter(|_| def.rewind && self.scratch.has_players);
        let viewpoint = source.and_then(|unit| unit.viewpoint(self.state.tick));
        if !self.guide(index, viewpoint) {
            return self.end_object(index, now);
        }
        self.fly_segments(index, viewpoint);
        let object = &mut self.state.objects[index];
        let (trajectory, swept, expires) = (object.trajectory, object.swept, object.expires);
        if object.ended {
            return;
        }
        if expires <= now {
            if def.intercepts.is_none() {
                self.end_object(index, expires);
            }
            return;
        }
        if trajectory.gravity != 0.0 {
            // `travelled` is measured in straight lines, so an arc has to restart in each tick.
            object.steer(
                swept,
                trajectory.position(swept, rate),
                trajectory.velocity(swept, rate),
            );
        }
        self.renew_zone(index, viewpoint);
    }

    /// Flies to the end of the tick or of the object's lifetime, with its pulses on the way.
    fn fly_segments(&mut self, index: usize, viewpoint: Option<Viewpoint>) {
        let start = self.state.objects[index].swept;
        for _ in 0..ROUNDS_PER_TICK_MAX {
            let object = &self.state.objects[index];
            // A segment hits each unit once, so none may be longer than the wait for a rehit.
            let end = self.now().min(object.expires);
            let until = end.min(object.next_pulse).min(object.swept + object.rehit);
            let has_arrived = self.sweep(index, until.max(object.swept), viewpoint);
            let object = &mut self.state.objects[index];
            let pulses = object.next_pulse <= until;
            if object.ended || (has_arrived && !pulses && until == end) {
                return;
            }
            if has_arrived && pulses {
                object.next_pulse += object.every;
                object.pulses = object.pulses.wrapping_add(1);
                let path = object.path.branch(Branch::Pulse, object.pulses);
                let steps = &self.rules.objects[object.object_type].on_pulse;
                let frame = Frame {
                    pulse: Some(Pulse::new(object.path, object.pulses, object.every)),
                    ..self.object_frame(index, path, until)
                };
                self.run_object_hook(index, steps, &frame);
            }
        }
        let (rate, tick, object) = (
            self.config.rate,
            self.state.tick,
            &mut self.state.objects[index],
        );
        if object.swept == start {
            // It is wedged between surfaces. With its velocity it would be drawn flying on.
            object.steer(start, object.position(start, rate), Vec3::ZERO);
            (object.trajectory.gravity, object.turned) = (0.0, tick);
        } else if object.attached.is_none() && !object.trajectory.is_still() {
            // It waits where it is. Its course would show it further on, where it was never tested.
            let (swept, end) = (object.swept, Time::of_tick(tick).min(object.expires));
            let velocity = object.trajectory.velocity(swept, rate);
            object.steer(end, object.position(swept, rate), velocity);
            (object.swept, object.turned) = (end, tick);
        }
        self.report_limit(Limit::Rounds, self.state.objects[index].credit.source);
    }

    /// Steers an attached or homing object for this tick. Returns false if it has lost the unit
    /// that carries it.
    fn guide(&mut self, index: usize, viewpoint: Option<Viewpoint>) -> bool {
        let (object, rate, now) = (&self.state.objects[index], self.config.rate, self.now());
        let Some(id) = object
            .attached
            .or(object.homing_target.filter(|_| object.homing > 0.0))
        else {
            return true;
        };
        // What a player carries goes on through its trade window.
        let unit = self.state.units.get(id);
        let unit = unit.filter(|it| {
            it.is_alive() || (object.attached.is_some() && self.read().is_trading(it))
        });
        let Some(unit) = unit.filter(|unit| unit.life == object.life) else {
            return object.attached.is_none();
        };
        let body = self.read().capsule(unit, viewpoint);
        let (time, seconds) = (object.swept, rate.seconds(now - object.swept) as f32);
        let from = object.trajectory.position(time, rate);
        if object.attached.is_some() {
            let mount = Mount::on(body, self.read().facing(unit, viewpoint));
            let discontinuities = unit.discontinuities;
            let object = &mut self.state.objects[index];
            // It sweeps along with a unit that walks, but not with one that teleports.
            if seconds > 0.0 && discontinuities == object.discontinuities {
                object.steer(time, from, (mount.position - from) * (1.0 / seconds));
            } else {
                object.steer(time, mount.position, Vec3::ZERO);
            }
            (object.heading, object.discontinuities) = (mount.heading, discontinuities);
            object.trajectory.gravity = 0.0;
        } else if self.can_home_on(unit, object.credit) {
            let velocity = object.trajectory.velocity(time, rate);
            if let Some((heading, wanted)) = velocity
                .normalized()
                .zip((body.centre() - from).normalized())
            {
                let heading = heading.turned_toward(wanted, object.homing * seconds);
                let object = &mut self.state.objects[index];
                object.steer(time, from, heading * velocity.length());
                object.turned = self.state.tick;
            }
        }
        true
    }

    /// A player is told its objects' trajectories, so those must not point at what it cannot see.
    fn can_home_on(&self, target: &Unit, credit: Credit) -> bool {
        let source = self.state.units.get(credit.source);
        !self
            .read()
            .is_hidden_from(target, self.read().side_of(&credit))
            && source.is_none_or(|it| it.has_in_range(target, self.config.settings.interest))
    }

    /// Flies straight on to `until`. Returns false if the object ended or turned on the way.
    fn sweep(&mut self, index: usize, until: Time, viewpoint: Option<Viewpoint>) -> bool {
        let (segment, obstacle) = self.next_segment(index, until, viewpoint);
        if !self.collide_along(index, &segment, viewpoint) {
            return false;
        }
        self.state.objects[index].swept = segment.end;
        let Some(obstacle) = obstacle else {
            return true;
        };
        self.hit_obstacle(index, &segment, obstacle);
        false
    }

    fn next_segment(
        &self,
        index: usize,
        until: Time,
        viewpoint: Option<Viewpoint>,
    ) -> (Segment, Option<Obstacle>) {
        let (object, rate) = (&self.state.objects[index], self.config.rate);
        let mut segment = Segment {
            from: object.trajectory.position(object.swept, rate),
            to: object.trajectory.position(until, rate),
            start: object.swept,
            end: until,
        };
        if segment.from == segment.to {
            return (segment, None);
        }
        let mut obstacle = None;
        let left = object.range - object.travelled_by(segment.from);
        let length = segment.from.distance(segment.to);
        let is_at_the_edge = <[f32; 3]>::from(segment.to)
            .iter()
            .any(|it| it.abs() >= EXTENT_MAX);
        if left <= length || is_at_the_edge {
            segment.cut((left / length.max(f32::MIN_POSITIVE)).clamp(0.0, 1.0));
            obstacle = Some(Obstacle::Range);
        }
        // A box meets scenery as the largest sphere that fits inside it.
        let radius = match object.volume {
            Volume::Sphere(radius) => radius,
            Volume::Box(half) => half.x.min(half.y).min(half.z),
        };
        if self.rules.objects[object.object_type].scenery != OnScenery::Ignore
            && object.attached.is_none()
            && let Some(contact) =
                self.read()
                    .seen_from(viewpoint)
                    .cast(segment.from, segment.to, radius)
        {
            segment.cut(contact.fraction);
            let normal = contact.normal;
            obstacle = Some(Obstacle::Scenery { normal });
        }
        (segment, obstacle)
    }

    fn hit_obstacle(&mut self, index: usize, segment: &Segment, obstacle: Obstacle) {
        let object = &mut self.state.objects[index];
        let (normal, response) = match obstacle {
            Obstacle::Range => (Vec3::ZERO, OnScenery::Destroy),
            Obstacle::Scenery { normal } => {
                (normal, self.rules.objects[object.object_type].scenery)
            }
        };
        let after = (object.trajectory).rebound(segment.end, normal, response, self.config.rate);
        object.trajectory.gravity = after.gravity;
        object.steer(segment.end, segment.to + normal * CLEARANCE, after.velocity);
        object.turned = self.state.tick;
        if response == OnScenery::Destroy {
            self.end_object(index, segment.end);
        }
    }
}
