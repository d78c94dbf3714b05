//! What a balance run needs in order to tell where a resource went.

use super::World;
use super::view::UnitView;
use crate::rules::table::ResourceId;
use crate::state::events::ResourceChange;

impl World {
    /// Has each later step keep its [`resource_changes`](Self::resource_changes).
    pub fn keep_resource_changes(&mut self) {
        self.scratch.resource_changes.get_or_insert_default();
    }

    /// The costs, spends and gains of the last step. Regeneration is not among them.
    pub fn resource_changes(&self) -> &[ResourceChange] {
        self.scratch.resource_changes.as_deref().unwrap_or(&[])
    }
}

impl UnitView<'_> {
    /// How much of the next tick's regeneration will not fit under the maximum.
    pub fn wasted_regen(&self, id: ResourceId) -> f64 {
        let read = self.view.read;
        let regen = read
            .rules
            .resources
            .get(id)
            .and_then(|def| def.regen.as_ref());
        let (Some(regen), Some(index)) = (regen, read.state.units.index_of(self.id())) else {
            return 0.0;
        };
        let rate = read.state.eval_on(read.rules, read.config, index, regen);
        let room = (self.max_resource(id) - self.resource(id)).max(0.0);
        (rate / f64::from(read.config.rate.0) - room).max(0.0)
    }
}
