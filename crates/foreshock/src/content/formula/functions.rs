//! The functions that a formula can call.

use std::ops::RangeInclusive;

use super::check::{Dependency, TypeChecker, Typed, binary, conditional, logical_or, unary};
use super::lets::Unpredictable;
use super::parser::{Expr, Word};
use super::scope::Has;
use crate::content::diagnostics::report::Reported;
use crate::content::diagnostics::suggest::{one_of, similar};
use crate::content::names::{self, SectionId};
use crate::rules::defs::HostKind;
use crate::rules::formula::{Binary, Dice, Formula, Mark, Type, Unary, lerp};
use crate::rules::table::{AbilityId, DamageTypeId, EffectTypeId, HostId, PartId, TagId};

pub(in crate::content) struct Function {
    pub name: &'static str,
    /// As the reference shows them. `...` stands for any number more, and `[name]` may be left out.
    pub parameters: &'static str,
    pub needs: Has,
    compile: fn(&mut TypeChecker<'_>, &[Expr<'_>]) -> Typed,
}

macro_rules! functions {
    ($($name:literal($parameters:literal), $needs:expr, $compile:expr;)*) => {
        &[$(Function { name: $name, parameters: $parameters, needs: $needs, compile: $compile }),*]
    };
}

const PURE: Has = Has::empty();

pub(in crate::content) const FUNCTIONS: &[Function] = functions! {
    "min"("a, b, ..."), PURE, |c, a| c.pairwise(a, |_| Binary::Min);
    "max"("a, b, ..."), PURE, |c, a| c.pairwise(a, |_| Binary::Max);
    "clamp"("value, low, high"), PURE, |c, a| c.pairwise(a, |i| [Binary::Max, Binary::Min][i]);
    "mod"("a, b"), PURE, |c, a| c.pairwise(a, |_| Binary::Mod);
    "abs"("a"), PURE, |c, a| c.abs(a);
    "floor"("a"), PURE, |c, a| c.of_number(Unary::Floor, a);
    "ceil"("a"), PURE, |c, a| c.of_number(Unary::Ceil, a);
    "round"("a"), PURE, |c, a| c.of_number(Unary::Round, a);
    "sqrt"("a"), PURE, |c, a| c.of_number(Unary::Sqrt, a);
    "sin"("degrees"), PURE, |c, a| c.of_number(Unary::Sin, a);
    "cos"("degrees"), PURE, |c, a| c.of_number(Unary::Cos, a);
    "lerp"("a, b, share"), PURE, |c, a| c.lerp(a);
    "pow"("base, exponent"), PURE, |c, a| c.pow(a);
    "if"("condition, a, b"), PURE, |c, a| c.branch(a);
    "select"("index, a, ..."), PURE, |c, a| c.select(a);
    "lookup"("table, column, row"), PURE, |c, a| c.table_lookup(a);
    "roll"("low, high"), Has::EVENT, |c, a| c.roll(Dice::Open, a);
    "chance"("probability"), Has::EVENT, |c, a| c.chance(Dice::Open, &a[0]);
    "secret_roll"("low, high"), Has::EVENT, |c, a| c.roll(Dice::Secret, a);
    "secret_chance"("probability"), Has::EVENT, |c, a| c.chance(Dice::Secret, &a[0]);
    "has"("unit, name"), PURE, |c, a| c.has(a);
    "stacks"("unit, effect, [applier]"), PURE, |c, a| Some((Formula::Stacks(c.instances(a)?), Type::Number));
    "remaining"("unit, effect, [applier]"), Has::WORLD, |c, a| Some((Formula::Remaining(c.instances(a)?), Type::Duration));
    "shield"("unit"), Has::WORLD, |c, a| Some((Formula::Shield(c.role(&a[0])?), Type::Number));
    "alive"("unit"), PURE, |c, a| c.alive(&a[0]);
    "enemy"("unit"), Has::SOURCE, |c, a| Some((Formula::Enemy(c.role(&a[0])?), Type::Condition));
    "ready"("unit, ability"), Has::WORLD, |c, a| c.ready(a);
    "owner"("unit"), Has::WORLD, |c, a| c.owner(&a[0]);
    "exists"("value"), PURE, |c, a| c.exists(&a[0]);
    "last_cast"("unit"), Has::WORLD, |c, a| c.last_cast(&a[0]);
    "ability_of"("unit, index"), PURE, |c, a| c.ability_of(a);
    "tagged"("ability, tag"), PURE, |c, a| c.tagged(a);
    "distance"("place, place"), Has::WORLD, |c, a| Some((Formula::Distance(c.all_of(a, [Type::Place; 2])?), Type::Number));
    "sees"("place, place"), Has::WORLD, |c, a| Some((Formula::Sees(c.all_of(a, [Type::Place; 2])?), Type::Condition));
    "at"("unit"), Has::WORLD, |c, a| Some((Formula::At(c.role(&a[0])?), Type::Place));
    "offset"("from, toward, metres"), Has::WORLD, |c, a| Some((Formula::Offset(c.all_of(a, [Type::Place, Type::Place, Type::Number])?), Type::Place));
    "ahead"("unit, metres"), Has::WORLD, |c, a| c.ahead(a);
    "place"("x, y, z"), Has::WORLD, |c, a| Some((Formula::Coordinates(c.all_of(a, [Type::Number; 3])?), Type::Place));
    "off_facing"("unit, place"), Has::WORLD, |c, a| c.off_facing(a);
    "x"("place"), Has::WORLD, |c, a| c.coordinate(&a[0], 0);
    "y"("place"), Has::WORLD, |c, a| c.coordinate(&a[0], 1);
    "z"("place"), Has::WORLD, |c, a| c.coordinate(&a[0], 2);
    "part"("name"), Has::HIT_HEIGHT, |c, a| c.part(&a[0]);
    "is"("name"), Has::CAUSE, |c, a| c.is(&a[0]);
};

const OWN_STATE_HELP: &str = "this value must follow from constants and from one unit's own state";

impl TypeChecker<'_> {
    pub(super) fn call(&mut self, name: &Word<'_>, arguments: &[Expr<'_>]) -> Typed {
        let rules = self.rules;
        let conditions = || {
            rules
                .host
                .iter()
                .filter(|(_, def)| def.kind == HostKind::Condition)
        };
        let host = rules.find::<HostId>(name.text);
        if let Some(id) = host.filter(|&id| rules.host[id].kind == HostKind::Condition) {
            return self.host_condition(id, name, arguments);
        }
        if rules.formulas.contains_key(name.text) {
            return self.call_named(name, arguments);
        }
        let known = FUNCTIONS
            .iter()
            .find(|known| known.name.eq_ignore_ascii_case(name.text));
        let Some(function) = known else {
            let named = rules.formulas.keys().map(|name| &**name);
            let known = named.chain(FUNCTIONS.iter().map(|known| known.name));
            let help = one_of(
                name.text,
                known.chain(conditions().map(|(id, _)| rules.name(id))),
            );
            return self.fail(
                &name.span,
                format!("unknown function `{}`", name.text),
                help,
            );
        };
        let listed = function.parameters.split(',').count();
        let is_open = function.parameters.ends_with("...");
        let counts = if is_open {
            listed - 1..=usize::MAX
        } else {
            listed - function.parameters.matches('[').count()..=listed
        };
        self.check_arity(name, function.parameters, counts, arguments)
            .ok()?;
        let help = match function.needs {
            Has::CAUSE => "`is` asks about a cause, so it exists in procs and damage types",
            _ => OWN_STATE_HELP,
        };
        self.require(name, function.needs, help).ok()?;
        (function.compile)(self, arguments)
    }

    pub(super) fn check_arity(
        &mut self,
        name: &Word<'_>,
        parameters: &str,
        counts: RangeInclusive<usize>,
        arguments: &[Expr<'_>],
    ) -> Result<(), Reported> {
        if counts.contains(&arguments.len()) {
            return Ok(());
        }
        let few_or_many = if arguments.len() < *counts.start() {
            "few"
        } else {
            "many"
        };
        let message = format!("too {few_or_many} arguments for `{}`", name.text);
        let help = format!("write `{}({parameters})`", name.text);
        Err(self.error(&name.span, message, help))
    }

    fn host_condition(&mut self, id: HostId, name: &Word<'_>, arguments: &[Expr<'_>]) -> Typed {
        let def = &self.rules.host[id];
        let keys: Vec<_> = def.keys.iter().map(|&key| self.rules.name(key)).collect();
        self.check_arity(name, &keys.join(", "), keys.len()..=keys.len(), arguments)
            .ok()?;
        self.require(name, Has::EVENT, OWN_STATE_HELP).ok()?;
        if !def.predictable {
            self.depend(
                Dependency::Unpredictable(Unpredictable::HostCondition),
                &name.span,
            );
        }
        let values: Vec<_> = arguments
            .iter()
            .map(|value| self.passed_to_game(value))
            .collect();
        Some((
            Formula::Host(id, values.into_iter().collect::<Option<_>>()?),
            Type::Condition,
        ))
    }

    /// Folds the arguments from the left. `operation` is given the index of each pair.
    fn pairwise(&mut self, arguments: &[Expr<'_>], operation: fn(usize) -> Binary) -> Typed {
        let (formulas, found) = self.quantities(arguments)?;
        let mut formulas = formulas.into_iter();
        let first = formulas.next()?;
        let join = |left, (joint, right)| binary(operation(joint), left, right);
        Some((formulas.enumerate().fold(first, join), found))
    }

    fn abs(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let (mut formulas, found) = self.quantities(arguments)?;
        Some((unary(Unary::Abs, formulas.pop()?), found))
    }

    fn of_number(&mut self, operation: Unary, arguments: &[Expr<'_>]) -> Typed {
        Some((
            unary(operation, self.typed(&arguments[0], Type::Number)?),
            Type::Number,
        ))
    }

    /// The arguments, each of the type at its place. All are checked before a failure is passed on.
    fn all_of<const N: usize>(
        &mut self,
        arguments: &[Expr<'_>],
        types: [Type; N],
    ) -> Option<Box<[Formula; N]>> {
        let pairs = arguments.iter().zip(types);
        let all: Vec<_> = pairs
            .map(|(expr, expected)| self.typed(expr, expected))
            .collect();
        all.into_iter().collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn lerp(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let share = self.typed(&arguments[2], Type::Number);
        let (ends, found) = self.quantities(&arguments[..2])?;
        let [a, b] = ends.try_into().ok()?;
        let formula = match (a, b, share?) {
            (Formula::Const(a), Formula::Const(b), Formula::Const(share)) => {
                Formula::Const(lerp(a, b, share))
            }
            parts => Formula::Lerp(Box::new(parts.into())),
        };
        Some((formula, found))
    }

    fn pow(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let [base, exponent] = *self.all_of(arguments, [Type::Number; 2])?;
        Some((binary(Binary::Pow, base, exponent), Type::Number))
    }

    fn branch(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let condition = self.typed(&arguments[0], Type::Condition);
        let (branches, found) = self.same_type(&arguments[1..])?;
        let [then, otherwise] = branches.try_into().ok()?;
        Some((conditional(condition?, then, otherwise), found))
    }

    fn select(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let index = self.typed(&arguments[0], Type::Number);
        let (mut choices, found) = self.same_type(&arguments[1..])?;
        let formula = match index? {
            Formula::Const(index) => choices.swap_remove((index as usize).min(choices.len() - 1)),
            index => Formula::Select(std::iter::once(index).chain(choices).collect()),
        };
        Some((formula, found))
    }

    fn note_secret_dice(&mut self, dice: Dice, argument: &Expr<'_>) {
        if dice == Dice::Secret {
            self.depend(
                Dependency::Unpredictable(Unpredictable::SecretRoll),
                &argument.span,
            );
        }
    }

    fn roll(&mut self, dice: Dice, arguments: &[Expr<'_>]) -> Typed {
        self.note_secret_dice(dice, &arguments[0]);
        match *self.all_of(arguments, [Type::Number; 2])? {
            [Formula::Const(low), Formula::Const(high)] if low > high => {
                let span = arguments[0].span.start..arguments[1].span.end;
                let help = format!("write `{high}, {low}`");
                self.fail(&span, "a roll takes its lower end first", help)
            }
            ends => Some((Formula::Roll(dice, Box::new(ends)), Type::Number)),
        }
    }

    fn chance(&mut self, dice: Dice, argument: &Expr<'_>) -> Typed {
        self.note_secret_dice(dice, argument);
        match self.typed(argument, Type::Number)? {
            Formula::Const(odds) if !(0.0..=1.0).contains(&odds) => {
                let message = format!("a chance is from 0 to 1 (0% to 100%), not {odds}");
                let help = (1.0..=100.0)
                    .contains(&odds)
                    .then(|| format!("did you mean `{odds}%`?"));
                self.fail(&argument.span, message, help)
            }
            odds => Some((Formula::Chance(dice, Box::new(odds)), Type::Condition)),
        }
    }

    pub(super) fn word<'t>(&mut self, argument: &Expr<'t>, expected: &str) -> Option<Word<'t>> {
        let message = || format!("expected the name of {expected}");
        argument
            .word()
            .or_else(|| self.fail(&argument.span, message(), ()))
    }

    pub(super) fn definition<I: SectionId>(&mut self, argument: &Expr<'_>) -> Option<I> {
        let word = self.word(
            argument,
            &format!(
                "{} {}",
                if I::SECTION == "tag" { "a" } else { "an" },
                I::SECTION
            ),
        )?;
        self.lookup(&word).or_else(|| {
            let help = names::advice::<I>(self.rules, word.text);
            self.fail(&word.span, names::unknown::<I>(word.text), help)
        })
    }

    fn has(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let unit = self.role(&arguments[0]);
        let word = self.word(&arguments[1], "an effect or tag")?;
        self.depend(Dependency::Effects, &word.span);
        let (effect, tag) = (self.lookup(&word), self.lookup(&word));
        if effect.is_none() && tag.is_none() {
            let help = similar(word.text, names::all::<EffectTypeId>(self.rules))
                .unwrap_or_else(|| names::advice::<TagId>(self.rules, word.text));
            return self.fail(
                &word.span,
                format!("unknown effect or tag `{}`", word.text),
                help,
            );
        }
        let unit = unit?;
        let effect = effect.map(|effect| Formula::HasEffect(unit, effect));
        let tag = tag.map(|tag| Formula::HasTag(unit, tag));
        Some((
            effect.into_iter().chain(tag).reduce(logical_or)?,
            Type::Condition,
        ))
    }

    fn part(&mut self, argument: &Expr<'_>) -> Typed {
        let (rules, word) = (self.rules, self.word(argument, "a part")?);
        let Some(part) = rules.find::<PartId>(word.text) else {
            let message = format!("no unit has a part named `{}`", word.text);
            return self.fail(
                &word.span,
                message,
                one_of(word.text, names::all::<PartId>(rules)),
            );
        };
        Some((Formula::Part(part), Type::Condition))
    }

    fn is(&mut self, argument: &Expr<'_>) -> Typed {
        const KINDS: &str = "damage type, ability, effect or tag";
        let rules = self.rules;
        let word = self.word(argument, &format!("a {KINDS}"))?;
        let marks = [
            self.lookup(&word).map(Mark::DamageType),
            self.lookup(&word).map(Mark::Ability),
            self.lookup(&word).map(Mark::Effect),
            self.lookup(&word).map(Mark::Tag),
        ];
        let Some(formula) = marks
            .into_iter()
            .flatten()
            .map(Formula::Is)
            .reduce(logical_or)
        else {
            let known = names::all::<DamageTypeId>(rules)
                .chain(names::all::<TagId>(rules))
                .chain(names::all::<AbilityId>(rules))
                .chain(names::all::<EffectTypeId>(rules));
            let help = similar(word.text, known);
            return self.fail(&word.span, format!("unknown {KINDS} `{}`", word.text), help);
        };
        Some((formula, Type::Condition))
    }
}
