//! `[const]`. Each is folded to one value, so that constants built from constants cannot grow.

use super::Compiler;
use crate::content::formula::parser;
use crate::content::formula::scope::{Has, Scope};
use crate::content::graph;
use crate::content::source::tree::Node;
use crate::rules::formula::Formula;

impl Compiler<'_> {
    pub(super) fn constants(&mut self) {
        let section = self.document.section("const");
        let names: Vec<&str> = section.keys().map(|name| &**name).collect();
        let inputs = |node: &Node| {
            let mut inputs = Vec::new();
            if let Some(Ok(expr)) = node.text().map(parser::parse) {
                expr.names(&mut |word| {
                    let index = names.binary_search(&word.text).ok();
                    inputs.extend(index.map(|index| (index, node.within(word.span))));
                });
            }
            inputs
        };
        let edges: Vec<_> = section.values().map(|entry| inputs(&entry.node)).collect();
        self.rules.constants = section.keys().map(|name| (name.clone(), None)).collect();
        for index in graph::order(&edges, |index| names[index], self.report) {
            let scope = Scope::new("a constant", Has::empty());
            let typed = self.any_formula(&section[names[index]].node, scope);
            if let Some((Formula::Const(value), found)) = typed {
                self.rules
                    .constants
                    .insert(names[index].into(), Some((value, found)));
            }
        }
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
