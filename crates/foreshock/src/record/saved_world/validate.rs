//! What a step takes for granted, and a forged save could break.

use std::collections::{BTreeMap, BTreeSet};

use super::SavedWorldError::{self, Damaged};
use crate::limits::{DEFINITIONS_MAX, DELAYS_MAX, EFFECTS_PER_UNIT_MAX, OBJECTS_MAX};
use crate::state::State;
use crate::state::delay::Delay;
use crate::state::effect::Effect;
use crate::state::object::{HitRecord, Object};
use crate::state::settings::Config;
use crate::state::solid::Leg;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::IdAllocator;

/// Leaves a counter of 64 bits room to count on.
const COUNT_MAX: u64 = 1 << 62;
/// At 240 ticks a second, a world reaches this after 290 years.
const TICK_MAX: u64 = 1 << 41;

type Checked = Result<(), SavedWorldError>;

fn require(holds: bool, fault: &'static str) -> Checked {
    holds.then_some(()).ok_or(Damaged(fault))
}

fn is_period(every: Time, config: &Config) -> bool {
    every >= config.rate.period(0.0)
}

pub(super) fn counters(state: &State) -> Checked {
    require(
        state.tick < TICK_MAX && state.events < COUNT_MAX,
        "a counter is out of range",
    )
}

/// Each slot has one unit or one free id, and no departed unit's id can be handed out again.
pub(super) fn ids(allocator: &IdAllocator, units: &[Unit], departed: &[Unit]) -> Checked {
    let mut current = BTreeMap::new();
    let mut ids = units
        .iter()
        .map(|it| it.id)
        .chain(allocator.free.iter().copied());
    let are_distinct =
        ids.all(|id| id.slot() < allocator.slots && current.insert(id.slot(), id).is_none());
    let mut left = BTreeSet::new();
    let are_past = departed.iter().all(|unit| {
        let slot = unit.id.slot();
        slot < allocator.slots
            && current.get(&slot).is_none_or(|it| unit.id < *it)
            && left.insert(unit.id)
    });
    require(are_distinct && are_past, "two units share an id")
}

pub(super) fn unit(unit: &mut Unit, tick: u64, config: &Config) -> Checked {
    let serials = unit
        .effects
        .iter()
        .map(|it| it.serial)
        .chain([unit.next_serial]);
    require(
        serials.is_sorted_by(|a, b| a < b),
        "effects are out of order",
    )?;
    let lengths = [
        unit.bases.len(),
        unit.slots.len(),
        unit.groups.len(),
        unit.presses.len(),
        unit.remainders.len(),
        unit.pairs.len(),
    ];
    let fits = unit.effects.len() <= EFFECTS_PER_UNIT_MAX
        && lengths.iter().all(|it| *it <= DEFINITIONS_MAX);
    require(fits, "a unit has too long a list")?;
    require(
        unit.last_input_tick.max(unit.control.stamp) <= tick,
        "an input is from the future",
    )?;
    let mut channels = unit.casts().filter(|it| it.channelling);
    require(
        channels.all(|it| is_period(it.every, config)),
        "a channel pulses too fast",
    )?;
    drop(channels);
    unit.control.input = unit.control.input.sanitised();
    Ok(())
}

pub(super) fn effect(effect: &Effect, config: &Config) -> Checked {
    require(
        effect.stacks > 0 && is_period(effect.every, config),
        "an effect has no stacks, or pulses too fast",
    )
}

pub(super) fn objects(objects: &[Object], serials: u64, config: &Config) -> Checked {
    require(objects.len() <= 2 * OBJECTS_MAX, "it has too many objects")?;
    let in_order = objects.is_sorted_by(|a, b| a.serial < b.serial)
        && objects.last().is_none_or(|it| it.serial <= serials);
    require(in_order && serials < COUNT_MAX, "objects are out of order")?;
    require(
        objects.iter().all(|it| is_period(it.every, config)),
        "an object pulses too fast",
    )
}

pub(super) fn hit_record(last: Option<&HitRecord>, next: &HitRecord) -> Checked {
    require(
        last.is_none_or(|last| last.with < next.with),
        "an object's hits are out of order",
    )
}

pub(super) fn leg(leg: &Leg, tick: u64) -> Checked {
    let is_past = leg.end_tick.unwrap_or(leg.first_tick) <= tick;
    require(
        is_past && leg.serial < COUNT_MAX,
        "a solid's past is out of range",
    )
}

pub(super) fn delays(delays: &[Delay]) -> Checked {
    require(delays.len() <= 2 * DELAYS_MAX, "it has too many delays")?;
    require(
        delays.is_sorted_by_key(|it| it.frame.time),
        "delays are out of order",
    )
}
