//! Datagrams from peers. Nothing in them is trusted.

use std::time::Duration;

use super::{PeerId, Server, ServerEvent};
use crate::limits::DATAGRAM_BYTES_MAX;
use crate::net::DisconnectReason;
use crate::net::wire::bits::Reader;
use crate::net::wire::handshake::{
    CHUNKS_PER_HELLO, CLOCK_STEPS, Chunk, Hello, Welcome, read_goodbye,
};
use crate::net::wire::inputs::Acks;
use crate::net::wire::{Epoch, Packet};
use crate::prefetch::prefetch;

/// A client this far ahead kept time through a stall of the server's. Waiting for the server would
/// freeze it for as long again, so it is sent through the handshake, which sets its clock afresh.
const LEAD_SECONDS_MAX: u64 = 2;

/// `None` for a datagram that cannot be read.
type Verdict = Option<Result<(), DisconnectReason>>;

impl Server {
    /// Takes one datagram. It runs no hooks and changes no world. One that cannot be read is
    /// dropped, and a peer that keeps sending them, or floods, is disconnected.
    pub fn handle_packet(&mut self, now: Duration, peer: PeerId, bytes: &[u8]) {
        if let Err(reason) = self.screen(now, peer, bytes) {
            self.disconnect(peer, reason);
        }
    }

    fn screen(&mut self, now: Duration, id: PeerId, bytes: &[u8]) -> Result<(), DisconnectReason> {
        let index = id.index();
        self.peers.get(index).inspect(|peer| prefetch(*peer));
        let peer = self.peers.get_mut(index).and_then(Option::as_mut);
        let Some(peer) = peer.filter(|peer| peer.id == id) else {
            return Ok(());
        };
        peer.bytes_received += bytes.len() as u64;
        if !peer.admit(
            now,
            self.world.config.rate.0,
            self.settings.bytes_per_second,
        ) {
            return Err(DisconnectReason::Flooding);
        }
        let fits = Some(bytes).filter(|bytes| bytes.len() <= DATAGRAM_BYTES_MAX);
        let verdict =
            fits.and_then(|bytes| self.read(index, self.time(now), &mut Reader::new(bytes)));
        let peer = self.peers[index].as_mut();
        match peer.is_some_and(|peer| peer.is_trusted_after(verdict.is_some())) {
            true => verdict.unwrap_or(Ok(())),
            false => Err(DisconnectReason::Malformed),
        }
    }

    /// In ticks. It stops at the next tick, so that a server that falls behind slows its clients.
    fn time(&self, now: Duration) -> f64 {
        let since = self
            .ticked_at
            .map_or(Duration::ZERO, |at| now.saturating_sub(at));
        let fraction = since.as_secs_f64() * f64::from(self.world.config.rate.0);
        self.world.tick() as f64 + fraction.min(1.0)
    }

    fn read(&mut self, index: usize, time: f64, r: &mut Reader<'_>) -> Verdict {
        match Packet::read(r)? {
            Packet::Greeting => {
                // From a peer whose version is known, another one is damage.
                let greeted = self.peers[index].as_ref()?.greeted;
                let hello = Hello::read(r).filter(|hello| hello.is_ok() || !greeted)?;
                Some(hello.and_then(|hello| self.greet(index, time, hello)))
            }
            Packet::Tick => self.take_inputs(index, time, r).map(Ok),
            Packet::Goodbye => read_goodbye(r).map(|_| Err(DisconnectReason::Left)),
            Packet::Chunk => None,
        }
    }

    fn greet(&mut self, index: usize, time: f64, hello: Hello) -> Result<(), DisconnectReason> {
        let Some(peer) = &mut self.peers[index] else {
            return Ok(());
        };
        if !peer.greeted {
            if hello
                .content_hash
                .is_some_and(|hash| hash != self.world.rules.hash())
            {
                return Err(DisconnectReason::ContentMismatch);
            }
            (peer.greeted, peer.needs_rules) = (true, hello.content_hash.is_none());
            self.events.push_back(ServerEvent::Joined { peer: peer.id });
        }
        peer.epochs_missed = 0;
        self.welcome(index, time, Some(hello.sent_micros));
        if let Some(first) = hello.chunk {
            self.brief(index, first);
        }
        Ok(())
    }

    fn welcome(&mut self, index: usize, time: f64, echo: Option<u64>) {
        let Some(peer) = &mut self.peers[index] else {
            return;
        };
        let welcome = Welcome {
            epoch: peer.epoch,
            scene: peer.scene,
            echo,
            time: (time * CLOCK_STEPS) as u64,
            unit: peer.unit,
            stream: peer.stream.first,
        };
        welcome.write(&mut self.writer);
        peer.bytes_sent += self.outbox.push(peer.id, &self.writer, &[]) as u64;
    }

    fn brief(&mut self, index: usize, first: u32) {
        let Some(peer) = &mut self.peers[index] else {
            return;
        };
        let briefing = &self.briefing;
        let total_bytes = if peer.needs_rules {
            briefing.bytes.len()
        } else {
            briefing.settings_bytes
        };
        for index in first..first.saturating_add(CHUNKS_PER_HELLO) {
            let chunk = Chunk {
                epoch: peer.epoch,
                total_bytes,
                index,
            };
            let Some(range) = chunk.range().filter(|_| peer.briefing_bytes > 0.0) else {
                break;
            };
            peer.briefing_bytes -= range.len() as f64;
            chunk.write(&mut self.writer);
            peer.bytes_sent +=
                self.outbox
                    .push(peer.id, &self.writer, &briefing.bytes[range]) as u64;
        }
    }

    fn take_inputs(&mut self, index: usize, time: f64, r: &mut Reader<'_>) -> Option<()> {
        let peer = self.peers[index].as_mut().filter(|peer| peer.greeted)?;
        if Epoch::read(r)? != peer.epoch || peer.unit.is_none() {
            self.welcome(index, time, None);
            return Some(());
        }
        (peer.listening, peer.epochs_missed) = (true, 0);
        let tick = self.world.tick();
        if let Some(acks) = Acks::read(r, tick, peer.stream.first)? {
            peer.acknowledge(acks, tick, time);
        }
        peer.intake.receive(r, &self.world, time)?;
        if peer.intake.received() > tick + LEAD_SECONDS_MAX * u64::from(self.world.config.rate.0) {
            peer.begin_epoch(tick);
        }
        Some(())
    }
}
