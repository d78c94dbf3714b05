//! What entered a world for its last step. With the steps before it, that is all a replay needs.

use std::mem;
use std::sync::Arc;

use crate::rules::Rules;
use crate::state::command::QueuedCommand;
use crate::state::ids::UnitId;
use crate::state::input::StampedInput;

/// The capacity that the list of commands keeps, however few there are.
const COMMANDS_KEPT: usize = 1_024;

/// A step swaps its queues for these lists instead of draining them, so the journal costs nothing
/// to keep and needs no switch.
#[derive(Debug, Default)]
pub(crate) struct Journal {
    /// The tick that it describes; `None` once the world is no longer as that tick left it.
    pub tick: Option<u64>,
    /// In order. All came before the commands, since a reload is refused while one waits.
    pub reloads: Vec<Arc<Rules>>,
    pub commands: Vec<(UnitId, QueuedCommand)>,
    pub inputs: Vec<(UnitId, StampedInput)>,
}

impl Journal {
    pub fn reload(&mut self, rules: Arc<Rules>) {
        self.close();
        self.reloads.push(rules);
    }

    /// Takes over the queues of the step that begins, and leaves them empty.
    pub fn open(
        &mut self,
        tick: u64,
        commands: &mut Vec<(UnitId, QueuedCommand)>,
        inputs: &mut Vec<(UnitId, StampedInput)>,
    ) {
        self.close();
        self.tick = Some(tick);
        // The spawns that fill a world should not be paid for all through the match.
        self.commands
            .shrink_to(COMMANDS_KEPT.max(4 * commands.len()));
        mem::swap(&mut self.commands, commands);
        mem::swap(&mut self.inputs, inputs);
    }

    pub fn close(&mut self) {
        if self.tick.take().is_some() {
            self.reloads.clear();
            self.commands.clear();
            self.inputs.clear();
        }
    }
}
