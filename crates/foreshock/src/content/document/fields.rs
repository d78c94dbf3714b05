//! One table's keys, checked against its [`TableSpec`], and readers for plain values.

use crate::content::diagnostics::report::{Report, Span};
use crate::content::diagnostics::suggest::one_of;
use crate::content::keys::{Key, Kind, TableSpec};
use crate::content::names::check_name;
use crate::content::source::tree::{KeyValue, Node, Table, Value};

#[derive(Clone)]
pub(in crate::content) struct Fields<'a> {
    spec: &'static TableSpec,
    /// Where to point when a key is missing.
    pub span: Span,
    pub entries: Vec<(&'static Key, &'a KeyValue)>,
}

impl<'a> Fields<'a> {
    /// Reports and drops the keys that the form lacks.
    pub fn read(spec: &'static TableSpec, node: &'a Node, report: &mut Report) -> Self {
        let mut entries = Vec::new();
        for (name, entry) in expect_table(node, report).into_iter().flatten() {
            match spec.key(name) {
                Some(key) => entries.push((key, entry)),
                None => {
                    let message = format!("unknown key `{name}` in {}", spec.noun);
                    report.error(entry.key, message, || one_of(name, spec.names()));
                }
            }
        }
        let span = node.span;
        Self {
            spec,
            span,
            entries,
        }
    }

    pub fn entry(&self, name: &str) -> Option<(&'static Key, &'a KeyValue)> {
        debug_assert!(
            self.spec.key(name).is_some(),
            "{} has no `{name}`",
            self.spec.noun
        );
        self.entries
            .iter()
            .find(|(key, _)| key.name == name)
            .copied()
    }

    pub fn get(&self, name: &str) -> Option<&'a Node> {
        self.entry(name).map(|(_, entry)| &entry.node)
    }

    /// Where the key is written, or else the table.
    pub fn span_of(&self, name: &str) -> Span {
        self.entry(name).map_or(self.span, |(_, entry)| entry.key)
    }

    pub fn require(&self, name: &str, report: &mut Report) -> Option<&'a Node> {
        let node = self.get(name);
        if node.is_none() {
            let help = self
                .spec
                .key(name)
                .map(|key| format!("`{name}`: {}", key.about));
            report.error(
                self.span,
                format!("{} needs `{name}`", self.spec.noun),
                help,
            );
        }
        node
    }

    /// The `meta` table, if there is one.
    pub fn meta(&self, report: &mut Report) -> Option<&'a Node> {
        self.get("meta")
            .filter(|node| expect_table(node, report).is_some())
    }

    pub fn flag(&self, name: &str, report: &mut Report) -> Option<bool> {
        let node = self.get(name)?;
        if let Value::Flag(flag) = node.value {
            return Some(flag);
        }
        let quoted = node
            .text()
            .and_then(|text| text.to_lowercase().parse::<bool>().ok());
        let help = quoted.map(|flag| format!("write `{flag}`, without quotes"));
        report.error(node.span, mismatch("true or false", node), help);
        None
    }

    /// Reads a keyword. `meanings` has a value for each of the key's words, in the same order.
    pub fn word<T: Copy>(&self, name: &str, meanings: &[T], report: &mut Report) -> Option<T> {
        let (key, entry) = self.entry(name)?;
        let words = key.kind.words();
        debug_assert_eq!(words.len(), meanings.len(), "the words of `{name}`");
        let text = entry.node.text();
        let found = text.and_then(|text| words.iter().position(|word| is_word(text, word)));
        if found.is_none() {
            let message = match text {
                Some(text) => format!("`{name}` cannot be `{text}`"),
                None => mismatch("a word in quotes", &entry.node),
            };
            let help = one_of(text.unwrap_or(""), words.iter().copied());
            report.error(entry.node.span, message, help);
        }
        found.map(|index| meanings[index])
    }

    pub fn list(&self, name: &str, report: &mut Report) -> &'a [Node] {
        self.get(name).map_or(&[], |node| expect_list(node, report))
    }

    /// The entries of a table whose keys are the designer's own.
    pub fn map(
        &self,
        name: &str,
        report: &mut Report,
    ) -> impl Iterator<Item = (&'a str, &'a KeyValue)> + use<'a> {
        let table = self.get(name).and_then(|node| expect_table(node, report));
        table
            .into_iter()
            .flatten()
            .map(|(key, entry)| (&**key, entry))
    }

    /// The table under a key, checked against the form that the key names.
    pub fn nested(&self, name: &str, report: &mut Report) -> Option<Self> {
        let (key, entry) = self.entry(name)?;
        let spec = key.kind.alternatives().find_map(|kind| match kind {
            Kind::Table(spec) => Some(*spec),
            _ => None,
        })?;
        Some(Self::read(spec, &entry.node, report))
    }
}

/// Keywords ignore letter case and stray spaces.
pub(in crate::content) fn is_word(text: &str, word: &str) -> bool {
    text.trim().eq_ignore_ascii_case(word)
}

pub(in crate::content) fn mismatch(expected: &str, found: &Node) -> String {
    format!("expected {expected}, found {}", found.describe())
}

pub(in crate::content) fn expect_table<'a>(
    node: &'a Node,
    report: &mut Report,
) -> Option<&'a Table> {
    if node.table().is_none() {
        report.error(
            node.span,
            mismatch("a table", node),
            "a table is `{ key = value }`",
        );
    }
    node.table()
}

pub(in crate::content) fn expect_list<'a>(node: &'a Node, report: &mut Report) -> &'a [Node] {
    if !matches!(node.value, Value::List(_)) {
        let help = "a list goes in square brackets, even a list of one";
        report.error(node.span, mismatch("a list", node), help);
    }
    node.items()
}

pub(in crate::content) fn expect_name<'a>(node: &'a Node, report: &mut Report) -> Option<&'a str> {
    if node.text().is_none() {
        report.error(node.span, mismatch("a name in quotes", node), ());
    }
    node.text()
        .filter(|name| check_name(name, node.span, report))
}
