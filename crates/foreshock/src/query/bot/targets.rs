//! Whom a bot fights, and whom a line of its list is for.

use super::{Bot, RETHINK_SECONDS, Search};
use crate::query::broad_phase::BroadPhase;
use crate::rules::step::{Pick, Who};
use crate::space::{Scenery, Vec3};
use crate::state::ids::mix;
use crate::state::unit::Unit;

/// The `leash` of a summon whose bot gives none, in metres.
const SUMMON_LEASH: f64 = 30.0;

/// The nearest unit is looked for within these distances first, so that a bot in a crowd tests
/// only its neighbours.
const NEAR_RADII: [f32; 2] = [8.0, 32.0];

impl<'a> Bot<'a> {
    /// The enemy that it fights. It keeps its last one until the next rethink, and replaces one
    /// that has died, hidden or left at once.
    pub(super) fn enemy(&self, search: &mut Search<'_>) -> Option<&'a Unit> {
        let (range, leash) = (self.range(), self.leash());
        let is_fair = |unit: &Unit| {
            let is_near =
                |(centre, leash): (Vec3, f32)| (self.feet(unit) - centre).flat().length() <= leash;
            unit.is_alive() && leash.is_none_or(is_near) && self.holds(&self.def.filter, Some(unit))
        };
        let last = &self.unit.control.input;
        let kept = last.target.and_then(|id| self.read.state.units.get(id));
        let kept = kept.filter(|it| self.notices(it, Who::Enemies, range) && is_fair(it));
        let keeps_it = kept.is_some() && matches!(self.def.pick, Pick::Random);
        // A bot always aims somewhere, so an input with no aim was not its own.
        let is_settled = last.aim.is_some() && kept.is_some() == last.target.is_some();
        if keeps_it || (is_settled && !self.period(RETHINK_SECONDS).1) {
            return kept;
        }
        self.choose(Who::Enemies, &self.def.pick, range, is_fair, search)
    }

    pub(super) fn range(&self) -> f32 {
        let range = self.value_of(&self.def.range, None);
        range.map_or(self.read.config.settings.interest, |it| it as f32)
    }

    pub(super) fn owner(&self) -> Option<&'a Unit> {
        self.read.state.units.get(self.unit.summoned?.owner)
    }

    /// The circle that it fights in, if it has one.
    pub(super) fn leash(&self) -> Option<(Vec3, f32)> {
        let owner = self.owner();
        let metres = (self.value_of(&self.def.leash, None)).or(owner.map(|_| SUMMON_LEASH))?;
        let centre = owner.map_or(self.unit.home, |owner| self.feet(owner));
        Some((centre, metres as f32))
    }

    /// Every unit that a bot aims at or walks to has passed this test, which no hidden enemy does.
    pub(super) fn notices(&self, unit: &Unit, who: Who, range: f32) -> bool {
        self.read.is_among(unit, who, self.unit.side())
            && self.read.sees(self.unit, unit)
            && self.distance_to(unit) <= range
    }

    pub(super) fn has_line_to(&self, unit: &Unit) -> bool {
        (self.read.cast(self.muzzle(), self.centre(unit), 0.0)).is_none()
    }

    /// The first in `pick`'s order of the units that it notices and that fit. Ties go to the
    /// nearest, and then to the lowest id.
    pub(super) fn choose(
        &self,
        who: Who,
        pick: &Pick,
        range: f32,
        fits: impl Fn(&Unit) -> bool,
        search: &mut Search<'_>,
    ) -> Option<&'a Unit> {
        let rank = |unit: &Unit| {
            let distance = self.distance_to(unit);
            let score = match pick {
                Pick::Nearest => 0.0,
                Pick::Furthest => -f64::from(distance),
                Pick::Random => mix(self.dice(RETHINK_SECONDS), unit.id.to_bits().into()) as f64,
                Pick::Lowest(score) => self.value(score, Some(unit)).unwrap_or(f64::MAX),
            };
            (score, distance, unit.id)
        };
        let (rules, units, here) = (self.read.rules, &self.read.state.units, self.unit.position);
        let near = NEAR_RADII.into_iter();
        let near = near.filter(|radius| matches!(pick, Pick::Nearest) && *radius < range);
        near.chain([range]).find_map(|radius| {
            search.found.clear();
            match &mut search.broad_phase {
                Some(grid) if units.len() >= BroadPhase::UNITS_MIN => {
                    grid.gather(
                        rules,
                        units,
                        [here; 2],
                        radius.clamp(0.0, 1e6),
                        search.found,
                    );
                }
                _ => search.found.extend(units.indices()),
            }
            let found = search.found.iter().map(|index| &units[*index]);
            let found = found.filter(|unit| self.notices(unit, who, radius) && fits(unit));
            let ranked = found.map(|unit| (rank(unit), unit));
            let best = ranked.reduce(|best, next| if next.0 < best.0 { next } else { best });
            best.map(|(_, unit)| unit)
        })
    }
}
