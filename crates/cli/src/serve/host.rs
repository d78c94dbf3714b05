//! The match that `serve` hosts: its world, its players and its recording.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{
    DisconnectReason, Event, Executor, Input, Limit, PeerId, Server, ServerEvent, ServerSettings,
    UnitId,
};
use foreshock_lab::{Crew, Scenario, Stage};
use foreshock_udp::ServerTransport;
use tracing::{error, info, warn};

use super::monitor::Monitor;
use super::slots::Slots;
use super::state::StateFile;
use crate::board::{self, Board};
use crate::failure::Failure;
use crate::recording::Recording;

pub struct Host {
    server: Server,
    transport: ServerTransport,
    slots: Slots,
    crew: Crew,
    board: Board,
    recording: Option<Recording>,
    state: Option<StateFile>,
    monitor: Arc<Monitor>,
    /// Whether anyone has joined. Bots wait for that, so that a server in reserve stays fresh.
    begun: bool,
    admitting: bool,
}

impl Host {
    pub fn new(
        mut scenario: Scenario,
        settings: ServerSettings,
        executor: Arc<dyn Executor>,
        transport: ServerTransport,
        record: Option<&Path>,
        mut state: Option<StateFile>,
        monitor: Arc<Monitor>,
    ) -> Result<Self, Failure> {
        // A scenario's duration and seed are for tests. Players could foresee rolls from the seed.
        scenario.duration = Duration::MAX;
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(Failure::input)?;
        let mut stage = Stage::with_secret(&scenario, Duration::ZERO, secret)?;
        let seating = state.as_ref().map(|it| it.resume(&mut stage, &scenario));
        let seating = seating.transpose()?.unwrap_or_default();
        let Stage {
            world,
            roster,
            mut crew,
            ..
        } = stage;
        let mut slots = Slots::new(&scenario, &roster);
        slots.restore(&seating.players);
        if let Some(state) = &mut state {
            state.save_now(&world, slots.players())?;
        }
        for slot in slots.iter() {
            crew.add(slot.unit, slot.bot.clone());
        }
        let mut recording = record.map(Recording::create_quietly).transpose()?;
        if let Some(recording) = &mut recording {
            recording.describe(&scenario, &roster);
            monitor.recording.set(1);
        }
        monitor.slots.set(scenario.player_count() as i64);
        let mut server = Server::new(world, settings);
        server.set_executor(executor);
        Ok(Self {
            server,
            transport,
            slots,
            crew,
            recording,
            state,
            monitor,
            board: Board::default(),
            begun: false,
            admitting: true,
        })
    }

    pub fn tick_rate(&self) -> u32 {
        self.server.world().settings().tick_rate
    }

    pub fn player_count(&self) -> usize {
        self.slots.peers().count()
    }

    pub fn has_connections(&self) -> bool {
        self.transport.connection_count() > 0
    }

    pub fn receive(&mut self, now: Duration) {
        self.transport.receive(now, &mut self.server);
    }

    pub fn tick(&mut self, now: Duration) {
        self.handle_events();
        self.board.update(&mut self.server);
        if self.begun {
            self.crew.drive(self.server.world_mut());
        } else {
            Crew::hold(self.server.world_mut());
        }
        self.server.tick(now, &mut ());
        self.transport.send(now, &mut self.server);
        self.board.count(self.server.world());
        self.record();
        if let Some(state) = &mut self.state {
            state.save_if_due(self.server.world(), self.slots.players());
        }
        self.measure();
    }

    /// Turns away whoever joins from now on.
    pub fn stop_admitting(&mut self) {
        self.admitting = false;
    }

    pub fn disconnect_players(&mut self) {
        for peer in self.slots.peers() {
            self.server.disconnect(peer, DisconnectReason::Shutdown);
        }
    }

    /// Saves the state and closes the recording. Fails if either is not whole.
    pub fn finish(self) -> Result<(), Failure> {
        let saved = self.state.map_or(Ok(()), |mut state| {
            state.save_now(self.server.world(), self.slots.players())
        });
        self.recording.map_or(Ok(()), Recording::finish).and(saved)
    }

    fn handle_events(&mut self) {
        while let Some(event) = self.server.poll_event() {
            match event {
                ServerEvent::Joined { peer } => {
                    if let Err(reason) = self.admit(peer) {
                        self.server.disconnect(peer, reason);
                    }
                }
                ServerEvent::Left { peer, reason, .. } => self.release(peer, reason),
                ServerEvent::LimitReached { limit, unit, .. } => {
                    self.report_limit(limit, Some(unit))
                }
                _ => {}
            }
        }
    }

    fn admit(&mut self, peer: PeerId) -> Result<(), DisconnectReason> {
        if !self.admitting {
            return Err(DisconnectReason::Shutdown);
        }
        let identity = self
            .transport
            .identity(peer)
            .ok_or(DisconnectReason::Left)?;
        let view = self.server.world().view();
        let slot = self
            .slots
            .take(peer, identity, |unit| view.unit(unit).is_some());
        let (unit, earlier) = slot.ok_or(DisconnectReason::Full)?;
        if let Some(earlier) = earlier {
            self.server.disconnect(earlier, DisconnectReason::Kicked);
        }
        (self.server.possess(peer, unit)).map_err(|_| DisconnectReason::Left)?;
        self.crew.remove(unit);
        self.begun = true;
        self.monitor.joins.inc();
        let (player, address) = (identity.player, identity.address);
        info!(player, %address, unit = unit.to_bits(), players = self.player_count(), "joined");
        Ok(())
    }

    fn release(&mut self, peer: PeerId, reason: DisconnectReason) {
        if let Some(slot) = self.slots.vacate(peer) {
            self.server
                .world_mut()
                .set_input(slot.unit, Input::default());
            self.crew.add(slot.unit, slot.bot.clone());
            board::rename(&mut self.server, slot.unit, "");
        }
        let player = self
            .transport
            .identity(peer)
            .map(|identity| identity.player);
        let reason = self.monitor.count_disconnect(reason);
        info!(player, reason, players = self.player_count(), "left");
    }

    fn record(&mut self) {
        if let Some(recording) = &mut self.recording
            && let Some(error) = recording.record_quietly(self.server.world())
        {
            self.monitor.recording.set(0);
            self.monitor.recording_failures.inc();
            error!(%error, "the recording has stopped; the match goes on");
        }
    }

    /// Content may reach a limit on every tick, so the log takes the 1st, 2nd, 4th and so on.
    fn report_limit(&self, limit: Limit, unit: Option<UnitId>) {
        let count = self.monitor.count_limit(limit);
        if count.is_power_of_two() {
            let unit = unit.map(UnitId::to_bits);
            warn!(limit = limit.name(), outcome = %limit, unit, count, "a limit was reached");
        }
    }

    fn measure(&self) {
        let (monitor, world) = (&self.monitor, self.server.world());
        for event in world.events() {
            match event {
                Event::Hit(_) => _ = monitor.hits.inc(),
                Event::Overrun(overrun) => {
                    // A loop in the content may fire on every tick, so the log thins out.
                    let count = monitor.overruns.inc() + 1;
                    if count.is_power_of_two() {
                        warn!(%overrun, count, "a chain of rules was cut short");
                    }
                }
                &Event::LimitReached { limit, unit, .. } => self.report_limit(limit, unit),
                _ => {}
            }
        }
        monitor.players.set(self.player_count() as i64);
        monitor.units.set(world.view().units().count() as i64);
        monitor.set_traffic(self.transport.traffic());
    }
}
