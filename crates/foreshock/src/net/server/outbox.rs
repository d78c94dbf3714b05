//! Datagrams that wait for the host to send them.

use std::collections::VecDeque;
use std::ops::Range;

use super::PeerId;
use crate::net::wire::bits::Writer;
use crate::prefetch::prefetch_bytes;

/// One buffer for all, so that a tick allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    bytes: Vec<u8>,
    datagrams: VecDeque<(PeerId, Range<usize>)>,
    /// How many of them were there at the end of the last tick.
    stale: usize,
}

impl Outbox {
    pub fn push(&mut self, peer: PeerId, bits: &Writer, bytes: &[u8]) -> usize {
        if self.datagrams.is_empty() {
            self.bytes.clear();
        }
        let start = self.bytes.len();
        bits.write_bytes(&mut self.bytes);
        self.bytes.extend(bytes);
        self.datagrams.push_back((peer, start..self.bytes.len()));
        // The next is likely to be about as long.
        prefetch_bytes(self.bytes.as_ptr_range().end, self.bytes.len() - start);
        self.bytes.len() - start
    }

    pub fn pop(&mut self) -> Option<(PeerId, &[u8])> {
        let (peer, range) = self.datagrams.pop_front()?;
        self.stale = self.stale.saturating_sub(1);
        Some((peer, &self.bytes[range]))
    }

    /// What the host has left for a whole tick is lost, as a network might have lost it.
    pub fn begin_tick(&mut self) {
        self.datagrams.drain(..self.stale);
        let start = self
            .datagrams
            .front()
            .map_or(self.bytes.len(), |it| it.1.start);
        self.bytes.drain(..start);
        for (_, range) in &mut self.datagrams {
            *range = range.start - start..range.end - start;
        }
    }

    pub fn end_tick(&mut self) {
        self.stale = self.datagrams.len();
    }
}
