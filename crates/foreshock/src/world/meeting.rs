//! The units and barriers that lie in an object's way, and what happens when it reaches them.

use std::mem;

use super::cx::Cx;
use super::flight::Leg;
use super::frame::Frame;
use super::history::Viewpoint;
use super::ids::{Turn, UnitId};
use super::object::{Hook, Touch};
use super::rounding::Pulse;
use super::select::hit_height;
use super::state::Seat;
use super::time::Time;
use crate::limits::BARRIERS_PER_STEP;
use crate::rules::defs::OnScenery;
use crate::rules::formula::Fact;

/// Something that lies on a leg.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    fraction: f32,
    /// See [`Touch::with`].
    pub with: u64,
    other: Other,
}

#[derive(Clone, Copy, Debug)]
enum Other {
    Unit { id: UnitId, hit_height: f32 },
    Interceptor(usize),
}

impl Cx<'_> {
    /// Meets all that lies on a leg, nearest first. False if that ended the object or changed its
    /// course.
    pub(super) fn meet_along(
        &mut self,
        index: usize,
        leg: &Leg,
        viewpoint: Option<Viewpoint>,
    ) -> bool {
        let mut meetings = mem::take(&mut self.scratch.meetings);
        self.find_units(index, leg, viewpoint, &mut meetings);
        self.meet_interceptors(index, leg, &mut meetings);
        meetings
            .sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.with.cmp(&b.with)));
        let clear = meetings
            .drain(..)
            .all(|meeting| self.meet(index, leg, meeting));
        self.scratch.meetings = meetings;
        clear
    }

    /// The living units of the right side that the object touches along a leg. With `sight`,
    /// scenery shelters them.
    pub(super) fn touching(
        &mut self,
        index: usize,
        leg: &Leg,
        viewpoint: Option<Viewpoint>,
        sight: bool,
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
            if sight && !read.is_exposed(&capsule, [leg.from, leg.to], fraction) {
                return None;
            }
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
            let sight = def.scenery != OnScenery::Ignore;
            self.touching(index, leg, viewpoint, sight, found);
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
                let repeats = object.rehit < Time::NEVER;
                let pulse = repeats.then(|| Pulse::new(object.path, times, object.rehit));
                let mut frame =
                    self.object_frame(index, path.to(id).turn(Turn::Rehit, times), time);
                frame.pulse = pulse;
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
}
