//! The ids, settings, events and figures of a [`Server`]'s public interface.

use std::time::Duration;

#[cfg(doc)]
use super::Server;
use crate::limits::Limit;
use crate::net::{DisconnectReason, Malformed};
use crate::state::ids::UnitId;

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

    /// The high half counts connections, so that a place in the server's list can be reused.
    pub(super) fn new(connection: u64, index: usize) -> Self {
        Self(connection << 32 | index as u64)
    }

    pub(super) fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// How a [`Server`] uses the network.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerSettings {
    /// The ceiling on each peer's byte budget: 128,000 by default. A peer whose link is slower gets
    /// less. Its own state always goes. When the rest does not fit, distant units are sent less
    /// often and others' hits are left out.
    pub bytes_per_second: u32,
    /// Whether peers are told of enemies behind scenery. They are by default.
    pub fog: Fog,
    /// With fog, how long before a walking enemy could come into sight it is told of: 500 ms by
    /// default. A player whose round trip is more than 60% of it may see enemies appear late.
    pub look_ahead: Duration,
}

/// Which units that are no allies a peer is told of, among those in range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fog {
    /// All.
    #[default]
    Off,
    /// Those that its own unit has a line of sight to, or soon could have.
    Player,
    /// Those that any unit of its team has a line of sight to, or soon could have.
    Team,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            bytes_per_second: 128_000,
            fog: Fog::Off,
            look_ahead: Duration::from_millis(500),
        }
    }
}

/// Something that happened to a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// The peer's protocol and pack are right. It waits for [`Server::possess`] or [`Server::observe`].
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
        /// What was wrong with the last datagram from it that could not be read, if any.
        malformed: Option<Malformed>,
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

/// Why [`Server::possess`] or [`Server::observe`] was refused.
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
    /// Bytes of messages that wait to be sent to it.
    pub message_backlog: usize,
    /// Its byte budget now: the settings' ceiling, or less if its link has proved slower.
    pub bytes_per_second: u32,
}

/// Bytes sent to all peers, by what they carried. Headers are in none of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Players' owner states.
    pub own_state: u64,
    /// The reliable stream of hits and cues for attacker and victim.
    pub own_reports: u64,
    /// Other units.
    pub units: u64,
    /// Others' objects.
    pub objects: u64,
    /// Hits and cues for bystanders.
    pub other_reports: u64,
}

impl Traffic {
    pub(super) fn add(&mut self, other: Self) {
        self.own_state += other.own_state;
        self.own_reports += other.own_reports;
        self.units += other.units;
        self.objects += other.objects;
        self.other_reports += other.other_reports;
    }
}
