//! The list of units, and their ids.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::captures::{Binding, Captures};
use super::ids::UnitId;
use super::status::Status;
#[cfg(debug_assertions)]
use super::time::Time;
use super::unit::{Body, Unit};
use crate::limits::{CAPTURES_MAX, UNITS_MAX};
use crate::prefetch::{CROWD_MIN, prefetch, prefetch_slice};
use crate::rules::Rules;
use crate::rules::table::LetId;

/// Hands out unit ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct IdAllocator {
    /// How many slots have ever been used.
    pub slots: usize,
    /// The next id of each empty slot, longest empty first.
    pub free: VecDeque<UnitId>,
}

impl IdAllocator {
    pub fn take(&mut self) -> Option<UnitId> {
        self.free.pop_front().or_else(|| {
            let slot = (self.slots < UNITS_MAX).then_some(self.slots as u16)?;
            self.slots += 1;
            Some(UnitId::new(slot, 1))
        })
    }

    /// A slot that has run out of generations is retired, so no id ever comes round again.
    pub fn give_back(&mut self, id: UnitId) {
        let next = id.generation().checked_add(1);
        let next = next.map(|generation| UnitId::new(id.slot() as u16, generation));
        self.free.extend(next);
    }
}

/// A unit's place in the packed list. It is valid until a unit is removed, which happens only
/// between chains of steps. To refer to a unit for longer, keep its [`UnitId`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct UnitIndex(pub u16);

/// The units, in a packed list. What every tick has to scan is kept in small parallel lists, so
/// that a unit with nothing to do costs next to nothing.
#[derive(Debug, Default)]
pub(crate) struct Units {
    /// The live units, then spare ones that keep their memory.
    list: Vec<Unit>,
    /// The unit that holds each slot of an id.
    by_slot: Vec<Option<(UnitId, UnitIndex)>>,
    /// Each unit's id.
    pub ids: Vec<UnitId>,
    /// For each unit, the first tick on which one of its effects pulses or expires.
    pub due: Vec<u64>,
    /// For each unit, whether it may move, regenerate, cast, die or respawn. If not, it is asleep.
    pub awake: Vec<bool>,
}

impl Units {
    pub fn len(&self) -> usize {
        self.due.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Unit> {
        self.list[..self.len()].iter()
    }

    pub fn indices(&self) -> impl Iterator<Item = UnitIndex> + Clone + use<> {
        (0..self.len() as u16).map(UnitIndex)
    }

    pub fn index_of(&self, id: UnitId) -> Option<UnitIndex> {
        let (held, unit_index) = (*self.by_slot.get(id.slot())?)?;
        (held == id).then_some(unit_index)
    }

    pub fn in_slot(&self, slot: usize) -> Option<(UnitId, UnitIndex)> {
        *self.by_slot.get(slot)?
    }

    pub fn get(&self, id: UnitId) -> Option<&Unit> {
        self.index_of(id).map(|unit_index| &self[unit_index])
    }

    /// Whether the unit is here, and has begun another life since the one given.
    pub fn has_outlived(&self, id: Option<UnitId>, life: u8) -> bool {
        id.and_then(|id| self.get(id))
            .is_some_and(|unit| unit.life != life)
    }

    /// The same unit if it is still in that life, or else an id that no unit has.
    pub fn in_same_life(&self, id: Option<UnitId>, life: u8) -> Option<UnitId> {
        match self.has_outlived(id, life) {
            true => Some(UnitId::UNKNOWN),
            false => id,
        }
    }

    /// Checks that the parallel lists agree with each other and with the units.
    #[cfg(debug_assertions)]
    pub fn assert_invariants(&self) {
        assert!(self.ids.len() == self.len() && self.awake.len() == self.len());
        for (index, unit) in self.indices().zip(self.iter()) {
            let place = usize::from(index.0);
            assert_eq!(
                (self.ids[place], self.index_of(unit.id)),
                (unit.id, Some(index))
            );
            let serials = unit.effects.iter().map(|it| it.serial);
            assert!(serials.chain([unit.next_serial]).is_sorted_by(|a, b| a < b));
            let mut timers = unit.effects.iter().map(|it| it.next_pulse.min(it.expires));
            assert!(
                timers.all(|time| self.due[place] <= time.tick() || time == Time::NEVER),
                "an effect would be late"
            );
            let is_busy = unit.is_casting() || unit.shove.is_some() || unit.status.in_zone;
            assert!(self.awake[place] || !is_busy, "a busy unit is asleep");
        }
    }

    /// Prefetches the units that a loop will come to. `ahead` gives the one that is so many turns
    /// from now.
    #[inline]
    pub fn prefetch(&self, ahead: impl Fn(usize) -> Option<UnitIndex>) {
        if self.len() >= CROWD_MIN {
            ahead(8).inspect(|unit_index| prefetch(&self[*unit_index]));
            ahead(4).inspect(|unit_index| prefetch_slice(&self[*unit_index].presses));
        }
    }

    /// Prefetches for a loop that moves the units in their order.
    #[inline]
    pub fn prefetch_body_after(&self, unit_index: UnitIndex) {
        let later = self.list.get(usize::from(unit_index.0) + 5);
        if let Some(later) = later.filter(|_| self.len() >= CROWD_MIN) {
            prefetch(&later.body);
            prefetch(&later.lanes);
        }
    }

    /// Adds a unit, in place of any other that holds the slot of its id.
    pub fn insert(&mut self, rules: &Rules, body: Body) -> UnitIndex {
        let slot = body.id.slot();
        if let Some((former, _)) = self.in_slot(slot) {
            self.remove(former);
        }
        let unit_index = UnitIndex(self.len() as u16);
        if self.list.len() == self.len() {
            push_sparingly(&mut self.list, Unit::with_body(body));
        }
        self[unit_index].reset(rules, body);
        self.by_slot.resize(self.by_slot.len().max(slot + 1), None);
        self.by_slot[slot] = Some((body.id, unit_index));
        self.ids.push(body.id);
        self.due.push(u64::MAX);
        self.awake.push(true);
        unit_index
    }

    pub fn remove(&mut self, id: UnitId) {
        let Some(unit_index) = self.index_of(id) else {
            return;
        };
        let (index, last) = (usize::from(unit_index.0), self.len() - 1);
        self.list.swap(index, last);
        self.ids.swap_remove(index);
        self.due.swap_remove(index);
        self.awake.swap_remove(index);
        let moved = self.list[index].id;
        self.by_slot[moved.slot()] = Some((moved, unit_index));
        self.by_slot[id.slot()] = None;
    }

    /// Moves a unit's memory to where the first [`insert`](Self::insert) after a
    /// [`copy_from`](Self::copy_from) of `count` units will find it. That copy must come next.
    pub fn set_aside(&mut self, id: UnitId, count: usize) {
        if let Some(unit_index) = self.index_of(id) {
            let body = self[unit_index].body;
            let length = self.list.len().max(count + 1);
            self.list.resize_with(length, || Unit::with_body(body));
            self.list.swap(unit_index.0.into(), count);
        }
    }

    pub fn copy_from(&mut self, other: &Self) {
        for (index, unit) in other.iter().enumerate() {
            match self.list.get_mut(index) {
                Some(own) => own.clone_from(unit),
                None => self.list.push(unit.clone()),
            }
        }
        self.by_slot.clone_from(&other.by_slot);
        self.ids.clone_from(&other.ids);
        self.due.clone_from(&other.due);
        self.awake.clone_from(&other.awake);
    }

    /// Notes, and returns, the first tick on which one of the unit's effects pulses or expires.
    pub fn reschedule(&mut self, unit_index: UnitIndex) -> u64 {
        let times = self[unit_index].effects.iter();
        let first = times.map(|it| it.next_pulse.min(it.expires)).min();
        let tick = first.map_or(u64::MAX, |time| time.tick());
        self.due[usize::from(unit_index.0)] = tick;
        tick
    }

    /// Brings the unit's status and due tick up to date with its effects.
    pub fn summarise(&mut self, rules: &Rules, unit_index: UnitIndex) {
        if rules.has_effect_groups {
            self[unit_index].rank_effects(rules);
        }
        self[unit_index].status = Status::of(rules, &self[unit_index]);
        self[unit_index].settle_team(rules);
        self.reschedule(unit_index);
    }
}

impl Index<UnitIndex> for Units {
    type Output = Unit;

    fn index(&self, unit_index: UnitIndex) -> &Unit {
        &self.list[usize::from(unit_index.0)]
    }
}

impl IndexMut<UnitIndex> for Units {
    fn index_mut(&mut self, unit_index: UnitIndex) -> &mut Unit {
        &mut self.list[usize::from(unit_index.0)]
    }
}

/// Pushes on a list of large items, which grows by an eighth at a time. Doubling would leave up to
/// half of a big world's memory unused.
pub(crate) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(16 + list.len() / 8);
    }
    list.push(item);
}

impl Captures {
    /// The values as `let` names again.
    #[inline]
    pub fn bindings(&self, names: &[LetId], units: &Units) -> SmallVec<[Binding; CAPTURES_MAX]> {
        let binding = |(place, name): (usize, &LetId)| {
            let value = (self.unknown >> place & 1 == 0).then_some(self.values[place]);
            let mut binding = Binding::new(*name, value);
            binding.outlived = units.has_outlived(binding.unit(), self.lives.0[place]);
            binding
        };
        names.iter().enumerate().map(binding).collect()
    }
}
