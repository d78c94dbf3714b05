//! The choice among units when the budget cannot hold them all.

use std::hint::select_unpredictable;

use super::SnapshotWriter;
use crate::net::server::bitset::ones_of;
use crate::net::server::handles::PAGE;
use crate::net::server::peer::Replica;
use crate::net::server::visibility::Visibility;
use crate::net::wire::fragments::FRAGMENT_BITS;

/// A unit that has just entered or left is as urgent as one that has waited this many ticks.
const HEAD_START_TICKS: u16 = 128;
const GRADES: usize = 1 << u8::BITS;

impl SnapshotWriter<'_> {
    /// Finds the units whose turn it is on the peer's schedule, and those that cannot wait for one.
    pub(super) fn find_turns(&mut self, replica: &Replica) {
        let (world, viewer) = (self.visibility.world, self.visibility.viewer);
        let (rates, due) = (&mut self.scratch.rates, &mut self.scratch.listing.due);
        (replica.schedule).favour(viewer, world, self.cache, &mut rates.favoured);
        rates.detailed.reset(self.cache.slots());
        let (turns, is_favoured) = (replica.schedule.turns(world.tick()), rates.favoured.test());
        due.clear();
        let (positions, centre) = (&self.cache.positions[..], viewer.position);
        for page in &replica.units.pages {
            let (mut handles, mut frequent) = (0, 0);
            // Whether a turn has come is a toss-up, so this loop does without branches. What it
            // finds for a handle that is not inside is of no use.
            for slot in page.keys[..page.end()].iter().rev() {
                let position = positions.get(*slot as usize).unwrap_or(&centre);
                let (x, z) = (position.x - centre.x, position.z - centre.z);
                // A favoured unit counts as being where the viewer is.
                let square = (x * x + z * z) * f32::from(u8::from(!is_favoured(*slot)));
                handles = 2 * handles + u64::from(turns.is_due(*slot, square));
                frequent = 2 * frequent + u64::from(turns.is_frequent(square));
            }
            for place in ones_of(frequent & page.inside) {
                rates.detailed.insert_if(page.keys[place] as usize, true);
            }
            due.push((handles | page.leaving | page.changed | page.holdings.owed) & page.used());
        }
    }

    /// Keeps due the records that fit: the nearest and the longest unsent first, so none starves.
    /// One record may be larger than a whole budget, so those in fragments wait out their debt.
    pub(super) fn prioritise(&mut self, replica: &mut Replica, room: usize) {
        let long = self.grade_records(replica);
        let (listing, urgencies) = (&mut self.scratch.listing, &self.scratch.urgencies);
        let (cutoff, mut room) = urgencies.cutoff(room);
        let pages = &mut replica.units.pages;
        pages.iter_mut().for_each(|page| page.holdings.owed = 0);
        let mut grades = urgencies.grades.iter().enumerate();
        listing.keep_due(|record| {
            let (index, &grade) = grades.next().expect("each record has a grade");
            let mut goes = grade > cutoff;
            if grade == cutoff && room > 0 {
                (goes, room) = (true, room.saturating_sub(record.cost()));
            }
            if record.bits.bits > FRAGMENT_BITS {
                goes &= long == Some(index);
                replica.fragment_debt += usize::from(goes) * record.cost();
            }
            let handle = record.handle as usize;
            pages[handle / PAGE].holdings.owed |= u64::from(!goes) << (handle % PAGE);
            goes
        });
    }

    /// Grades the listed records by urgency, and gives the index of the one in fragments that may go.
    fn grade_records(&mut self, replica: &mut Replica) -> Option<usize> {
        if !replica.schedule.is_active() {
            let Visibility { world, viewer, .. } = self.visibility;
            (replica.schedule).favour(viewer, world, self.cache, &mut self.scratch.rates.favoured);
        }
        let (scratch, centre) = (&mut *self.scratch, self.visibility.viewer.position);
        let turns = replica.schedule.turns(self.packer.header.tick);
        let Urgencies { grades, bits } = &mut scratch.urgencies;
        grades.clear();
        bits.clear();
        bits.resize(GRADES, 0);
        let mut long = None;
        for (index, record) in scratch.listing.records().iter().enumerate() {
            let page = &mut replica.units.pages[record.handle as usize / PAGE];
            let place = record.handle as usize % PAGE;
            let (slot, has) = (page.keys[place] as usize, |set: u64| set >> place & 1 != 0);
            let distance = match has(page.leaving) || scratch.rates.favoured.contains(slot) {
                true => 0.0,
                false => self.cache.positions[slot].distance(centre),
            };
            let wait = &mut page.holdings.waits[place];
            let usual = turns.period(distance * distance) as u16;
            *wait = select_unpredictable(has(page.holdings.owed), wait.saturating_add(1), usual);
            if has(page.changed) {
                *wait = HEAD_START_TICKS;
            }
            let grade = grade(f32::from(*wait) / (10.0 + distance));
            grades.push(grade);
            if record.bits.bits <= FRAGMENT_BITS {
                bits[usize::from(grade)] += record.cost() as u32;
            } else if replica.fragment_debt == 0 {
                long = long.max(Some((grade, index, record.cost())));
            }
        }
        let (grade, index, cost) = long?;
        bits[usize::from(grade)] += cost as u32;
        Some(index)
    }
}

/// How urgent each listed record is. Grading them takes a fraction of the time of sorting them.
#[derive(Debug, Default)]
pub(super) struct Urgencies {
    grades: Vec<u8>,
    /// By grade, what its records take.
    bits: Vec<u32>,
}

impl Urgencies {
    /// The highest grade that does not fit whole, and the room that is left for it.
    fn cutoff(&self, mut room: usize) -> (u8, usize) {
        for grade in (1..=u8::MAX).rev() {
            match room.checked_sub(self.bits[usize::from(grade)] as usize) {
                Some(left) => room = left,
                None => return (grade, room),
            }
        }
        (0, room)
    }
}

/// Eight grades to each doubling, from 2^-19 up. That covers any wait at any distance in sight.
fn grade(urgency: f32) -> u8 {
    let eighths = (urgency.to_bits() >> 20).saturating_sub((127 - 19) * 8);
    eighths.min(u8::MAX.into()) as u8
}
