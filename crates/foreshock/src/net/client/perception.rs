//! Draws others' shots at the time that matters where they are: a local perception filter.
//!
//! Other units are drawn in the past and the player's own in the present. The server tests a shot
//! against where its shooter saw the player, which is further in the past still. So a shot that
//! leaves its muzzle at the view time has to gain on it, by both players' lags, before it reaches
//! the player. Then it touches the player on this screen just when it does on the server.

use std::collections::VecDeque;

use super::events::ClientEvent;
use crate::query::context::ReadCx;
use crate::rules::Rules;
use crate::rules::defs::{ObjectDef, OnScenery};
use crate::rules::step::Who;
use crate::space::{Scenery, Vec3, Volume};
use crate::state::ids::ObjectId;
use crate::state::object::{Object, Trajectory};
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::world::display::{Lead, RemoteObject};

/// How much faster or slower than it really flies an object may be drawn.
const PACE: [f32; 2] = [0.5, 3.0];
/// Above 1, an object gains most of its time early and arrives at its true speed.
const EASING: f32 = 1.5;
/// Metres short of a unit at which an object should be on time.
const MARGIN: f32 = 1.0;
/// An object that passes within the first of these many metres gets its whole lead, and one beyond
/// the second none.
const THREAT_RANGE: [f32; 2] = [4.0, 8.0];
/// Metres within which an object is taken to pass near another unit.
const NEAR: f32 = 1.5;
/// In this time, the jump that news of a turn would cause fades to about a third.
const FADE_SECONDS: f32 = 0.1;
/// More than the rounding of a position on the wire, so that no cast starts inside scenery.
const SKIN: f32 = 0.04;
/// Pieces into which one flight is cut at most. The rest of it goes straight.
const SEGMENTS_MAX: usize = 256;
/// Ticks of the player's own positions that are kept, for shots that home on it.
const TRAIL_TICKS: usize = 256;

/// Where the player's unit was drawn on each recent tick, newest first.
#[derive(Debug)]
pub(super) struct Trail(VecDeque<Vec3>);

impl Default for Trail {
    fn default() -> Self {
        Self(VecDeque::with_capacity(TRAIL_TICKS))
    }
}

impl Trail {
    pub fn push(&mut self, feet: Vec3) {
        self.0.truncate(TRAIL_TICKS - 1);
        self.0.push_front(feet);
    }

    fn ago(&self, span: Time) -> Vec3 {
        let index = (span.max(Time::ZERO).tick() as usize).min(self.0.len().saturating_sub(1));
        self.0.get(index).copied().unwrap_or_default()
    }
}

/// The circle that a unit covers on the ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    centre: [f32; 2],
    radius: f32,
}

impl Footprint {
    pub fn of(unit: &Unit, rules: &Rules) -> Self {
        Self {
            centre: [unit.position.x, unit.position.z],
            radius: unit.capsule_at(rules, unit.position).radius,
        }
    }

    /// Metres between it and a line on the ground.
    fn gap(&self, from: Vec3, heading: Vec3) -> f32 {
        let [x, z] = [self.centre[0] - from.x, self.centre[1] - from.z];
        (x * heading.z - z * heading.x).abs() - self.radius
    }
}

/// One tick of the player's screen.
pub(super) struct Perception<'a> {
    /// The predicted world at the end of the tick.
    pub read: ReadCx<'a>,
    pub own: &'a Unit,
    /// Where its feet are drawn at the start and the end of the tick.
    pub feet: [Vec3; 2],
    pub trail: &'a Trail,
    /// Where each unit is, in the order of the state's list. Each object is compared with them all.
    pub footprints: &'a [Footprint],
    /// The view time at the start of the tick.
    pub seen: Time,
}

/// How a flight passes a unit, if it goes straight on.
#[derive(Clone, Copy)]
struct Pass {
    /// The object's ticks until it is [`MARGIN`] short of the unit. It is negative after that.
    ticks: f32,
    /// Metres between them at the closest; negative if they touch.
    gap: f32,
}

/// An object's flight beyond its last news.
struct Flight {
    trajectory: Trajectory,
    /// It has been checked for scenery up to here.
    reached: Time,
    ends: Time,
}

impl Perception<'_> {
    /// Works out how an object is drawn through this tick. Gives an event if it touches the player.
    pub fn advance(&self, remote: &mut RemoteObject) -> Option<ClientEvent> {
        let (object, rate) = (&remote.object, self.read.config.rate);
        let def = &self.read.rules.objects[object.object_type];
        if remote.lead.is_none() && !self.is_threat(object, def) {
            return None;
        }
        let start = remote
            .lead
            .map_or(self.seen, |it| it.times[1].max(self.seen));
        let mut flight = Flight {
            trajectory: object.trajectory,
            reached: object.trajectory.since.max(self.seen),
            ends: remote.flight_ends.min(remote.stopped),
        };
        self.fly(remote, &mut flight, start);
        let from = flight.trajectory.position(start, rate);
        let pace = self.pace(remote, start, from, flight.trajectory.velocity(start, rate));
        let end = start + Time::TICK.scaled(pace.into());
        self.fly(remote, &mut flight, end);

        let drawn = remote
            .lead
            .filter(|it| it.times[1] == start)
            .map_or(from, |it| it.points[1]);
        let error = (drawn - from) * (1.0 - 1.0 / (FADE_SECONDS * rate.0 as f32)).max(0.0);
        let mut lead = Lead {
            times: [start, end],
            points: [drawn, flight.trajectory.position(end, rate) + error],
            velocity: flight.trajectory.velocity(end, rate),
            until: flight.ends,
        };
        let event = self.meet(remote, &lead);
        lead.until = lead.until.min(remote.stopped);
        remote.lead = Some(lead);
        event
    }

    /// Whether it flies, may do something to the player, and comes near.
    fn is_threat(&self, object: &Object, def: &ObjectDef) -> bool {
        let (side, rate) = (self.read.side_of(&object.credit), self.read.config.rate);
        let flies = object.attached.is_none() && !object.trajectory.is_still();
        let matters = [Who::Enemies, def.who]
            .into_iter()
            .any(|who| self.read.is_among(self.own, who, side));
        flies && matters && object.credit.source != self.own.id && {
            let from = object.trajectory.position(self.seen, rate);
            let pass = self.pass_own(object, from, object.trajectory.velocity(self.seen, rate));
            pass.is_some_and(|it| it.gap < THREAT_RANGE[1])
        }
    }

    fn pass_own(&self, object: &Object, from: Vec3, velocity: Vec3) -> Option<Pass> {
        let toward = (self.feet[1] - from)
            .flat()
            .normalized()
            .filter(|_| object.homing > 0.0);
        let velocity = toward.map_or(velocity, |it| it * velocity.length());
        self.pass(object, from, velocity, self.own, self.feet[1])
    }

    /// `None` if the object is past the unit, or still. Heights count only for a plain drop.
    fn pass(
        &self,
        object: &Object,
        from: Vec3,
        velocity: Vec3,
        unit: &Unit,
        feet: Vec3,
    ) -> Option<Pass> {
        let body = unit.capsule_at(self.read.rules, feet);
        let velocity = level_flight(velocity).unwrap_or(velocity);
        let (heading, offset) = (velocity.normalized()?, body.centre() - from);
        let (along, reach) = (offset.dot(heading), body.radius + object.volume.reach());
        (along > -reach).then(|| Pass {
            ticks: (along - reach - MARGIN) / velocity.length() * self.read.config.rate.0 as f32,
            gap: (offset - heading * along).flat().length() - reach,
        })
    }

    /// How many ticks of its own flight the object should make in this one.
    fn pace(&self, remote: &RemoteObject, start: Time, from: Vec3, velocity: Vec3) -> f32 {
        let ticks = |span: Time| span.0 as f32 / Time::TICK.0 as f32;
        let (object, lead) = (&remote.object, ticks(start - self.seen));
        // The server sweeps a whole tick of flight against one pose, hence the half.
        let full_lead = (ticks(self.read.state.now() + remote.rewind - self.seen) - 1.5).max(0.0);
        let own = self
            .pass_own(object, from, velocity)
            .filter(|it| it.gap < THREAT_RANGE[1]);
        let other = self.first_other(object, from, velocity, own);
        let (wanted, due) = match (other, own) {
            (Some(other), _) => (0.0, other.ticks),
            (None, Some(own)) => {
                let [near, far] = THREAT_RANGE;
                let share = ((far - own.gap) / (far - near)).min(1.0);
                ((share * full_lead).max(lead.min(full_lead)), own.ticks)
            }
            (None, None) => return 1.0,
        };
        let (behind, ticks_left) = (wanted - lead, due - (wanted - lead));
        (1.0 + EASING * behind / ticks_left.max(EASING)).clamp(PACE[0], PACE[1])
    }

    /// The first other unit that the object concerns more than it does the player.
    fn first_other(
        &self,
        object: &Object,
        from: Vec3,
        velocity: Vec3,
        own: Option<Pass>,
    ) -> Option<Pass> {
        let (who, credit) = (
            self.read.rules.objects[object.object_type].who,
            object.credit,
        );
        let abreast = 2.0 * NEAR / velocity.length() * self.read.config.rate.0 as f32;
        let heading = level_flight(velocity)
            .and_then(Vec3::normalized)
            .unwrap_or_default();
        let reach = NEAR + object.volume.reach() + SKIN;
        let units = self.footprints.iter().zip(self.read.state.units.iter());
        let units = units.filter(|it| it.0.gap(from, heading) < reach);
        let units = units.map(|it| it.1).filter(|unit| {
            unit.id != self.own.id
                && unit.id != credit.source
                && self.read.is_among(unit, who, self.read.side_of(&credit))
                && unit.is_alive()
        });
        let passes =
            units.filter_map(|unit| self.pass(object, from, velocity, unit, unit.position));
        let concerns = |other: &Pass| match own {
            None => other.gap < NEAR,
            Some(own) if other.gap < 0.0 && other.ticks < own.ticks => {
                object.max_hits == 1 || own.gap > 0.0
            }
            Some(own) => {
                other.gap.max(0.0) < own.gap.min(NEAR) && other.ticks < own.ticks + abreast
            }
        };
        passes
            .filter(concerns)
            .min_by(|a, b| a.ticks.total_cmp(&b.ticks))
    }

    /// Takes a flight on to `until`, turning toward the player and meeting scenery as it will on
    /// the server.
    fn fly(&self, remote: &RemoteObject, flight: &mut Flight, until: Time) {
        let (object, rate) = (&remote.object, self.read.config.rate);
        let response = self.read.rules.objects[object.object_type].scenery;
        let radius = match object.volume {
            Volume::Sphere(radius) => radius,
            Volume::Box(half) => half.x.min(half.y).min(half.z),
        };
        for _ in 0..SEGMENTS_MAX {
            let (start, path) = (flight.reached, &mut flight.trajectory);
            if start >= until.min(flight.ends) || path.is_still() {
                return;
            }
            let bends = object.homing > 0.0 || path.gravity != 0.0;
            let end = if bends {
                until.min(start + Time::TICK)
            } else {
                until
            };
            let from = path.position(start, rate);
            if object.homing > 0.0 {
                let feet = self.trail.ago(self.read.state.now() + remote.rewind - end);
                let wanted = self.own.capsule_at(self.read.rules, feet).centre() - from;
                let (velocity, turn) = (
                    path.velocity(start, rate),
                    object.homing * rate.seconds(end - start) as f32,
                );
                if let Some((heading, wanted)) = velocity.normalized().zip(wanted.normalized()) {
                    (path.since, path.from) = (start, from);
                    path.velocity = heading.turned_toward(wanted, turn) * velocity.length();
                }
            }
            let to = path.position(end, rate);
            let meets = response != OnScenery::Ignore && from != to;
            let contact = meets
                .then(|| self.read.cast(from, to, (radius - SKIN).max(0.0)))
                .flatten();
            flight.reached =
                contact.map_or(end, |it| start + (end - start).scaled(it.fraction.into()));
            match contact {
                Some(_) if response == OnScenery::Destroy => flight.ends = flight.reached,
                Some(contact) => {
                    *path = path.rebound(flight.reached, contact.normal, response, rate)
                }
                None => {}
            }
        }
    }

    /// Tests what is drawn of the object in this tick against barriers and the player.
    fn meet(&self, remote: &mut RemoteObject, lead: &Lead) -> Option<ClientEvent> {
        let (object, rules, [from, to]) = (&remote.object, self.read.rules, lead.points);
        let def = &rules.objects[object.object_type];
        let is_drawn = |fraction: &f32| lead.time(*fraction) < lead.until.min(object.expires);
        if lead.times[1] <= object.born || lead.times[0] >= lead.until {
            return None;
        }
        let stop = |barrier: &Object| {
            let barrier_def = &rules.objects[barrier.object_type];
            let tag = barrier_def
                .intercepts
                .filter(|_| !barrier_def.only_amplifies())?;
            let relation = self.read.relation_of(&barrier.credit, &object.credit);
            let centre = barrier.position(self.read.state.now(), self.read.config.rate);
            let (from, to) = (from - centre, to - centre);
            let fraction =
                barrier
                    .volume
                    .sweep_sphere(barrier.heading, from, to, object.volume.reach());
            fraction.filter(|_| {
                relation.is_among(barrier_def.intercepts_from) && def.tags.contains(&tag)
            })
        };
        let barriers = self
            .read
            .state
            .objects
            .iter()
            .filter(|_| !def.tags.is_empty());
        let blocked = barriers
            .filter_map(stop)
            .min_by(f32::total_cmp)
            .filter(is_drawn);

        let can_hit = !def.on_hit.is_empty()
            && self
                .read
                .is_among(self.own, def.who, self.read.side_of(&object.credit));
        let body = self.own.capsule_at(rules, Vec3::ZERO);
        let touch = (can_hit && !remote.has_touched && self.own.is_alive())
            .then(|| {
                object.volume.sweep_capsule(
                    object.heading,
                    from - self.feet[0],
                    to - self.feet[1],
                    &body,
                )
            })
            .flatten()
            .filter(|it| is_drawn(it) && blocked.is_none_or(|blocked| *it < blocked));
        let event = touch.map(|fraction| ClientEvent::Touched {
            object: ObjectId(object.path.id),
            object_type: object.object_type,
            point: from.lerp(to, fraction),
        });
        if let Some(fraction) = touch.filter(|_| object.max_hits == 1).or(blocked) {
            remote.stopped = lead.time(fraction);
        }
        remote.has_touched |= touch.is_some();
        event
    }
}

/// The level part of a velocity. `None` for a plain drop.
fn level_flight(velocity: Vec3) -> Option<Vec3> {
    Some(velocity.flat()).filter(|it| it.length() > 1.0)
}
