//! Moves objects through a tick, leg by leg. [`meeting`](super::meeting) says what they run into.

use super::cx::Cx;
use super::frame::{Credit, Frame};
use super::history::Viewpoint;
use super::ids::Turn;
use super::object::Object;
use super::rounding::Pulse;
use super::time::Time;
use super::unit::Unit;
use crate::limits::{EXTENT_MAX, Limit, ROUNDS_PER_TICK_MAX};
use crate::prefetch::prefetch;
use crate::rules::defs::OnScenery;
use crate::space::{Scenery, Vec3, Volume};

/// How far off a surface an object is left, so that the next cast does not start inside it.
const CLEARANCE: f32 = 1e-3;

/// A straight piece of an object's flight.
#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub from: Vec3,
    pub to: Vec3,
    pub start: Time,
    pub end: Time,
}

impl Leg {
    pub fn time_at(&self, fraction: f32) -> Time {
        self.start + (self.end - self.start).scaled(fraction.into())
    }

    fn cut(&mut self, fraction: f32) {
        (self.to, self.end) = (self.from.lerp(self.to, fraction), self.time_at(fraction));
    }
}

/// What cuts a leg short.
enum Obstacle {
    Range,
    Scenery { normal: Vec3 },
}

impl Cx<'_> {
    /// Objects that are spawned meanwhile wait for the next tick.
    pub fn run_objects(&mut self) {
        let objects = self.state.objects.iter().zip(0..);
        let intercepts =
            |it: &(&Object, u32)| self.rules.objects[it.0.object_type].intercepts.is_some();
        self.scratch.interceptors.clear();
        self.scratch
            .interceptors
            .extend(objects.filter(intercepts).map(|it| it.1));
        for index in 0..self.state.objects.len() {
            self.prefetch_objects_after(index);
            let object = &self.state.objects[index];
            if !object.inert && !object.ended {
                self.begin_chain();
                self.fly(index);
            }
        }
        // A barrier ends last, so that it still meets what reached it earlier in the tick.
        for place in 0..self.scratch.interceptors.len() {
            let index = self.scratch.interceptors[place] as usize;
            let object = &self.state.objects[index];
            let expires = object.expires;
            if !object.inert && expires <= self.now() {
                self.begin_chain();
                self.end_flight(index, expires);
            }
        }
    }

    fn prefetch_objects_after(&self, index: usize) {
        let objects = self.state.objects.iter().as_slice();
        objects.get(index + 4).inspect(|later| prefetch(*later));
        let source = objects.get(index + 2).map(|it| it.credit.source);
        let source = source.and_then(|id| self.state.units.get(id));
        source.inspect(|unit| unit.prefetch_head());
    }

    fn fly(&mut self, index: usize) {
        let now = self.now();
        let object = &self.state.objects[index];
        let def = &self.rules.objects[object.object_type];
        let source = self
            .state
            .units
            .get(object.credit.source)
            .filter(|_| def.rewind);
        let viewpoint = source.and_then(|unit| unit.viewpoint(self.state.tick));
        if !self.guide(index, viewpoint) {
            return self.end_flight(index, now);
        }
        for round in 0.. {
            if round == ROUNDS_PER_TICK_MAX {
                self.report_limit(Limit::Rounds, self.state.objects[index].credit.source);
                break;
            }
            let object = &self.state.objects[index];
            // A leg meets each unit once, so none may be longer than the wait for a rehit.
            let end = now.min(object.expires);
            let until = end.min(object.next_pulse).min(object.swept + object.rehit);
            let clear = self.sweep(index, until.max(object.swept), viewpoint);
            let object = &mut self.state.objects[index];
            if object.ended {
                return;
            }
            let pulses = object.next_pulse <= until;
            if clear && !pulses && until == end {
                break;
            }
            if clear && pulses {
                object.next_pulse += object.every;
                object.pulses = object.pulses.wrapping_add(1);
                let path = object.path.turn(Turn::Pulse, object.pulses);
                let frame = Frame {
                    pulse: Some(Pulse::new(object.path, object.pulses, object.every)),
                    ..self.object_frame(index, path, until)
                };
                self.run_object_hook(index, &def.on_pulse, &frame);
            }
        }
        let (object, rate) = (&mut self.state.objects[index], self.stage.rate);
        if object.expires <= now {
            let expires = object.expires;
            if def.intercepts.is_none() {
                self.end_flight(index, expires);
            }
            return;
        }
        if object.course.gravity != 0.0 {
            // `travelled` follows the arc only if the course restarts along it.
            let (course, time) = (object.course, object.swept);
            object.steer(
                time,
                course.position(time, rate),
                course.velocity(time, rate),
            );
        }
        self.hold_inside(index, viewpoint);
    }

    pub fn end_flight(&mut self, index: usize, time: Time) {
        let path = self.state.objects[index].path;
        self.destroy(index, &self.object_frame(index, path, time));
    }

    /// Follows the unit that it is attached to, or homes. False if it has lost that unit.
    fn guide(&mut self, index: usize, viewpoint: Option<Viewpoint>) -> bool {
        let (object, rate, now) = (&self.state.objects[index], self.stage.rate, self.now());
        let Some(id) = object
            .attached
            .or(object.quarry.filter(|_| object.homing > 0.0))
        else {
            return true;
        };
        let unit = self.living(id).map(|seat| self.unit(seat));
        let Some(unit) = unit.filter(|unit| unit.life == object.life) else {
            return object.attached.is_none();
        };
        let centre = self.read().whereabouts(unit, viewpoint).centre();
        let (time, seconds) = (object.swept, rate.seconds(now - object.swept) as f32);
        let from = object.course.position(time, rate);
        if object.attached.is_some() {
            let (facing, leap) = (self.read().facing(unit, viewpoint), unit.leap);
            let object = &mut self.state.objects[index];
            if seconds > 0.0 && leap == object.leap {
                object.steer(time, from, (centre - from) * (1.0 / seconds));
            } else {
                object.steer(time, centre, Vec3::ZERO);
            }
            (object.heading, object.leap, object.course.gravity) = (facing, leap, 0.0);
        } else if self.can_home_on(unit, object.credit) {
            let velocity = object.course.velocity(time, rate);
            if let Some((heading, wanted)) = velocity.normalized().zip((centre - from).normalized())
            {
                let heading = heading.turned_toward(wanted, object.homing * seconds);
                let object = &mut self.state.objects[index];
                object.steer(time, from, heading * velocity.length());
                object.turned = self.state.tick;
            }
        }
        true
    }

    /// A player is told its objects' courses, which must not point at what it cannot see.
    fn can_home_on(&self, quarry: &Unit, credit: Credit) -> bool {
        let source = self.state.units.get(credit.source);
        !quarry.is_hidden_from(credit.team)
            && source.is_none_or(|it| it.has_in_range(quarry, self.stage.settings.interest))
    }

    /// Flies on to `until`. False if the object ended or changed course on the way.
    fn sweep(&mut self, index: usize, until: Time, viewpoint: Option<Viewpoint>) -> bool {
        let (leg, obstacle) = self.next_leg(index, until);
        let clear = self.meet_along(index, &leg, viewpoint);
        if clear {
            self.state.objects[index].swept = leg.end;
        }
        match obstacle.filter(|_| clear) {
            Some(obstacle) => self.collide(index, &leg, obstacle),
            None => return clear,
        }
        false
    }

    fn next_leg(&self, index: usize, until: Time) -> (Leg, Option<Obstacle>) {
        let (object, rate) = (&self.state.objects[index], self.stage.rate);
        let mut leg = Leg {
            from: object.course.position(object.swept, rate),
            to: object.course.position(until, rate),
            start: object.swept,
            end: until,
        };
        if leg.from == leg.to {
            return (leg, None);
        }
        let mut obstacle = None;
        let left = object.range - object.travelled_by(leg.from);
        let length = leg.from.distance(leg.to);
        let at_the_edge = <[f32; 3]>::from(leg.to)
            .iter()
            .any(|it| it.abs() >= EXTENT_MAX);
        if left <= length || at_the_edge {
            leg.cut((left / length.max(f32::MIN_POSITIVE)).clamp(0.0, 1.0));
            obstacle = Some(Obstacle::Range);
        }
        let radius = match object.volume {
            Volume::Sphere(radius) => radius,
            Volume::Box(half) => half.x.min(half.y).min(half.z),
        };
        let ignores = self.rules.objects[object.object_type].scenery == OnScenery::Ignore;
        if !ignores
            && object.attached.is_none()
            && let Some(contact) = self.read().cast(leg.from, leg.to, radius)
        {
            leg.cut(contact.fraction);
            let normal = contact.normal;
            obstacle = Some(Obstacle::Scenery { normal });
        }
        (leg, obstacle)
    }

    fn collide(&mut self, index: usize, leg: &Leg, obstacle: Obstacle) {
        let object = &mut self.state.objects[index];
        let velocity = object.course.velocity(leg.end, self.stage.rate);
        let (normal, response) = match obstacle {
            Obstacle::Range => (Vec3::ZERO, OnScenery::Destroy),
            Obstacle::Scenery { normal } => {
                (normal, self.rules.objects[object.object_type].scenery)
            }
        };
        let velocity = match response {
            OnScenery::Bounce if velocity.dot(normal) < 0.0 => velocity.reflected(normal),
            // Too low a bounce to leave the surface within a tick: it rolls.
            OnScenery::Bounce => {
                object.course.gravity = 0.0;
                velocity - normal * velocity.dot(normal)
            }
            OnScenery::Stop => {
                object.course.gravity = 0.0;
                Vec3::ZERO
            }
            OnScenery::Destroy | OnScenery::Ignore => velocity,
        };
        object.steer(leg.end, leg.to + normal * CLEARANCE, velocity);
        object.turned = self.state.tick;
        if response == OnScenery::Destroy {
            self.end_flight(index, leg.end);
        }
    }
}
