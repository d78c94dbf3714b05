//! Joining and leaving.
//!
//! A client repeats its hello until it has all that it needs, and the server answers each one, so
//! the server keeps no timers for a handshake.

use std::time::Duration;

use super::bits::{Reader, Writer};
use super::{Epoch, PROTOCOL_VERSION, Packet, SlotBits};
use crate::limits::{DOWNLOAD_BYTES_MAX, WALLS_MAX};
use crate::net::DisconnectReason;
use crate::space::{Vec3, Wall};
use crate::state::ids::UnitId;
use crate::state::settings::Settings;

pub(crate) const CHUNK_BYTES: usize = 1_024;
/// How many chunks answer one hello: about 120 kB a second.
pub(crate) const CHUNKS_PER_HELLO: u32 = 4;
/// Parts of a tick in a time that a welcome gives.
pub(crate) const CLOCK_STEPS: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hello {
    /// The client's own clock, for the welcome to echo.
    pub sent_micros: u64,
    /// Of the pack that it brought.
    pub content_hash: Option<u64>,
    /// The first chunk that it wants next.
    pub chunk: Option<u32>,
}

impl Hello {
    pub fn write(&self, w: &mut Writer) {
        Packet::Greeting.write(w);
        w.bits(PROTOCOL_VERSION, 14);
        w.wide(self.sent_micros);
        if w.flag(self.content_hash.is_some()) {
            w.bits(self.content_hash.unwrap_or(0), 64);
        }
        if w.flag(self.chunk.is_some()) {
            w.small(self.chunk.unwrap_or(0));
        }
    }

    /// The version comes first in every version, and nothing after another one is read.
    pub fn read(r: &mut Reader<'_>) -> Option<Result<Self, DisconnectReason>> {
        if r.bits(14)? != PROTOCOL_VERSION {
            return Some(Err(DisconnectReason::ProtocolMismatch));
        }
        Some(Ok(Self {
            sent_micros: r.wide()?,
            content_hash: r.maybe(|r| r.bits(64))?,
            chunk: r.maybe(Reader::small)?,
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
    pub fn write(&self, w: &mut Writer) {
        Packet::Greeting.write(w);
        self.epoch.write(w);
        self.scene.write(w);
        if w.flag(self.echo.is_some()) {
            w.wide(self.echo.unwrap_or(0));
        }
        w.wide(self.time);
        SlotBits::ALL.write(w, self.unit);
        w.wide(self.stream);
    }

    pub fn read(r: &mut Reader<'_>) -> Option<Self> {
        Some(Self {
            epoch: Epoch::read(r)?,
            scene: Epoch::read(r)?,
            echo: r.maybe(Reader::wide)?,
            time: r.wide().filter(|time| *time < 1 << 50)?,
            unit: SlotBits::ALL.read(r)?,
            stream: r.wide().filter(|stream| *stream < 1 << 60)?,
        })
    }
}

/// A piece of a briefing. Its bytes follow the header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chunk {
    pub epoch: Epoch,
    pub total_bytes: usize,
    pub index: u32,
}

impl Chunk {
    /// Where its bytes lie in the briefing.
    pub fn range(&self) -> Option<std::ops::Range<usize>> {
        let start = (self.index as usize).checked_mul(CHUNK_BYTES)?;
        (start < self.total_bytes).then(|| start..self.total_bytes.min(start + CHUNK_BYTES))
    }

    pub fn write(&self, w: &mut Writer) {
        Packet::Chunk.write(w);
        self.epoch.write(w);
        w.wide(self.total_bytes as u64);
        w.small(self.index);
    }

    pub fn read(r: &mut Reader<'_>) -> Option<Self> {
        Some(Self {
            epoch: Epoch::read(r)?,
            total_bytes: r.wide().filter(|it| *it <= DOWNLOAD_BYTES_MAX as u64)? as usize,
            index: r.small()?,
        })
    }
}

/// What a client must have before it can play: the settings without their secret, then the content
/// as TOML for a client that needs it.
pub(crate) struct Briefing {
    pub bytes: Vec<u8>,
    pub settings_bytes: usize,
}

impl Briefing {
    pub fn new(settings: &Settings, toml: &str) -> Self {
        let mut w = Writer::default();
        w.small(settings.tick_rate);
        w.wide(settings.max_rewind.as_nanos() as u64);
        w.wide(settings.input_buffer.as_nanos() as u64);
        w.float(settings.interest.min(f32::MAX));
        w.flag(settings.size.is_some());
        settings
            .size
            .into_iter()
            .flatten()
            .for_each(|side| w.float(side));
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
    pub fn read(bytes: &[u8]) -> Option<(Settings, Option<&str>)> {
        let r = &mut Reader::new(bytes);
        let mut settings = Settings::new([0; 32]);
        settings.tick_rate = r.small()?;
        settings.max_rewind = Duration::from_nanos(r.wide()?);
        settings.input_buffer = Duration::from_nanos(r.wide()?);
        settings.interest = r.float()?;
        settings.size = r.maybe(|r| Some([r.float()?, r.float()?]))?;
        for _ in 0..r.small::<usize>().filter(|count| *count <= WALLS_MAX)? {
            let mut corner = || Some(Vec3::new(r.float()?, r.float()?, r.float()?));
            settings.walls.push(Wall::new(corner()?, corner()?));
        }
        let toml = str::from_utf8(r.rest()).ok()?;
        Some((settings, Some(toml).filter(|toml| !toml.is_empty())))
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
const FAREWELL: u64 = u32::from_le_bytes(*b"bye!") as u64;

pub(crate) fn write_goodbye(w: &mut Writer, reason: DisconnectReason) {
    Packet::Goodbye.write(w);
    w.bits(
        REASONS.iter().position(|it| *it == reason).unwrap_or(0) as u64,
        6,
    );
    w.bits(FAREWELL, 32);
}

/// A reason from a later version reads as [`DisconnectReason::Kicked`].
pub(crate) fn read_goodbye(r: &mut Reader<'_>) -> Option<DisconnectReason> {
    let reason = REASONS.get(r.bits(6)? as usize).copied();
    (r.bits(32)? == FAREWELL).then_some(reason.unwrap_or(DisconnectReason::Kicked))
}
