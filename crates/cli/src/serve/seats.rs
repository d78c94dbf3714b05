//! Which client holds which of a scenario's player units.

use foreshock::{PeerId, UnitId};
use foreshock_lab::{Driver, Roster, Scenario};
use foreshock_udp::Identity;

/// One `player = true` unit. It stays in the world whoever comes and goes.
pub struct Seat {
    pub unit: UnitId,
    /// What plays the unit while no client does.
    pub stand_in: Driver,
    pub peer: Option<PeerId>,
    /// The player who has it, or had it last.
    player: Option<u64>,
    name: Option<String>,
    team: Option<u32>,
}

pub struct Seats(Vec<Seat>);

impl Seats {
    pub fn new(scenario: &Scenario, roster: &Roster) -> Self {
        let players = roster.members(scenario).filter(|(_, group)| group.player);
        let seats = players.map(|(unit, group)| Seat {
            unit,
            stand_in: roster.driver(unit, group),
            peer: None,
            player: None,
            name: group.name.clone(),
            team: group.team,
        });
        Self(seats.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Seat> {
        self.0.iter()
    }

    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.0.iter().filter_map(|seat| seat.peer)
    }

    /// Seats a player, and returns the unit and the player's earlier connection if that held it.
    ///
    /// A player gets their own seat back. Otherwise the choice is among free seats: one that the
    /// token names, then one that nobody may return to, then one on the team with fewest clients.
    /// `exists` rules out units that have left the world.
    pub fn take(
        &mut self,
        peer: PeerId,
        identity: &Identity,
        exists: impl Fn(UnitId) -> bool,
    ) -> Option<(UnitId, Option<PeerId>)> {
        let own = |seat: &Seat| seat.player == Some(identity.player);
        let named = |seat: &Seat| {
            (seat.name.as_ref()).is_some_and(|name| name.as_bytes() == identity.user_data)
        };
        let teammates = |seat: &Seat| {
            let held = self.iter().filter(|other| other.peer.is_some());
            held.filter(|other| other.team == seat.team).count()
        };
        let open = (self.iter().enumerate())
            .filter(|(_, seat)| (seat.peer.is_none() || own(seat)) && exists(seat.unit));
        let (index, _) = open.min_by_key(|(_, seat)| {
            (
                !own(seat),
                !named(seat),
                seat.player.is_some(),
                teammates(seat),
            )
        })?;
        let seat = &mut self.0[index];
        seat.player = Some(identity.player);
        Some((seat.unit, seat.peer.replace(peer)))
    }

    /// Frees the seat that `peer` holds, if it holds one.
    pub fn vacate(&mut self, peer: PeerId) -> Option<&Seat> {
        let seat = self.0.iter_mut().find(|seat| seat.peer == Some(peer))?;
        seat.peer = None;
        Some(seat)
    }
}
