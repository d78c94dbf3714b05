//! A client between two handshakes: one unit, in one scene, under one set of rules.

use std::collections::VecDeque;
use std::time::Duration;

use super::causes::{Evidence, Origin, Outline, Premise, Surprises};
use super::clock::Clock;
use super::mirror::Mirror;
use super::receive::{Arrivals, LongRecords, OwnedStates};
use super::settlement::{Inbox, Mark, Settlement};
use super::smoothing::Smoothing;
use crate::limits::{DATAGRAM_BYTES_MAX, ROLLBACK_TICKS_MAX};
use crate::net::wire::Epoch;
use crate::net::wire::bits::Writer;
use crate::net::wire::inputs::{Acks, Sent};
use crate::net::wire::reports::Number;
use crate::query::hooks::Hooks;
use crate::rules::defs::Proc;
use crate::state::events::{Event, Hit};
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::input::Input;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::world::World;
use crate::world::view::{Display, View};

/// A game that has fallen further behind than this skips ticks, and does not rush through them.
pub(super) const CATCH_UP_SECONDS_MAX: f64 = 0.25;
/// A cue this far behind the newest news is no longer played.
const STALE_SECONDS: f64 = 0.3;

#[derive(Debug)]
pub(super) struct Session {
    pub epoch: Epoch,
    pub unit: UnitId,
    /// The server's tick at the handshake.
    pub welcomed: u64,
    /// The predicted state, and others' poses.
    pub world: World,
    pub clock: Clock,
    pub arrivals: Arrivals,
    pub owned: OwnedStates,
    pub long_records: LongRecords,
    pub mirror: Mirror,
    pub inbox: Inbox,
    /// The newest input that the server has.
    pub received: u64,
    /// Inputs that the server has not been seen to run, oldest first.
    inputs: VecDeque<Sent>,
    /// The newest stamp given out.
    pub stamp: u64,
    /// The server's tick that `world` was last restored to.
    restored: Option<u64>,
    /// What the player's unit was predicted to be on each tick after that.
    outlines: VecDeque<Outline>,
    surprises: Surprises,
    smoothing: Smoothing,
}

impl Session {
    pub fn new(
        epoch: Epoch,
        unit: UnitId,
        welcomed: u64,
        mut world: World,
        clock: Clock,
        inbox: Inbox,
    ) -> Self {
        world.mode = crate::state::mode::Mode::Predicting(unit);
        Self {
            epoch,
            unit,
            welcomed,
            world,
            clock,
            arrivals: Arrivals::default(),
            owned: OwnedStates::default(),
            long_records: LongRecords::default(),
            mirror: Mirror::default(),
            inbox,
            received: 0,
            inputs: VecDeque::new(),
            stamp: 0,
            restored: None,
            outlines: VecDeque::new(),
            surprises: Surprises::default(),
            smoothing: Smoothing::default(),
        }
    }

    /// Whether it has a state to show.
    pub fn is_playing(&self) -> bool {
        self.restored.is_some()
    }

    fn own(&self) -> Option<&Unit> {
        self.world.state.units.get(self.unit)
    }

    /// Takes the first own state, so that there is a view before the first input. `None` if it is
    /// not one that can be stepped.
    pub fn start(&mut self) -> Option<()> {
        if !self.is_playing() && self.owned.newest().is_some() {
            self.restore()?;
            self.smoothing
                .step(self.own().map(Outline::of)?, self.world.config.rate);
        }
        Some(())
    }

    /// Gives out the next stamp, if its time has come.
    pub fn next_stamp(&mut self, now: Duration) -> Option<u64> {
        let (time, newest) = (self.clock.time(now), self.owned.newest()?.tick?);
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
        self.stamp = stamp;
        Some(stamp)
    }

    /// The first tick whose cues are still worth playing.
    pub fn fresh_from(&self, now: Duration) -> u64 {
        (self.clock.time(now) - self.clock.lead_ticks() - self.clock.ticks(STALE_SECONDS)) as u64
    }

    /// Runs the tick of the last stamp. `None` if the server's state cannot be stepped.
    pub fn tick(
        &mut self,
        now: Duration,
        input: Input,
        predict: bool,
        hooks: &mut dyn Hooks,
        settlement: &mut Settlement,
    ) -> Option<()> {
        self.inputs.push_back(Sent::new(
            self.stamp,
            self.clock.lag,
            input,
            &self.world.rules,
        ));
        let shown = self
            .own()
            .map(|unit| (self.world.tick(), Outline::of(unit)));
        let fresh = self.owned.newest()?.tick > self.restored;
        let mark = if fresh { Some(self.restore()?) } else { None };

        let fresh_from = self.fresh_from(now);
        while let Some(entry) = self.inbox.pop() {
            settlement.report(entry, fresh_from, &self.evidence());
        }
        if predict {
            self.predict(shown, fresh_from, hooks, settlement)?;
        }
        settlement.sweep(
            mark,
            self.inbox.next(),
            self.world.config.rate.0,
            &self.evidence(),
        );
        self.smoothing
            .step(self.own().map(Outline::of)?, self.world.config.rate);
        self.mirror
            .objects
            .advance(Time(self.viewpoint(0.0).time * Time::TICK.0 / SUBTICKS));
        Some(())
    }

    fn evidence(&self) -> Evidence<'_> {
        Evidence {
            rules: &self.world.rules,
            own: self.unit,
            surprises: &self.surprises,
            mirror: &self.mirror,
        }
    }

    /// Goes back to the newest state from the server.
    fn restore(&mut self) -> Option<Mark> {
        let (owned, world) = (self.owned.newest()?, &mut self.world);
        world.state.clone_from(&self.mirror.state);
        owned.restore(self.unit, &world.rules, &world.config, &mut world.state)?;
        self.mirror
            .objects
            .raise_barriers(&world.rules, &mut world.state);

        let (tick, unit) = (world.tick(), world.state.units.get(self.unit)?);
        let elapsed = self
            .restored
            .replace(tick)
            .and_then(|before| tick.checked_sub(before + 1));
        let predicted = elapsed.and_then(|index| self.outlines.get(index as usize));
        self.surprises.note(tick, unit, predicted.copied());
        self.outlines.clear();
        let consumed = unit.control.stamp;
        let hopeless = tick.saturating_sub(world.config.rewind_ticks + 1);
        while self
            .inputs
            .pop_front_if(|it| it.stamp <= consumed.max(hopeless))
            .is_some()
        {}
        Some(Mark {
            tick,
            consumed,
            stream_end: owned.stream_end(),
        })
    }

    /// Steps from wherever the world is up to the last stamp. Inputs that the server had not run by
    /// the restored tick go in first, late, as they will there.
    fn predict(
        &mut self,
        shown: Option<(u64, Outline)>,
        fresh_from: u64,
        hooks: &mut dyn Hooks,
        settlement: &mut Settlement,
    ) -> Option<()> {
        let run = self.own()?.control.stamp;
        let mut next = self.inputs.partition_point(|input| input.stamp <= run);
        while self.world.tick() < self.stamp {
            let tick = self.world.tick() + 1;
            while let Some(input) = self.inputs.get(next).filter(|input| input.stamp <= tick) {
                self.world.inputs.push((self.unit, input.stamped()));
                next += 1;
            }
            self.world.step_with(hooks);
            let outline = Outline::of(self.own()?);
            self.outlines.push_back(outline);
            if let Some((_, before)) = shown.filter(|it| it.0 == tick) {
                self.smoothing.correct(before, outline);
                self.surprises.revise(self.restored?, before, outline);
            }
            self.claim_events(tick < self.stamp, tick >= fresh_from, settlement);
        }
        Some(())
    }

    fn claim_events(&self, late: bool, fresh: bool, settlement: &mut Settlement) {
        let (tick, mut struck) = (self.world.tick(), None);
        for event in self.world.events() {
            match event {
                Event::Hit(hit) if hit.source == self.unit => {
                    let origin = self.origin(hit, struck);
                    if !matches!(origin, Origin::Proc(_)) {
                        struck = Some(hit.target);
                    }
                    settlement.predict_hit(
                        hit.id,
                        Number::of(hit, tick),
                        hit.roll_key,
                        late,
                        || self.premise(hit, origin),
                    );
                }
                Event::Cue(cue) => settlement.predict_cue(cue, tick, late, fresh),
                _ => {}
            }
        }
    }

    /// Procs run depth first, so `struck`, the target of the hit before, is that of a proc's cause.
    fn origin(&self, hit: &Hit, struck: Option<UnitId>) -> Origin {
        let Some(effect) = hit.effect else {
            return Origin::Direct;
        };
        let mut procs = self.world.rules.effects[effect].procs.iter();
        let units = &self.world.state.units;
        let bears = |id| units.get(id).is_some_and(|unit| unit.stacks(effect) > 0);
        match struck {
            Some(unit) if procs.any(|hook| hook.0 == Proc::Dealt) => Origin::Proc(unit),
            _ if bears(self.unit) && (hit.target == self.unit || !bears(hit.target)) => {
                Origin::Aura
            }
            _ => Origin::Affliction,
        }
    }

    fn premise(&self, hit: &Hit, origin: Origin) -> Premise {
        let struck = origin.struck(hit.target);
        let viewpoint = self
            .own()
            .and_then(|unit| unit.viewpoint(self.world.tick()));
        let time = viewpoint.map_or(0, |seen| seen.time);
        let track = self.world.history.track(struck);
        Premise {
            basis: self.restored.unwrap_or(0),
            viewed: (time / SUBTICKS).max(0) as u64,
            target: hit.target,
            target_leap: self
                .world
                .state
                .units
                .get(struck)
                .map_or(0, |unit| unit.discontinuities),
            pose_exact: track
                .and_then(|it| it.sample(time))
                .is_none_or(|it| it.exact),
            origin,
            roll_key: hit.roll_key,
            rerolled: false,
        }
    }

    /// Acknowledgements, and as many of the newest inputs that the server lacks as fit.
    pub fn write_inputs(&self, w: &mut Writer) {
        let acks = self.arrivals.heard.map(|heard| Acks {
            heard,
            whole: self.arrivals.whole,
            owned: self.owned.newest().and_then(|owned| owned.tick),
            stream: self.inbox.next(),
        });
        let useless = self.received.max(
            self.stamp
                .saturating_sub(2 * self.world.config.rewind_ticks + 1),
        );
        let mut first = self.inputs.partition_point(|input| input.stamp <= useless);
        loop {
            Acks::write(acks.as_ref(), w, self.epoch);
            Sent::write_all(self.inputs.range(first..), w);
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

    /// `fraction` of a tick after the last stamp; `None` is for making that stamp's input.
    pub fn view(&self, fraction: Option<f64>) -> View<'_> {
        let behind = Time::TICK.scaled(1.0 - fraction.unwrap_or(1.0));
        View {
            read: self.world.read(),
            viewpoint: Some(self.viewpoint(fraction.unwrap_or(0.0))),
            display: Some(Display {
                own_position: self.smoothing.position(fraction.unwrap_or(1.0) as f32),
                time: self.world.state.now() - behind,
                objects: &self.mirror.objects.objects,
            }),
        }
    }
}
