//! The owner states that one peer has been sent. The next is coded against the newest that the peer
//! has acknowledged.

use std::collections::VecDeque;

use crate::net::replication::owner_state::{BASELINES, OwnerState, StatePool};
use crate::prefetch::prefetch_queue;

#[derive(Debug, Default)]
pub(super) struct Baselines {
    /// The tick of the newest that the peer says it has.
    acknowledged: Option<u64>,
    /// One for each tick, oldest first.
    sent: VecDeque<OwnerState>,
    spare: StatePool,
    /// Whether the peer's last forecast was wrong, so that the next probably is too.
    pub has_missed: bool,
}

impl Baselines {
    pub fn acknowledge(&mut self, tick: Option<u64>) {
        self.acknowledged = self.acknowledged.max(tick);
    }

    /// The place in `sent` of the newest that both sides have.
    fn shared_place(&self) -> Option<usize> {
        let place = self.acknowledged?.checked_sub(self.sent.front()?.tick?)?;
        (place < self.sent.len() as u64).then_some(place as usize)
    }

    pub fn shared(&self) -> Option<&OwnerState> {
        Some(&self.sent[self.shared_place()?])
    }

    pub fn newest(&self) -> Option<&OwnerState> {
        self.sent.back()
    }

    /// Lets go of the states that are no longer needed, and adds one for this tick to be captured into.
    pub fn push(&mut self) -> &mut OwnerState {
        // The client keeps no more than this, so it may have dropped the shared one.
        let excess = (self.sent.len() + 2).saturating_sub(BASELINES);
        for _ in 0..self.shared_place().unwrap_or(0).max(excess) {
            self.spare.extend(self.sent.pop_front());
        }
        self.sent.push_back_mut(self.spare.take())
    }

    pub fn prefetch(&self) {
        prefetch_queue(&self.sent);
        self.spare.prefetch();
    }

    /// Prefetches the words that the next state will be captured into and compared with.
    pub fn prefetch_words(&self) {
        if let Some(place) = self.shared_place() {
            let released = place.checked_sub(1).map(|place| &self.sent[place]);
            self.sent[place].prefetch(self.has_missed, released.or(self.spare.peek()));
        }
    }
}
