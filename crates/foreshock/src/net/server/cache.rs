//! What all of one tick's snapshots share: where things are, and what has changed. It is only read
//! while they are written, so any number of threads can use it.

use super::bitset::BitSet;
use super::broadcasts::Broadcasts;
use super::tracker::{ChangeTracker, LastChange};
use crate::net::replication::Codec;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::values::SlotBits;
use crate::rules::defs::Visible;
use crate::space::{Grid, Vec3};
use crate::state::codec::{Hash, put_list};
use crate::state::history::Pose;
use crate::state::ids::UnitId;
use crate::state::relation::{Relation, Side};
use crate::state::unit::Unit;
use crate::world::World;

/// Any wider `interest` would take in nothing more, and its square might not be finite.
const RANGE_MAX: f32 = 1e6;

/// The part of an object that every nearby peer's snapshot reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct ObjectEntry {
    pub serial: u64,
    /// The last tick on which its trajectory changed.
    pub turned: u64,
    pub source: UnitId,
    pub attached: Option<UnitId>,
    /// The unit that it homes on, and how fast it turns.
    pub homing: Option<(UnitId, f32)>,
    pub position: Vec3,
    pub reach: f32,
    /// Whether it can stop others' shots, so that predictions depend on it.
    pub is_obstacle: bool,
}

#[derive(Debug, Default)]
pub(super) struct SnapshotCache {
    /// Holds the bits of `broadcasts`.
    pub bits: BitWriter,
    // These five are by slot.
    pub positions: Vec<Vec3>,
    generations: Vec<u16>,
    changes: Vec<LastChange>,
    trackers: Vec<ChangeTracker>,
    /// Empty unless the rules tell allies more than others.
    sides: Vec<(Side, u64)>,
    /// The slots that hold a different unit than on the last tick.
    pub newcomers: BitSet,
    /// Keyed by slot.
    pub units: Grid,
    /// The slot and team of each hidden unit.
    hidden: Vec<(usize, Side)>,
    /// Keyed by index in `objects`.
    object_grid: Grid,
    /// In the world's order, which is by serial.
    pub objects: Vec<ObjectEntry>,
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
        self.units.rebuild(self.range / 2.0, units);

        self.objects.clear();
        let objects = state.objects.iter().zip(0..).map(|(object, index)| {
            let position = object.trajectory.position(state.now(), world.config().rate);
            let reach = object.volume.reach();
            self.objects.push(ObjectEntry {
                position,
                reach,
                is_obstacle: world.rules().objects[object.object_type].is_obstacle(),
                serial: object.serial,
                turned: object.turned,
                source: object.credit.source,
                attached: object.attached,
                homing: object
                    .homing_target
                    .zip(Some(object.homing).filter(|it| *it > 0.0)),
            });
            (index, position, reach)
        });
        self.object_grid.rebuild(self.range / 2.0, objects);
        debug_assert!(self.objects.is_sorted_by_key(|it| it.serial));
        self.broadcasts
            .prepare(world, self.generations.len(), &mut self.bits);
    }

    fn track_units(&mut self, world: &World) {
        let (slots, codec) = (world.state().id_allocator.slots, Codec::of(world));
        self.generations.resize(slots, 0);
        self.positions.resize(slots, Vec3::ZERO);
        self.changes.resize(slots, LastChange::default());
        self.trackers.resize_with(slots, ChangeTracker::default);
        self.track_sides(world);
        self.newcomers.reset(slots);
        self.hidden.clear();
        for unit in world.state().units.iter() {
            let (slot, generation) = (unit.id.slot(), unit.id.generation());
            if std::mem::replace(&mut self.generations[slot], generation) != generation {
                self.newcomers.insert(slot);
            }
            self.positions[slot] = unit.position;
            let track = world.history().track(unit.id);
            let pose = track.and_then(|track| track.get(codec.tick));
            let pose = pose.unwrap_or_else(|| Pose::of(unit));
            self.changes[slot] = self.trackers[slot].update(unit, pose, &codec, &mut self.scratch);
            if unit.status.hidden {
                self.hidden.push((slot, unit.side()));
            }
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
            (self.trackers.iter_mut()).for_each(|it| it.resend_to_allies(world.tick()));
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

    pub fn generation(&self, slot: usize) -> u32 {
        self.generations[slot].into()
    }

    /// Finds the slots of the units in range of a point.
    pub fn find_near(&self, centre: Vec3, found: &mut BitSet) {
        found.fill(&self.units, self.slots(), centre, self.range);
    }

    /// Finds the slots of all other units that `viewer` sees, before fog. It is the bulk form of
    /// [`Visibility::sees`](super::visibility::Visibility::sees).
    pub fn find_units(&self, viewer: &Unit, world: &World, found: &mut BitSet) {
        self.find_near(viewer.position, found);
        found.remove(viewer.id.slot());
        for (slot, _) in self
            .hidden
            .iter()
            .filter(|it| world.read().relation(viewer.side(), it.1) != Relation::Allies)
        {
            found.remove(*slot);
        }
    }

    /// Whether a unit is among those that [`find_units`](Self::find_units) gave.
    #[inline]
    pub fn is_among(&self, found: &BitSet, id: UnitId) -> bool {
        found.contains(id.slot()) && self.generations[id.slot()] == id.generation()
    }

    /// Finds the indexes of the objects in range of a point.
    pub fn find_objects(&self, centre: Vec3, found: &mut BitSet) {
        found.fill(&self.object_grid, self.objects.len(), centre, self.range);
    }

    /// Whether the unit in a slot has values for allies, and is one to `side`.
    #[inline]
    pub fn tells_allies_of(&self, slot: usize, side: Side, world: &World) -> bool {
        self.sides
            .get(slot)
            .is_some_and(|it| world.read().relation(side, it.0) == Relation::Allies)
    }

    /// The tracker of the unit in a slot, if it has news for an audience since a tick.
    pub fn changed_since(
        &self,
        slot: usize,
        tick: u64,
        audience: Visible,
    ) -> Option<&ChangeTracker> {
        (self.changes[slot].seen_by(audience) > tick).then(|| &self.trackers[slot])
    }
}
