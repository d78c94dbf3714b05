//! The launches, turns and ends of others' objects.

use super::SnapshotWriter;
use crate::net::replication::Codec;
use crate::net::replication::objects::{PREFIX_BITS_MAX, write_serial};
use crate::net::server::acks::AckState;
use crate::net::server::cache::ObjectEntry;
use crate::net::server::peer::Peer;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::Section;

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    pub(super) fn write_objects(&mut self, peer: &mut Peer) {
        self.find_objects(peer);
        let world = self.visibility.world;
        let (codec, slot_bits) = (Codec::of(world), self.packer.header.slot_bits);
        let timeout = peer.inputs.latency.timeout_ticks() as u64;
        let mut before = None;
        for entry in &mut peer.replica.objects.entries {
            let index = (entry.left == 0).then_some(entry.detail as usize);
            let changed = index.map_or(entry.left, |index| self.cache.objects[index].turned);
            if changed <= entry.acked
                || is_in_flight(entry, (codec.tick - changed).min(timeout))
                || !self.has_room()
            {
                continue;
            }
            let trajectory = index.map(|index| self.records.trajectory(index, self.cache, world));
            let trajectory = trajectory.unwrap_or_default();
            if self
                .packer
                .item(Section::Objects, trajectory.bits as usize + PREFIX_BITS_MAX)
            {
                before = None;
            }
            entry.sent |= 1;
            write_serial(entry.key, before.replace(entry.key), self.packer.w);
            match index {
                Some(index) => {
                    let (object, own) = (&self.cache.objects[index], self.visibility.viewer.id);
                    let source = Some(object.source).filter(|id| self.sees(*id));
                    let homing = object.homing.filter(|it| it.0 == own).map(|it| it.1);
                    codec.write_source(source, homing, slot_bits, self.packer.w);
                    self.packer.w.append_span(&self.records.bits, trajectory);
                }
                None => codec.write_end(entry.left, self.packer.w),
            }
        }
    }

    /// Brings the peer's ack table up to date with the objects that it may see and does not predict.
    fn find_objects(&mut self, peer: &mut Peer) {
        let (viewer, cache, scratch) = (self.visibility.viewer, self.cache, &mut *self.scratch);
        cache.find_objects(viewer.position, &mut scratch.near_objects);
        (scratch.near_objects).remove_all(&self.visibility.sight.veiled_objects);
        let sees = |id| id == viewer.id || cache.is_among(&scratch.visible, id);
        let range = peer.replica.schedule.object_range();
        let matters = |object: &ObjectEntry, range: f32| {
            (object.position - viewer.position).flat().length() <= range + object.reach
                || object.is_obstacle
                || object.homing.is_some_and(|it| it.0 == viewer.id)
                || cache.is_among(&scratch.rates.favoured, object.source)
        };
        let inside = scratch.near_objects.iter().filter_map(|index| {
            let object = &cache.objects[index];
            let predicted = object.source == viewer.id && !scratch.shedding.has_shed(object.serial);
            let shown = !predicted
                && object.attached.is_none_or(sees)
                && range.is_none_or(|range| matters(object, range));
            shown.then_some((object.serial, index as u32))
        });
        let (tick, replica) = (self.packer.header.tick, &mut peer.replica);
        (replica.objects).update(
            tick,
            replica.acks,
            &mut scratch.ack_states,
            inside,
            |_, _| true,
        );
    }
}

/// Whether an update has gone out twice in the last few ticks. It is then not sent again until its
/// acknowledgement is overdue.
pub(super) fn is_in_flight(entry: &AckState, within_ticks: u64) -> bool {
    let recent = u128::MAX >> (127 - within_ticks.min(127));
    let sends = entry.sent & recent;
    sends & sends.wrapping_sub(1) != 0
}
