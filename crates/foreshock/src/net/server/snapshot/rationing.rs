//! The choice among units when the budget cannot hold them all.

use super::SnapshotWriter;
use crate::net::server::bitset::ones_of;
use crate::net::server::handles::PAGE;
use crate::net::server::peer::Replica;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::fragments::FRAGMENT_BITS;

/// A unit that the peer has not been sent yet, or not been told is gone, is as urgent as one that has
/// waited this many ticks.
const HEAD_START_TICKS: u16 = 128;

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    /// Finds the units whose turn it is on the peer's schedule, and those that cannot wait for one.
    pub(super) fn find_turns(&mut self, replica: &Replica) {
        let (world, viewer) = (self.visibility.world, self.visibility.viewer);
        let (rates, due) = (&mut self.scratch.rates, &mut self.scratch.listing.due);
        (replica.schedule).favour(viewer, world, self.cache, &mut rates.favoured);
        rates.detailed.reset(self.cache.slots());
        let (turns, mut furthest) = (replica.schedule.turns(world.tick()), 0);
        due.clear();
        for page in &replica.units.pages {
            let mut handles = page.leaving | page.changed | page.holdings.owed;
            // Whether a turn has come is a toss-up, so this loop does without branches.
            for place in ones_of(page.inside) {
                let slot = page.keys[place] as usize;
                let offset = self.cache.positions[slot] - viewer.position;
                let square = offset.flat().length_squared();
                // Floats that are not negative sort as their bits do.
                furthest = square.to_bits().max(furthest);
                let is_favoured = rates.favoured.contains(slot);
                (rates.detailed).insert_if(slot, is_favoured | turns.is_frequent(square));
                handles |= u64::from(is_favoured | turns.is_due(slot as u32, square)) << place;
            }
            due.push(handles & page.used());
        }
        rates.furthest = f32::from_bits(furthest).sqrt();
    }

    /// Keeps due the records that fit: the nearest and the longest unsent first, so none starves.
    /// One record may be larger than a whole budget, so those in fragments wait out their debt.
    pub(super) fn prioritise(&mut self, replica: &mut Replica, room: usize) {
        self.rank_records(replica);
        let (listing, pages) = (&mut self.scratch.listing, &mut replica.units.pages);
        let (mut due, mut spent) = (std::mem::take(&mut listing.due), 0);
        due.fill(0);
        pages.iter_mut().for_each(|page| page.holdings.owed = 0);
        for rank in &self.scratch.ranks {
            let record = listing.records()[*rank as u32 as usize];
            let (page, place) = (record.handle as usize / PAGE, record.handle as usize % PAGE);
            let is_long = record.bits.bits > FRAGMENT_BITS;
            if spent >= room || (is_long && replica.fragment_debt > 0) {
                pages[page].holdings.owed |= 1 << place;
                continue;
            }
            if is_long {
                replica.fragment_debt = record.cost();
            }
            spent += record.cost();
            due[page] |= 1 << place;
        }
        listing.due = due;
    }

    /// Sorts the listed records by urgency. Each rank has the place of its record in its low half.
    fn rank_records(&mut self, replica: &mut Replica) {
        if !replica.schedule.is_active() {
            // Without a schedule it is every unit's turn, but this also finds whom the player fights.
            self.find_turns(replica);
        }
        let (scratch, centre) = (&mut *self.scratch, self.visibility.viewer.position);
        let turns = replica.schedule.turns(self.packer.header.tick);
        scratch.ranks.clear();
        for (record, index) in scratch.listing.records().iter().zip(0..) {
            let page = &mut replica.units.pages[record.handle as usize / PAGE];
            let place = record.handle as usize % PAGE;
            let (slot, has) = (page.keys[place] as usize, |set: u64| set >> place & 1 != 0);
            let distance = match has(page.leaving) || scratch.rates.favoured.contains(slot) {
                true => 0.0,
                false => self.cache.positions[slot].distance(centre),
            };
            let wait = &mut page.holdings.waits[place];
            *wait = match (has(page.changed), has(page.holdings.owed)) {
                (true, _) => HEAD_START_TICKS,
                (false, true) => wait.saturating_add(1),
                (false, false) => turns.period(distance * distance) as u16,
            };
            let urgency = f32::from(*wait) / (10.0 + distance);
            // Floats that are not negative sort as their bits do.
            (scratch.ranks).push(u64::from(!urgency.to_bits()) << 32 | index);
        }
        scratch.ranks.sort_unstable();
    }
}
