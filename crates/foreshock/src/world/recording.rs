//! What a recorder reads of a world, and what a replay puts into one.

use std::sync::Arc;

use super::World;
use super::journal::Journal;
use crate::state::command::QueuedCommand;
use crate::state::ids::UnitId;
use crate::state::settings::Config;

/// Tells one call of [`World::new`] from another. A world's clones share its identity.
pub(crate) struct WorldIdentity(Arc<Config>);

impl PartialEq for WorldIdentity {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl World {
    pub(crate) fn identity(&self) -> WorldIdentity {
        WorldIdentity(self.config.clone())
    }

    /// Everything that entered the world for its last step.
    pub(crate) fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Whether a unit has been spawned since the last step.
    pub(crate) fn has_new_spawns(&self) -> bool {
        let mut commands = self.commands.iter();
        commands.any(|it| matches!(it.1, QueuedCommand::Arrive(_)))
    }

    /// The number of units, effects and objects, which the cost of hashing the world follows.
    pub(crate) fn entity_count(&self) -> usize {
        let units = self.state.units.iter();
        units.map(|it| 1 + it.effects.len()).sum::<usize>() + self.state.objects.len()
    }

    /// Queues a recorded command, which the caller has checked against the rules.
    pub(crate) fn queue_command(&mut self, unit: UnitId, command: QueuedCommand) {
        debug_assert!(
            !matches!(command, QueuedCommand::Arrive(_)),
            "a spawn must go through `World::spawn`, which makes the unit"
        );
        self.commands.push((unit, command));
    }
}
