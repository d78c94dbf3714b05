//! Warns of a percentage that is used as if it were a share of the value beside it.
//!
//! `50%` is just 0.5. That is right beside a chance or a rate, and a mistake beside an amount such
//! as health.

use super::check::TypeChecker;
use super::error::FormulaError;
use super::parser::{Expr, ExprKind, Operator};
use crate::rules::Rules;
use crate::rules::formula::{Binary, Fact, Formula, Unary};
use crate::rules::table::{ResourceId, StatId};

/// Factors such as `1 + 10%` or a critical hit's `2 + 50%` go up to this. More is an amount.
const FACTOR_MAX: f64 = 2.0;

impl Expr<'_> {
    /// Its value, if it is a percentage other than 0, with or without a sign.
    pub fn percentage(&self) -> Option<f64> {
        match &self.kind {
            ExprKind::Percent(share) => Some(*share).filter(|share| *share != 0.0),
            ExprKind::Prefix(Unary::Negate, inner) => inner.percentage().map(|share| -share),
            _ => None,
        }
    }
}

/// Whether a stat is known to hold an amount, as opposed to a chance, a rate or a factor.
pub(in crate::content) fn is_amount_stat(rules: &Rules, stat: StatId) -> bool {
    is_amount(rules, &rules.stats[stat].default, false)
}

/// Whether a resource holds an amount, as opposed to a level between 0 and 1.
pub(in crate::content) fn is_amount_resource(rules: &Rules, resource: ResourceId) -> bool {
    let max = &rules.stats[rules.resources[resource].max].default;
    !matches!(max, Formula::Const(max) if *max <= FACTOR_MAX)
}

/// `follow_stats` is false inside a stat's default, where stats may still form a cycle.
fn is_amount(rules: &Rules, formula: &Formula, follow_stats: bool) -> bool {
    let inner = |formula| is_amount(rules, formula, follow_stats);
    match formula {
        Formula::Const(number) => number.abs() > FACTOR_MAX,
        Formula::Stat(_, stat) => follow_stats && is_amount_stat(rules, *stat),
        Formula::Resource(_, resource) => is_amount_resource(rules, *resource),
        Formula::Fact(Fact::Amount | Fact::Dealt | Fact::Travelled)
        | Formula::Roll(..)
        | Formula::Distance(..) => true,
        Formula::Binary(operation, sides) => match (operation, &**sides) {
            (Binary::Add | Binary::Subtract, [a, b]) => inner(a) || inner(b),
            (Binary::Multiply, [Formula::Const(1.0..), other] | [other, Formula::Const(1.0..)]) => {
                inner(other)
            }
            _ => false,
        },
        _ => false,
    }
}

impl TypeChecker<'_> {
    pub(super) fn lint_percentages(
        &mut self,
        operator: Operator,
        sides: &[Expr<'_>; 2],
        [left, right]: [&Formula; 2],
    ) {
        let (verb, help) = match operator {
            Operator::Comparison(_) => (
                "compared with",
                "say what it is a share of, as in `target.health < 50% * target.max_health`",
            ),
            Operator::Arithmetic(Binary::Add | Binary::Subtract) => (
                "added to or taken from",
                "to change an amount by a share of itself, multiply, as in `100 * (1 + 10%)`",
            ),
            _ => return,
        };
        for (side, other) in sides.iter().zip([right, left]) {
            if let Some(share) = side.percentage()
                && is_amount(self.rules, other, true)
            {
                let share = share as f32;
                let message = format!("this percentage is just {share}, {verb} an amount");
                let warning = FormulaError::new(side.span.clone(), message);
                self.warnings.push(warning.with_help(help));
            }
        }
    }
}
