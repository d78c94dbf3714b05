//! Calls of named formulas, which are written out and checked where they are called.
//!
//! An argument that is a bare name replaces its parameter as it is, so it can be a role, an effect
//! or a table's row. Any other is evaluated once, into a hidden `let` named `FORMULA.PARAMETER`,
//! which no name in a pack can collide with.

use std::ops::Range;

use super::check::{Argument, Dependency, TypeChecker, Typed};
use super::parser::{self, Expr, Word};
use crate::limits::{FORMULA_CALLS_BYTES_MAX, FORMULA_DEPTH_MAX};
use crate::rules::data::NamedFormula;
use crate::rules::formula::Formula;

/// Whether reading a formula again is as cheap as reading a `let`, and gives the same value.
fn is_plain(formula: &Formula) -> bool {
    use Formula::{Ability, Const, Fact, Let, Resource, Stat, Unit};
    matches!(
        formula,
        Const(_) | Fact(_) | Let(..) | Unit(_) | Ability(_) | Stat(..) | Resource(..)
    )
}

impl<'a> TypeChecker<'a> {
    pub(super) fn call_named(&mut self, name: &Word<'_>, arguments: &[Expr<'_>]) -> Typed {
        self.depend(
            Dependency::Reusable("formula", name.text.into()),
            &name.span,
        );
        // One that is missing has an error of its own, such as calling itself.
        let named: &'a NamedFormula = self.rules.formulas.get(name.text)?.as_ref()?;
        let parameters: Vec<_> = named.parameters.iter().map(|it| &*it.0).collect();
        let count = parameters.len();
        (self.check_arity(name, &parameters.join(", "), count..=count, arguments)).ok()?;
        let body = parser::parse(&named.text).ok()?;
        let depth = body.depth + count + 1;
        if self.called_bytes > FORMULA_CALLS_BYTES_MAX {
            return None;
        }
        self.called_bytes += named.text.len() + count;
        if self.called_bytes > FORMULA_CALLS_BYTES_MAX
            || self.call_depth + depth > FORMULA_DEPTH_MAX
        {
            let message = format!(
                "written out, the formulas that this calls are over {FORMULA_CALLS_BYTES_MAX} \
                bytes long or {FORMULA_DEPTH_MAX} operations deep"
            );
            return self.fail(
                &name.span,
                message,
                "name a part with `let`, and pass that on",
            );
        }

        let (mut names, mut values, mut bound) = (Vec::new(), Vec::new(), Vec::new());
        for (&(_, id), argument) in named.parameters.iter().zip(arguments) {
            if let Some(word) = argument.word() {
                names.push(word.text);
                continue;
            }
            names.push(self.rules.name(id));
            let value = self
                .expr(argument)
                .map(|(formula, found)| match is_plain(&formula) {
                    true => (formula, found),
                    false => {
                        bound.push((id, formula));
                        (Formula::of_let(id, found), found)
                    }
                });
            values.push(Argument {
                name: self.rules.name(id),
                value,
            });
        }
        let mut body: Expr<'_> = body;
        body.rename(&|word| {
            parameters
                .iter()
                .position(|it| *it == word)
                .map_or(word, |it| names[it])
        });

        let outer = self.arguments.len();
        self.arguments.extend(values);
        self.call_depth += depth;
        let typed = self.check_body(name, &body);
        self.call_depth -= depth;
        self.arguments.truncate(outer);
        let (body, found) = typed?;
        let bind = |body, (id, argument)| match body {
            Formula::Const(_) => body,
            _ => Formula::Bind(id, Box::new([argument, body])),
        };
        Some((bound.into_iter().rev().fold(body, bind), found))
    }

    /// Checks a body, whose spans are in another text, and moves what it finds to the call.
    fn check_body(&mut self, name: &Word<'_>, body: &Expr<'_>) -> Typed {
        let before = (
            self.errors.len(),
            self.warnings.len(),
            self.dependencies.len(),
        );
        let typed = self.expr(body);
        for problem in self.errors[before.0..]
            .iter_mut()
            .chain(&mut self.warnings[before.1..])
        {
            let own: Range<usize> = std::mem::replace(&mut problem.span, name.span.clone());
            problem.inside.get_or_insert((name.text.into(), own));
        }
        for (_, span) in &mut self.dependencies[before.2..] {
            span.clone_from(&name.span);
        }
        typed
    }
}
