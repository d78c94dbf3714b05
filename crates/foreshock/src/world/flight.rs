//! Moves objects through a tick, and lets them meet what lies in their way, nearest first.

use std::mem;

use super::cx::Cx;
use super::effect::{Application, Tenure};
use super::frame::{Credit, Frame, Scope};
use super::history::Viewpoint;
use super::ids::{Turn, UnitId};
use super::object::{Hook, Object, Touch};
use super::select::hit_height;
use super::state::Seat;
use super::time::{Rate, Time};
use super::unit::Unit;
use crate::event::Stream;
use crate::limits::{BARRIERS_PER_STEP, EXTENT_MAX, ROUNDS_PER_TICK_MAX};
use crate::rules::defs::OnScenery;
use crate::rules::formula::Fact;
use crate::space::{Scenery, Vec3, Volume};

/// How far off a surface an object is left, so that the next cast does not start inside it.
const CLEARANCE: f32 = 1e-3;

/// A straight piece of an object's flight.
#[derive(Clone, Copy)]
struct Leg {
    from: Vec3,
    to: Vec3,
    start: Time,
    end: Time,
}

impl Leg {
    fn time_at(&self, fraction: f32) -> Time {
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

/// Something that lies on a leg.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    fraction: f32,
    /// See [`Touch::with`].
    with: u64,
    other: Other,
}

#[derive(Clone, Copy, Debug)]
enum Other {
    Unit { id: UnitId, hit_height: f32 },
    Interceptor(usize),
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
        for _ in 0..ROUNDS_PER_TICK_MAX {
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
                self.run_object_hook(index, &def.on_pulse, &self.object_frame(index, path, until));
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

    fn end_flight(&mut self, index: usize, time: Time) {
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
        let Some(unit) = self.living(id).map(|seat| self.unit(seat)) else {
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
        let mut meetings = mem::take(&mut self.scratch.contacts);
        self.find_units(index, &leg, viewpoint, &mut meetings);
        self.meet_interceptors(index, &leg, &mut meetings);
        meetings
            .sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.with.cmp(&b.with)));
        let clear = meetings
            .drain(..)
            .all(|meeting| self.meet(index, &leg, meeting));
        self.scratch.contacts = meetings;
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

    /// The living units of the right side that the object touches along a leg.
    fn touching(
        &mut self,
        index: usize,
        leg: &Leg,
        viewpoint: Option<Viewpoint>,
        found: &mut Vec<Meeting>,
    ) {
        self.gather(
            [leg.from, leg.to],
            self.state.objects[index].volume.reach(),
            viewpoint,
        );
        let (read, object) = (self.read(), &self.state.objects[index]);
        let who = self.rules.objects[object.object_type].who;
        let flies = object.attached.is_none() && !object.course.is_still();
        let meeting = |seat: &Seat| {
            let unit = self.unit(*seat);
            let spared = flies && unit.id == object.credit.source;
            if spared || !unit.is_among(who, object.credit.team) || !unit.is_alive() {
                return None;
            }
            let capsule = read.capsule(unit, viewpoint)?;
            let fraction =
                object
                    .volume
                    .sweep_capsule(object.heading, leg.from, leg.to, &capsule)?;
            let hit_height = hit_height(&capsule, leg.from.lerp(leg.to, fraction).y);
            Some(Meeting {
                fraction,
                with: unit.id.to_bits().into(),
                other: Other::Unit {
                    id: unit.id,
                    hit_height,
                },
            })
        };
        found.extend(self.scratch.seats.iter().filter_map(meeting));
    }

    fn find_units(
        &mut self,
        index: usize,
        leg: &Leg,
        viewpoint: Option<Viewpoint>,
        found: &mut Vec<Meeting>,
    ) {
        let def = &self.rules.objects[self.state.objects[index].object_type];
        if !def.on_hit.is_empty() && (def.rewind || self.predicting.is_none()) {
            self.touching(index, leg, viewpoint, found);
        }
    }

    /// Every tagged object is tested against every barrier, so that is paid for in steps. Otherwise
    /// content that multiplies both would stall the tick.
    fn meet_interceptors(&mut self, index: usize, leg: &Leg, found: &mut Vec<Meeting>) {
        let tags = &self.rules.objects[self.state.objects[index].object_type].tags;
        let steps = self.scratch.interceptors.len() as u32 / BARRIERS_PER_STEP;
        if !tags.is_empty() && (steps == 0 || self.spend(steps)) {
            self.find_interceptors(index, leg, found);
        }
    }

    fn find_interceptors(&self, index: usize, leg: &Leg, found: &mut Vec<Meeting>) {
        let (object, rate) = (&self.state.objects[index], self.stage.rate);
        let tags = &self.rules.objects[object.object_type].tags;
        let meeting = |other: &u32| {
            let barrier = &self.state.objects[*other as usize];
            let tag = self.rules.objects[barrier.object_type].intercepts?;
            let stands = !barrier.ended && barrier.expires > leg.start;
            if !stands || barrier.credit.team == object.credit.team || !tags.contains(&tag) {
                return None;
            }
            let centre = |time: Time| {
                barrier
                    .course
                    .position(time.max(barrier.course.since), rate)
            };
            let (from, to) = (leg.from - centre(leg.start), leg.to - centre(leg.end));
            let radius = object.volume.reach();
            let volume = barrier.volume;
            let fraction = volume.sweep_sphere(barrier.heading, from, to, radius)?;
            (leg.time_at(fraction) <= barrier.expires).then_some(Meeting {
                fraction,
                with: barrier.serial.wrapping_add(1 << 32),
                other: Other::Interceptor(*other as usize),
            })
        };
        if !tags.is_empty() {
            found.extend(self.scratch.interceptors.iter().filter_map(meeting));
        }
    }

    /// False if the meeting ended the object or changed its course.
    fn meet(&mut self, index: usize, leg: &Leg, meeting: Meeting) -> bool {
        if matches!(meeting.other, Other::Unit { id, .. } if self.living(id).is_none()) {
            return true;
        }
        let Some((time, times)) = self.note_touch(index, leg, meeting) else {
            return true;
        };
        let object = &mut self.state.objects[index];
        object.swept = object.swept.max(time.min(leg.time_at(meeting.fraction)));
        let course = object.course;
        match meeting.other {
            Other::Unit { id, hit_height } => {
                let path = object.path.turn(Turn::Hook, Hook::Hit as u32);
                let mut frame =
                    self.object_frame(index, path.to(id).turn(Turn::Rehit, times), time);
                (frame.target, frame.facts[Fact::HitHeight]) = (Some(id), hit_height.into());
                self.strike_unit(index, &frame);
            }
            Other::Interceptor(barrier) => self.intercept(barrier, index, time),
        }
        let object = &self.state.objects[index];
        !object.ended && object.course == course
    }

    /// When the meeting counts, and how many came before it; `None` if it is too soon for another.
    fn note_touch(&mut self, index: usize, leg: &Leg, meeting: Meeting) -> Option<(Time, u32)> {
        let object = &self.state.objects[index];
        let (rehit, still) = (object.rehit, leg.from == leg.to);
        let contact = if still {
            leg.end
        } else {
            leg.time_at(meeting.fraction)
        };
        let touches = self.state.objects.touches_mut(index);
        let place = touches.binary_search_by_key(&meeting.with, |it| it.with);
        let place = place.unwrap_or_else(|place| {
            let (with, times, again_at) = (meeting.with, 0, Time::ZERO);
            touches.insert(
                place,
                Touch {
                    with,
                    times,
                    again_at,
                },
            );
            place
        });
        let touch = &mut touches[place];
        if touch.again_at > leg.end {
            return None;
        }
        // One that has stayed in touch is hit on the beat, so the count suits any tick rate.
        let on_the_beat = touch.again_at > leg.start && (still || touch.again_at > contact);
        let time = if on_the_beat { touch.again_at } else { contact };
        (touch.again_at, touch.times) = (time + rehit, touch.times.wrapping_add(1));
        Some((time, touch.times))
    }

    fn strike_unit(&mut self, index: usize, frame: &Frame) {
        let object = &mut self.state.objects[index];
        object.hits = object.hits.saturating_add(1);
        let steps = &self.rules.objects[object.object_type].on_hit;
        self.run_object_hook(index, steps, frame);
        if self.state.objects[index].hits >= self.state.objects[index].max_hits {
            self.destroy(index, frame);
        }
    }

    fn intercept(&mut self, barrier: usize, met: usize, time: Time) {
        let objects = &mut self.state.objects;
        if objects[barrier].inert {
            // What becomes of it is the server's to say; predicting hits behind it would be wrong.
            objects[met].ended = true;
        }
        if objects[barrier].inert || objects[barrier].ended {
            return;
        }
        let path = objects[barrier]
            .path
            .turn(Turn::Hook, Hook::Intercept as u32);
        let path = path.turn(Turn::Spawn, objects[met].path.id);
        let steps = &self.rules.objects[objects[barrier].object_type].on_intercept;
        let frame = Frame {
            target: Some(objects[met].credit.source),
            object: Some(met as u32),
            point: Some(objects[met].course.position(time, self.stage.rate)),
            viewpoint: None,
            foreign: true,
            ..self.object_frame(barrier, path, time)
        };
        self.run_object_hook(barrier, steps, &frame);
    }

    /// Applies or renews `while_inside` on all that the object touches now.
    fn hold_inside(&mut self, index: usize, viewpoint: Option<Viewpoint>) {
        let (object, now) = (&self.state.objects[index], self.now());
        let def = &self.rules.objects[object.object_type];
        let Some(effect_type) = def.while_inside.filter(|_| !object.ended) else {
            return;
        };
        let path = object.path.turn(Turn::Hook, Hook::Inside as u32);
        let frame = self.object_frame(
            index,
            path.turn(Turn::Pulse, (now - object.born).tick()),
            now,
        );
        let (at, captures) = (
            object.course.position(now, self.stage.rate),
            object.captures,
        );
        let leg = Leg {
            from: at,
            to: at,
            start: now,
            end: now,
        };
        let mut inside = mem::take(&mut self.scratch.contacts);
        self.touching(index, &leg, viewpoint, &mut inside);
        inside.sort_unstable_by_key(|meeting| meeting.with);
        for meeting in inside.drain(..) {
            let Some(seat) = UnitId::from_bits(meeting.with as u32).and_then(|id| self.living(id))
            else {
                continue;
            };
            let unit = &mut self.state.units[seat];
            match unit.instance(
                &self.rules.effects[effect_type],
                effect_type,
                frame.credit.source,
            ) {
                Some(held) if unit.effects[held].tenure == Tenure::Held => {
                    unit.effects[held].tenure = Tenure::Renewed
                }
                None if self.runs(&frame) => {
                    let application = Application {
                        tenure: Tenure::Renewed,
                        ..(effect_type, 1, Some(Rate::ENDLESS_SECONDS)).into()
                    };
                    let rng = Stream::new(frame.path.rng());
                    self.within_hook(&frame, captures.bindings(&def.captures), |cx| {
                        cx.apply(seat, application, &Scope::of(&frame, &rng))
                    });
                }
                _ => {}
            }
        }
        self.scratch.contacts = inside;
    }
}
