//! Runs an ability's hooks: those that its cast has queued, and those that a verb asks for.

use super::scratch::{CastEvent, CastHook};
use crate::query::scope::Scope;
use crate::rules::defs::{Aim, Proc};
use crate::rules::formula::Fact;
use crate::rules::table::{AbilityId, LaneId};
use crate::sim::cx::Cx;
use crate::state::cast::{Cast, PlayerView};
use crate::state::events::Event;
use crate::state::frame::Frame;
use crate::state::ids::Branch;
use crate::state::mode::{Known, known_if};
use crate::state::rounding::Pulse;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Has a hook run once every unit has had its turn in this round.
    pub(super) fn queue_hook(&mut self, hook: CastHook, cast: &Cast, frame: &Frame) {
        if hook == CastHook::Cast || !hook.steps(&self.rules.abilities[cast.ability]).is_empty() {
            let event = self.cast_event(hook, cast, frame);
            self.scratch.ability.cast_events.push_back(event);
        }
    }

    /// Runs the queued hooks, each as a chain of its own.
    pub(super) fn run_cast_events(&mut self) {
        while let Some(mut event) = self.scratch.ability.cast_events.pop_front() {
            self.begin_chain();
            let (aimed, units) = (event.frame.target, &self.state.units);
            let is_outlived = units.has_outlived(aimed, event.target_life);
            if is_outlived {
                event.frame.target = units.in_same_life(aimed, event.target_life);
            }
            match event.hook {
                // It has been paid for, like one that its target cancels.
                CastHook::Cast if is_outlived => {
                    let (unit, ability) = (event.frame.credit.source, event.ability);
                    self.emit(Event::Cast { unit, ability });
                    self.finish_on_cast(&event, false);
                }
                CastHook::Pulse if is_outlived => {}
                _ => self.run_cast_event(&event),
            }
        }
    }

    fn cast_event(&self, hook: CastHook, cast: &Cast, frame: &Frame) -> CastEvent {
        let pulse =
            (hook == CastHook::Pulse).then(|| Pulse::new(cast.path, cast.pulses, cast.every));
        let which = u64::from(pulse.map_or(0, |it| it.number)) << 8 | hook as u64;
        let mut frame = Frame {
            cause: frame.as_cause(),
            pulse,
            ..*frame
        };
        // The aim is checked only at the start and at completion, and may have moved since.
        self.read().keep_in_range(cast.ability, &mut frame);
        frame.path = cast.path.branch(Branch::Hook, which);
        frame.facts[Fact::Charge] = cast.charge_at(frame.time);
        frame.facts[Fact::Age] = self.config.rate.seconds(frame.time - cast.started).max(0.0);
        CastEvent {
            hook,
            ability: cast.ability,
            target_life: self.read().life_to_keep(frame.target, false),
            frame,
        }
    }

    fn run_cast_event(&mut self, event: &CastEvent) {
        match event.hook {
            CastHook::Cast if !event.frame.overkill => {
                let took_effect = self.run_on_cast(event.ability, &event.frame);
                self.finish_on_cast(event, took_effect);
            }
            hook => self.run_hook(
                hook.steps(&self.rules.abilities[event.ability]),
                &event.frame,
                &[],
            ),
        }
    }

    /// Announces a cast, and runs its `on_cast` and then the caster's `on_ability` procs. Returns
    /// false if its target's `before_targeted` has cancelled those.
    fn run_on_cast(&mut self, ability: AbilityId, frame: &Frame) -> bool {
        let unit = frame.credit.source;
        let listeners = self.listeners(unit);
        self.emit(Event::Cast { unit, ability });
        if self.is_refused_by_target(ability, frame) {
            return false;
        }
        self.run_hook(&self.rules.abilities[ability].on_cast, frame, &[]);
        self.run_procs(
            listeners,
            Proc::Ability,
            frame.target.unwrap_or(unit),
            frame,
        );
        true
    }

    fn is_refused_by_target(&mut self, ability: AbilityId, frame: &Frame) -> bool {
        let (source, is_aimed) = (
            frame.credit.source,
            self.rules.abilities[ability].aim == Aim::Unit,
        );
        let target = frame.target.filter(|target| is_aimed && *target != source);
        let Some((target, unit_index)) = target.zip(target.and_then(|it| self.living(it))) else {
            return false;
        };
        let (listeners, proc) = (self.listeners(target), Proc::BeforeTargeted);
        // There is nothing to `set`, so any fact will do.
        self.run_before_hooks(listeners, proc, source, frame, Fact::Amount, 0.0)
            .inspect_err(|&why| {
                let path = frame.path.to(target);
                self.announce_cancel(unit_index, why, &Frame { path, ..*frame });
            })
            .is_err()
    }

    /// Remembers a pressed cast for `last_cast`, and ends its channel if the cast was cancelled.
    fn finish_on_cast(&mut self, event: &CastEvent, took_effect: bool) {
        let lane = self.rules.abilities[event.ability].lane;
        let Some(unit_index) = self.state.units.index_of(event.frame.credit.source) else {
            return;
        };
        if lane == LaneId::MAIN {
            self.unit_mut(unit_index).last_cast = Some(event.ability);
        }
        if let Some(channel) = self
            .unit(unit_index)
            .lane(lane)
            .cast
            .filter(|_| !took_effect)
        {
            self.end_cast(unit_index, &channel, &event.frame);
        }
    }

    /// Stops the casts under way. That costs nothing for one that has not completed.
    pub(in crate::sim) fn interrupt(&mut self, unit_index: UnitIndex, parent: &Frame) {
        self.interrupt_where(unit_index, parent, |_, _| true);
    }

    pub(in crate::sim) fn interrupt_where(
        &mut self,
        unit_index: UnitIndex,
        parent: &Frame,
        breaks: impl Fn(&Unit, &Cast) -> bool,
    ) {
        for lane in self.rules.all() {
            let unit = self.unit(unit_index);
            if let Some(&cast) = unit.lane(lane).cast.as_ref().filter(|it| breaks(unit, it)) {
                self.interrupt_cast(unit_index, cast, parent);
            }
        }
    }

    fn interrupt_cast(&mut self, unit_index: UnitIndex, cast: Cast, parent: &Frame) {
        let frame = parent.adopts(self.frame_at(unit_index, &cast, parent.time));
        self.free_lane(unit_index, &cast, parent.time);
        // If the unit has hooks queued in this round, they come first: `on_end` may undo what
        // they do.
        let mut queued = self.scratch.ability.cast_events.iter();
        let must_wait = queued.any(|it| it.frame.credit.source == frame.credit.source);
        for hook in [CastHook::Interrupt, CastHook::End] {
            if must_wait {
                self.queue_hook(hook, &cast, &frame);
            } else {
                self.run_cast_event(&self.cast_event(hook, &cast, &frame));
            }
        }
    }

    /// The `cast` verb, which runs `on_cast` and no other hook. Only if it `pays` is the cast
    /// checked, and its cost and cooldown taken. Returns whether it was cast.
    pub(in crate::sim) fn cast_at_once(
        &mut self,
        unit_index: UnitIndex,
        ability: AbilityId,
        pays: bool,
        scope: &Scope<'_>,
    ) -> Known<bool> {
        let (read, unit) = (self.read(), self.unit(unit_index));
        let is_source = unit.id == scope.source();
        let point = scope
            .frame
            .point
            .filter(|_| self.rules.abilities[ability].aim == Aim::Point);
        let aimed = || Some(read.aiming(scope.frame).filter(|_| is_source)?.point);
        let view = PlayerView {
            aim: point.or_else(aimed).or(unit.control.input.aim),
            viewpoint: scope.frame.viewpoint,
        };
        let path = scope.path.to(unit.id);
        let path = if is_source {
            path
        } else {
            path.for_other_unit()
        };
        let frame = read.cast_frame(unit, ability, scope.target(), view, path, scope.frame.time);
        let mut frame = scope.frame.adopts(frame);
        (frame.facts[Fact::Charge], frame.cause) = (1.0, frame.as_cause());
        known_if(self.runs(&frame))?;
        if !read.can_act(unit) || (pays && read.check_paid_cast(unit, ability, &frame).is_err()) {
            return Ok(false);
        }
        if pays {
            self.start_group_cooldown(unit_index, ability, frame.time, &frame);
            self.pay_for_cast(unit_index, ability, frame.time, &frame);
        }
        self.run_on_cast(ability, &frame);
        Ok(true)
    }
}
