//! Which units and objects one peer has been sent, and as of which tick it has acknowledged each.

use super::bitset::{BitSet, ones};
use super::cache::SnapshotCache;
use crate::net::replication::pose::TREND_TICKS;

/// One unit or object that a peer has been sent, or is about to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct AckState {
    /// Bit `n` is set if it was in the snapshot of `n` ticks ago.
    pub sent: u128,
    /// A unit's slot, or an object's serial.
    pub key: u64,
    /// A unit's generation, or an object's index in this tick.
    pub detail: u32,
    /// The newest tick for which the peer is sure to hold it; 0 for none.
    pub acked: u64,
    /// The tick on which it left the peer's interest; 0 while it is inside.
    pub left: u64,
}

impl AckState {
    fn new(key: u64, detail: u32) -> Self {
        Self {
            sent: 0,
            key,
            detail,
            acked: 0,
            left: 0,
        }
    }

    /// Moves on to `tick`. Bit `n` of `acks` is set if the peer has the snapshot of `n` ticks ago.
    #[inline]
    fn age(&mut self, tick: u64, acks: u128) {
        self.sent <<= 1;
        let arrived = self.sent & acks;
        if arrived != 0 {
            self.acked = tick - u64::from(arrived.trailing_zeros());
        }
    }
}

/// Ack states in order of key.
#[derive(Debug, Default)]
pub(super) struct AckTable {
    pub entries: Vec<AckState>,
}

impl AckTable {
    /// Moves on one tick. `inside` gives the key and detail of all that is in range now, in order of
    /// key. `same` says whether two details under one key mean the same entity.
    ///
    /// An entity that has left stays in the table until the peer acknowledges that.
    #[inline]
    pub fn update(
        &mut self,
        tick: u64,
        acks: u128,
        spare: &mut Vec<AckState>,
        inside: impl Iterator<Item = (u64, u32)>,
        same: impl Fn(u32, u32) -> bool,
    ) {
        let mut inside = inside.peekable();
        // On most ticks nothing comes or goes, and this first loop is all that runs.
        let mut kept = 0;
        for entry in &mut self.entries {
            let stays =
                |it: &(u64, u32)| it.0 == entry.key && entry.left == 0 && same(it.1, entry.detail);
            let Some((_, detail)) = inside.next_if(stays) else {
                break;
            };
            entry.detail = detail;
            entry.age(tick, acks);
            kept += 1;
        }
        spare.clear();
        spare.extend_from_slice(&self.entries[kept..]);
        self.entries.truncate(kept);
        for mut entry in spare.iter().copied() {
            while let Some((key, detail)) = inside.next_if(|it| it.0 < entry.key) {
                self.entries.push(AckState::new(key, detail));
            }
            entry.age(tick, acks);
            match inside.next_if(|it| it.0 == entry.key) {
                Some((_, detail)) if entry.left == 0 && same(detail, entry.detail) => {
                    entry.detail = detail
                }
                Some((key, detail)) => entry = AckState::new(key, detail),
                None if entry.left == 0 => {
                    entry = AckState {
                        left: tick,
                        ..AckState::new(entry.key, 0)
                    }
                }
                None if entry.acked != 0 => continue,
                None => {}
            }
            self.entries.push(entry);
        }
        self.entries
            .extend(inside.map(|(key, detail)| AckState::new(key, detail)));
        debug_assert!(self.entries.is_sorted_by(|a, b| a.key < b.key));
    }
}

/// The ack states of units. Most units have been in every snapshot since before the newest that the
/// peer acknowledged. Those are steady: one bit says all about each, and a tick need not visit them.
#[derive(Debug, Default)]
pub(super) struct UnitAcks {
    /// The newest tick that the peer holds whole; 0 for none.
    pub acked: u64,
    /// By slot, the units that it holds as of `acked`, and has been kept up to date with since.
    pub steady: BitSet,
    /// The rest: newly in range, newly gone, or left out of some snapshots.
    pub unsteady: AckTable,
}

impl UnitAcks {
    /// Moves on one tick, in which the units in `visible` are of interest.
    pub fn update(
        &mut self,
        tick: u64,
        acks: u128,
        spare: &mut Vec<AckState>,
        visible: &BitSet,
        cache: &SnapshotCache,
    ) {
        if acks != 0 {
            self.acked = tick.saturating_sub(acks.trailing_zeros().into());
        }
        let (steady, entry) = (&mut self.steady.words, &mut self.unsteady.entries);
        steady.resize(visible.words.len(), 0);
        let before = entry.len();
        let lost = steady.iter_mut().zip(&visible.words);
        let lost = lost.zip(&cache.newcomers.words);
        let lost = lost.map(|((steady, visible), newcomers)| {
            let lost = *steady & (!visible | newcomers);
            *steady ^= lost;
            lost
        });
        // No unit has generation 0, so whatever is in such a slot now counts as a new unit.
        entry.extend(ones(lost).map(|slot| AckState::new(slot as u64, 0)));
        if entry.len() > before {
            entry.sort_unstable_by_key(|it| it.key);
        }

        let inside = visible.except(&self.steady);
        let inside = inside.map(|slot| (slot as u64, cache.generation(slot)));
        self.unsteady
            .update(tick, acks, spare, inside, |a, b| a == b);
    }

    /// For a snapshot that vouches for every unit: counts all as sent, and finds those that have
    /// become steady.
    pub fn note_whole(&mut self, tick: u64) {
        self.unsteady.entries.retain_mut(|entry| {
            entry.sent |= 1;
            let unbroken = u64::from(entry.sent.trailing_ones()) > tick - entry.acked + TREND_TICKS;
            let steady =
                entry.left == 0 && entry.acked != 0 && entry.acked == self.acked && unbroken;
            if steady {
                self.steady.insert(entry.key as usize);
            }
            !steady
        });
    }

    /// Gives every steady unit an ack state of its own, for a snapshot that will leave some out.
    pub fn track_all(&mut self, cache: &SnapshotCache, spare: &mut Vec<AckState>) {
        if self.steady.iter().next().is_none() {
            return;
        }
        let entry = &mut self.unsteady.entries;
        spare.clear();
        spare.append(entry);
        let mut unsteady = spare.iter().copied().peekable();
        for slot in self.steady.iter() {
            while let Some(before) = unsteady.next_if(|it| it.key < slot as u64) {
                entry.push(before);
            }
            entry.push(AckState {
                sent: !1,
                acked: self.acked,
                ..AckState::new(slot as u64, cache.generation(slot))
            });
        }
        entry.extend(unsteady);
        self.steady.words.fill(0);
    }
}
