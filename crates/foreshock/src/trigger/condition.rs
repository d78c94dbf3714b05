use core::any::Any;
use core::ops::ControlFlow;

use super::host::{Condition, EventOf, Host, Selector, for_each_fork};
use crate::event::ConditionFilter;

/// The game's conditions `C`, combined by logic and by selectors `S`.
///
/// A condition that the event's filter refuses is absent: neither true nor false. So is a node whose
/// conditions are all absent.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ConditionNode<S, C> {
    /// One condition.
    Is(C),
    /// Every node holds. True of an empty list; stops at the first that fails.
    All(Vec<Self>),
    /// Some node holds. False of an empty list; stops at the first that holds.
    Any(Vec<Self>),
    /// The node fails.
    Not(Box<Self>),
    /// The node holds for every selected target. True if there is none.
    ForAll(S, Box<Self>),
    /// The node holds for some selected target. False if there is none.
    ForAny(S, Box<Self>),
}

impl<S, C> From<C> for ConditionNode<S, C> {
    fn from(condition: C) -> Self {
        Self::Is(condition)
    }
}

/// Folds answers until one of them is `decisive`. Failing that, one that is undecided leaves the
/// whole undecided.
#[inline]
fn combine(
    decisive: bool,
    so_far: Option<bool>,
    next: Option<bool>,
) -> ControlFlow<(), Option<bool>> {
    match next {
        Some(answer) if answer == decisive => ControlFlow::Break(()),
        _ => ControlFlow::Continue(so_far.and(next)),
    }
}

impl<S, C> ConditionNode<S, C> {
    /// Tests the node, under the event's filter. An absent node objects to nothing, so it holds. One
    /// that is [undecided](Condition::decide) does not.
    ///
    /// A selector with conditions of its own calls this on a fork for each candidate.
    #[inline]
    pub fn holds<W: Host>(&self, world: &mut W, event: &EventOf<'_, W>) -> bool
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        self.decide_or(true, world, event) == Some(true)
    }

    /// Whether all of the nodes hold, or `None` if that is undecided.
    #[inline]
    pub(super) fn decide_all<W: Host>(
        nodes: &[Self],
        world: &mut W,
        event: &EventOf<'_, W>,
    ) -> Option<bool>
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        Self::decide_list(false, nodes, world, event)
    }

    /// A list gives `decisive` if any node does: false for "all", and true for "any".
    #[inline]
    fn decide_list<W: Host>(
        decisive: bool,
        nodes: &[Self],
        world: &mut W,
        event: &EventOf<'_, W>,
    ) -> Option<bool>
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        let fold = |so_far, node: &Self| {
            combine(decisive, so_far, node.decide_or(!decisive, world, event))
        };
        let folded = nodes.iter().try_fold(Some(!decisive), fold);
        folded.continue_value().unwrap_or(Some(decisive))
    }

    /// The node's answer, or `if_absent`.
    #[inline]
    fn decide_or<W: Host>(
        &self,
        if_absent: bool,
        world: &mut W,
        event: &EventOf<'_, W>,
    ) -> Option<bool>
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        if event.condition_filter().is_some_and(|f| self.is_absent(f)) {
            return Some(if_absent);
        }
        match self {
            Self::Is(condition) => condition.decide(world, event),
            _ => self.evaluate(world, event),
        }
    }

    /// The answer of a node that is present.
    fn evaluate<W: Host>(&self, world: &mut W, event: &EventOf<'_, W>) -> Option<bool>
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        let mut over_targets = |decisive: bool, selector: &S, node: &Self| {
            let mut so_far = Some(!decisive);
            let flow = for_each_fork(selector, world, event, |world, fork| {
                so_far = combine(decisive, so_far, node.evaluate(world, fork))?;
                ControlFlow::Continue(())
            });
            if flow.is_break() {
                Some(decisive)
            } else {
                so_far
            }
        };
        match self {
            Self::Is(condition) => condition.decide(world, event),
            Self::All(nodes) => Self::decide_list(false, nodes, world, event),
            Self::Any(nodes) => Self::decide_list(true, nodes, world, event),
            Self::Not(node) => node.evaluate(world, event).map(|answer| !answer),
            Self::ForAll(selector, node) => over_targets(false, selector, node),
            Self::ForAny(selector, node) => over_targets(true, selector, node),
        }
    }

    fn is_absent(&self, filter: ConditionFilter<'_>) -> bool
    where
        C: Any,
    {
        match self {
            Self::Is(condition) => !filter(condition),
            Self::All(nodes) | Self::Any(nodes) => {
                !nodes.is_empty() && nodes.iter().all(|node| node.is_absent(filter))
            }
            Self::Not(node) | Self::ForAll(_, node) | Self::ForAny(_, node) => {
                node.is_absent(filter)
            }
        }
    }
}
