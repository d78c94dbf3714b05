//! What the engine lends to a hook while that hook runs.

use foreshock::event::Stream;
use foreshock::{Call, Relevance, UnitId, View};

use crate::deed::DeedSink;
use crate::mover::Mover;
use crate::status::{Error, Result};

/// A running hook's arguments. Trait objects hide the engine's lifetimes, so that the context has
/// only one to erase.
pub(crate) enum HookScope<'a> {
    Action(&'a dyn HookCall, &'a mut dyn DeedSink),
    Condition(&'a dyn HookCall),
    Selector(&'a dyn HookCall, &'a mut Vec<UnitId>),
    Mover(&'a mut dyn Mover),
    Relevance(&'a mut dyn HookRelevance),
}

impl HookScope<'_> {
    pub fn view(&self) -> Result<View<'_>> {
        match self {
            Self::Mover(mover) => Ok(mover.motion().view()),
            Self::Relevance(relevance) => Ok(relevance.view()),
            _ => Ok(self.call()?.view()),
        }
    }

    pub fn call(&self) -> Result<&dyn HookCall> {
        match self {
            Self::Action(call, _) | Self::Condition(call) | Self::Selector(call, _) => Ok(*call),
            Self::Mover(_) | Self::Relevance(_) => {
                Err(Error::wrong_handle("an action, condition or selector"))
            }
        }
    }
}

/// A [`Call`] without its lifetime.
pub(crate) trait HookCall {
    fn view(&self) -> View<'_>;
    fn rng(&self) -> &Stream;
}

impl HookCall for Call<'_> {
    fn view(&self) -> View<'_> {
        self.view()
    }

    fn rng(&self) -> &Stream {
        self.rng()
    }
}

/// A [`Relevance`] without its lifetime.
pub(crate) trait HookRelevance {
    fn view(&self) -> View<'_>;
    fn set(&mut self, unit: UnitId, is_shown: bool);
}

impl HookRelevance for Relevance<'_> {
    fn view(&self) -> View<'_> {
        self.view()
    }

    fn set(&mut self, unit: UnitId, is_shown: bool) {
        if is_shown {
            self.show(unit);
        } else {
            self.hide(unit);
        }
    }
}
