//! Which datagrams have come, and the pieces of what spans several of them.

use std::collections::VecDeque;
use std::time::Duration;

use smallvec::SmallVec;

use crate::net::replication::owner_state::{BASELINES, Forecasts, OwnerState, StatePool};
use crate::net::wire::bits::BitReader;
use crate::net::wire::fragments::{Fragment, Reassembly};
use crate::net::wire::snapshot::{Ending, Header};
use crate::net::wire::{Decoded, Malformed};

/// For how many ticks a duplicate is recognised. An older datagram is of no use anyway.
const RECENT_TICKS: usize = 32;
/// Fragmented unit records in one tick. A server's budget for a tick holds fewer.
const LONG_RECORDS_MAX: usize = 64;

/// Which datagrams of one tick have come.
#[derive(Debug, Default)]
struct Parts {
    tick: u64,
    /// A bit for each part.
    seen: SmallVec<[u64; 2]>,
    applied: u32,
    /// Known once the last has come: how many there are, and how the snapshot ended.
    last: Option<(u32, Ending)>,
}

/// Which snapshots have come.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    /// The newest tick of which any datagram has come.
    pub heard: Option<u64>,
    pub heard_at: Duration,
    /// Bit `n` is set if every datagram of tick `heard - n` was applied.
    pub whole: u16,
    /// The size of all datagrams that have come, each counted once.
    pub bytes: u64,
    recent: [Parts; RECENT_TICKS],
}

impl Arrivals {
    /// Moves on to a newer tick. True if a snapshot before it is missing or incomplete.
    pub fn advance(&mut self, tick: u64, before: u64) -> bool {
        debug_assert!(tick > before);
        let has_gap = tick > before + 1 || self.whole & 1 == 0;
        self.whole = self.whole.checked_shl((tick - before) as u32).unwrap_or(0);
        self.heard = Some(tick);
        has_gap
    }

    /// Whether a datagram is too old to be told from a duplicate.
    pub fn is_stale(&self, tick: u64) -> bool {
        self.heard
            .is_some_and(|heard| tick + RECENT_TICKS as u64 <= heard)
    }

    /// Notes a datagram. False if it is a duplicate.
    pub fn note_seen(&mut self, header: &Header) -> bool {
        let parts = &mut self.recent[header.tick as usize % RECENT_TICKS];
        if parts.tick != header.tick {
            *parts = Parts {
                tick: header.tick,
                ..Parts::default()
            };
        }
        let (index, bit) = (usize::from(header.part / 64), 1 << (header.part % 64));
        parts.seen.resize(parts.seen.len().max(index + 1), 0);
        let is_new = parts.seen[index] & bit == 0;
        parts.seen[index] |= bit;
        is_new
    }

    /// Notes that a datagram of the newest tick has been applied. If that completes the snapshot,
    /// gives its ending.
    pub fn note_applied(&mut self, header: &Header, ending: Ending) -> Option<Ending> {
        debug_assert_eq!(self.heard, Some(header.tick));
        let parts = &mut self.recent[header.tick as usize % RECENT_TICKS];
        parts.applied += 1;
        if ending != Ending::MoreFollow {
            parts.last = Some((u32::from(header.part) + 1, ending));
        }
        let (_, ending) = parts.last.filter(|last| last.0 == parts.applied)?;
        self.whole |= 1;
        Some(ending)
    }
}

/// The owner states that the server may use as baselines, and the one being reassembled.
#[derive(Debug, Default)]
pub(super) struct OwnerStates {
    /// Oldest first.
    held: VecDeque<OwnerState>,
    spare: StatePool,
    pub forecasts: Forecasts,
    /// The tick that `fragments` belong to.
    partial: u64,
    fragments: Reassembly,
}

impl OwnerStates {
    pub fn newest(&self) -> Option<&OwnerState> {
        self.held.back()
    }

    pub fn newest_tick(&self) -> Option<u64> {
        self.newest()?.tick
    }

    pub fn add(&mut self, tick: u64, fragment: Fragment<'_>) -> Decoded<()> {
        if tick < self.partial || self.newest_tick() >= Some(tick) {
            return Ok(());
        }
        if std::mem::replace(&mut self.partial, tick) != tick {
            self.fragments.clear();
        }
        let Some(bytes) = self.fragments.add(fragment) else {
            return Ok(());
        };
        let r = &mut BitReader::new(bytes);
        let (age, mut state) = (r.code(2)?, self.spare.take());
        if age == 0 {
            state.read(tick, &OwnerState::default(), &self.forecasts, r)?;
        } else {
            let baseline = self
                .held
                .iter()
                .position(|it| it.tick == tick.checked_sub(age));
            // The server never goes back to an older baseline.
            self.spare.extend(
                self.held
                    .drain(..baseline.ok_or(Malformed::MissingBaseline)?),
            );
            state.read(tick, &self.held[0], &self.forecasts, r)?;
        }
        if self.held.len() == BASELINES {
            self.spare.extend(self.held.pop_front());
        }
        self.held.push_back(state);
        Ok(())
    }
}

/// The unit records of the newest tick that come in fragments, each under its handle.
#[derive(Debug, Default)]
pub(super) struct LongRecords {
    tick: u64,
    by_handle: Vec<(u32, Reassembly)>,
}

impl LongRecords {
    pub fn of(&mut self, tick: u64, handle: u32) -> Decoded<&mut Reassembly> {
        if std::mem::replace(&mut self.tick, tick) != tick {
            self.by_handle.clear();
        }
        if self.by_handle.len() < LONG_RECORDS_MAX && self.by_handle.iter().all(|it| it.0 != handle)
        {
            self.by_handle.push((handle, Reassembly::default()));
        }
        let found = self.by_handle.iter_mut().find(|it| it.0 == handle);
        found.map(|it| &mut it.1).ok_or(Malformed::OutOfRange)
    }
}
