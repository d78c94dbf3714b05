//! Units that block each other, and units that carry each other.

use std::mem;

use crate::limits::RIDE_DEPTH_MAX;
use crate::query::context::ReadCx;
use crate::rules::table::StatId;
use crate::sim::cx::Cx;
use crate::space::{Vec3, slide};
use crate::state::figure::{Locomotion, Ride, Stance};
use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// Metres a second at which a unit leaves another that it overlaps.
const PARTING_SPEED: f32 = 2.0;

impl Cx<'_> {
    /// Lists the solid units that this one could walk into, as it sees them. Only their poses
    /// count, which its client has too.
    pub(super) fn find_blocking_units(&mut self, unit_index: UnitIndex) {
        self.scratch.unit.mover.bodies.clear();
        let (rules, unit) = (self.rules, self.unit(unit_index));
        let def = &rules.units[unit.unit_type];
        if !def.body.is_solid || !unit.is_alive() {
            return;
        }
        let (id, side, feet) = (unit.id, unit.side(), unit.position);
        let viewpoint = unit.viewpoint(self.state.tick);
        let speed = unit.stat(StatId::MOVE_SPEED).clamp(0.0, 1e4) as f32
            + unit.locomotion.character.momentum.flat().length()
            + unit.shove.map_or(0.0, |it| it.velocity.length());
        let reach = def.radius + 0.5 + speed / self.config.rate.0 as f32;
        // The grid is not rebuilt while units move.
        self.gather([feet; 2], reach + self.scratch.largest_move, viewpoint);

        let (mut nearby, mut bodies) = (
            mem::take(&mut self.scratch.nearby),
            mem::take(&mut self.scratch.unit.mover.bodies),
        );
        let read = self.read();
        let body_of = |other: &UnitIndex| {
            let (other, def) = (self.unit(*other), &rules.units[self.unit(*other).unit_type]);
            if !def.body.is_solid || other.id == id || read.is_hidden_from(other, side) {
                return None;
            }
            let (seen, figure) = match viewpoint {
                Some(seen) => read
                    .drawn(other, seen)
                    .map(|it| (it.feet, it.pose.figure))?,
                None => (other.present_feet(), other.figure),
            };
            let is_near = (seen - feet).flat().length() < reach + def.radius;
            let blocks = !matches!(figure.stance, Stance::Dead | Stance::Riding);
            (is_near && blocks).then(|| figure.capsule(def, seen))
        };
        nearby.retain(|other| body_of(other).is_some());
        nearby.sort_unstable_by_key(|other| self.unit(*other).id);
        bodies.extend(nearby.iter().filter_map(body_of));
        (self.scratch.nearby, self.scratch.unit.mover.bodies) = (nearby, bodies);
    }

    /// Eases a unit out of the blocking units that it overlaps, and returns its new feet.
    pub(super) fn step_apart(&self, read: &ReadCx<'_>, unit: &Unit, feet: Vec3) -> Vec3 {
        let body = unit.capsule_at(self.rules, feet);
        // Two units in one spot must not go the same way.
        let own_way = || Vec3::from_yaw(unit.id.slot() as f32 * 2.4);
        let ways = self.scratch.unit.mover.bodies.iter().filter_map(|other| {
            let away = (feet - other.feet).flat();
            let depth = body.radius + other.radius - away.length();
            let overlaps = depth > 0.0 && body.is_level_with(other);
            overlaps.then(|| away.normalized().unwrap_or_else(own_way) * depth)
        });
        let way = ways.fold(Vec3::ZERO, |sum, way| sum + way);
        let most = PARTING_SPEED / self.config.rate.0 as f32;
        match way.length() {
            ..1e-3 => feet,
            length => slide(read, body, way * (length.min(most) / length)),
        }
    }

    /// Seats a unit on another, unless that would make a ring or too high a stack.
    pub(in crate::sim) fn board(&mut self, unit_index: UnitIndex, ride: Ride) {
        let id = self.unit(unit_index).id;
        if self.carriers(ride.carrier).all(|carrier| carrier != id) {
            let unit = self.unit_mut(unit_index);
            unit.posed = false;
            unit.locomotion = Locomotion {
                ride: Some(ride),
                ..Locomotion::default()
            };
        }
    }

    /// A carrier, the one under it, and so on.
    fn carriers(&self, first: UnitId) -> impl Iterator<Item = UnitId> {
        let under = |id: &UnitId| Some(self.state.units.get(*id)?.locomotion.ride?.carrier);
        std::iter::successors(Some(first), under).take(RIDE_DEPTH_MAX + 1)
    }

    /// Puts a rider on the list for [`seat_riders`](Self::seat_riders), or else ends its ride.
    pub(super) fn keeps_riding(&mut self, unit_index: UnitIndex) -> bool {
        let unit = self.unit(unit_index);
        let depth = unit.locomotion.ride.and_then(|ride| {
            let depth = self.carriers(ride.carrier).count();
            let is_carried = self.living(ride.carrier).is_some() && depth <= RIDE_DEPTH_MAX;
            let stays =
                unit.is_alive() && !unit.posed && (is_carried || !self.mode.decides_lives());
            stays.then_some(depth)
        });
        match depth {
            Some(depth) => self.scratch.unit.mover.riders.push((depth, unit_index)),
            None => self.unit_mut(unit_index).locomotion.ride = None,
        }
        depth.is_some()
    }

    /// Moves each rider to its seat as it sees that, once its carrier has moved.
    pub(super) fn seat_riders(&mut self) {
        let mut riders = mem::take(&mut self.scratch.unit.mover.riders);
        riders.sort_unstable();
        for (_, unit_index) in riders.drain(..) {
            let (read, unit) = (self.read(), self.unit(unit_index));
            let seat = |viewpoint| read.seat(unit.locomotion.ride?, viewpoint);
            let position = seat(unit.viewpoint(self.state.tick)).unwrap_or(unit.position);
            let lead = seat(None).map_or(Vec3::ZERO, |present| present - position);
            let unit = self.unit_mut(unit_index);
            (unit.shove, unit.figure.stance) = (None, Stance::Riding);
            self.finish_move(unit_index, position, lead);
        }
        self.scratch.unit.mover.riders = riders;
    }
}
