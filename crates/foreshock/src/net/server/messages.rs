//! The game's messages to and from peers.

use std::time::Duration;

use super::outbox::Outbox;
use super::peer::Peer;
use super::{PeerId, Server};
use crate::net::DisconnectReason;
use crate::net::message::{Delivery, Message, SendError};
use crate::net::wire::Malformed;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::messages::Postmark;

impl Server {
    /// Sends the game's own bytes to a peer, which needs no unit. They leave with the next tick, and
    /// its client gives them out after that tick's state and its player's own hits.
    pub fn send(
        &mut self,
        peer: PeerId,
        bytes: &[u8],
        delivery: Delivery,
    ) -> Result<(), SendError> {
        self.reclaim_world();
        let peer = self.peers.get_mut(peer).ok_or(SendError::Disconnected)?;
        let postmark = Postmark {
            scene: peer.scene,
            tick: self.world.tick() + 1,
        };
        peer.channel().send(postmark, bytes, delivery)
    }

    /// The next message from a peer. Those of a peer that has left wait at least until the next tick.
    pub fn poll_message(&mut self) -> Option<(PeerId, Message)> {
        let (id, letter) = self.letters.pop_front()?;
        if let Some(peer) = self.peers.get_mut(id) {
            peer.channel().note_read(&letter);
            self.collect_messages(id);
        }
        let message = Message {
            bytes: letter.bytes,
            tick: letter.postmark.tick,
            delivery: letter.delivery,
        };
        Some((id, message))
    }

    /// Takes what has come whole from a peer.
    pub(super) fn collect_messages(&mut self, id: PeerId) {
        let Some(peer) = self.peers.get_mut(id) else {
            return;
        };
        let mut collect = || {
            if peer.channel().pop_data()?.is_some() {
                return Err(Malformed::Unexpected);
            }
            while let Some(mut letter) = peer.channel().pop()? {
                letter.postmark.tick = self.world.tick();
                self.letters.push_back((id, letter));
            }
            Ok(())
        };
        // A reliable stream cannot go on past a fault.
        if let Err(fault) = collect() {
            peer.last_malformed = Some(fault);
            self.disconnect(id, DisconnectReason::Malformed);
        }
    }

    /// Once a second, forgets the data of units and the messages of peers that have left.
    pub(super) fn prune_messages(&mut self) {
        let world = &self.world;
        if world.tick().is_multiple_of(world.config().rate.0.into()) {
            self.data.retain(|id| world.state().units.get(id).is_some());
            self.letters.retain(|it| self.peers.get(it.0).is_some());
        }
    }
}

impl Peer {
    /// Writes its messages and data, after its snapshot.
    pub(super) fn send_messages(
        &mut self,
        (now, tick_rate): (Duration, u32),
        w: &mut BitWriter,
        outbox: &mut Outbox,
    ) {
        if let Some(channel) = &mut self.channel {
            // They get what the snapshots leave of the budget, but at least a quarter of it.
            let budget = f64::from(self.congestion.bytes_per_second());
            let taken = (self.bytes_sent - self.bytes_at_messages) as f64 * f64::from(tick_rate);
            channel.begin_sending(now, (budget - taken).max(budget / 4.0));
            while channel.write(now, w) {
                self.bytes_sent += outbox.push(self.id, w, &[]) as u64;
            }
        }
        self.bytes_at_messages = self.bytes_sent;
    }
}
