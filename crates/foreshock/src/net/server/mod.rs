//! The authority: runs the world, and tells each peer what it may know.

mod baselines;
mod bitset;
mod bulletin;
mod dispatch;
mod dossier;
mod intake;
mod interest;
mod outbox;
mod peer;
mod receive;
mod roll;
mod shedding;
mod stream;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bulletin::Bulletin;
#[cfg(feature = "unstable")]
pub use dispatch::Traffic;
use dispatch::{Dispatch, Workbench};
use interest::Eyes;
use outbox::Outbox;
use peer::Peer;

use super::DisconnectReason;
use super::buckets::Buckets;
use super::wire::bits::Writer;
use super::wire::handshake::{Briefing, GOODBYES, write_goodbye};
use super::wire::owned::Holding;
use super::wire::snapshot::{Header, Packer};
use crate::limits::{BACKLOG_MAX, DATAGRAM_BYTES_MAX, Limit, SILENCE_SECONDS_MAX};
use crate::prefetch::{CROWD_MIN, prefetch};
use crate::query::hooks::Hooks;
use crate::rules::Rules;
use crate::state::events::Event;
use crate::state::ids::UnitId;
use crate::world::World;
use crate::world::reload::{ReloadError, Translation};

/// The most of its budget that a peer is sent in one tick. A longer burst would overflow the
/// buffers of a usual socket.
const BURST_BYTES_MAX: usize = 48 * DATAGRAM_BYTES_MAX;

/// One connection to a [`Server`]. An id is never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(u64);

impl PeerId {
    /// The id as a number that is never 0.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The reverse of [`to_bits`](Self::to_bits). Any other number is a peer that does not exist.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// How a [`Server`] uses the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerSettings {
    /// What one peer is sent at most: 128,000 by default. A peer's own state always goes. When the
    /// rest does not fit, distant units are sent less often and others' hits are left out.
    pub bytes_per_second: u32,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            bytes_per_second: 128_000,
        }
    }
}

/// Something that happened to a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The peer's protocol and pack are right. It waits for [`Server::possess`].
    Joined {
        /// Who.
        peer: PeerId,
    },
    /// The connection has ended, whether or not it had joined.
    #[non_exhaustive]
    Left {
        /// Who.
        peer: PeerId,
        /// Its unit, which stays in the world as the host's, to remove or to keep for a return.
        unit: Option<UnitId>,
        /// Why.
        reason: DisconnectReason,
    },
    /// The peer's snapshots ran into [`Limit::OwnState`] or [`Limit::Bandwidth`]. While that goes
    /// on, it is reported once a second.
    #[non_exhaustive]
    LimitReached {
        /// Whose.
        peer: PeerId,
        /// Its unit.
        unit: UnitId,
        /// Which limit.
        limit: Limit,
    },
}

/// Why [`Server::possess`] was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PossessError {
    /// The peer has left.
    #[error("no such peer")]
    UnknownPeer,
    /// The unit is not in the world.
    #[error("no such unit")]
    UnknownUnit,
    /// Another peer has the unit.
    #[error("another peer possesses the unit")]
    Taken,
}

/// One connection's figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats {
    /// The unit that it possesses.
    pub unit: Option<UnitId>,
    /// From a snapshot to its acknowledgement, which includes up to a tick at the client.
    pub round_trip: Duration,
    /// Datagram payloads since it connected.
    pub bytes_sent: u64,
    /// Datagram payloads since it connected.
    pub bytes_received: u64,
    /// Hits and cues that it has not acknowledged.
    pub backlog: usize,
}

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
    settings: ServerSettings,
    /// By [`PeerId::index`].
    peers: Vec<Option<Peer>>,
    /// The index of each peer, in the order that this tick serves them.
    queue: Vec<usize>,
    holdings: Buckets<Holding>,
    /// By slot, the index of the peer that has the unit there.
    owners: Vec<Option<(UnitId, u32)>>,
    connections: u64,
    briefing: Briefing,
    /// When the last tick ran.
    ticked_at: Option<Duration>,
    events: VecDeque<ServerEvent>,
    outbox: Outbox,
    bulletin: Bulletin,
    bench: Workbench,
    writer: Writer,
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
    pub fn new(world: World, settings: ServerSettings) -> Self {
        Self {
            briefing: Briefing::new(world.settings(), world.rules.to_toml()),
            world,
            settings,
            peers: Vec::new(),
            queue: Vec::new(),
            holdings: Buckets::default(),
            owners: Vec::new(),
            connections: 0,
            ticked_at: None,
            events: VecDeque::new(),
            outbox: Outbox::default(),
            bulletin: Bulletin::default(),
            bench: Workbench::default(),
            writer: Writer::default(),
        }
    }

    /// The true state, and the events of the last tick.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For spawns, commands and bots' inputs. Leave stepping, reloading and replacing the world to
    /// the server's own calls, which keep the peers in step.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Opens a connection, which then has ten seconds to be heard from.
    pub fn connect(&mut self, now: Duration) -> PeerId {
        let index = self
            .peers
            .iter()
            .position(Option::is_none)
            .unwrap_or_else(|| {
                self.peers.push(None);
                self.peers.len() - 1
            });
        self.connections += 1;
        let id = PeerId(self.connections << 32 | index as u64);
        self.peers[index] = Some(Peer::new(id, now, self.world.tick()));
        id
    }

    /// Every open connection.
    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.peers.iter().flatten().map(|peer| peer.id)
    }

    fn peer(&self, id: PeerId) -> Option<&Peer> {
        self.peers
            .get(id.index())?
            .as_ref()
            .filter(|peer| peer.id == id)
    }

    /// `None` for a peer that has left.
    pub fn peer_stats(&self, peer: PeerId) -> Option<PeerStats> {
        let peer = self.peer(peer)?;
        let seconds = peer.intake.latency.round_trip_ticks() / f64::from(self.world.config.rate.0);
        Some(PeerStats {
            unit: peer.unit,
            round_trip: Duration::from_secs_f64(seconds.max(0.0)),
            bytes_sent: peer.bytes_sent,
            bytes_received: peer.bytes_received,
            backlog: peer.stream.len(),
        })
    }

    /// Gives a peer a unit to play. If it had another, that goes back to the host, and to the
    /// client it is a change of scene. So is the removal of its unit.
    pub fn possess(&mut self, peer: PeerId, unit: UnitId) -> Result<(), PossessError> {
        let former = self.peer(peer).ok_or(PossessError::UnknownPeer)?.unit;
        self.world
            .state
            .units
            .index_of(unit)
            .ok_or(PossessError::UnknownUnit)?;
        match owner(&self.owners, unit) {
            Some(index) if index == peer.index() => return Ok(()),
            Some(_) => return Err(PossessError::Taken),
            None => self.release(former),
        }
        self.owners
            .resize(self.owners.len().max(unit.slot() + 1), None);
        self.owners[unit.slot()] = Some((unit, peer.index() as u32));
        self.world.possess(unit);
        if let Some(peer) = &mut self.peers[peer.index()] {
            if former.is_some() {
                peer.begin_scene(self.world.tick());
            }
            peer.unit = Some(unit);
            peer.intake.restart(self.world.tick());
        }
        Ok(())
    }

    fn release(&mut self, unit: Option<UnitId>) {
        if let Some(unit) = unit {
            self.owners[unit.slot()].take_if(|owner| owner.0 == unit);
            self.world.release(unit);
        }
    }

    /// Ends a connection and tells the peer why. Does nothing if it has ended already.
    pub fn disconnect(&mut self, peer: PeerId, reason: DisconnectReason) {
        let Some(unit) = self.peer(peer).map(|peer| peer.unit) else {
            return;
        };
        self.peers[peer.index()] = None;
        self.release(unit);
        self.events
            .push_back(ServerEvent::Left { peer, unit, reason });
        write_goodbye(&mut self.writer, reason);
        for _ in (0..GOODBYES).filter(|_| reason != DisconnectReason::Left) {
            self.outbox.push(peer, &self.writer, &[]);
        }
    }

    /// Goes on under new content, as [`World::reload`] says. Each client downloads it, and pauses
    /// for those few round trips. Its pending numbers are settled afterwards as usual.
    pub fn reload(&mut self, rules: Arc<Rules>) -> Result<(), ReloadError> {
        let old = self.world.rules.clone();
        self.world.reload(rules)?;
        for peer in self.peers.iter_mut().flatten() {
            peer.stream.translate(Translation {
                old: &old,
                new: &self.world.rules,
            });
            peer.begin_epoch(self.world.tick());
        }
        self.rebrief();
        Ok(())
    }

    /// Goes on in another world, and returns the old one. Peers stay connected, drop all that is
    /// pending in silence, and wait to be given a unit again.
    pub fn change_scene(&mut self, world: World) -> World {
        for peer in self.peers.iter_mut().flatten() {
            peer.begin_scene(world.tick());
            peer.intake.latency = intake::Latency::default();
        }
        for (unit, _) in self.owners.drain(..).flatten() {
            self.world.release(unit);
        }
        let old = std::mem::replace(&mut self.world, world);
        self.rebrief();
        old
    }

    fn rebrief(&mut self) {
        self.briefing = Briefing::new(self.world.settings(), self.world.rules.to_toml());
        self.bulletin = Bulletin::default();
        for peer in self.peers.iter_mut().flatten() {
            peer.needs_rules = true;
        }
    }

    /// Runs one tick and writes every peer's datagrams.
    pub fn tick(&mut self, now: Duration, hooks: &mut impl Hooks) {
        self.ticked_at = Some(now);
        self.outbox.begin_tick();
        self.release_inputs();
        self.world.step(hooks);
        if self.peers.iter().any(Option::is_some) {
            self.route_events();
            self.bulletin.prepare(&self.world);
            self.holdings.reset(self.peers.len());
            Holding::collect(&mut self.holdings, &self.world.state, |unit| {
                owner(&self.owners, unit)
            });
            self.line_up();
            for place in 0..self.queue.len() {
                self.prefetch_after(place);
                if let Some((peer, reason)) = self.serve(self.queue[place], now) {
                    self.disconnect(peer, reason);
                }
            }
        }
        self.outbox.end_tick();
    }

    fn release_inputs(&mut self) {
        for index in 0..self.peers.len() {
            if let Some(later) = self.peer_ahead(|places| Some(index + 4 * places)) {
                later.intake.prefetch();
                later.sync.owned.prefetch();
            }
            if let Some(peer) = &mut self.peers[index]
                && let Some(unit) = peer.unit
            {
                peer.intake.release(unit, &mut self.world);
                peer.sync.owned.advance();
            }
        }
    }

    /// Neighbours are told of the same units and objects, so in turn they find those in the cache.
    fn line_up(&mut self) {
        let (units, queue) = (&self.world.state.units, &mut self.queue);
        let owner_of = |slot: u32| owner(&self.owners, units.in_slot(slot as usize)?.0);
        queue.clear();
        queue.extend(self.bulletin.units.keys().filter_map(owner_of));
        let is_nowhere = |peer: &&Peer| peer.unit.and_then(|id| units.index_of(id)).is_none();
        let rest = self.peers.iter().flatten().filter(is_nowhere);
        queue.extend(rest.map(|peer| peer.id.index()));
    }

    /// In a crowd, the peer whose index is `ahead(1)`, having asked for the one at `ahead(2)`.
    fn peer_ahead(&self, ahead: impl Fn(usize) -> Option<usize>) -> Option<&Peer> {
        let later = self.peers.get(ahead(2)?);
        prefetch(later.filter(|_| self.peers.len() >= CROWD_MIN)?);
        self.peers[ahead(1)?].as_ref()
    }

    /// With many peers, waiting for each one's memory would take longer than its snapshot.
    fn prefetch_after(&self, place: usize) {
        if let Some(next) = self.peer_ahead(|places| self.queue.get(place + places).copied()) {
            next.prefetch();
            if let Some(unit) = next.unit.and_then(|id| self.world.state.units.get(id)) {
                prefetch(unit);
                unit.prefetch_lists();
            }
        }
    }

    /// Puts each hit, cue and death in the streams of its attacker and its victim.
    fn route_events(&mut self) {
        let world = &self.world;
        for event in world.events() {
            let (source, target) = match event {
                Event::Hit(hit) => (Some(hit.source), Some(hit.target)),
                Event::Cue(cue) => (cue.source, cue.target),
                Event::Died { unit, killer } => (*killer, Some(*unit)),
                _ => continue,
            };
            for unit in [source, target.filter(|_| target != source)]
                .into_iter()
                .flatten()
            {
                let peer = owner(&self.owners, unit).and_then(|index| self.peers[index].as_mut());
                let Some((peer, viewer)) = peer.zip(world.state.units.get(unit)) else {
                    continue;
                };
                match event {
                    Event::Hit(hit) => peer.stream.push_hit(hit, Eyes { world, viewer }),
                    Event::Cue(cue) => peer.stream.push_cue(cue, Eyes { world, viewer }),
                    Event::Died { unit, killer } => {
                        peer.stream
                            .push_death(*unit, *killer, Eyes { world, viewer });
                    }
                    _ => {}
                }
            }
        }
    }

    /// Writes one peer's snapshot, or says why it must go.
    fn serve(&mut self, index: usize, now: Duration) -> Option<(PeerId, DisconnectReason)> {
        let (peer, world) = (self.peers[index].as_mut()?, &self.world);
        let id = peer.id;
        if now.saturating_sub(peer.last_heard) >= Duration::from_secs(SILENCE_SECONDS_MAX) {
            return Some((id, DisconnectReason::TimedOut));
        }
        if peer.stream.len() > BACKLOG_MAX || peer.is_lost(world.tick(), world.config.rate.0) {
            return Some((id, DisconnectReason::Backlog));
        }
        let unit = peer.unit?;
        let Some(unit_index) = world.state.units.index_of(unit) else {
            self.owners[unit.slot()].take_if(|owner| owner.0 == unit);
            peer.begin_scene(world.tick());
            return None;
        };
        if !peer.listening {
            return None;
        }
        let header = Header {
            epoch: peer.epoch,
            tick: world.tick(),
            part: 0,
            slot_bits: world.slot_bits(),
        };
        let mut bytes = 0;
        let send = |bits: &Writer| bytes += self.outbox.push(id, bits, &[]);
        let budget = (self.settings.bytes_per_second / world.config.rate.0) as usize;
        let dispatch = Dispatch {
            eyes: Eyes {
                world,
                viewer: &world.state.units[unit_index],
            },
            unit_index,
            bulletin: &mut self.bulletin,
            bench: &mut self.bench,
            packer: Packer::new(&mut self.writer, header, send),
            budget_bits: budget.saturating_sub(peer.overdraft).min(BURST_BYTES_MAX) * 8,
        };
        let sent = dispatch.run(peer, self.holdings.get(index));
        peer.bytes_sent += bytes as u64;
        peer.overdraft = (peer.overdraft + bytes)
            .saturating_sub(budget)
            .min(budget / 2);
        let Some(reached) = sent else {
            return Some((id, DisconnectReason::Backlog));
        };
        for (limit, quiet_until) in reached.into_iter().zip(&mut peer.limits_quiet_until) {
            if let Some(limit) = limit.filter(|_| now >= *quiet_until) {
                *quiet_until = now.saturating_add(Duration::from_secs(1));
                let peer = id;
                self.events
                    .push_back(ServerEvent::LimitReached { peer, unit, limit });
            }
        }
        None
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

fn owner(owners: &[Option<(UnitId, u32)>], unit: UnitId) -> Option<usize> {
    let (owned, index) = (*owners.get(unit.slot())?)?;
    (owned == unit).then_some(index as usize)
}

/// For the lab. These may change in any release.
#[cfg(feature = "unstable")]
impl Server {
    /// Sums up the own state that the last tick sent this peer.
    pub fn owner_hash(&self, peer: PeerId) -> Option<u64> {
        let owned = self.peer(peer)?.sync.owned.sent.back()?;
        (owned.tick == Some(self.world.tick())).then(|| owned.hash())
    }

    /// What has been sent so far.
    pub fn traffic(&self) -> Traffic {
        let bits = self.bench.traffic;
        Traffic {
            own_state: bits.own_state / 8,
            own_reports: bits.own_reports / 8,
            units: bits.units / 8,
            objects: bits.objects / 8,
            other_reports: bits.other_reports / 8,
        }
    }
}
