//! Finds what a name in a formula means.
//!
//! The nearest meaning wins: a `let` in the same hook, a constant, a name that the hook provides,
//! then a `let` from the step that made the effect or object.

use super::check::{Dependency, TypeChecker, Typed};
use super::lets::Binding;
use super::lexer::{self, UNITS_HELP};
use super::parser::{Expr, Word};
use super::scope::Has;
use crate::content::diagnostics::report::Reported;
use crate::content::diagnostics::suggest::{one_of, similar};
use crate::content::names::{self, SectionId};
use crate::rules::formula::{Fact, Formula, Role, Type};
use crate::rules::place::Place;
use crate::rules::table::{AbilityId, LetId, ResourceId, StatId};

/// Whether a word is tabletop notation, such as `2d6` or `d20`.
fn is_dice(word: &str) -> bool {
    (word.split_once(['d', 'D'])).is_some_and(|(count, sides)| {
        count.bytes().all(|digit| digit.is_ascii_digit()) && sides.parse::<u32>().is_ok()
    })
}

#[derive(Clone, Copy)]
enum Meaning {
    Truth(f64),
    Role(Role),
    Place(Place),
    Fact(Fact, Type),
    CauseAbility,
}

pub(in crate::content) struct BuiltInName {
    pub name: &'static str,
    meaning: Meaning,
    pub needs: Has,
    /// Where it exists, for when it is used elsewhere.
    pub help: &'static str,
}

#[cfg(feature = "unstable")]
impl BuiltInName {
    pub fn is_role(&self) -> bool {
        matches!(self.meaning, Meaning::Role(_))
    }
}

macro_rules! built_in_names {
    ($($name:literal: $meaning:expr, $needs:expr, $help:literal;)*) => {
        &[$(BuiltInName { name: $name, meaning: $meaning, needs: $needs, help: $help }),*]
    };
}

pub(in crate::content) const BUILT_IN_NAMES: &[BuiltInName] = built_in_names! {
    "true": Meaning::Truth(1.0), Has::empty(), "";
    "false": Meaning::Truth(0.0), Has::empty(), "";
    "self": Meaning::Role(Role::Source), Has::SELF, "`self` is for stats, resources and modifiers; steps act for `source`";
    "source": Meaning::Role(Role::Source), Has::SOURCE, "`source` exists in steps, abilities, objects, effects and damage types";
    "target": Meaning::Role(Role::Target), Has::TARGET, "a target comes from `aim = \"unit\"`, from `on_hit`, or from a selector such as `to = { area = 5 }`";
    "bearer": Meaning::Role(Role::Bearer), Has::BEARER, "`bearer` exists in an effect's hooks";
    "applier": Meaning::Role(Role::Applier), Has::BEARER, "`applier` exists in an effect's hooks";
    "point": Meaning::Place(Place::Point), Has::PLACES, "`point` exists in steps";
    "aim": Meaning::Place(Place::Aim), Has::PLACES, "`aim` exists in steps";
    "amount": Meaning::Fact(Fact::Amount, Type::Number), Has::AMOUNT, "`amount` exists in a damage type and in procs on damage or healing";
    "crit": Meaning::Fact(Fact::Crit, Type::Condition), Has::CRIT, "`crit` exists after a `damage` step, in a damage type's `formula` and in procs on damage or healing";
    "dealt": Meaning::Fact(Fact::Dealt, Type::Number), Has::DEALT, "`dealt` exists after a `damage` step, and in `on_dealt` and `on_taken`";
    "duration": Meaning::Fact(Fact::Duration, Type::Duration), Has::DURATION, "`duration` exists in an effect's hooks";
    "stacks": Meaning::Fact(Fact::Stacks, Type::Number), Has::STACKS, "`stacks` exists in an effect's hooks, modifiers and `absorb`; elsewhere write `stacks(unit, effect)`";
    "charge": Meaning::Fact(Fact::Charge, Type::Number), Has::CHARGE, "`charge` exists in an ability's hooks; pass it on with `{ let = \"charge\", value = \"charge\" }`";
    "age": Meaning::Fact(Fact::Age, Type::Duration), Has::AGE, "`age` exists in the hooks of abilities, objects and effects";
    "travelled": Meaning::Fact(Fact::Travelled, Type::Number), Has::OBJECT, "`travelled` exists in an object's hooks";
    "hits": Meaning::Fact(Fact::Hits, Type::Number), Has::OBJECT, "`hits` exists in an object's hooks";
    "index": Meaning::Fact(Fact::Index, Type::Number), Has::INDEX, "`index` exists in a step whose `to` is a selector";
    "hit_height": Meaning::Fact(Fact::HitHeight, Type::Number), Has::HIT_HEIGHT, "`hit_height` exists in `on_hit` and in a step whose `to` is a selector";
    "landed": Meaning::Fact(Fact::Landed, Type::Condition), Has::LANDED, "`landed` exists after a `damage` step";
    "crit": Meaning::Fact(Fact::LandedCrit, Type::Condition), Has::LANDED, "";
    "found": Meaning::Fact(Fact::Found, Type::Number), Has::INDEX, "`found` exists in a step whose `to` is a selector";
    "distance": Meaning::Fact(Fact::Distance, Type::Number), Has::SET_DISTANCE, "`distance` exists in `before_pushed`; elsewhere write `distance(a, b)`";
    "ability": Meaning::CauseAbility, Has::CAUSE, "`ability` exists in procs and damage types";
};

impl BuiltInName {
    /// Whether a `let` of this name from the step that made the effect or object comes first. That
    /// holds for the names that format 1 did not have at first, which a pack may be using already.
    fn gives_way(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::CauseAbility
                | Meaning::Fact(
                    Fact::Landed | Fact::LandedCrit | Fact::Found | Fact::Distance,
                    _
                )
        )
    }
}

/// The first meaning of a name that a scope provides, or else the first that there is.
fn built_in(name: &str, has: Has) -> Option<&'static BuiltInName> {
    let all = BUILT_IN_NAMES.iter();
    let named = all.filter(|known| known.name.eq_ignore_ascii_case(name));
    named.min_by_key(|known| !has.contains(known.needs))
}

impl TypeChecker<'_> {
    /// What a name means just before a `let` of it, or 0 if it is new.
    pub fn previous(&mut self, word: &Word<'_>, expected: Type) -> Option<Formula> {
        let is_provided = built_in(word.text, self.scope.has)
            .is_some_and(|known| self.scope.has.contains(known.needs) && !known.gives_way());
        let bound = self.lets.local(self.scope, word.text);
        if !is_provided
            && bound
                .or(self.lets.find_in_creators(self.scope, word.text))
                .is_none()
        {
            return Some(Formula::Const(0.0));
        }
        let (formula, found) = self.name(word)?;
        self.convert(formula, found, expected, &word.span)
    }

    /// Whether a bare name is a `let`, a constant or one that is built in.
    pub fn is_value_name(&self, name: &str) -> bool {
        let id = self.rules.find::<LetId>(name);
        self.lets.local(self.scope, name).is_some()
            || self.rules.constants.contains_key(name)
            || built_in(name, self.scope.has)
                .is_some_and(|known| self.scope.has.contains(known.needs))
            || id.is_some_and(|_| self.lets.find_in_creators(self.scope, name).is_some())
    }

    /// An expression that must name one unit.
    pub fn role(&mut self, expr: &Expr<'_>) -> Option<Role> {
        match self.typed(expr, Type::Unit)? {
            Formula::Unit(role) => Some(role),
            _ => {
                let help = "give it a name first, with a `let`";
                self.fail(&expr.span, "a choice of units cannot stand here", help)
            }
        }
    }

    pub(super) fn field(&mut self, unit: &Expr<'_>, field: &Word<'_>) -> Typed {
        let rules = self.rules;
        let role = self.role(unit);
        let formula = if let Some(stat) = self.lookup::<StatId>(field) {
            self.depend(Dependency::Stat(stat), &field.span);
            Formula::Stat(role?, stat)
        } else if let Some(resource) = self.lookup::<ResourceId>(field) {
            self.depend(Dependency::Resource(resource), &field.span);
            Formula::Resource(role?, resource)
        } else {
            let known = names::all::<StatId>(rules).chain(names::all::<ResourceId>(rules));
            let help = similar(field.text, known)
                .unwrap_or_else(|| names::advice::<StatId>(rules, field.text));
            return self.fail(
                &field.span,
                format!("unknown stat or resource `{}`", field.text),
                help,
            );
        };
        Some((formula, Type::Number))
    }

    pub(super) fn lookup<I: SectionId>(&mut self, word: &Word<'_>) -> Option<I> {
        let id = self.rules.find::<I>(&self.meant_name(word))?;
        self.depend(Dependency::Definition(I::SECTION, id.index()), &word.span);
        Some(id)
    }

    /// Fails unless the scope has all of `needs`.
    pub(super) fn require(
        &mut self,
        word: &Word<'_>,
        needs: Has,
        help: &str,
    ) -> Result<(), Reported> {
        if self.scope.has.contains(needs) {
            return Ok(());
        }
        let is_role = needs.intersects(Has::SOURCE | Has::TARGET | Has::BEARER);
        let is_stat = self.scope.has.contains(Has::SELF);
        let help = if is_role && is_stat {
            "the only unit here is `self`"
        } else {
            help
        };
        let message = format!("`{}` is not available in {}", word.text, self.scope.place);
        Err(self.error(&word.span, message, help))
    }

    pub(super) fn name(&mut self, word: &Word<'_>) -> Typed {
        if let Some(argument) = self.arguments.iter().rfind(|it| it.name == word.text) {
            return argument.value.clone();
        }
        if let Some(binding) = self.lets.local(self.scope, word.text) {
            return self.bound(binding, word);
        }
        if let Some(&constant) = self.rules.constants.get(word.text) {
            self.depend(Dependency::Constant(word.text.into()), &word.span);
            return constant.map(|(value, found)| (Formula::Const(value), found));
        }
        let known = built_in(word.text, self.scope.has);
        let is_passed = || self.lets.find_in_creators(self.scope, word.text).is_some();
        let comes_first = |known: &BuiltInName| {
            self.scope.has.contains(known.needs) && !(known.gives_way() && is_passed())
        };
        if !known.is_some_and(comes_first)
            && let Some(id) = self.rules.find::<LetId>(word.text)
            && let Some(binding) = self.lets.inherited(self.scope, word.text, id)
        {
            return self.bound(binding, word);
        }
        if let Some(seconds) = lexer::duration_of_word(word.text) {
            return Some((Formula::Const(seconds), Type::Duration));
        }
        let Some(known) = known else {
            // A stat or a `let` of the same name is more likely what was meant.
            if !matches!(
                names::section_of(self.rules, word.text),
                Some("stat" | "resource")
            ) && self.rules.find::<LetId>(word.text).is_none()
                && let Some(id) = self.lookup::<AbilityId>(word)
            {
                return Some((Formula::Ability(id), Type::Ability));
            }
            let help = self.advice(word.text);
            return self.fail(&word.span, format!("unknown name `{}`", word.text), help);
        };
        let uses_spawner_roles = self.scope.has.contains(Has::SPAWNER_ROLES);
        if uses_spawner_roles && known.needs.intersects(Has::TARGET | Has::BEARER) {
            self.depend(Dependency::SpawnerRole(known.needs), &word.span);
        } else {
            self.require(word, known.needs, known.help).ok()?;
        }
        Some(match known.meaning {
            Meaning::Truth(value) => (Formula::Const(value), Type::Condition),
            Meaning::Role(role) => (Formula::Unit(role), Type::Unit),
            Meaning::Place(place) => (Formula::Place(place), Type::Place),
            Meaning::Fact(fact, found) => (Formula::Fact(fact), found),
            Meaning::CauseAbility => (Formula::CauseAbility, Type::Ability),
        })
    }

    fn bound(&mut self, binding: Binding, word: &Word<'_>) -> Typed {
        let found = binding.found?;
        if let Some(value) = binding.constant {
            return Some((Formula::Const(value), found));
        }
        if binding.holder != self.scope.holder {
            self.depend(Dependency::Capture(binding.id, found), &word.span);
        }
        if let Some(reason) = binding.unpredictable {
            self.depend(Dependency::Unpredictable(reason), &word.span);
        }
        if found == Type::Unit {
            let help = "a modifier reads no unit but `self`: pass it a number";
            self.require(word, Has::WORLD, help).ok()?;
        }
        Some((Formula::of_let(binding.id, found), found))
    }

    fn advice(&self, name: &str) -> String {
        let unit = if self.scope.has.contains(Has::SELF) {
            "self"
        } else {
            "source"
        };
        let provided = BUILT_IN_NAMES
            .iter()
            .filter(|known| self.scope.has.contains(known.needs));
        let here = || {
            let lets = self.lets.visible(self.scope).map(|(name, _)| name);
            lets.chain(provided.clone().map(|known| known.name))
        };
        let constants = self.rules.constants.keys().map(|name| &**name);
        let carried = self
            .scope
            .holder
            .iter()
            .flat_map(|_| names::all::<LetId>(self.rules))
            .filter(|name| !name.contains(['.', '#']));
        match names::section_of(self.rules, name) {
            _ if self.rules.formulas.contains_key(name) => format!("call it, as in `{name}()`"),
            _ if is_dice(name) => "a die is `roll(1, 6)`; add one for each".into(),
            _ if name.starts_with(|first: char| first.is_ascii_digit()) => UNITS_HELP.into(),
            _ if self.rules.find::<LetId>(name).is_some() => {
                "a `let` is seen by the rest of its own list, and by what those steps create".into()
            }
            Some("stat" | "resource") => format!("say whose it is, as in `{unit}.{name}`"),
            Some("effect" | "tag") => format!("ask who has it, as in `has({unit}, {name})`"),
            _ => similar(name, here().chain(constants).chain(carried))
                .unwrap_or_else(|| one_of(name, here())),
        }
    }
}
