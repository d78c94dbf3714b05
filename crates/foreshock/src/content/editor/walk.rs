//! Finds every name and keyword in one file.

use std::ops::Range;

use super::shape::{self, KeyRole, NAME_KINDS, Shape, VALUE_KINDS};
use crate::content::formula::parser::{self, Expr, ExprKind, Word};
use crate::content::keys::{Key, Kind};
use crate::content::source::tree::{Node, Table, Value};

/// The definition that something is written in, as its section and name.
pub(super) type Owner<'t> = (&'static str, &'t str);

/// A name as it was found, before all definitions are known.
pub(super) struct Found<'t> {
    pub name: &'t str,
    pub bytes: Range<usize>,
    /// What it can be. The first of these groups in which it is defined decides, and it is all that
    /// it is defined as there.
    pub kinds: Vec<Vec<&'static str>>,
    pub is_definition: bool,
    pub owner: Option<Owner<'t>>,
    /// The key that it is written under.
    pub key: &'static str,
}

#[derive(Default)]
pub(super) struct Walker<'t> {
    pub names: Vec<Found<'t>>,
    /// Each key of the format with its description, and the definition that it is in.
    pub keywords: Vec<(Range<usize>, &'static str, Option<Owner<'t>>)>,
    owner: Option<Owner<'t>>,
    key: &'static str,
    /// The parameters of the named formula or steps being walked.
    parameters: Vec<&'t str>,
}

fn each_alone(kinds: &[&'static str]) -> Vec<Vec<&'static str>> {
    kinds.iter().map(|&kind| vec![kind]).collect()
}

impl<'t> Walker<'t> {
    pub fn table(&mut self, table: &'t Table, shape: Shape) {
        for (name, entry) in table {
            let (role, child) = shape.child(name, &|key| table.contains_key(key));
            // A key in quotes has them in its span.
            let bytes = entry.key.bytes();
            let quotes = bytes.len().saturating_sub(name.len()) / 2;
            let bytes = bytes.start + quotes..bytes.end - quotes;
            let outer = self.owner;
            match role {
                KeyRole::Keyword(about) => self.keywords.push((bytes, about, self.owner)),
                KeyRole::Defines(section) => {
                    (self.owner, self.parameters) = (Some((section, &**name)), Vec::new());
                    self.add(name, bytes, vec![vec![section]], true);
                    let with = entry.node.get("with").map_or(&[][..], Node::items);
                    self.parameters = with.iter().filter_map(Node::text).collect();
                }
                KeyRole::Names(kind) => self.push(name, bytes, vec![vec![kind]], false),
                KeyRole::Other => {}
            }
            self.node(&entry.node, child);
            if self.owner != outer {
                (self.owner, self.parameters) = (outer, Vec::new());
            }
        }
    }

    fn node(&mut self, node: &'t Node, shape: Shape) {
        match (&node.value, shape) {
            (_, Shape::Unknown) => {}
            (Value::Table(table), _) => self.table(table, shape),
            (Value::List(items), _) => items.iter().for_each(|item| self.node(item, shape.item())),
            // A string with escapes is not in the file as it reads, so its names have no place.
            (Value::Text(text), Shape::Value(key, kind))
                if text.len() == node.span.bytes().len() =>
            {
                self.text(text, node.span.bytes().start, key, kind);
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &'t str, start: usize, key: &'static Key, kind: &'static Kind) {
        let section = self.owner.map_or("", |owner| owner.0);
        self.key = key.name;
        if section == "table"
            || kind
                .words()
                .iter()
                .any(|word| word.eq_ignore_ascii_case(text.trim()))
        {
            return;
        }
        let name = kind.alternatives().find_map(|kind| match kind {
            Kind::Name(description) => Some(*description),
            _ => None,
        });
        // Where an ability is named, a formula may give one.
        let may_be_formula = name == Some("ability");
        if let Some(description) = name.filter(|_| !may_be_formula) {
            let defines =
                matches!(description, "new" | "value" | "parameter") || key.name == "name";
            let kinds = vec![shape::name_kinds(description, section)];
            self.add(text, start..start + text.len(), kinds, defines);
        } else if (may_be_formula || kind.alternatives().any(Kind::takes_formula))
            && let Ok(expr) = parser::parse(text)
        {
            self.expr(&expr, start, name.as_slice());
        }
    }

    /// `expected` has the kinds of definition that a bare name here should be, if any.
    fn expr(&mut self, expr: &Expr<'t>, start: usize, expected: &[&'static str]) {
        let mut add = |word: &Word<'t>, kinds, is_value| {
            let bytes = start + word.span.start..start + word.span.end;
            match is_value {
                true => self.add(word.text, bytes, kinds, false),
                false => self.push(word.text, bytes, kinds, false),
            }
        };
        let values = || [each_alone(VALUE_KINDS), vec![vec!["built-in"]]].concat();
        match &expr.kind {
            ExprKind::Name(text) => {
                let kinds = [vec![expected.to_vec()], values(), vec![NAME_KINDS.to_vec()]];
                add(
                    &Word {
                        text,
                        span: expr.span.clone(),
                    },
                    kinds.concat(),
                    true,
                );
            }
            ExprKind::Field(_, field) => add(field, each_alone(&["stat", "resource"]), false),
            ExprKind::Call(function, arguments) => {
                add(
                    function,
                    each_alone(&["host", "formula", "function"]),
                    false,
                );
                for (index, argument) in arguments.iter().enumerate() {
                    let is_column = shape::parameter_name(function.text, index) == Some("column");
                    let is_parameter = argument
                        .word()
                        .is_some_and(|it| self.parameters.contains(&it.text));
                    if !is_column || is_parameter {
                        self.expr(argument, start, shape::argument_kinds(function.text, index));
                    }
                }
                return;
            }
            _ => {}
        }
        expr.operands()
            .iter()
            .for_each(|operand| self.expr(operand, start, &[]));
    }

    /// Adds a name that a parameter of the same name would hide.
    fn add(
        &mut self,
        name: &'t str,
        bytes: Range<usize>,
        mut kinds: Vec<Vec<&'static str>>,
        defines: bool,
    ) {
        if let Some((section, _)) = self.owner.filter(|_| self.parameters.contains(&name)) {
            kinds = vec![shape::name_kinds("parameter", section)];
        }
        self.push(name, bytes, kinds, defines);
    }

    fn push(
        &mut self,
        name: &'t str,
        bytes: Range<usize>,
        kinds: Vec<Vec<&'static str>>,
        is_definition: bool,
    ) {
        let (owner, key) = (self.owner, self.key);
        self.names.push(Found {
            name,
            bytes,
            kinds,
            is_definition,
            owner,
            key,
        });
    }
}
