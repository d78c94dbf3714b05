//! Units' records and objects' trajectories, each encoded when a peer first needs it.

use super::cache::SnapshotCache;
use super::held::Held;
use crate::net::replication::Codec;
use crate::net::wire::bits::{BitWriter, Span};
use crate::rules::defs::Visible;
use crate::state::history::SUBTICKS;
use crate::state::object::Object;
use crate::state::relation::Side;
use crate::state::time::Time;
use crate::world::World;

/// A unit's record depends on the peer's baseline, and this many versions of it are held at once. A
/// few would do while budgets hold. Once they bind, each peer has its own baseline for each unit.
const WAYS: usize = 64;

/// Chooses by the baseline's age, so that each tick uses the same few ways.
#[inline]
fn way(held: Held, world: &World) -> usize {
    (2 * (world.tick() - held.acked) as usize + usize::from(held.has_trend)) % WAYS
}

/// How far in the past an object is tested against units: as far as its source's player sees them.
fn rewind_of(object: &Object, world: &World) -> Time {
    let source = world.state().units.get(object.credit.source);
    let source = source.filter(|_| world.rules().objects[object.object_type].rewind);
    let viewpoint = source.and_then(|unit| unit.viewpoint(world.tick()));
    let seen = viewpoint.map(|it| Time(it.time * Time::TICK.0 / SUBTICKS));
    seen.map_or(Time::ZERO, |seen| world.state().now() - seen)
}

/// A unit's record for one baseline.
#[derive(Clone, Copy, Debug, Default)]
struct Encoded {
    /// The baseline's tick plus one, or 0 for an empty place.
    tag: u64,
    /// Empty if nothing has changed since the baseline.
    bits: Span,
}

/// Each worker has its own. It holds nothing that could not be encoded again, so a snapshot does
/// not depend on which worker writes it.
#[derive(Debug, Default)]
pub(super) struct Records {
    /// Holds the bits of every [`Span`] here.
    pub bits: BitWriter,
    /// By way, then by slot, with the records for allies after all the others.
    units: Vec<Vec<Encoded>>,
    /// By index in [`SnapshotCache::objects`].
    trajectories: Vec<Option<Span>>,
}

impl Records {
    /// Forgets the last tick's.
    pub fn reset(&mut self, cache: &SnapshotCache) {
        self.bits.clear();
        self.units.resize_with(WAYS, Vec::new);
        for records in &mut self.units {
            records.clear();
            records.reserve(cache.slots());
        }
        self.trajectories.clear();
        self.trajectories.resize(cache.objects.len(), None);
    }

    /// A unit's record for a peer of `side` that holds so much of it. `None` if
    /// there is nothing to tell.
    #[inline(always)]
    pub fn unit(
        &mut self,
        slot: usize,
        held: Held,
        side: Side,
        cache: &SnapshotCache,
        world: &World,
    ) -> Option<Span> {
        let (audience, place) = match cache.tells_allies_of(slot, side, world) {
            true => (Visible::Allies, cache.slots() + slot),
            false => (Visible::All, slot),
        };
        let span = match self.units[way(held, world)].get(place) {
            Some(record) if record.tag == held.acked + 1 => record.bits,
            _ => self.encode(slot, held, (audience, place), cache, world),
        };
        (span.bits > 0).then_some(span)
    }

    #[inline(never)]
    fn encode(
        &mut self,
        slot: usize,
        held: Held,
        (audience, place): (Visible, usize),
        cache: &SnapshotCache,
        world: &World,
    ) -> Span {
        let mut bits = Span::default();
        if let Some(tracker) = cache.changed_since(slot, held.acked, audience) {
            let units = &world.state().units;
            let (_, unit_index) = units.in_slot(slot).expect("a visible unit is in the world");
            bits = (self.bits)
                .enclose(|w| tracker.write(&units[unit_index], held, audience, world, w));
        }
        let (records, tag) = (&mut self.units[way(held, world)], held.acked + 1);
        records.resize(
            records.len().max(place + 1).max(cache.slots()),
            Encoded::default(),
        );
        records[place] = Encoded { tag, bits };
        bits
    }

    pub fn trajectory(&mut self, index: usize, cache: &SnapshotCache, world: &World) -> Span {
        let (object, slot_bits) = (&world.state().objects[index], cache.slot_bits());
        let write = |w: &mut BitWriter| {
            Codec::of(world).write_trajectory(object, rewind_of(object, world), slot_bits, w)
        };
        *self.trajectories[index].get_or_insert_with(|| self.bits.enclose(write))
    }
}
