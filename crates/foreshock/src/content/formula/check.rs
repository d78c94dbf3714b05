//! Type-checks a syntax tree and folds its constants.

use std::ops::Range;

use super::error::FormulaError;
use super::lets::{Lets, Unpredictable};
use super::parser::{Expr, ExprKind, Operator};
use super::scope::{Has, Scope};
use crate::content::diagnostics::report::{Help, Reported};
use crate::limits::ERRORS_MAX;
use crate::rules::Rules;
use crate::rules::formula::{Binary, Formula, Type, Unary};
use crate::rules::place::Place;
use crate::rules::table::{LetId, ResourceId, StatId};

/// A formula and its type, or `None` after an error.
pub(in crate::content) type Typed = Option<(Formula, Type)>;

/// Something that a formula relies on, which the rest of the load has to know about.
#[derive(Clone, Debug)]
pub(in crate::content) enum Dependency {
    /// A definition, by section and index.
    Definition(&'static str, usize),
    Constant(Box<str>),
    /// A named formula or a table, by section and name.
    Reusable(&'static str, Box<str>),
    Stat(StatId),
    Resource(ResourceId),
    /// `has`, `stacks` or `alive`.
    Effects,
    LastCast,
    /// A `let` from outside the scope's holder.
    Capture(LetId, Type),
    /// A role of the step that spawns the scope's object.
    SpawnerRole(Has),
    Unpredictable(Unpredictable),
}

/// Checks one formula. It goes on after an error, to find the others.
pub(in crate::content) struct TypeChecker<'a> {
    pub(super) rules: &'a Rules,
    pub(super) lets: &'a Lets,
    pub(super) scope: Scope,
    pub errors: Vec<FormulaError>,
    pub warnings: Vec<FormulaError>,
    pub dependencies: Vec<(Dependency, Range<usize>)>,
    /// The bytes of all the named formulas that it has written out.
    pub called_bytes: usize,
    /// How many operations deep the bodies being checked are, together.
    pub(super) call_depth: usize,
    pub(super) arguments: Vec<Argument<'a>>,
}

/// What a parameter stands for, while the body of a named formula is checked.
pub(super) struct Argument<'a> {
    pub name: &'a str,
    pub value: Typed,
}

pub(in crate::content) fn type_name(found: Type) -> &'static str {
    match found {
        Type::Number => "a number",
        Type::Duration => "a duration",
        Type::Condition => "a condition",
        Type::Unit => "a unit",
        Type::Place => "a place",
        Type::Ability => "an ability",
    }
}

impl<'a> TypeChecker<'a> {
    pub fn new(rules: &'a Rules, lets: &'a Lets, scope: Scope) -> Self {
        Self {
            rules,
            lets,
            scope,
            errors: Vec::new(),
            warnings: Vec::new(),
            dependencies: Vec::new(),
            called_bytes: 0,
            call_depth: 0,
            arguments: Vec::new(),
        }
    }

    pub(super) fn error(
        &mut self,
        span: &Range<usize>,
        message: impl Into<String>,
        help: impl Help,
    ) -> Reported {
        let mut error = FormulaError::new(span.clone(), message);
        error.help = help.text();
        self.errors.push(error);
        Reported
    }

    /// Records an error where a value was wanted.
    pub(super) fn fail<T>(
        &mut self,
        span: &Range<usize>,
        message: impl Into<String>,
        help: impl Help,
    ) -> Option<T> {
        self.error(span, message, help);
        None
    }

    pub(super) fn depend(&mut self, dependency: Dependency, span: &Range<usize>) {
        self.dependencies.push((dependency, span.clone()));
    }

    pub fn expr(&mut self, expr: &Expr<'_>) -> Typed {
        if self.errors.len() > ERRORS_MAX {
            return None;
        }
        match &expr.kind {
            ExprKind::Literal(value, found) => Some((Formula::Const(*value), *found)),
            ExprKind::Percent(share) => Some((Formula::Const(*share), Type::Number)),
            ExprKind::Name(_) => self.name(&expr.word()?),
            ExprKind::Field(unit, field) => self.field(unit, field),
            ExprKind::Call(function, arguments) => self.call(function, arguments),
            ExprKind::Prefix(Unary::Not, inner) => Some((
                unary(Unary::Not, self.typed(inner, Type::Condition)?),
                Type::Condition,
            )),
            ExprKind::Prefix(operation, inner) => {
                let (mut inner, found) = self.quantities(std::slice::from_ref(inner))?;
                Some((unary(*operation, inner.pop()?), found))
            }
            ExprKind::Infix(operator, sides) => self.infix(*operator, sides, &expr.span),
        }
    }

    pub fn typed(&mut self, expr: &Expr<'_>, expected: Type) -> Option<Formula> {
        let (formula, found) = self.expr(expr)?;
        self.convert(formula, found, expected, &expr.span)
    }

    pub fn convert(
        &mut self,
        formula: Formula,
        found: Type,
        expected: Type,
        span: &Range<usize>,
    ) -> Option<Formula> {
        if found == expected {
            return Some(formula);
        }
        let help = match (expected, found, &formula) {
            (Type::Place, Type::Unit, _) => return Some(place_of(formula)),
            (Type::Place, ..) => {
                "name a unit, `point` or `aim`, or work it out with `offset`".into()
            }
            (Type::Ability, ..) => "name an ability, or ask for one with `last_cast(unit)`".into(),
            (Type::Unit, Type::Place, _) => {
                "select the units there, as in `to = { area = 5, from = \"aim\" }`".into()
            }
            (_, Type::Place, _) => "measure to it, as in `distance(point, target)`".into(),
            (_, Type::Ability, _) => "compare it with `==`, or ask `tagged(ability, tag)`".into(),
            (Type::Duration, Type::Number, Formula::Const(number)) => {
                format!("a duration needs its unit: write \"{number}ms\" or \"{number}s\"")
            }
            (Type::Duration, Type::Number, _) => "multiply it by `1s` or `1ms`".into(),
            (Type::Number, Type::Duration, _) => "divide it by `1s` to count its seconds".into(),
            (Type::Condition, Type::Number, Formula::Const(0.0..1.0)) => {
                "for a probability, write `chance(30%)`".into()
            }
            (Type::Condition, ..) => "compare it with something, as in `a > b`".into(),
            (_, Type::Condition, _) => "choose a value with `if(condition, a, b)`".into(),
            (_, Type::Unit, _) => "read a stat or resource of it, as in `target.health`".into(),
            _ => "name a role, such as `source` or `target`".into(),
        };
        self.fail(
            span,
            format!(
                "expected {}, found {}",
                type_name(expected),
                type_name(found)
            ),
            help,
        )
    }

    /// Expressions that must all have the type of the first. Units may mix with places.
    pub(super) fn same_type(&mut self, exprs: &[Expr<'_>]) -> Option<(Vec<Formula>, Type)> {
        let all: Vec<_> = exprs.iter().map(|expr| self.expr(expr)).collect();
        let mut types = all.iter().flatten().map(|it| it.1);
        let common = types.next().map(|first| match first {
            Type::Unit if types.any(|it| it == Type::Place) => Type::Place,
            first => first,
        });
        let formulas: Vec<_> = (all.into_iter().zip(exprs))
            .map(|(typed, expr)| {
                let (formula, found) = typed?;
                self.convert(formula, found, common?, &expr.span)
            })
            .collect();
        Some((formulas.into_iter().collect::<Option<_>>()?, common?))
    }

    /// Expressions that must be all numbers or all durations.
    pub(super) fn quantities(&mut self, exprs: &[Expr<'_>]) -> Option<(Vec<Formula>, Type)> {
        let (mut formulas, found) = self.same_type(exprs)?;
        if !matches!(found, Type::Number | Type::Duration) {
            self.convert(formulas.pop()?, found, Type::Number, &exprs[0].span)?;
        }
        Some((formulas, found))
    }

    fn infix(&mut self, operator: Operator, sides: &[Expr<'_>; 2], span: &Range<usize>) -> Typed {
        use Type::{Condition, Duration, Number};
        let (Operator::Arithmetic(operation) | Operator::Comparison(operation)) = operator else {
            let [a, b] = sides.each_ref().map(|side| self.typed(side, Condition));
            let formula = match operator {
                Operator::And => conditional(a?, b?, Formula::Const(0.0)),
                _ => logical_or(a?, b?),
            };
            return Some((formula, Condition));
        };
        let [a, b] = sides.each_ref().map(|side| self.expr(side));
        let ((a, left), (b, right)) = (a?, b?);
        let same_type = left == right && matches!(left, Number | Duration);
        let result = match (operation, left, right) {
            (Binary::Equal | Binary::NotEqual, ..) if left == right => Condition,
            _ if same_type && operator.is_comparison() => Condition,
            (Binary::Add | Binary::Subtract, ..) if same_type => left,
            (Binary::Multiply | Binary::Divide, Number | Duration, Number) => left,
            (Binary::Multiply, Number, Duration) => Duration,
            (Binary::Divide, Duration, Duration) => Number,
            _ => return self.operand_mismatch(operation, left, right, span),
        };
        self.lint_percentages(operator, sides, [&a, &b]);
        Some((binary(operation, a, b), result))
    }

    fn operand_mismatch(
        &mut self,
        operation: Binary,
        left: Type,
        right: Type,
        span: &Range<usize>,
    ) -> Typed {
        let (a, b) = (type_name(left), type_name(right));
        let (message, is_comparison) = match operation {
            Binary::Add => (format!("cannot add {a} and {b}"), false),
            Binary::Subtract => (format!("cannot subtract {b} from {a}"), false),
            Binary::Multiply => (format!("cannot multiply {a} by {b}"), false),
            Binary::Divide => (format!("cannot divide {a} by {b}"), false),
            _ => (format!("cannot compare {a} with {b} in this way"), true),
        };
        let help = if [left, right].contains(&Type::Unit) {
            "read a stat or resource of the unit, as in `target.health`"
        } else if [left, right].contains(&Type::Place) {
            "measure with `distance(a, b)`, and move a place with `offset(from, toward, metres)`"
        } else if [left, right].contains(&Type::Ability) {
            "an ability can only be compared with another, by `==` and `!=`"
        } else if ![left, right].contains(&Type::Condition) {
            "give a number its unit (`500ms`, `n * 1s`), or count a duration's seconds (`age / 1s`)"
        } else if is_comparison {
            "join comparisons with `and`, as in `a < b and b < c`"
        } else {
            "turn the condition into a number with `if(condition, 1, 0)`"
        };
        self.fail(span, message, help)
    }
}

/// The place of the unit that a formula gives.
fn place_of(unit: Formula) -> Formula {
    match unit {
        Formula::Unit(role) => Formula::Place(Place::Unit(role)),
        Formula::If(parts) => {
            let [condition, then, otherwise] = *parts;
            conditional(condition, place_of(then), place_of(otherwise))
        }
        Formula::Select(parts) => {
            let mut parts = parts.into_vec().into_iter();
            let index = parts.next();
            Formula::Select(index.into_iter().chain(parts.map(place_of)).collect())
        }
        Formula::Bind(name, parts) => {
            let [argument, body] = *parts;
            Formula::Bind(name, Box::new([argument, place_of(body)]))
        }
        // Nobody, who is nowhere.
        other => other,
    }
}

pub(super) fn unary(operation: Unary, operand: Formula) -> Formula {
    match operand {
        Formula::Const(value) => Formula::Const(operation.apply(value)),
        operand => Formula::Unary(operation, Box::new(operand)),
    }
}

pub(super) fn binary(operation: Binary, a: Formula, b: Formula) -> Formula {
    match (a, b) {
        (Formula::Const(a), Formula::Const(b)) => Formula::Const(operation.apply(a, b)),
        (a, b) => Formula::Binary(operation, Box::new([a, b])),
    }
}

pub(super) fn conditional(condition: Formula, then: Formula, otherwise: Formula) -> Formula {
    match condition {
        Formula::Const(0.0) => otherwise,
        Formula::Const(_) => then,
        condition => Formula::If(Box::new([condition, then, otherwise])),
    }
}

pub(super) fn logical_or(a: Formula, b: Formula) -> Formula {
    conditional(a, Formula::Const(1.0), b)
}
