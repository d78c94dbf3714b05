//! Keeps the numbers that a client drew ahead of the server, and settles them against its reports.
//!
//! ```
//! use foreshock::ledger::{HitId, Kind, Ledger, Number, NumberEvent, Outcome};
//!
//! let mut ledger = Ledger::new();
//! let guess = Number {
//!     source: Some("mage"),
//!     target: "wolf",
//!     kind: Kind::Damage,
//!     damage_type: Some("fire"),
//!     amount: 42,
//!     outcome: Outcome::Normal,
//! };
//! let handle = ledger.predict_hit(HitId(1), guess).unwrap();
//! assert_eq!(ledger.poll(), Some(NumberEvent::Predicted { handle, number: guess }));
//!
//! let number = Number { amount: 35, ..guess };
//! ledger.report_hit(HitId(1), number);
//! assert_eq!(ledger.poll(), Some(NumberEvent::Corrected { handle, number }));
//! ```

mod number;
mod queues;

use core::hash::Hash;
use core::time::Duration;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

pub use number::{Handle, HitId, Kind, Number, NumberEvent, Outcome};
use queues::Queues;

/// One client's predicted numbers, over the game's unit id `U` and damage type `D`.
///
/// There are two ways to settle them. They share handles and events, but never each other's entries.
///
/// - **By order**, if reports do not say which hit they are: [`predict`](Self::predict),
///   [`confirm`](Self::confirm), and [`sweep`](Self::sweep) every frame.
/// - **By id**, if they do: [`predict_hit`](Ledger::predict_hit), [`report_hit`](Ledger::report_hit),
///   [`reject_hit`](Self::reject_hit) and at last [`forget_hit`](Self::forget_hit). This way can
///   correct an amount, and is safe to call during replay.
///
/// Every event is queued until you [`poll`](Self::poll) it, including those that a call also
/// returns. Settling a number costs the same however many are pending.
///
/// A ledger made by [`with_notes`](Self::with_notes) keeps a value `N` of yours beside each id, such
/// as the tick of the prediction, so that you need no second map to decide when to give up on it.
#[derive(Clone, Debug)]
pub struct Ledger<U, D, N = ()> {
    by_order: Queues<(Option<U>, U, Kind)>,
    by_id: FxHashMap<HitId, (Hit<U, D>, N)>,
    pending_by_id: usize,
    events: VecDeque<NumberEvent<U, D>>,
    last_handle: Handle,
    window: Duration,
    now: Duration,
}

#[derive(Clone, Debug)]
enum Hit<U, D> {
    /// Predicted, and not reported so far.
    Predicted {
        number: Number<U, D>,
        /// Gone once the prediction is rejected.
        handle: Option<Handle>,
        /// A hit between other units has been reported under this id.
        collided: bool,
    },
    /// The server's number stands.
    Reported,
}

impl<U, D> Hit<U, D> {
    fn is_pending(&self) -> bool {
        matches!(self, Self::Predicted { handle, .. } if handle.is_some())
    }
}

impl<U: Copy + Eq + Hash, D: Copy + Eq> Default for Ledger<U, D> {
    fn default() -> Self {
        Self::new()
    }
}

impl<U: Copy + Eq + Hash, D: Copy + Eq> Ledger<U, D> {
    /// An empty ledger with a window of one second.
    pub fn new() -> Self {
        Self::with_notes()
    }

    /// Raises `Predicted` for a hit with an id. Its amount may be 0, and it never expires.
    ///
    /// Does nothing if the id is pending or remembered, as it is when a replay repeats the hit.
    pub fn predict_hit(&mut self, id: HitId, number: Number<U, D>) -> Option<Handle> {
        self.predict_hit_with(id, number, ())
    }

    /// Takes the server's word on a hit, and returns the event that this raised.
    ///
    /// | the id is | raised |
    /// |---|---|
    /// | pending with an equal number | `Confirmed` |
    /// | pending with the same source and target | `Corrected` |
    /// | pending for other units | `Reported`, once; the prediction stays pending |
    /// | unknown or rejected | `Reported`; the id can no longer be predicted |
    /// | already reported | nothing |
    pub fn report_hit(&mut self, id: HitId, number: Number<U, D>) -> Option<NumberEvent<U, D>> {
        self.report_hit_with(id, number, ())
    }
}

impl<U: Copy + Eq + Hash, D: Copy + Eq, N> Ledger<U, D, N> {
    /// Like [`new`](Ledger::new), for a ledger that keeps a note beside each id.
    pub fn with_notes() -> Self {
        Self {
            by_order: Queues::new(),
            by_id: FxHashMap::default(),
            pending_by_id: 0,
            events: VecDeque::new(),
            last_handle: Handle(0),
            window: Duration::from_secs(1),
            now: Duration::ZERO,
        }
    }

    /// Takes the oldest event that the display has not seen.
    #[inline]
    pub fn poll(&mut self) -> Option<NumberEvent<U, D>> {
        self.events.pop_front()
    }

    /// How many predictions await the server, of both sorts.
    pub fn pending_count(&self) -> usize {
        self.by_order.len() + self.pending_by_id
    }

    /// Drops all predictions, remembered ids and unpolled events, and raises nothing.
    ///
    /// Call it when the display is torn down. Handles, the window and the clock carry on.
    pub fn clear(&mut self) {
        self.by_order.clear();
        self.by_id.clear();
        self.pending_by_id = 0;
        self.events.clear();
    }

    /// The age at which [`sweep`](Self::sweep) gives up on a prediction.
    pub fn window(&self) -> Duration {
        self.window
    }

    /// Changes the window, also for what is already pending.
    ///
    /// Leave ample room over a round trip plus a tick: a short window greys out hits that landed.
    pub fn set_window(&mut self, window: Duration) {
        self.window = window;
    }

    /// Raises `Predicted` for a number to be settled by order. An amount of 0 is ignored.
    ///
    /// `now` is on any clock of yours. If it steps back, the ledger stays at the latest time seen.
    #[inline]
    pub fn predict(&mut self, number: Number<U, D>, now: Duration) -> Option<Handle> {
        if number.amount == 0 {
            return None;
        }
        self.now = self.now.max(now);
        let handle = self.announce(number);
        let key = (number.source, number.target, number.kind);
        self.by_order.push(key, handle, self.now);
        Some(handle)
    }

    /// Confirms the oldest predictions with this source, target and kind: as many as the report
    /// merged, and one if `occurrences` is 0. A report with no source confirms none.
    ///
    /// Returns whether any was confirmed. Draw the server's number only if not, or the same damage
    /// shows twice. Amounts play no part: a slightly wrong number beats a grey one beside a new one.
    #[inline]
    pub fn confirm(&mut self, source: Option<U>, target: U, kind: Kind, occurrences: u32) -> bool {
        if source.is_none() {
            return false;
        }
        for confirmed in 0..occurrences.max(1) {
            let Some(handle) = self.by_order.pop((source, target, kind)) else {
                return confirmed > 0;
            };
            self.raise(NumberEvent::Confirmed { handle });
        }
        true
    }

    /// Rejects, oldest first, what [`predict`](Self::predict) recorded a whole window ago or more.
    pub fn sweep(&mut self, now: Duration) {
        self.now = self.now.max(now);
        let Some(cutoff) = self.now.checked_sub(self.window) else {
            return;
        };
        while let Some(handle) = self.by_order.pop_expired(cutoff) {
            self.raise(NumberEvent::Rejected { handle });
        }
    }

    /// [`predict_hit`](Ledger::predict_hit), which also keeps `note` if the id is new.
    pub fn predict_hit_with(&mut self, id: HitId, number: Number<U, D>, note: N) -> Option<Handle> {
        if self.by_id.contains_key(&id) {
            return None;
        }
        let handle = self.announce(number);
        let hit = Hit::Predicted {
            number,
            handle: Some(handle),
            collided: false,
        };
        self.by_id.insert(id, (hit, note));
        self.pending_by_id += 1;
        Some(handle)
    }

    /// [`report_hit`](Ledger::report_hit), which also keeps `note` if the id is new.
    pub fn report_hit_with(
        &mut self,
        id: HitId,
        number: Number<U, D>,
        note: N,
    ) -> Option<NumberEvent<U, D>> {
        let mut event = NumberEvent::Reported { number };
        match self.by_id.entry(id) {
            Entry::Vacant(slot) => _ = slot.insert((Hit::Reported, note)),
            Entry::Occupied(mut slot) => {
                let Hit::Predicted {
                    number: predicted,
                    handle,
                    collided,
                } = &mut slot.get_mut().0
                else {
                    return None;
                };
                if (predicted.source, predicted.target) != (number.source, number.target) {
                    let repeated = core::mem::replace(collided, true);
                    return (!repeated).then(|| self.raise(event));
                }
                if let Some(handle) = *handle {
                    self.pending_by_id -= 1;
                    event = if *predicted == number {
                        NumberEvent::Confirmed { handle }
                    } else {
                        NumberEvent::Corrected { handle, number }
                    };
                }
                slot.get_mut().0 = Hit::Reported;
            }
        }
        Some(self.raise(event))
    }

    /// Gives up on a pending hit, and returns the `Rejected` event. Any other id raises nothing.
    pub fn reject_hit(&mut self, id: HitId) -> Option<NumberEvent<U, D>> {
        let Hit::Predicted { handle, .. } = &mut self.by_id.get_mut(&id)?.0 else {
            return None;
        };
        let handle = handle.take()?;
        self.pending_by_id -= 1;
        Some(self.raise(NumberEvent::Rejected { handle }))
    }

    /// Frees a settled id, once neither a replay nor a report can bring it up again.
    ///
    /// Ids are remembered until then. A pending one is kept, so that its handle still ends.
    pub fn forget_hit(&mut self, id: HitId) {
        if !self.is_pending(id) {
            self.by_id.remove(&id);
        }
    }

    /// Whether the hit was predicted, and neither reported nor rejected since.
    pub fn is_pending(&self, id: HitId) -> bool {
        self.by_id.get(&id).is_some_and(|(hit, _)| hit.is_pending())
    }

    /// The note of an id that is pending or remembered.
    pub fn note_mut(&mut self, id: HitId) -> Option<&mut N> {
        self.by_id.get_mut(&id).map(|(_, note)| note)
    }

    /// Visits every id with whether it is pending and its note, in no particular order. Where
    /// `keep` gives false, it does what [`forget_hit`](Self::forget_hit) does.
    #[allow(
        clippy::disallowed_methods,
        reason = "callers are told that the order varies"
    )]
    pub fn retain_hits(&mut self, mut keep: impl FnMut(HitId, bool, &mut N) -> bool) {
        self.by_id
            .retain(|id, (hit, note)| keep(*id, hit.is_pending(), note) || hit.is_pending());
    }

    #[inline]
    fn announce(&mut self, number: Number<U, D>) -> Handle {
        self.last_handle.0 += 1;
        let handle = self.last_handle;
        self.raise(NumberEvent::Predicted { handle, number });
        handle
    }

    #[inline]
    fn raise(&mut self, event: NumberEvent<U, D>) -> NumberEvent<U, D> {
        self.events.push_back(event);
        event
    }
}
