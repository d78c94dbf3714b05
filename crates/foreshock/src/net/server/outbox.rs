//! Datagrams that wait for the host to send them.

use std::collections::VecDeque;
use std::ops::Range;

use super::PeerId;
use crate::net::wire::bits::BitWriter;

/// All datagrams share one buffer, so that a tick allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Outbox {
    bytes: Vec<u8>,
    datagrams: VecDeque<(PeerId, Range<usize>)>,
    /// How many of them were there at the end of the last tick.
    stale: usize,
}

impl Outbox {
    /// Queues one datagram, made of `bits` and then `bytes`, and returns its length.
    pub fn push(&mut self, peer: PeerId, bits: &BitWriter, bytes: &[u8]) -> usize {
        if self.datagrams.is_empty() {
            self.bytes.clear();
        }
        let start = self.bytes.len();
        bits.write_bytes(&mut self.bytes);
        self.bytes.extend(bytes);
        self.datagrams.push_back((peer, start..self.bytes.len()));
        self.bytes.len() - start
    }

    /// Moves all of another's datagrams to the end of this one.
    pub fn append(&mut self, other: &mut Self) {
        if other.datagrams.is_empty() {
            return;
        }
        if self.datagrams.is_empty() {
            return std::mem::swap(self, other);
        }
        let start = self.bytes.len();
        self.bytes.append(&mut other.bytes);
        let moved = other.datagrams.drain(..);
        (self.datagrams).extend(moved.map(|(peer, it)| (peer, start + it.start..start + it.end)));
    }

    pub fn pop(&mut self) -> Option<(PeerId, &[u8])> {
        let (peer, range) = self.datagrams.pop_front()?;
        self.stale = self.stale.saturating_sub(1);
        Some((peer, &self.bytes[range]))
    }

    /// Drops what the host has left unsent for a whole tick, as a network might have.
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
