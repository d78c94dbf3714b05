//! A TOML document as owned values that remember where they were written.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::sorted_map::SortedMap;
use crate::content::diagnostics::report::{Report, Span};
use crate::limits::{ERRORS_MAX, NESTING_MAX};
use crate::rules::table::Meta;

pub(in crate::content) type Table = SortedMap<KeyValue>;

#[derive(Clone, Debug)]
pub(in crate::content) struct KeyValue {
    pub key: Span,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub(in crate::content) struct Node {
    /// For a string without escapes, its content without the quotes.
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub(in crate::content) enum Value {
    Flag(bool),
    Number(f64),
    Text(Box<str>),
    List(Vec<Node>),
    Table(Table),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn table(&self) -> Option<&Table> {
        match &self.value {
            Value::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.table()?.get(key)?.node)
    }

    /// Where some bytes of this string lie in the file, or the whole of it if escapes moved them.
    pub fn within(&self, bytes: Range<usize>) -> Span {
        let whole = self.span.bytes();
        if self.text().map(str::len) != Some(whole.len()) {
            return self.span;
        }
        Span::new(
            self.span.file,
            whole.start + bytes.start..whole.start + bytes.end,
        )
    }

    pub fn describe(&self) -> &'static str {
        match self.value {
            Value::Flag(_) => "true or false",
            Value::Number(_) => "a number",
            Value::Text(_) => "a string",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }

    pub fn to_meta(&self) -> Meta {
        match &self.value {
            Value::Flag(flag) => Meta::Flag(*flag),
            Value::Number(number) => Meta::Number(*number),
            Value::Text(text) => Meta::Text(text.to_string()),
            Value::List(items) => Meta::List(items.iter().map(Self::to_meta).collect()),
            Value::Table(table) => {
                let entries = table.iter();
                let entries = entries.map(|(key, entry)| (key.to_string(), entry.node.to_meta()));
                Meta::Table(entries.collect())
            }
        }
    }
}

/// Parses a file. The parser cannot stop at a number of errors, and each error takes far more
/// memory than its text. So longer and longer prefixes are parsed first, and if one has more errors
/// than can be reported, the rest of the file is skipped.
fn parse(text: &str) -> (Spanned<DeTable<'_>>, Vec<toml::de::Error>) {
    let mut length = 1 << 15;
    while 4 * length < text.len() {
        let (root, errors) = DeTable::parse_recoverable(&text[..text.floor_char_boundary(length)]);
        if errors.len() > 2 * ERRORS_MAX {
            return (root, errors);
        }
        length *= 8;
    }
    DeTable::parse_recoverable(text)
}

/// Reads as much of a file as can be read.
pub(in crate::content) fn parse_file(name: &str, text: &str, report: &mut Report) -> Table {
    let file = report.add_file(name, text);
    let (root, errors) = parse(text);
    for error in &errors {
        if report.is_full() {
            break;
        }
        let bytes = error.span().unwrap_or(0..0);
        let help = syntax_help(error.message(), text, bytes.clone());
        report.syntax_error(Span::new(file, bytes), error.message(), help);
        // Past a missing bracket, comma or quote, the parser's guesses would only mislead.
        let structural = [
            "comma",
            "unclosed",
            "basic string",
            "invalid literal string",
        ];
        if structural
            .iter()
            .any(|words| error.message().contains(words))
        {
            report.give_up();
            return Table::new();
        }
    }
    let mut builder = TreeBuilder {
        file,
        offset: 0,
        text,
        report,
    };
    builder.table(root.into_inner(), 0)
}

/// Whatever the parser can make of a text, even where it has to guess.
#[cfg(feature = "unstable")]
pub(in crate::content) fn parse_leniently(text: &str) -> Table {
    let mut report = Report::default();
    let file = report.add_file("", text);
    let mut builder = TreeBuilder {
        file,
        offset: 0,
        text,
        report: &mut report,
    };
    builder.table(parse(text).0.into_inner(), 0)
}

/// Reads the text at `span` as a TOML value, or else as a string without its quotes.
pub(in crate::content) fn parse_value(text: &str, span: Span, report: &mut Report) -> Node {
    let Ok(value) = DeValue::parse(text) else {
        let value = Value::Text(text.into());
        return Node { span, value };
    };
    let mut builder = TreeBuilder {
        file: span.file,
        offset: span.bytes().start,
        text,
        report,
    };
    builder.node(value, 0)
}

fn syntax_help(message: &str, text: &str, bytes: Range<usize>) -> Option<String> {
    let rest = text.get(bytes.start..).unwrap_or("");
    let found = text.get(bytes).unwrap_or("");
    if message.contains("carriage return") {
        Some("save the file with Unix or Windows line endings".into())
    } else if found.contains('\u{a0}') || rest.starts_with('\u{a0}') {
        Some("there is a no-break space here: type an ordinary one".into())
    } else if message.contains("missing comma") {
        Some("if no comma is missing, a list or table above lacks its closing bracket".into())
    } else if found.contains(['“', '”', '‘', '’']) {
        Some("use straight quotes: \"".into())
    } else if message.contains("must be quoted") || message.contains("invalid float") {
        Some(format!(
            "names, durations and formulas go in quotes: \"{found}\""
        ))
    } else if message.contains("duplicate key") {
        Some(format!("`{found}` is already defined in this file"))
    } else {
        None
    }
}

struct TreeBuilder<'a> {
    file: u16,
    offset: usize,
    text: &'a str,
    report: &'a mut Report,
}

impl TreeBuilder<'_> {
    fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(
            self.file,
            self.offset + bytes.start..self.offset + bytes.end,
        )
    }

    /// Takes the parser's table by value, so that its memory is freed as ours is filled.
    fn table(&mut self, table: DeTable<'_>, depth: usize) -> Table {
        let entry = |(key, value): (Spanned<std::borrow::Cow<'_, str>>, _)| {
            let entry = KeyValue {
                key: self.span(key.span()),
                node: self.node(value, depth + 1),
            };
            (key.get_ref().as_ref().into(), entry)
        };
        table.into_iter().map(entry).collect()
    }

    fn node(&mut self, value: Spanned<DeValue<'_>>, depth: usize) -> Node {
        let bytes = value.span();
        let mut span = self.span(bytes.clone());
        let written = self.text.get(bytes.clone()).unwrap_or("");
        let value = match value.into_inner() {
            DeValue::Array(_) | DeValue::Table(_) if depth > NESTING_MAX => {
                let message = format!("tables and lists nest more than {NESTING_MAX} deep");
                self.report.syntax_error(span, &message, ());
                Value::List(Vec::new())
            }
            DeValue::Array(items) => Value::List(
                items
                    .into_iter()
                    .map(|item| self.node(item, depth + 1))
                    .collect(),
            ),
            DeValue::Table(table) => Value::Table(self.table(table, depth)),
            DeValue::String(text) => {
                if let Some(at) = written.get(1..).and_then(|inner| inner.find(&*text)) {
                    let start = bytes.start + 1 + at;
                    span = self.span(start..start + text.len());
                }
                Value::Text(text.as_ref().into())
            }
            DeValue::Integer(whole) => {
                let whole = i64::from_str_radix(whole.as_str(), whole.radix());
                Value::Number(whole.map_or(f64::INFINITY, |whole| whole as f64))
            }
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Datetime(_) => Value::Text(written.into()),
        };
        Node { span, value }
    }
}
