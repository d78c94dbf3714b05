//! The merged document written out again: in full as TOML, and stripped down for the hash.

use std::collections::BTreeSet;
use std::fmt::{Result, Write};

use toml_writer::TomlWrite;

use super::host::KINDS;
use super::merge::{Document, built_in};
use crate::content::formula::lexer::{self, Token};
use crate::content::keys::FORMAT;
use crate::content::source::tree::{Node, Table, Value};

pub(in crate::content) fn to_toml(document: &Document) -> String {
    write(document, None)
}

/// The content hash. `names` holds every name that the pack defines. Any other word is a keyword,
/// and is hashed in lower case.
pub(in crate::content) fn hash(document: &Document, names: &BTreeSet<&str>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(write(document, Some(names)).as_bytes())
}

fn write(document: &Document, names: Option<&BTreeSet<&str>>) -> String {
    let out = String::new();
    let mut writer = Writer { out, names };
    writer.document(document).expect("a string takes any text");
    writer.out
}

struct Writer<'a> {
    out: String,
    /// Present when writing for the hash.
    names: Option<&'a BTreeSet<&'a str>>,
}

impl Writer<'_> {
    fn document(&mut self, document: &Document) -> Result {
        if self.names.is_none() {
            writeln!(self.out, "format = {FORMAT}")?;
        }
        for (section, definitions) in &document.sections {
            if *section == "const" {
                self.out.push_str("\n[const]\n");
            }
            for (name, definition) in definitions {
                let Some(table) = definition.node.table() else {
                    self.pair(name, &definition.node, "\n")?;
                    continue;
                };
                self.definition(section, name, table)?;
            }
        }
        if document.host.is_empty() {
            Ok(())
        } else {
            self.host(document)
        }
    }

    /// Writes one definition. For the hash, an unchanged built-in one is left out, so that a
    /// release can add built-ins without changing any pack's hash.
    fn definition(&mut self, section: &str, name: &str, table: &Table) -> Result {
        let start = self.out.len();
        write!(self.out, "\n[{section}.")?;
        self.out.key(name)?;
        self.out.push_str("]\n");
        let body = self.out.len();
        for (key, entry) in table {
            if &**key != "meta" || self.names.is_none() {
                self.pair(key, &entry.node, "\n")?;
            }
        }
        let is_unchanged = |keys: &str| keys.replace('\'', "") == self.out[body..].trim_end();
        if self.names.is_some() && built_in(section, name).is_some_and(is_unchanged) {
            self.out.truncate(start);
        }
        Ok(())
    }

    fn host(&mut self, document: &Document) -> Result {
        self.out.push_str("\n[host]\n");
        for (kind, key) in KINDS {
            write!(self.out, "{key} = [")?;
            for (name, entry) in document.host.iter().filter(|(_, entry)| entry.kind == kind) {
                write!(
                    self.out,
                    "{{ name = \"{name}\", predictable = {}",
                    entry.predictable
                )?;
                if let Some(with) = &entry.with {
                    self.out.push_str(", with = ");
                    self.out
                        .value(with.iter().map(|name| &**name).collect::<Vec<_>>())?;
                }
                self.out.push_str(" }, ");
            }
            self.out.push_str("]\n");
        }
        Ok(())
    }

    fn pair(&mut self, key: &str, node: &Node, end: &str) -> Result {
        self.out.key(key)?;
        self.out.push_str(" = ");
        self.value(node)?;
        self.out.write_str(end)
    }

    fn value(&mut self, node: &Node) -> Result {
        match (&node.value, self.names) {
            (Value::Flag(flag), _) => self.out.value(*flag),
            (Value::Number(number), None) => self.out.value(*number),
            (Value::Number(number), Some(_)) => write!(self.out, "{number}"),
            (Value::Text(text), None) => self.out.value(&**text),
            (Value::Text(text), Some(names)) => self.tokens(text, names),
            (Value::List(items), _) => {
                self.out.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.out.push_str(if index == 0 { "" } else { ", " });
                    self.value(item)?;
                }
                self.out.write_str("]")
            }
            (Value::Table(table), _) => {
                self.out.push_str("{ ");
                for (index, (key, entry)) in table.iter().enumerate() {
                    self.pair(
                        key,
                        &entry.node,
                        if index + 1 == table.len() { " " } else { ", " },
                    )?;
                }
                self.out.write_str("}")
            }
        }
    }

    /// Outside `meta`, a string of a valid pack is a name, a keyword or a formula.
    fn tokens(&mut self, text: &str, names: &BTreeSet<&str>) -> Result {
        if names.contains(text) {
            return self.out.write_str(text);
        }
        for (index, (token, bytes)) in lexer::tokens(text).enumerate() {
            self.out.push_str(if index == 0 { "" } else { " " });
            match token {
                _ if names.contains(&text[bytes.clone()]) => self.out.push_str(&text[bytes]),
                Token::Number(number) => write!(self.out, "{number}")?,
                Token::Seconds(seconds) => write!(self.out, "{seconds}s")?,
                Token::Word(word) | Token::Symbol(word) => match lexer::duration_of_word(word) {
                    Some(seconds) => write!(self.out, "{seconds}s")?,
                    None => self.out.push_str(&word.to_ascii_lowercase()),
                },
            }
        }
        Ok(())
    }
}
