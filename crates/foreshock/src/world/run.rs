//! Runs hooks: each step is a [`Trigger`](crate::trigger::Trigger) executed on an [`EventData`].

use std::mem;

use super::cx::{Cx, HookState};
use super::events::{Event, Overrun};
use super::frame::{Binding, Frame, Scope, Selected};
use super::ids::{Path, Turn, UnitId};
use super::probe::Note;
use crate::event::{Chain, EventData, Payload, Stream};
use crate::limits::{CHAIN_DEPTH_MAX, CHAIN_STEPS_MAX};
use crate::rng::DeterministicRng;
use crate::rules::formula::{Fact, Formula, Role};
use crate::rules::step::{Selection, Step, Verb};
use crate::trigger::{Action, Condition, Flow, Host, Selector};

type StepEvent<'a> = EventData<'a, UnitId, Selected>;

/// The payload that tells a step's parts which step they are.
struct Position {
    path: Path,
    recipient: Option<Role>,
}

impl Payload for Position {}

impl Cx<'_> {
    pub fn begin_chain(&mut self) {
        self.scratch.chain.budget = CHAIN_STEPS_MAX.min(self.scratch.tick_budget);
    }

    /// Whether this world runs a hook in this frame. A client runs no one else's, except that it
    /// looks into their before-hooks.
    pub fn runs(&self, frame: &Frame) -> bool {
        !frame.foreign || self.predicting.is_none() || frame.pending.is_some()
    }

    pub fn run_hook(
        &mut self,
        steps: &[Step],
        frame: &Frame,
        bindings: impl IntoIterator<Item = Binding>,
    ) {
        if !steps.is_empty() && self.runs(frame) {
            self.within_hook(frame, bindings, |cx| cx.run_list(steps, frame));
        }
    }

    /// Calls `body` with only these `let` names in force.
    pub fn within_hook<T>(
        &mut self,
        frame: &Frame,
        bindings: impl IntoIterator<Item = Binding>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let chain = &mut self.scratch.chain;
        let inner = HookState {
            lets_from: chain.lets.len(),
            dealt: Some(frame.facts[Fact::Dealt]),
            dealing: Some(0.0),
        };
        let outer = mem::replace(&mut chain.hook, inner);
        chain.lets.extend(bindings);
        let result = body(self);
        self.scratch.chain.lets.truncate(inner.lets_from);
        self.scratch.chain.hook = outer;
        result
    }

    pub fn run_list(&mut self, steps: &[Step], frame: &Frame) {
        let chain = &mut self.scratch.chain;
        let (lets, depth) = (chain.lets.len(), chain.trail.len());
        if depth == CHAIN_DEPTH_MAX {
            self.spend(u32::MAX);
        }
        self.note(Note::List(frame));
        for (index, step) in steps.iter().enumerate() {
            self.note(Note::Step(step));
            self.scratch.chain.trail.push((frame.marks(), step.site));
            let path = frame.path.turn(Turn::Step, index as u64);
            let go_on = self.spend(1) && self.run_step(step, frame, path) == Flow::Continue;
            self.scratch.chain.trail.truncate(depth);
            if !go_on {
                break;
            }
        }
        self.note(Note::End);
        self.scratch.chain.lets.truncate(lets);
    }

    fn run_step(&mut self, step: &Step, frame: &Frame, path: Path) -> Flow {
        let position = Position {
            path,
            recipient: step.recipient,
        };
        self.scratch.chain.met = Some(true);
        let chain = Chain::from_key(path.key);
        let rng = Stream::new(path.rng());
        let mut event = EventData::new(&chain, frame.credit.source);
        event.set_rng(Some(&rng));
        event.add(&position);
        event.add(frame);
        if !matches!(step.verb(), Some(Verb::Damage(_))) {
            return step.trigger.execute(self, &mut event);
        }
        // `dealt` is the whole step's, over all of its targets and its `else`.
        let outer = self.scratch.chain.hook.dealing.replace(0.0);
        let flow = step.trigger.execute(self, &mut event);
        let hook = &mut self.scratch.chain.hook;
        hook.dealt = hook.dealing;
        hook.dealing = outer.zip(hook.dealt).map(|(outer, dealt)| outer + dealt);
        flow
    }

    /// Takes from the chain's budget. False once it has run out, which is reported once.
    #[inline]
    pub fn spend(&mut self, steps: u32) -> bool {
        let enough = steps < self.scratch.chain.budget;
        if enough {
            self.scratch.chain.budget -= steps;
            self.scratch.tick_budget -= steps;
        } else {
            self.stop_chain();
        }
        enough
    }

    #[cold]
    fn stop_chain(&mut self) {
        let scratch = &mut *self.scratch;
        let budget = scratch.chain.budget;
        if budget > 0 {
            scratch.chain.budget = 0;
            scratch.tick_budget -= budget;
            let overrun = Overrun::new(self.rules, &scratch.chain.trail);
            scratch.events.push(Event::Overrun(overrun));
        }
    }
}

impl Step {
    pub fn verb(&self) -> Option<&Verb> {
        self.trigger.met().first().map(|node| &node.action)
    }
}

#[inline]
fn position<'a>(event: &StepEvent<'a>) -> &'a Position {
    event.get().expect("run_step adds a position")
}

#[inline]
fn scope<'a>(event: &StepEvent<'a>) -> Scope<'a> {
    let (path, selected) = (position(event).path, event.target());
    Scope {
        frame: event.get().expect("run_step adds a frame"),
        path: selected.map_or(path, |found| found.path(path)),
        selected,
        rng: event.rng(),
    }
}

impl Selected {
    /// By the unit and not by its place in the selection, so that a mispredicted target moves no
    /// other's id or roll.
    fn path(&self, step: Path) -> Path {
        let target = u64::from(self.ray) << 32 | u64::from(self.unit.to_bits());
        step.turn(Turn::Ray, target)
    }
}

impl Host for Cx<'_> {
    type Unit = UnitId;
    type Target = Selected;

    fn target_stack(&mut self) -> &mut Vec<Selected> {
        &mut self.scratch.targets
    }

    fn fork_rng(&mut self, parent: &StepEvent<'_>, target: Selected) -> Option<DeterministicRng> {
        Some(target.path(position(parent).path).rng())
    }
}

impl<'w> Selector<Cx<'w>> for Selection {
    fn select(&self, cx: &mut Cx<'w>, event: &StepEvent<'_>) {
        let before = cx.scratch.targets.len();
        let picks = || {
            event
                .independent_rng(crate::event::Salt::RANDOM_PICK)
                .next_u32()
        };
        if cx.select(self, &scope(event), picks).is_none() {
            cx.scratch.targets.truncate(before);
            cx.scratch.chain.hook.dealing = None;
        }
    }
}

impl<'w> Condition<Cx<'w>> for Formula {
    fn test(&self, cx: &mut Cx<'w>, event: &StepEvent<'_>) -> bool {
        let holds = cx.read().holds(self, &scope(event));
        cx.scratch.chain.met = holds;
        holds.unwrap_or(true)
    }
}

impl<'w> Action<Cx<'w>> for Verb {
    fn run(&self, cx: &mut Cx<'w>, event: &mut StepEvent<'_>) -> Flow {
        let scope = scope(event);
        let met = cx.scratch.chain.met;
        if scope.selected.is_some() && !cx.spend(1) {
            return Flow::Stop;
        }
        // `to` as a role belongs to the verb, not to its `else`.
        let recipient = position(event).recipient.filter(|_| met == Some(true));
        cx.note(Note::Verb(self, &scope));
        let done = met.and_then(|_| cx.perform(self, recipient, &scope));
        cx.note(Note::End);
        cx.scratch.chain.met = Some(true);
        done.unwrap_or_else(|| {
            cx.skip(self);
            Flow::Continue
        })
    }
}

impl Cx<'_> {
    /// Leaves a step to the server, and marks what it would have worked out as unknown.
    fn skip(&mut self, verb: &Verb) {
        let chain = &mut self.scratch.chain;
        match verb {
            Verb::Let(name, _) => chain.lets.push(Binding::new(*name, None)),
            Verb::Damage(_) => chain.hook.dealing = None,
            _ => {}
        }
    }
}
