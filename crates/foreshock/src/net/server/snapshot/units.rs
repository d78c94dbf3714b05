//! The records of other units.

use std::ops::Range;

use super::SnapshotWriter;
use crate::limits::HANDLES_MAX;
use crate::net::replication::record::{Baseline, Record, write_records};
use crate::net::server::bitset::ones_of;
use crate::net::server::handles::{Handles, PAGE};
use crate::net::server::held::{Held, HeldUnits};
use crate::net::server::peer::Replica;
use crate::net::server::records::Records;
use crate::net::server::succession::Successor;
use crate::net::server::visibility::Visibility;
use crate::net::wire::bits::Span;

/// The units of one page that are due and share a baseline.
#[derive(Clone, Copy, Debug)]
struct Group {
    /// Its baseline and its page, as one number that sorts quickly.
    rank: u64,
    members: u64,
}

impl Group {
    const PAGE_BITS: u32 = (HANDLES_MAX / PAGE).ilog2();

    /// `held` is `None` for units that are gone.
    fn new(held: Option<Held>, page: usize, members: u64, tick: u64) -> Self {
        let baseline = held.map_or(0, |held| 1 + held.number(tick));
        let rank = baseline << Self::PAGE_BITS | page as u64;
        Self { rank, members }
    }

    fn baseline(&self) -> u64 {
        self.rank >> Self::PAGE_BITS
    }

    fn held(&self, tick: u64) -> Option<Held> {
        Some(Held::from_number(self.baseline().checked_sub(1)?, tick))
    }

    fn page(&self) -> usize {
        (self.rank % (1 << Self::PAGE_BITS)) as usize
    }
}

/// The records that one peer is to be sent.
#[derive(Debug, Default)]
pub(super) struct Listing {
    /// By page, the handles whose turn it is.
    pub due: Vec<u64>,
    groups: Vec<Group>,
    /// Run after run, and then room for more.
    records: Vec<Record>,
    /// Each with its place in `records`.
    runs: Vec<(Baseline, Range<usize>)>,
}

impl Listing {
    pub fn records(&self) -> &[Record] {
        &self.records[..self.runs.last().map_or(0, |run| run.1.end)]
    }

    /// Keeps the records that pass a test, and leaves only their units due.
    #[inline]
    pub fn keep_due(&mut self, mut keep: impl FnMut(Record) -> bool) {
        self.due.fill(0);
        let mut end = 0;
        for (_, range) in &mut self.runs {
            let start = end;
            for index in range.clone() {
                let record = self.records[index];
                let (handle, is_kept) = (record.handle as usize, keep(record));
                self.due[handle / PAGE] |= u64::from(is_kept) << (handle % PAGE);
                self.records[end] = record;
                end += usize::from(is_kept);
            }
            *range = start..end;
        }
    }

    fn group(&mut self, units: &Handles<HeldUnits>, tick: u64) {
        self.groups.clear();
        for (number, (page, due)) in units.pages.iter().zip(&self.due).enumerate() {
            let group = |held, members: u64| Group::new(held, number, members & due, tick);
            let new = page.inside & !page.holdings.any();
            let first = self.groups.len();
            (self.groups).extend([group(None, page.leaving), group(Some(Held::NOTHING), new)]);
            let cohorts = page.holdings.cohorts.iter();
            (self.groups).extend(cohorts.map(|(held, members)| group(Some(*held), *members)));
            // Which groups are empty is a toss-up, so they are dropped without a branch.
            let mut kept = first;
            for place in first..self.groups.len() {
                self.groups[kept] = self.groups[place];
                kept += usize::from(self.groups[place].members != 0);
            }
            self.groups.truncate(kept);
        }
        self.groups.sort_unstable_by_key(|it| it.rank);
    }
}

impl SnapshotWriter<'_> {
    /// Writes the records that are due, or the most urgent of them.
    pub(super) fn write_units(&mut self, replica: &mut Replica, records: &mut Records) {
        self.follow_units(replica);
        replica.fragment_debt = replica.fragment_debt.saturating_sub(self.budget_bits / 2);

        let is_scheduled = replica.schedule.is_active();
        if is_scheduled {
            self.find_turns(replica);
        } else {
            let due = &mut self.scratch.listing.due;
            due.clear();
            due.extend(replica.units.pages.iter().map(|page| page.used()));
        }
        let bits = self.list_records(&replica.units, records);
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        // Short of room, a tenth is left for objects and broadcasts, which would otherwise never go.
        let ration = room - room / 10;
        self.demand = bits as f32 / (if is_scheduled { ration } else { room } as f32).max(0.5);
        let fit = self.demand <= 1.0;
        if fit {
            (replica.units.pages.iter_mut()).for_each(|page| page.holdings.owed = 0);
        } else {
            self.prioritise(replica, ration);
        }

        // A snapshot that leaves nothing out also vouches for the units that it does not mention.
        let listing = &mut self.scratch.listing;
        if is_scheduled && fit {
            listing.keep_due(|_| true);
        }
        for (page, sent) in replica.units.pages.iter_mut().zip(&listing.due) {
            page.note_sent(*sent);
        }
        for (baseline, range) in &listing.runs {
            let run = &listing.records[range.clone()];
            write_records(*baseline, run, &records.bits, &mut self.packer);
        }
    }

    /// Brings the peer's handles up to date with the units that it sees.
    fn follow_units(&mut self, replica: &mut Replica) {
        let (cache, Visibility { world, viewer, .. }) = (self.cache, self.visibility);
        let (now, visible) = ((world.tick(), self.acks), &mut self.scratch.visible);
        let is_same_viewer = replica.viewer.replace(viewer.id) == Some(viewer.id);
        let others = cache.order.len() - usize::from(cache.is_current(viewer.id));
        if cache.has_newcomers() {
            (replica.units).update(now, visible, |slot| cache.successor(slot));
        } else if is_same_viewer
            && !cache.has_departures
            && [visible.keys().len(), replica.units.inside()] == [others; 2]
        {
            // It saw everyone and still does, as in most arenas.
            replica.units.keep(now);
        } else {
            replica.units.update(now, visible, Successor::unchanged);
        }
    }

    /// Lists the records of the units that are due and have news. Returns about how many bits they take.
    fn list_records(&mut self, units: &Handles<HeldUnits>, records: &mut Records) -> usize {
        let (world, side) = (self.visibility.world, self.visibility.viewer.side());
        let listing = &mut self.scratch.listing;
        listing.group(units, world.tick());
        let handles = listing.records.len().max((units.pages.len() + 1) * PAGE);
        listing.records.resize(handles, Record::default());
        listing.runs.clear();
        let mut end = 0;
        for groups in listing.groups.chunk_by(|a, b| a.baseline() == b.baseline()) {
            let (start, held) = (end, groups[0].held(world.tick()));
            let mut table = held.map(|held| records.table(held, side, (self.cache, world)));
            for group in groups {
                let (first, list) = ((group.page() * PAGE) as u32, &mut listing.records[end..]);
                let list = list.first_chunk_mut().expect("there is a page to spare");
                let slots = &units.pages[group.page()].keys;
                end += match &mut table {
                    Some(table) => table.list((first, slots), group.members, list),
                    None => list_gone(first, group.members, list),
                };
            }
            let baseline = held.map_or(Baseline::Gone, |held| held.baseline(world));
            listing.runs.push((baseline, start..end));
        }
        listing.records().iter().map(Record::cost).sum()
    }
}

fn list_gone(first: u32, members: u64, list: &mut [Record; PAGE]) -> usize {
    for (place, record) in ones_of(members).zip(list) {
        let (handle, bits) = (first + place as u32, Span::default());
        *record = Record { handle, bits };
    }
    members.count_ones() as usize
}
