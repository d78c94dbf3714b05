//! The open connections, and which unit each plays.

use std::mem::offset_of;
use std::time::Duration;

use super::peer::Peer;
use super::{PeerId, ServerSettings};
use crate::prefetch::{CROWD_MIN, prefetch_start};
use crate::state::ids::UnitId;

#[derive(Debug, Default)]
pub(super) struct Peers {
    /// By [`PeerId::index`]. Each is boxed so that a worker can take it for a while.
    pub list: Vec<Option<Box<Peer>>>,
    connections: u64,
    count: usize,
}

impl Peers {
    pub fn open(&mut self, now: Duration, tick: u64, settings: ServerSettings) -> PeerId {
        let index = self.list.iter().position(Option::is_none);
        let index = index.unwrap_or_else(|| {
            self.list.push(None);
            self.list.len() - 1
        });
        (self.connections, self.count) = (self.connections + 1, self.count + 1);
        let id = PeerId::new(self.connections, index);
        self.list[index] = Some(Box::new(Peer::new(id, now, tick, settings)));
        id
    }

    pub fn close(&mut self, id: PeerId) -> Option<Box<Peer>> {
        let closed = self.list.get_mut(id.index())?.take_if(|peer| peer.id == id);
        closed.inspect(|_| self.count -= 1)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&self, id: PeerId) -> Option<&Peer> {
        self.list
            .get(id.index())?
            .as_deref()
            .filter(|it| it.id == id)
    }

    pub fn get_mut(&mut self, id: PeerId) -> Option<&mut Peer> {
        let peer = self.list.get_mut(id.index())?.as_deref_mut();
        peer.filter(|it| it.id == id)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Peer> {
        self.list.iter().filter_map(Option::as_deref)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Peer> {
        self.list.iter_mut().filter_map(Option::as_deref_mut)
    }

    /// Prefetches so many bytes from the start of a peer, if there are too many peers for the cache.
    #[inline(always)]
    pub fn prefetch(&self, index: usize, bytes: usize) -> Option<&Peer> {
        let peer = self.list.get(index)?.as_deref();
        let peer = peer.filter(|_| self.count >= CROWD_MIN)?;
        prefetch_start(peer, bytes);
        Some(peer)
    }

    /// Asks at once for all that a datagram of inputs changes, which would else be fetched piece by piece.
    pub fn prefetch_for_packet(&self, id: PeerId) {
        if let Some(peer) = self.prefetch(id.index(), offset_of!(Peer, replica.units)) {
            peer.inputs.prefetch_back();
            peer.congestion.prefetch();
            peer.stream.sender.prefetch_flights();
        }
    }
}

/// Finds the peer that plays a unit. It is the reverse of [`Peer::unit`].
#[derive(Debug, Default)]
pub(super) struct Owners {
    /// By the unit's slot, with the peer's index.
    by_slot: Vec<Option<(UnitId, u32)>>,
}

impl Owners {
    /// The index of the unit's peer.
    #[inline]
    pub fn of(&self, unit: UnitId) -> Option<usize> {
        let (owned, index) = (*self.by_slot.get(unit.slot())?)?;
        (owned == unit).then_some(index as usize)
    }

    pub fn insert(&mut self, unit: UnitId, peer: PeerId) {
        let slots = self.by_slot.len().max(unit.slot() + 1);
        self.by_slot.resize(slots, None);
        self.by_slot[unit.slot()] = Some((unit, peer.index() as u32));
    }

    pub fn remove(&mut self, unit: UnitId) {
        self.by_slot[unit.slot()].take_if(|owner| owner.0 == unit);
    }

    pub fn drain(&mut self) -> impl Iterator<Item = UnitId> {
        self.by_slot.drain(..).flatten().map(|owner| owner.0)
    }
}
