//! The records of other units.

use std::ops::Range;

use super::SnapshotWriter;
use crate::net::replication::record::{Baseline, Record, write_records};
use crate::net::server::acks::SnapshotAcks;
use crate::net::server::bitset::ones_of;
use crate::net::server::handles::{Handles, PAGE};
use crate::net::server::held::{Held, HeldUnits};
use crate::net::server::peer::Replica;
use crate::net::wire::bits::{BitWriter, Span};

/// The units of one page that are due and share a baseline.
#[derive(Clone, Copy, Debug)]
struct Group {
    /// `None` for those that are gone.
    held: Option<Held>,
    page: u32,
    members: u64,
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

    /// Takes the units that have no news out of `due`.
    pub fn narrow_due(&mut self) {
        let mut due = std::mem::take(&mut self.due);
        due.fill(0);
        for handle in self.records().iter().map(|it| it.handle as usize) {
            due[handle / PAGE] |= 1 << (handle % PAGE);
        }
        self.due = due;
    }

    fn group(&mut self, units: &Handles<HeldUnits>) {
        self.groups.clear();
        for ((page, due), number) in units.pages.iter().zip(&self.due).zip(0..) {
            let mut add = |held, members: u64| {
                let (page, members) = (number, members & due);
                if members != 0 {
                    self.groups.push(Group {
                        held,
                        page,
                        members,
                    });
                }
            };
            add(None, page.leaving);
            add(Some(Held::NOTHING), page.inside & !page.holdings.any());
            (page.holdings.cohorts.iter()).for_each(|it| add(Some(it.0), it.1));
        }
        self.groups.sort_unstable_by_key(|it| (it.held, it.page));
    }
}

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    /// Writes the records that are due. False if some did not fit.
    pub(super) fn write_units(&mut self, replica: &mut Replica, acks: SnapshotAcks) -> bool {
        let (tick, visible) = (self.packer.header.tick, &mut self.scratch.visible);
        (replica.units).update((tick, acks), visible, self.cache.unit_successors());
        replica.fragment_debt = replica.fragment_debt.saturating_sub(self.budget_bits / 2);

        let is_scheduled = replica.schedule.is_active();
        if is_scheduled {
            self.find_turns(replica);
        } else {
            let due = &mut self.scratch.listing.due;
            due.clear();
            due.extend(replica.units.pages.iter().map(|page| page.used()));
        }
        let bits = self.list_records(&replica.units);
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        // Short of room, a tenth is left for objects and broadcasts, which would otherwise never go.
        let share = room - room / 10;
        let fit = bits <= if is_scheduled { share } else { room };
        if fit {
            (replica.units.pages.iter_mut()).for_each(|page| page.holdings.owed = 0);
        } else {
            self.prioritise(replica, share);
            self.list_records(&replica.units);
        }

        // A snapshot that leaves nothing out also vouches for the units that it does not mention.
        let listing = &mut self.scratch.listing;
        if is_scheduled || !fit {
            listing.narrow_due();
        }
        for (page, sent) in replica.units.pages.iter_mut().zip(&listing.due) {
            page.note_sent(*sent);
        }
        for (baseline, range) in &listing.runs {
            let records = &listing.records[range.clone()];
            write_records(*baseline, records, &self.records.bits, &mut self.packer);
        }
        fit
    }

    /// Lists the record of every unit that is due and has news, and returns about how many bits they take.
    fn list_records(&mut self, units: &Handles<HeldUnits>) -> usize {
        let (world, side) = (self.visibility.world, self.visibility.viewer.side());
        let listing = &mut self.scratch.listing;
        listing.group(units);
        let handles = listing.records.len().max(units.pages.len() * PAGE);
        listing.records.resize(handles, Record::default());
        listing.runs.clear();
        let mut end = 0;
        for groups in listing.groups.chunk_by(|a, b| a.held == b.held) {
            let (start, held) = (end, groups[0].held);
            let mut table = held.map(|held| self.records.table(held, side, (self.cache, world)));
            for group in groups {
                let (first, list) = (group.page * PAGE as u32, &mut listing.records[end..]);
                let slots = &units.pages[group.page as usize].keys;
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

fn list_gone(first: u32, members: u64, list: &mut [Record]) -> usize {
    for (place, record) in ones_of(members).zip(list) {
        let (handle, bits) = (first + place as u32, Span::default());
        *record = Record { handle, bits };
    }
    members.count_ones() as usize
}
