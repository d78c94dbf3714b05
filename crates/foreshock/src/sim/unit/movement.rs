//! Walking and teleports.

use std::mem;

use crate::limits::Limit;
use crate::query::context::ReadCx;
use crate::query::motion::Motion;
use crate::query::scope::Scope;
use crate::rules::defs::Moving;
use crate::rules::place::Place;
use crate::rules::table::StatId;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Runs the mover for one tick, and turns the unit to its aim.
    pub(in crate::sim) fn move_unit(&mut self, unit_index: UnitIndex) {
        let (unit, now) = (self.unit(unit_index), self.now());
        let shove = unit.shove.filter(|shove| shove.until > now);
        if !unit.is_alive() || unit.posed {
            let unit = self.unit_mut(unit_index);
            (unit.shove, unit.has_moved) = (shove, false);
            return;
        }
        let read = self.read();
        let mut motion = self.wanted_motion(unit, &read);
        let forced = unit.position + motion.shove;
        self.hooks.move_unit(&mut motion);
        // No mover is asked to pass scenery, so that a game's own need not know how.
        if unit.shove.is_some_and(|it| it.through) {
            motion.position = forced;
        }

        let (position, state) = (motion.position.bounded(), u128::from_le_bytes(motion.state));
        let is_at_the_edge = position != motion.position;
        let state = [state as u64, (state >> 64) as u64];
        let has_moved = position != unit.position || state != unit.mover_state;
        let is_stunned = unit.status.cannot_move && unit.status.cannot_cast;
        let aim = unit.control.input.aim.filter(|_| !is_stunned);
        let facing = aim.and_then(|aim| (aim - position).flat().normalized());
        let unit = self.unit_mut(unit_index);
        (unit.shove, unit.mover_state, unit.has_moved) = (shove, state, has_moved);
        unit.facing = facing.unwrap_or(unit.facing);
        if is_at_the_edge {
            self.report_limit(Limit::Extent, self.unit(unit_index).id);
        }
        if has_moved {
            self.move_to(unit_index, position);
        }
    }

    /// How far the unit's input and any shove would take it in this tick. A shove takes the place
    /// of walking for as long as it lasts.
    fn wanted_motion<'a>(&self, unit: &Unit, read: &'a ReadCx<'_>) -> Motion<'a> {
        let (now, rate, input) = (self.now(), self.config.rate, &unit.control.input);
        let last = now - Time::TICK;
        let walked = now - unit.shove.map_or(last, |it| it.until.clamp(last, now));
        let stops = |ability| self.rules.abilities[ability].moving == Moving::Stop;
        let is_held = unit.status.cannot_move || unit.casts().any(|cast| stops(cast.ability));
        let speed = if is_held {
            0.0
        } else {
            unit.stat(StatId::MOVE_SPEED).clamp(0.0, 1e4)
        };
        let body = unit.capsule_at(self.rules, unit.position);
        let [low, high] = unit.mover_state.map(u128::from);
        Motion {
            unit: unit.id,
            position: unit.position,
            state: (high << 64 | low).to_le_bytes(),
            walk: Vec3::new(input.movement[0], 0.0, input.movement[1])
                * (speed * rate.seconds(walked)) as f32,
            shove: unit.shove.map_or(Vec3::ZERO, |it| {
                it.displacement(unit.position, [last, now], rate)
            }),
            can_move: !is_held,
            input: input.host,
            seconds: 1.0 / rate.0 as f32,
            radius: body.radius,
            height: body.height,
            scenery: read,
        }
    }

    /// Makes the unit's one ordinary move of this tick.
    fn move_to(&mut self, unit_index: UnitIndex, position: Vec3) {
        let from = mem::replace(&mut self.unit_mut(unit_index).position, position);
        self.scratch.largest_move = self.scratch.largest_move.max(from.distance(position));
        self.scratch.broad_phase.invalidate();
    }

    /// Puts the unit where the host says, and takes it out of the mover's hands.
    pub(crate) fn pose(&mut self, unit_index: UnitIndex, position: Vec3, facing_degrees: f32) {
        self.move_to(unit_index, position.bounded());
        let unit = self.unit_mut(unit_index);
        (unit.facing, unit.posed) = (Vec3::from_yaw(facing_degrees.to_radians()), true);
    }

    /// The `teleport` verb.
    pub(in crate::sim) fn teleport(&mut self, unit_index: UnitIndex, to: Place, scope: &Scope<'_>) {
        let unit = self.unit(unit_index);
        let body = unit.capsule_at(self.rules, unit.ground());
        if self.simulates(unit_index)
            && unit.is_alive()
            && let Some(feet) = self.read().landing_spot(body, to, scope)
        {
            self.relocate(unit_index, feet);
        }
    }

    /// Moves a unit at once, out of reach of shots at where it was.
    pub(in crate::sim) fn relocate(&mut self, unit_index: UnitIndex, feet: Vec3) {
        let unit = self.unit_mut(unit_index);
        unit.discontinuities = unit.discontinuities.wrapping_add(1);
        self.put_at(unit_index, feet.bounded());
    }

    /// Moves a unit in the middle of a tick, and ends any shove. The mover runs on it in the next
    /// tick even if it is idle, so that it can fall.
    pub(super) fn put_at(&mut self, unit_index: UnitIndex, position: Vec3) {
        let unit = self.unit_mut(unit_index);
        (unit.position, unit.shove, unit.has_moved) = (position, None, true);
        self.scratch.broad_phase.note_moved(unit_index);
        self.wake(unit_index);
    }
}
