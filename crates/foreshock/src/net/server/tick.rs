//! One tick of the server: inputs, the step, and then a snapshot for each peer.

use std::time::Duration;

use super::snapshot::SnapshotWriter;
use super::visibility::Visibility;
use super::{Server, ServerEvent};
use crate::limits::DATAGRAM_BYTES_MAX;
use crate::net::DisconnectReason;
use crate::net::replication::owner_state::OwnedEntity;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::snapshot::{Header, Packer};
use crate::prefetch::{CROWD_MIN, prefetch};
use crate::query::hooks::Hooks;
use crate::state::events::Event;

/// The most of its budget that a peer is sent in one tick. A longer burst would overflow the
/// buffers of a usual socket.
const BURST_BYTES_MAX: usize = 48 * DATAGRAM_BYTES_MAX;

impl Server {
    /// Runs one tick and writes every peer's datagrams.
    pub fn tick(&mut self, now: Duration, hooks: &mut impl Hooks) {
        self.reclaim_world();
        self.ticked_at = Some(now);
        self.outbox.begin_tick();
        self.release_inputs();
        self.world.step(hooks);
        if self.peers.iter().next().is_some() {
            self.send_snapshots(now);
        }
        self.outbox.end_tick();
    }

    fn release_inputs(&mut self) {
        for peer in self.peers.iter_mut() {
            if let Some(unit) = peer.unit {
                debug_assert!(self.owners.of(unit).is_none_or(|it| it == peer.id.index()));
                peer.inputs.release(unit, &mut self.world);
                peer.replica.baselines.advance();
            }
        }
    }

    fn send_snapshots(&mut self, now: Duration) {
        self.route_events();
        self.cache.prepare(&self.world);
        self.entities.reset(self.peers.list.len());
        let owner = |unit| self.owners.of(unit);
        OwnedEntity::collect(&mut self.entities, self.world.state(), owner);
        self.order_peers();
        for place in 0..self.order.len() {
            self.prefetch_after(place);
            let index = self.order[place];
            if let Err(reason) = self.send_snapshot(index, now)
                && let Some(peer) = &self.peers.list[index]
            {
                self.disconnect(peer.id, reason);
            }
        }
    }

    /// Queues each hit, cue and death for the players of the units involved.
    fn route_events(&mut self) {
        let world = &self.world;
        for event in world.events() {
            let (source, target) = match event {
                Event::Hit(hit) => (Some(hit.source), Some(hit.target)),
                Event::Cue(cue) => (cue.source, cue.target),
                Event::Died { unit, killer } => (*killer, Some(*unit)),
                _ => continue,
            };
            for unit in source
                .into_iter()
                .chain(target.filter(|_| target != source))
            {
                if let Some(index) = self.owners.of(unit)
                    && let Some(peer) = &mut self.peers.list[index]
                    && let Some(viewer) = world.state().units.get(unit)
                {
                    peer.stream.push(event, Visibility { world, viewer });
                }
            }
        }
    }

    /// Orders the peers by where their units stand. Neighbours are sent the same records, so the
    /// next one finds them in the processor's cache.
    fn order_peers(&mut self) {
        let units = &self.world.state().units;
        let owner = |slot: u32| self.owners.of(units.in_slot(slot as usize)?.0);
        self.order.clear();
        self.order.extend(self.cache.units.keys().filter_map(owner));
        let has_unit = |unit: Option<_>| unit.is_some_and(|id| units.get(id).is_some());
        let rest = self.peers.iter().filter(|peer| !has_unit(peer.unit));
        self.order.extend(rest.map(|peer| peer.id.index()));
        debug_assert_eq!(self.order.len(), self.peers.iter().count());
    }

    /// Prefetches the peer after next, and all that the next one points to. With 1,000 players this
    /// saves about a tenth of the tick.
    fn prefetch_after(&self, place: usize) {
        if self.order.len() >= CROWD_MIN
            && let Some(&[next, later]) = self.order.get(place + 1..place + 3)
        {
            prefetch(&self.peers.list[later]);
            if let Some(next) = &self.peers.list[next] {
                next.prefetch();
                if let Some(unit) = next.unit.and_then(|id| self.world.state().units.get(id)) {
                    prefetch(unit);
                    unit.prefetch_lists();
                }
            }
        }
    }

    /// Writes one peer's snapshot, or says why the peer must be dropped.
    fn send_snapshot(&mut self, index: usize, now: Duration) -> Result<(), DisconnectReason> {
        let (Some(peer), world) = (&mut self.peers.list[index], &self.world) else {
            return Ok(());
        };
        let (id, tick_rate) = (peer.id, world.config().rate.0);
        peer.check_alive(now, world.tick(), tick_rate)?;
        let Some(unit) = peer.unit else { return Ok(()) };
        let Some(unit_index) = world.state().units.index_of(unit) else {
            self.owners.remove(unit);
            peer.begin_scene(world.tick());
            return Ok(());
        };
        if !peer.listening {
            return Ok(());
        }
        let header = Header {
            epoch: peer.epoch,
            tick: world.tick(),
            part: 0,
            slot_bits: self.cache.slot_bits(),
        };
        let mut bytes = 0;
        let send = |bits: &BitWriter| bytes += self.outbox.push(id, bits, &[]);
        let budget = (peer.congestion.bytes_per_second() / tick_rate) as usize;
        let writer = SnapshotWriter {
            visibility: Visibility {
                world,
                viewer: &world.state().units[unit_index],
            },
            unit_index,
            cache: &mut self.cache,
            scratch: &mut self.scratch,
            packer: Packer::new(&mut self.writer, header, send),
            budget_bits: 8 * budget.saturating_sub(peer.overdraft).min(BURST_BYTES_MAX),
        };
        let reached = writer.write(peer, self.entities.get(index))?;
        peer.bytes_sent += bytes as u64;
        peer.congestion.note_sent(world.tick(), bytes);
        peer.overdraft = (peer.overdraft + bytes)
            .saturating_sub(budget)
            .min(budget / 2);
        for limit in peer.limits_to_report(reached, now) {
            let peer = id;
            self.events
                .push_back(ServerEvent::LimitReached { peer, unit, limit });
        }
        Ok(())
    }
}
