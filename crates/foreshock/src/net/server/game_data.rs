//! The game's values on units and on the match, and which of them each peer has been sent.

use super::Server;
use super::peer::Peer;
use super::sight::Sights;
use crate::net::channel::Channel;
use crate::net::game_data::{DataError, GameData, PerUnit};
use crate::net::wire::bits::BitWriter;
use crate::net::wire::messages::Postmark;
use crate::net::wire::values::SlotBits;
use crate::rules::defs::Visible;
use crate::state::ids::UnitId;
use crate::world::World;

/// No update is queued behind more bytes than this. A value that changes faster than the link can
/// carry it is then sent as it is by that time, and not once for each change.
const BACKLOG_BYTES_MAX: usize = 4_096;
/// How many units' data is checked for one peer in a tick. With more units, they take turns.
const CHECKS_PER_TICK: usize = 64;

#[derive(Debug, Default)]
pub(super) struct DataStore {
    of_match: GameData,
    of_units: PerUnit<GameData>,
    /// The units that have data.
    holders: Vec<UnitId>,
    version: u64,
}

impl Server {
    /// Sets one of the game's own values on a unit, such as a name. An empty value removes it.
    ///
    /// Each peer that is among `visible` is sent it while the unit is in its sight. Setting the same
    /// value again costs nothing. It lasts until the unit is removed or the scene changes.
    pub fn set_unit_data(
        &mut self,
        unit: UnitId,
        key: &str,
        visible: Visible,
        value: &[u8],
    ) -> Result<(), DataError> {
        self.reclaim_world();
        if self.world.state().units.get(unit).is_none() {
            return Err(DataError::UnknownUnit);
        }
        let store = &mut self.data;
        if store.of_units.get(unit).is_none() {
            store.holders.push(unit);
        }
        store.version += 1;
        (store.of_units.get_or_default(unit)).set(key, visible, value, store.version)
    }

    /// Sets one of the game's own values for every peer, such as the score. An empty value removes
    /// it. It outlasts changes of scene.
    pub fn set_match_data(&mut self, key: &str, value: &[u8]) -> Result<(), DataError> {
        self.data.version += 1;
        (self.data.of_match).set(key, Visible::All, value, self.data.version)
    }

    /// What [`set_unit_data`](Self::set_unit_data) has set, if it has been called for this unit.
    pub fn unit_data(&self, unit: UnitId) -> Option<&GameData> {
        self.world.state().units.get(unit)?;
        self.data.of_units.get(unit)
    }

    /// What [`set_match_data`](Self::set_match_data) has set.
    pub fn match_data(&self) -> &GameData {
        &self.data.of_match
    }
}

impl DataStore {
    /// Drops the data of the units that `keep` refuses.
    pub fn retain(&mut self, keep: impl Fn(UnitId) -> bool) {
        for unit in self.holders.extract_if(.., |unit| !keep(*unit)) {
            self.of_units.remove(unit);
        }
    }

    /// Queues what the peer may know and has not been sent.
    pub fn update(&self, peer: &mut Peer, sights: &Sights, world: &World, w: &mut BitWriter) {
        if self.version == 0 {
            return;
        }
        let visibility = sights.visibility(peer, world).filter(|_| peer.listening);
        let (sent, channel) = (&mut peer.sent_data, peer.channel.get_or_insert_default());
        let postmark = Postmark {
            scene: peer.scene,
            tick: world.tick(),
        };
        let version = self.of_match.version(Visible::All);
        if sent.of_match != version && channel.data_backlog() < BACKLOG_BYTES_MAX {
            let known = std::mem::replace(&mut sent.of_match, version);
            write_update(None, &self.of_match, Visible::All, known, w);
            queue(channel, postmark, w);
        }
        let Some(visibility) = visibility else { return };
        if std::mem::replace(&mut sent.scene, peer.scene) != peer.scene {
            sent.of_units.clear();
        }
        for _ in 0..self.holders.len().min(CHECKS_PER_TICK) {
            if channel.data_backlog() >= 2 * BACKLOG_BYTES_MAX {
                return;
            }
            sent.cursor = (sent.cursor + 1) % self.holders.len();
            let unit = self.holders[sent.cursor];
            let Some((audience, data)) = visibility.audience(unit).zip(self.of_units.get(unit))
            else {
                continue;
            };
            let (before, now) = (
                sent.of_units.get(unit).copied(),
                (audience, data.version(audience)),
            );
            if before.map_or(now.1 != 0, |before| before != now) {
                let known = before.filter(|it| it.0 == audience).map_or(0, |it| it.1);
                write_update(Some(unit), data, audience, known, w);
                queue(channel, postmark, w);
                *sent.of_units.get_or_default(unit) = now;
            }
        }
    }
}

fn write_update(
    unit: Option<UnitId>,
    data: &GameData,
    audience: Visible,
    known: u64,
    w: &mut BitWriter,
) {
    w.clear();
    SlotBits::ALL.write(w, unit);
    data.write(audience, known, w);
}

fn queue(channel: &mut Channel, postmark: Postmark, w: &BitWriter) {
    let mut bytes = Vec::new();
    w.write_bytes(&mut bytes);
    channel.send_data(postmark, &bytes);
}
