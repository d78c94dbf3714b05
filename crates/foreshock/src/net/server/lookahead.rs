//! Prefetches what the next few peers' snapshots will read. It changes no result.
//!
//! The data of a thousand peers does not stay in the cache from one tick to the next, and waiting
//! for it would take longer than the work. Each stage reads only what an earlier one asked for. A
//! snapshot runs them between its own parts, because the processor takes few requests at once.

use super::peer::Peer;
use super::worker::Shared;
use crate::net::replication::pose::TREND_TICKS;
use crate::prefetch::prefetch;
use crate::state::unit::Unit;

/// A peer with more pages of units is in a crowd, which the peers before it have fetched already.
const PAGES_MAX: usize = 2;

/// The units whose records one worker has prefetched in this tick.
#[derive(Debug, Default)]
pub(super) struct FetchedUnits {
    by_slot: Vec<bool>,
    /// Those that were added for the next peer.
    newest: Vec<u32>,
    count: usize,
}

impl FetchedUnits {
    pub fn reset(&mut self, slots: usize) {
        self.by_slot.clear();
        self.by_slot.resize(slots, false);
        self.newest.reserve(slots);
        self.count = 0;
    }
}

pub(super) struct Lookahead<'a> {
    /// The peers after the one that is being written. It is empty if all fit in the cache.
    pub peers: &'a [Box<Peer>],
    pub shared: Shared<'a>,
    pub fetched: &'a mut FetchedUnits,
}

impl Lookahead<'_> {
    fn unit_of(&self, peer: &Peer) -> Option<&Unit> {
        self.shared.world.state().units.get(peer.unit?)
    }

    /// The third peer from here, and the lists of the second.
    pub fn fetch_peers(&self) {
        if let [_, second, third, ..] = self.peers {
            prefetch(&**third);
            second.prefetch_lists();
        }
    }

    /// The words of the next peer's owner state.
    pub fn fetch_baselines(&self) {
        if let Some(next) = self.peers.first() {
            next.replica.baselines.prefetch_words();
        }
    }

    /// The second peer's unit, and the lists of the next one's.
    pub fn fetch_own_units(&self) {
        if let [next, second, ..] = self.peers {
            self.unit_of(second).inspect(|unit| prefetch(*unit));
            self.unit_of(next).inspect(|unit| unit.prefetch_lists());
        }
    }

    /// The trackers of the units that the next peer is the first to see.
    pub fn fetch_trackers(&mut self) {
        let (Shared { world, cache, .. }, fetched) = (self.shared, &mut *self.fetched);
        fetched.count += fetched.newest.drain(..).len();
        let pages = self.peers.first().map(|it| &it.replica.units.pages[..]);
        let pages = pages.unwrap_or_default();
        if pages.len() > PAGES_MAX {
            return (pages.iter()).for_each(|page| prefetch(page.holdings.cohorts.as_slice()));
        }
        if fetched.count == cache.slots() {
            return;
        }
        for slot in pages.iter().flat_map(|page| &page.keys[..page.end()]) {
            if let Some(is_fetched @ false) = fetched.by_slot.get_mut(*slot as usize) {
                *is_fetched = true;
                fetched.newest.push(*slot);
                prefetch(cache.tracker(*slot as usize));
                (world.history().in_slot(*slot as usize)).inspect(|track| prefetch(*track));
            }
        }
    }

    /// The past poses of those units, around the next peer's baseline.
    pub fn fetch_poses(&self) {
        let Some(next) = self.peers.first() else {
            return;
        };
        let (heard, history) = (next.replica.heard, self.shared.world.history());
        let slots = self.fetched.newest.iter();
        for track in slots.filter_map(|slot| history.in_slot(*slot as usize)) {
            (heard.saturating_sub(TREND_TICKS + 2)..=heard + 1).for_each(|it| track.prefetch(it));
        }
    }
}
