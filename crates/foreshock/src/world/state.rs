//! Everything that a step changes: plain data, cheap to clone, restore and hash.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use super::delay::Delay;
use super::departed::Departed;
use super::ids::UnitId;
use super::object::Objects;
use super::time::Time;
use super::unit::{Body, Unit};
use crate::limits::UNITS_MAX;
use crate::prefetch::{CROWD_MIN, prefetch};
use crate::rules::Rules;

#[derive(Debug, Default)]
pub(crate) struct State {
    /// The tick being run, or between steps the last one run.
    pub tick: u64,
    pub units: Units,
    pub objects: Objects,
    /// By due time, then by age.
    pub delays: VecDeque<Delay>,
    /// Numbers the events that no cast is behind.
    pub events: u64,
    pub roster: Roster,
    pub departed: Departed,
}

impl State {
    pub fn now(&self) -> Time {
        Time::of_tick(self.tick)
    }

    /// Forgets the departed units that are the source of nothing any more.
    pub fn prune_departed(&mut self) {
        let effects = self.units.iter().flat_map(|unit| &unit.effects);
        let delays = self.delays.iter().map(|it| &it.frame);
        let sources = (effects.map(|it| it.credit.source))
            .chain(self.objects.iter().map(|it| it.credit.source))
            .chain(delays.flat_map(|it| it.applier.into_iter().chain([it.credit.source])));
        self.departed.retain(sources);
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        let mut state = Self::default();
        state.clone_from(self);
        state
    }

    fn clone_from(&mut self, other: &Self) {
        self.tick = other.tick;
        self.units.copy_from(&other.units);
        self.objects.copy_from(&other.objects);
        self.delays.clone_from(&other.delays);
        self.events = other.events;
        self.departed.copy_from(&other.departed);
        self.roster.slots = other.roster.slots;
        self.roster.free.clone_from(&other.roster.free);
    }
}

/// Hands out unit ids.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    pub slots: usize,
    /// The next id of each empty slot, longest empty first.
    pub free: VecDeque<UnitId>,
}

impl Roster {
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

/// A unit's index in the dense list. It holds until a unit is removed, which happens only between
/// chains of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seat(pub u16);

/// The units, packed. What every tick scans lies in small arrays beside them, so that a unit with
/// nothing to do costs next to nothing.
#[derive(Debug, Default)]
pub(crate) struct Units {
    /// The live units, then spare ones that keep their memory.
    list: Vec<Unit>,
    /// By slot.
    seats: Vec<Option<(UnitId, Seat)>>,
    /// By seat.
    pub ids: Vec<UnitId>,
    /// By seat: the first tick on which one of its effects pulses or expires.
    pub due: Vec<u64>,
    /// By seat: whether it may move, regenerate, cast, die or respawn.
    pub awake: Vec<bool>,
}

impl Units {
    pub fn len(&self) -> usize {
        self.due.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Unit> {
        self.list[..self.len()].iter()
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        (0..self.len() as u16).map(Seat)
    }

    pub fn seat(&self, id: UnitId) -> Option<Seat> {
        let (held, seat) = (*self.seats.get(id.slot())?)?;
        (held == id).then_some(seat)
    }

    pub fn in_slot(&self, slot: usize) -> Option<(UnitId, Seat)> {
        *self.seats.get(slot)?
    }

    pub fn get(&self, id: UnitId) -> Option<&Unit> {
        self.seat(id).map(|seat| &self[seat])
    }

    /// Whether the unit is here, and has begun another life since the one given.
    pub fn has_outlived(&self, id: Option<UnitId>, life: u8) -> bool {
        id.and_then(|id| self.get(id))
            .is_some_and(|unit| unit.life != life)
    }

    /// Asks for the memory of the units that a loop will come to. `ahead` gives the seat of the one
    /// so many turns from now.
    #[inline]
    pub fn prefetch(&self, ahead: impl Fn(usize) -> Option<Seat>) {
        if self.len() >= CROWD_MIN {
            ahead(8).inspect(|seat| prefetch(&self[*seat]));
            ahead(4).inspect(|seat| prefetch(self[*seat].presses.as_slice()));
        }
    }

    /// Seats a unit in place of whatever is in its slot.
    pub fn insert(&mut self, rules: &Rules, body: Body) -> Seat {
        let slot = body.id.slot();
        if let Some((former, _)) = self.in_slot(slot) {
            self.remove(former);
        }
        let seat = Seat(self.len() as u16);
        if self.list.len() == self.len() {
            push_sparingly(&mut self.list, Unit::with_body(body));
        }
        self[seat].reset(rules, body);
        self.seats.resize(self.seats.len().max(slot + 1), None);
        self.seats[slot] = Some((body.id, seat));
        self.ids.push(body.id);
        self.due.push(u64::MAX);
        self.awake.push(true);
        seat
    }

    pub fn remove(&mut self, id: UnitId) {
        let Some(seat) = self.seat(id) else { return };
        let (index, last) = (usize::from(seat.0), self.len() - 1);
        self.list.swap(index, last);
        self.ids.swap_remove(index);
        self.due.swap_remove(index);
        self.awake.swap_remove(index);
        let moved = self.list[index].id;
        self.seats[moved.slot()] = Some((moved, seat));
        self.seats[id.slot()] = None;
    }

    pub fn copy_from(&mut self, other: &Self) {
        for (index, unit) in other.iter().enumerate() {
            match self.list.get_mut(index) {
                Some(own) => own.clone_from(unit),
                None => self.list.push(unit.clone()),
            }
        }
        self.seats.clone_from(&other.seats);
        self.ids.clone_from(&other.ids);
        self.due.clone_from(&other.due);
        self.awake.clone_from(&other.awake);
    }
}

impl Index<Seat> for Units {
    type Output = Unit;

    fn index(&self, seat: Seat) -> &Unit {
        &self.list[usize::from(seat.0)]
    }
}

impl IndexMut<Seat> for Units {
    fn index_mut(&mut self, seat: Seat) -> &mut Unit {
        &mut self.list[usize::from(seat.0)]
    }
}

/// For lists of large items. Doubling would leave a big world with up to half of each unused.
pub(super) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(16 + list.len() / 8);
    }
    list.push(item);
}
