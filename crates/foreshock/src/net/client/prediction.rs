//! Rollback and replay: restores the server's state, and runs the player's later inputs over it.

use super::diagnosis::{Digest, Origin, PredictionContext};
use super::events::ClientEvent;
use super::session::Session;
use super::settlement::{Mark, Settlement};
use crate::net::Number;
use crate::net::wire::{Decoded, Malformed};
use crate::query::hooks::Hooks;
use crate::rules::defs::Proc;
use crate::state::events::{Event, Hit};
use crate::state::history::SUBTICKS;
use crate::state::ids::UnitId;

impl Session {
    /// Rolls back to the newest owner state, among the newest that is known of others.
    pub(super) fn restore(&mut self) -> Decoded<Mark> {
        let owned = self.owned.newest().ok_or(Malformed::OwnerState)?;
        self.unit = owned.unit(self.world.rules())?;
        self.world.predict_for(self.unit);
        let world = self.world.client_parts();
        // Its lists are the longest, and would else have to grow anew in each place that it lands in.
        (world.state.units).set_aside(self.unit, self.mirror.state.units.len());
        world.state.clone_from(&self.mirror.state);
        owned.restore(self.unit, world.rules, world.config, world.state)?;
        self.mirror.objects.raise_barriers(world.rules, world.state);

        self.world.forget_former_allies(self.unit);
        if let Some(tape) = &mut self.tape {
            tape.record(self.world.state(), &self.mirror.objects.objects);
        }
        let world = self.world.client_parts();
        let tick = world.state.tick;
        let unit = world
            .state
            .units
            .get(self.unit)
            .ok_or(Malformed::OwnerState)?;
        let elapsed = (self.restored.replace(tick)).and_then(|before| tick.checked_sub(before + 1));
        let predicted = elapsed.and_then(|index| self.digests.get(index as usize));
        self.divergences.note(tick, unit, predicted.copied());
        self.digests.clear();

        let consumed = unit.control.stamp;
        let too_late = tick.saturating_sub(world.config.rewind_ticks + 1);
        let done = self
            .inputs
            .partition_point(|it| it.stamp <= consumed.max(too_late));
        self.inputs.drain(..done);
        Ok(Mark {
            tick,
            consumed,
            stream_end: owned.stream_end(),
        })
    }

    /// Steps from wherever the world is up to the newest stamp. Inputs that the server had not run
    /// by the restored tick go in first, late, as they will there.
    ///
    /// `shown` is the last tick that was drawn, with the unit as it was drawn then.
    pub(super) fn predict(
        &mut self,
        shown: Option<(u64, Digest)>,
        fresh_from: u64,
        hooks: &mut dyn Hooks,
        settlement: &mut Settlement,
    ) -> Decoded<()> {
        let consumed = self.own()?.control.stamp;
        let mut next = self.inputs.partition_point(|input| input.stamp <= consumed);
        while self.world.tick() < self.stamp {
            let tick = self.world.tick() + 1;
            while let Some(input) = self.inputs.get(next).filter(|input| input.stamp <= tick) {
                self.world.queue_input(self.unit, input.stamped());
                next += 1;
            }
            self.world.step_with(hooks);
            let digest = Digest::of(self.own()?);
            self.digests.push_back(digest);
            if let Some((_, before)) = shown.filter(|it| it.0 == tick) {
                self.smoothing.correct(before, digest);
                self.divergences
                    .revise(self.restored.unwrap_or(0), before, digest);
            }
            self.predict_events(tick < self.stamp, tick >= fresh_from, settlement);
        }
        Ok(())
    }

    /// Hands the player's hits and the cues of the last step to the settlement.
    fn predict_events(&self, late: bool, fresh: bool, settlement: &mut Settlement) {
        let (tick, mut struck) = (self.world.tick(), None);
        for event in self.world.events() {
            match event {
                Event::Hit(hit) | Event::Overkill(hit) if hit.source == self.unit => {
                    let origin = self.origin(hit, struck);
                    if !matches!(origin, Origin::Proc(_)) {
                        struck = Some(hit.target);
                    }
                    settlement.predict_hit(
                        hit.id,
                        Number {
                            overkill: matches!(event, Event::Overkill(_)),
                            ..Number::of(hit, tick)
                        },
                        hit.roll_key,
                        late,
                        || self.context(hit, origin),
                    );
                }
                &Event::Cast { unit, ability } if !late && self.world.is_animated(unit) => {
                    (settlement.events).push_back(ClientEvent::Cast {
                        unit,
                        ability,
                        tick,
                    })
                }
                Event::Cue(cue) => settlement.predict_cue(cue, tick, late, fresh),
                _ => {}
            }
        }
    }

    /// `struck` is the target of the last hit that no proc dealt. Procs run depth first, so for a
    /// proc's hit it is the target of the hit that set the proc off.
    fn origin(&self, hit: &Hit, struck: Option<UnitId>) -> Origin {
        let Some(effect) = hit.effect else {
            return Origin::Direct;
        };
        let mut procs = self.world.rules().effects[effect].procs.iter();
        let units = &self.world.state().units;
        let bears = |id| units.get(id).is_some_and(|unit| unit.stacks(effect) > 0);
        match struck {
            Some(unit) if procs.any(|hook| hook.0 == Proc::Dealt) => Origin::Proc(unit),
            _ if bears(self.unit) && (hit.target == self.unit || !bears(hit.target)) => {
                Origin::OwnEffect
            }
            _ => Origin::TargetEffect,
        }
    }

    fn context(&self, hit: &Hit, origin: Origin) -> PredictionContext {
        let struck = origin.struck(hit.target);
        let viewpoint = self
            .own()
            .ok()
            .and_then(|unit| unit.viewpoint(self.world.tick()));
        let time = viewpoint.map_or(0, |seen| seen.time);
        let track = self.world.history().track(struck);
        PredictionContext {
            restored: self.restored.unwrap_or(0),
            viewed: (time / SUBTICKS).max(0) as u64,
            target: hit.target,
            target_discontinuities: self
                .world
                .state()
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
}
