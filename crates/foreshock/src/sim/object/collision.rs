//! The units and barriers that lie in an object's way, and what happens when it reaches them.

use std::mem;

use super::hooks::ObjectHook;
use super::scratch::{Collider, Collision, Segment};
use crate::event::Stream;
use crate::query::context::ReadCx;
use crate::query::rewind::hit_height;
use crate::query::scope::Scope;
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
            self.find_hittables(index, segment, viewpoint, &mut collisions);
        }
        self.find_barriers(
            self.as_shot(index, &def.tags),
            segment,
            viewpoint,
            &mut collisions,
        );
        collisions.sort_unstable_by(Collision::nearest_first);
        let flies_on = collisions
            .drain(..)
            .all(|it| self.resolve_collision(index, segment, it));
        self.scratch.object.collisions = collisions;
        flies_on
    }

    /// Finds the units of the right side that the object touches along a segment. With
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
        let def = &self.rules.objects[object.object_type];
        let is_flying = object.attached.is_none() && !object.trajectory.is_still();
        let collision = |unit_index: &UnitIndex| {
            let unit = self.unit(*unit_index);
            let is_spared = if def.only_target {
                object.homing_target != Some(unit.id) || object.life != unit.life
            } else {
                // A shot starts inside its own source.
                is_flying && unit.id == object.credit.source
            };
            if is_spared || !read.is_among(unit, def.who, read.side_of(&object.credit)) {
                return None;
            }
            let capsule = read.hit_or_overkill_capsule(unit, viewpoint)?;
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
        self.apply_filter(index, found);
    }

    /// Drops the units for which the object's `where` does not hold. A client that cannot tell drops
    /// them too, and leaves those hits to the server.
    fn apply_filter(&mut self, index: usize, found: &mut Vec<Collision>) {
        let object = &self.state.objects[index];
        let def = &self.rules.objects[object.object_type];
        let Some(filter) = def.filter.as_ref().filter(|_| !found.is_empty()) else {
            return;
        };
        let bindings = object.captures.bindings(&def.captures, &self.state.units);
        let path = object.path_of(ObjectHook::Filter);
        let frame = self.object_frame(index, path, self.now());
        self.within_hook(&frame, &bindings, |cx| {
            found.retain(|collision| {
                let Collider::Unit { id, .. } = collision.collider else {
                    return true;
                };
                let frame = Frame {
                    target: Some(id),
                    path: path.to(id),
                    ..frame
                };
                let rng = Stream::new(frame.path.rng());
                cx.read().holds(filter, &Scope::of(&frame, &rng)) == Ok(true)
            });
        });
    }

    /// Returns false if the collision ended or turned the object.
    fn resolve_collision(&mut self, index: usize, segment: &Segment, collision: Collision) -> bool {
        let is_overkill =
            matches!(collision.collider, Collider::Unit { id, .. } if self.living(id).is_none());
        if is_overkill && !self.config.settings.overkill {
            return true;
        }
        if matches!(collision.collider, Collider::Hittable(other) if self.state.objects[other as usize].ended)
        {
            return true;
        }
        let Some((time, times)) = self.record_hit(index, segment, collision) else {
            return true;
        };
        let object = &mut self.state.objects[index];
        if !is_overkill {
            object.swept = object
                .swept
                .max(time.min(segment.time_at(collision.fraction)));
        }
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
                (frame.target, frame.pulse, frame.overkill) = (Some(id), pulse, is_overkill);
                frame.facts[Fact::HitHeight] = hit_height.into();
                frame.set_impact(Some(impact));
                self.run_on_hit(index, &frame);
            }
            Collider::Barrier(barrier) => self.intercept_object(barrier, index, time),
            Collider::Hittable(other) => {
                self.run_on_hit(index, &self.striking_frame(index, other, time))
            }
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

    fn run_on_hit(&mut self, index: usize, frame: &Frame) {
        let object = &mut self.state.objects[index];
        // Overkill does not use an object up.
        object.hits = object.hits.saturating_add((!frame.overkill).into());
        let steps = &self.rules.objects[object.object_type].on_hit;
        self.run_object_hook(index, steps, frame);
        if self.state.objects[index].hits >= self.state.objects[index].max_hits {
            self.destroy(index, frame);
        }
    }
}
