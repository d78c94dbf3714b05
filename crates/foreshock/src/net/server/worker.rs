//! One thread's share of a tick's snapshots.
//!
//! A worker changes nothing but itself and the peers that it has been handed. What the rest of the
//! server must do about them, it leaves in [`Worker::outcomes`].

use std::time::Duration;

use super::PeerId;
use super::cache::SnapshotCache;
use super::outbox::Outbox;
use super::peer::Peer;
use super::records::Records;
use super::sight::Sights;
use super::snapshot::{Scratch, SnapshotWriter};
use crate::limits::{DATAGRAM_BYTES_MAX, Limit};
use crate::net::DisconnectReason;
use crate::net::buckets::Buckets;
use crate::net::replication::owner_state::OwnedEntity;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::{Header, Packer};
use crate::prefetch::{CROWD_MIN, prefetch};
use crate::state::ids::UnitId;
use crate::world::World;

/// The most of its budget that a peer is sent in one tick. A longer burst would overflow the
/// buffers of a usual socket.
const BURST_BYTES_MAX: usize = 48 * DATAGRAM_BYTES_MAX;

/// What all workers read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub world: &'a World,
    pub cache: &'a SnapshotCache,
    pub sights: &'a Sights,
    /// By the index of their peer.
    pub entities: &'a Buckets<OwnedEntity>,
    pub now: Duration,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Outcome {
    Dropped(DisconnectReason),
    /// The peer's unit has left the world.
    Lost(UnitId),
    LimitReached(UnitId, Limit),
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    /// Those whose snapshots it writes, in order. It is empty between ticks.
    #[allow(clippy::vec_box, reason = "they move here and back in every tick")]
    pub peers: Vec<Box<Peer>>,
    /// Whether it has yet to run in this tick.
    pub is_due: bool,
    pub outbox: Outbox,
    pub outcomes: Vec<(PeerId, Outcome)>,
    pub scratch: Scratch,
    records: Records,
    writer: BitWriter,
}

impl Worker {
    pub fn run(&mut self, shared: Shared<'_>) {
        if !std::mem::take(&mut self.is_due) {
            return;
        }
        self.records.reset(shared.cache);
        for place in 0..self.peers.len() {
            self.prefetch_after(place, shared.world);
            if let Err(reason) = self.send_snapshot(place, shared) {
                (self.outcomes).push((self.peers[place].id, Outcome::Dropped(reason)));
            }
        }
    }

    /// Prefetches the peer after next, and all that the next one points to. With 1,000 players this
    /// saves about a tenth of the tick.
    fn prefetch_after(&self, place: usize, world: &World) {
        if self.peers.len() >= CROWD_MIN
            && let Some([next, later]) = self.peers.get(place + 1..place + 3)
        {
            prefetch(&**later);
            next.prefetch();
            if let Some(unit) = next.unit.and_then(|id| world.state().units.get(id)) {
                prefetch(unit);
                unit.prefetch_lists();
            }
        }
    }

    /// Writes one peer's snapshot, or says why the peer must be dropped.
    fn send_snapshot(&mut self, place: usize, shared: Shared<'_>) -> Result<(), DisconnectReason> {
        let Shared {
            world,
            cache,
            sights,
            entities,
            now,
        } = shared;
        let peer = &mut *self.peers[place];
        let (id, tick_rate) = (peer.id, world.config().rate.0);
        peer.check_alive(now, world.tick(), tick_rate)?;
        let unit_index = peer.unit.and_then(|id| world.state().units.index_of(id));
        if let Some(unit) = peer.unit.filter(|_| unit_index.is_none()) {
            self.outcomes.push((id, Outcome::Lost(unit)));
            peer.begin_scene(world.tick());
        }
        let Some(visibility) = sights.visibility(peer, world).filter(|_| peer.listening) else {
            return Ok(());
        };
        let header = Header {
            epoch: peer.epoch,
            tick: world.tick(),
            part: 0,
            slot_bits: cache.slot_bits(),
        };
        let mut bytes = 0;
        let send = |bits: &BitWriter| bytes += self.outbox.push(id, bits, &[]);
        let budget = (peer.congestion.bytes_per_second() / tick_rate) as usize;
        let writer = SnapshotWriter {
            visibility,
            unit_index,
            cache,
            records: &mut self.records,
            scratch: &mut self.scratch,
            packer: Packer::new(&mut self.writer, header, send),
            budget_bits: 8 * budget.saturating_sub(peer.overdraft).min(BURST_BYTES_MAX),
        };
        let reached = writer.write(peer, entities.get(id.index()))?;
        peer.bytes_sent += bytes as u64;
        peer.congestion.note_sent(world.tick(), bytes);
        peer.overdraft = (peer.overdraft + bytes)
            .saturating_sub(budget)
            .min(budget / 2);
        if let Some(unit) = peer.unit {
            for limit in peer.limits_to_report(reached, now) {
                self.outcomes.push((id, Outcome::LimitReached(unit, limit)));
            }
        }
        Ok(())
    }
}
