//! The authority: runs the world, and tells each peer what it may know.
//!
//! A tick ([`tick`]) releases each peer's [`input_queue`] and steps the world. It then encodes all
//! that peers share into the [`cache`], once, and each [`worker`] writes the [`snapshot`]s of some peers
//! from that. A peer's [`handles`] say what it has been sent.

mod acks;
mod baselines;
mod bitset;
mod broadcasts;
mod cache;
mod congestion;
mod deliveries;
mod executor;
mod fog;
mod game_data;
mod handles;
mod held;
mod input_queue;
mod latency;
mod lookahead;
mod messages;
mod outbox;
mod peer;
mod peers;
mod receive;
mod records;
mod scene;
mod schedule;
mod shedding;
mod sight;
mod snapshot;
mod sparse_set;
mod stream;
mod succession;
mod tick;
mod tracker;
mod types;
mod visibility;
mod worker;

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use cache::SnapshotCache;
pub use executor::Executor;
use game_data::DataStore;
use outbox::Outbox;
use peers::{Owners, Peers};
use sight::Sights;
#[cfg(feature = "unstable")]
pub use types::Traffic;
pub use types::{Fog, PeerId, PeerStats, PossessError, ServerEvent, ServerSettings};
use worker::{Share, Worker};

use super::DisconnectReason;
use super::buckets::Buckets;
use super::channel::Letter;
use super::replication::owner_state::OwnedEntity;
use super::wire::bits::BitWriter;
use super::wire::handshake::{GOODBYES, write_goodbye};
use super::wire::join_data::JoinData;
use crate::state::ids::UnitId;
use crate::world::World;
use crate::world::network::Lease;

/// Runs a [`World`] for predicting [`Client`](crate::Client)s.
///
/// Call [`connect`](Self::connect) for each new connection of the transport and
/// [`handle_packet`](Self::handle_packet) for each datagram, best as it arrives. Then, at the tick
/// rate:
///
/// 1. drain [`poll_event`](Self::poll_event), and give each peer that joined a unit with
///    [`possess`](Self::possess);
/// 2. give commands and bots' inputs through [`world_mut`](Self::world_mut);
/// 3. call [`tick`](Self::tick);
/// 4. send all that [`poll_transmit`](Self::poll_transmit) gives.
///
/// Every `now` is the time on one steady clock of the caller's, from any origin.
///
/// ```
/// use foreshock::{Server, ServerEvent, Spawn, Team, UnitTypeId, Vec3};
/// # use std::time::Duration;
/// # fn send(_: foreshock::PeerId, _: &[u8]) {}
///
/// fn tick(server: &mut Server, class: UnitTypeId, now: Duration) -> Result<(), Box<dyn std::error::Error>> {
///     while let Some(event) = server.poll_event() {
///         if let ServerEvent::Joined { peer } = event {
///             let unit = server.world_mut().spawn(Spawn::new(class, Team(1), Vec3::ZERO))?;
///             server.possess(peer, unit)?;
///         }
///     }
///     server.tick(now, &mut ());
///     while let Some((peer, datagram)) = server.poll_transmit() {
///         send(peer, datagram);
///     }
///     Ok(())
/// }
/// ```
pub struct Server {
    world: World,
    lease: Lease,
    settings: ServerSettings,
    peers: Peers,
    owners: Owners,
    join_data: JoinData,
    /// When the last tick ran.
    ticked_at: Option<Duration>,
    events: VecDeque<ServerEvent>,
    letters: VecDeque<(PeerId, Letter)>,
    data: DataStore,
    outbox: Outbox,
    cache: SnapshotCache,
    sights: Sights,
    executor: Arc<dyn Executor>,
    /// Totals over all snapshots, in bits.
    traffic: types::Traffic,
    // The rest holds nothing between ticks, and is kept for its memory.
    /// The index of each peer, in the order that their snapshots are written.
    order: Vec<usize>,
    /// By the index of their peer.
    entities: Buckets<OwnedEntity>,
    /// By the index of their peer, the indexes of the events that its unit is involved in.
    involvements: Buckets<u32>,
    shares: Vec<Mutex<Share>>,
    workers: Vec<Mutex<Worker>>,
    writer: BitWriter,
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("tick", &self.world.tick())
            .field("peers", &self.peers().count())
            .finish_non_exhaustive()
    }
}

impl Server {
    /// A server with no peers.
    pub fn new(mut world: World, settings: ServerSettings) -> Self {
        world.release_players();
        Self {
            join_data: JoinData::default().renewed(world.settings(), world.rules().to_toml()),
            world,
            lease: Lease::default(),
            settings,
            peers: Peers::default(),
            owners: Owners::default(),
            ticked_at: None,
            events: VecDeque::new(),
            letters: VecDeque::new(),
            data: DataStore::default(),
            outbox: Outbox::default(),
            cache: SnapshotCache::default(),
            sights: Sights::default(),
            order: Vec::new(),
            entities: Buckets::default(),
            involvements: Buckets::default(),
            executor: Arc::new(()),
            traffic: types::Traffic::default(),
            shares: Vec::new(),
            workers: Vec::new(),
            writer: BitWriter::default(),
        }
    }

    /// The true state, and the events of the last tick.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Opens a connection, which then has ten seconds to be heard from.
    pub fn connect(&mut self, now: Duration) -> PeerId {
        self.reclaim_world();
        self.peers.open(now, self.world.tick(), self.settings)
    }

    /// Every open connection.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.iter().map(|peer| peer.id)
    }

    /// `None` for a peer that has left.
    pub fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        let peer = self.peers.get(peer)?;
        let seconds =
            peer.inputs.latency.round_trip_ticks() / f64::from(self.world.config().rate.0);
        Some(PeerStats {
            unit: peer.unit,
            round_trip: Duration::from_secs_f64(seconds.max(0.0)),
            bytes_sent: peer.bytes_sent,
            bytes_received: peer.bytes_received,
            backlog: peer.stream.sender.len(),
            message_backlog: peer.channel.as_ref().map_or(0, |it| it.backlog()),
            bytes_per_second: peer.congestion.bytes_per_second(),
        })
    }

    /// Gives a peer a unit to play. If it had another, that goes back to the host, and the client
    /// switches over without a pause. A peer whose unit is removed waits as after a change of scene.
    pub fn possess(&mut self, peer: PeerId, unit: UnitId) -> Result<(), PossessError> {
        self.reclaim_world();
        let peer = self.peers.get_mut(peer).ok_or(PossessError::UnknownPeer)?;
        if self.world.state().units.get(unit).is_none() {
            return Err(PossessError::UnknownUnit);
        }
        match self.owners.of(unit) {
            Some(index) if index == peer.id.index() => return Ok(()),
            Some(_) => return Err(PossessError::Taken),
            None => {}
        }
        if peer.camera.is_some() {
            peer.begin_scene(self.world.tick());
        }
        match peer.unit.replace(unit) {
            Some(former) => {
                self.owners.remove(former);
                self.world.release(former);
            }
            None => peer.inputs.restart(self.world.tick()),
        }
        self.owners.insert(unit, peer.id);
        self.world.possess(unit);
        Ok(())
    }

    /// Ends a connection and tells the peer why. Does nothing if it has ended already.
    pub fn disconnect(&mut self, peer: PeerId, reason: DisconnectReason) {
        self.reclaim_world();
        let Some(closed) = self.peers.close(peer) else {
            return;
        };
        if let Some(unit) = closed.unit {
            self.owners.remove(unit);
            self.world.release(unit);
        }
        self.events.push_back(ServerEvent::Left {
            peer,
            unit: closed.unit,
            reason,
            malformed: closed.last_malformed,
        });
        if reason != DisconnectReason::Left {
            write_goodbye(&mut self.writer, reason);
            for _ in 0..GOODBYES {
                self.outbox.push(peer, &self.writer, &[]);
            }
        }
    }

    /// The next datagram to send. Those not taken by the next tick are dropped.
    pub fn poll_transmit(&mut self) -> Option<(PeerId, &[u8])> {
        self.outbox.pop()
    }

    /// The next thing that happened to a connection.
    pub fn poll_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }
}

/// For the lab. These may change in any release.
#[cfg(feature = "unstable")]
impl Server {
    /// A hash of the owner state that the last tick sent this peer.
    pub fn owner_hash(&self, peer: PeerId) -> Option<u64> {
        let owned = self.peers.get(peer)?.replica.baselines.newest()?;
        (owned.tick == Some(self.world.tick())).then(|| owned.hash())
    }

    /// Each player's unit that another's moving object touched in the last tick, with the id under
    /// which that player's client knows the object.
    pub fn contacts(&self) -> impl Iterator<Item = (UnitId, crate::ObjectId)> {
        let contacts = self.world.player_contacts().iter();
        contacts.map(|(serial, unit)| (*unit, super::replication::objects::remote_id(*serial)))
    }

    /// Where the source of one of the last tick's hits saw its target's feet.
    pub fn caught_at(&self, hit: &crate::Hit) -> Option<crate::Vec3> {
        let units = &self.world.state().units;
        let viewpoint = units
            .get(hit.source)
            .and_then(|it| it.viewpoint(self.world.tick()));
        Some(
            self.world
                .read()
                .capsule(units.get(hit.target)?, viewpoint)
                .feet,
        )
    }

    /// The position that this peer's client should have predicted for its unit.
    pub fn played_position(&self, peer: PeerId) -> Option<crate::Vec3> {
        let unit = self.peers.get(peer)?.unit?;
        Some(self.world.state().units.get(unit)?.position)
    }

    /// What has been sent so far.
    pub fn traffic(&self) -> Traffic {
        let bits = self.traffic;
        Traffic {
            own_state: bits.own_state / 8,
            own_reports: bits.own_reports / 8,
            units: bits.units / 8,
            objects: bits.objects / 8,
            other_reports: bits.other_reports / 8,
        }
    }
}
