//! The units and barriers that lie in an object's way, and what happens when it reaches them.

use std::mem;

use super::hooks::ObjectHook;
use super::scratch::{Collider, Collision, Segment};
use crate::limits::BARRIERS_PER_STEP;
use crate::query::context::ReadCx;
use crate::query::rewind::hit_height;
use crate::rules::defs::OnScenery;
use crate::rules::formula::Fact;
use crate::sim::cx::Cx;
use crate::space::Volume;
use crate::state::frame::Frame;
use crate::state::history::Viewpoint;
use crate::state::ids::Branch;
use crate::state::object::HitRecord;
use crate::state::rounding::Pulse;
use crate::state::time::Time;
use crate::state::unit::{Controller, Unit};
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Resolves every collision along a segment, nearest first. Returns false if one of them ended
    /// or turned the object.
    pub(super) fn collide_along(
        &mut self,
        index: usize,
        segment: &Segment,
        viewpoint: Option<Viewpoint>,
    ) -> bool {
        let mut collisions = mem::take(&mut self.scratch.object.collisions);
        let def = &self.rules.objects[self.state.objects[index].object_type];
        if !def.on_hit.is_empty() && (def.rewind || !self.mode.is_prediction()) {
            let sight = def.scenery != OnScenery::Ignore;
            self.find_units(index, segment, viewpoint, sight, &mut collisions);
        }
        // Every tagged object is tested against every barrier, so that costs steps. Otherwise
        // content that multiplies both would stall the tick.
        let steps = self.scratch.object.barriers.len() as u32 / BARRIERS_PER_STEP;
        if !def.tags.is_empty() && (steps == 0 || self.spend_steps(steps)) {
            self.find_barriers(index, segment, viewpoint, &mut collisions);
        }
        collisions
            .sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.with.cmp(&b.with)));
        let flies_on = collisions
            .drain(..)
            .all(|it| self.resolve_collision(index, segment, it));
        self.scratch.object.collisions = collisions;
        flies_on
    }

    /// Finds the living units of the right side that the object touches along a segment. With
    /// `sight`, scenery shelters them.
    pub(super) fn find_units(
        &mut self,
        index: usize,
        segment: &Segment,
        viewpoint: Option<Viewpoint>,
        sight: bool,
        found: &mut Vec<Collision>,
    ) {
        let Segment { from, to, .. } = *segment;
        self.gather(
            [from, to],
            self.state.objects[index].volume.reach(),
            viewpoint,
        );
        let (read, object) = (self.read().seen_from(viewpoint), &self.state.objects[index]);
        let who = self.rules.objects[object.object_type].who;
        let is_flying = object.attached.is_none() && !object.trajectory.is_still();
        let collision = |unit_index: &UnitIndex| {
            let unit = self.unit(*unit_index);
            // A shot starts inside its own source.
            let is_spared = is_flying && unit.id == object.credit.source;
            if is_spared || !unit.is_among(who, object.credit.team) || !unit.is_alive() {
                return None;
            }
            let capsule = read.hit_capsule(unit, viewpoint)?;
            let (fraction, impact) = match object.volume {
                Volume::Sphere(radius) => {
                    read.strike((unit, &capsule), [from, to], radius, sight)?
                }
                Volume::Box(_) => {
                    let fraction =
                        object
                            .volume
                            .sweep_capsule(object.heading, from, to, &capsule)?;
                    (!sight || read.is_exposed(&capsule, [from, to], fraction)).then_some(())?;
                    (
                        fraction,
                        ReadCx::impact_on(&capsule, from.lerp(to, fraction)),
                    )
                }
            };
            Some(Collision {
                fraction,
                with: unit.id.to_bits().into(),
                collider: Collider::Unit {
                    id: unit.id,
                    impact,
                    hit_height: hit_height(&capsule, from.lerp(to, fraction).y),
                },
            })
        };
        found.extend(self.scratch.nearby.iter().filter_map(collision));
    }

    fn find_barriers(
        &self,
        index: usize,
        segment: &Segment,
        viewpoint: Option<Viewpoint>,
        found: &mut Vec<Collision>,
    ) {
        let (object, rate) = (&self.state.objects[index], self.config.rate);
        let tags = &self.rules.objects[object.object_type].tags;
        let collision = |other: &u32| {
            let barrier = &self.state.objects[*other as usize];
            let tag = self.rules.objects[barrier.object_type].intercepts?;
            let stands = !barrier.ended && barrier.expires > segment.start;
            if !stands || barrier.credit.team == object.credit.team || !tags.contains(&tag) {
                return None;
            }
            // Both may move, so the sweep is made relative to the barrier.
            let mount = self.read().mount_of(barrier, viewpoint);
            let centre =
                |time| mount.map_or_else(|| barrier.position(time, rate), |it| it.position);
            let (from, to) = (
                segment.from - centre(segment.start),
                segment.to - centre(segment.end),
            );
            let heading = mount.map_or(barrier.heading, |it| it.heading);
            let fraction =
                (barrier.volume).sweep_sphere(heading, from, to, object.volume.reach())?;
            (segment.time_at(fraction) <= barrier.expires).then_some(Collision {
                fraction,
                with: barrier.serial.wrapping_add(1 << 32),
                collider: Collider::Barrier(*other as usize),
            })
        };
        found.extend(self.scratch.object.barriers.iter().filter_map(collision));
    }

    /// Returns false if the collision ended or turned the object.
    fn resolve_collision(&mut self, index: usize, segment: &Segment, collision: Collision) -> bool {
        if matches!(collision.collider, Collider::Unit { id, .. } if self.living(id).is_none()) {
            return true;
        }
        let Some((time, times)) = self.record_hit(index, segment, collision) else {
            return true;
        };
        let object = &mut self.state.objects[index];
        object.swept = object
            .swept
            .max(time.min(segment.time_at(collision.fraction)));
        let trajectory = object.trajectory;
        match collision.collider {
            Collider::Unit {
                id,
                hit_height,
                impact,
            } => {
                let is_player = |unit: &Unit| unit.controller == Controller::Player;
                if times == 1
                    && object.attached.is_none()
                    && !trajectory.is_still()
                    && self.state.units.get(id).is_some_and(is_player)
                {
                    self.scratch.player_contacts.push((object.serial, id));
                }
                let path = object
                    .path_of(ObjectHook::Hit)
                    .to(id)
                    .branch(Branch::Rehit, times);
                let repeats = object.rehit < Time::NEVER;
                let pulse = repeats.then(|| Pulse::new(object.path, times, object.rehit));
                let mut frame = self.object_frame(index, path, time);
                (frame.target, frame.pulse) = (Some(id), pulse);
                frame.facts[Fact::HitHeight] = hit_height.into();
                frame.set_impact(Some(impact));
                self.hit_unit(index, &frame);
            }
            Collider::Barrier(barrier) => self.intercept(barrier, index, time),
        }
        let object = &self.state.objects[index];
        !object.ended && object.trajectory == trajectory
    }

    /// Notes a collision in the object's hit records. Returns when it counts and its number among
    /// those with the same collider, or `None` if it comes too soon after the last.
    fn record_hit(
        &mut self,
        index: usize,
        segment: &Segment,
        collision: Collision,
    ) -> Option<(Time, u32)> {
        let (rehit, is_still) = (self.state.objects[index].rehit, segment.from == segment.to);
        let contact = if is_still {
            segment.end
        } else {
            segment.time_at(collision.fraction)
        };
        let records = self.state.objects.hit_records_mut(index);
        let place = records.binary_search_by_key(&collision.with, |it| it.with);
        let place = place.unwrap_or_else(|place| {
            let (with, times, again_at) = (collision.with, 0, Time::ZERO);
            records.insert(
                place,
                HitRecord {
                    with,
                    times,
                    again_at,
                },
            );
            place
        });
        let record = &mut records[place];
        if record.again_at > segment.end {
            return None;
        }
        // A unit that has stayed in touch is hit exactly when `rehit` allows, so that the number
        // of hits does not depend on the tick rate.
        let has_stayed = record.again_at > segment.start && (is_still || record.again_at > contact);
        let time = if has_stayed { record.again_at } else { contact };
        (record.again_at, record.times) = (time + rehit, record.times.wrapping_add(1));
        Some((time, record.times))
    }

    fn hit_unit(&mut self, index: usize, frame: &Frame) {
        let object = &mut self.state.objects[index];
        object.hits = object.hits.saturating_add(1);
        let steps = &self.rules.objects[object.object_type].on_hit;
        self.run_object_hook(index, steps, frame);
        if self.state.objects[index].hits >= self.state.objects[index].max_hits {
            self.destroy(index, frame);
        }
    }

    /// Runs the barrier's `on_intercept` on the object that it has met.
    fn intercept(&mut self, barrier: usize, met: usize, time: Time) {
        let objects = &mut self.state.objects;
        if objects[barrier].inert {
            // Only the server knows what another's barrier does, so a client predicts no hits
            // behind it.
            objects[met].ended = true;
        }
        if objects[barrier].inert || objects[barrier].ended {
            return;
        }
        let path = objects[barrier].path_of(ObjectHook::Intercept);
        let path = path.branch(Branch::Spawn, objects[met].path.id);
        let steps = &self.rules.objects[objects[barrier].object_type].on_intercept;
        let frame = Frame {
            target: Some(objects[met].credit.source),
            object: Some(met as u32),
            point: Some(objects[met].trajectory.position(time, self.config.rate)),
            viewpoint: None,
            foreign: true,
            ..self.object_frame(barrier, path, time)
        };
        self.run_object_hook(barrier, steps, &frame);
    }
}
