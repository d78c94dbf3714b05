//! What a recorder or a save reads of a world, and what a replay or a load puts into one.

use std::sync::Arc;

use super::World;
use super::journal::Journal;
use crate::state::State;
use crate::state::command::QueuedCommand;
use crate::state::history::History;
use crate::state::ids::UnitId;
use crate::state::input::StampedInput;
use crate::state::settings::Config;

/// Tells one call of [`World::new`] from another. A world's clones share its identity.
pub(crate) struct WorldIdentity(Arc<Config>);

impl PartialEq for WorldIdentity {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What waits for a later step.
#[derive(Clone, Copy)]
pub(crate) struct Queues<'a> {
    /// Arrivals from earlier steps.
    pub waiting: &'a [(UnitId, QueuedCommand)],
    pub commands: &'a [(UnitId, QueuedCommand)],
    pub inputs: &'a [(UnitId, StampedInput)],
}

impl World {
    pub(crate) fn queues(&self) -> Queues<'_> {
        Queues {
            waiting: &self.waiting,
            commands: &self.commands,
            inputs: &self.inputs,
        }
    }

    /// Fills a new world with what was saved.
    pub(crate) fn restore(
        &mut self,
        state: State,
        history: History,
        waiting: Vec<(UnitId, QueuedCommand)>,
    ) {
        (self.state, self.history, self.waiting) = (state, history, waiting);
    }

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
            !matches!(command, QueuedCommand::Arrive(_)) || self.state.units.get(unit).is_some(),
            "a spawn must go through `World::spawn`, which makes the unit"
        );
        self.commands.push((unit, command));
    }
}
