//! Which units, or which objects, one peer is told of, and which of them were in each snapshot.
//!
//! Each gets a **handle**: the lowest number that is free for this peer. So any set of them is a few
//! words of bits however large the world is, and one operation acknowledges 64 at once.

use std::mem::offset_of;

use super::acks::{AGES, SnapshotAcks};
use super::sparse_set::SparseSet;
use super::succession::Successor;
use crate::net::replication::pose::TREND_TICKS;
use crate::prefetch::{prefetch_slice, prefetch_start};

/// Handles in a page.
pub(super) const PAGE: usize = u64::BITS as usize;

/// What a peer is sure to hold of the entities of one page. Each `u64` is a set of its handles.
pub(super) trait Holdings: Default {
    /// The peer has these as of `tick`. It had `earlier` as of [`TREND_TICKS`] before that.
    fn acknowledge(&mut self, handles: u64, earlier: u64, tick: u64);

    /// What the peer has of these no longer counts.
    fn forget(&mut self, handles: u64);
}

/// `repr(C)` keeps what every tick reads together at the start.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Page<T> {
    /// The entities that the peer is told of.
    pub inside: u64,
    /// Those that it is to forget. Their handles are free once it has acknowledged that.
    pub leaving: u64,
    /// Those that have entered, left or changed in this tick.
    pub changed: u64,
    /// Each entity's slot or index in this tick.
    pub keys: [u32; PAGE],
    pub holdings: T,
    /// By the age of a snapshot, the entities that were in it and have not changed since.
    sent: [u64; AGES],
}

#[derive(Debug, Default)]
pub(super) struct Handles<T> {
    pub pages: Vec<Page<T>>,
    /// How many of each page's `sent` are kept up to date.
    window: usize,
    inside: usize,
}

impl<T: Holdings> Handles<T> {
    /// Moves on to `tick`, in which the peer is to be told of the keys in `wanted`. `acks` are as
    /// of the tick before, and `successor` says what has become of a key of that tick.
    #[inline]
    pub fn update(
        &mut self,
        (tick, acks): (u64, SnapshotAcks),
        wanted: &mut SparseSet,
        successor: impl Fn(u32) -> Successor,
    ) {
        let mut staying = 0;
        for page in &mut self.pages {
            page.acknowledge(tick - 1, acks);
            page.follow(wanted, &successor);
            staying += page.inside.count_ones() as usize;
        }
        self.inside = wanted.keys().len();
        if staying < self.inside {
            let known = self.pages.iter().flat_map(|page| &page.keys[..page.end()]);
            known.for_each(|key| wanted.claim(*key));
            self.admit(wanted.unclaimed());
        }
        while matches!(&self.pages[..], [.., a, b] if a.used() | b.used() == 0) {
            self.pages.pop();
        }
        self.begin_snapshot(acks);
    }

    /// Like [`update`](Self::update), for a tick in which nothing enters, changes or leaves.
    pub fn keep(&mut self, (tick, acks): (u64, SnapshotAcks)) {
        for page in &mut self.pages {
            page.acknowledge(tick - 1, acks);
            page.changed = 0;
        }
        self.begin_snapshot(acks);
    }

    /// How many entities the peer is told of.
    pub fn inside(&self) -> usize {
        self.inside
    }

    fn begin_snapshot(&mut self, acks: SnapshotAcks) {
        self.window = acks.window();
        for page in &mut self.pages {
            page.begin_snapshot(self.window);
        }
    }

    fn admit(&mut self, keys: impl Iterator<Item = u32>) {
        let mut number = 0;
        for key in keys {
            while self.pages.get(number).is_some_and(|it| it.used() == !0) {
                number += 1;
            }
            if number == self.pages.len() {
                self.pages.reserve_exact(1 + number / 4);
                self.pages.push(Page::empty());
            }
            let page = &mut self.pages[number];
            let place = page.used().trailing_ones() as usize;
            page.keys[place] = key;
            page.inside |= 1 << place;
            page.changed |= 1 << place;
        }
    }

    /// Of one page, the entities that were in at least two of so many of the last snapshots.
    pub fn sent_twice(&self, page: &Page<T>, snapshots: usize) -> u64 {
        let (mut once, mut twice) = (0, 0);
        for sent in page.sent[1..self.window].iter().take(snapshots) {
            (once, twice) = (once | sent, twice | once & sent);
        }
        twice
    }

    /// Prefetches what [`update`](Self::update) reads.
    pub fn prefetch(&self) {
        for page in &self.pages {
            prefetch_start(page, offset_of!(Page<T>, holdings) + size_of::<T>().min(64));
            prefetch_slice(&page.sent[..self.window.min(16)]);
        }
    }
}

impl<T: Holdings> Page<T> {
    fn empty() -> Self {
        Self {
            inside: 0,
            leaving: 0,
            changed: 0,
            keys: [0; PAGE],
            holdings: T::default(),
            sent: [0; AGES],
        }
    }

    pub fn used(&self) -> u64 {
        self.inside | self.leaving
    }

    /// One more than the highest handle in use.
    pub fn end(&self) -> usize {
        PAGE - self.used().leading_zeros() as usize
    }

    /// Counts these as in this tick's snapshot.
    pub fn note_sent(&mut self, handles: u64) {
        self.sent[0] |= handles;
    }

    /// `last` is the tick of the last snapshot.
    fn acknowledge(&mut self, last: u64, acks: SnapshotAcks) {
        for age in acks.news() {
            let (sent, trend_age) = (self.sent[age], age + TREND_TICKS as usize);
            let earlier = match acks.holds(trend_age) {
                true => self.sent[trend_age],
                false => 0,
            };
            self.leaving &= !sent;
            let tick = last.saturating_sub(age as u64);
            self.holdings.acknowledge(sent & self.inside, earlier, tick);
        }
    }

    /// Which entities stay is a toss-up, so this loop does without branches. It passes over the free
    /// handles among the used ones too, so one whose former entity comes back is taken again.
    #[inline]
    fn follow(&mut self, wanted: &SparseSet, successor: impl Fn(u32) -> Successor) {
        let (used, mut inside, mut changed) = (self.used(), 0, 0);
        let (is_wanted, end) = (wanted.test(), self.end());
        for old in self.keys[..end].iter_mut().rev() {
            let Successor { key, has_changed } = successor(*old);
            *old = key;
            inside = 2 * inside + u64::from(is_wanted(key));
            changed = 2 * changed + u64::from(has_changed);
        }
        self.changed = (self.inside ^ inside) | (changed & inside);
        (self.inside, self.leaving) = (inside, used & !inside);
    }

    fn begin_snapshot(&mut self, window: usize) {
        let mut newer = 0;
        for sent in &mut self.sent[..window] {
            newer = std::mem::replace(sent, newer) & !self.changed;
        }
        self.holdings.forget(self.changed);
    }
}
