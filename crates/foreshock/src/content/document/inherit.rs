//! Resolves `extends`, and bounds what it expands to before anything is compiled.

use std::collections::BTreeMap;

use super::fields::{Fields, expect_name};
use super::merge::{Document, alternative_key};
use crate::content::diagnostics::report::{Report, Reported, Span};
use crate::content::diagnostics::suggest::one_of;
use crate::content::graph;
use crate::content::keys::{DEFINITIONS, TableSpec};
use crate::content::source::tree::{Node, Value};
use crate::limits::EXPANDED_BYTES_MAX;

/// One section's definitions by name, each with the keys that it inherits.
pub(in crate::content) type Section<'a> = BTreeMap<&'a str, Fields<'a>>;

/// The size of the content as `extends`, `run` and named formulas are written out.
#[derive(Default)]
pub(in crate::content) struct ExpandedSize(usize);

impl ExpandedSize {
    /// Fails from the addition that passes the limit on, and reports that one.
    pub fn add(&mut self, bytes: usize, span: Span, report: &mut Report) -> Result<(), Reported> {
        let was_within = !self.is_over();
        self.0 = self.0.saturating_add(bytes);
        if was_within && self.is_over() {
            let limit = EXPANDED_BYTES_MAX >> 20;
            let message = format!("the content expands to more than {limit} MiB");
            let help = "each `extends`, `run` and call of a named formula makes a copy";
            report.error(span, message, help);
        }
        if self.is_over() {
            Err(Reported)
        } else {
            Ok(())
        }
    }

    pub fn is_over(&self) -> bool {
        self.0 > EXPANDED_BYTES_MAX
    }
}

/// Every section of definitions, or `None` if they are too large once expanded.
pub(in crate::content) fn expand<'a>(
    document: &'a Document,
    size: &mut ExpandedSize,
    report: &mut Report,
) -> Option<BTreeMap<&'static str, Section<'a>>> {
    let mut sections = BTreeMap::new();
    for spec in DEFINITIONS {
        let section = resolve(document, spec, report);
        for fields in section.values() {
            let weights =
                (fields.entries.iter()).map(|(key, entry)| weight(&entry.node, key.name == "meta"));
            let bytes = weights.fold(0, usize::saturating_add);
            size.add(bytes, fields.span, report).ok()?;
        }
        sections.insert(spec.name, section);
    }
    Some(sections)
}

fn resolve<'a>(
    document: &'a Document,
    spec: &'static TableSpec,
    report: &mut Report,
) -> Section<'a> {
    let definitions = document.section(spec.name);
    let names: Vec<&str> = definitions.keys().map(|name| &**name).collect();
    let mut all = Vec::with_capacity(names.len());
    let mut parents = Vec::with_capacity(names.len());
    for entry in definitions.values() {
        let mut fields = Fields::read(spec, &entry.node, report);
        fields.span = entry.key;
        let parent = fields.get("extends").and_then(|node| {
            let name = expect_name(node, report)?;
            let index = names.binary_search(&name).ok();
            if index.is_none() {
                let message = format!("there is no {} `{name}` to extend", spec.name);
                report.error(node.span, message, || one_of(name, names.iter().copied()));
            }
            Some((index?, node.span))
        });
        parents.push(Vec::from_iter(parent));
        all.push(fields);
    }
    for child in graph::order(&parents, |index| names[index], report) {
        let Some(&(parent, _)) = parents[child].first() else {
            continue;
        };
        let own = &all[child].entries;
        let replaced = |name| {
            own.iter()
                .any(|(key, _)| key.name == name || alternative_key(key.name) == Some(name))
        };
        let mut inherited = all[parent].entries.clone();
        inherited.retain(|(key, _)| !replaced(key.name));
        all[child].entries.extend(inherited);
    }
    names.into_iter().zip(all).collect()
}

/// Roughly the bytes that a value takes to write, counting twice what is compiled twice. Operators,
/// and tables in `meta`, count for more, because they take far more memory than text.
pub(in crate::content) fn weight(node: &Node, is_meta: bool) -> usize {
    const VALUE: usize = 8;
    const META_TABLE: usize = 48;
    let inside = match &node.value {
        Value::Flag(_) | Value::Number(_) => 0,
        Value::Text(text) if is_meta => text.len(),
        Value::Text(text) => text.len() + VALUE * text.matches(['+', '-', '*', '/', ',']).count(),
        Value::List(items) => (items.iter())
            .map(|item| weight(item, is_meta))
            .fold(0, usize::saturating_add),
        Value::Table(table) => {
            let own = if is_meta { META_TABLE } else { 0 };
            table.iter().fold(own, |sum, (key, entry)| {
                let twice =
                    &**key == "else" && table.contains_key("spend") && table.contains_key("if");
                let value = weight(&entry.node, is_meta).saturating_mul(1 + usize::from(twice));
                sum.saturating_add(value).saturating_add(key.len())
            })
        }
    };
    inside.saturating_add(VALUE)
}
