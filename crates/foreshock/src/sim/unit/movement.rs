//! Teleports, and the moves of units that the host poses.

use crate::query::scope::Scope;
use crate::rules::place::Place;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::figure::Locomotion;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Makes a posed unit's one move of this tick.
    fn move_to(&mut self, unit_index: UnitIndex, position: Vec3) {
        let rate = self.config.rate.0 as f32;
        let unit = self.unit_mut(unit_index);
        let from = unit.present_feet();
        (unit.position, unit.lead, unit.velocity) =
            (position, Vec3::ZERO, (position - from) * rate);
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
        let body = unit.capsule_at(self.rules, self.footing(unit));
        if self.simulates(unit_index)
            && unit.is_alive()
            && let Some(feet) = self
                .read()
                .seen_from(scope.frame.viewpoint)
                .landing_spot(body, to, scope)
        {
            self.relocate(unit_index, feet);
        }
    }

    /// Moves a unit at once, out of reach of shots at where it was.
    pub(in crate::sim) fn relocate(&mut self, unit_index: UnitIndex, feet: Vec3) {
        let unit = self.unit_mut(unit_index);
        unit.discontinuities = unit.discontinuities.wrapping_add(1);
        (unit.lead, unit.velocity) = (Vec3::ZERO, Vec3::ZERO);
        unit.locomotion = Locomotion {
            teleported: true,
            ..Locomotion::default()
        };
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
