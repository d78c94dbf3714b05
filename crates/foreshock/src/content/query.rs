//! Formulas that ask about a running world from outside it.

use super::formula::check::TypeChecker;
use super::formula::error::FormulaError;
use super::formula::lets::Lets;
use super::formula::lexer::{Token, tokens};
use super::formula::parser::{self, Expr, ExprKind};
use super::formula::scope::{Has, Scope};
use crate::Rules;
use crate::rules::formula::{Formula, Type};
use crate::rules::table::LetId;

/// A formula over named units, such as `mob.health == 70`. It rolls no dice.
#[derive(Clone, Debug)]
pub struct Query {
    /// Unit number `i` is `Role::Let(LetId(i))`.
    pub(crate) formula: Formula,
    is_condition: bool,
    operands: Vec<(String, Query)>,
}

impl Query {
    /// Compiles `text`, in which each of `unit_names` stands for the unit that is given in the
    /// same place at evaluation. It is valid for these `rules` only.
    pub fn compile(rules: &Rules, text: &str, unit_names: &[&str]) -> Result<Self, FormulaError> {
        let expr = parser::parse(text)?;
        let mut lets = Lets::default();
        let mut scope = Scope::new("a query", Has::WORLD);
        for (index, name) in (0..=u16::MAX).zip(unit_names) {
            lets.bind(&mut scope, name, LetId(index), Some(Type::Unit), None);
        }
        let compile = |expr: &Expr<'_>| {
            let mut checker = TypeChecker::new(rules, &lets, scope);
            let typed = checker.expr(expr);
            let (formula, found) = typed.ok_or_else(|| checker.errors.swap_remove(0))?;
            let query = Self {
                formula,
                is_condition: found == Type::Condition,
                operands: Vec::new(),
            };
            Ok::<_, FormulaError>((query, found))
        };
        let (mut query, _) = compile(&expr)?;
        let mut parts = Vec::new();
        collect_operands(&expr, &mut parts);
        for part in parts {
            let written = &text[part.span.clone()];
            if let Ok((operand, found)) = compile(part)
                && !matches!(found, Type::Unit | Type::Place | Type::Ability)
                && !matches!(operand.formula, Formula::Const(_))
                && query.operands.iter().all(|(seen, _)| seen != written)
            {
                query.operands.push((written.to_owned(), operand));
            }
        }
        Ok(query)
    }

    /// Every word of a formula. Compiling takes time for each unit that it is given, so a caller
    /// with many passes only those that are named here.
    pub fn words(text: &str) -> impl Iterator<Item = &str> {
        tokens(text).filter_map(|(token, _)| match token {
            Token::Word(word) => Some(word),
            _ => None,
        })
    }

    /// Whether it is true (1) or false (0), rather than a quantity.
    pub fn is_condition(&self) -> bool {
        self.is_condition
    }

    /// The parts that depend on the world, as written, to show why a condition failed.
    pub fn operands(&self) -> impl Iterator<Item = (&str, &Query)> {
        self.operands
            .iter()
            .map(|(text, query)| (text.as_str(), query))
    }
}

/// Fields, calls and the sides of comparisons, outermost first.
fn collect_operands<'e, 't>(expr: &'e Expr<'t>, parts: &mut Vec<&'e Expr<'t>>) {
    match &expr.kind {
        ExprKind::Literal(..) | ExprKind::Percent(_) | ExprKind::Name(_) => {}
        ExprKind::Field(..) => parts.push(expr),
        ExprKind::Call(_, arguments) => {
            parts.push(expr);
            arguments
                .iter()
                .for_each(|argument| collect_operands(argument, parts));
        }
        ExprKind::Prefix(_, operand) => collect_operands(operand, parts),
        ExprKind::Infix(operator, sides) => {
            for side in &**sides {
                parts.extend(operator.is_comparison().then_some(side));
                collect_operands(side, parts);
            }
        }
    }
}
