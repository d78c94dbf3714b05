//! `--set KEY=VALUE`: one value changed from outside the files.

use super::merge::{CellOverride, Definitions, Document, alternative_key};
use crate::content::diagnostics::report::{Report, Span};
use crate::content::diagnostics::suggest::one_of;
use crate::content::keys::{DATA_TABLE, section_names};
use crate::content::source::tree::{self, KeyValue, Node, Table, Value};
use crate::limits::NESTING_MAX;

pub(in crate::content) fn set(
    document: &mut Document,
    key: &str,
    value: &str,
    report: &mut Report,
) {
    let (key, value) = (key.trim(), value.trim());
    let line = format!("{key}={value}");
    let file = report.add_file("--set", &line);
    let span = Span::new(file, 0..key.len());
    let node = tree::parse_value(value, Span::new(file, key.len() + 1..line.len()), report);
    let path: Vec<_> = key
        .split(['.', '[', ']'])
        .filter(|part| !part.is_empty())
        .collect();
    if let Err((message, help)) = replace(document, &path, KeyValue { key: span, node }) {
        report.error(span, message, help);
    }
}

/// A message and a suggestion.
type SetError = (String, String);

fn replace(document: &mut Document, path: &[&str], new: KeyValue) -> Result<(), SetError> {
    let malformed = || {
        let help = "name a table, a definition and a key, as in `ability.fireball.cooldown`";
        (
            "this is not the path of a value".to_owned(),
            help.to_owned(),
        )
    };
    let [section, name, keys @ ..] = path else {
        return Err(malformed());
    };
    let Some(section) = section_names().find(|known| known == section) else {
        return Err((
            format!("unknown table `{section}`"),
            one_of(section, section_names()),
        ));
    };
    if keys.is_empty() != (section == "const") || path.len() > NESTING_MAX {
        return Err(malformed());
    }
    let definitions = document.sections.entry(section).or_default();
    let inherited = keys
        .first()
        .and_then(|key| inherited(definitions, name, key));
    let Some(definition) = definitions.get_mut(*name) else {
        let help = one_of(name, definitions.keys().map(|name| &**name));
        return Err((format!("unknown {section} `{name}`"), help));
    };
    if let ("table", &[row, column]) = (section, keys)
        && DATA_TABLE.key(row).is_none()
    {
        let (row, column, value) = (row.into(), column.into(), new);
        let changes = document.cell_overrides.entry((*name).into()).or_default();
        changes.push(CellOverride { row, column, value });
        return Ok(());
    }
    if let (Value::Table(own), Some(&key)) = (&mut definition.node.value, keys.first()) {
        own.retain(|other| alternative_key(other) != Some(key));
        own.extend(inherited.map(|entry| (key.into(), entry)));
    }
    let mut node = &mut definition.node;
    for key in keys {
        node = child(node, key, new.key)?;
    }
    *node = new.node;
    Ok(())
}

/// The nearest value of a key along `extends`, so that changing part of it keeps the rest.
fn inherited(definitions: &Definitions, name: &str, key: &str) -> Option<KeyValue> {
    let parent = |child: &&KeyValue| definitions.get(child.node.get("extends")?.text()?);
    std::iter::successors(definitions.get(name), parent)
        .take(definitions.len())
        .find_map(|definition| definition.node.table()?.get(key).cloned())
}

fn child<'a>(node: &'a mut Node, key: &str, span: Span) -> Result<&'a mut Node, SetError> {
    let found = node.describe();
    match &mut node.value {
        Value::Table(table) => {
            let value = Value::Table(Table::new());
            let node = Node { span, value };
            Ok(&mut table.get_or_insert(key, KeyValue { key: span, node }).node)
        }
        Value::List(items) => {
            let help = format!(
                "items are numbered from 0, and this list has {}",
                items.len()
            );
            let item = key
                .parse()
                .ok()
                .and_then(|index: usize| items.get_mut(index));
            item.ok_or((format!("the list has no item `{key}`"), help))
        }
        _ => Err((
            format!("{found} has no key `{key}`"),
            "shorten the path".to_owned(),
        )),
    }
}
