//! Writes one peer's snapshot for one tick, most important first, inside its budget.

mod broadcasts;
mod objects;
mod rationing;
mod solids;
mod units;

use rationing::Urgencies;
use units::Listing;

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
use crate::net::camera::Camera;
use crate::net::replication::Codec;
use crate::net::replication::owner_state::{OwnedEntity, OwnerState};
use crate::net::wire::bits::BitWriter;
use crate::net::wire::fragments::{FRAGMENT_BITS, FRAGMENTS_MAX, write_fragments};
use crate::net::wire::snapshot::{Ending, Feedback, Packer, Section};
use crate::state::ids::UnitId;
use crate::state::units::UnitIndex;

/// Memory that each of a worker's snapshots reuses.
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

pub(super) struct SnapshotWriter<'a, F> {
    pub visibility: Visibility<'a>,
    /// Where the viewer is among the world's units. `None` for an observer.
    pub unit_index: Option<UnitIndex>,
    pub cache: &'a SnapshotCache,
    pub ahead: Lookahead<'a>,
    pub records: &'a mut Records,
    pub scratch: &'a mut Scratch,
    pub packer: Packer<'a, F>,
    pub budget_bits: usize,
}

impl<F: FnMut(&BitWriter)> SnapshotWriter<'_, F> {
    /// Fails if the peer's owner state is too large to send.
    pub fn write(
        mut self,
        peer: &mut Peer,
        entities: impl Iterator<Item = OwnedEntity>,
    ) -> Result<LimitsReached, DisconnectReason> {
        let Visibility {
            world,
            viewer,
            sight,
        } = self.visibility;
        let acks = peer.replica.acks.advance();
        self.ahead.fetch_peers();
        (self.cache).find_units(viewer, sight, world, &mut self.scratch.visible);
        self.queue_casts(&mut peer.stream);
        self.queue_deaths(&mut peer.stream);
        self.packer.item(Section::Feedback, Feedback::BITS_MAX);
        peer.inputs.feedback().write(self.packer.w, world.tick());

        self.ahead.fetch_trackers();
        let start = self.packer.bits();
        let mut has_shed = false;
        if let Some(unit_index) = self.unit_index {
            has_shed = self.capture_owner_state(peer, unit_index, entities);
            self.write_owner_state(peer)?;
        } else if let Some(camera) = peer.camera {
            self.packer.item(Section::Camera, Camera::BITS_MAX);
            camera.write(self.packer.w);
        }
        let own_state = self.packer.bits();
        // However much comes first, a quarter of the budget is kept for the rest of the world.
        let reserve = self.budget_bits / 4;
        let (is_lossy, until) = (peer.congestion.is_lossy(), self.budget_bits - reserve);
        (peer.stream).write(&mut self.packer, Codec::of(world), is_lossy, until);
        let own_reports = self.packer.bits();
        self.budget_bits = self.budget_bits.max(own_reports + reserve);
        if world.rules().features.solid_objects {
            self.write_solids(peer, acks);
        }
        self.ahead.fetch_baselines();
        let is_scheduled = peer.replica.schedule.is_active();
        let demand = self.write_units(&mut peer.replica, acks);
        let units_fit = demand <= 1.0;
        let units = self.packer.bits();
        self.ahead.fetch_own_units();
        self.write_objects(peer, acks);
        let objects = self.packer.bits();
        self.ahead.fetch_poses();
        self.write_broadcasts(&peer.replica.schedule);

        let traffic = &mut self.scratch.traffic;
        traffic.own_state += (own_state - start) as u64;
        traffic.own_reports += (own_reports - own_state) as u64;
        traffic.units += (units - own_reports) as u64;
        traffic.objects += (objects - units) as u64;
        traffic.other_reports += (self.packer.bits() - objects) as u64;
        let all_fit = units_fit && self.has_room();
        self.adapt_schedule(&mut peer.replica.schedule, demand);
        self.packer.close(match units_fit && !is_scheduled {
            true => Ending::Whole,
            false => Ending::Cut,
        });
        Ok([
            has_shed.then_some(Limit::OwnState),
            (is_scheduled || !all_fit).then_some(Limit::Bandwidth),
        ])
    }

    /// `demand` is what [`write_units`](Self::write_units) returned.
    fn adapt_schedule(&self, schedule: &mut Schedule, demand: f32) {
        let share = match self.has_room() && demand <= 1.0 {
            true => self.packer.bits() as f32 / self.budget_bits as f32,
            false => demand.max(1.0),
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

    /// Adds this tick's owner state to the peer's baselines. True if some entities did not fit.
    fn capture_owner_state(
        &mut self,
        peer: &mut Peer,
        unit_index: UnitIndex,
        entities: impl Iterator<Item = OwnedEntity>,
    ) -> bool {
        let Visibility { world, viewer, .. } = self.visibility;
        let (state, baselines) = (world.state(), &mut peer.replica.baselines);
        let (visible, shedding) = (&self.scratch.visible, &mut self.scratch.shedding);
        let sees = |id| id == viewer.id || self.cache.is_among(visible, id);
        let seen = entities.filter(|it| it.bearer(state).is_none_or(sees));
        let has_shed = shedding.choose(state, seen);
        let owned = baselines.push();
        let (kept, stream_end) = (shedding.kept.iter().copied(), peer.stream.sender.end());
        owned.capture(world.rules(), state, unit_index, kept, stream_end, sees);
        has_shed
    }

    fn write_owner_state(&mut self, peer: &mut Peer) -> Result<(), DisconnectReason> {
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
            return Err(DisconnectReason::Backlog);
        }
        write_fragments(&mut self.packer, Section::OwnerState, (w, whole), |_| {});
        Ok(())
    }
}
