//! The codes for ids, vectors and directions that several messages share.

use super::bits::{BitReader, BitWriter, golomb};
use super::{Decoded, Malformed};
use crate::rules::Rules;
use crate::rules::table::Definition;
use crate::space::Vec3;
use crate::state::history::{dequantise, quantise};
use crate::state::ids::UnitId;

/// How many bits a unit's slot takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotBits(pub u32);

impl SlotBits {
    pub const ALL: Self = Self(16);

    /// As many as a world needs that has used this many slots.
    pub fn for_slots(slots: usize) -> Self {
        Self((slots.saturating_sub(1) | 1).ilog2() + 1)
    }

    pub fn write(self, w: &mut BitWriter, unit: Option<UnitId>) {
        let unit = unit.filter(|id| *id != UnitId::UNKNOWN && id.generation() > 0);
        let Some(id) = unit else {
            return w.exact(0, 1);
        };
        let slot = id.slot() as u64 & ((1 << self.0) - 1);
        let (generation, bits) = golomb((id.generation() - 1).into(), 0);
        w.exact((generation << self.0 | slot) << 1 | 1, 1 + self.0 + bits);
    }

    pub fn read(self, r: &mut BitReader<'_>) -> Decoded<Option<UnitId>> {
        r.maybe(|r| Ok(UnitId::new(r.bits(self.0)? as u16, r.positive()?)))
    }
}

pub(crate) fn write_definition(w: &mut BitWriter, id: impl Definition) {
    w.code(id.index() as u64, 1);
}

pub(crate) fn read_definition<I: Definition>(r: &mut BitReader<'_>, rules: &Rules) -> Decoded<I> {
    let index = r.code(1)?;
    match index < rules.all::<I>().len() as u64 {
        true => Ok(I::from_index(index as u16)),
        false => Err(Malformed::UnknownDefinition),
    }
}

/// Rounds vectors to a grid of `steps` to the metre. Its code is shortest for horizontal offsets of
/// up to `2^order` steps.
#[derive(Clone, Copy)]
pub(crate) struct Quantiser {
    pub steps: f32,
    pub order: u32,
}

impl Quantiser {
    pub fn write(self, w: &mut BitWriter, vector: Vec3) {
        self.write_steps(w, quantise(vector, self.steps));
    }

    pub fn read(self, r: &mut BitReader<'_>) -> Decoded<Vec3> {
        Ok(dequantise(self.read_steps(r)?, self.steps).bounded())
    }

    #[inline]
    pub fn write_steps(self, w: &mut BitWriter, [x, y, z]: [i32; 3]) {
        w.signed(x, self.order);
        w.signed(z, self.order);
        if w.flag(y != 0) {
            w.signed(y, self.order.min(6));
        }
    }

    #[inline]
    pub fn read_steps(self, r: &mut BitReader<'_>) -> Decoded<[i32; 3]> {
        let (x, z) = (r.signed(self.order)?, r.signed(self.order)?);
        Ok([x, r.maybe(|r| r.signed(self.order.min(6)))?.unwrap_or(0), z])
    }
}

/// Writes a vector without rounding it.
pub(crate) fn write_exact(w: &mut BitWriter, vector: Vec3) {
    for axis in <[f32; 3]>::from(vector) {
        w.maybe((axis != 0.0).then_some(axis), BitWriter::float);
    }
}

pub(crate) fn read_exact(r: &mut BitReader<'_>) -> Decoded<Vec3> {
    let mut axis = || Decoded::Ok(r.maybe(BitReader::float)?.unwrap_or(0.0));
    Ok(Vec3::new(axis()?, axis()?, axis()?).bounded())
}

pub(crate) fn difference(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| a[axis].wrapping_sub(b[axis]))
}

pub(crate) fn sum(a: [i32; 3], b: [i32; 3]) -> [i32; 3] {
    [0, 1, 2].map(|axis| a[axis].wrapping_add(b[axis]))
}

/// Writes a direction of length 1, to a third of a degree.
pub(crate) fn write_direction(w: &mut BitWriter, direction: Vec3) {
    let turns = direction.yaw() / std::f32::consts::TAU;
    w.bits((turns * 1024.0 + 1024.5) as u64, 10);
    w.signed((direction.y * 255.0) as i32, 0);
}

pub(crate) fn read_direction(r: &mut BitReader<'_>) -> Decoded<Vec3> {
    let level = Vec3::from_yaw(r.bits(10)? as f32 * (std::f32::consts::TAU / 1024.0));
    let y = (r.signed(0)? as f32 / 255.0).clamp(-1.0, 1.0);
    Ok(level * (1.0 - y * y).sqrt() + Vec3::Y * y)
}
