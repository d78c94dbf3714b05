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

impl<S, C> ConditionNode<S, C> {
    /// Tests the node, under the event's filter. An absent node objects to nothing, so it holds.
    ///
    /// A selector with conditions of its own calls this on a fork for each candidate.
    #[inline]
    pub fn holds<W: Host>(&self, world: &mut W, event: &EventOf<'_, W>) -> bool
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        !self.gives(false, world, event)
    }

    /// Whether the node is present and comes out as `answer`.
    #[inline]
    fn gives<W: Host>(&self, answer: bool, world: &mut W, event: &EventOf<'_, W>) -> bool
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        if event.condition_filter().is_some_and(|f| self.is_absent(f)) {
            return false;
        }
        match self {
            Self::Is(condition) => condition.test(world, event) == answer,
            _ => self.evaluate(world, event) == answer,
        }
    }

    /// The value of a node that is present.
    fn evaluate<W: Host>(&self, world: &mut W, event: &EventOf<'_, W>) -> bool
    where
        S: Selector<W>,
        C: Condition<W>,
    {
        let mut some_target_gives = |answer, selector: &S, node: &Self| {
            for_each_fork(selector, world, event, |world, fork| {
                if node.evaluate(world, fork) == answer {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            })
            .is_break()
        };
        match self {
            Self::Is(condition) => condition.test(world, event),
            Self::All(nodes) => !nodes.iter().any(|node| node.gives(false, world, event)),
            Self::Any(nodes) => nodes.iter().any(|node| node.gives(true, world, event)),
            Self::Not(node) => !node.evaluate(world, event),
            Self::ForAll(selector, node) => !some_target_gives(false, selector, node),
            Self::ForAny(selector, node) => some_target_gives(true, selector, node),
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
