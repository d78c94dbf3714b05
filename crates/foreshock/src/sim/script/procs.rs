//! Procs: the hooks with which an effect reacts to what its bearer does or suffers.

use std::mem;

use smallvec::SmallVec;

use crate::event::Stream;
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::rules::defs::Proc;
use crate::rules::formula::Fact;
use crate::rules::step::Step;
use crate::rules::table::{EffectTypeId, OutcomeId};
use crate::sim::cx::Cx;
use crate::state::captures::Binding;
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, UnitId};
use crate::state::units::UnitIndex;

/// The effects that a unit had when an event began. Only they react to it.
#[derive(Clone, Copy)]
pub(in crate::sim) struct Listeners {
    unit_index: UnitIndex,
    below_serial: u32,
    /// See `Status::procs`.
    procs: u16,
}

/// A before-hook's refusal, with the name that its `cancel` gave.
#[derive(Clone, Copy, Debug)]
pub(in crate::sim) struct Cancelled(pub Option<OutcomeId>);

/// One event, as an effect's hook sees it.
struct ProcEvent<'a> {
    proc: Proc,
    /// The other party, which is the hook's `target`.
    other: UnitId,
    frame: &'a Frame,
    /// For a before-hook, the fact that `set` changes.
    pending: Option<Fact>,
    /// Readable in the hook as `let` names.
    values: &'a [Binding],
}

impl Cx<'_> {
    /// Returns `None` if the unit has no procs at all, which is the usual case.
    pub(in crate::sim) fn listeners(&self, unit: UnitId) -> Option<Listeners> {
        let unit_index = self.state.units.index_of(unit)?;
        let unit = self.unit(unit_index);
        (unit.status.procs != 0).then_some(Listeners {
            unit_index,
            below_serial: unit.next_serial,
            procs: unit.status.procs,
        })
    }

    /// Runs the hooks that react to an event after it has happened.
    #[inline]
    pub(in crate::sim) fn run_procs(
        &mut self,
        listeners: Option<Listeners>,
        proc: Proc,
        other: UnitId,
        frame: &Frame,
    ) {
        if listeners.is_some() {
            self.run_procs_with(listeners, proc, other, frame, &[]);
        }
    }

    /// Like [`run_procs`](Self::run_procs), with `values` as further `let` names.
    pub(in crate::sim) fn run_procs_with(
        &mut self,
        listeners: Option<Listeners>,
        proc: Proc,
        other: UnitId,
        frame: &Frame,
        values: &[Binding],
    ) {
        let event = ProcEvent {
            proc,
            other,
            frame,
            pending: None,
            values,
        };
        self.notify(listeners, &event);
    }

    /// Lets before-hooks change `value`, which they read as `fact`.
    #[inline]
    pub(in crate::sim) fn run_before_hooks(
        &mut self,
        listeners: Option<Listeners>,
        proc: Proc,
        other: UnitId,
        frame: &Frame,
        fact: Fact,
        value: f64,
    ) -> Result<f64, Cancelled> {
        if listeners.is_none() {
            return Ok(value);
        }
        let event = ProcEvent {
            proc,
            other,
            frame,
            pending: Some(fact),
            values: &[],
        };
        let script = &mut self.scratch.script;
        let outer = (script.pending.replace(value), script.cancelled_as.take());
        self.notify(listeners, &event);
        let script = &mut self.scratch.script;
        let cancelled = Cancelled(mem::replace(&mut script.cancelled_as, outer.1));
        mem::replace(&mut script.pending, outer.0).ok_or(cancelled)
    }

    /// Runs each listener's hook for the event, oldest effect first.
    fn notify(&mut self, listeners: Option<Listeners>, event: &ProcEvent<'_>) {
        let Some(listeners) = listeners.filter(|it| it.procs & event.proc.bit() != 0) else {
            return;
        };
        let (unit_index, mut from_serial) = (listeners.unit_index, 0);
        let mut passed: SmallVec<[EffectTypeId; 8]> = SmallVec::new();
        // Hooks add and remove effects, so each is found afresh by its serial.
        while let Some(index) = self.unit(unit_index).effect_from(from_serial) {
            let effect = &self.unit(unit_index).effects[index];
            let is_cancelled = event.pending.is_some() && self.scratch.script.pending.is_none();
            if effect.serial >= listeners.below_serial || is_cancelled {
                break;
            }
            from_serial = effect.serial + 1;
            let effect_type = effect.effect_type;
            let mut hooks = self.rules.effects[effect_type].procs.iter();
            let hook = hooks.find(|(proc, _)| *proc == event.proc);
            let Some((_, steps)) = hook else { continue };
            // Instances of one effect are told apart by their order, because a client is not told
            // who applied another unit's effects. They are counted on the way, because a hook may
            // have removed an older one.
            let instance = passed.iter().filter(|it| **it == effect_type).count();
            passed.push(effect_type);
            if effect.proc_ready <= self.now()
                && !effect.suppressed
                && !self.scratch.script.running_procs.contains(&effect_type)
                && !event.frame.credit.proc_chain.contains(effect_type)
            {
                let frame = self.proc_frame(unit_index, index, instance, event);
                if self.runs(&frame) {
                    self.run_proc(unit_index, index, steps, &frame, event);
                }
            }
        }
    }

    fn run_proc(
        &mut self,
        unit_index: UnitIndex,
        index: usize,
        steps: &[Step],
        frame: &Frame,
        event: &ProcEvent<'_>,
    ) {
        let effect = self.unit(unit_index).effects[index];
        let def = &self.rules.effects[effect.effect_type];
        let mut bindings = effect.captures.bindings(&def.captures, &self.state.units);
        bindings.extend_from_slice(event.values);
        let outer = mem::take(&mut self.scratch.script.has_acted);
        self.scratch.script.running_procs.push(effect.effect_type);
        self.trace(TraceEvent::Proc(event.proc, &effect, frame));
        self.within_hook(frame, &bindings, |cx| {
            cx.run_list(steps, frame);
            if let Some(cooldown) = &def.proc_cooldown
                && cx.scratch.script.has_acted
                && !frame.overkill
                && let Some(index) = cx.unit(unit_index).effect_index(effect.serial)
            {
                let rng = Stream::new(frame.path.rng());
                let span = cx.read().span(cooldown, &Scope::of(frame, &rng));
                cx.unit_mut(unit_index).effects[index].proc_ready =
                    frame.time + span.unwrap_or_default();
            }
        });
        self.trace(TraceEvent::End);
        self.scratch.script.running_procs.pop();
        self.scratch.script.has_acted = outer;
    }

    /// A proc acts for its bearer, whoever applied the effect.
    fn proc_frame(
        &self,
        unit_index: UnitIndex,
        index: usize,
        instance: usize,
        event: &ProcEvent<'_>,
    ) -> Frame {
        let (unit, cause) = (self.unit(unit_index), event.frame);
        let effect = &unit.effects[index];
        let which = (instance as u64) << 32
            | u64::from(effect.effect_type.0) << 16
            | u64::from(event.proc.number());
        let mut path = cause.path.branch(Branch::Proc, which);
        if unit.id != cause.credit.source {
            path = path.for_other_unit();
        }
        let credit = Credit {
            ability: effect
                .credit
                .ability
                .filter(|_| effect.credit.source == unit.id),
            proc_chain: cause.credit.proc_chain.with(effect.effect_type),
            ..Credit::new(unit.id, unit.team)
        };
        let mut frame = cause.sets_off(credit, path);
        (frame.facts, frame.pulse) = (cause.facts, cause.pulse);
        self.describe_effect(effect, &mut frame, unit.id);
        (frame.target, frame.cause) = (Some(event.other), cause.cause);
        frame.pending = event.pending;
        if event.pending.is_some() {
            // The attacker's client predicts before-hooks too, so they see what it sees.
            frame.viewpoint = cause.viewpoint;
        }
        frame
    }
}
