//! Datagrams from peers. Nothing in them is trusted.

use std::time::Duration;

use super::outbox::Outbox;
use super::peer::Peer;
use super::{PeerId, Server, ServerEvent};
use crate::limits::DATAGRAM_BYTES_MAX;
use crate::net::DisconnectReason;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::handshake::{
    CHUNKS_PER_HELLO, CLOCK_STEPS, Chunk, Hello, Welcome, read_goodbye,
};
use crate::net::wire::inputs::Acks;
use crate::net::wire::join_data::JoinData;
use crate::net::wire::{Decoded, Epoch, Malformed, Packet};
use crate::world::World;

/// A client this far ahead kept time through a stall of the server's. Waiting for the server would
/// freeze it for as long again, so it is sent through the handshake, which sets its clock afresh.
const LEAD_SECONDS_MAX: u64 = 2;

/// What a readable datagram asks of the server beyond its own peer.
enum Outcome {
    Nothing,
    Joined,
    Messages,
    Disconnect(DisconnectReason),
}

impl Server {
    /// Takes one datagram. It runs no hooks and changes no world. One that cannot be read is
    /// dropped, and a peer that keeps sending them, or floods, is disconnected.
    pub fn handle_packet(&mut self, now: Duration, peer: PeerId, bytes: &[u8]) {
        self.reclaim_world();
        match self.receive(now, peer, bytes) {
            Ok(Outcome::Nothing) => {}
            Ok(Outcome::Joined) => self.events.push_back(ServerEvent::Joined { peer }),
            Ok(Outcome::Messages) => self.collect_messages(peer),
            Ok(Outcome::Disconnect(reason)) | Err(reason) => self.disconnect(peer, reason),
        }
    }

    fn receive(
        &mut self,
        now: Duration,
        id: PeerId,
        bytes: &[u8],
    ) -> Result<Outcome, DisconnectReason> {
        self.peers.prefetch_for_packet(id);
        let time = self.time(now);
        let Some(peer) = self.peers.get_mut(id) else {
            return Ok(Outcome::Nothing);
        };
        peer.bytes_received += bytes.len() as u64;
        peer.admit(
            now,
            self.world.config().rate.0,
            self.settings.bytes_per_second,
        )?;
        let mut receiver = Receiver {
            peer,
            world: &self.world,
            now,
            time,
            join_data: &self.join_data,
            outbox: &mut self.outbox,
            writer: &mut self.writer,
        };
        let outcome = receiver.read(bytes);
        peer.note_fault(outcome.as_ref().err().copied())?;
        Ok(outcome.unwrap_or(Outcome::Nothing))
    }

    /// The server's time in ticks. It stops at the next tick, so that a server that falls behind
    /// slows its clients down too.
    fn time(&self, now: Duration) -> f64 {
        let since = self
            .ticked_at
            .map_or(Duration::ZERO, |at| now.saturating_sub(at));
        let fraction = since.as_secs_f64() * f64::from(self.world.config().rate.0);
        self.world.tick() as f64 + fraction.min(1.0)
    }
}

/// Reads and answers one datagram of one peer.
struct Receiver<'a> {
    peer: &'a mut Peer,
    world: &'a World,
    now: Duration,
    /// The server's time in ticks.
    time: f64,
    join_data: &'a JoinData,
    outbox: &'a mut Outbox,
    writer: &'a mut BitWriter,
}

impl Receiver<'_> {
    fn read(&mut self, bytes: &[u8]) -> Decoded<Outcome> {
        if bytes.len() > DATAGRAM_BYTES_MAX {
            return Err(Malformed::TooLong);
        }
        let r = &mut BitReader::new(bytes);
        match Packet::read(r)? {
            Packet::Greeting => match Hello::read(r)? {
                Some(hello) => Ok(self.answer_hello(hello)),
                // This peer's version is known to be right, so the datagram is damaged.
                None if self.peer.greeted => Err(Malformed::OutOfRange),
                None => Ok(Outcome::Disconnect(DisconnectReason::ProtocolMismatch)),
            },
            Packet::Tick if self.peer.greeted => self.read_inputs(r).map(|()| Outcome::Nothing),
            Packet::Goodbye => read_goodbye(r).map(|_| Outcome::Disconnect(DisconnectReason::Left)),
            Packet::Messages if self.peer.greeted => {
                if !self.peer.admit_upload(bytes.len()) {
                    return Ok(Outcome::Disconnect(DisconnectReason::Flooding));
                }
                self.peer.channel().read(self.now, r)?;
                Ok(Outcome::Messages)
            }
            Packet::Tick | Packet::Chunk | Packet::Messages => Err(Malformed::Unexpected),
        }
    }

    fn answer_hello(&mut self, hello: Hello) -> Outcome {
        let is_first = !self.peer.greeted;
        if is_first {
            if hello
                .content_hash
                .is_some_and(|hash| hash != self.world.rules().hash())
            {
                return Outcome::Disconnect(DisconnectReason::ContentMismatch);
            }
            let level = self.world.settings().level.as_ref().map(|it| it.hash());
            if (hello.level).is_some_and(|held| held.is_required && Some(held.hash) != level) {
                return Outcome::Disconnect(DisconnectReason::LevelMismatch);
            }
            (self.peer.greeted, self.peer.needs_rules) = (true, hello.content_hash.is_none());
        }
        self.peer.epochs_missed = 0;
        self.send_welcome(Some(hello.sent_micros));
        if let Some(first) = hello.chunk {
            self.send_chunks(first, hello.level.map(|held| held.hash));
        }
        if is_first {
            Outcome::Joined
        } else {
            Outcome::Nothing
        }
    }

    fn send_welcome(&mut self, echo: Option<u64>) {
        let welcome = Welcome {
            epoch: self.peer.epoch,
            scene: self.peer.scene,
            echo,
            time: (self.time * CLOCK_STEPS).round() as u64,
            unit: self.peer.unit,
            observes: self.peer.camera.is_some(),
            stream: self.peer.stream.sender.first(),
        };
        welcome.write(self.writer);
        self.send(&[]);
    }

    fn send_chunks(&mut self, first: u32, held_level: Option<u64>) {
        let data = self.join_data.download(held_level, self.peer.needs_rules);
        let total_bytes = data.len();
        for index in first..first.saturating_add(CHUNKS_PER_HELLO) {
            let chunk = Chunk {
                epoch: self.peer.epoch,
                total_bytes,
                index,
            };
            let Some(range) = chunk.range().filter(|_| self.peer.download_allowance > 0.0) else {
                break;
            };
            self.peer.download_allowance -= range.len() as f64;
            chunk.write(self.writer);
            self.send(&data.bytes(range));
        }
    }

    /// Sends what has been written, followed by `bytes`.
    fn send(&mut self, bytes: &[u8]) {
        self.peer.bytes_sent += self.outbox.push(self.peer.id, self.writer, bytes) as u64;
    }

    fn read_inputs(&mut self, r: &mut BitReader<'_>) -> Decoded<()> {
        if Epoch::read(r)? != self.peer.epoch || !self.peer.has_view() {
            self.send_welcome(None);
            return Ok(());
        }
        let (peer, tick) = (&mut *self.peer, self.world.tick());
        (peer.listening, peer.epochs_missed) = (true, 0);
        let Some(acks) = Acks::read(r, tick, peer.stream.sender.first())? else {
            return Ok(());
        };
        peer.acknowledge(&acks, tick, self.time, self.world.config().rate.0);
        (peer.inputs).receive(r, self.world, (acks.heard, self.time))?;
        if peer.inputs.received() > tick + LEAD_SECONDS_MAX * u64::from(self.world.config().rate.0)
        {
            peer.begin_epoch(tick);
        }
        Ok(())
    }
}
