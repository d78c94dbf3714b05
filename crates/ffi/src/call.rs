//! What a host action, condition or selector is told, and what it can do.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::event::Stream;
use foreshock::{Call, Deeds, UnitId, View};

use crate::arguments::{required, unreserved};
use crate::context::{FsContext, FsHandle, answer, guard};
use crate::motion::Mover;
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsId, FsUnitId, FsValues, FsVec3, id_in, optional_id_in, unit_in, unit_out};

/// A use of one of the names in a pack's `[host]` table.
#[repr(C)]
pub struct FsCall {
    /// For the `fs_call`, `fs_view` and `fs_rules` functions, until the callback returns. In its view,
    /// others are where the acting player saw them.
    pub handle: FsHandle,
    pub name: *const c_char,
    /// Whom the step acts for.
    pub source: FsUnitId,
    /// The step's `to`, else its `target`.
    pub target: FsUnitId,
    pub point: FsVec3,
    pub has_point: bool,
    /// True on a client, which may run the call several times and be wrong about it. Leave loot and
    /// the like to the server.
    pub is_prediction: bool,
    pub values: FsValues,
    pub reserved: [u64; 4],
}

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

/// A callback under way. The trait objects hide the engine's own lifetimes, so one is left.
pub(crate) enum Visit<'a> {
    Action(&'a dyn Asked, &'a mut dyn Doer),
    Condition(&'a dyn Asked),
    Selector(&'a dyn Asked, &'a mut Vec<UnitId>),
    Mover(&'a mut dyn Mover),
}

impl Visit<'_> {
    pub fn call(&self) -> Result<&dyn Asked> {
        match self {
            Self::Action(call, _) | Self::Condition(call) | Self::Selector(call, _) => Ok(*call),
            Self::Mover(_) => Err(Error::wrong_handle("an action, condition or selector")),
        }
    }
}

pub(crate) trait Asked {
    fn view(&self) -> View<'_>;
    fn rng(&self) -> &Stream;
}

impl Asked for Call<'_> {
    fn view(&self) -> View<'_> {
        self.view()
    }

    fn rng(&self) -> &Stream {
        self.rng()
    }
}

pub(crate) trait Doer {
    fn push(&mut self, deed: &FsDeed) -> Result;
}

impl Doer for Deeds<'_> {
    fn push(&mut self, deed: &FsDeed) -> Result {
        unreserved(&deed.reserved, "FsDeed")?;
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

impl FsCall {
    pub(crate) fn new(context: &FsContext, handle: FsHandle, call: &Call<'_>) -> Self {
        let point = call.point();
        Self {
            handle,
            name: context.intern(call.name()),
            source: unit_out(call.source()),
            target: unit_out(call.target()),
            point: point.unwrap_or_default().into(),
            has_point: point.is_some(),
            is_prediction: call.is_prediction(),
            values: FsValues::new(context, call.values()),
            reserved: [0; _],
        }
    }
}

/// Adds a deed to an action. Deeds run in order when it returns, as the verbs of the same names
/// would.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_deed(
    context: Option<&FsContext>,
    call: FsHandle,
    deed: Option<&FsDeed>,
) -> FsStatus {
    guard(context, |context| {
        context.with_visit(call, |visit| match visit {
            Visit::Action(_, deeds) => deeds.push(required(deed, "deed")?),
            _ => Err(Error::wrong_handle("an action")),
        })
    })
}

/// Adds a unit to what a selector found. The step's `who`, `where`, `pick` and `max` then apply.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_select(
    context: Option<&FsContext>,
    call: FsHandle,
    unit: FsUnitId,
) -> FsStatus {
    guard(context, |context| {
        context.with_visit(call, |visit| match visit {
            Visit::Selector(_, found) => unit_in(unit).map(|unit| found.push(unit)),
            _ => Err(Error::wrong_handle("a selector")),
        })
    })
}

/// Draws a number from 0 up to, but not including, 1. Client and server draw the same.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_random(
    context: Option<&FsContext>,
    call: FsHandle,
    out: Option<&mut MaybeUninit<f64>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_visit(call, |visit| Ok(visit.call()?.rng().double()))
    })
}
