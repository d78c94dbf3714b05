//! What can happen to a match in the middle: players come and go, and rules and scenes change.

use std::sync::Arc;

use foreshock::{DisconnectReason, ReloadError, Rules};

use super::Match;
use crate::expect::Expectations;
use crate::{Group, Scenario, SetupError, Stage};

impl Match {
    /// Spawns one unit like those of `group` and connects a new player to it. Returns its index.
    pub fn join(&mut self, group: &Group) -> Result<usize, SetupError> {
        let unit = self.roster.spawn(self.server.world_mut(), group)?;
        Ok(self.add_player(unit, group))
    }

    /// Has a player's client say goodbye. Its unit stays in the world.
    pub fn leave(&mut self, player: usize) {
        let player = &mut self.players[player];
        player.client.leave();
        player.left = true;
    }

    /// Gives a player a new client, which joins afresh and takes over the same unit. The server
    /// drops the old connection if it still has it. One that a scene left over gets no unit.
    pub fn reconnect(&mut self, player: usize) {
        let (unit, old) = (self.players[player].unit, self.players[player].peer);
        self.by_peer.remove(&old);
        self.server.disconnect(old, DisconnectReason::Kicked);
        let (client, peer) = self.connect(player, unit);
        self.players[player].reconnect(client, peer);
        self.players[player].has_unit = self
            .server
            .peer_stats(peer)
            .is_some_and(|it| it.unit.is_some());
    }

    /// Changes the rules from the next tick on.
    pub fn reload(&mut self, rules: Arc<Rules>) -> Result<(), ReloadError> {
        self.server.reload(rules)
    }

    /// Moves everyone to another scenario, whose warm-up begins now: match time is 0 again.
    ///
    /// Players keep their connections and links, and take its player units in order. Those left
    /// over leave, and units left over get new players. Measurements carry on, and expectations of
    /// the old scene are dropped.
    pub fn change_scene(&mut self, scenario: &Scenario) -> Result<(), SetupError> {
        let (mut scenario, tick) = (scenario.clone(), self.server.world().tick());
        scenario.settings.first_tick = tick;
        let warm_up = super::warm_up(&scenario);
        let Stage {
            world,
            roster,
            crew,
        } = Stage::hosted(&scenario, warm_up)?;
        self.anchor = (tick + 1, self.next_tick_at());
        self.origin = self.anchor.1 + warm_up;
        self.server.change_scene(world);
        self.expectations = Expectations::new(&scenario, &roster);
        (self.scenario, self.roster, self.crew) = (scenario.clone(), roster.clone(), crew);
        self.by_unit.clear();

        let mut player_units = roster.members(&scenario).filter(|member| member.1.player);
        for index in 0..self.players.len() {
            let player = &mut self.players[index];
            player.link.restart(self.origin);
            let Some((unit, group)) = player_units.next() else {
                player.has_unit = false;
                self.leave(index);
                continue;
            };
            player.driver = roster.driver(unit, group);
            player.unit = unit;
            player.tally.clear();
            player.tally.timeline = roster.timeline();
            (player.checker).change_scene(unit.to_bits().into(), roster.timeline());
            player.has_unit = self.server.possess(player.peer, unit).is_ok();
            self.by_unit.insert(unit, index);
        }
        for (unit, group) in player_units {
            self.add_player(unit, group);
        }
        Ok(())
    }
}
