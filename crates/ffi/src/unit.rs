//! Reading units, with their stats and effects.

use std::mem::MaybeUninit;

use foreshock::{CastView, EffectView, UnitView};

use crate::arguments::Buffer;
use crate::context::{FsContext, answer, guard};
use crate::rules::{FS_TABLE_RESOURCE, FS_TABLE_STAT, FS_TABLE_TAG, FsTable, defined};
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsHandle, FsId, FsUnitId, FsVec3, id_out, seconds_out, unit_in, unit_out};

/// One unit, living or dead.
#[repr(C)]
pub struct FsUnit {
    pub id: FsUnitId,
    pub unit_type: FsId,
    pub team: u32,
    pub health: f64,
    pub max_health: f64,
    /// Infinite unless it is dead and will respawn.
    pub respawn_in: f64,
    /// Where its feet are.
    pub position: FsVec3,
    /// The point to aim at.
    pub centre: FsVec3,
    /// Where its shots start.
    pub muzzle: FsVec3,
    /// A level direction of length 1.
    pub facing: FsVec3,
    /// The velocity of a push or dash under way, for a game that poses the unit itself.
    pub shove: FsVec3,
    pub radius: f32,
    pub height: f32,
    /// The ability that it is casting or channelling, of those that name no `lane`.
    pub casting: FsId,
    /// From 0 to 1: of the cast time, the charge or the channel.
    pub cast_progress: f32,
    pub is_channelling: bool,
    pub is_alive: bool,
    /// Whether its enemies are kept from seeing it.
    pub is_hidden: bool,
    pub can_move: bool,
    /// The unit that summoned it, which may have left since.
    pub owner: FsUnitId,
    /// The bot of its type, which plays it on each tick for which nobody else does.
    pub bot: FsId,
    pub reserved: [u64; 2],
}

/// A cast bar.
#[repr(C)]
pub struct FsCast {
    pub ability: FsId,
    /// From 0 to 1: of the cast time, the charge or the channel.
    pub progress: f32,
    pub is_channelling: bool,
    pub reserved: [u64; 2],
}

/// One effect on a unit.
#[repr(C)]
pub struct FsEffect {
    /// The same for as long as it lasts.
    pub id: u64,
    /// A client knows the source only of its own.
    pub source: FsUnitId,
    pub effect_type: FsId,
    pub stacks: u32,
    /// Infinite for one that lasts until it is removed.
    pub time_left: f64,
    /// What is left of its shield.
    pub absorb: f64,
    /// Whether a stronger effect of its `group` acts in its place.
    pub is_suppressed: bool,
    pub reserved: [u64; 2],
}

impl From<UnitView<'_>> for FsUnit {
    fn from(unit: UnitView<'_>) -> Self {
        let cast = unit.cast();
        Self {
            id: unit_out(unit.id()),
            unit_type: id_out(unit.unit_type()),
            team: unit.team().0,
            health: unit.health(),
            max_health: unit.max_health(),
            respawn_in: seconds_out(unit.respawn_in()),
            position: unit.position().into(),
            centre: unit.centre().into(),
            muzzle: unit.muzzle().into(),
            facing: unit.facing().into(),
            shove: unit.shove().unwrap_or_default().into(),
            radius: unit.radius(),
            height: unit.height(),
            casting: cast.map_or(0, |cast| id_out(cast.ability)),
            cast_progress: cast.map_or(0.0, |cast| cast.progress),
            is_channelling: cast.is_some_and(|cast| cast.channelling),
            is_alive: unit.is_alive(),
            is_hidden: unit.is_hidden(),
            can_move: unit.can_move(),
            owner: unit_out(unit.owner()),
            bot: unit.bot().map_or(0, id_out),
            reserved: [0; _],
        }
    }
}

impl From<EffectView> for FsEffect {
    fn from(effect: EffectView) -> Self {
        Self {
            id: effect.id.0,
            source: unit_out(effect.source),
            effect_type: id_out(effect.effect_type),
            stacks: effect.stacks,
            time_left: seconds_out(effect.time_left),
            absorb: effect.absorb,
            is_suppressed: effect.suppressed,
            reserved: [0; _],
        }
    }
}

impl From<CastView> for FsCast {
    fn from(cast: CastView) -> Self {
        Self {
            ability: id_out(cast.ability),
            progress: cast.progress,
            is_channelling: cast.channelling,
            reserved: [0; _],
        }
    }
}

impl FsContext {
    pub(crate) fn with_unit<R>(
        &self,
        view: FsHandle,
        unit: FsUnitId,
        body: impl FnOnce(UnitView<'_>, &foreshock::Rules) -> Result<R>,
    ) -> Result<R> {
        self.with_view(view, |view| {
            let unit = view.unit(unit_in(unit)?).ok_or_else(Error::no_unit)?;
            body(unit, view.rules())
        })
    }
}

/// Lists every unit, in no lasting order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_units(
    context: Option<&FsContext>,
    view: FsHandle,
    items: *mut FsUnit,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_view(view, |view| buffer.list(view.units().map(FsUnit::from)))
    })
}

/// One unit. `FS_NOT_FOUND` if it has left or, on a client, is out of sight.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_unit(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    out: Option<&mut MaybeUninit<FsUnit>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, _| Ok(unit.into()))
    })
}

/// A unit's stat after modifiers, its resource, or 1 if it has a tag and 0 if not. One that a
/// client is not told of is 0: see `fs_view_knows`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_amount(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    table: FsTable,
    id: FsId,
    out: Option<&mut MaybeUninit<f64>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, rules| match table {
            FS_TABLE_STAT => Ok(unit.stat(defined(rules, id)?)),
            FS_TABLE_RESOURCE => Ok(unit.resource(defined(rules, id)?)),
            FS_TABLE_TAG => Ok(u8::from(unit.has_tag(defined(rules, id)?)).into()),
            other => Err(Error::unknown_constant("FsTable", other)),
        })
    })
}

/// Whether the view has the stat, resource or tag that `fs_view_amount` would give. Of other units,
/// a client has health, tags, what it predicts with and what the pack marks `visible`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_knows(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    table: FsTable,
    id: FsId,
    out: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, rules| match table {
            FS_TABLE_STAT => Ok(unit.known_stat(defined(rules, id)?).is_some()),
            FS_TABLE_RESOURCE => Ok(unit.known_resource(defined(rules, id)?).is_some()),
            FS_TABLE_TAG => defined::<foreshock::TagId>(rules, id).map(|_| true),
            other => Err(Error::unknown_constant("FsTable", other)),
        })
    })
}

/// Lists a unit's effects, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_effects(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    items: *mut FsEffect,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_unit(view, unit, |unit, _| {
            buffer.list(unit.effects().map(FsEffect::from))
        })
    })
}

/// Lists a unit's casts and channels under way, in all lanes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_casts(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    items: *mut FsCast,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_unit(view, unit, |unit, _| {
            buffer.list(unit.casts().map(FsCast::from))
        })
    })
}
