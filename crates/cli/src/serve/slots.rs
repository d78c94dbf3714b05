//! Which client holds which of a scenario's player units.

use std::collections::BTreeMap;

use foreshock::{PeerId, UnitId};
use foreshock_lab::{Driver, Roster, Scenario};
use foreshock_udp::Identity;

/// One `player = true` unit. It stays in the world whoever comes and goes.
pub struct Slot {
    pub unit: UnitId,
    /// What plays the unit while no client does.
    pub bot: Driver,
    pub peer: Option<PeerId>,
    /// The player who has it, or had it last.
    player: Option<u64>,
    name: Option<String>,
    team: Option<u32>,
}

pub struct Slots(Vec<Slot>);

impl Slots {
    pub fn new(scenario: &Scenario, roster: &Roster) -> Self {
        let players = roster.members(scenario).filter(|(_, group)| group.player);
        let slots = players.map(|(unit, group)| Slot {
            unit,
            bot: roster.driver(unit, group),
            peer: None,
            player: None,
            name: group.name.clone(),
            team: group.team,
        });
        Self(slots.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Slot> {
        self.0.iter()
    }

    pub fn peers(&self) -> impl Iterator<Item = PeerId> {
        self.0.iter().filter_map(|slot| slot.peer)
    }

    /// Each unit that has been played, and its last player.
    pub fn players(&self) -> impl Iterator<Item = (u32, u64)> {
        self.0
            .iter()
            .filter_map(|slot| Some((slot.unit.to_bits(), slot.player?)))
    }

    /// Keeps slots for those who had them before a restart.
    pub fn restore(&mut self, players: &[(u32, u64)]) {
        for slot in &mut self.0 {
            slot.player = players
                .iter()
                .find(|it| it.0 == slot.unit.to_bits())
                .map(|it| it.1);
        }
    }

    /// Gives a player a slot, and returns the unit and the player's earlier connection if that held it.
    ///
    /// A player gets their own slot back. Otherwise the choice is among free slots: one that the
    /// token names, then one that nobody may return to, then one on the team with fewest clients.
    /// `exists` rules out units that have left the world.
    pub fn take(
        &mut self,
        peer: PeerId,
        identity: &Identity,
        exists: impl Fn(UnitId) -> bool,
    ) -> Option<(UnitId, Option<PeerId>)> {
        let own = |slot: &Slot| slot.player == Some(identity.player);
        let named = |slot: &Slot| {
            (slot.name.as_ref()).is_some_and(|name| name.as_bytes() == identity.user_data)
        };
        let mut clients = BTreeMap::<_, usize>::new();
        for slot in self.iter().filter(|it| it.peer.is_some()) {
            *clients.entry(slot.team).or_default() += 1;
        }
        let teammates = |slot: &Slot| clients.get(&slot.team).copied().unwrap_or(0);
        let open = (self.iter().enumerate())
            .filter(|(_, slot)| (slot.peer.is_none() || own(slot)) && exists(slot.unit));
        let (index, _) = open.min_by_key(|(_, slot)| {
            (
                !own(slot),
                !named(slot),
                slot.player.is_some(),
                teammates(slot),
            )
        })?;
        let slot = &mut self.0[index];
        slot.player = Some(identity.player);
        Some((slot.unit, slot.peer.replace(peer)))
    }

    /// Frees the slot that `peer` holds, if it holds one.
    pub fn vacate(&mut self, peer: PeerId) -> Option<&Slot> {
        let slot = self.0.iter_mut().find(|slot| slot.peer == Some(peer))?;
        slot.peer = None;
        Some(slot)
    }
}
