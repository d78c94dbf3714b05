//! The own states that one peer has been sent, which the next is coded against.

use std::collections::VecDeque;
use std::mem;

use crate::net::wire::owned::{BASELINES, Owned, Spares};
use crate::prefetch::prefetch_queue;

#[derive(Debug, Default)]
pub(super) struct Baselines {
    /// The newest that the peer says it has.
    acknowledged: Option<u64>,
    /// The newest that both sides have, or an empty one.
    pub shared: Owned,
    /// Those sent since, oldest first.
    pub sent: VecDeque<Owned>,
    /// Memory for the next.
    pub next: Option<Owned>,
    spare: Spares,
}

impl Baselines {
    pub fn acknowledge(&mut self, tick: Option<u64>) {
        self.acknowledged = self.acknowledged.max(tick);
    }

    /// Asks for what [`advance`](Self::advance) reads.
    pub fn prefetch(&self) {
        prefetch_queue(&self.sent);
        self.spare.prefetch();
    }

    /// Lets go of the states that are no longer needed, ready for a tick.
    pub fn advance(&mut self) {
        let is_it = |owned: &Owned| owned.tick == self.acknowledged;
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
