//! Runs an ability's hooks: those that its cast has queued, and those that a verb asks for.

use super::scratch::{CastEvent, CastHook};
use crate::query::scope::Scope;
use crate::rules::defs::{Aim, Proc};
use crate::rules::formula::Fact;
use crate::rules::table::AbilityId;
use crate::sim::cx::Cx;
use crate::state::cast::{Cast, PlayerView};
use crate::state::events::Event;
use crate::state::frame::Frame;
use crate::state::ids::Branch;
use crate::state::rounding::Pulse;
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
        while let Some(event) = self.scratch.ability.cast_events.pop_front() {
            self.begin_chain();
            self.run_cast_event(&event);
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
        self.read()
            .keep_in_range(&self.rules.abilities[cast.ability], &mut frame);
        frame.path = cast.path.branch(Branch::Hook, which);
        frame.facts[Fact::Charge] = cast.charge_at(frame.time);
        frame.facts[Fact::Age] = self.config.rate.seconds(frame.time - cast.started).max(0.0);
        CastEvent {
            hook,
            ability: cast.ability,
            frame,
        }
    }

    fn run_cast_event(&mut self, event: &CastEvent) {
        match event.hook {
            CastHook::Cast => self.run_on_cast(event.ability, &event.frame),
            hook => self.run_hook(
                hook.steps(&self.rules.abilities[event.ability]),
                &event.frame,
                &[],
            ),
        }
    }

    /// Announces a cast, and runs its `on_cast` and then the caster's `on_ability` procs.
    fn run_on_cast(&mut self, ability: AbilityId, frame: &Frame) {
        let unit = frame.credit.source;
        let listeners = self.listeners(unit);
        self.emit(Event::Cast { unit, ability });
        self.run_hook(&self.rules.abilities[ability].on_cast, frame, &[]);
        self.run_procs(
            listeners,
            Proc::Ability,
            frame.target.unwrap_or(unit),
            frame,
        );
    }

    /// Stops the cast under way. That costs nothing if it has not completed.
    pub(in crate::sim) fn interrupt(&mut self, unit_index: UnitIndex, parent: &Frame) {
        let Some(cast) = self.unit(unit_index).cast else {
            return;
        };
        let frame = parent.adopts(self.frame_at(unit_index, &cast, parent.time));
        self.free_caster(unit_index, parent.time);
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

    /// The `cast` verb: runs `on_cast` at once, with no cost, cooldown or check.
    pub(in crate::sim) fn cast_for_free(
        &mut self,
        unit_index: UnitIndex,
        ability: AbilityId,
        scope: &Scope<'_>,
    ) {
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
        if unit.is_alive() && self.runs(&frame) {
            self.run_on_cast(ability, &frame);
        }
    }
}
