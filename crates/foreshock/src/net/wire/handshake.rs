//! Joining and leaving.
//!
//! A client repeats its hello until it has all that it needs, and the server answers each one, so
//! the server keeps no timers for a handshake.

use std::ops::Range;

use super::bits::{BitReader, BitWriter};
use super::values::SlotBits;
use super::{Decoded, Epoch, PROTOCOL_VERSION, Packet, within};
use crate::limits::DOWNLOAD_BYTES_MAX;
use crate::net::DisconnectReason;
use crate::state::ids::UnitId;

pub(crate) const CHUNK_BYTES: usize = 1_024;
/// How many chunks answer one hello: about 120 kB a second.
pub(crate) const CHUNKS_PER_HELLO: u32 = 4;
/// A welcome gives the server's time in this many parts of a tick.
pub(crate) const CLOCK_STEPS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hello {
    /// The client's own clock, for the welcome to echo.
    pub sent_micros: u64,
    /// The hash of the pack that the client brought, if it did.
    pub content_hash: Option<u64>,
    /// The level that the client holds, and so need not be sent.
    pub level: Option<HeldLevel>,
    /// The first chunk of the join data that the client wants next.
    pub chunk: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HeldLevel {
    pub hash: u64,
    /// Whether the client brought it, and will join no server that has another.
    pub is_required: bool,
}

impl Hello {
    pub fn write(&self, w: &mut BitWriter) {
        Packet::Greeting.write(w);
        w.bits(PROTOCOL_VERSION, 14);
        w.wide(self.sent_micros);
        w.maybe(self.content_hash, |w, hash| w.bits(hash, 64));
        w.maybe(self.level, |w, level| {
            w.bits(level.hash, 64);
            w.bits(level.is_required.into(), 1);
        });
        w.maybe(self.chunk, |w, chunk| w.small(chunk));
    }

    /// `None` for a hello of another protocol version. Every version starts with its number, and
    /// nothing after that is read.
    pub fn read(r: &mut BitReader<'_>) -> Decoded<Option<Self>> {
        if r.bits(14)? != PROTOCOL_VERSION {
            return Ok(None);
        }
        Ok(Some(Self {
            sent_micros: r.wide()?,
            content_hash: r.maybe(|r| r.bits(64))?,
            level: r.maybe(|r| {
                Ok(HeldLevel {
                    hash: r.bits(64)?,
                    is_required: r.bits(1)? == 1,
                })
            })?,
            chunk: r.maybe(BitReader::small)?,
        }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Welcome {
    pub epoch: Epoch,
    /// The epoch that began this scene. When it changes, all that is pending is void.
    pub scene: Epoch,
    /// The hello's `sent_micros`, unless this answers inputs of an old epoch.
    pub echo: Option<u64>,
    /// The server's time, in [`CLOCK_STEPS`].
    pub time: u64,
    pub unit: Option<UnitId>,
    /// Whether the client has a camera in place of a unit.
    pub observes: bool,
    /// The first entry of the reliable stream that the server still holds.
    pub stream: u64,
}

impl Welcome {
    pub fn write(&self, w: &mut BitWriter) {
        Packet::Greeting.write(w);
        self.epoch.write(w);
        self.scene.write(w);
        w.maybe(self.echo, BitWriter::wide);
        w.wide(self.time);
        SlotBits::ALL.write(w, self.unit);
        w.flag(self.observes);
        w.wide(self.stream);
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(Self {
            epoch: Epoch::read(r)?,
            scene: Epoch::read(r)?,
            echo: r.maybe(BitReader::wide)?,
            time: within(r.wide()?, ..1 << 50)?,
            unit: SlotBits::ALL.read(r)?,
            observes: r.flag()?,
            stream: within(r.wide()?, ..1 << 60)?,
        })
    }
}

/// The header of one piece of the join data. The bytes follow it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub epoch: Epoch,
    pub total_bytes: usize,
    pub index: u32,
}

impl Chunk {
    /// Where its bytes lie in the join data; `None` if it starts past the end.
    pub fn range(&self) -> Option<Range<usize>> {
        let start = (self.index as usize).checked_mul(CHUNK_BYTES)?;
        (start < self.total_bytes).then(|| start..self.total_bytes.min(start + CHUNK_BYTES))
    }

    pub fn write(&self, w: &mut BitWriter) {
        Packet::Chunk.write(w);
        self.epoch.write(w);
        w.wide(self.total_bytes as u64);
        w.small(self.index);
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(Self {
            epoch: Epoch::read(r)?,
            total_bytes: within(r.wide()?, ..=DOWNLOAD_BYTES_MAX as u64)? as usize,
            index: r.small()?,
        })
    }
}

/// A goodbye is never acknowledged, so it is sent this many times.
pub(crate) const GOODBYES: u8 = 5;

/// In the order of their numbers on the wire, which no version may change.
const REASONS: [DisconnectReason; 11] = [
    DisconnectReason::Left,
    DisconnectReason::TimedOut,
    DisconnectReason::ProtocolMismatch,
    DisconnectReason::ContentMismatch,
    DisconnectReason::Malformed,
    DisconnectReason::Flooding,
    DisconnectReason::Backlog,
    DisconnectReason::Full,
    DisconnectReason::Kicked,
    DisconnectReason::Shutdown,
    DisconnectReason::LevelMismatch,
];
/// Keeps a stray datagram from reading as a goodbye.
const GOODBYE_MAGIC: u64 = u32::from_le_bytes(*b"bye!") as u64;

pub(crate) fn write_goodbye(w: &mut BitWriter, reason: DisconnectReason) {
    Packet::Goodbye.write(w);
    w.bits(
        REASONS.iter().position(|it| *it == reason).unwrap_or(0) as u64,
        6,
    );
    w.bits(GOODBYE_MAGIC, 32);
}

/// A reason from a later version reads as [`DisconnectReason::Kicked`].
pub(crate) fn read_goodbye(r: &mut BitReader<'_>) -> Decoded<DisconnectReason> {
    let reason = REASONS.get(r.bits(6)? as usize).copied();
    within(r.bits(32)?, GOODBYE_MAGIC..=GOODBYE_MAGIC)?;
    Ok(reason.unwrap_or(DisconnectReason::Kicked))
}
