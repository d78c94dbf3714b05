//! Where a ray or a ball meets a unit: on one of its parts if it has any, and else on its capsule.

use super::context::ReadCx;
use crate::rules::defs::UnitDef;
use crate::rules::table::PartId;
use crate::space::{Capsule, Limb, Scenery, Vec3};
use crate::state::figure::Figure;
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::impact::Impact;
use crate::state::unit::Unit;

impl ReadCx<'_> {
    /// The seconds for which a unit's clip has played, as it is seen.
    pub fn clip_seconds(&self, unit: &Unit, figure: Figure, viewpoint: Option<Viewpoint>) -> f32 {
        let viewpoint = viewpoint.filter(|seen| seen.viewer != unit.id);
        let time = viewpoint.map_or(self.state.tick as i64 * SUBTICKS, |seen| seen.time);
        let ticks = (time.div_euclid(SUBTICKS) as u16).wrapping_sub(figure.clip_started);
        let subticks = i64::from(ticks) * SUBTICKS + time.rem_euclid(SUBTICKS);
        subticks as f32 / (SUBTICKS * i64::from(self.config.rate.0)) as f32
    }

    /// A unit's parts, with its feet at the origin and facing +X.
    pub fn limbs<'d>(
        def: &'d UnitDef,
        figure: Figure,
        seconds: f32,
    ) -> impl Iterator<Item = (PartId, Limb)> + use<'d> {
        def.body.rig.iter().flat_map(move |rig| {
            let scale = if rig.flattens {
                figure.height(def) / def.height
            } else {
                1.0
            };
            rig.limbs(figure.clip, seconds, scale)
        })
    }

    /// The first fraction of its way at which a moving sphere touches a unit, and where. `capsule`
    /// is the unit's [`hit_capsule`](Self::hit_capsule). With `sight`, scenery shelters it.
    pub fn strike(
        &self,
        (unit, capsule): (&Unit, &Capsule),
        [from, to]: [Vec3; 2],
        radius: f32,
        sight: bool,
    ) -> Option<(f32, Impact)> {
        let def = &self.rules.units[unit.unit_type];
        let Some(rig) = def
            .body
            .rig
            .as_ref()
            .filter(|rig| !rig.parts.is_empty() && self.mode.has_bodies())
        else {
            let fraction = capsule.sweep(from, to, radius)?;
            let is_reached = !sight || self.is_exposed(capsule, [from, to], fraction);
            return is_reached
                .then(|| (fraction, Self::impact_on(capsule, from.lerp(to, fraction))));
        };
        let axis = Limb {
            ends: [capsule.feet.flat(); 2],
            radius: rig.reach,
        };
        axis.sweep(from.flat(), to.flat(), radius)?;

        let (_, figure) = self.hit_pose(unit, self.viewpoint)?;
        let facing = self.facing(unit, self.viewpoint);
        let [start, end] = [from, to].map(|it| (it - capsule.feet).relative_to(facing));
        let limbs = Self::limbs(def, figure, self.clip_seconds(unit, figure, self.viewpoint));
        let touched =
            limbs.filter_map(|(part, limb)| Some((limb.sweep(start, end, radius)?, part, limb)));
        let (fraction, part, limb) = touched.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let core = capsule.feet + limb.nearest(start.lerp(end, fraction)).turned_to(facing);
        let centre = from.lerp(to, fraction);
        let impact = Impact::on(core, limb.radius, centre, Some(part));
        let is_reached =
            !sight || radius == 0.0 || self.cast(centre, impact.point(), 0.0).is_none();
        is_reached.then_some((fraction, impact))
    }

    /// The point of a capsule's surface that faces `point`.
    pub fn impact_on(capsule: &Capsule, point: Vec3) -> Impact {
        Impact::on(capsule.nearest_on_spine(point), capsule.radius, point, None)
    }
}
