//! A client between two handshakes: one scene, under one set of rules.

use std::collections::VecDeque;
use std::time::Duration;

use super::arrivals::{Arrivals, LongRecords, OwnerStates};
use super::clock::Clock;
use super::diagnosis::{Diagnosis, Digest, Divergences};
use super::kill_cam::{KillCam, Tape};
use super::mirror::Mirror;
use super::perception::{Footprint, Perception, Trail};
use super::settlement::Settlement;
use super::smoothing::Smoothing;
use crate::limits::{DATAGRAM_BYTES_MAX, ROLLBACK_TICKS_MAX};
use crate::net::camera::Camera;
use crate::net::reliable::Inbox;
use crate::net::wire::bits::BitWriter;
use crate::net::wire::inputs::{Acks, Forecast, RECEIVED_UNIT, WireInput};
use crate::net::wire::reports::{Report, STALE_SECONDS};
use crate::net::wire::{Decoded, Epoch, Malformed};
use crate::query::context::ReadCx;
use crate::query::hooks::Hooks;
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::input::Input;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::world::World;
use crate::world::display::Display;
use crate::world::view::View;

/// A game that has fallen further behind than this skips ticks, and does not rush through them.
pub(super) const CATCH_UP_SECONDS_MAX: f64 = 0.25;

#[derive(Debug)]
pub(super) struct Session {
    pub epoch: Epoch,
    /// The unit of the newest owner state that has been restored, or `UnitId::OBSERVER` for an observer.
    pub unit: UnitId,
    /// The server's tick at the handshake.
    pub welcomed: u64,
    /// The predicted state, and others' poses.
    pub world: World,
    pub clock: Clock,
    pub arrivals: Arrivals,
    pub owned: OwnerStates,
    pub long_records: LongRecords,
    pub mirror: Mirror,
    pub inbox: Inbox<Report>,
    /// The stamp of the newest input that the server has.
    pub received: u64,
    /// Inputs that the server has not been seen to run, oldest first.
    pub inputs: VecDeque<WireInput>,
    /// The newest stamp given out.
    pub stamp: u64,
    /// Of that stamp's tick.
    forecast: Option<Forecast>,
    /// The server's tick that `world` was last restored to.
    pub restored: Option<u64>,
    /// What the player's unit was predicted to be on each tick after that.
    pub digests: VecDeque<Digest>,
    pub divergences: Divergences,
    pub smoothing: Smoothing,
    trail: Trail,
    /// Scratch for drawing objects.
    footprints: Vec<Footprint>,
    /// An observer's, from the newest snapshot.
    pub camera: Option<Camera>,
    pub tape: Option<Tape>,
    pub kill_cam: Option<KillCam>,
}

impl Session {
    pub fn new(
        epoch: Epoch,
        unit: UnitId,
        welcomed: u64,
        mut world: World,
        clock: Clock,
        inbox: Inbox<Report>,
    ) -> Self {
        world.predict_for(unit);
        Self {
            epoch,
            unit,
            welcomed,
            world,
            clock,
            arrivals: Arrivals::default(),
            owned: OwnerStates::default(),
            long_records: LongRecords::default(),
            mirror: Mirror::default(),
            inbox,
            received: 0,
            inputs: VecDeque::new(),
            stamp: 0,
            forecast: None,
            restored: None,
            digests: VecDeque::new(),
            divergences: Divergences::default(),
            smoothing: Smoothing::default(),
            trail: Trail::default(),
            footprints: Vec::new(),
            camera: None,
            tape: None,
            kill_cam: None,
        }
    }

    /// Whether it has a state to show.
    pub fn is_playing(&self) -> bool {
        self.restored.is_some()
    }

    /// The player's unit. No step on a client removes it, so only a forged state can lack it.
    pub fn own(&self) -> Decoded<&Unit> {
        self.world
            .state()
            .units
            .get(self.unit)
            .ok_or(Malformed::OwnerState)
    }

    /// Takes the first owner state once it has come, so that there is a view before the first input.
    pub fn start(&mut self) -> Decoded<()> {
        if self.is_playing() || self.newest_tick().is_none() {
            return Ok(());
        }
        if self.is_observer() {
            self.show_mirror();
            return Ok(());
        }
        self.restore()?;
        self.smooth(&())
    }

    fn smooth(&mut self, hooks: &dyn Hooks) -> Decoded<()> {
        let unit = self.own()?;
        let (digest, ahead) = (Digest::of(unit), self.world.next_carry(unit, hooks));
        self.smoothing.step(digest, ahead, self.world.config().rate);
        Ok(())
    }

    /// Gives out the next stamp, if its time has come.
    pub fn next_stamp(&mut self, now: Duration) -> Option<u64> {
        let (time, newest) = (self.clock.time(now), self.newest_tick()?);
        let behind = time - self.stamp as f64 > self.clock.ticks(CATCH_UP_SECONDS_MAX).max(2.0);
        let stamp = if behind { time as u64 } else { self.stamp + 1 };
        // A clock that is past the limit must still make inputs, or nothing would correct it.
        let stamp = stamp.clamp(newest + 1, newest + ROLLBACK_TICKS_MAX as u64);
        // With the server ahead of the clock, only an input can get the clock corrected.
        let due = stamp as f64 <= time || self.stamp <= newest;
        if !due || stamp <= self.stamp {
            return None;
        }
        self.clock.advance(stamp, stamp - self.stamp);
        (self.stamp, self.forecast) = (stamp, None);
        Some(stamp)
    }

    /// The first tick whose cues are still worth playing.
    pub fn fresh_from(&self, now: Duration) -> u64 {
        (self.clock.time(now) - self.clock.lead_ticks() - self.clock.ticks(STALE_SECONDS)) as u64
    }

    /// Runs the tick of the newest stamp, after rolling back if a newer state has come.
    pub fn tick(
        &mut self,
        now: Duration,
        input: Input,
        predict: bool,
        hooks: &mut dyn Hooks,
        settlement: &mut Settlement,
    ) -> Decoded<()> {
        self.inputs.push_back(WireInput::new(
            self.stamp,
            self.clock.lag,
            input,
            self.world.rules(),
        ));
        if self.is_observer() {
            self.observe(now, settlement);
            self.advance_objects(false, hooks, settlement);
            return Ok(());
        }
        let played = self.unit;
        let mut shown = self
            .own()
            .ok()
            .map(|unit| (self.world.tick(), Digest::of(unit)));
        let fresh = self.owned.newest_tick() > self.restored;
        let mark = if fresh { Some(self.restore()?) } else { None };
        if self.unit != played {
            shown = None;
            (self.smoothing, self.trail, self.divergences) = Default::default();
            settlement.clear();
        }

        self.deliver_reports(now, settlement);
        if predict {
            self.predict(shown, self.fresh_from(now), hooks, settlement)?;
            self.make_forecast();
        }
        settlement.sweep(
            mark,
            self.inbox.next(),
            self.world.config().rate.0,
            &self.diagnosis(),
        );
        self.smooth(hooks)?;
        self.advance_objects(predict, hooks, settlement);
        Ok(())
    }

    fn make_forecast(&mut self) {
        let (settled, state) = (self.owned.newest_tick(), self.world.state());
        let unit = state
            .units
            .get(self.unit)
            .filter(|_| state.tick == self.stamp);
        self.forecast = unit.map(|unit| self.owned.forecasts.add(state, unit, settled));
    }

    pub(super) fn deliver_reports(&mut self, now: Duration, settlement: &mut Settlement) {
        let fresh_from = self.fresh_from(now);
        while let Some(report) = self.inbox.pop() {
            if let Report::Death { unit, killer, lag } = report
                && let Some((tape, killer)) = self.tape.as_ref().zip(killer)
                && unit == self.unit
            {
                self.kill_cam = tape.cut(killer, lag, &self.world);
            }
            settlement.report(report, fresh_from, &self.diagnosis());
        }
    }

    /// Works out how others' objects are drawn until the next tick.
    fn advance_objects(&mut self, predict: bool, hooks: &dyn Hooks, settlement: &mut Settlement) {
        let seen = Time(self.viewpoint(0.0).time * Time::TICK.0 / SUBTICKS);
        let feet = [0.0, 1.0].map(|fraction| self.smoothing.position(fraction));
        self.trail.push(feet[1]);
        self.mirror.objects.advance(seen);
        let remotes = self.mirror.objects.objects.iter_mut();
        // Without prediction, the player is drawn in the past like everything else.
        let Some(own) = self.world.state().units.get(self.unit).filter(|_| predict) else {
            return remotes.for_each(|remote| remote.lead = None);
        };
        let units = self.world.state().units.iter();
        self.footprints.clear();
        (self.footprints).extend(units.map(|it| Footprint::of(it, self.world.rules())));
        let perception = Perception {
            footprints: &self.footprints,
            read: ReadCx {
                hooks,
                ..self.world.read()
            },
            own,
            feet,
            trail: &self.trail,
            seen,
        };
        settlement
            .events
            .extend(remotes.filter_map(|remote| perception.advance(remote)));
    }

    fn diagnosis(&self) -> Diagnosis<'_> {
        Diagnosis {
            rules: self.world.rules(),
            own: self.unit,
            divergences: &self.divergences,
            mirror: &self.mirror,
        }
    }

    /// Writes the acknowledgements, and as many of the newest inputs that the server lacks as fit.
    pub fn write_inputs(&self, now: Duration, w: &mut BitWriter) {
        let held = self
            .clock
            .ticks(now.saturating_sub(self.arrivals.heard_at).as_secs_f64());
        let acks = self.arrivals.heard.map(|heard| Acks {
            heard,
            held: (held * SUBTICKS as f64) as u16,
            whole: self.arrivals.whole,
            owned: self.owned.newest_tick(),
            received: (self.arrivals.bytes / RECEIVED_UNIT) as u16,
            stream: self.inbox.receipt(),
        });
        let needless = self.received.max(
            self.stamp
                .saturating_sub(2 * self.world.config().rewind_ticks + 1),
        );
        let mut first = self.inputs.partition_point(|input| input.stamp <= needless);
        loop {
            Acks::write(acks.as_ref(), w, self.epoch);
            if let Some(acks) = &acks {
                Forecast::write(self.forecast, w);
                WireInput::write_all(self.inputs.range(first..).rev(), acks.heard, w);
            }
            if w.len() <= DATAGRAM_BYTES_MAX * 8 {
                break;
            }
            first += (self.inputs.len() - first).div_ceil(4);
        }
    }

    fn viewpoint(&self, fraction: f64) -> Viewpoint {
        let time = self.stamp.max(self.restored.unwrap_or(0)) as i64 * SUBTICKS
            - i64::from(self.clock.lag);
        Viewpoint {
            viewer: self.unit,
            time: time + (fraction * SUBTICKS as f64) as i64,
        }
    }

    /// The view at `fraction` of a tick after the newest stamp. `None` gives the view in which that
    /// stamp's input is made.
    pub fn view(&self, fraction: Option<f64>) -> View<'_> {
        let behind = Time::TICK.scaled(1.0 - fraction.unwrap_or(1.0));
        let display = Display {
            fraction: fraction.unwrap_or(1.0) as f32,
            own_position: self.smoothing.position(fraction.unwrap_or(1.0) as f32),
            time: self.world.state().now() - behind,
            objects: &self.mirror.objects.objects,
        };
        self.world
            .client_view(self.viewpoint(fraction.unwrap_or(0.0)), display)
    }
}
