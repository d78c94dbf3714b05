//! Names made with `let`, and the effects, objects and delays that carry them.

use std::collections::BTreeMap;

use super::scope::{BindingId, Holder, Scope};
use crate::content::diagnostics::report::Span;
use crate::rules::formula::Type;
use crate::rules::table::LetId;

/// One `let` step, as the formulas after it see it.
#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct Binding {
    pub id: LetId,
    /// `None` if its value has an error, which need not be repeated wherever it is read.
    pub found: Option<Type>,
    /// Why clients cannot know its value.
    pub unpredictable: Option<Unpredictable>,
    pub holder: Option<Holder>,
    /// Its value, if it is a parameter of a `run` that is given a constant.
    pub constant: Option<f64>,
}

/// Why a client cannot know a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::content) enum Unpredictable {
    SecretRoll,
    HostCondition,
    Cooldown,
    Applier,
}

/// A step, or a key such as `while_inside`, that makes a holder.
#[derive(Clone, Copy)]
pub(in crate::content) struct Creation {
    pub scope: Scope,
    pub span: Span,
}

/// Every `let` of a load. A scope is a linked list through this arena, so that it can be copied and
/// kept cheaply.
#[derive(Default)]
pub(in crate::content) struct Lets {
    bindings: Vec<(Box<str>, Binding, Option<BindingId>)>,
    /// For each name, the type that it was first given and whether any other `let` differs.
    types: BTreeMap<LetId, (Option<Type>, bool)>,
    pub creations: BTreeMap<Holder, Vec<Creation>>,
    /// The parameters of the `run` being compiled that stand for names, each with its name.
    pub aliases: Vec<(Box<str>, Box<str>)>,
}

impl Lets {
    pub fn bind(
        &mut self,
        scope: &mut Scope,
        name: &str,
        id: LetId,
        found: Option<Type>,
        unpredictable: Option<Unpredictable>,
    ) {
        let (first, varies) = self.types.entry(id).or_insert((found, false));
        *varies |= *first != found;
        let binding = Binding {
            id,
            found,
            unpredictable,
            holder: scope.holder,
            constant: None,
        };
        self.bindings.push((name.into(), binding, scope.lets));
        scope.lets = Some(BindingId(self.bindings.len() - 1));
    }

    /// Lets formulas fold the name that was bound last.
    pub fn set_constant(&mut self, value: f64) {
        if let Some((_, binding, _)) = self.bindings.last_mut() {
            binding.constant = Some(value);
        }
    }

    /// The name that a parameter stands for. Any other word stands for itself.
    pub fn alias<'n>(&'n self, word: &'n str) -> &'n str {
        let found = self
            .aliases
            .iter()
            .find(|(parameter, _)| **parameter == *word);
        found.map_or(word, |(_, name)| name)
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

    /// The scope in which the holder was first created, then that of its creator, and so on.
    pub fn creators(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        /// Ends the search in a cycle of holders that create only each other.
        const GENERATIONS: usize = 16;
        let creator = |scope: &Scope| Some(self.creations.get(&scope.holder?)?.first()?.scope);
        std::iter::successors(creator(&scope), creator).take(GENERATIONS)
    }

    pub fn find_in_creators(&self, scope: Scope, name: &str) -> Option<Binding> {
        self.creators(scope)
            .find_map(|scope| self.local(scope, name))
    }

    /// A name that the holder will capture from its creators. Whether each of them provides it, and
    /// with this type, is checked once all of them are known.
    pub fn inherited(&self, scope: Scope, name: &str, id: LetId) -> Option<Binding> {
        scope.holder?;
        let &(first, varies) = self.types.get(&id)?;
        let nearest = varies.then(|| self.find_in_creators(scope, name)).flatten();
        Some(Binding {
            id,
            found: nearest.map_or(first, |binding| binding.found),
            unpredictable: None,
            holder: None,
            constant: None,
        })
    }
}
