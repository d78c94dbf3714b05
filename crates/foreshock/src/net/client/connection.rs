//! The client's side of a connection: handshakes, incoming datagrams and closing.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Clock;
use super::events::ClientEvent;
use super::joining::Joining;
use super::kill_cam::Tape;
use super::session::{CATCH_UP_SECONDS_MAX, Session};
use super::{Client, Phase, Scene};
use crate::limits::DATAGRAM_BYTES_MAX;
use crate::net::DisconnectReason;
use crate::net::reliable::Inbox;
use crate::net::wire::bits::BitReader;
use crate::net::wire::handshake::{CLOCK_STEPS, Chunk, GOODBYES, Welcome, read_goodbye};
use crate::net::wire::{Decoded, Malformed, Packet};

impl Client {
    /// Takes one datagram. It runs no hooks, and one that cannot be read is dropped.
    pub fn handle_packet(&mut self, now: Duration, bytes: &[u8]) {
        match self.read(now, bytes) {
            Ok(()) => self.last_heard = Some(now),
            Err(fault) => self.last_malformed = Some(fault),
        }
    }

    fn read(&mut self, now: Duration, bytes: &[u8]) -> Decoded<()> {
        if bytes.len() > DATAGRAM_BYTES_MAX {
            return Err(Malformed::TooLong);
        }
        let r = &mut BitReader::new(bytes);
        match (Packet::read(r)?, &mut self.phase) {
            (Packet::Goodbye, _) => self.close(read_goodbye(r)?, 0),
            (Packet::Greeting, _) => self.hear_welcome(now, Welcome::read(r)?),
            (Packet::Chunk, Phase::Joining(joining)) => {
                joining.hear_chunk(Chunk::read(r)?, r.rest())?
            }
            (Packet::Tick, Phase::Playing(session)) => {
                let idle = self
                    .now
                    .map_or(Duration::ZERO, |polled| now.saturating_sub(polled));
                let timely =
                    idle.as_secs_f64() < CATCH_UP_SECONDS_MAX + 1.0 / session.clock.ticks(1.0);
                session.receive(now, timely, r, &mut self.settlement)?;
            }
            (Packet::Messages, Phase::Closed { .. }) => {}
            (Packet::Messages, _) => {
                self.mail.channel.read(now, r)?;
                self.collect_messages();
            }
            // It was sent for an earlier phase, and has come late.
            (Packet::Chunk | Packet::Tick, _) => {}
        }
        Ok(())
    }

    fn hear_welcome(&mut self, now: Duration, welcome: Welcome) {
        self.mail.is_welcome = true;
        if let Phase::Playing(session) = &self.phase
            && welcome.epoch.is_after(session.epoch)
        {
            if let Some(scene) = &mut self.scene {
                scene.next_report = session.inbox.next();
            }
            (self.phase, self.awaits_input) = (Phase::Joining(Joining::default()), false);
            self.send_at = now;
        }
        if let Phase::Joining(joining) = &mut self.phase {
            joining.hear_welcome(now, welcome);
            let is_over =
                |scene: &mut Scene| joining.welcome.is_some_and(|it| it.scene != scene.epoch);
            if self.scene.take_if(is_over).is_some() {
                self.mail.unit_data.clear();
                self.settlement.clear();
            }
        }
    }

    /// Starts a session once the handshake is done, and then gives it its first state.
    pub(super) fn advance_handshake(&mut self) -> Decoded<()> {
        if let Phase::Joining(joining) = &self.phase
            && let Some((welcome, unit)) = joining.ready()
        {
            let world = joining.world(self.rules.as_ref(), self.level.as_ref())?;
            self.level.clone_from(&world.settings().level);
            if self
                .rules
                .as_ref()
                .is_none_or(|rules| !Arc::ptr_eq(rules, world.rules()))
            {
                self.rules = Some(world.rules().clone());
                self.settlement.events.push_back(ClientEvent::RulesChanged);
            }
            let next_report = self.scene.map_or(welcome.stream, |it| it.next_report);
            self.scene = Some(Scene {
                epoch: welcome.scene,
                next_report,
            });
            let clock = Clock::new(world.config().rate.0, &joining.probes, self.settings.margin);
            let (tick, inbox) = (
                welcome.time / CLOCK_STEPS as u64,
                Inbox::starting_at(next_report),
            );
            let mut session = Session::new(welcome.epoch, unit, tick, world, clock, inbox);
            session.tape = Tape::new(self.settings.kill_cam, &session.world);
            self.phase = Phase::Playing(Box::new(session));
        }
        match &mut self.phase {
            Phase::Playing(session) => session.start(),
            _ => Ok(()),
        }
    }

    /// Leaves a server whose join data or state makes no sense.
    pub(super) fn fail(&mut self, fault: Malformed) {
        self.last_malformed = Some(fault);
        self.close(DisconnectReason::Malformed, GOODBYES);
    }

    pub(super) fn close(&mut self, reason: DisconnectReason, goodbyes: u8) {
        if !matches!(self.phase, Phase::Closed { .. }) {
            self.phase = Phase::Closed { reason, goodbyes };
            if self.scene.take().is_some() {
                self.settlement.clear();
            }
        }
    }
}
