//! Prefetches what the next batch of snapshots will read. It changes no result.
//!
//! The data of a thousand peers does not stay in the cache from one tick to the next, and waiting
//! for it would take longer than the work. Each stage reads only what an earlier one asked for, and
//! asks for little, because the processor takes few requests at once.

use std::collections::VecDeque;

use super::cache::SnapshotCache;
use super::peer::Peer;
use crate::net::replication::pose::TREND_TICKS;
use crate::prefetch::{prefetch, prefetch_slice};
use crate::state::unit::Unit;
use crate::world::World;

/// A peer with more pages of units is in a crowd, which the peers before it have fetched already.
const PAGES_MAX: usize = 2;

/// The units whose records one worker has prefetched in this tick.
#[derive(Debug, Default)]
pub(super) struct FetchedUnits {
    by_slot: Vec<bool>,
    left: usize,
    /// The slots whose poses are still to be fetched, each after the place of its peer.
    waiting: VecDeque<(usize, usize)>,
}

impl FetchedUnits {
    pub fn reset(&mut self, slots: usize) {
        self.by_slot.clear();
        self.by_slot.resize(slots, false);
        self.waiting.clear();
        self.left = slots;
    }
}

/// Its stages are in order. Each takes the place of a peer in `peers`.
pub(super) struct Lookahead<'a> {
    /// It is empty if all peers fit in the cache.
    pub peers: &'a [Box<Peer>],
    pub world: &'a World,
    pub cache: &'a SnapshotCache,
    pub fetched: &'a mut FetchedUnits,
}

impl Lookahead<'_> {
    fn unit_of(&self, place: usize) -> Option<&Unit> {
        self.world.state().units.get(self.peers.get(place)?.unit?)
    }

    pub fn fetch_peer(&self, place: usize) {
        self.peers.get(place).inspect(|peer| prefetch::<Peer>(peer));
    }

    pub fn fetch_lists(&self, place: usize) {
        self.peers.get(place).inspect(|peer| peer.prefetch_lists());
    }

    pub fn fetch_unit(&self, place: usize) {
        self.unit_of(place).inspect(|unit| prefetch(*unit));
    }

    pub fn fetch_baselines(&self, place: usize) {
        (self.peers.get(place)).inspect(|peer| peer.replica.baselines.prefetch_words());
    }

    /// Fetches the trackers of the units that this peer is the first to see.
    pub fn fetch_trackers(&mut self, place: usize) {
        let Some(peer) = self.peers.get(place) else {
            return;
        };
        let (pages, fetched) = (&peer.replica.units.pages, &mut *self.fetched);
        if pages.len() > PAGES_MAX {
            return (pages.iter()).for_each(|page| prefetch_slice(&page.holdings.cohorts));
        }
        for page in pages.iter().take(fetched.left) {
            for slot in page.keys[..page.end()].iter().map(|it| *it as usize) {
                if let Some(is_fetched @ false) = fetched.by_slot.get_mut(slot) {
                    (*is_fetched, fetched.left) = (true, fetched.left - 1);
                    fetched.waiting.push_back((place, slot));
                    prefetch(self.cache.tracker(slot));
                    (self.world.history().in_slot(slot)).inspect(|track| prefetch(*track));
                }
            }
        }
    }

    /// Fetches the past poses of those units, around the peer's baseline.
    pub fn fetch_poses(&mut self, place: usize) {
        self.unit_of(place).inspect(|unit| unit.prefetch_lists());
        while let Some((_, slot)) = self.fetched.waiting.pop_front_if(|it| it.0 == place) {
            let heard = self.peers[place].replica.heard;
            if let Some(track) = self.world.history().in_slot(slot) {
                (heard.saturating_sub(TREND_TICKS + 2)..=heard + 1)
                    .for_each(|it| track.prefetch(it));
            }
        }
    }
}
