//! Compiled formulas as text again. Constants have been folded, so it is the formula as it ran.

use super::story::UnitName;
use crate::record::log::PointText;
use crate::rules::formula::{Binary, Dice, Fact, Formula, Instances, Mark, Role, Type, Unary};
use crate::rules::place::{Place, unpack};
use crate::rules::table::AbilityId;
use crate::{Rules, UnitId};

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

/// To four decimal places, and no more than it needs.
pub(super) fn number(value: f64) -> String {
    let text = format!("{value:.4}");
    text.trim_end_matches('0').trim_end_matches('.').into()
}

pub(super) fn value(rules: &Rules, formula: &Formula, value: f64) -> String {
    match formula {
        Formula::Unit(_) => {
            UnitId::from_bits(value as u32).map_or("nobody".into(), |it| UnitName(it).to_string())
        }
        Formula::Let(_, Type::Place)
        | Formula::Place(_)
        | Formula::At(_)
        | Formula::Offset(_)
        | Formula::Ahead(..)
        | Formula::Coordinates(_) => {
            unpack(value).map_or("nowhere".into(), |it| PointText(it.into()).to_string())
        }
        Formula::Let(_, Type::Ability)
        | Formula::Ability(_)
        | Formula::CauseAbility
        | Formula::LastCast(_)
        | Formula::AbilityOf(..) => AbilityId::from_value(value, rules)
            .map_or("none", |it| rules.name(it))
            .into(),
        _ if is_condition(formula) => (value != 0.0).to_string(),
        _ => number(value),
    }
}

/// Whether its value comes from the world or the dice, and not from arithmetic.
pub(super) fn is_input(formula: &Formula) -> bool {
    use Formula::{Ability, Binary, Bind, Const, If, Lerp, Select, Unary};
    !matches!(
        formula,
        Const(_) | Ability(_) | Lerp(_) | Unary(..) | Binary(..) | If(_) | Select(_) | Bind(..)
    )
}

fn is_condition(formula: &Formula) -> bool {
    match formula {
        Formula::Binary(operator, _) => infix(*operator).is_some_and(|it| it.1 == Rank::Comparison),
        Formula::Bind(_, parts) => is_condition(&parts[1]),
        Formula::If(parts) => is_condition(&parts[1]) || is_condition(&parts[2]),
        Formula::Unary(Unary::Not, _)
        | Formula::Fact(Fact::Crit | Fact::Landed | Fact::LandedCrit)
        | Formula::Let(_, Type::Condition)
        | Formula::Tagged(..)
        | Formula::Sees(_)
        | Formula::Chance(..)
        | Formula::HasEffect(..)
        | Formula::HasTag(..)
        | Formula::Alive(_)
        | Formula::Enemy(_)
        | Formula::Ready(..)
        | Formula::Is(_)
        | Formula::Part(_)
        | Formula::Host(..) => true,
        _ => false,
    }
}

fn infix(operator: Binary) -> Option<(&'static str, Rank)> {
    Some(match operator {
        Binary::Add => ("+", Rank::Sum),
        Binary::Subtract => ("-", Rank::Sum),
        Binary::Multiply => ("*", Rank::Product),
        Binary::Divide => ("/", Rank::Product),
        Binary::Less => ("<", Rank::Comparison),
        Binary::LessOrEqual => ("<=", Rank::Comparison),
        Binary::Equal => ("==", Rank::Comparison),
        Binary::NotEqual => ("!=", Rank::Comparison),
        Binary::GreaterOrEqual => (">=", Rank::Comparison),
        Binary::Greater => (">", Rank::Comparison),
        Binary::Mod | Binary::Pow | Binary::Min | Binary::Max => return None,
    })
}

fn lower(name: impl std::fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

#[cfg(feature = "unstable")]
impl Rules {
    /// An ability's `requires`, as text.
    pub fn requirement(&self, ability: crate::AbilityId) -> Option<String> {
        Some(Printer(self).text(self.abilities.get(ability)?.requires.as_ref()?))
    }
}

pub(super) struct Printer<'a>(pub &'a Rules);

impl Printer<'_> {
    pub fn text(&self, formula: &Formula) -> String {
        self.ranked(formula).0
    }

    /// In brackets, if it binds less tightly than `rank`.
    fn operand(&self, formula: &Formula, rank: Rank) -> String {
        match self.ranked(formula) {
            (text, own) if own < rank => format!("({text})"),
            (text, _) => text,
        }
    }

    fn ranked(&self, formula: &Formula) -> (String, Rank) {
        let join = |a, (word, rank): (&str, Rank), b| {
            let right = match rank {
                Rank::Sum => Rank::Product,
                Rank::Product => Rank::Atom,
                _ => rank,
            };
            (
                format!(
                    "{} {word} {}",
                    self.operand(a, rank),
                    self.operand(b, right)
                ),
                rank,
            )
        };
        match formula {
            Formula::Binary(operator, x) => match infix(*operator) {
                Some(infix) => join(&x[0], infix, &x[1]),
                None => (self.call(&lower(operator), &x[..]), Rank::Atom),
            },
            Formula::If(x) if is_condition(formula) && x[2] == Formula::Const(0.0) => {
                join(&x[0], ("and", Rank::And), &x[1])
            }
            Formula::If(x) if is_condition(formula) && x[1] == Formula::Const(1.0) => {
                join(&x[0], ("or", Rank::Or), &x[2])
            }
            Formula::Unary(Unary::Not, x) => {
                (format!("not {}", self.operand(x, Rank::Not)), Rank::Not)
            }
            _ => (self.atom(formula), Rank::Atom),
        }
    }

    fn call(&self, name: &str, arguments: &[Formula]) -> String {
        let arguments: Vec<_> = arguments.iter().map(|it| self.text(it)).collect();
        format!("{name}({})", arguments.join(", "))
    }

    fn atom(&self, formula: &Formula) -> String {
        let rules = self.0;
        let about =
            |function, role: &Role, name: &str| format!("{function}({}, {name})", self.role(*role));
        let secret = |dice: &Dice| if *dice == Dice::Secret { "secret_" } else { "" };
        match formula {
            Formula::Const(value) => number(*value),
            Formula::Fact(Fact::HitHeight) => "hit_height".into(),
            Formula::Fact(Fact::LandedCrit) => "crit".into(),
            Formula::Fact(fact) => lower(fact),
            Formula::Place(place) => self.place(*place),
            Formula::Ability(id) => rules.name(*id).into(),
            Formula::CauseAbility => "ability".into(),
            Formula::Let(name, _) => rules.name(*name).into(),
            Formula::Unit(role) => self.role(*role),
            Formula::Stat(role, stat) => format!("{}.{}", self.role(*role), rules.name(*stat)),
            Formula::Resource(role, id) => format!("{}.{}", self.role(*role), rules.name(*id)),
            Formula::Unary(Unary::Negate, x) => format!("-{}", self.operand(x, Rank::Atom)),
            Formula::Unary(operator, x) => format!("{}({})", lower(operator), self.text(x)),
            Formula::Binary(..) => self.operand(formula, Rank::Atom),
            Formula::If(x) => self.call("if", &x[..]),
            Formula::Select(x) => self.call("select", x),
            Formula::Lookup(curve, key) => format!("lookup({}, {})", curve.name, self.text(key)),
            Formula::Bind(name, x) => {
                let (name, [argument, body]) =
                    (rules.name(*name), x.each_ref().map(|it| self.text(it)));
                format!("({body} with {name} = {argument})")
            }
            Formula::Roll(dice, x) => self.call(&format!("{}roll", secret(dice)), &x[..]),
            Formula::Chance(dice, odds) => format!("{}chance({})", secret(dice), self.text(odds)),
            Formula::HasEffect(role, effect) => about("has", role, rules.name(*effect)),
            Formula::HasTag(role, tag) => about("has", role, rules.name(*tag)),
            Formula::Stacks(which) => self.instances("stacks", which),
            Formula::Remaining(which) => self.instances("remaining", which),
            Formula::Ready(role, ability) => about("ready", role, &self.text(ability)),
            Formula::LastCast(role) => format!("last_cast({})", self.role(*role)),
            Formula::AbilityOf(role, index) => about("ability_of", role, &self.text(index)),
            Formula::Tagged(ability, tag) => {
                format!("tagged({}, {})", self.text(ability), rules.name(*tag))
            }
            Formula::Lerp(x) => self.call("lerp", &x[..]),
            Formula::Shield(role) => format!("shield({})", self.role(*role)),
            Formula::Alive(role) => format!("alive({})", self.role(*role)),
            Formula::Enemy(role) => format!("enemy({})", self.role(*role)),
            Formula::Distance(x) => self.call("distance", &x[..]),
            Formula::Sees(x) => self.call("sees", &x[..]),
            Formula::OffFacing(role, place) => about("off_facing", role, &self.text(place)),
            Formula::Coordinate(place, axis) => {
                format!("{}({})", char::from(b'x' + axis), self.text(place))
            }
            Formula::At(role) => format!("at({})", self.role(*role)),
            Formula::Offset(x) => self.call("offset", &x[..]),
            Formula::Ahead(role, metres) => about("ahead", role, &self.text(metres)),
            Formula::Coordinates(x) => self.call("place", &x[..]),
            Formula::Part(part) => format!("part({})", rules.name(*part)),
            Formula::Is(mark) => format!("is({})", self.mark(*mark)),
            Formula::Host(id, with) => self.call(rules.name(*id), with),
        }
    }

    fn instances(&self, function: &str, which: &Instances) -> String {
        let applier = which
            .applier
            .map_or(String::new(), |it| format!(", {}", self.role(it)));
        format!(
            "{function}({}, {}{applier})",
            self.role(which.bearer),
            self.0.name(which.effect)
        )
    }

    fn role(&self, role: Role) -> String {
        match role {
            Role::Let(name) => self.0.name(name).into(),
            Role::Owner(of) => format!("owner({})", self.role(of.into())),
            _ => lower(role),
        }
    }

    fn place(&self, place: Place) -> String {
        match place {
            Place::Unit(role) => self.role(role),
            _ => lower(place),
        }
    }

    fn mark(&self, mark: Mark) -> &str {
        match mark {
            Mark::DamageType(id) => self.0.name(id),
            Mark::Ability(id) => self.0.name(id),
            Mark::Effect(id) => self.0.name(id),
            Mark::Tag(id) => self.0.name(id),
        }
    }
}
