//! Writes peers' snapshots for one tick, most important first, each inside its budget.
//!
//! A few snapshots are written together, part by part. The code of a whole snapshot does not fit in
//! the processor's instruction cache, but that of each part does.

mod broadcasts;
mod objects;
mod rationing;
mod solids;
mod units;

use rationing::Urgencies;
use units::Listing;

use super::acks::SnapshotAcks;
use super::cache::SnapshotCache;
use super::deliveries::Delivery;
use super::lookahead::Lookahead;
use super::peer::{LimitsReached, Peer};
use super::records::Records;
use super::schedule::{Rates, Schedule};
use super::shedding::Shedding;
use super::sparse_set::SparseSet;
use super::types::Traffic;
use super::visibility::Visibility;
use crate::limits::Limit;
use crate::net::DisconnectReason;
use crate::net::buckets::Buckets;
use crate::net::camera::Camera;
use crate::net::replication::Codec;
use crate::net::replication::owner_state::{OwnedEntity, OwnerState};
use crate::net::wire::bits::BitWriter;
use crate::net::wire::fragments::{FRAGMENT_BITS, FRAGMENTS_MAX, write_fragments};
use crate::net::wire::snapshot::{Ending, Feedback, Packer, Section};
use crate::state::ids::UnitId;

/// Memory that one snapshot after another reuses.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// The slots of the other units that the peer sees.
    visible: SparseSet,
    /// The indexes of the objects, or of the legs, that it is told of.
    entities: SparseSet,
    deliveries: Vec<Delivery>,
    rates: Rates,
    listing: Listing,
    urgencies: Urgencies,
    owner_state: BitWriter,
    shedding: Shedding,
    /// Totals over its snapshots of this tick, in bits.
    pub traffic: Traffic,
}

pub(super) struct SnapshotWriter<'a> {
    visibility: Visibility<'a>,
    cache: &'a SnapshotCache,
    scratch: &'a mut Scratch,
    packer: Packer<'a>,
    budget_bits: usize,
    counted_bits: usize,
    /// As they were before this snapshot.
    acks: SnapshotAcks,
    /// The share of their room that all units that are due would take.
    demand: f32,
    /// The limits that it has reached, or why the peer must be dropped.
    pub outcome: Result<LimitsReached, DisconnectReason>,
}

/// Writes each snapshot for its peer. `ahead` has the peers that come after these.
pub(super) fn write_snapshots(
    batch: &mut [(SnapshotWriter<'_>, &mut Peer)],
    entities: &Buckets<OwnedEntity>,
    records: &mut Records,
    mut ahead: Lookahead<'_>,
) {
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_peer(place);
        writer.begin(peer);
    }
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_lists(place);
        writer.capture_owner_state(peer, entities.get(peer.id.index()));
    }
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_unit(place);
        writer.write_own(peer);
    }
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_baselines(place);
        writer.write_units(&mut peer.replica, records);
        writer.scratch.traffic.units += writer.take_bits();
    }
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_trackers(place);
        writer.write_objects(peer, records);
        writer.scratch.traffic.objects += writer.take_bits();
    }
    for (place, (writer, peer)) in batch.iter_mut().enumerate() {
        ahead.fetch_poses(place);
        writer.finish(&mut peer.replica.schedule);
    }
}

impl<'a> SnapshotWriter<'a> {
    pub fn new(
        (visibility, cache): (Visibility<'a>, &'a SnapshotCache),
        scratch: &'a mut Scratch,
        packer: Packer<'a>,
        budget_bits: usize,
    ) -> Self {
        Self {
            visibility,
            cache,
            scratch,
            packer,
            budget_bits,
            counted_bits: 0,
            acks: SnapshotAcks::default(),
            demand: 0.0,
            outcome: Ok(LimitsReached::default()),
        }
    }

    /// The bits that have been written since the last call.
    fn take_bits(&mut self) -> u64 {
        let bits = self.packer.bits();
        (bits - std::mem::replace(&mut self.counted_bits, bits)) as u64
    }

    /// Finds the units that the peer sees, and writes the feedback.
    fn begin(&mut self, peer: &mut Peer) {
        let Visibility {
            world,
            viewer,
            sight,
        } = self.visibility;
        self.acks = peer.replica.acks.advance();
        (self.cache).find_units(viewer, sight, world, &mut self.scratch.visible);
        self.queue_casts(&mut peer.stream);
        self.queue_deaths(&mut peer.stream);
        self.packer.item(Section::Feedback, Feedback::BITS_MAX);
        peer.inputs.feedback().write(self.packer.w, world.tick());
        self.counted_bits = self.packer.bits();
    }

    /// Writes all that the player's own predictions depend on.
    fn write_own(&mut self, peer: &mut Peer) {
        if let Some(camera) = peer.camera {
            self.packer.item(Section::Camera, Camera::BITS_MAX);
            camera.write(self.packer.w);
        } else {
            self.write_owner_state(peer);
        }
        self.scratch.traffic.own_state += self.take_bits();
        // However much comes first, a quarter of the budget is kept for the rest of the world.
        let (reserve, codec) = (self.budget_bits / 4, Codec::of(self.visibility.world));
        let (is_lossy, until) = (peer.congestion.is_lossy(), self.budget_bits - reserve);
        peer.stream.write(&mut self.packer, codec, is_lossy, until);
        self.scratch.traffic.own_reports += self.take_bits();
        self.budget_bits = self.budget_bits.max(self.packer.bits() + reserve);
        if codec.rules.features.solid_objects {
            self.write_solids(peer);
        }
    }

    /// Writes what the peer overhears, and ends the snapshot.
    fn finish(&mut self, schedule: &mut Schedule) {
        self.write_broadcasts(schedule);
        self.scratch.traffic.other_reports += self.take_bits();
        let is_whole = self.demand <= 1.0 && !schedule.is_active();
        if !(is_whole && self.has_room())
            && let Ok([_, bandwidth]) = &mut self.outcome
        {
            *bandwidth = Some(Limit::Bandwidth);
        }
        self.adapt_schedule(schedule);
        (self.packer).close(if is_whole { Ending::Whole } else { Ending::Cut });
    }

    fn adapt_schedule(&self, schedule: &mut Schedule) {
        let share = match self.has_room() && self.demand <= 1.0 {
            true => self.packer.bits() as f32 / self.budget_bits as f32,
            false => self.demand.max(1.0),
        };
        schedule.adapt(share, |limit| {
            let (centre, mut furthest) = (self.visibility.viewer.position, 0f32);
            for slot in self.scratch.visible.keys() {
                let offset = self.cache.positions[*slot as usize] - centre;
                furthest = furthest.max(offset.flat().length());
                if furthest > limit {
                    break;
                }
            }
            furthest
        });
    }

    fn has_room(&self) -> bool {
        self.packer.bits() < self.budget_bits
    }

    /// The same answer as [`Visibility::sees`], from the units that were found in bulk.
    fn sees(&self, id: UnitId) -> bool {
        let sees =
            id == self.visibility.viewer.id || self.cache.is_among(&self.scratch.visible, id);
        debug_assert_eq!(sees, self.visibility.sees(id));
        sees
    }

    /// Adds this tick's owner state to the baselines of a peer that has a unit.
    fn capture_owner_state(
        &mut self,
        peer: &mut Peer,
        entities: impl Iterator<Item = OwnedEntity>,
    ) {
        let Visibility { world, viewer, .. } = self.visibility;
        let Some(unit_index) = peer.unit.and_then(|id| world.state().units.index_of(id)) else {
            return self.scratch.shedding.clear();
        };
        let (state, baselines) = (world.state(), &mut peer.replica.baselines);
        let (visible, shedding) = (&self.scratch.visible, &mut self.scratch.shedding);
        let sees = |id| id == viewer.id || self.cache.is_among(visible, id);
        let seen = entities.filter(|it| it.bearer(state).is_none_or(sees));
        if shedding.choose(state, seen) {
            self.outcome = Ok([Some(Limit::OwnState), None]);
        }
        let owned = baselines.push();
        let (kept, stream_end) = (shedding.kept.iter().copied(), peer.stream.sender.end());
        owned.capture(world.rules(), state, unit_index, kept, stream_end, sees);
    }

    fn write_owner_state(&mut self, peer: &mut Peer) {
        let (baselines, w) = (&peer.replica.baselines, &mut self.scratch.owner_state);
        let newest = baselines.newest().expect("it has just been captured");
        let (tick, none) = (self.packer.header.tick, OwnerState::default());
        let shared = baselines.shared().unwrap_or(&none);
        let is_foreseen = (peer.inputs.forecast).is_some_and(|it| it == newest.forecast());
        w.clear();
        let whole = w.enclose(|w| {
            w.code(shared.tick.map_or(0, |shared| tick - shared), 2);
            newest.write(shared, is_foreseen, w);
        });
        peer.replica.baselines.has_missed = !is_foreseen;
        if whole.bits > FRAGMENTS_MAX * FRAGMENT_BITS {
            self.outcome = Err(DisconnectReason::Backlog);
            return;
        }
        write_fragments(&mut self.packer, Section::OwnerState, (w, whole), |_| {});
    }
}
