//! The records of other units, and the choice among them when the budget cannot hold them all.

use std::hint::select_unpredictable;
use std::mem;

use super::SnapshotWriter;
use crate::net::replication::record::{Baseline, Record, write_records};
use crate::net::server::acks::AckState;
use crate::net::server::held::Held;
use crate::net::server::peer::Replica;
use crate::net::server::schedule::ticks_since_turn;
use crate::net::wire::bits::{BitWriter, Span};
use crate::net::wire::fragments::FRAGMENT_BITS;

/// How urgently one due record should be sent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Priority {
    urgency: f32,
    /// The index of the record among those due.
    due: u16,
}

impl Priority {
    /// The most urgent first, then by slot. Floats that are not negative sort as their bits do.
    fn rank(&self) -> u64 {
        u64::from(!self.urgency.to_bits()) << 16 | u64::from(self.due)
    }
}

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    /// Writes the records that are due. False if some did not fit.
    pub(super) fn write_units(&mut self, replica: &mut Replica) -> bool {
        let (tick, scratch) = (self.visibility.world.tick(), &mut *self.scratch);
        let (spare, visible) = (&mut scratch.ack_states, &scratch.visible);
        (replica.units).update(tick, replica.acks, spare, visible, self.cache);
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        replica.fragment_debt = replica.fragment_debt.saturating_sub(self.budget_bits / 2);

        let mut fit = true;
        if !replica.schedule.is_active() && self.find_all(replica) <= room {
            replica.units.note_whole(tick);
        } else {
            (replica.units).track_all(self.cache, &mut self.scratch.ack_states);
            // A tenth is left for objects and broadcasts, which would otherwise never be sent.
            let room = room - room / 10;
            fit = self.find_scheduled(replica) <= room && replica.schedule.is_active();
            if !fit {
                self.prioritise(replica, room);
            }
            let entries = &mut replica.units.unsteady.entries;
            (self.scratch.due_entries.iter()).for_each(|it| entries[usize::from(*it)].sent |= 1);
            sort_into_runs(&mut self.scratch.due);
        }
        write_records(&self.scratch.due, &self.records.bits, &mut self.packer);
        fit
    }

    /// The record that an entry's unit needs, if any.
    #[inline]
    fn record(&mut self, entry: &AckState, acks: u128) -> Option<Record> {
        let (world, slot) = (self.visibility.world, entry.key as u16);
        if entry.left != 0 {
            return Some(Record {
                baseline: Baseline::Gone,
                slot,
                bits: Span::default(),
            });
        }
        let held = Held::new(entry.acked, entry.sent & acks, world);
        let side = self.visibility.viewer.side();
        let bits = (self.records).unit(slot.into(), held, side, self.cache, world)?;
        Some(Record {
            baseline: held.baseline(world),
            slot,
            bits,
        })
    }

    /// Lists in runs the record of every unit with news, and returns about how many bits they take.
    fn find_all(&mut self, replica: &Replica) -> usize {
        let (world, side) = (self.visibility.world, self.visibility.viewer.side());
        let held = Held::new(replica.units.acked, replica.acks, world);
        let baseline = held.baseline(world);
        self.scratch.due.clear();
        for entry in &replica.units.unsteady.entries {
            let record = self.record(entry, replica.acks);
            self.scratch.due.extend(record);
        }
        let due = &mut self.scratch.due;
        sort_into_runs(due);
        // Those with the steady units' baseline join their run, in its order.
        let joining = &mut self.scratch.joining;
        joining.extend(due.extract_if(.., |it| it.baseline == baseline));
        let mut joining = joining.drain(..).peekable();
        for slot in replica.units.steady.iter() {
            if let Some(bits) = self.records.unit(slot, held, side, self.cache, world) {
                let slot = slot as u16;
                while let Some(record) = joining.next_if(|it| it.slot < slot) {
                    due.push(record);
                }
                due.push(Record {
                    baseline,
                    slot,
                    bits,
                });
            }
        }
        due.extend(joining);
        due.iter().map(Record::cost).sum()
    }

    /// Lists the records of the units whose turn has come since they were last sent, in order of
    /// slot, and returns about how many bits they take. No unit may be steady.
    fn find_scheduled(&mut self, replica: &Replica) -> usize {
        let (world, viewer) = (self.visibility.world, self.visibility.viewer);
        let rates = &mut self.scratch.rates;
        (replica.schedule).favour(viewer, world, self.cache, &mut rates.favoured);
        rates.detailed.reset(self.cache.slots());
        let period_at = replica.schedule.periods(viewer.position);
        let (entries, tick) = (&replica.units.unsteady.entries, world.tick());

        // Whether a turn has come is a toss-up, so this loop does without branches.
        let (mut turns, mut count) = (mem::take(&mut self.scratch.due_entries), 0);
        turns.resize(entries.len(), 0);
        for (entry, index) in entries.iter().zip(0..=u16::MAX) {
            let (slot, is_here) = (entry.key as usize, entry.left == 0);
            let is_urgent = !is_here | rates.favoured.contains(slot);
            let period = select_unpredictable(is_urgent, 1, period_at(self.cache.positions[slot]));
            rates.detailed.insert_if(slot, is_here & (period <= 2));
            turns[count] = index;
            let unsent = (entry.sent as u32).trailing_zeros();
            count += usize::from(unsent > ticks_since_turn(entry.key, period, tick));
        }
        turns.truncate(count);

        self.scratch.due.clear();
        turns.retain(|index| {
            let record = self.record(&entries[usize::from(*index)], replica.acks);
            self.scratch.due.extend(record);
            record.is_some()
        });
        self.scratch.due_entries = turns;
        self.scratch.due.iter().map(Record::cost).sum()
    }

    /// Keeps the records that fit: the nearest and the longest unsent first, so none starves.
    /// One record may be larger than a whole budget, so those in fragments wait out their debt.
    fn prioritise(&mut self, replica: &mut Replica, room: usize) {
        let (tick, scratch) = (self.visibility.world.tick(), &mut *self.scratch);
        let (entries, debt) = (&replica.units.unsteady.entries, &mut replica.fragment_debt);
        let due = scratch
            .due_entries
            .iter()
            .map(|it| &entries[usize::from(*it)]);
        let priorities = &mut scratch.priorities;
        priorities.clear();
        priorities.extend(due.zip(0..=u16::MAX).map(|(entry, due)| {
            let slot = entry.key as usize;
            let distance = match entry.left != 0 || scratch.rates.favoured.contains(slot) {
                true => 0.0,
                false => self.cache.positions[slot].distance(self.visibility.viewer.position),
            };
            let unsent = u64::from(entry.sent.trailing_zeros()).min(tick - entry.acked);
            let urgency = unsent as f32 / (10.0 + distance);
            Priority { urgency, due }
        }));
        priorities.sort_unstable_by_key(Priority::rank);

        let (kept, mut spent) = (&mut scratch.kept, 0);
        kept.reset(priorities.len());
        for priority in priorities.iter() {
            if spent >= room {
                break;
            }
            let record = &scratch.due[usize::from(priority.due)];
            if record.bits.bits > FRAGMENT_BITS {
                if *debt > 0 {
                    continue;
                }
                *debt = record.cost();
            }
            spent += record.cost();
            kept.insert(priority.due.into());
        }
        kept.select(&mut scratch.due);
        kept.select(&mut scratch.due_entries);
    }
}

fn sort_into_runs(records: &mut [Record]) {
    records.sort_unstable_by_key(|it| u64::from(it.baseline.number()) << 16 | u64::from(it.slot));
}
