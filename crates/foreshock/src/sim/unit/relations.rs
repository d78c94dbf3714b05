//! Changes of team and of pairs.

use crate::limits::PAIRS_MAX;
use crate::sim::cx::Cx;
use crate::state::ids::{Team, UnitId};
use crate::state::relation::Relation;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    pub(in crate::sim) fn set_team(&mut self, unit_index: UnitIndex, team: Team) {
        let rules = self.rules;
        let unit = self.unit_mut(unit_index);
        unit.own_team = team;
        unit.settle_team(rules);
    }

    pub(in crate::sim) fn set_relation(
        &mut self,
        a: UnitId,
        b: UnitId,
        relation: Option<Relation>,
    ) {
        let ends = [(a, b), (b, a)];
        ends.iter()
            .for_each(|(unit, other)| self.unpair(*unit, *other));
        // `World::command` has checked this, but a unit may have left since, or a file may lie.
        let has_room = |id| {
            self.state
                .units
                .get(id)
                .is_some_and(|it| it.pairs.len() < PAIRS_MAX)
        };
        let Some(relation) = relation.filter(|_| a != b && has_room(a) && has_room(b)) else {
            return;
        };
        for (unit, other) in ends {
            if let Some(index) = self.state.units.index_of(unit) {
                let unit = self.unit_mut(index);
                unit.pairs.push((other, relation));
                unit.status.has_pairs = true;
            }
        }
    }

    /// Takes `other` out of the pairs that `unit` holds.
    pub(super) fn unpair(&mut self, unit: UnitId, other: UnitId) {
        if let Some(index) = self.state.units.index_of(unit) {
            let unit = self.unit_mut(index);
            unit.pairs.retain(|it| it.0 != other);
            unit.status.has_pairs = !unit.pairs.is_empty();
        }
    }
}
