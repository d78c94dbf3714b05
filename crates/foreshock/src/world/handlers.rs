//! A game's actions, conditions and selectors, registered by name.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use crate::query::hooks::{Call, Deeds, Hooks};
use crate::query::motion::Motion;
use crate::query::relevance::Relevance;
use crate::rules::Rules;
use crate::rules::defs::HostKind;
use crate::space::{MovingScenery, Scenery};
use crate::state::ids::UnitId;

type Action<G> = Box<dyn Fn(&mut G, &Call<'_>, &mut Deeds<'_>) + Send + Sync>;

type Condition<G> = Box<dyn Fn(&G, &Call<'_>) -> bool + Send + Sync>;

type Selector<G> = Box<dyn Fn(&G, &Call<'_>, &mut Vec<UnitId>) + Send + Sync>;

enum Handler<G> {
    Action(Action<G>),
    Condition(Condition<G>),
    Selector(Selector<G>),
}

/// Functions for the names in a pack's `[host]` table, over a game's own state `G`.
///
/// Each is registered with the names of its values, and receives them as a tuple of [`Argument`]s
/// in that order. A name registered again replaces the first.
///
/// ```
/// use foreshock::{Handlers, Hooks, Rules, Settings, World};
///
/// struct Game { gold: u32 }
/// impl Hooks for Game {}
///
/// let handlers = Handlers::<Game>::new()
///     .action("loot", ["gold"], |game, (gold,): (u32,), _call, _deeds| game.gold += gold);
///
/// let rules = Rules::from_toml(r#"host.actions = [{ name = "loot", with = ["gold"] }]"#)?;
/// handlers.check(&rules)?;
///
/// let mut world = World::new(rules.into(), Settings::seeded(1))?;
/// let mut game = Game { gold: 0 };
/// world.step(&mut handlers.with(&mut game));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Handlers<G> {
    by_name: BTreeMap<&'static str, (Vec<&'static str>, Handler<G>)>,
}

impl<G> Handlers<G> {
    /// An empty set of handlers.
    pub fn new() -> Self {
        let by_name = BTreeMap::new();
        Self { by_name }
    }

    /// Registers what a `call` step runs. See [`Hooks::action`].
    pub fn action<A: Arguments<N>, const N: usize>(
        self,
        name: &'static str,
        with: [&'static str; N],
        run: impl Fn(&mut G, A, &Call<'_>, &mut Deeds<'_>) + Send + Sync + 'static,
    ) -> Self {
        let run: Action<G> =
            Box::new(move |game, call, deeds| run(game, read(call, with), call, deeds));
        self.add(name, &with, Handler::Action(run))
    }

    /// Registers a function that formulas can ask. See [`Hooks::condition`].
    pub fn condition<A: Arguments<N>, const N: usize>(
        self,
        name: &'static str,
        with: [&'static str; N],
        test: impl Fn(&G, A, &Call<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        let test: Condition<G> = Box::new(move |game, call| test(game, read(call, with), call));
        self.add(name, &with, Handler::Condition(test))
    }

    /// Registers a way to find a step's targets. See [`Hooks::select`].
    pub fn selector<A: Arguments<N>, const N: usize>(
        self,
        name: &'static str,
        with: [&'static str; N],
        find: impl Fn(&G, A, &Call<'_>, &mut Vec<UnitId>) + Send + Sync + 'static,
    ) -> Self {
        let find: Selector<G> =
            Box::new(move |game, call, found| find(game, read(call, with), call, found));
        self.add(name, &with, Handler::Selector(find))
    }

    fn add(mut self, name: &'static str, with: &[&'static str], handler: Handler<G>) -> Self {
        self.by_name.insert(name, (with.to_vec(), handler));
        self
    }

    /// Whether every action, condition and selector in `[host]` has a handler of its kind that
    /// takes the same values. Call it whenever content is loaded. Spare handlers do no harm.
    pub fn check(&self, rules: &Rules) -> Result<(), HandlersError> {
        check(rules, false, |kind, name| self.values_of(kind, name))
    }

    /// Like [`check`](Self::check), for a client: it needs only the `predictable` ones.
    pub fn check_predictable(&self, rules: &Rules) -> Result<(), HandlersError> {
        check(rules, true, |kind, name| self.values_of(kind, name))
    }

    fn values_of(&self, kind: &str, name: &str) -> Option<&[&'static str]> {
        match (kind, self.by_name.get(name)?) {
            ("action", (with, Handler::Action(_)))
            | ("condition", (with, Handler::Condition(_)))
            | ("selector", (with, Handler::Selector(_))) => Some(with),
            _ => None,
        }
    }

    /// The hooks for one step. Scenery, movement and any name without a handler go to `game`.
    pub fn with<'a>(&'a self, game: &'a mut G) -> impl Hooks + 'a
    where
        G: Hooks,
    {
        Bound(self, game)
    }

    fn get(&self, call: &Call<'_>) -> Option<&Handler<G>> {
        self.by_name.get(call.name()).map(|(_, handler)| handler)
    }
}

#[cfg(feature = "unstable")]
impl Rules {
    /// [`Handlers::check`] for an adapter that keeps its own. `values_of` is asked for an `"action"`,
    /// `"condition"` or `"selector"` by name, and gives the values that its handler takes.
    pub fn check_handlers<'a>(
        &self,
        only_predictable: bool,
        values_of: impl Fn(&str, &str) -> Option<&'a [&'a str]>,
    ) -> Result<(), HandlersError> {
        check(self, only_predictable, values_of)
    }
}

fn check<'a>(
    rules: &Rules,
    only_predictable: bool,
    values_of: impl Fn(&str, &str) -> Option<&'a [&'a str]>,
) -> Result<(), HandlersError> {
    let needed = rules
        .host
        .iter()
        .filter(|(_, def)| def.predictable || !only_predictable);
    let faults = needed.filter_map(|(id, def)| {
        let kind = match def.kind {
            HostKind::Event => return None,
            HostKind::Action => "action",
            HostKind::Condition => "condition",
            HostKind::Selector => "selector",
        };
        let name = rules.name(id);
        let Some(with) = values_of(kind, name) else {
            return Some(format!("the game registers no {kind} named `{name}`"));
        };
        let keys: Vec<&str> = def.keys.iter().map(|key| rules.name(*key)).collect();
        let covers = |all: &[&str], some: &[&str]| some.iter().all(|key| all.contains(key));
        (!covers(&keys, with) || !covers(with, &keys)).then(|| {
            format!("the {kind} `{name}` has {keys:?} in the pack but {with:?} in the game")
        })
    });
    let faults: Vec<String> = faults.collect();
    faults.is_empty().then_some(()).ok_or(HandlersError(faults))
}

impl<G> Default for Handlers<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G> fmt::Debug for Handlers<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.by_name.keys()).finish()
    }
}

/// Where a pack's `[host]` table and a game's [`Handlers`] disagree. Its text has a line for each.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct HandlersError(Vec<String>);

struct Bound<'a, G>(&'a Handlers<G>, &'a mut G);

impl<G: Hooks> Hooks for Bound<'_, G> {
    fn scenery(&self) -> Option<&dyn Scenery> {
        self.1.scenery()
    }

    fn move_unit(&self, motion: &mut Motion<'_>) {
        self.1.move_unit(motion);
    }

    fn moving_scenery(&self) -> Option<&dyn MovingScenery> {
        self.1.moving_scenery()
    }

    fn move_corpse(&self, motion: &mut Motion<'_>) {
        self.1.move_corpse(motion);
    }

    fn relevance(&self, relevance: &mut Relevance<'_>) {
        self.1.relevance(relevance);
    }

    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        match self.0.get(call) {
            Some(Handler::Action(run)) => run(self.1, call, deeds),
            _ => self.1.action(call, deeds),
        }
    }

    fn condition(&self, call: &Call<'_>) -> bool {
        match self.0.get(call) {
            Some(Handler::Condition(test)) => test(self.1, call),
            _ => self.1.condition(call),
        }
    }

    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        match self.0.get(call) {
            Some(Handler::Selector(find)) => find(self.1, call, found),
            _ => self.1.select(call, found),
        }
    }
}

fn read<A: Arguments<N>, const N: usize>(call: &Call<'_>, with: [&str; N]) -> A {
    A::from_values(with.map(|name| call.value(name).unwrap_or(0.0)))
}

/// A type that a handler can take one value as. Implement it for a game's own, such as an item id.
///
/// Integers are rounded and held to their range, and a negative duration is zero.
pub trait Argument {
    /// Converts what a formula gave, as [`Call::value`] returns it. A value that a step left out is 0.
    fn from_value(value: f64) -> Self;
}

macro_rules! argument {
    ($($kind:ty: $convert:expr;)*) => {$(
        impl Argument for $kind {
            fn from_value(value: f64) -> Self {
                let convert: fn(f64) -> Self = $convert;
                convert(value)
            }
        }
    )*};
}

argument! {
    f64: |value| value;
    f32: |value| value.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
    i32: |value| value.round() as i32;
    u32: |value| value.round() as u32;
    bool: |value| value != 0.0;
    Duration: |value| Duration::try_from_secs_f64(value.max(0.0)).unwrap_or(Duration::MAX);
    Option<UnitId>: |value| UnitId::from_bits(value as u32);
}

/// A handler's payload: a tuple of `N` [`Argument`]s, or a game's own struct.
pub trait Arguments<const N: usize> {
    /// Builds it from its values, which come in the order in which their names were registered.
    fn from_values(values: [f64; N]) -> Self;
}

impl Arguments<0> for () {
    fn from_values(_: [f64; 0]) {}
}

macro_rules! arguments {
    ($($count:literal: $($kind:ident $place:literal)*;)*) => {$(
        impl<$($kind: Argument),*> Arguments<$count> for ($($kind,)*) {
            fn from_values(values: [f64; $count]) -> Self {
                ($($kind::from_value(values[$place]),)*)
            }
        }
    )*};
}

arguments! {
    1: A 0;
    2: A 0 B 1;
    3: A 0 B 1 C 2;
    4: A 0 B 1 C 2 D 3;
    5: A 0 B 1 C 2 D 3 E 4;
    6: A 0 B 1 C 2 D 3 E 4 F 5;
    7: A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    8: A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
}
