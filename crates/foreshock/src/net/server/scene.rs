//! Changes of content and of world, and keeping the peers in step with them.

use std::sync::Arc;

use super::Server;
use super::cache::SnapshotCache;
use super::latency::Latency;
use super::sight::Sights;
use crate::rules::Rules;
use crate::world::World;
use crate::world::network::Intrusion;
use crate::world::reload::{ReloadError, Translation};

impl Server {
    /// For spawns, commands and bots' inputs.
    ///
    /// The world is best stepped, reloaded and replaced through the server. If you do it here, the
    /// server notices at its next call and sends its clients through the handshake again:
    ///
    /// | you called | the server goes on as after |
    /// |---|---|
    /// | [`World::reload`] | [`reload`](Self::reload) |
    /// | [`World::step`] | a reload; clients are not told of that step's hits and cues |
    /// | `clone_from` with a clone of this match | [`change_scene`](Self::change_scene), but each peer keeps its unit if that exists |
    /// | anything that puts another world here | [`change_scene`](Self::change_scene) |
    pub fn world_mut(&mut self) -> &mut World {
        self.lease.lend(&mut self.world)
    }

    /// Catches up with what was done through [`world_mut`](Self::world_mut). Every call that uses
    /// the world together with the peers starts with this.
    #[inline]
    pub(super) fn reclaim_world(&mut self) {
        if let Some(intrusion) = self.lease.reclaim(&mut self.world) {
            self.recover_from(intrusion);
        }
    }

    #[cold]
    fn recover_from(&mut self, intrusion: Intrusion) {
        match intrusion {
            Intrusion::Advanced { old_rules } => self.restart_epochs(&old_rules),
            Intrusion::Replaced { same_match } => {
                let played = self.peers.iter().filter_map(|it| Some((it.id, it.unit?)));
                let played: Vec<_> = played.filter(|_| same_match).collect();
                self.release_all();
                self.data.retain(|_| same_match);
                self.restart_scenes();
                for (peer, unit) in played {
                    // A peer whose unit the restored world lacks waits to be given another.
                    _ = self.possess(peer, unit);
                }
            }
        }
    }

    /// Goes on under new content, as [`World::reload`] says. Each client downloads it, and pauses
    /// for those few round trips. Its pending numbers are settled afterwards as usual.
    pub fn reload(&mut self, rules: Arc<Rules>) -> Result<(), ReloadError> {
        self.reclaim_world();
        let old_rules = self.world.rules().clone();
        self.world.reload(rules)?;
        self.restart_epochs(&old_rules);
        Ok(())
    }

    /// Goes on in another world, and returns the old one. Peers stay connected, drop all that is
    /// pending in silence, and wait to be given a unit again.
    pub fn change_scene(&mut self, world: World) -> World {
        self.reclaim_world();
        self.release_all();
        self.data.retain(|_| false);
        let old = std::mem::replace(&mut self.world, world);
        self.restart_scenes();
        old
    }

    fn release_all(&mut self) {
        self.owners
            .drain()
            .for_each(|unit| self.world.release(unit));
    }

    /// Sends every peer through the handshake, keeping its unit and its undelivered reports.
    fn restart_epochs(&mut self, old_rules: &Rules) {
        for peer in self.peers.iter_mut() {
            peer.stream.translate(Translation {
                old: old_rules,
                new: self.world.rules(),
            });
            peer.begin_epoch(self.world.tick());
        }
        self.renew_join_data();
    }

    fn restart_scenes(&mut self) {
        for peer in self.peers.iter_mut() {
            peer.begin_scene(self.world.tick());
            // It was measured in the old world's ticks.
            peer.inputs.latency = Latency::default();
        }
        self.renew_join_data();
    }

    fn renew_join_data(&mut self) {
        let former = std::mem::take(&mut self.join_data);
        self.join_data = former.renewed(self.world.settings(), self.world.rules().to_toml());
        (self.cache, self.sights) = (SnapshotCache::default(), Sights::default());
        for peer in self.peers.iter_mut() {
            peer.needs_rules = true;
        }
    }
}
