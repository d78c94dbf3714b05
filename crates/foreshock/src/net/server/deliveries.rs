//! Which objects, or legs of solids, one peer has yet to acknowledge. Unlike a unit, such an entity is
//! sent whole, and only when it enters, changes or leaves.

use super::acks::SnapshotAcks;
use super::bitset::ones_of;
use super::handles::{Handles, Holdings, PAGE};
use super::sparse_set::SparseSet;
use super::succession::{Succession, Successor};

/// An entity of which the peer lacks news. It is small, because a crowd's are slow to sort.
#[derive(Clone, Copy, Debug)]
pub(super) struct Delivery {
    pub serial: u64,
    handle: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum News {
    /// The entity with this index has entered or changed.
    Present(usize),
    /// It ended, or left the peer's interest, on this tick.
    Left(u64),
}

#[derive(Debug, Default)]
struct Delivered(u64);

impl Holdings for Delivered {
    fn acknowledge(&mut self, handles: u64, _: u64, _: u64) {
        self.0 |= handles;
    }

    fn forget(&mut self, handles: u64) {
        self.0 &= !handles;
    }
}

#[derive(Debug, Default)]
pub(super) struct Deliveries {
    handles: Handles<Delivered>,
    /// By handle, an entity's serial and the tick on which it last entered, changed or left.
    stamps: Vec<(u64, u64)>,
}

impl Deliveries {
    /// Moves on to a tick in which the peer is to be told of the indexes in `wanted`.
    pub fn update(
        &mut self,
        (tick, acks): (u64, SnapshotAcks),
        wanted: &mut SparseSet,
        succession: &Succession,
    ) {
        match succession.is_unchanged() {
            true => (self.handles).update((tick, acks), wanted, Successor::unchanged),
            false => (self.handles).update((tick, acks), wanted, succession.successors()),
        }
        self.stamps.resize(self.handles.pages.len() * PAGE, (0, 0));
        for (page, stamps) in self.handles.pages.iter().zip(self.stamps.chunks_mut(PAGE)) {
            for place in ones_of(page.changed & page.inside) {
                stamps[place] = (succession.serial(page.keys[place]), tick);
            }
            for place in ones_of(page.changed & page.leaving) {
                stamps[place].1 = tick;
            }
        }
    }

    /// Lists what is due, in order of serial. News that has gone out twice is not due again until its
    /// acknowledgement is more than `timeout_ticks` late.
    pub fn list_due(&self, timeout_ticks: usize, due: &mut Vec<Delivery>) {
        due.clear();
        for (page, first) in self.handles.pages.iter().zip((0..).step_by(PAGE)) {
            let twice = self.handles.sent_twice(page, timeout_ticks);
            let handles = ones_of(page.used() & !page.holdings.0 & !twice).map(|it| first + it);
            due.extend(handles.map(|handle| Delivery {
                serial: self.stamps[handle].0,
                handle,
            }));
        }
        due.sort_unstable_by_key(|it| it.serial);
    }

    /// Counts a delivery as in this tick's snapshot, and gives what it is to say.
    #[inline]
    pub fn deliver(&mut self, Delivery { handle, .. }: Delivery) -> News {
        let (page, place) = (&mut self.handles.pages[handle / PAGE], handle % PAGE);
        page.note_sent(1 << place);
        match page.inside >> place & 1 != 0 {
            true => News::Present(page.keys[place] as usize),
            false => News::Left(self.stamps[handle].1),
        }
    }

    /// Whether the peer has yet to acknowledge the leaving of something that left before `tick`.
    pub fn has_left_before(&self, tick: u64) -> bool {
        let mut pages = self.handles.pages.iter().zip(self.stamps.chunks(PAGE));
        pages.any(|(page, stamps)| ones_of(page.leaving).any(|place| stamps[place].1 < tick))
    }

    pub fn prefetch(&self) {
        self.handles.prefetch();
    }
}
