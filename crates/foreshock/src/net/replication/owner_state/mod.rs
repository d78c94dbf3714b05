//! A player's own unit, objects, delays and effects, exactly as the server has them. The client
//! restores this and replays its later inputs over it.
//!
//! It is a list of records, each a string of 64-bit words from the state codec.

mod capture;
mod delta;
mod entities;
mod forecast;
mod restore;

pub(crate) use entities::OwnedEntity;
pub(crate) use forecast::Forecasts;

use crate::prefetch::{prefetch_bytes, prefetch_end, prefetch_slice};
use crate::state::ids::mix;

/// How many ticks of owner state each side keeps as baselines.
pub(crate) const BASELINES: usize = 128;

// The first word of a record says what it is.
const UNIT: u64 = 0;
/// What others change of the unit all the time. It is apart, so that a forecast of the rest holds.
const VITALS: u64 = 1;
const EFFECT: u64 = 2;
const OBJECT: u64 = 3;
const DELAY: u64 = 4;
const KIND_BITS: u32 = 3;

/// A record's header holds its length in this many low bits, and its key above them.
const LENGTH_BITS: u32 = 24;

#[derive(Clone, Debug, Default)]
pub(crate) struct OwnerState {
    /// `None` while it is empty.
    pub tick: Option<u64>,
    /// Each record after its header. On the server, an entity's record has the same key on every
    /// tick. A client has no use for keys.
    words: Vec<u64>,
    records: usize,
    /// How many of the words and of the records a forecast covers. A client knows it only of its
    /// forecasts.
    foreseeable: (usize, usize),
}

impl OwnerState {
    pub fn clear(&mut self) {
        self.words.clear();
        (self.tick, self.records, self.foreseeable) = (None, 0, (0, 0));
    }

    /// Prefetches the words that no forecast covers, or all of them, and as much of the memory that
    /// `next` will be captured into as it takes itself.
    pub fn prefetch(&self, all: bool, next: Option<&Self>) {
        prefetch_slice(&self.words[if all { 0 } else { self.foreseeable.0 }..]);
        if let Some(next) = next {
            prefetch_bytes(next.words.as_ptr().cast(), size_of_val(&self.words[..]));
        }
    }

    fn close_record(&mut self, header: usize, key: u64) {
        self.words[header] = key << LENGTH_BITS | (self.words.len() - header - 1) as u64;
        self.records += 1;
    }

    /// The records from the one whose header is the word at `start`.
    fn keyed_records(&self, start: usize) -> impl Iterator<Item = (u64, &[u64])> + Clone {
        let mut rest = &self.words[start..];
        std::iter::from_fn(move || {
            let header = *rest.split_off_first()?;
            let words = rest.split_off(..(header % (1 << LENGTH_BITS)) as usize)?;
            Some((header >> LENGTH_BITS, words))
        })
    }

    fn each_record(&self) -> impl Iterator<Item = &[u64]> {
        self.keyed_records(0).map(|(_, words)| words)
    }

    /// Where the reports up to its tick end in the reliable stream.
    pub fn stream_end(&self) -> u64 {
        let end = self.each_record().find_map(|record| match record {
            [VITALS, stream_end, ..] => Some(*stream_end),
            _ => None,
        });
        end.unwrap_or(0)
    }

    /// A hash that does not depend on the order of the records.
    #[cfg(feature = "unstable")]
    pub fn hash(&self) -> u64 {
        self.each_record().map(hash).fold(0, u64::wrapping_add)
    }
}

fn hash(words: &[u64]) -> u64 {
    words.iter().copied().fold(0, mix)
}

/// Spare owner states, kept for their memory. When one has had to grow, all do. Otherwise each
/// would allocate on some later tick of its own.
#[derive(Debug, Default)]
pub(crate) struct StatePool {
    list: Vec<OwnerState>,
    /// The capacity of each, in words.
    words: usize,
}

impl StatePool {
    pub fn take(&mut self) -> OwnerState {
        self.list.pop().unwrap_or_default()
    }

    /// The one that [`take`](Self::take) will give.
    pub fn peek(&self) -> Option<&OwnerState> {
        self.list.last()
    }

    pub fn prefetch(&self) {
        prefetch_end(&self.list);
    }

    pub fn keep(&mut self, mut owned: OwnerState) {
        owned.clear();
        owned.words.reserve_exact(self.words);
        if owned.words.capacity() > self.words {
            self.words = owned.words.capacity();
            for spare in &mut self.list {
                spare.words.reserve_exact(self.words);
            }
        }
        self.list.push(owned);
    }
}

impl Extend<OwnerState> for StatePool {
    fn extend<I: IntoIterator<Item = OwnerState>>(&mut self, states: I) {
        states.into_iter().for_each(|owned| self.keep(owned));
    }
}
