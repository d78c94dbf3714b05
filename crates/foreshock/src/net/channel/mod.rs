//! One end of a connection's messages. Both ends are alike, and they outlast epochs and scenes.
//!
//! Messages have datagrams of their own, so a connection that sends none pays nothing.

mod lane;
mod pace;

use std::collections::VecDeque;
use std::time::Duration;

use lane::{Lane, fits};
use pace::Pace;

use super::message::{Delivery, SendError};
use super::wire::Decoded;
use super::wire::bits::{BitReader, BitWriter};
use super::wire::messages::{Answer, Expected, Header, Item, LANES, Postmark};
use crate::limits::{MESSAGE_BACKLOG_BYTES_MAX, MESSAGE_BYTES_MAX, UNRELIABLE_BYTES_MAX};

const DATA: usize = 0;
const MESSAGES: usize = 1;
/// While pieces are unacknowledged, a datagram goes at least this often to ask for a receipt.
const PROBE_INTERVAL: Duration = Duration::from_millis(60);
/// A piece counts as lost once one sent this many milliseconds later has been answered.
const REORDERING_MILLIS: u64 = 40;
const UNRELIABLE_WAIT_MAX: Duration = Duration::from_millis(250);
/// Bytes of messages that the game has yet to take. Past it, no more are accepted.
const UNREAD_BYTES_MAX: usize = 256 << 10;
/// What keeping a message costs beside its bytes.
const MESSAGE_OVERHEAD: usize = 48;

/// A message with its postmark.
#[derive(Debug)]
pub(super) struct Letter {
    pub postmark: Postmark,
    pub delivery: Delivery,
    pub bytes: Vec<u8>,
}

impl Letter {
    fn weight(&self) -> usize {
        self.bytes.len() + MESSAGE_OVERHEAD
    }
}

/// Unreliable messages, on their way out or in.
#[derive(Debug, Default)]
struct Queue {
    /// Each with when it joined the queue, where that matters and is known.
    letters: VecDeque<(Letter, Option<Duration>)>,
    weight: usize,
}

impl Queue {
    fn push(&mut self, postmark: Postmark, bytes: Vec<u8>) {
        let delivery = Delivery::Unreliable;
        let letter = Letter {
            postmark,
            delivery,
            bytes,
        };
        self.weight += letter.weight();
        self.letters.push_back((letter, None));
    }

    fn pop_if(&mut self, test: impl FnOnce(&Letter, Option<Duration>) -> bool) -> Option<Letter> {
        let (letter, _) = self.letters.pop_front_if(|it| test(&it.0, it.1))?;
        self.weight -= letter.weight();
        Some(letter)
    }
}

#[derive(Debug, Default)]
pub(super) struct Channel {
    lanes: [Lane; LANES],
    outgoing: Queue,
    incoming: Queue,
    pace: Pace,
    /// That of the last datagram sent.
    serial: u64,
    /// Whose items went first in it.
    turn: usize,
    asked_at: Duration,
    /// The newest serial that has come, and a bit for it and each one before.
    seen: (u64, u128),
    /// The clock in the newest datagram that asked for an answer, and when that came.
    echo: Option<(u64, Duration)>,
    owes_answer: bool,
    /// The weight of what [`pop`](Self::pop) gave that has not been passed to `note_read`.
    unread: usize,
}

impl Channel {
    pub fn send(
        &mut self,
        postmark: Postmark,
        bytes: &[u8],
        delivery: Delivery,
    ) -> Result<(), SendError> {
        let length_max = match delivery {
            Delivery::Reliable => MESSAGE_BYTES_MAX,
            Delivery::Unreliable => UNRELIABLE_BYTES_MAX,
        };
        if bytes.len() > length_max {
            return Err(SendError::TooLong);
        }
        if self.backlog() + bytes.len() > MESSAGE_BACKLOG_BYTES_MAX {
            return Err(SendError::Backlog);
        }
        match delivery {
            Delivery::Reliable => self.lanes[MESSAGES].push(postmark, bytes),
            Delivery::Unreliable => self.outgoing.push(postmark, bytes.to_vec()),
        }
        Ok(())
    }

    /// Bytes of messages that have not been sent once yet.
    pub fn backlog(&self) -> usize {
        self.lanes[MESSAGES].unsent_bytes() + self.outgoing.weight
    }

    pub fn send_data(&mut self, postmark: Postmark, bytes: &[u8]) {
        self.lanes[DATA].push(postmark, bytes);
    }

    pub fn data_backlog(&self) -> usize {
        self.lanes[DATA].unsent_bytes()
    }

    /// Starts a round of [`write`](Self::write)s. `ceiling` is in bytes a second.
    pub fn begin_sending(&mut self, now: Duration, ceiling: f64) {
        self.pace.refill(now, ceiling);
        let newest = self.outgoing.letters.iter_mut().rev();
        (newest.take_while(|it| it.1.is_none())).for_each(|it| it.1 = Some(now));
        let is_stale = |_: &Letter, since: Option<Duration>| {
            since.is_some_and(|since| now.saturating_sub(since) > UNRELIABLE_WAIT_MAX)
        };
        while self.outgoing.pop_if(is_stale).is_some() {}
    }

    /// Writes the next datagram, if one is due.
    pub fn write(&mut self, now: Duration, w: &mut BitWriter) -> bool {
        let has_items = !self.outgoing.letters.is_empty() || self.lanes.iter().any(Lane::is_due);
        let has_items = has_items && self.pace.allows();
        let is_waiting = self.lanes.iter().any(|it| it.sender.len() > 0);
        let asks = has_items || (is_waiting && now.saturating_sub(self.asked_at) >= PROBE_INTERVAL);
        if !asks && !self.owes_answer {
            return false;
        }
        if asks {
            self.asked_at = now;
        }
        self.serial += 1;
        let header = Header {
            serial: self.serial,
            sent: asks.then_some(millis(now)),
            answer: self.take_answer(now),
        };
        header.write(w);
        if has_items {
            self.write_items(millis(now), w);
            self.pace.spend(w.len() / 8);
        }
        w.flag(false);
        true
    }

    fn take_answer(&mut self, now: Duration) -> Option<Answer> {
        let (echo, at) = self
            .echo
            .filter(|_| std::mem::take(&mut self.owes_answer))?;
        Some(Answer {
            echo,
            held: millis(now.saturating_sub(at)) as u32,
            receipts: self.lanes.each_ref().map(|it| it.inbox.receipt()),
        })
    }

    /// The lanes and the unreliable messages take turns to go first, so that none starves.
    fn write_items(&mut self, clock: u64, w: &mut BitWriter) {
        self.turn = (self.turn + 1) % (LANES + 1);
        for source in (self.turn..).take(LANES + 1).map(|it| it % (LANES + 1)) {
            if let Some(lane) = self.lanes.get_mut(source) {
                lane.write(source, clock, w);
                continue;
            }
            while let Some(letter) = self.outgoing.pop_if(|it, _| fits(it.bytes.len(), w)) {
                Item::Unreliable(letter.postmark).write(&letter.bytes, w);
            }
        }
    }

    /// Reads one datagram, from after its kind.
    pub fn read(&mut self, now: Duration, r: &mut BitReader<'_>) -> Decoded<()> {
        let expected = Expected {
            serial: self.seen.0,
            clock: millis(now),
            oldest: self.lanes.each_ref().map(|it| it.sender.first()),
        };
        let header = Header::read(r, &expected)?;
        let next = self.lanes.each_ref().map(|it| it.inbox.next());
        let items = std::iter::from_fn(|| Item::read(r, next).transpose());
        let items = items.collect::<Decoded<Vec<_>>>()?;

        if let Some(sent) = header.sent {
            if header.serial > self.seen.0 || self.echo.is_none() {
                self.echo = Some((sent, now));
            }
            self.owes_answer = true;
        }
        let is_new = self.note_serial(header.serial);
        if is_new && header.serial < self.seen.0 {
            self.pace.note_reordering(now);
        }
        if let Some(answer) = header.answer.filter(|it| is_new && it.echo <= millis(now)) {
            let round_trip = (millis(now) - answer.echo).saturating_sub(answer.held.into());
            self.pace.sample(now, round_trip as f64 / 1_000.0);
            let settled = answer.echo.saturating_sub(REORDERING_MILLIS);
            for (lane, receipt) in self.lanes.iter_mut().zip(&answer.receipts) {
                lane.sender.acknowledge(receipt, settled, drop);
            }
        }
        for (item, bytes) in items {
            match item {
                Item::Piece { lane, sequence } => self.lanes[lane].insert(sequence, bytes)?,
                Item::Unreliable(postmark) if is_new && self.incoming.weight < UNREAD_BYTES_MAX => {
                    self.incoming.push(postmark, bytes)
                }
                Item::Unreliable(_) => {}
            }
        }
        Ok(())
    }

    /// False for a repeat, or a datagram too old to tell.
    fn note_serial(&mut self, serial: u64) -> bool {
        let (newest, bits) = &mut self.seen;
        let shift = |by: u64| by.min(u128::BITS.into()) as u32;
        if serial > *newest {
            *bits = bits.checked_shl(shift(serial - *newest)).unwrap_or(0);
            *newest = serial;
        }
        let bit = 1u128.checked_shl(shift(*newest - serial)).unwrap_or(0);
        let is_new = bit & !*bits != 0;
        *bits |= bit;
        is_new
    }

    /// The next message that has come, unless the game is far behind with those before it.
    pub fn pop(&mut self) -> Decoded<Option<Letter>> {
        if self.unread >= UNREAD_BYTES_MAX {
            return Ok(None);
        }
        let reliable = self.lanes[MESSAGES].pop()?.map(|(postmark, bytes)| Letter {
            postmark,
            delivery: Delivery::Reliable,
            bytes,
        });
        let letter = reliable.or_else(|| self.incoming.pop_if(|_, _| true));
        self.unread += letter.as_ref().map_or(0, Letter::weight);
        Ok(letter)
    }

    /// Call it when the game takes a message that [`pop`](Self::pop) gave.
    pub fn note_read(&mut self, letter: &Letter) {
        self.unread -= letter.weight();
    }

    pub fn pop_data(&mut self) -> Decoded<Option<(Postmark, Vec<u8>)>> {
        self.lanes[DATA].pop()
    }
}

fn millis(time: Duration) -> u64 {
    time.as_millis() as u64
}
