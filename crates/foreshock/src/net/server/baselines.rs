//! The owner states that one peer has been sent. The next is coded against the newest that the peer
//! has acknowledged.

use std::collections::VecDeque;
use std::mem;

use crate::net::replication::owner_state::{BASELINES, OwnerState, StatePool};

#[derive(Debug, Default)]
pub(super) struct Baselines {
    /// The tick of the newest that the peer says it has.
    acknowledged: Option<u64>,
    /// The newest that both sides have, or an empty one.
    pub shared: OwnerState,
    /// Those sent since, oldest first.
    pub sent: VecDeque<OwnerState>,
    /// Memory for the next.
    pub next: Option<OwnerState>,
    spare: StatePool,
}

impl Baselines {
    pub fn acknowledge(&mut self, tick: Option<u64>) {
        self.acknowledged = self.acknowledged.max(tick);
    }

    /// Lets go of the states that are no longer needed, ready for a tick.
    pub fn advance(&mut self) {
        let is_it = |owned: &OwnerState| owned.tick == self.acknowledged;
        if self.acknowledged > self.shared.tick
            && let Some(index) = self.sent.iter().position(is_it)
        {
            for newer in self.sent.drain(..=index) {
                self.spare.keep(mem::replace(&mut self.shared, newer));
            }
        }
        // The client keeps no more than this, so it may have dropped the shared one.
        if self.sent.len() + 2 >= BASELINES {
            self.shared.clear();
            self.spare.extend(self.sent.pop_front());
        }
        self.next.get_or_insert_with(|| self.spare.take());
    }
}
