//! The work of one thread on a tick's snapshots.
//!
//! The peers are dealt into shares, which the workers take one after another. A worker changes nothing
//! but itself and the share that it holds. What the rest of the server must do about those peers, it
//! leaves in [`Share::outcomes`].

use std::ops::Range;
use std::time::Duration;

use smallvec::SmallVec;

use super::PeerId;
use super::cache::SnapshotCache;
use super::game_data::DataStore;
use super::lookahead::{FetchedUnits, Lookahead};
use super::outbox::Outbox;
use super::peer::{LimitsReached, Peer};
use super::records::Records;
use super::sight::Sights;
use super::snapshot::{Scratch, SnapshotWriter, write_snapshots};
use super::types::Traffic;
use super::visibility::Visibility;
use crate::limits::{DATAGRAM_BYTES_MAX, Limit};
use crate::net::DisconnectReason;
use crate::net::buckets::Buckets;
use crate::net::replication::owner_state::OwnedEntity;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::{Datagrams, Header, Packer};
use crate::prefetch::CROWD_MIN;
use crate::state::events::Event;
use crate::state::ids::UnitId;
use crate::world::World;

/// How many snapshots are written together.
const BATCH: usize = 8;
/// The most of its budget that a peer is sent in one tick. A longer burst would overflow the
/// buffers of a usual socket.
const BURST_BYTES_MAX: usize = 48 * DATAGRAM_BYTES_MAX;

/// What all workers read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub world: &'a World,
    pub cache: &'a SnapshotCache,
    pub sights: &'a Sights,
    /// These two are by the index of their peer. The second has indexes of events.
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

/// Some neighbouring peers, and what has come of their snapshots.
#[derive(Debug, Default)]
pub(super) struct Share {
    /// In order. It is empty between ticks.
    #[allow(clippy::vec_box, reason = "they move here and back in every tick")]
    pub peers: Vec<Box<Peer>>,
    /// Whether no worker has taken it yet in this tick.
    pub is_due: bool,
    pub outbox: Outbox,
    pub outcomes: Vec<(PeerId, Outcome)>,
}

#[derive(Debug, Default)]
pub(super) struct Worker {
    /// One for each place in a batch.
    drafts: Vec<Draft>,
    records: Records,
    fetched: FetchedUnits,
    writer: BitWriter,
}

/// The memory that one snapshot of a batch is written in.
#[derive(Debug, Default)]
struct Draft {
    scratch: Scratch,
    datagrams: Datagrams,
}

/// What came of one peer's turn: the limits that its snapshot reached if it has one, or why it must
/// be dropped.
type Written = Result<Option<LimitsReached>, DisconnectReason>;

impl Worker {
    /// Forgets the last tick.
    pub fn begin_tick(&mut self, cache: &SnapshotCache) {
        self.records.reset(cache);
        self.fetched.reset(cache.slots());
        self.drafts.resize_with(BATCH, Draft::default);
    }

    /// Writes the snapshots of a share, unless that has been done.
    pub fn run(&mut self, share: &mut Share, shared: Shared<'_>) {
        if !std::mem::take(&mut share.is_due) {
            return;
        }
        for first in (0..share.peers.len()).step_by(BATCH) {
            let batch = first..share.peers.len().min(first + BATCH);
            let written = self.write_batch(share, batch.clone(), shared);
            for (index, written) in batch.zip(written) {
                self.send(share, index, written, shared);
            }
        }
    }

    /// The totals of its snapshots since the last call, in bits.
    pub fn take_traffic(&mut self) -> impl Iterator<Item = Traffic> {
        (self.drafts.iter_mut()).map(|it| std::mem::take(&mut it.scratch.traffic))
    }

    fn write_batch(
        &mut self,
        share: &mut Share,
        range: Range<usize>,
        shared: Shared<'_>,
    ) -> [Written; BATCH] {
        let Shared { world, cache, .. } = shared;
        let is_crowded = share.peers.len() >= CROWD_MIN;
        let (peers, later) = share.peers[range.start..].split_at_mut(range.len());
        let (mut written, mut batch) = ([Ok(None); BATCH], SmallVec::<[_; BATCH]>::new());
        for ((peer, draft), written) in peers.iter_mut().zip(&mut self.drafts).zip(&mut written) {
            let visibility = prepare(peer, shared, &mut share.outcomes);
            *written = visibility.map(|it| it.map(|_| LimitsReached::default()));
            let Ok(Some(visibility)) = visibility else {
                continue;
            };
            let header = Header {
                epoch: peer.epoch,
                tick: world.tick(),
                part: 0,
                slot_bits: cache.slot_bits(),
            };
            let packer = Packer::new(&mut draft.datagrams, header);
            let bytes = budget(peer, world).saturating_sub(peer.overdraft);
            let bits = 8 * bytes.min(BURST_BYTES_MAX);
            let writer = SnapshotWriter::new((visibility, cache), &mut draft.scratch, packer, bits);
            batch.push((writer, &mut **peer));
        }
        let ahead = Lookahead {
            peers: if is_crowded { later } else { &[] },
            world,
            cache,
            fetched: &mut self.fetched,
        };
        write_snapshots(&mut batch, shared.entities, &mut self.records, ahead);
        let snapshots = written.iter_mut().filter(|it| matches!(it, Ok(Some(_))));
        (snapshots.zip(&batch)).for_each(|(written, it)| *written = it.0.outcome.map(Some));
        written
    }

    /// Sends a peer's snapshot, and then its data and messages.
    fn send(&mut self, share: &mut Share, index: usize, written: Written, shared: Shared<'_>) {
        let (peer, Shared { world, now, .. }) = (&mut *share.peers[index], shared);
        let id = peer.id;
        match written {
            Err(reason) => return share.outcomes.push((id, Outcome::Dropped(reason))),
            Ok(None) => {}
            Ok(Some(reached)) => {
                let datagrams = self.drafts[index % BATCH].datagrams.iter();
                let bytes = datagrams.map(|it| share.outbox.push(id, it, &[])).sum();
                let budget = budget(peer, world);
                peer.bytes_sent += bytes as u64;
                peer.congestion.note_sent(world.tick(), bytes);
                peer.overdraft = (peer.overdraft + bytes)
                    .saturating_sub(budget)
                    .min(budget / 2);
                if let Some(unit) = peer.unit {
                    let limits = peer.limits_to_report(reached, now);
                    (share.outcomes).extend(limits.map(|it| (id, Outcome::LimitReached(unit, it))));
                }
            }
        }
        if peer.greeted {
            let (clock, w) = ((now, world.config().rate.0), &mut self.writer);
            shared.data.update(peer, shared.sights, world, w);
            peer.send_messages(clock, w, &mut share.outbox);
        }
    }
}

/// Bytes for one tick.
fn budget(peer: &Peer, world: &World) -> usize {
    (peer.congestion.bytes_per_second() / world.config().rate.0) as usize
}

/// Queues a peer's reports, and gives what it sees if it is to be sent a snapshot.
fn prepare<'a>(
    peer: &mut Peer,
    shared: Shared<'a>,
    outcomes: &mut Vec<(PeerId, Outcome)>,
) -> Result<Option<Visibility<'a>>, DisconnectReason> {
    let (world, visibility) = (shared.world, shared.sights.visibility(peer, shared.world));
    if let Some(visibility) = visibility {
        for index in shared.involvements.get(peer.id.index()) {
            report(&world.events()[index as usize], peer, visibility);
        }
    }
    peer.check_alive(shared.now, world.tick(), world.config().rate.0)?;
    if let Some(unit) = peer.unit.filter(|_| visibility.is_none()) {
        outcomes.push((peer.id, Outcome::Lost(unit)));
        peer.begin_scene(world.tick());
    }
    Ok(visibility.filter(|_| peer.listening))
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
