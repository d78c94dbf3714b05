//! Runs one step, which is a [`Trigger`](crate::trigger::Trigger): `to` is its selector, `if` its
//! condition, and the verb and `else` its two lists of actions.

use crate::event::{Chain, EventData, Salt, Stream};
use crate::query::scope::{Scope, Selected};
use crate::query::trace::TraceEvent;
use crate::rng::DeterministicRng;
use crate::rules::formula::Formula;
use crate::rules::step::{Instruction, Selection, Step, Verb};
use crate::sim::cx::Cx;
use crate::state::captures::Binding;
use crate::state::frame::Frame;
use crate::state::ids::{Path, UnitId};
use crate::state::mode::Unpredictable;
use crate::trigger::{Action, Condition, EventOf, Flow, Host, Selector};

/// The trigger's host: the world, and where in its hook the step is.
struct StepRun<'a, 'w> {
    cx: &'a mut Cx<'w>,
    frame: &'a Frame,
    path: Path,
    /// Whether the step is a push with no `else`, whose condition is part of measuring the push.
    only_pushes: bool,
}

impl Cx<'_> {
    pub(super) fn run_step(&mut self, step: &Step, frame: &Frame, path: Path) -> Flow {
        let (chain, rng) = (Chain::from_key(path.key), Stream::new(path.rng()));
        let mut event = EventData::new(&chain, frame.credit.source).with_rng(&rng);
        let mut in_server_time;
        let frame = if step.trigger.selector().is_some_and(|it| !it.rewind) {
            in_server_time = *frame;
            in_server_time.use_server_time();
            &in_server_time
        } else {
            frame
        };
        let only_pushes =
            matches!(step.verb(), Some(Verb::Push { .. })) && step.trigger.not_met().is_empty();
        let mut execute = |cx: &mut Self| {
            step.trigger.execute(
                &mut StepRun {
                    cx,
                    frame,
                    path,
                    only_pushes,
                },
                &mut event,
            )
        };
        if !matches!(step.verb(), Some(Verb::Damage(_))) {
            return execute(self);
        }
        // `dealt` is the whole step's, over all of its targets and its `else`.
        let outer = self.scratch.script.hook.dealing.replace(0.0);
        let flow = execute(self);
        let hook = &mut self.scratch.script.hook;
        hook.dealt = hook.dealing;
        hook.dealing = outer.zip(hook.dealt).map(|(outer, dealt)| outer + dealt);
        flow
    }
}

impl<'a> StepRun<'a, '_> {
    #[inline]
    fn scope<'e>(&self, event: &EventOf<'e, Self>) -> Scope<'e>
    where
        'a: 'e,
    {
        let selected = event.target();
        Scope {
            frame: self.frame,
            path: selected.map_or(self.path, |found| found.path(self.path)),
            selected,
            rng: event.rng(),
        }
    }
}

impl Host for StepRun<'_, '_> {
    type Unit = UnitId;
    type Target = Selected;

    fn target_stack(&mut self) -> &mut Vec<Selected> {
        &mut self.cx.scratch.script.targets
    }

    fn fork_rng(&mut self, _: &EventOf<'_, Self>, target: Selected) -> Option<DeterministicRng> {
        Some(target.path(self.path).rng())
    }
}

impl<'a, 'w> Selector<StepRun<'a, 'w>> for Selection {
    fn select(&self, run: &mut StepRun<'a, 'w>, event: &EventOf<'_, StepRun<'a, 'w>>) {
        let (scope, before) = (run.scope(event), run.target_stack().len());
        let shuffle = || event.independent_rng(Salt::RANDOM_PICK).next_u32();
        if run.cx.select(self, &scope, shuffle).is_err() {
            run.target_stack().truncate(before);
            run.cx.scratch.script.hook.dealing = None;
        }
    }
}

impl<'a, 'w> Condition<StepRun<'a, 'w>> for Formula {
    fn test(&self, run: &mut StepRun<'a, 'w>, event: &EventOf<'_, StepRun<'a, 'w>>) -> bool {
        self.decide(run, event) == Some(true)
    }

    fn decide(
        &self,
        run: &mut StepRun<'a, 'w>,
        event: &EventOf<'_, StepRun<'a, 'w>>,
    ) -> Option<bool> {
        let (scope, present) = (
            run.scope(event),
            run.only_pushes.then(|| run.frame.in_the_present()),
        );
        let frame = present
            .as_ref()
            .filter(|_| !scope.is_viewer(scope.target()));
        run.cx
            .read()
            .holds(
                self,
                &Scope {
                    frame: frame.unwrap_or(scope.frame),
                    ..scope
                },
            )
            .ok()
    }
}

impl<'a, 'w> Action<StepRun<'a, 'w>> for Instruction {
    fn run(&self, run: &mut StepRun<'a, 'w>, event: &mut EventOf<'_, StepRun<'a, 'w>>) -> Flow {
        let scope = run.scope(event);
        if scope.selected.is_some() && !run.cx.spend_steps(1) {
            return Flow::Stop;
        }
        run.cx.trace(TraceEvent::Verb(&self.verb, &scope));
        let flow = run.cx.perform(self, &scope);
        run.cx.trace(TraceEvent::End);
        flow.unwrap_or_else(|Unpredictable| {
            self.skip(run, event);
            Flow::Continue
        })
    }

    /// Leaves the step to the server, and marks what it would have worked out as unknown.
    fn skip(&self, run: &mut StepRun<'a, 'w>, _: &EventOf<'_, StepRun<'a, 'w>>) {
        let script = &mut run.cx.scratch.script;
        match self.verb {
            Verb::Let(name, _) => script.lets.push(Binding::new(name, None)),
            Verb::Damage(_) => script.hook.dealing = None,
            _ => {}
        }
    }
}
