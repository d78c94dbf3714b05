//! The wire format. Each file writes and reads one part of it, and every read treats its bytes as
//! untrusted.

pub(crate) mod bits;
pub(crate) mod fragments;
pub(crate) mod handshake;
pub(crate) mod inputs;
pub(crate) mod objects;
pub(crate) mod owned;
pub(crate) mod reports;
pub(crate) mod snapshot;
pub(crate) mod units;

use bits::{Reader, Writer};

use crate::rules::Rules;
use crate::rules::table::Definition;
use crate::space::Vec3;
use crate::state::history::{dequantise, quantise};
use crate::state::ids::UnitId;

/// Raised with any change to the format, or to what a step does with the same state and inputs.
pub(crate) const PROTOCOL_VERSION: u64 = 2;
/// Ticks travel as their low bits.
pub(crate) const TICK_BITS: u32 = 16;
/// Places in the reliable stream do too. The backlog's bound is well inside half this range.
pub(crate) const SEQUENCE_BITS: u32 = 19;

/// The first two bits of a datagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Packet {
    /// A hello from a client, or a welcome from the server.
    Greeting,
    /// Inputs from a client, or a snapshot from the server.
    Tick,
    Goodbye,
    /// From the server only.
    Chunk,
}

impl Packet {
    /// Starts a datagram.
    pub fn write(self, w: &mut Writer) {
        w.clear();
        w.bits(self as u64, 2);
    }

    pub fn read(r: &mut Reader<'_>) -> Option<Self> {
        Some([Self::Greeting, Self::Tick, Self::Goodbye, Self::Chunk][r.bits(2)? as usize])
    }
}

/// Counts the changes of content, scene or unit on one connection. A datagram of another epoch has
/// ids that mean something else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Epoch(pub u8);

impl Epoch {
    pub fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }

    pub fn is_after(self, other: Self) -> bool {
        self.0.wrapping_sub(other.0) as i8 > 0
    }

    pub fn write(self, w: &mut Writer) {
        w.bits(self.0.into(), 8);
    }

    pub fn read(r: &mut Reader<'_>) -> Option<Self> {
        Some(Self(r.bits(8)? as u8))
    }
}

/// The width of a unit's slot, which is as many bits as the world has needed so far.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotBits(pub u32);

impl SlotBits {
    pub const ALL: Self = Self(16);

    pub fn write(self, w: &mut Writer, unit: Option<UnitId>) {
        let unit = unit.filter(|id| *id != UnitId::UNKNOWN && id.generation() > 0);
        w.flag(unit.is_some());
        if let Some(id) = unit {
            w.bits(id.slot() as u64, self.0);
            w.small(id.generation() - 1);
        }
    }

    pub fn read(self, r: &mut Reader<'_>) -> Option<Option<UnitId>> {
        r.maybe(|r| {
            let slot = r.bits(self.0)? as u16;
            Some(UnitId::new(slot, r.small::<u16>()?.checked_add(1)?))
        })
    }
}

pub(crate) fn write_definition(w: &mut Writer, id: impl Definition) {
    w.code(id.index() as u64, 1);
}

pub(crate) fn read_definition<I: Definition>(r: &mut Reader<'_>, rules: &Rules) -> Option<I> {
    let index = r.code(1)?;
    (index < rules.all::<I>().len() as u64).then(|| I::from_index(index as u16))
}

/// A grid of `steps` to the metre, coded for offsets of about `2^order` steps over the ground.
#[derive(Clone, Copy)]
pub(crate) struct Lattice {
    pub steps: f32,
    pub order: u32,
}

impl Lattice {
    pub fn write(self, w: &mut Writer, vector: Vec3) {
        self.write_steps(w, quantise(vector, self.steps));
    }

    pub fn read(self, r: &mut Reader<'_>) -> Option<Vec3> {
        Some(dequantise(self.read_steps(r)?, self.steps).bounded())
    }

    #[inline]
    pub fn write_steps(self, w: &mut Writer, [x, y, z]: [i32; 3]) {
        w.signed(x, self.order);
        w.signed(z, self.order);
        if w.flag(y != 0) {
            w.signed(y, self.order.min(6));
        }
    }

    #[inline]
    pub fn read_steps(self, r: &mut Reader<'_>) -> Option<[i32; 3]> {
        let (x, z) = (r.signed(self.order)?, r.signed(self.order)?);
        Some([x, r.maybe(|r| r.signed(self.order.min(6)))?.unwrap_or(0), z])
    }
}

pub(crate) fn difference(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| a[axis].wrapping_sub(b[axis]))
}

pub(crate) fn sum(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| a[axis].wrapping_add(b[axis]))
}

/// To a third of a degree.
pub(crate) fn write_direction(w: &mut Writer, direction: Vec3) {
    let turns = direction.yaw() / std::f32::consts::TAU;
    w.bits((turns * 1024.0 + 1024.5) as u64, 10);
    w.signed((direction.y * 255.0) as i32, 0);
}

pub(crate) fn read_direction(r: &mut Reader<'_>) -> Option<Vec3> {
    let level = Vec3::from_yaw(r.bits(10)? as f32 * (std::f32::consts::TAU / 1024.0));
    let y = (r.signed(0)? as f32 / 255.0).clamp(-1.0, 1.0);
    Some(level * (1.0 - y * y).sqrt() + Vec3::Y * y)
}
