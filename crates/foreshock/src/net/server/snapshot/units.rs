//! The records of other units, and the choice among them when the budget cannot hold them all.

use super::SnapshotWriter;
use crate::net::replication::record::{Baseline, Cursor};
use crate::net::server::acks::UnitAcks;
use crate::net::server::peer::Replica;
use crate::net::server::tracker::baseline_age;
use crate::net::wire::bits::{BitWriter, Span};
use crate::net::wire::fragments::FRAGMENT_BITS;
use crate::net::wire::snapshot::Ending;

/// A record that the peer lacks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Due {
    slot: u16,
    baseline: Baseline,
    bits: Span,
}

/// How urgently one due record should be sent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Priority {
    urgency: f32,
    /// The index of the record among those due.
    due: u16,
    /// The index of its unit in the peer's ack table.
    entry: u16,
}

impl Priority {
    /// The most urgent first, then by slot. Floats that are not negative sort as their bits do.
    fn rank(&self) -> u64 {
        u64::from(!self.urgency.to_bits()) << 16 | u64::from(self.due)
    }
}

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    pub(super) fn write_units(&mut self, replica: &mut Replica) -> Ending {
        let (table, scratch) = (&mut replica.units, &mut *self.scratch);
        let (tick, acks) = (self.visibility.world.tick(), replica.acks);
        table.update(
            tick,
            acks,
            &mut scratch.ack_states,
            &scratch.visible,
            self.cache,
        );
        let room = self.budget_bits.saturating_sub(self.packer.bits());
        let debt = &mut replica.fragment_debt;
        *debt = debt.saturating_sub(self.budget_bits / 2);
        let ending = if self.find_due(table) > room {
            self.prioritise(table, room, debt);
            Ending::Cut
        } else {
            // A whole snapshot vouches for the units that it leaves out, so all count as sent.
            table
                .unsteady
                .entries
                .iter_mut()
                .for_each(|it| it.sent |= 1);
            Ending::Whole
        };

        let mut cursor = Cursor::START;
        for due in &self.scratch.due {
            let bits = (&self.records.bits, due.bits);
            cursor.write_record((due.slot, due.baseline), bits, &mut self.packer);
        }
        ending
    }

    /// Lists the records that are due, in order of slot, and returns about how many bits they take.
    fn find_due(&mut self, table: &UnitAcks) -> usize {
        let (world, cache, records) = (self.visibility.world, self.cache, &mut *self.records);
        let side = self.visibility.viewer.side();
        let (due, mut total) = (&mut self.scratch.due, 0);
        due.clear();
        let mut add = |slot: usize, baseline: Baseline, bits: Span| {
            total += cost(bits);
            let slot = slot as u16;
            due.push(Due {
                slot,
                baseline,
                bits,
            });
        };
        let (mut steady, mut unsteady) = (table.steady.iter(), table.unsteady.entries.iter());
        let (mut slot, usual) = (
            steady.next(),
            Baseline::Age(baseline_age(world, table.acked)),
        );
        loop {
            let entry = unsteady.next();
            let until = entry.map_or(usize::MAX, |entry| entry.key as usize);
            while let Some(before) = slot.filter(|slot| *slot < until) {
                if let Some(bits) = records.unit(before, table.acked, side, cache, world) {
                    add(before, usual, bits);
                }
                slot = steady.next();
            }
            let Some(entry) = entry else { return total };
            if entry.left != 0 {
                add(until, Baseline::Gone, Span::default());
            } else if let Some(bits) = records.unit(until, entry.acked, side, cache, world) {
                let age = (entry.acked != 0).then(|| baseline_age(world, entry.acked));
                add(until, age.map_or(Baseline::New, Baseline::Age), bits);
            }
        }
    }

    /// Keeps the records that fit: the nearest and the longest unsent first, so none starves.
    /// One record may be larger than a whole budget, so those in fragments wait out their `debt`.
    fn prioritise(&mut self, table: &mut UnitAcks, room: usize, debt: &mut usize) {
        let (world, scratch) = (self.visibility.world, &mut *self.scratch);
        table.track_all(self.cache, &mut scratch.ack_states);
        let (units, table) = (&world.state().units, &mut table.unsteady.entries);
        let (due, priorities) = (&mut scratch.due, &mut scratch.priorities);

        // Both lists are in order of slot, and every unit that is due is in the ack table.
        priorities.clear();
        for (index, entry) in table.iter().enumerate() {
            if due.get(priorities.len()).map(|it| it.slot.into()) != Some(entry.key) {
                continue;
            }
            let unit = units.in_slot(entry.key as usize);
            let distance = unit
                .filter(|_| entry.left == 0)
                .map_or(0.0, |(_, unit_index)| {
                    units[unit_index]
                        .position
                        .distance(self.visibility.viewer.position)
                });
            let unsent = u64::from(entry.sent.trailing_zeros()).min(world.tick() - entry.acked);
            priorities.push(Priority {
                urgency: unsent as f32 / (10.0 + distance),
                due: priorities.len() as u16,
                entry: index as u16,
            });
        }
        priorities.sort_unstable_by_key(Priority::rank);

        // A tenth is left for objects and broadcasts, which would otherwise never be sent.
        let (room, mut spent) = (room - room / 10, 0);
        for priority in priorities.iter() {
            if spent >= room {
                break;
            }
            let record = due[usize::from(priority.due)].bits;
            if record.bits > FRAGMENT_BITS {
                if *debt > 0 {
                    continue;
                }
                *debt = cost(record);
            }
            spent += cost(record);
            table[usize::from(priority.entry)].sent |= 1;
        }
        let mut sent = table.iter().filter(|it| it.sent & 1 != 0).peekable();
        due.retain(|due| sent.next_if(|it| it.key == u64::from(due.slot)).is_some());
    }
}

/// About how many bits a record takes, with its slot and baseline.
fn cost(record: Span) -> usize {
    record.bits as usize + 6
}
