//! One tick of the server: inputs, the step, and then a snapshot for each peer.

use std::mem::{self, offset_of};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::executor::Executor;
use super::input_queue::InputQueue;
use super::peer::Peer;
use super::worker::{Outcome, Shared};
use super::{Server, ServerEvent};
use crate::limits::THREADS_MAX;
use crate::net::replication::owner_state::OwnedEntity;
use crate::prefetch::CROWD_MIN;
use crate::query::hooks::Hooks;
use crate::state::events::Event;

const SHARES_PER_THREAD_MAX: usize = 16;

impl Server {
    /// Runs one tick and writes every peer's datagrams.
    pub fn tick(&mut self, now: Duration, hooks: &mut impl Hooks) {
        self.reclaim_world();
        self.ticked_at = Some(now);
        self.outbox.begin_tick();
        self.release_inputs();
        self.world.step(hooks);
        self.prune_messages();
        if self.peers.count() > 0 {
            self.send_snapshots(now, hooks);
        }
        self.outbox.end_tick();
    }

    /// Has [`tick`](Self::tick) write its peers' snapshots on these threads. The datagrams are the
    /// same for any number of them. The world itself is always stepped on the calling thread.
    pub fn set_executor(&mut self, executor: Arc<dyn Executor>) {
        self.executor = executor;
    }

    /// The executor, for a transport to share. At first it runs everything on the calling thread.
    pub fn executor(&self) -> &Arc<dyn Executor> {
        &self.executor
    }

    fn release_inputs(&mut self) {
        for index in 0..self.peers.list.len() {
            self.peers.prefetch(
                index + 12,
                offset_of!(Peer, inputs) + size_of::<InputQueue>(),
            );
            (self.peers.prefetch(index + 6, 0)).inspect(|it| it.inputs.prefetch_front());
            if let Some(peer) = self.peers.list[index].as_mut().filter(|it| it.has_view()) {
                let is_veiled = |unit| self.sights.veils(peer.id, unit);
                peer.inputs.release(peer.unit, &mut self.world, is_veiled);
            }
        }
    }

    fn send_snapshots(&mut self, now: Duration, hooks: &impl Hooks) {
        self.cache.prepare(&self.world);
        let scene = (&self.world, &self.cache);
        (self.sights).update(&mut self.peers, scene, &self.settings, hooks);
        self.route_events();
        self.entities.reset(self.peers.list.len());
        let owner = |unit| self.owners.of(unit);
        OwnedEntity::collect(&mut self.entities, self.world.state(), owner);
        self.order_peers();
        self.deal_peers();
        let shared = Shared {
            world: &self.world,
            cache: &self.cache,
            sights: &self.sights,
            entities: &self.entities,
            involvements: &self.involvements,
            data: &self.data,
            now,
        };
        let job = |index: usize| {
            let Some(mut worker) = self.workers.get(index).map(lock) else {
                return;
            };
            // Each starts on a run of its own, and then helps with those that are behind.
            let first = index * self.shares.len() / self.workers.len();
            for share in self.shares[first..].iter().chain(&self.shares[..first]) {
                if let Ok(mut share) = share.try_lock() {
                    worker.run(&mut share, shared);
                }
            }
        };
        self.executor.run(&job);
        // This does only what a faulty executor has left out.
        (self.shares.iter()).for_each(|it| lock(&self.workers[0]).run(&mut lock(it), shared));
        self.collect_snapshots();
    }

    /// Files each hit, cue and death under the players of the units involved.
    fn route_events(&mut self) {
        self.involvements.reset(self.peers.list.len());
        for (event, index) in self.world.events().iter().zip(0..) {
            let (source, target) = match event {
                Event::Hit(hit) => (Some(hit.source), Some(hit.target)),
                Event::Overkill(hit) => (Some(hit.source), None),
                Event::Cue(cue) => (cue.source, cue.target),
                Event::Died { unit, killer } => (*killer, Some(*unit)),
                _ => continue,
            };
            for unit in [source, target.filter(|_| target != source)] {
                if let Some(peer) = unit.and_then(|unit| self.owners.of(unit)) {
                    self.involvements.push(peer, index);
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
        (self.order).extend(self.cache.order.iter().copied().filter_map(owner));
        if self.order.len() < self.peers.count() {
            let has_unit = |unit: Option<_>| unit.is_some_and(|id| units.get(id).is_some());
            let rest = self.peers.iter().filter(|peer| !has_unit(peer.unit));
            self.order.extend(rest.map(|peer| peer.id.index()));
        }
        debug_assert_eq!(self.order.len(), self.peers.count());
    }

    /// Deals the peers into shares in their order, so that neighbours stay together.
    fn deal_peers(&mut self) {
        let (threads, peers) = (
            self.executor.threads().clamp(1, THREADS_MAX),
            self.order.len(),
        );
        self.workers.resize_with(threads, Mutex::default);
        (self.workers.iter()).for_each(|it| lock(it).begin_tick(&self.cache));
        // Smaller shares even out threads of unequal speed, but each begins with nothing prefetched.
        let size = match threads {
            1 => peers,
            _ => peers
                .div_ceil(threads * (peers / threads / CROWD_MIN).clamp(1, SHARES_PER_THREAD_MAX)),
        };
        self.shares
            .resize_with(peers.div_ceil(size), Mutex::default);
        for (share, run) in self.shares.iter().zip(self.order.chunks(size)) {
            let mut share = lock(share);
            let peers = run.iter().filter_map(|it| self.peers.list[*it].take());
            share.peers.extend(peers);
            share.is_due = true;
        }
    }

    /// Takes back the shares' peers and datagrams, in their order, and acts on their outcomes.
    fn collect_snapshots(&mut self) {
        for worker in &self.workers {
            lock(worker)
                .take_traffic()
                .for_each(|it| self.traffic.add(it));
        }
        let (shares, mut order) = (mem::take(&mut self.shares), self.order.iter());
        for share in &shares {
            let mut share = lock(share);
            for (peer, index) in share.peers.drain(..).zip(&mut order) {
                self.peers.list[*index] = Some(peer);
            }
            self.outbox.append(&mut share.outbox);
        }
        for share in &shares {
            for (peer, outcome) in lock(share).outcomes.drain(..) {
                match outcome {
                    Outcome::Dropped(reason) => self.disconnect(peer, reason),
                    Outcome::Lost(unit) => self.owners.remove(unit),
                    Outcome::LimitReached(unit, limit) => {
                        (self.events).push_back(ServerEvent::LimitReached { peer, unit, limit });
                    }
                }
            }
        }
        self.shares = shares;
    }
}

/// No thread ever waits here. The lock is only what lets safe code share a list.
fn lock<T>(item: &Mutex<T>) -> MutexGuard<'_, T> {
    item.lock().unwrap_or_else(PoisonError::into_inner)
}
