//! What moving scenery and carriers do to the units on them.

use super::context::ReadCx;
use crate::space::{Scenery, Vec3, slide};
use crate::state::figure::{Locomotion, Ride, Support};
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::unit::Unit;

/// Metres below its feet within which a solid takes a unit along.
const STANDING_GAP: f32 = 0.1;
/// The same for the solid that it stood on last, so that a jump lands where it began.
const JUMPING_GAP: f32 = 3.0;

impl ReadCx<'_> {
    /// Where a unit is once what it stands on has moved, and solids have pushed it out of their way.
    pub fn carry(&self, unit: &Unit) -> Vec3 {
        let at = |feet| unit.capsule_at(self.rules, feet);
        let shift = |feet, way| self.shift(unit, feet, way);
        let support = unit.locomotion.support.and_then(|support| {
            let (_, block) = self.solids().find(|it| it.0.id == support.solid)?;
            Some(block.centre - support.centre)
        });
        let hosted = self.hooks.moving_scenery().map(|scenery| {
            let before = (self.state.tick as i64 - 1) * SUBTICKS - i64::from(unit.locomotion.lag);
            scenery.carry(
                unit.position,
                before as f64 / SUBTICKS as f64,
                self.seen_tick(),
            )
        });
        let feet = shift(
            unit.position,
            support.or(hosted).unwrap_or_default().bounded(),
        );
        let may_sink = self.rules.units[unit.unit_type].body.gravity.is_some()
            && unit.locomotion.character.touch.is_none();
        self.solids().fold(feet, |feet, (_, block)| {
            shift(feet, block.way_out(&at(feet), may_sink).unwrap_or_default())
        })
    }

    /// Moves a unit's feet as far as the fixed scenery and the ground allow.
    fn shift(&self, unit: &Unit, feet: Vec3, way: Vec3) -> Vec3 {
        if way == Vec3::ZERO {
            return feet;
        }
        let mut moved = slide(
            &self.fixed_scenery(),
            unit.capsule_at(self.rules, feet),
            way,
        );
        if self.has_ground(unit) {
            moved.y = moved.y.max(feet.y.min(0.0));
        }
        moved
    }

    /// Whether the unit stands on ground at y = 0, because it falls and the match has no level.
    pub fn has_ground(&self, unit: &Unit) -> bool {
        self.rules.units[unit.unit_type].body.gravity.is_some() && !self.has_level()
    }

    /// As much of a lead as keeps the unit out of the scenery that its platform passes through.
    pub fn free_lead(&self, unit: &Unit, feet: Vec3, lead: Vec3) -> Vec3 {
        match self.shift(unit, feet, lead) {
            moved if moved == feet + lead => lead,
            moved => moved - feet,
        }
    }

    /// Notes what will carry a unit that ends its move at `feet`. Returns how far that has moved on
    /// since the unit's player saw it.
    pub fn find_support(&self, unit: &Unit, feet: Vec3, locomotion: &mut Locomotion) -> Vec3 {
        let body = unit.capsule_at(self.rules, feet);
        let (now, rate) = (self.state.now(), self.config.rate);
        let depth_of = |scenery: &dyn Scenery| {
            let below = feet - Vec3::Y * JUMPING_GAP;
            let contact = scenery.cast_capsule(feet, below, body.radius, body.height);
            Some(contact.filter(|it| it.normal.y > 0.1)?.fraction * JUMPING_GAP)
        };
        let under = self.solids().filter_map(|(solid, block)| {
            let is_held = unit
                .locomotion
                .support
                .is_some_and(|it| it.solid == solid.id);
            let depth = depth_of(&block).filter(|depth| is_held || *depth <= STANDING_GAP)?;
            let is_buried = self.has_ground(unit) && feet.y - depth < -STANDING_GAP;
            (!is_buried).then_some((depth, solid, block))
        });
        let nearest = under.min_by(|a, b| a.0.total_cmp(&b.0));
        let nearest =
            nearest.filter(|it| depth_of(&self.fixed_scenery()).is_none_or(|floor| it.0 < floor));
        let hosted = self.hooks.moving_scenery();
        locomotion.lag = hosted.and(self.viewpoint).map_or(0, |_| unit.control.lag);
        let Some((_, solid, block)) = nearest else {
            let lead = hosted.map(|it| it.carry(feet, self.seen_tick(), self.state.tick as f64));
            return lead.unwrap_or_default().bounded();
        };
        locomotion.support = Some(Support {
            solid: solid.id,
            centre: block.centre,
        });
        let present = self.state.solids.iter().find(|it| it.id == solid.id);
        present.unwrap_or(solid).block(now, rate).centre - block.centre
    }

    /// How far others' scenery will carry a player's unit in the next tick.
    pub fn next_carry(&self, unit: &Unit) -> Vec3 {
        let Some(support) = unit.locomotion.support else {
            let (hosted, tick) = (self.hooks.moving_scenery(), self.seen_tick());
            let way = hosted.map(|it| it.carry(unit.position, tick, tick + 1.0));
            return way.unwrap_or_default().bounded();
        };
        let mut solids = self.solids().map(|it| it.0);
        let solid = solids.find(|it| it.id == support.solid && it.source != unit.id);
        solid.map_or(Vec3::ZERO, |it| {
            it.trajectory.velocity * (1.0 / self.config.rate.0 as f32)
        })
    }

    /// Where a rider's feet belong, as seen from a viewpoint. `None` if the carrier is not there.
    pub fn seat(&self, ride: Ride, viewpoint: Option<Viewpoint>) -> Option<Vec3> {
        let carrier = self.state.units.get(ride.carrier)?;
        let (feet, facing) = match viewpoint {
            Some(seen) if seen.viewer == carrier.id => (carrier.position, carrier.facing),
            _ => match viewpoint.and_then(|seen| self.drawn(carrier, seen)) {
                Some(sample) => (sample.feet, sample.pose.facing()),
                None => (carrier.present_feet(), carrier.facing),
            },
        };
        Some((feet + ride.seat.turned_to(facing)).bounded())
    }
}
