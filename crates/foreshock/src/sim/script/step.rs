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
use crate::state::frame::{Frame, Tally};
use crate::state::ids::{Path, UnitId};
use crate::state::mode::Unpredictable;
use crate::trigger::{Action, Condition, EventOf, Flow, Host, Selector};

/// The trigger's host: the world, and where in its hook the step is.
struct StepRun<'a, 'w> {
    cx: &'a mut Cx<'w>,
    step: &'a Step,
    frame: &'a Frame,
    path: Path,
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
        let mut execute = |cx: &mut Self| {
            step.trigger.execute(
                &mut StepRun {
                    cx,
                    step,
                    frame,
                    path,
                },
                &mut event,
            )
        };
        if !matches!(step.verb(), Some(Verb::Damage(_))) {
            return execute(self);
        }
        // The tally is the whole step's, over all of its targets and its `else`.
        let outer = self.scratch.script.hook.dealing.replace(Tally::default());
        let flow = execute(self);
        let hook = &mut self.scratch.script.hook;
        hook.dealt = hook.dealing;
        hook.dealing = outer
            .zip(hook.dealt)
            .map(|(outer, dealt)| outer.plus(dealt));
        flow
    }

    /// Marks what a verb would have worked out as unknown, when it is left to the server.
    fn mark_unknown(&mut self, verb: &Verb) {
        let deals = |step: &Step| step.verbs().any(|it| matches!(it, Verb::Damage(_)));
        let script = &mut self.scratch.script;
        match verb {
            Verb::Let(name, _) => script.lets.push(Binding::new(*name, None)),
            Verb::Damage(_) => script.hook.dealing = None,
            Verb::Do(steps) if steps.iter().any(deals) => script.hook.dealt = None,
            _ => {}
        }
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
        if run
            .cx
            .select(self, run.step.damages_target(), &scope, shuffle)
            .is_err()
        {
            run.target_stack().truncate(before);
            run.step.verbs().for_each(|verb| run.cx.mark_unknown(verb));
        }
        let selected = &mut run.target_stack()[before..];
        // Overkill must not change what the living take, but counts as its player saw it.
        let units = selected.iter().filter(|it| it.struck.is_none());
        let counts = [
            units.clone().filter(|it| !it.overkill).count(),
            units.count(),
        ];
        let found = counts.map(|count| count.try_into().unwrap_or(u16::MAX));
        selected
            .iter_mut()
            .for_each(|it| it.found = found[usize::from(it.overkill)]);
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
        // The condition of a push is part of measuring it, unless it also decides an `else`.
        let only_pushes = matches!(run.step.verb(), Some(Verb::Push { .. }))
            && run.step.trigger.not_met().is_empty();
        let (scope, present) = (
            run.scope(event),
            only_pushes.then(|| run.frame.in_the_present()),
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

    fn skip(&self, run: &mut StepRun<'a, 'w>, _: &EventOf<'_, StepRun<'a, 'w>>) {
        run.cx.mark_unknown(&self.verb);
    }
}
