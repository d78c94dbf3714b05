use core::any::Any;
use core::ops::ControlFlow;

use crate::event::{EventData, Stream, Targetable};
use crate::rng::DeterministicRng;

/// The world that triggers run in.
pub trait Host {
    /// Names whoever can cause an event.
    type Unit: Copy;
    /// Names whatever a selector can pick.
    type Target: Targetable<Self::Unit>;

    /// Scratch space for selected targets: the same `Vec` on every call.
    ///
    /// Nested triggers pile their selections on it and take them off again, so it stops allocating
    /// once it has grown to fit the deepest.
    fn target_stack(&mut self) -> &mut Vec<Self::Target>;

    /// A generator for the fork of `parent` that is about to visit `target`.
    ///
    /// By default there is none, and targets take turns on the parent's stream. With one each, a
    /// target that only one peer selected does not shift the rolls of the rest.
    fn fork_rng(
        &mut self,
        parent: &EventOf<'_, Self>,
        target: Self::Target,
    ) -> Option<DeterministicRng> {
        let _ = (parent, target);
        None
    }
}

/// The [`EventData`] of the host `W`.
pub type EventOf<'a, W> = EventData<'a, <W as Host>::Unit, <W as Host>::Target>;

/// Picks targets.
pub trait Selector<W: Host> {
    /// Pushes the targets on [`Host::target_stack`], in the order to visit them.
    ///
    /// What is already there belongs to outer triggers and must stay as it is.
    fn select(&self, world: &mut W, event: &EventOf<'_, W>);
}

/// Asks a question about an event. It is [`Any`] so that a condition filter can inspect it.
pub trait Condition<W: Host>: Any {
    /// Whether the answer is yes.
    fn test(&self, world: &mut W, event: &EventOf<'_, W>) -> bool;

    /// The answer, or `None` if this peer cannot know it, as a client cannot know a secret roll.
    ///
    /// A trigger whose conditions are undecided runs neither list, and calls [`Action::skip`]
    /// instead. By default every condition is decided, by [`test`](Self::test).
    #[inline]
    fn decide(&self, world: &mut W, event: &EventOf<'_, W>) -> Option<bool> {
        Some(self.test(world, event))
    }
}

/// Changes the world. It may execute further triggers; bounding that recursion is up to the host.
pub trait Action<W: Host> {
    /// Acts, and says whether the rest of its list should run.
    fn run(&self, world: &mut W, event: &mut EventOf<'_, W>) -> Flow;

    /// Is called on the actions of both lists when their conditions are
    /// [undecided](Condition::decide), so that a host can mark what they would have changed as
    /// unknown. By default it does nothing.
    fn skip(&self, world: &mut W, event: &EventOf<'_, W>) {
        let _ = (world, event);
    }
}

/// Whether a list of actions goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Run the next action.
    Continue,
    /// An action failed, and those after it depend on it.
    Stop,
}

/// Visits a fork of `event` for each target of `selector`, until a visit breaks.
#[inline]
pub(super) fn for_each_fork<W: Host>(
    selector: &impl Selector<W>,
    world: &mut W,
    event: &EventOf<'_, W>,
    mut visit: impl FnMut(&mut W, &mut EventOf<'_, W>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let start = world.target_stack().len();
    selector.select(world, event);
    let end = world.target_stack().len();
    let outcome = (start..end).try_for_each(|index| {
        let target = world.target_stack()[index];
        let own_rng = world.fork_rng(event, target).map(Stream::new);
        let mut fork = event.fork(Some(target));
        if own_rng.is_some() {
            fork.set_rng(own_rng.as_ref());
        }
        visit(world, &mut fork)
    });
    world.target_stack().truncate(start);
    outcome
}

/// Calls `run` on `event` itself or, given a selector, on a fork for every target.
///
/// One target's [`Flow::Stop`] is reported, but does not cost the others their turn.
#[inline]
pub(super) fn fan_out<W: Host>(
    selector: Option<&impl Selector<W>>,
    world: &mut W,
    event: &mut EventOf<'_, W>,
    run: impl Fn(&mut W, &mut EventOf<'_, W>) -> Flow,
) -> Flow {
    let Some(selector) = selector else {
        return run(world, event);
    };
    let mut flow = Flow::Continue;
    let _ = for_each_fork(selector, world, event, |world, fork| {
        if run(world, fork) == Flow::Stop {
            flow = Flow::Stop;
        }
        ControlFlow::Continue(())
    });
    flow
}
