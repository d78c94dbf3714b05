//! Where each peer looks from, and what fog and the game's hook change about what it sees there.
//!
//! This asks the game's hooks, so it is worked out on the calling thread, before any snapshot.

use super::bitset::BitSet;
use super::cache::SnapshotCache;
use super::fog::{Lookout, head, unit_in};
use super::peer::Peer;
use super::peers::Peers;
use super::sparse_set::SparseSet;
use super::visibility::{Sight, Visibility};
use super::{Fog, PeerId, PossessError, Server, ServerSettings};
use crate::net::camera::Camera;
use crate::query::context::ReadCx;
use crate::query::hooks::Hooks;
use crate::query::relevance::Relevance;
use crate::rules::step::Who;
use crate::rules::table::UnitTypeId;
use crate::space::{Scenery, Vec3};
use crate::state::ids::{Team, UnitId};
use crate::state::object::Object;
use crate::state::unit::{Body, Controller, Unit};
use crate::world::World;

/// The team of a camera that has none.
const NO_TEAM: Team = Team(u32::MAX);

#[derive(Debug, Default)]
pub(super) struct Sights {
    /// By the index of their peer.
    by_peer: Vec<Sight>,
    lookout: Lookout,
    // The rest is kept for its memory.
    verdicts: Vec<(UnitId, bool)>,
    seen: BitSet,
    hidden: BitSet,
    near: BitSet,
    near_objects: SparseSet,
}

impl Server {
    /// Makes a peer an observer, or moves its camera. If it had a unit, that goes back to the host,
    /// and to the client it is a change of scene. So is a later [`possess`](Self::possess).
    pub fn observe(&mut self, peer: PeerId, mut camera: Camera) -> Result<(), PossessError> {
        self.reclaim_world();
        let peer = self.peers.get_mut(peer).ok_or(PossessError::UnknownPeer)?;
        let place = match &mut camera {
            Camera::Follow(unit) => {
                let unit = self.world.state().units.get(*unit);
                let unit = unit.ok_or(PossessError::UnknownUnit)?;
                (unit.position, Some(unit.team))
            }
            Camera::Place { position, team } => {
                *position = position.bounded();
                (*position, *team)
            }
        };
        if let Some(former) = peer.unit {
            self.owners.remove(former);
            self.world.release(former);
            peer.begin_scene(self.world.tick());
        }
        if peer.camera.replace(camera).is_none() {
            peer.inputs.restart(self.world.tick());
        }
        peer.move_camera(place, &self.world);
        Ok(())
    }
}

impl Peer {
    fn move_camera(&mut self, place: (Vec3, Option<Team>), world: &World) {
        // Its copies of units hold what the former team was told, and lack what the new one is.
        let has_secrets = !world.rules().disclosure.allied.is_empty();
        if std::mem::replace(&mut self.camera_place, place).1 != place.1
            && has_secrets
            && self.listening
        {
            self.begin_epoch(world.tick());
        }
    }

    /// The unit that it plays or follows.
    fn focus(&self) -> Option<UnitId> {
        match self.camera {
            Some(Camera::Follow(unit)) => Some(unit),
            _ => self.unit,
        }
    }
}

impl Sights {
    /// `None` for a peer with neither a unit nor a camera.
    pub fn visibility<'a>(&'a self, peer: &Peer, world: &'a World) -> Option<Visibility<'a>> {
        let sight = self.by_peer.get(peer.id.index())?;
        let viewer = sight.viewer(peer, world)?;
        Some(Visibility {
            world,
            viewer,
            sight,
        })
    }

    /// Whether the last tick kept a unit from a peer.
    pub fn veils(&self, peer: PeerId, unit: UnitId) -> bool {
        let sight = self.by_peer.get(peer.index());
        sight.is_some_and(|it| it.veiled.contains(unit.slot()))
    }

    /// Call it on every tick that sends snapshots, after the cache has been prepared.
    pub fn update(
        &mut self,
        peers: &mut Peers,
        (world, cache): (&World, &SnapshotCache),
        settings: &ServerSettings,
        hooks: &impl Hooks,
    ) {
        let read = ReadCx {
            hooks,
            ..world.read()
        };
        if settings.fog != Fog::Off {
            (self.lookout).prepare(&read, cache.slots(), settings.look_ahead);
        }
        let mut by_peer = std::mem::take(&mut self.by_peer);
        by_peer.resize_with(peers.list.len(), Sight::default);
        for (index, sight) in by_peer.iter_mut().enumerate() {
            peers.prefetch(index + 12, std::mem::offset_of!(Peer, inputs));
            let Some(peer) = peers.list[index].as_deref_mut() else {
                continue;
            };
            sight.begin(peer, world);
            let stand_in = sight.stand_in.take();
            let own = peer.unit.and_then(|id| world.state().units.get(id));
            if let Some(viewer) = own.or(stand_in.as_deref()) {
                if settings.fog != Fog::Off && viewer.team != NO_TEAM {
                    let alone = peer.focus().filter(|_| settings.fog == Fog::Player);
                    self.veil_units(sight, viewer, alone, &read, cache);
                }
                self.verdicts.clear();
                hooks.relevance(&mut Relevance {
                    read,
                    viewer: peer.focus(),
                    verdicts: &mut self.verdicts,
                });
                self.apply_verdicts(sight, peer.focus(), &read);
                if !sight.veiled.words.is_empty() {
                    self.veil_objects(sight, viewer, settings, &read, cache);
                }
            }
            sight.stand_in = stand_in;
        }
        self.by_peer = by_peer;
    }

    /// Veils what is in range and no ally, unless it is seen by `alone`, or without that by anyone
    /// on the viewer's team.
    fn veil_units(
        &mut self,
        sight: &mut Sight,
        viewer: &Unit,
        alone: Option<UnitId>,
        read: &ReadCx<'_>,
        cache: &SnapshotCache,
    ) {
        self.seen.reset(cache.slots());
        let mut look = |unit| self.seen.add_all(self.lookout.seen_by(unit, read, cache));
        let units = &read.state.units;
        match alone.and_then(|id| units.get(id)) {
            Some(unit) => look(unit),
            None => (units.iter().filter(|it| it.team == viewer.team)).for_each(look),
        }
        cache.find_near(viewer.position, &mut self.near);
        for slot in self.near.except(&self.seen) {
            let is_ally = |it: &Unit| read.is_among(it, Who::Allies, viewer.side());
            if !unit_in(slot, read).is_none_or(is_ally) {
                sight.veiled.set(slot, true);
            }
        }
    }

    fn apply_verdicts(&mut self, sight: &mut Sight, focus: Option<UnitId>, read: &ReadCx<'_>) {
        self.hidden.words.clear();
        for &(unit, is_shown) in &self.verdicts {
            if Some(unit) != focus && read.state.units.get(unit).is_some() {
                sight.revealed.set(unit.slot(), is_shown);
                sight.veiled.set(unit.slot(), !is_shown);
                self.hidden.set(unit.slot(), !is_shown);
            }
        }
    }

    /// An object would give away its source, so that of a veiled unit waits until it is in sight
    /// itself, or about to be. Solids are scenery, and always go.
    fn veil_objects(
        &mut self,
        sight: &mut Sight,
        viewer: &Unit,
        settings: &ServerSettings,
        read: &ReadCx<'_>,
        cache: &SnapshotCache,
    ) {
        let (eye, now, rate) = (head(viewer, read), read.state.now(), read.config.rate);
        let ahead = rate.span(settings.look_ahead.as_secs_f64().min(10.0));
        let is_in_sight = |object: &Object| {
            let start = object.trajectory.position(now, rate);
            let end = object.trajectory.position(now + ahead, rate);
            let contact = (start != end).then(|| read.cast(start, end, 0.0)).flatten();
            let free = contact.map_or(1.0, |it| it.fraction * 0.99);
            let is_seen = |point: Vec3| {
                point.distance(eye) <= object.volume.reach() + 2.0 || read.has_sight(eye, point)
            };
            is_seen(start)
                || (start != end
                    && [0.5, 1.0]
                        .iter()
                        .any(|it| is_seen(start.lerp(end, free * it))))
        };
        cache.find_objects(viewer.position, &mut self.near_objects, |_| true);
        for index in self.near_objects.keys().iter().map(|it| *it as usize) {
            let object = &read.state.objects[index];
            let source = object.credit.source;
            if sight.veiled.contains(source.slot())
                && cache.is_current(source)
                && !read.rules.objects[object.object_type].is_solid
                && (self.hidden.contains(source.slot()) || !is_in_sight(object))
            {
                sight.veiled_objects.set(index, true);
            }
        }
    }
}

impl Sight {
    fn viewer<'a>(&'a self, peer: &Peer, world: &'a World) -> Option<&'a Unit> {
        match peer.unit {
            Some(unit) => world.state().units.get(unit),
            None => self.stand_in.as_deref(),
        }
    }

    /// Forgets the last tick, and moves an observer's camera along.
    fn begin(&mut self, peer: &mut Peer, world: &World) {
        for set in [
            &mut self.veiled,
            &mut self.revealed,
            &mut self.veiled_objects,
        ] {
            set.words.clear();
        }
        let (Some(camera), Some(unit_type)) =
            (peer.camera, world.rules().all::<UnitTypeId>().next())
        else {
            self.stand_in = None;
            return;
        };
        if let Camera::Follow(unit) = camera {
            let (position, team) = peer.camera_place;
            match world.state().units.get(unit) {
                Some(unit) => peer.move_camera((unit.position, Some(unit.team)), world),
                None => peer.camera = Some(Camera::Place { position, team }),
            }
        }
        let (position, team) = peer.camera_place;
        let mut body = Body::new(UnitId::OBSERVER, unit_type, team.unwrap_or(NO_TEAM));
        (body.position, body.controller) = (position, Controller::Player);
        let stand_in = self
            .stand_in
            .get_or_insert_with(|| Box::new(Unit::with_body(body)));
        stand_in.body = body;
    }
}
