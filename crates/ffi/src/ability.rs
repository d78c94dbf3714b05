//! What an ability bar asks.

use std::mem::MaybeUninit;
use std::ops::RangeInclusive;

use foreshock::{AbilityId, AbilityView, Aim, Refusal};

use crate::arguments::Buffer;
use crate::command::FsAmount;
use crate::context::{FsContext, answer, guard};
use crate::input::{FsInput, input_in};
use crate::rules::defined;
use crate::status::{Error, FsStatus};
use crate::values::{FsHandle, FsId, FsUnitId, id_out, optional_unit_in};

/// How an ability is aimed.
pub type FsAim = u32;
pub const FS_AIM_DIRECTION: FsAim = 0;
pub const FS_AIM_UNIT: FsAim = 1;
pub const FS_AIM_POINT: FsAim = 2;
pub const FS_AIM_CASTER: FsAim = 3;

/// Why an ability cannot be cast. Where several hold, the lowest is given.
pub type FsRefusal = u32;
/// It can be cast.
pub const FS_REFUSAL_NONE: FsRefusal = 0;
pub const FS_REFUSAL_DEAD: FsRefusal = 1;
/// The unit does not have it.
pub const FS_REFUSAL_UNKNOWN: FsRefusal = 2;
/// A tag such as `stunned` blocks it.
pub const FS_REFUSAL_BLOCKED: FsRefusal = 3;
/// Another cast or channel is under way.
pub const FS_REFUSAL_BUSY: FsRefusal = 4;
pub const FS_REFUSAL_ON_COOLDOWN: FsRefusal = 5;
pub const FS_REFUSAL_MOVING: FsRefusal = 6;
pub const FS_REFUSAL_NO_TARGET: FsRefusal = 7;
pub const FS_REFUSAL_OUT_OF_RANGE: FsRefusal = 8;
pub const FS_REFUSAL_COST: FsRefusal = 9;
/// Its `requires` is false.
pub const FS_REFUSAL_REQUIREMENT: FsRefusal = 10;
/// It has `sight`, and scenery hides the unit or point. It is given before `FS_REFUSAL_COST`.
pub const FS_REFUSAL_NO_SIGHT: FsRefusal = 11;

/// A button on an ability bar. A client knows the cooldowns of its own unit only.
#[repr(C)]
pub struct FsAbility {
    pub id: FsId,
    pub aim: FsAim,
    /// At the unit's present `cast_speed`.
    pub cast_time: f64,
    /// How long to hold it for a full charge or a whole channel; 0 if it has neither.
    pub hold_time: f64,
    /// At the unit's present `cooldown_speed`.
    pub cooldown: f64,
    /// 0 when it is ready.
    pub cooldown_left: f64,
    pub charges: u32,
    pub max_charges: u32,
    /// Infinite if it has none.
    pub range: f32,
    pub targets_allies: bool,
    pub targets_enemies: bool,
    /// Whether it casts again while held.
    pub repeats: bool,
    /// How near an enemy must be for it to matter: its `range`, or else its longest ray, cone, area or
    /// flight. 0 if its definition does not show that.
    pub reach: f32,
    pub reserved: [u64; 3],
}

/// From the worst luck to the best, crits included.
#[repr(C)]
pub struct FsExtremes {
    pub min: u32,
    pub max: u32,
}

/// What one cast would do to one unit.
#[repr(C)]
pub struct FsPreview {
    /// From the ability and its objects.
    pub damage: FsExtremes,
    /// From effects: damage over time, and the caster's procs.
    pub effect_damage: FsExtremes,
    pub healing: FsExtremes,
    pub effect_healing: FsExtremes,
    pub reserved: [u64; 4],
}

impl From<RangeInclusive<u32>> for FsExtremes {
    fn from(range: RangeInclusive<u32>) -> Self {
        let (min, max) = range.into_inner();
        Self { min, max }
    }
}

impl FsAbility {
    fn new(id: AbilityId, ability: &AbilityView) -> Self {
        Self {
            id: id_out(id),
            aim: match ability.aim {
                Aim::Unit => FS_AIM_UNIT,
                Aim::Point => FS_AIM_POINT,
                Aim::Caster => FS_AIM_CASTER,
                _ => FS_AIM_DIRECTION,
            },
            cast_time: ability.cast_time.as_secs_f64(),
            hold_time: ability.hold_time.unwrap_or_default().as_secs_f64(),
            cooldown: ability.cooldown.as_secs_f64(),
            cooldown_left: ability.cooldown_left.as_secs_f64(),
            charges: ability.charges,
            max_charges: ability.max_charges,
            range: ability.range.unwrap_or(f32::INFINITY),
            targets_allies: ability.targets_allies,
            targets_enemies: ability.targets_enemies,
            repeats: ability.repeats,
            reach: ability.reach.unwrap_or(0.0),
            reserved: [0; _],
        }
    }
}

/// Lists a unit's abilities: its definition's, then those learnt, then those lent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_abilities(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    items: *mut FsAbility,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_unit(view, unit, |unit, _| {
            let flatten = |id| Some(FsAbility::new(id, &unit.ability(id)?));
            buffer.list(unit.abilities().filter_map(flatten))
        })
    })
}

/// Lists the resources that an ability would cost a unit now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_costs(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    ability: FsId,
    items: *mut FsAmount,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_unit(view, unit, |unit, rules| {
            let costs = unit.costs(defined(rules, ability)?);
            buffer.list(costs.map(|(id, amount)| FsAmount {
                id: id_out(id),
                amount,
            }))
        })
    })
}

/// Why a press would not start an ability now, with this input's aim, target and movement.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_refusal(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    ability: FsId,
    input: Option<&FsInput>,
    out: Option<&mut MaybeUninit<FsRefusal>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, rules| {
            Ok(
                match unit.can_cast(defined(rules, ability)?, &input_in(input)?) {
                    Ok(()) => FS_REFUSAL_NONE,
                    Err(Refusal::Dead) => FS_REFUSAL_DEAD,
                    Err(Refusal::Unknown) => FS_REFUSAL_UNKNOWN,
                    Err(Refusal::Blocked) => FS_REFUSAL_BLOCKED,
                    Err(Refusal::Busy) => FS_REFUSAL_BUSY,
                    Err(Refusal::OnCooldown) => FS_REFUSAL_ON_COOLDOWN,
                    Err(Refusal::Moving) => FS_REFUSAL_MOVING,
                    Err(Refusal::NoTarget) => FS_REFUSAL_NO_TARGET,
                    Err(Refusal::OutOfRange) => FS_REFUSAL_OUT_OF_RANGE,
                    Err(Refusal::NoSight) => FS_REFUSAL_NO_SIGHT,
                    Err(Refusal::Cost(_)) => FS_REFUSAL_COST,
                    Err(_) => FS_REFUSAL_REQUIREMENT,
                },
            )
        })
    })
}

/// What one cast, fully charged or channelled, would deal to `target` (0: a bystander). It plays the
/// cast out several times, so ask when a tooltip opens and not in every frame.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_preview(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    ability: FsId,
    target: FsUnitId,
    out: Option<&mut MaybeUninit<FsPreview>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, rules| {
            let preview = unit.preview(defined(rules, ability)?, optional_unit_in(target)?);
            let preview = preview.ok_or_else(Error::no_unit)?;
            Ok(FsPreview {
                damage: preview.damage.into(),
                effect_damage: preview.effect_damage.into(),
                healing: preview.healing.into(),
                effect_healing: preview.effect_healing.into(),
                reserved: [0; _],
            })
        })
    })
}
