//! The legs of others' solid objects.

use super::SnapshotWriter;
use crate::net::replication::Codec;
use crate::net::replication::solids::LEG_BITS_MAX;
use crate::net::server::deliveries::News;
use crate::net::server::peer::Peer;
use crate::net::server::visibility::Visibility;
use crate::net::wire::snapshot::Section;
use crate::state::time::Time;

impl SnapshotWriter<'_> {
    pub(super) fn write_solids(&mut self, peer: &mut Peer) {
        let Visibility { world, viewer, .. } = self.visibility;
        let (codec, legs) = (Codec::of(world), &world.history().solids.legs);
        let (wanted, due) = (&mut self.scratch.entities, &mut self.scratch.deliveries);
        wanted.reset(legs.len());
        for (index, leg) in legs.iter().enumerate() {
            let time = Time::of_tick(leg.end_tick.unwrap_or(codec.tick));
            let block = leg.solid.block(time, codec.rate);
            let gap = (block.centre - viewer.position).flat().length() - block.volume.reach();
            let is_wanted = leg.solid.source != viewer.id && gap <= world.settings().interest;
            wanted.insert_if(index, is_wanted);
        }
        let solids = &mut peer.replica.solids;
        solids.update((codec.tick, self.acks), wanted, &self.cache.leg_succession);
        solids.list_due(peer.inputs.latency.timeout_ticks() as usize, due);

        for delivery in &self.scratch.deliveries {
            if !self.has_room() {
                return;
            }
            let leg = match solids.deliver(*delivery) {
                News::Present(index) => Some(&legs[index]),
                News::Left(_) => None,
            };
            self.packer.item(Section::Solids, LEG_BITS_MAX);
            codec.write_leg(delivery.serial, leg, self.packer.w);
        }
    }
}
