//! `[const]`, and the order in which constants and named formulas become available.
//!
//! A constant is folded to one value, so that constants built from constants cannot grow.

use super::Compiler;
use crate::content::diagnostics::report::Span;
use crate::content::formula::parser::{self, Expr, ExprKind, Word};
use crate::content::formula::scope::{Has, Scope};
use crate::content::graph;
use crate::content::source::tree::Node;
use crate::rules::formula::Formula;

impl Compiler<'_> {
    /// Compiles each constant and named formula after those that it uses. One on a cycle stays
    /// unavailable, so a formula can never call itself.
    pub(super) fn constants_and_formulas(&mut self) {
        let (constants, formulas) = (self.document.section("const"), &self.templates.formulas);
        let constant_names = constants.keys().map(|name| &**name);
        let names: Vec<&str> = constant_names.chain(formulas.keys().copied()).collect();
        let (constant_names, formula_names) = names.split_at(constants.len());
        let inputs = |node: Option<&Node>, parameters: &[(&str, Span)]| {
            let mut inputs = Vec::new();
            if let Some((node, Ok(expr))) =
                node.and_then(|it| Some((it, parser::parse(it.text()?))))
            {
                self.visit_uses(&expr, &mut |word, is_call| {
                    let index = match is_call {
                        true => formula_names
                            .binary_search(&word.text)
                            .ok()
                            .map(|it| it + constants.len()),
                        false if parameters.iter().any(|it| it.0 == word.text) => None,
                        false => constant_names.binary_search(&word.text).ok(),
                    };
                    inputs.extend(index.map(|index| (index, node.within(word.span))));
                });
            }
            inputs
        };
        let edges: Vec<_> = (constants.values().map(|it| inputs(Some(&it.node), &[])))
            .chain(formulas.values().map(|it| inputs(it.body, &it.parameters)))
            .collect();
        self.rules.constants = constant_names
            .iter()
            .map(|&name| (name.into(), None))
            .collect();
        self.rules.formulas = formula_names
            .iter()
            .map(|&name| (name.into(), None))
            .collect();
        let mut is_done = vec![false; names.len()];
        for index in graph::order(&edges, |index| names[index], self.report) {
            let name = names[index];
            if index < constants.len() {
                let scope = Scope::new("a constant", Has::empty());
                if let Some((Formula::Const(value), found)) =
                    self.any_formula(&constants[name].node, scope)
                {
                    self.rules
                        .constants
                        .insert(name.into(), Some((value, found)));
                }
            } else if edges[index].iter().all(|&(input, _)| is_done[input]) {
                self.named_formula(name);
            }
            is_done[index] = true;
        }
    }

    /// Visits each bare name that could be a constant, and with `true` each name that is called.
    fn visit_uses<'t>(&self, expr: &Expr<'t>, visit: &mut impl FnMut(Word<'t>, bool)) {
        let mut operands = expr.operands();
        match &expr.kind {
            ExprKind::Name(_) => expr.word().into_iter().for_each(|word| visit(word, false)),
            // Its table, its column and a named row are not values, though a constant may share a name.
            ExprKind::Call(function, arguments)
                if function.text.eq_ignore_ascii_case("lookup")
                    && !self.templates.formulas.contains_key(function.text) =>
            {
                let table = arguments
                    .first()
                    .and_then(|it| self.rules.tables.get(it.word()?.text)?.as_ref());
                let row = arguments
                    .get(2)
                    .and_then(Expr::word)
                    .map(|it| it.text.to_lowercase());
                let is_named = table
                    .zip(row)
                    .is_some_and(|(table, row)| table.named_rows.contains_key(&*row));
                operands = arguments.get(2 + usize::from(is_named)..).unwrap_or(&[]);
            }
            ExprKind::Call(function, _) => visit(function.clone(), true),
            _ => {}
        }
        operands
            .iter()
            .for_each(|operand| self.visit_uses(operand, visit));
    }

    pub(super) fn warn_of_unused_constants(&mut self) {
        for (name, entry) in self.document.section("const") {
            if !self.used_constants.contains(name) && !self.document.scenario_words.contains(name) {
                self.report
                    .warn(entry.key, format!("constant `{name}` is never used"), ());
            }
        }
    }
}
