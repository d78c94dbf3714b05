//! The game's messages to and from peers.

use std::time::Duration;

use super::{PeerId, Server};
use crate::net::DisconnectReason;
use crate::net::message::{Delivery, Message, SendError};
use crate::net::wire::Malformed;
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
        peer.channel.send(postmark, bytes, delivery)
    }

    /// The next message from a peer. Those of a peer that has left wait at least until the next tick.
    pub fn poll_message(&mut self) -> Option<(PeerId, Message)> {
        let (id, letter) = self.letters.pop_front()?;
        if let Some(peer) = self.peers.get_mut(id) {
            peer.channel.note_read(&letter);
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
            if peer.channel.pop_data()?.is_some() {
                return Err(Malformed::Unexpected);
            }
            while let Some(mut letter) = peer.channel.pop()? {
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

    /// Writes each peer's messages and data, after its snapshot.
    pub(super) fn send_messages(&mut self, now: Duration) {
        let (world, rate) = (&self.world, self.world.config().rate.0);
        if world.tick().is_multiple_of(rate.into()) {
            self.data.retain(|id| world.state().units.get(id).is_some());
            self.letters.retain(|it| self.peers.get(it.0).is_some());
        }
        for peer in self.peers.iter_mut().filter(|it| it.greeted) {
            self.data
                .update(peer, &self.sights, world, &mut self.writer);
            // They get what the snapshots leave of the budget, but at least a quarter of it.
            let budget = f64::from(peer.congestion.bytes_per_second());
            let taken = (peer.bytes_sent - peer.bytes_at_messages) as f64 * f64::from(rate);
            (peer.channel).begin_sending(now, (budget - taken).max(budget / 4.0));
            while peer.channel.write(now, &mut self.writer) {
                peer.bytes_sent += self.outbox.push(peer.id, &self.writer, &[]) as u64;
            }
            peer.bytes_at_messages = peer.bytes_sent;
        }
    }
}
