//! Joining and leaving.
//!
//! A client repeats its hello until it has all that it needs, and the server answers each one, so
//! the server keeps no timers for a handshake.

use std::time::Duration;

use super::bits::{BitReader, BitWriter};
use super::values::SlotBits;
use super::{Decoded, Epoch, Malformed, PROTOCOL_VERSION, Packet, within};
use crate::limits::{DOWNLOAD_BYTES_MAX, WALLS_MAX};
use crate::net::DisconnectReason;
use crate::space::{Vec3, Wall};
use crate::state::ids::UnitId;
use crate::state::settings::Settings;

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
    /// The first chunk of the join data that the client wants next.
    pub chunk: Option<u32>,
}

impl Hello {
    pub fn write(&self, w: &mut BitWriter) {
        Packet::Greeting.write(w);
        w.bits(PROTOCOL_VERSION, 14);
        w.wide(self.sent_micros);
        w.maybe(self.content_hash, |w, hash| w.bits(hash, 64));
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
        w.wide(self.stream);
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(Self {
            epoch: Epoch::read(r)?,
            scene: Epoch::read(r)?,
            echo: r.maybe(BitReader::wide)?,
            time: within(r.wide()?, ..1 << 50)?,
            unit: SlotBits::ALL.read(r)?,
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
    pub fn range(&self) -> Option<std::ops::Range<usize>> {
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

/// What a client must have before it can play: the settings without their secret, then the content
/// as TOML for a client that needs it.
pub(crate) struct JoinData {
    pub bytes: Vec<u8>,
    pub settings_bytes: usize,
}

impl JoinData {
    pub fn new(settings: &Settings, toml: &str) -> Self {
        let mut w = BitWriter::default();
        w.small(settings.tick_rate);
        w.wide(settings.max_rewind.as_nanos() as u64);
        w.wide(settings.input_buffer.as_nanos() as u64);
        w.float(settings.interest.min(f32::MAX));
        w.maybe(settings.size, |w, size| {
            size.into_iter().for_each(|side| w.float(side))
        });
        w.small(settings.walls.len() as u64);
        let corners = settings.walls.iter().flat_map(|wall| [wall.min, wall.max]);
        corners
            .flat_map(<[f32; 3]>::from)
            .for_each(|axis| w.float(axis));
        let mut bytes = Vec::new();
        w.write_bytes(&mut bytes);
        let settings_bytes = bytes.len();
        bytes.extend(toml.as_bytes());
        Self {
            bytes,
            settings_bytes,
        }
    }

    /// The settings are not yet checked. The TOML is `None` if it was left out.
    pub fn read(bytes: &[u8]) -> Decoded<(Settings, Option<&str>)> {
        let r = &mut BitReader::new(bytes);
        let mut settings = Settings::new([0; 32]);
        settings.tick_rate = r.small()?;
        settings.max_rewind = Duration::from_nanos(r.wide()?);
        settings.input_buffer = Duration::from_nanos(r.wide()?);
        settings.interest = r.float()?;
        settings.size = r.maybe(|r| Ok([r.float()?, r.float()?]))?;
        for _ in 0..within(r.small()?, ..=WALLS_MAX)? {
            let mut corner = || Decoded::Ok(Vec3::new(r.float()?, r.float()?, r.float()?));
            settings.walls.push(Wall::new(corner()?, corner()?));
        }
        let toml = str::from_utf8(r.rest()).map_err(|_| Malformed::JoinData)?;
        Ok((settings, Some(toml).filter(|toml| !toml.is_empty())))
    }
}

/// A goodbye is never acknowledged, so it is sent this many times.
pub(crate) const GOODBYES: u8 = 5;

/// In the order of their numbers on the wire, which no version may change.
const REASONS: [DisconnectReason; 10] = [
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
