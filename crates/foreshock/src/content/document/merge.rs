//! A pack's files merged into one set of tables.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fields::{expect_table, mismatch};
use super::host::{self, HostDeclaration};
use crate::content::diagnostics::report::Report;
use crate::content::diagnostics::suggest::one_of;
use crate::content::formula::scope::Provided;
use crate::content::keys::FORMAT;
use crate::content::keys::{SCENARIO, section_names, top_level_names};
use crate::content::names::check_name;
use crate::content::source::tree::{self, KeyValue, Node, Table, Value};
use crate::rules::data::DataTable;

/// The built-in definitions, as section, name and keys. Their order gives them their ids.
pub(in crate::content) const BUILT_INS: [(&str, &str, &str); 9] = [
    ("stat", "move_speed", "default = 5"),
    ("stat", "cast_speed", "default = 1"),
    ("stat", "cooldown_speed", "default = 1"),
    ("resource", "health", ""),
    ("tag", "invulnerable", ""),
    ("tag", "hidden", ""),
    ("tag", "stunned", "blocks = ['move', 'cast']"),
    ("tag", "silenced", "blocks = ['cast']"),
    ("tag", "rooted", "blocks = ['move']"),
];

/// The keys of a built-in definition.
pub(in crate::content) fn built_in(section: &str, name: &str) -> Option<&'static str> {
    let mut all = BUILT_INS.iter();
    all.find(|it| (it.0, it.1) == (section, name))
        .map(|it| it.2)
}

/// The entries of one section, by name.
pub(in crate::content) type Definitions = BTreeMap<Box<str>, KeyValue>;

/// The merged tables of a pack. Every definition is a table with a valid name. `extends` is not yet
/// resolved.
#[derive(Default)]
pub(in crate::content) struct Document {
    /// `const` and each kind of definition.
    pub sections: BTreeMap<&'static str, Definitions>,
    pub host: BTreeMap<Box<str>, HostDeclaration>,
    /// Every word in scenario tables. A definition that is named there counts as used.
    pub scenario_words: BTreeSet<Box<str>>,
    /// The `interest` of the match that the content is checked for, in metres.
    pub interest: Option<f32>,
    /// An editor's cursor, as a file's name and a byte of it.
    pub cursor: Option<(String, usize)>,
    /// What the compiler found the formula at the cursor to have.
    pub at_cursor: OnceCell<Provided>,
    /// Changes to cells, by table. They wait until the tables have been read.
    pub cell_overrides: BTreeMap<Box<str>, Vec<CellOverride>>,
    /// Each `[table.NAME]` once it has been read, or `None` if it has an error.
    pub tables: BTreeMap<Box<str>, Option<Arc<DataTable>>>,
}

pub(in crate::content) struct CellOverride {
    pub row: Box<str>,
    pub column: Box<str>,
    pub value: KeyValue,
}

#[derive(Clone, Copy, PartialEq)]
enum Layer {
    File,
    Overlay,
}

impl Document {
    pub fn section(&self, name: &str) -> &Definitions {
        static EMPTY: Definitions = Definitions::new();
        self.sections.get(name).unwrap_or(&EMPTY)
    }

    pub fn add_file(&mut self, root: Table, report: &mut Report) {
        self.add(root, Layer::File, report);
    }

    pub fn add_overlay(&mut self, root: Table, report: &mut Report) {
        self.add(root, Layer::Overlay, report);
    }

    /// Supplies the built-in definitions, and those of their keys that the pack left alone.
    pub fn add_built_ins(&mut self, report: &mut Report) {
        let text = BUILT_INS.map(|(section, name, keys)| format!("[{section}.{name}]\n{keys}\n"));
        let own = std::mem::take(&mut self.sections);
        self.add_file(
            tree::parse_file("<built-in>", &text.concat(), report),
            report,
        );
        for (section, definitions) in own {
            for (name, entry) in definitions {
                if entry.node.get("extends").is_some() {
                    self.sections.entry(section).or_default().remove(&name);
                }
                self.define(section, name, entry, Layer::Overlay, report);
            }
        }
    }

    fn add(&mut self, mut root: Table, layer: Layer, report: &mut Report) {
        if root
            .remove("format")
            .is_some_and(|format| too_new(&format.node, report))
        {
            return report.give_up();
        }
        let is_scenario = layer == Layer::Overlay || root.contains_key("match");
        for (key, entry) in root {
            if let Some(section) = section_names().find(|section| **section == *key) {
                self.add_section(section, entry.node, layer, report);
            } else if &*key == "host" {
                self.add_host(&entry.node, layer, report);
            } else if SCENARIO.key(&key).is_none() {
                report.error(entry.key, format!("unknown table `{key}`"), || {
                    one_of(&key, top_level_names())
                });
            } else if is_scenario {
                self.add_words(&entry.node);
            } else {
                let help = "a file is a scenario if it has a `[match]` table";
                report.error(entry.key, format!("`{key}` belongs in a scenario"), help);
            }
        }
    }

    fn add_section(
        &mut self,
        section: &'static str,
        node: Node,
        layer: Layer,
        report: &mut Report,
    ) {
        let Value::Table(definitions) = node.value else {
            let help = format!("write `[{section}.NAME]`, with single brackets");
            let help = (section != "const").then_some(help);
            return report.error(node.span, mismatch("a table", &node), help);
        };
        for (name, entry) in definitions {
            if section != "const" && entry.node.table().is_none() {
                let message = format!("`{section}.{name}` must be a table");
                let help =
                    format!("each {section} has a name: put its keys under `[{section}.NAME]`");
                report.error(entry.key, message, help);
            } else if check_name(&name, entry.key, report) {
                self.define(section, name, entry, layer, report);
            }
        }
    }

    fn define(
        &mut self,
        section: &'static str,
        name: Box<str>,
        entry: KeyValue,
        layer: Layer,
        report: &mut Report,
    ) {
        let definitions = self.sections.entry(section).or_default();
        let Some(old) = definitions.get_mut(&name) else {
            definitions.insert(name, entry);
            return;
        };
        if layer == Layer::File {
            let help = format!("it is also defined at {}", report.place(old.key));
            return report.error(
                entry.key,
                format!("{section} `{name}` is defined twice"),
                help,
            );
        }
        old.key = entry.key;
        match (&mut old.node.value, entry.node.value) {
            (Value::Table(keys), Value::Table(new)) => {
                keys.retain(|key| {
                    alternative_key(key)
                        .is_none_or(|alternative_key| !new.contains_key(alternative_key))
                });
                keys.extend(new);
            }
            (_, value) => {
                old.node = Node {
                    value,
                    ..entry.node
                }
            }
        }
    }

    fn add_host(&mut self, node: &Node, layer: Layer, report: &mut Report) {
        if expect_table(node, report).is_none() {
            return;
        }
        for (name, entry) in host::read(node, report) {
            let span = entry.span;
            if let Some(old) = self.host.insert(name.into(), entry)
                && (layer == Layer::File || old.span.file == span.file)
            {
                let help = format!("it is also declared at {}", report.place(old.span));
                report.error(span, format!("the host's `{name}` is declared twice"), help);
            }
        }
    }

    fn add_words(&mut self, node: &Node) {
        match &node.value {
            Value::Text(text) => {
                let words = text.split(|letter| !crate::content::names::is_name_char(letter));
                self.scenario_words.extend(words.map(Box::from));
            }
            Value::List(items) => items.iter().for_each(|item| self.add_words(item)),
            Value::Table(table) => {
                for (key, entry) in table {
                    self.scenario_words.insert(key.clone());
                    self.add_words(&entry.node);
                }
            }
            Value::Flag(_) | Value::Number(_) => {}
        }
    }
}

/// The key that sets the same thing in another way. Writing either replaces an inherited value of
/// the other.
pub(in crate::content) fn alternative_key(key: &str) -> Option<&'static str> {
    match key {
        "radius" => Some("box"),
        "box" => Some("radius"),
        "file" => Some("rows"),
        "rows" => Some("file"),
        _ => None,
    }
}

fn too_new(format: &Node, report: &mut Report) -> bool {
    let number = match &format.value {
        Value::Number(number) => Some(*number),
        Value::Text(text) => text.trim().parse().ok(),
        _ => None,
    };
    match number {
        Some(number) if number > FORMAT.into() => {
            let message = format!("this file is in format {number}, which is too new");
            let help = format!("this release reads format {FORMAT}: update Foreshock");
            report.error(format.span, message, help);
            return true;
        }
        Some(number) if number >= 1.0 && number.fract() == 0.0 => {}
        _ => {
            let help = format!("write `format = {FORMAT}`");
            report.error(format.span, "`format` is a whole number from 1", help);
        }
    }
    false
}
