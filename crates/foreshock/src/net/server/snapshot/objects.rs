//! The launches, turns and ends of others' objects.

use super::SnapshotWriter;
use crate::net::replication::Codec;
use crate::net::replication::objects::{PREFIX_BITS_MAX, write_serial};
use crate::net::server::cache::ObjectEntry;
use crate::net::server::deliveries::News;
use crate::net::server::peer::Peer;
use crate::net::server::records::Records;
use crate::net::server::visibility::Visibility;
use crate::net::wire::bits::Span;
use crate::net::wire::snapshot::Section;

impl SnapshotWriter<'_> {
    pub(super) fn write_objects(&mut self, peer: &mut Peer, records: &mut Records) {
        self.find_objects(peer.replica.schedule.object_range());
        let (world, objects) = (self.visibility.world, &mut peer.replica.objects);
        let (codec, slot_bits) = (Codec::of(world), self.packer.header.slot_bits);
        let (wanted, due) = (&mut self.scratch.entities, &mut self.scratch.deliveries);
        objects.update(
            (codec.tick, self.acks),
            wanted,
            &self.cache.object_succession,
        );
        objects.list_due(peer.inputs.latency.timeout_ticks() as usize, due);

        let mut before = None;
        for delivery in &self.scratch.deliveries {
            if !self.has_room() {
                return;
            }
            let news = objects.deliver(*delivery);
            let trajectory = match news {
                News::Present(index) => records.trajectory(index, self.cache, world),
                News::Left(_) => Span::default(),
            };
            let bits = trajectory.bits as usize + PREFIX_BITS_MAX;
            if self.packer.item(Section::Objects, bits) {
                before = None;
            }
            let serial = delivery.serial;
            write_serial(serial, before.replace(serial), self.packer.w);
            match news {
                News::Present(index) => {
                    let (object, own) = (&self.cache.objects[index], self.visibility.viewer.id);
                    let source = Some(object.source).filter(|id| self.sees(*id));
                    let homing = object.homing.filter(|it| it.0 == own).map(|it| it.1);
                    codec.write_source(source, homing, slot_bits, self.packer.w);
                    self.packer.w.append_span(&records.bits, trajectory);
                }
                News::Left(tick) => codec.write_end(tick, self.packer.w),
            }
        }
    }

    /// Finds the objects that the peer may see and does not predict. With a `range`, those beyond it
    /// are left out unless they matter to the player.
    fn find_objects(&mut self, range: Option<f32>) {
        let Visibility { viewer, sight, .. } = self.visibility;
        let (cache, scratch, own) = (self.cache, &mut *self.scratch, viewer.id);
        let (objects, centre) = (&cache.objects[..], viewer.position);
        let sees = |id| id == own || cache.is_among(&scratch.visible, id);
        let has_exceptions = scratch.shedding.has_shed_objects()
            || cache.has_attached_objects
            || !sight.veiled_objects.words.is_empty();
        let is_shown = |index: usize| {
            let object = &objects[index];
            if !has_exceptions {
                return object.source != own;
            }
            (object.source != own || scratch.shedding.has_shed(object.serial))
                && object.attached.is_none_or(sees)
                && !sight.veiled_objects.contains(index)
        };
        let is_favoured = scratch.rates.favoured.test();
        let matters = |object: &ObjectEntry, range: f32| {
            let [x, z] = [object.place[0] - centre.x, object.place[1] - centre.z];
            (x * x + z * z <= (range + object.reach) * (range + object.reach))
                | object.is_obstacle
                | object.homing.is_some_and(|it| it.0 == own)
                | (is_favoured(object.source.slot() as u32) & object.has_source)
        };
        let found = &mut scratch.entities;
        match range {
            None => cache.find_objects(centre, found, is_shown),
            Some(range) => cache.find_objects(centre, found, |index| {
                matters(&objects[index], range) & is_shown(index)
            }),
        }
    }
}
