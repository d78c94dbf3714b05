//! A session without a unit. It predicts nothing, and shows the mirror as it is.

use std::time::Duration;

use super::session::Session;
use super::settlement::Settlement;
use crate::state::ids::UnitId;

impl Session {
    pub fn is_observer(&self) -> bool {
        self.unit == UnitId::OBSERVER
    }

    /// The newest tick that there is a state of.
    pub fn newest_tick(&self) -> Option<u64> {
        match self.is_observer() {
            true => self.camera.and(self.arrivals.heard),
            false => self.owned.newest_tick(),
        }
    }

    pub(super) fn show_mirror(&mut self) {
        self.restored = self.newest_tick();
        let state = self.world.client_parts().state;
        state.clone_from(&self.mirror.state);
        state.tick = self.restored.unwrap_or(0);
    }

    /// An observer's inputs do nothing, but the server's feedback on them keeps the clock in step.
    pub(super) fn observe(&mut self, now: Duration, settlement: &mut Settlement) {
        let done = self.received.max(self.restored.unwrap_or(0));
        self.inputs.retain(|it| it.stamp > done);
        if self.newest_tick() > self.restored {
            self.show_mirror();
        }
        self.deliver_reports(now, settlement);
        settlement.complete_tick = self.world.tick();
    }
}
