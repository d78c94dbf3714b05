//! The datagram that carries the game's messages and data, in either direction.

use super::bits::{BitReader, BitWriter, expand};
use super::receipt::Receipt;
use super::{Decoded, Epoch, Packet, SEQUENCE_BITS, within};
use crate::limits::DATAGRAM_BYTES_MAX;

/// The reliable byte streams: game data, then messages.
pub(crate) const LANES: usize = 2;
/// The most of a lane that one item carries.
pub(crate) const PIECE_BYTES: usize = 1_000;
/// The most that an item takes beside its bytes.
pub(crate) const ITEM_HEADER_BYTES: usize = 16;
const CLOCK_BITS: u32 = 24;
const SERIAL_BITS: u32 = 16;

#[derive(Debug)]
pub(crate) struct Header {
    /// Counts the sender's datagrams of this kind.
    pub serial: u64,
    /// The sender's clock in milliseconds, if it wants an answer.
    pub sent: Option<u64>,
    pub answer: Option<Answer>,
}

#[derive(Debug)]
pub(crate) struct Answer {
    /// The `sent` of the newest datagram that has come.
    pub echo: u64,
    /// How many milliseconds ago it came.
    pub held: u32,
    pub receipts: [Receipt; LANES],
}

/// What the reader of a [`Header`] expects its counters to be near.
pub(crate) struct Expected {
    pub serial: u64,
    pub clock: u64,
    pub oldest: [u64; LANES],
}

impl Header {
    pub fn write(&self, w: &mut BitWriter) {
        Packet::Messages.write(w);
        w.bits(self.serial, SERIAL_BITS);
        w.maybe(self.sent, |w, sent| w.bits(sent, CLOCK_BITS));
        w.maybe(self.answer.as_ref(), |w, answer| {
            w.bits(answer.echo, CLOCK_BITS);
            w.small(answer.held);
            answer.receipts.iter().for_each(|it| it.write(w));
        });
    }

    pub fn read(r: &mut BitReader<'_>, near: &Expected) -> Decoded<Self> {
        Ok(Self {
            serial: expand(r.bits(SERIAL_BITS)?, SERIAL_BITS, near.serial),
            sent: r.maybe(|r| r.bits(CLOCK_BITS))?,
            answer: r.maybe(|r| {
                Ok(Answer {
                    echo: expand(r.bits(CLOCK_BITS)?, CLOCK_BITS, near.clock),
                    held: r.small()?,
                    receipts: [
                        Receipt::read(r, near.oldest[0])?,
                        Receipt::read(r, near.oldest[1])?,
                    ],
                })
            })?,
        })
    }
}

/// When the server sent a message or a change of data. A client's are all zeros.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Postmark {
    pub scene: Epoch,
    pub tick: u64,
}

impl Postmark {
    fn write(self, w: &mut BitWriter) {
        self.scene.write(w);
        w.wide(self.tick);
    }

    fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(Self {
            scene: Epoch::read(r)?,
            tick: r.wide()?,
        })
    }
}

/// What goes before each message in a lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Envelope {
    pub postmark: Postmark,
    pub length: usize,
}

impl Envelope {
    pub fn write(self, w: &mut BitWriter) {
        self.postmark.write(w);
        w.wide(self.length as u64);
    }

    pub fn read(r: &mut BitReader<'_>, length_max: usize) -> Decoded<Self> {
        Ok(Self {
            postmark: Postmark::read(r)?,
            length: within(r.wide()?, ..=length_max as u64)? as usize,
        })
    }
}

/// What an item's bytes are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Item {
    Piece { lane: usize, sequence: u64 },
    Unreliable(Postmark),
}

impl Item {
    pub fn write(self, bytes: &[u8], w: &mut BitWriter) {
        w.flag(true);
        match self {
            Self::Piece { lane, sequence } => {
                w.bits(lane as u64, 2);
                w.bits(sequence, SEQUENCE_BITS);
            }
            Self::Unreliable(postmark) => {
                w.bits(LANES as u64, 2);
                postmark.write(w);
            }
        }
        write_bytes(bytes, w);
    }

    /// `None` after the last. `next` is the first piece that the reader lacks of each lane.
    pub fn read(r: &mut BitReader<'_>, next: [u64; LANES]) -> Decoded<Option<(Self, Vec<u8>)>> {
        r.maybe(|r| {
            let item = match within(r.bits(2)? as usize, ..=LANES)? {
                LANES => Self::Unreliable(Postmark::read(r)?),
                lane => Self::Piece {
                    lane,
                    sequence: expand(r.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, next[lane]),
                },
            };
            Ok((item, read_bytes(r, DATAGRAM_BYTES_MAX)?))
        })
    }
}

pub(crate) fn write_bytes(bytes: &[u8], w: &mut BitWriter) {
    w.code(bytes.len() as u64, 4);
    bytes.iter().for_each(|byte| w.bits((*byte).into(), 8));
}

pub(crate) fn read_bytes(r: &mut BitReader<'_>, length_max: usize) -> Decoded<Vec<u8>> {
    let length = within(r.code(4)?, ..=length_max as u64)?;
    (0..length).map(|_| Ok(r.bits(8)? as u8)).collect()
}
