//! One reliable stream of messages: joined into bytes, cut into pieces, and put together again.

use std::collections::VecDeque;

use crate::limits::{DATAGRAM_BYTES_MAX, MESSAGE_BYTES_MAX};
use crate::net::reliable::{Inbox, Sender};
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::messages::{Envelope, ITEM_HEADER_BYTES, Item, PIECE_BYTES, Postmark};
use crate::net::wire::{Decoded, Malformed};

/// Pieces that may be unacknowledged. It bounds what a receiver holds out of order.
const WINDOW: usize = 256;

#[derive(Debug)]
pub(super) struct Lane {
    /// Not yet cut into pieces.
    unsent: VecDeque<u8>,
    pub sender: Sender<Vec<u8>>,
    pub inbox: Inbox<Vec<u8>>,
    /// Received in order, and not yet given out.
    arrived: VecDeque<u8>,
    /// That of the message at the front of `arrived`, once it has been read.
    envelope: Option<Envelope>,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            unsent: VecDeque::new(),
            sender: Sender::starting_at(0),
            inbox: Inbox::starting_at(0),
            arrived: VecDeque::new(),
            envelope: None,
        }
    }
}

impl Lane {
    pub fn unsent_bytes(&self) -> usize {
        self.unsent.len()
    }

    pub fn push(&mut self, postmark: Postmark, bytes: &[u8]) {
        let (mut w, mut head, length) = (BitWriter::default(), Vec::new(), bytes.len());
        Envelope { postmark, length }.write(&mut w);
        w.write_bytes(&mut head);
        self.unsent.extend(head.iter().chain(bytes));
    }

    /// Whether [`write`](Self::write) has a piece to send.
    pub fn is_due(&self) -> bool {
        self.sender.peek().is_some() || (!self.unsent.is_empty() && self.sender.len() < WINDOW)
    }

    /// Writes the pieces that fit the datagram, the lost ones first.
    pub fn write(&mut self, lane: usize, clock: u64, w: &mut BitWriter) {
        while self.is_due() {
            let length = self.sender.peek().map(Vec::len);
            let length = length.unwrap_or(self.unsent.len().min(PIECE_BYTES));
            if !fits(length, w) {
                return;
            }
            if self.sender.peek().is_none() {
                self.sender.push(self.unsent.drain(..length).collect());
                shrink(&mut self.unsent);
            }
            self.sender.send(clock, false, |sequence, piece| {
                Item::Piece { lane, sequence }.write(piece, w);
                false
            });
        }
    }

    pub fn insert(&mut self, sequence: u64, piece: Vec<u8>) -> Decoded<()> {
        if sequence >= self.inbox.next() + WINDOW as u64 {
            return Err(Malformed::OutOfRange);
        }
        self.inbox.insert(sequence, piece);
        Ok(())
    }

    /// The next message, if all of it has come. Pieces are acknowledged only as this takes them,
    /// so a game that reads nothing holds its sender up.
    pub fn pop(&mut self) -> Decoded<Option<(Postmark, Vec<u8>)>> {
        loop {
            if self.envelope.is_none() && !self.arrived.is_empty() {
                let head = self.arrived.iter().copied().take(32).collect::<Vec<_>>();
                let r = &mut BitReader::new(&head);
                match Envelope::read(r, MESSAGE_BYTES_MAX) {
                    Ok(envelope) => {
                        self.arrived.drain(..head.len() - r.rest().len());
                        self.envelope = Some(envelope);
                    }
                    Err(Malformed::Truncated) => {}
                    Err(fault) => return Err(fault),
                }
            }
            if let Some(envelope) = self.envelope.take_if(|it| it.length <= self.arrived.len()) {
                let bytes = self.arrived.drain(..envelope.length).collect();
                shrink(&mut self.arrived);
                return Ok(Some((envelope.postmark, bytes)));
            }
            match self.inbox.pop() {
                Some(piece) => self.arrived.extend(piece),
                None => return Ok(None),
            }
        }
    }
}

/// Whether the datagram has room for an item of this length.
pub(super) fn fits(length: usize, w: &BitWriter) -> bool {
    w.len().div_ceil(8) + ITEM_HEADER_BYTES + length <= DATAGRAM_BYTES_MAX
}

/// Gives back the memory that one large message took.
fn shrink(bytes: &mut VecDeque<u8>) {
    if bytes.len() < PIECE_BYTES {
        bytes.shrink_to(4 * PIECE_BYTES);
    }
}
