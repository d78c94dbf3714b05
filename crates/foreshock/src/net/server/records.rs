//! Units' records and objects' trajectories, each encoded when a peer first needs it.

use super::bitset::ones_of;
use super::cache::SnapshotCache;
use super::handles::PAGE;
use super::held::Held;
use crate::net::replication::Codec;
use crate::net::replication::record::{Baseline, Record};
use crate::net::wire::bits::{BitWriter, Span};
use crate::rules::defs::Visible;
use crate::state::history::SUBTICKS;
use crate::state::object::Object;
use crate::state::relation::Side;
use crate::state::time::Time;
use crate::world::World;

/// A unit's record depends on the peer's baseline. Those of baselines with a lower
/// [number](Held::number) are kept for other peers, and older ones are too rare to be worth it.
const BASELINES_KEPT: usize = 128;

const UNENCODED: Span = Span {
    word: u32::MAX,
    bits: u32::MAX,
};

/// How far in the past an object is tested against units: as far as its source's player sees them.
fn rewind_of(object: &Object, world: &World) -> Time {
    let source = world.state().units.get(object.credit.source);
    let source = source.filter(|_| world.rules().objects[object.object_type].rewind);
    let viewpoint = source.and_then(|unit| unit.viewpoint(world.tick()));
    let seen = viewpoint.map(|it| Time(it.time * Time::TICK.0 / SUBTICKS));
    seen.map_or(Time::ZERO, |seen| world.state().now() - seen)
}

/// Each worker has its own. It holds nothing that could not be encoded again, so a snapshot does
/// not depend on which worker writes it.
#[derive(Debug, Default)]
pub(super) struct Records {
    /// Holds the bits of every [`Span`] here.
    pub bits: BitWriter,
    /// A table for each baseline in use: in [`SnapshotCache::order`], with the records for allies after
    /// all the others. A record is empty if nothing has changed since the baseline.
    units: Vec<Span>,
    /// By the number of a baseline, where its table starts.
    tables: Vec<Option<usize>>,
    /// By index in [`SnapshotCache::objects`].
    trajectories: Vec<Span>,
}

/// The records of one baseline, for the peers of one side.
pub(super) struct Table<'a> {
    spans: &'a mut [Span],
    bits: &'a mut BitWriter,
    held: Held,
    baseline: Baseline,
    side: Side,
    cache: &'a SnapshotCache,
    world: &'a World,
}

impl Records {
    /// Forgets the last tick's.
    pub fn reset(&mut self, cache: &SnapshotCache) {
        self.bits.clear();
        self.units.clear();
        // Room for the baselines of usual links, so that no tick in the middle of a match allocates.
        self.units.reserve(BASELINES_KEPT / 4 * cache.records());
        self.tables.clear();
        self.tables.resize(BASELINES_KEPT, None);
        self.trajectories.clear();
        self.trajectories.resize(cache.objects.len(), UNENCODED);
    }

    pub fn table<'a>(
        &'a mut self,
        held: Held,
        side: Side,
        (cache, world): (&'a SnapshotCache, &'a World),
    ) -> Table<'a> {
        let number = held.number(world.tick()).min(BASELINES_KEPT as u64);
        let range = self.tables.get_mut(number as usize).map_or(0..0, |start| {
            let start = *start.get_or_insert_with(|| {
                let start = self.units.len();
                self.units.resize(start + cache.records(), UNENCODED);
                start
            });
            start..start + cache.records()
        });
        Table {
            spans: &mut self.units[range],
            bits: &mut self.bits,
            held,
            baseline: held.baseline(world),
            side,
            cache,
            world,
        }
    }

    pub fn trajectory(&mut self, index: usize, cache: &SnapshotCache, world: &World) -> Span {
        let span = &mut self.trajectories[index];
        if span.bits == UNENCODED.bits {
            let (object, slot_bits) = (&world.state().objects[index], cache.slot_bits());
            let (codec, rewind) = (Codec::of(world), rewind_of(object, world));
            *span = (self.bits).enclose(|w| codec.write_trajectory(object, rewind, slot_bits, w));
        }
        *span
    }
}

impl Table<'_> {
    /// Puts at the start of `list` the records of those of a page's `members` that have news, and
    /// returns their number. `first` is the page's first handle.
    #[inline(never)]
    pub fn list(
        &mut self,
        (first, slots): (u32, &[u32; PAGE]),
        members: u64,
        list: &mut [Record; PAGE],
    ) -> usize {
        match self.cache.has_allied_values() {
            true => self.list_as::<true>((first, slots), members, list),
            false => self.list_as::<false>((first, slots), members, list),
        }
    }

    #[inline(always)]
    fn list_as<const HAS_ALLIED_VALUES: bool>(
        &mut self,
        (first, slots): (u32, &[u32; PAGE]),
        members: u64,
        list: &mut [Record; PAGE],
    ) -> usize {
        let (places, spans) = (&self.cache.places[..], std::mem::take(&mut self.spans));
        let mut count = 0;
        for place in ones_of(members) {
            let slot = slots[place] as usize;
            let (mut audience, mut index) = (Visible::All, usize::from(places[slot]));
            if HAS_ALLIED_VALUES && self.cache.is_ally(slot, self.side, self.world) {
                (audience, index) = (Visible::Allies, places.len() + index);
            }
            let bits = match spans.get_mut(index) {
                Some(span) if span.bits != UNENCODED.bits => *span,
                Some(span) => {
                    *span = self.encode(slot, audience);
                    *span
                }
                None => self.encode(slot, audience),
            };
            let handle = first + place as u32;
            list[count % PAGE] = Record { handle, bits };
            count += usize::from(bits.bits > 0);
        }
        self.spans = spans;
        count
    }

    #[inline(never)]
    fn encode(&mut self, slot: usize, audience: Visible) -> Span {
        let (tracker, since) = (self.cache.tracker(slot), self.held.acked());
        if !tracker.has_news(since, audience) {
            return Span::default();
        }
        let write = |w: &mut _| tracker.write((since, self.baseline), audience, self.world, w);
        self.bits.enclose(write)
    }
}
