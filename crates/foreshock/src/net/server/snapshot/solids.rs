//! The legs of others' solid objects.

use super::SnapshotWriter;
use super::objects::is_in_flight;
use crate::net::replication::Codec;
use crate::net::replication::solids::LEG_BITS_MAX;
use crate::net::server::peer::Peer;
use crate::net::server::visibility::Visibility;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::Section;
use crate::state::solid::Leg;
use crate::state::time::Time;

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    pub(super) fn write_solids(&mut self, peer: &mut Peer) {
        let Visibility { world, viewer, .. } = self.visibility;
        let (codec, legs) = (Codec::of(world), &world.history().solids.legs);
        let is_wanted = |leg: &Leg| {
            let time = Time::of_tick(leg.end_tick.unwrap_or(codec.tick));
            let block = leg.solid.block(time, codec.rate);
            let gap = (block.centre - viewer.position).flat().length() - block.volume.reach();
            leg.solid.source != viewer.id && gap <= world.settings().interest
        };
        let wanted = legs.iter().zip(0..).filter(|it| is_wanted(it.0));
        let wanted = wanted.map(|(leg, index)| (leg.serial, index));
        let (replica, spare) = (&mut peer.replica, &mut self.scratch.ack_states);
        (replica.solids).update(codec.tick, replica.acks, spare, wanted, |_, _| true);

        let timeout = peer.inputs.latency.timeout_ticks() as u64;
        for entry in &mut replica.solids.entries {
            let leg = (entry.left == 0).then(|| &legs[entry.detail as usize]);
            let changed = leg.map_or(entry.left, |leg| leg.end_tick.unwrap_or(leg.first_tick));
            let is_due = !is_in_flight(entry, (codec.tick - changed).min(timeout));
            if changed > entry.acked && is_due && self.has_room() {
                entry.sent |= 1;
                self.packer.item(Section::Solids, LEG_BITS_MAX);
                codec.write_leg(entry.key, leg, self.packer.w);
            }
        }
    }
}
