//! What all of one tick's snapshots share: where things are, and what has changed. It is only read
//! while they are written, so any number of threads can use it.

use super::bitset::BitSet;
use super::broadcasts::Broadcasts;
use super::sparse_set::SparseSet;
use super::succession::{Succession, Successor};
use super::tracker::ChangeTracker;
use super::visibility::Sight;
use crate::net::replication::{Codec, Component};
use crate::net::wire::bits::BitWriter;
use crate::net::wire::values::SlotBits;
use crate::space::{Grid, Vec3};
use crate::state::codec::{Hash, put_list};
use crate::state::history::Pose;
use crate::state::ids::UnitId;
use crate::state::relation::{Relation, Side};
use crate::state::unit::Unit;
use crate::world::World;

/// Any wider `interest` would take in nothing more, and its square might not be finite.
const RANGE_MAX: f32 = 1e6;

/// Metres. Larger cells would slow down the searches along a player's aim.
const CELL_MAX: f32 = 24.0;

/// The part of an object that every nearby peer's snapshot reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObjectEntry {
    pub serial: u64,
    pub source: UnitId,
    /// Whether its source is still the unit in that slot.
    pub has_source: bool,
    pub attached: Option<UnitId>,
    /// The unit that it homes on, and how fast it turns.
    pub homing: Option<(UnitId, f32)>,
    /// Its x and z.
    pub place: [f32; 2],
    pub reach: f32,
    /// Whether it can stop others' shots, so that predictions depend on it.
    pub is_obstacle: bool,
}

#[derive(Debug, Default)]
pub(super) struct SnapshotCache {
    /// Holds the bits of `broadcasts`.
    pub bits: BitWriter,
    // These six are by slot.
    /// Where each unit is in `order`.
    pub places: Vec<u16>,
    pub positions: Vec<Vec3>,
    generations: Vec<u16>,
    /// The side of each unit that is hidden.
    hidden: Vec<Option<Side>>,
    trackers: Vec<ChangeTracker>,
    /// Empty unless the rules tell allies more than others.
    sides: Vec<(Side, u64)>,
    /// The slots that hold a different unit than on the last tick.
    newcomers: BitSet,
    /// Keyed by slot.
    pub units: Grid,
    /// The units' slots, with neighbours close together.
    pub order: Vec<u32>,
    /// Whether there are fewer units than on the last tick.
    pub has_departures: bool,
    has_hidden: bool,
    /// Keyed by index in `objects`.
    object_grid: Grid,
    /// In the world's order, which is by serial.
    pub objects: Vec<ObjectEntry>,
    pub has_attached_objects: bool,
    pub object_succession: Succession,
    /// Of the legs of solids.
    pub leg_succession: Succession,
    pub broadcasts: Broadcasts,
    range: f32,
    scratch: BitWriter,
}

impl SnapshotCache {
    /// Starts a tick. It must be called on every tick that sends a snapshot, or changes are missed.
    pub fn prepare(&mut self, world: &World) {
        let state = world.state();
        self.range = world.settings().interest.min(RANGE_MAX);
        self.bits.clear();
        self.track_units(world);
        let units = state.units.iter();
        let units = units.map(|it| (it.id.slot() as u32, it.position, 0.0));
        let cell = (self.range / 2.0).min(CELL_MAX);
        self.units.rebuild(cell, units);
        self.has_departures = state.units.len() < self.order.len();
        self.order.clear();
        self.units.keys().for_each(|slot| self.order.push(slot));
        self.places.resize(self.slots(), 0);
        for (slot, place) in self.order.iter().zip(0..=u16::MAX) {
            self.places[*slot as usize] = place;
        }

        self.objects.clear();
        let objects = state.objects.iter().zip(0..).map(|(object, index)| {
            let position = object.trajectory.position(state.now(), world.config().rate);
            let reach = object.volume.reach();
            self.objects.push(ObjectEntry {
                place: [position.x, position.z],
                reach,
                is_obstacle: world.rules().objects[object.object_type].is_obstacle(),
                serial: object.serial,
                source: object.credit.source,
                has_source: state.units.index_of(object.credit.source).is_some(),
                attached: object.attached,
                homing: object
                    .homing_target
                    .zip(Some(object.homing).filter(|it| *it > 0.0)),
            });
            (index, position, reach)
        });
        self.object_grid.rebuild(cell, objects);
        self.has_attached_objects = self.objects.iter().any(|it| it.attached.is_some());
        (self.object_succession).update(state.objects.iter().map(|it| (it.serial, it.turned)));
        let legs = world.history().solids.legs.iter();
        (self.leg_succession).update(legs.map(|it| (it.serial, it.end_tick.unwrap_or(0))));
        self.broadcasts
            .prepare(world, self.generations.len(), &mut self.bits);
    }

    fn track_units(&mut self, world: &World) {
        let (slots, codec) = (world.state().id_allocator.slots, Codec::of(world));
        self.generations.resize(slots, 0);
        self.positions.resize(slots, Vec3::ZERO);
        self.hidden.resize(slots, None);
        self.trackers.resize_with(slots, ChangeTracker::default);
        self.track_sides(world);
        self.newcomers.words.clear();
        self.has_hidden = false;
        for unit in world.state().units.iter() {
            let (slot, generation) = (unit.id.slot(), unit.id.generation());
            if std::mem::replace(&mut self.generations[slot], generation) != generation {
                self.newcomers.set(slot, true);
                (Component::ALL.iter())
                    .for_each(|it| self.trackers[slot].note_change(*it, codec.tick));
            }
            self.positions[slot] = unit.position;
            let track = world.history().track(unit.id);
            let pose = track.and_then(|track| track.get(codec.tick));
            let pose = pose.unwrap_or_else(|| Pose::of(unit));
            self.trackers[slot].update(unit, pose, &codec, &mut self.scratch);
            self.hidden[slot] = unit.status.hidden.then(|| unit.side());
            self.has_hidden |= unit.status.hidden;
        }
    }

    /// Notes each unit's side, if the rules tell allies more than others. When one changes, some
    /// peers have new allies, so those values are sent again.
    fn track_sides(&mut self, world: &World) {
        if world.rules().disclosure.allied.is_empty() {
            return self.sides.clear();
        }
        let mut has_changed = false;
        for unit in world.state().units.iter() {
            let (slot, mut hash) = (unit.id.slot(), Hash(unit.team.0.into()));
            put_list(&unit.pairs, &mut hash);
            let entry = (unit.side(), hash.0);
            self.sides.resize(self.sides.len().max(slot + 1), entry);
            let old = std::mem::replace(&mut self.sides[slot], entry);
            has_changed |= self.generations[slot] == unit.id.generation() && old.1 != hash.0;
        }
        if has_changed {
            (self.trackers.iter_mut())
                .for_each(|it| it.note_change(Component::Allied, world.tick()));
        }
    }

    pub fn slots(&self) -> usize {
        self.generations.len()
    }

    /// How far a peer sees.
    pub fn range(&self) -> f32 {
        self.range
    }

    pub fn slot_bits(&self) -> SlotBits {
        SlotBits::for_slots(self.slots())
    }

    /// Whether any slot holds another unit than on the last tick.
    pub fn has_newcomers(&self) -> bool {
        !self.newcomers.words.is_empty()
    }

    /// What has become of the unit that was in a slot on the last tick.
    #[inline]
    pub fn successor(&self, slot: u32) -> Successor {
        match self.newcomers.contains(slot as usize) {
            true => Successor::NONE,
            false => Successor::unchanged(slot),
        }
    }

    /// Finds the slots of the units in range of a point.
    pub fn find_near(&self, centre: Vec3, found: &mut BitSet) {
        found.fill(&self.units, self.slots(), centre, self.range);
    }

    /// Finds the slots of all other units that `viewer` is told of. It is the bulk form of
    /// [`Visibility::sees`](super::visibility::Visibility::sees).
    pub fn find_units(&self, viewer: &Unit, sight: &Sight, world: &World, found: &mut SparseSet) {
        let (all, circle) = ((&self.units, self.slots()), (viewer.position, self.range));
        let own = viewer.id.slot();
        let is_ally = |side| world.read().relation(viewer.side(), side) == Relation::Allies;
        let is_shown = |slot| !sight.veiled.contains(slot) && self.hidden[slot].is_none_or(is_ally);
        match self.has_hidden || !sight.veiled.words.is_empty() {
            true => found.fill(all, circle, |slot| slot != own && is_shown(slot)),
            false => found.fill_except(all, circle, own),
        }
        sight.revealed.iter().for_each(|slot| found.insert(slot));
    }

    /// Whether a unit is the one that is in its slot.
    #[inline]
    pub fn is_current(&self, id: UnitId) -> bool {
        self.generations.get(id.slot()) == Some(&id.generation())
    }

    /// Whether a unit is among those that [`find_units`](Self::find_units) gave.
    #[inline]
    pub fn is_among(&self, found: &SparseSet, id: UnitId) -> bool {
        found.contains(id.slot()) && self.is_current(id)
    }

    /// Finds the indexes of the objects in range of a point that pass a test.
    #[inline]
    pub fn find_objects(&self, centre: Vec3, found: &mut SparseSet, keep: impl Fn(usize) -> bool) {
        let all = (&self.object_grid, self.objects.len());
        found.fill(all, (centre, self.range), keep);
    }

    /// Whether the rules tell allies more than others.
    #[inline]
    pub fn has_allied_values(&self) -> bool {
        !self.sides.is_empty()
    }

    /// How many records there can be for one baseline.
    pub fn records(&self) -> usize {
        self.slots() << usize::from(self.has_allied_values())
    }

    /// Whether the unit in a slot is an ally of `side`. Ask only if it makes a difference.
    pub fn is_ally(&self, slot: usize, side: Side, world: &World) -> bool {
        world.read().relation(side, self.sides[slot].0) == Relation::Allies
    }

    pub fn tracker(&self, slot: usize) -> &ChangeTracker {
        &self.trackers[slot]
    }
}
