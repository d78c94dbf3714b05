//! The wire format, which `docs/wire.md` specifies. Each file writes and reads one part of it, and
//! every read treats its bytes as untrusted.

pub(super) mod bits;
mod error;
pub(super) mod fragments;
pub(super) mod handshake;
pub(super) mod inputs;
pub(crate) mod join_data;
pub(super) mod messages;
pub(super) mod receipt;
pub(super) mod reports;
pub(super) mod snapshot;
pub(super) mod values;

use bits::{BitReader, BitWriter};
pub use error::Malformed;
pub(super) use error::{Decoded, narrow, within};

/// Raise it with any change to the format, or to what a step does with the same state and inputs.
const PROTOCOL_VERSION: u64 = 3;
/// A tick travels as this many of its low bits.
const TICK_BITS: u32 = 16;
/// So does a sequence number of the reliable stream. The longest backlog is well inside half of
/// this range.
pub(super) const SEQUENCE_BITS: u32 = 19;

/// The first two or three bits of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packet {
    /// A hello from a client, or a welcome from the server.
    Greeting,
    /// Inputs from a client, or a snapshot from the server.
    Tick,
    Goodbye,
    /// From the server only.
    Chunk,
    Messages,
}

impl Packet {
    /// Starts a datagram.
    pub fn write(self, w: &mut BitWriter) {
        w.clear();
        match self {
            Self::Messages => w.bits(0b111, 3),
            Self::Chunk => w.bits(0b011, 3),
            _ => w.bits(self as u64, 2),
        }
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        Ok(match r.bits(2)? {
            3 if r.flag()? => Self::Messages,
            kind => [Self::Greeting, Self::Tick, Self::Goodbye, Self::Chunk][kind as usize],
        })
    }
}

/// Counts a connection's trips through the handshake. The ids in a datagram of another epoch may
/// belong to other content or another scene, so it is not read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Epoch(pub u8);

impl Epoch {
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub fn is_after(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) as i8 > 0
    }

    pub fn write(self, w: &mut BitWriter) {
        w.small(self.0);
    }

    pub fn read(r: &mut BitReader<'_>) -> Decoded<Self> {
        r.small().map(Self)
    }
}
