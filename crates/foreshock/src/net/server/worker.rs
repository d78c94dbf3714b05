//! One thread's share of a tick's snapshots.
//!
//! A worker changes nothing but itself and the peers that it has been handed. What the rest of the
//! server must do about them, it leaves in [`Worker::outcomes`].

use std::time::Duration;

use super::PeerId;
use super::cache::SnapshotCache;
use super::game_data::DataStore;
use super::lookahead::{FetchedUnits, Lookahead};
use super::outbox::Outbox;
use super::peer::Peer;
use super::records::Records;
use super::sight::Sights;
use super::snapshot::{Scratch, SnapshotWriter};
use super::visibility::Visibility;
use crate::limits::{DATAGRAM_BYTES_MAX, Limit};
use crate::net::DisconnectReason;
use crate::net::buckets::Buckets;
use crate::net::replication::owner_state::OwnedEntity;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::{Header, Packer};
use crate::prefetch::CROWD_MIN;
use crate::state::events::Event;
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
    pub involvements: &'a Buckets<u32>,
    pub data: &'a DataStore,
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
    fetched: FetchedUnits,
    writer: BitWriter,
}

impl Worker {
    pub fn run(&mut self, shared: Shared<'_>) {
        if !std::mem::take(&mut self.is_due) {
            return;
        }
        self.records.reset(shared.cache);
        self.fetched.reset(shared.cache.slots());
        for place in 0..self.peers.len() {
            let sent = self.send_snapshot(place, shared);
            let (peer, w) = (&mut *self.peers[place], &mut self.writer);
            match sent {
                Err(reason) => self.outcomes.push((peer.id, Outcome::Dropped(reason))),
                Ok(()) if peer.greeted => {
                    shared.data.update(peer, shared.sights, shared.world, w);
                    let clock = (shared.now, shared.world.config().rate.0);
                    peer.send_messages(clock, w, &mut self.outbox);
                }
                Ok(()) => {}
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
            ..
        } = shared;
        let is_crowded = self.peers.len() >= CROWD_MIN;
        let (done, later) = self.peers.split_at_mut(place + 1);
        let peer = &mut *done[place];
        let ahead = Lookahead {
            peers: if is_crowded { later } else { &[] },
            shared,
            fetched: &mut self.fetched,
        };
        let (id, tick_rate) = (peer.id, world.config().rate.0);
        let visibility = sights.visibility(peer, world);
        if let Some(visibility) = visibility {
            for index in shared.involvements.get(id.index()) {
                report(&world.events()[index as usize], peer, visibility);
            }
        }
        peer.check_alive(now, world.tick(), tick_rate)?;
        let unit_index = peer.unit.and_then(|id| world.state().units.index_of(id));
        if let Some(unit) = peer.unit.filter(|_| unit_index.is_none()) {
            self.outcomes.push((id, Outcome::Lost(unit)));
            peer.begin_scene(world.tick());
        }
        let Some(visibility) = visibility.filter(|_| peer.listening) else {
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
            ahead,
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

/// Queues an event that the peer's unit is involved in.
fn report(event: &Event, peer: &mut Peer, visibility: Visibility<'_>) {
    peer.stream.push(event, visibility);
    if let Event::Hit(hit) = event {
        let is_source = hit.source == visibility.viewer.id;
        let other = if is_source { hit.target } else { hit.source };
        (peer.replica.schedule).note_hit(other, visibility.world.tick());
    }
}
