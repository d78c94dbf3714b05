//! Runs chains, hooks and lists of steps, and stops those that run away.

use std::mem;

use super::scratch::HookRegisters;
use crate::event::Stream;
use crate::limits::{CHAIN_DEPTH_MAX, CHAIN_STEPS_MAX};
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::rng::derive_seed;
use crate::rules::step::Step;
use crate::sim::cx::Cx;
use crate::state::captures::Binding;
use crate::state::credit::Credit;
use crate::state::events::{Event, Overrun};
use crate::state::frame::{Frame, Tally};
use crate::state::ids::{Branch, Path, mix};
use crate::state::time::Time;
use crate::state::units::UnitIndex;
use crate::trigger::Flow;

impl Cx<'_> {
    /// Gives the hooks that run next a fresh budget of steps.
    pub(in crate::sim) fn begin_chain(&mut self) {
        let script = &mut self.scratch.script;
        script.chain_budget = CHAIN_STEPS_MAX.min(script.tick_budget);
    }

    /// Starts a chain that no cast is behind, such as a death or a command. The server numbers it,
    /// no client predicts it, and its rolls derive from its initiator and the tick.
    pub(in crate::sim) fn begin_event(&mut self, initiator: UnitIndex) -> Frame {
        self.begin_chain();
        self.state.events += 1;
        let unit = self.unit(initiator);
        let seed = derive_seed(unit.key as i32, self.state.tick as u32, 0);
        let path = Path {
            id: mix(u64::MAX, self.state.events),
            key: mix(unit.key, u64::from(seed as u32)),
        };
        Frame {
            foreign: true,
            ..Frame::new(Credit::new(unit.id, unit.team), path, self.now())
        }
    }

    /// The frame of a hook that no other hook sets off, such as a pulse. If its source is a player,
    /// it sees other units where that player does.
    #[inline]
    pub(in crate::sim) fn root_frame(&self, credit: Credit, path: Path, time: Time) -> Frame {
        let source = self.state.units.get(credit.source);
        let viewpoint = source.and_then(|unit| unit.viewpoint(self.state.tick));
        let mut frame = Frame::new(credit, path, time);
        frame.viewpoint = viewpoint;
        frame
    }

    /// Whether this world runs a hook in this frame. A client runs no other unit's hooks, except for
    /// before-hooks, which can change the player's own number.
    pub(in crate::sim) fn runs(&self, frame: &Frame) -> bool {
        !frame.foreign || self.mode.runs_foreign_steps() || frame.pending.is_some()
    }

    /// Runs a hook with only these `let` names in force.
    pub(in crate::sim) fn run_hook(&mut self, steps: &[Step], frame: &Frame, bindings: &[Binding]) {
        if !steps.is_empty() && self.runs(frame) {
            self.within_hook(frame, bindings, |cx| cx.run_list(steps, frame));
        }
    }

    /// Calls `body` with fresh registers, and with only these `let` names in force.
    pub(in crate::sim) fn within_hook<T>(
        &mut self,
        frame: &Frame,
        bindings: &[Binding],
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let script = &mut self.scratch.script;
        let inner = HookRegisters {
            lets_from: script.lets.len(),
            dealt: Some(frame.facts.tally()),
            dealing: Some(Tally::default()),
        };
        let outer = mem::replace(&mut script.hook, inner);
        script.lets.extend_from_slice(bindings);
        let result = body(self);
        self.scratch.script.lets.truncate(inner.lets_from);
        self.scratch.script.hook = outer;
        result
    }

    /// Calls `body` as if it were a step with no `let` names. It is for what only a server does, so
    /// the result is dropped.
    pub(in crate::sim) fn in_scope<T>(
        &mut self,
        frame: &Frame,
        body: impl FnOnce(&mut Self, &Scope<'_>) -> T,
    ) {
        let rng = Stream::new(frame.path.rng());
        self.within_hook(frame, &[], |cx| body(cx, &Scope::of(frame, &rng)));
    }

    /// Runs steps in order, until one stops the list or the chain runs out of budget.
    pub(super) fn run_list(&mut self, steps: &[Step], frame: &Frame) {
        let script = &self.scratch.script;
        let (lets, depth) = (script.lets.len(), script.call_stack.len());
        if depth == CHAIN_DEPTH_MAX {
            self.stop_chain();
        }
        self.trace(TraceEvent::List(frame));
        for (index, step) in steps.iter().enumerate() {
            self.trace(TraceEvent::Step(step));
            self.scratch
                .script
                .call_stack
                .push((frame.as_cause(), step.site));
            let path = frame.path.branch(Branch::Step, index as u64);
            let go_on = self.spend_steps(1) && self.run_step(step, frame, path) == Flow::Continue;
            self.scratch.script.call_stack.truncate(depth);
            if !go_on {
                break;
            }
        }
        self.trace(TraceEvent::End);
        self.scratch.script.lets.truncate(lets);
    }

    /// Takes steps from the chain's budget. Returns false once that has run out.
    #[inline]
    pub(in crate::sim) fn spend_steps(&mut self, steps: u32) -> bool {
        let script = &mut self.scratch.script;
        let enough = steps < script.chain_budget;
        if enough {
            script.chain_budget -= steps;
            script.tick_budget -= steps;
        } else {
            self.stop_chain();
        }
        enough
    }

    /// Ends the running chain, and reports that once.
    #[cold]
    fn stop_chain(&mut self) {
        let script = &mut self.scratch.script;
        let budget = mem::take(&mut script.chain_budget);
        if budget > 0 {
            script.tick_budget -= budget;
            let overrun = Overrun::new(self.rules, &script.call_stack);
            self.emit(Event::Overrun(overrun));
        }
    }
}
