//! What a host action can do to a unit.

use foreshock::Deeds;

use crate::arguments::check_reserved;
use crate::status::{Error, Result};
use crate::values::{FsId, FsUnitId, id_in, optional_id_in, unit_in};

/// What a deed does, and which fields of `FsDeed` it reads.
pub type FsDeedType = u32;
/// Deals `amount` of the damage type `id` (0: untyped).
pub const FS_DEED_DAMAGE: FsDeedType = 1;
/// Heals `amount`, of the damage type `id` (0: untyped).
pub const FS_DEED_HEAL: FsDeedType = 2;
/// Applies `stacks` (0: one) of the effect `id`.
pub const FS_DEED_APPLY: FsDeedType = 3;
/// Removes the effect `id`.
pub const FS_DEED_REMOVE: FsDeedType = 4;
/// Adds `amount`, which may be negative, to the resource `id`.
pub const FS_DEED_GAIN: FsDeedType = 5;

/// Something that an action does to a unit, in the name of its step's source.
#[repr(C)]
pub struct FsDeed {
    pub deed_type: FsDeedType,
    pub id: FsId,
    pub unit: FsUnitId,
    pub amount: f64,
    pub stacks: u32,
    pub reserved: [u64; 4],
}

/// [`Deeds`] without its lifetime.
pub(crate) trait DeedSink {
    fn push(&mut self, deed: &FsDeed) -> Result;
}

impl DeedSink for Deeds<'_> {
    fn push(&mut self, deed: &FsDeed) -> Result {
        check_reserved(&deed.reserved, "FsDeed")?;
        let (unit, id, amount) = (unit_in(deed.unit)?, deed.id, deed.amount);
        match deed.deed_type {
            FS_DEED_DAMAGE => self.damage(unit, amount, optional_id_in(id)?),
            FS_DEED_HEAL => self.heal(unit, amount, optional_id_in(id)?),
            FS_DEED_APPLY => self.apply(unit, id_in(id)?, deed.stacks.max(1)),
            FS_DEED_REMOVE => self.remove(unit, id_in(id)?),
            FS_DEED_GAIN => self.gain(unit, id_in(id)?, amount),
            other => return Err(Error::unknown_constant("FsDeedType", other)),
        }
        Ok(())
    }
}
