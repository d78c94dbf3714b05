//! The movement phase of a tick.
//!
//! A player's unit meets everything that is not its own where that player saw it, which is what the
//! client can predict. So on a moving platform or in a seat it lags behind by its player's view lag.
//! `Body::lead` makes up for that in everyone else's eyes.

use std::mem;

use crate::limits::Limit;
use crate::query::context::ReadCx;
use crate::query::motion::Motion;
use crate::query::surroundings::Surroundings;
use crate::rules::defs::Moving;
use crate::rules::table::{ResourceId, StatId};
use crate::sim::cx::Cx;
use crate::space::{Scenery, Vec3};
use crate::state::figure::{Locomotion, Stance, Taps};
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// Metres below the lowest scenery at which a falling unit dies.
const ABYSS_DEPTH: f32 = 50.0;
/// Metres a second by which `Body::lead` can change, so that others see no jump.
const LEAD_SPEED: f32 = 8.0;

impl Cx<'_> {
    /// Runs the mover for one tick, and turns the unit.
    pub(in crate::sim) fn move_unit(&mut self, unit_index: UnitIndex) {
        let now = self.now();
        if self.unit(unit_index).locomotion.ride.is_some() && self.keeps_riding(unit_index) {
            return;
        }
        if self.unit(unit_index).posed || self.is_in_the_abyss(unit_index) {
            let unit = self.unit_mut(unit_index);
            (unit.shove, unit.has_moved) = (unit.shove.filter(|it| it.until > now), false);
            (unit.locomotion, unit.taps) = (Locomotion::default(), Taps::default());
            if unit.posed && unit.figure.stance != Stance::Dead {
                unit.figure.stance = Stance::Standing;
            }
            return;
        }
        let has_neighbours = self.rules.features.solid_units && self.mode.has_bodies();
        if has_neighbours {
            self.find_blocking_units(unit_index);
        }
        let unit = self.unit(unit_index);
        let read = self.read().seen_from(unit.viewpoint(self.state.tick));
        let has_ground = read.has_ground(unit);
        let surroundings = Surroundings {
            read: &read,
            bodies: &self.scratch.unit.mover.bodies,
            has_ground,
        };
        let scenery: &dyn Scenery = if has_ground || has_neighbours {
            &surroundings
        } else {
            &read
        };
        let is_carried = read.has_moving_scenery();
        let mut motion = self.wanted_motion(unit_index, &read, scenery);
        // Nothing may turn aside a shove through scenery: only its own end is known to have room.
        let forced = motion.position + motion.shove;
        if is_carried {
            motion.position = read.carry(unit);
        }
        if has_neighbours {
            motion.position = self.step_apart(&read, unit, motion.position);
        }
        match unit.is_alive() {
            true => self.hooks.move_unit(&mut motion),
            false => self.hooks.move_corpse(&mut motion),
        }
        // No mover is asked to pass scenery, so that a game's own need not know how.
        if unit.shove.is_some_and(|it| it.through) {
            motion.position = forced;
        }

        let position = motion.position.bounded();
        let is_at_the_edge = position != motion.position;
        let (state, figure) = (motion.mover_state(), motion.figure());
        let mut locomotion = Locomotion {
            character: motion.character,
            ..Locomotion::default()
        };
        let mut lead = Vec3::ZERO;
        if is_carried {
            lead = read.find_support(unit, position, &mut locomotion);
        }
        if lead != unit.lead {
            let (change, most) = (lead - unit.lead, LEAD_SPEED * motion.seconds);
            if change.length() > most {
                lead = unit.lead + change * (most / change.length());
            }
        }
        if lead != Vec3::ZERO {
            lead = read.free_lead(unit, position, lead);
        }
        let has_changed = position != unit.position
            || (state, figure, locomotion) != (unit.mover_state, unit.figure, unit.locomotion);
        for event in motion.events {
            self.scratch.unit.mover.events.push((unit_index, event));
        }
        let unit = self.unit_mut(unit_index);
        unit.shove = unit.shove.filter(|it| it.until > now);
        (unit.mover_state, unit.figure, unit.locomotion) = (state, figure, locomotion);
        self.finish_move(unit_index, position, lead);
        self.unit_mut(unit_index).has_moved |= has_changed;
        if is_at_the_edge {
            self.report_limit(Limit::Extent, self.unit(unit_index).id);
        }
    }

    /// How far the unit's input and any shove would take it in this tick. A shove takes the place
    /// of walking for as long as it lasts.
    fn wanted_motion<'a>(
        &self,
        unit_index: UnitIndex,
        read: &'a ReadCx<'a>,
        scenery: &'a dyn Scenery,
    ) -> Motion<'a> {
        let unit = &read.state.units[unit_index];
        let (now, rate, input) = (self.now(), self.config.rate, &unit.control.input);
        let last = now - Time::TICK;
        let walked = now - unit.shove.map_or(last, |it| it.until.clamp(last, now));
        let stops = |ability| self.rules.abilities[ability].moving == Moving::Stop;
        let is_held = unit.status.cannot_move
            || !unit.is_alive()
            || unit.casts().any(|cast| stops(cast.ability));
        let speed = if is_held {
            0.0
        } else {
            unit.stat(StatId::MOVE_SPEED).clamp(0.0, 1e4)
        };
        let mut motion = Motion::at_rest(unit_index, read, scenery);
        motion.walk = Vec3::new(input.movement[0], 0.0, input.movement[1])
            * (speed * rate.seconds(walked)) as f32;
        motion.shove = unit.shove.map_or(Vec3::ZERO, |it| {
            it.displacement(unit.position, [last, now], rate)
        });
        motion.can_move = !is_held;
        motion
    }

    /// Makes the unit's one ordinary move of this tick, and turns it.
    pub(super) fn finish_move(&mut self, unit_index: UnitIndex, position: Vec3, lead: Vec3) {
        let (unit, rate) = (self.unit(unit_index), self.config.rate);
        let facing = self.wanted_facing(unit, position);
        let step = position + lead - unit.present_feet();
        let unit = self.unit_mut(unit_index);
        unit.has_moved = (position, lead) != (unit.position, unit.lead);
        (unit.position, unit.lead, unit.velocity) = (position, lead, step * rate.0 as f32);
        (unit.facing, unit.taps) = (facing.unwrap_or(unit.facing), Taps::default());
        if unit.has_moved {
            self.scratch.largest_move = self.scratch.largest_move.max(step.length());
            self.scratch.unit.mover.has_any_moved = true;
        }
    }

    fn wanted_facing(&self, unit: &Unit, position: Vec3) -> Option<Vec3> {
        if !unit.is_alive() || (unit.status.cannot_move && unit.status.cannot_cast) {
            return None;
        }
        let input = &unit.control.input;
        let is_aiming = || unit.casts().next().is_some() || !unit.presses.is_empty();
        match self.rules.units[unit.unit_type].body.faces_its_walk && !is_aiming() {
            true => Vec3::new(input.movement[0], 0.0, input.movement[1]).normalized(),
            false => (input.aim? - position).flat().normalized(),
        }
    }

    /// Whether the unit has fallen out of the world, which kills it. Only the host knows how deep
    /// its own scenery goes.
    fn is_in_the_abyss(&mut self, unit_index: UnitIndex) -> bool {
        let unit = self.unit(unit_index);
        let falls = matches!(unit.figure.stance, Stance::Airborne | Stance::Dead);
        if !falls || unit.position.y > self.config.lowest_scenery - ABYSS_DEPTH {
            return false;
        }
        let has_gravity = self.rules.units[unit.unit_type].body.gravity.is_some();
        let is_lost = has_gravity && self.mode.has_bodies() && self.hooks.scenery().is_none();
        if is_lost && self.mode.decides_lives() {
            self.set_resource(unit_index, ResourceId::HEALTH, 0.0);
        }
        is_lost
    }

    /// Seats the riders, and runs the events that movers have fired.
    pub(in crate::sim) fn end_movement(&mut self) {
        self.scratch.moved_until = self.now();
        self.seat_riders();
        if mem::take(&mut self.scratch.unit.mover.has_any_moved) {
            self.scratch.broad_phase.invalidate();
        }
        let mut events = mem::take(&mut self.scratch.unit.mover.events);
        for (unit_index, (event, values)) in events.drain(..) {
            if self.mode.runs_foreign_steps() {
                self.fire_host_event(unit_index, event, self.unit(unit_index).id, &values);
            }
        }
        self.scratch.unit.mover.events = events;
    }
}
