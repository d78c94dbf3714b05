//! Reliable, ordered delivery of a stream of entries over datagrams that may be lost.
//!
//! Each entry is sent once. The receiver's [`Receipt`] says exactly which entries it holds, and an
//! entry is sent again only when a receipt shows that it should have arrived and has not.

use std::collections::VecDeque;
use std::ops::Range;

use super::wire::receipt::{RUNS_MAX, Receipt};
use crate::limits::BACKLOG_MAX;
use crate::prefetch::{prefetch_back, prefetch_queue};

/// On a lossy link, a tick's entries are sent a second time if they are no more than this many.
/// That costs little, and saves the round trip that all later entries would wait for a lost one.
const REPEATED_MAX: u64 = 32;

/// Entries that were sent together, and are neither acknowledged nor known to be lost.
#[derive(Clone, Debug)]
struct Flight {
    entries: Range<u64>,
    /// The sender's tick.
    sent: u64,
    repeated: bool,
}

#[derive(Debug)]
pub(super) struct Sender<T> {
    /// All that are not acknowledged, oldest first.
    entries: VecDeque<T>,
    /// The sequence number of the oldest.
    first: u64,
    /// The sequence number of the first that has never been sent.
    unsent: u64,
    /// In order of sending.
    flights: VecDeque<Flight>,
    lost: VecDeque<Range<u64>>,
}

impl<T> Sender<T> {
    pub fn starting_at(first: u64) -> Self {
        Self {
            entries: VecDeque::new(),
            first,
            unsent: first,
            // Room for a usual link, so that no tick in the middle of a match allocates.
            flights: VecDeque::with_capacity(16),
            lost: VecDeque::with_capacity(8),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// The sequence number that the next entry will get.
    pub fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    pub fn push(&mut self, entry: T) {
        self.entries.push_back(entry);
    }

    /// The entry that [`send`](Self::send) offers first on a link that is not lossy.
    pub fn peek(&self) -> Option<&T> {
        let lost = self.lost.iter().find(|it| it.end > self.first);
        let sequence = lost.map_or(self.unsent, |it| it.start.max(self.first));
        self.entries.get((sequence - self.first) as usize)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut()
    }

    pub fn prefetch(&self) {
        prefetch_back(&self.entries);
        self.prefetch_flights();
    }

    /// Prefetches what a receipt is compared with.
    pub fn prefetch_flights(&self) {
        prefetch_queue(&self.flights);
    }

    /// Counts all that is not acknowledged as never sent, for a receiver that has started afresh.
    pub fn restart(&mut self) {
        self.flights.clear();
        self.lost.clear();
        self.unsent = self.first;
    }

    /// Takes a receipt that was written after all that was sent before tick `settled` should have
    /// arrived. Gives each entry that is done with to `done`.
    pub fn acknowledge(&mut self, receipt: &Receipt, settled: u64, done: impl FnMut(T)) {
        if !(self.first..=self.end()).contains(&receipt.next) {
            return;
        }
        let count = (receipt.next - self.first) as usize;
        self.entries.drain(..count).for_each(done);
        self.first = receipt.next;
        self.unsent = self.unsent.max(self.first);
        while let Some(flight) = self.flights.pop_front_if(|it| it.sent < settled) {
            self.lost.extend(receipt.missing(flight.entries));
        }
    }

    /// Offers entries to `write` with their sequence numbers: the lost ones first, then the new.
    /// `write` always takes the entry, and says whether there is room for another.
    pub fn send(&mut self, tick: u64, is_lossy: bool, mut write: impl FnMut(u64, &mut T) -> bool) {
        let mut has_room = !is_lossy || self.repeat(tick, &mut write);
        while has_room {
            let (due, is_new) = match self.lost.pop_front() {
                Some(lost) => (lost.start.max(self.first)..lost.end, false),
                None if self.unsent < self.end() => (self.unsent..self.end(), true),
                None => return,
            };
            let mut next = due.start;
            while has_room && next < due.end {
                has_room = write(next, &mut self.entries[(next - self.first) as usize]);
                next += 1;
            }
            if is_new {
                self.unsent = next;
            } else if next < due.end {
                self.lost.push_front(next..due.end);
            }
            if next > due.start {
                self.flights.push_back(Flight {
                    entries: due.start..next,
                    sent: tick,
                    repeated: false,
                });
            }
        }
    }

    /// Sends the last tick's entries again, if they are few. Says whether there is room for more.
    fn repeat(&mut self, tick: u64, write: &mut impl FnMut(u64, &mut T) -> bool) -> bool {
        let is_recent = |it: &&Flight| it.sent + 1 == tick && !it.repeated;
        let recent = self.flights.iter().rev().take_while(is_recent);
        let (count, total) = recent.fold((0, 0), |(count, total), it| {
            (count + 1, total + it.entries.end - it.entries.start)
        });
        let mut has_room = true;
        if total <= REPEATED_MAX && self.unsent + REPEATED_MAX >= self.end() {
            let from = self.flights.len() - count;
            for flight in self.flights.range_mut(from..) {
                (flight.sent, flight.repeated) = (tick, true);
                for sequence in flight.entries.start.max(self.first)..flight.entries.end {
                    let entry = &mut self.entries[(sequence - self.first) as usize];
                    has_room = has_room && write(sequence, entry);
                }
            }
        }
        has_room
    }
}

/// The receiving end, which puts entries back in order.
#[derive(Debug)]
pub(super) struct Inbox<T> {
    /// The sequence number of the front of `window`.
    first: u64,
    /// Undelivered entries, with gaps for those still to come.
    window: VecDeque<Option<T>>,
}

impl<T> Inbox<T> {
    pub fn starting_at(first: u64) -> Self {
        Self {
            first,
            window: VecDeque::new(),
        }
    }

    /// The sequence number of the first entry that has not been delivered.
    pub fn next(&self) -> u64 {
        self.first
    }

    /// Ignores an entry that was delivered already, or is further ahead than a sender can be.
    pub fn insert(&mut self, sequence: u64, entry: T) {
        let index = sequence.checked_sub(self.first);
        if let Some(index) = index
            .filter(|it| *it <= BACKLOG_MAX as u64)
            .map(|it| it as usize)
        {
            let length = self.window.len().max(index + 1);
            self.window.resize_with(length, || None);
            self.window[index] = Some(entry);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let entry = self.window.pop_front_if(|entry| entry.is_some())?;
        self.first += 1;
        entry
    }

    pub fn receipt(&self) -> Receipt {
        let mut receipt = Receipt::up_to(self.first);
        let held = (self.first..).zip(&self.window).filter(|it| it.1.is_some());
        for (sequence, _) in held {
            let is_full = receipt.runs.len() == RUNS_MAX;
            match receipt.runs.last_mut() {
                Some(run) if run.end == sequence => run.end += 1,
                _ if is_full => break,
                _ => receipt.runs.push(sequence..sequence + 1),
            }
        }
        receipt
    }
}
