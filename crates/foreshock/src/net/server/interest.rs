//! What one peer may be told of.

use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::world::World;

/// Decides which units a player may know of.
#[derive(Clone, Copy)]
pub(super) struct Eyes<'a> {
    pub world: &'a World,
    pub viewer: &'a Unit,
}

impl Eyes<'_> {
    pub fn sees(&self, id: UnitId) -> bool {
        let range = self.world.config.settings.interest;
        let near = |unit: &Unit| {
            (unit.position - self.viewer.position)
                .flat()
                .length_squared()
                <= range * range
        };
        let shown = |unit: &Unit| !unit.is_hidden_from(self.viewer.team) && near(unit);
        id == self.viewer.id || self.world.state.units.get(id).is_some_and(shown)
    }

    pub fn blank(&self, id: Option<UnitId>) -> Option<UnitId> {
        id.filter(|id| self.sees(*id))
    }
}
