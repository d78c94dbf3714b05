//! Names made with `let`, and the effects, objects and delays that carry them.

use std::collections::BTreeMap;

use super::scope::Scope;
use crate::content::report::Span;
use crate::rules::formula::Type;
use crate::rules::table::{EffectTypeId, LetId, ObjectTypeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::content) enum Holder {
    Object(ObjectTypeId),
    Effect(EffectTypeId),
    Delay(u32),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct BindingId(usize);

#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct Binding {
    pub id: LetId,
    /// `None` if its value has an error, which need not be repeated wherever it is read.
    pub found: Option<Type>,
    /// Why clients cannot know its value.
    pub withheld: Option<Withheld>,
    pub holder: Option<Holder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::content) enum Withheld {
    SecretRoll,
    HostCondition,
    Cooldown,
}

/// A step, or a key such as `while_inside`, that makes a holder.
#[derive(Clone, Copy)]
pub(in crate::content) struct Creation {
    pub scope: Scope,
    pub span: Span,
}

/// Scopes are linked lists through one arena, so that a creation can keep its own at no cost.
#[derive(Default)]
pub(in crate::content) struct Lets {
    bindings: Vec<(Box<str>, Binding, Option<BindingId>)>,
    /// For each name, the type that it was first given and whether any other `let` differs.
    types: BTreeMap<LetId, (Option<Type>, bool)>,
    pub creations: BTreeMap<Holder, Vec<Creation>>,
}

impl Lets {
    pub fn bind(
        &mut self,
        scope: &mut Scope,
        name: &str,
        id: LetId,
        found: Option<Type>,
        withheld: Option<Withheld>,
    ) {
        let (first, varies) = self.types.entry(id).or_insert((found, false));
        *varies |= *first != found;
        let binding = Binding {
            id,
            found,
            withheld,
            holder: scope.holder,
        };
        self.bindings.push((name.into(), binding, scope.lets));
        scope.lets = Some(BindingId(self.bindings.len() - 1));
    }

    /// The names written above in the same hook, innermost first.
    pub fn visible(&self, scope: Scope) -> impl Iterator<Item = (&str, Binding)> {
        let at = |id: Option<BindingId>| id.map(|id| &self.bindings[id.0]);
        std::iter::successors(at(scope.lets), move |(.., outer)| at(*outer))
            .map(|(name, binding, _)| (&**name, *binding))
    }

    pub fn local(&self, scope: Scope, name: &str) -> Option<Binding> {
        self.visible(scope)
            .find(|(bound, _)| *bound == name)
            .map(|(_, binding)| binding)
    }

    /// A name as the holder's first creator has it, or that one's first creator, and so on.
    pub fn handed_down(&self, scope: Scope, name: &str) -> Option<Binding> {
        /// Ends the search in a ring of holders that only make each other.
        const GENERATIONS: usize = 16;
        let creator = |scope: &Scope| Some(self.creations.get(&scope.holder?)?.first()?.scope);
        let creators = std::iter::successors(creator(&scope), creator);
        creators
            .take(GENERATIONS)
            .find_map(|scope| self.local(scope, name))
    }

    /// A name that the holder's creators must provide. That each of them does, and with this type,
    /// is checked once all of them are known.
    pub fn inherited(&self, scope: Scope, name: &str, id: LetId) -> Option<Binding> {
        scope.holder?;
        let &(first, varies) = self.types.get(&id)?;
        let nearest = varies.then(|| self.handed_down(scope, name)).flatten();
        Some(Binding {
            id,
            found: nearest.map_or(first, |binding| binding.found),
            withheld: None,
            holder: None,
        })
    }
}
