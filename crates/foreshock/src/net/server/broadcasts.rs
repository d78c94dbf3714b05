//! One tick's hits, cues and deaths, arranged for bystanders to find those near them.

use super::bitset::ones_of;
use super::sparse_set::SparseSet;
use crate::net::Number;
use crate::net::buckets::Buckets;
use crate::net::wire::bits::{BitWriter, Span};
use crate::net::wire::reports::{write_cue, write_number};
use crate::net::wire::values::SlotBits;
use crate::rules::Rules;
use crate::rules::table::AbilityId;
use crate::state::events::{Cue, Event};
use crate::state::ids::UnitId;
use crate::world::World;

/// A merged number or a cue.
#[derive(Clone, Copy, Debug)]
pub(super) struct Broadcast {
    pub source: Option<UnitId>,
    pub target: Option<UnitId>,
    /// Where it is in [`Broadcasts::numbers`] or [`Broadcasts::cues`].
    pub index: u32,
    /// Its encoding for a peer that sees both of its units.
    pub bits: Span,
}

/// Items filed under the slots of the units that they concern.
#[derive(Debug)]
pub(super) struct BySlot<T> {
    /// The slots that have items.
    occupied: SparseSet,
    items: Buckets<T>,
}

impl<T> Default for BySlot<T> {
    fn default() -> Self {
        Self {
            occupied: SparseSet::default(),
            items: Buckets::default(),
        }
    }
}

impl<T: Copy> BySlot<T> {
    fn reset(&mut self, slots: usize) {
        self.occupied.reset(slots);
        self.items.reset(slots);
    }

    fn file(&mut self, unit: Option<UnitId>, item: T) {
        if let Some(slot) = unit.map(UnitId::slot).filter(|it| *it < self.items.keys()) {
            self.occupied.insert(slot);
            self.items.push(slot, item);
        }
    }

    /// Visits the items under these slots, each with the slot that it was found under.
    #[inline]
    pub fn visit(&self, slots: &SparseSet, mut visit: impl FnMut(usize, T)) {
        // The choice must not depend on the items, or their order would tell of unseen ones.
        let (listed, tested) = match 2 * slots.keys().len() < self.items.keys() {
            true if self.occupied.keys().is_empty() => return,
            true => (slots, &self.occupied),
            false => (&self.occupied, slots),
        };
        let is_in_both = tested.test();
        // That is a toss-up, so there is no branch for each slot.
        for slots in listed.keys().chunks(64) {
            let mark = |marks: u64, slot: &u32| 2 * marks + u64::from(is_in_both(*slot));
            for slot in ones_of(slots.iter().rfold(0, mark)).map(|it| slots[it] as usize) {
                self.items.get(slot).for_each(|item| visit(slot, item));
            }
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Broadcasts {
    pub numbers: Vec<Number>,
    pub cues: Vec<Cue>,
    /// Filed under their targets.
    pub numbers_by_slot: BySlot<Broadcast>,
    /// Filed under both their sources and their targets.
    pub cues_by_slot: BySlot<Broadcast>,
    /// The casts of animated units.
    pub casts_by_slot: BySlot<(UnitId, AbilityId)>,
    /// Each dead unit with its killer, filed under the dead.
    pub deaths_by_slot: BySlot<(UnitId, Option<UnitId>)>,
}

impl Broadcasts {
    /// Takes the events of the last step, and encodes them into `bits`.
    pub fn prepare(&mut self, world: &World, slots: usize, bits: &mut BitWriter) {
        self.numbers.clear();
        self.cues.clear();
        self.deaths_by_slot.reset(slots);
        self.casts_by_slot.reset(slots);
        for event in world.events() {
            match event {
                Event::Hit(hit) => self.numbers.push(Number {
                    id: None,
                    ..Number::of(hit, world.tick())
                }),
                Event::Cue(cue) => self.cues.push(*cue),
                Event::Cast { unit, ability } if world.is_animated(*unit) => {
                    self.casts_by_slot.file(Some(*unit), (*unit, *ability))
                }
                Event::Died { unit, killer } => {
                    self.deaths_by_slot.file(Some(*unit), (*unit, *killer))
                }
                _ => {}
            }
        }
        self.merge_numbers();
        self.file_numbers(world.rules(), slots, bits);
        self.file_cues(world, slots, bits);
        self.cues_by_slot.occupied.sort();
        self.casts_by_slot.occupied.sort();
        self.deaths_by_slot.occupied.sort();
    }

    fn merge_numbers(&mut self) {
        let key = |it: &Number| {
            (
                it.target,
                it.source,
                it.kind as u8,
                it.damage_type,
                it.cancelled_as,
            )
        };
        self.numbers.sort_unstable_by_key(key);
        self.numbers.dedup_by(|next, merged| {
            let alike = key(next) == key(merged);
            if alike {
                merged.merge(next);
            }
            alike
        });
    }

    fn file_numbers(&mut self, rules: &Rules, slots: usize, bits: &mut BitWriter) {
        let slot_bits = SlotBits::for_slots(slots);
        self.numbers_by_slot.reset(slots);
        for (number, index) in self.numbers.iter().zip(0..) {
            let broadcast = Broadcast {
                source: number.source,
                target: number.target,
                index,
                bits: bits.enclose(|w| write_number(number, slot_bits, rules, w)),
            };
            self.numbers_by_slot.file(number.target, broadcast);
        }
    }

    fn file_cues(&mut self, world: &World, slots: usize, bits: &mut BitWriter) {
        let slot_bits = SlotBits::for_slots(slots);
        self.cues_by_slot.reset(slots);
        for (cue, index) in self.cues.iter().zip(0..) {
            let source = cue.source.and_then(|id| world.view().unit(id));
            let at_source = source.is_some_and(|it| it.centre() == cue.point);
            let broadcast = Broadcast {
                source: cue.source,
                target: cue.target,
                index,
                bits: bits.enclose(|w| write_cue(cue, at_source, slot_bits, world.rules(), w)),
            };
            let is_elsewhere = |id: &UnitId| Some(id.slot()) != cue.source.map(UnitId::slot);
            self.cues_by_slot.file(cue.source, broadcast);
            self.cues_by_slot
                .file(cue.target.filter(is_elsewhere), broadcast);
        }
    }
}
