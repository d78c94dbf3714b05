//! Turns a header and rows of text into a table of numbers.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cell::{self, DecimalMark, Quantity, Reading};
use crate::content::diagnostics::report::{Report, Span};
use crate::content::names::is_name_char;
use crate::content::source::csv::{Cell, Row};
use crate::content::source::tree::{Node, Value};
use crate::rules::data::{Column, Curve, DataTable};
use crate::rules::formula::Type;

/// A table as text.
pub(super) struct Sheet {
    pub header: Row,
    pub rows: Vec<Row>,
    pub decimal: DecimalMark,
}

/// A row's key.
#[derive(Clone)]
enum Key {
    Name(Box<str>),
    Number(Quantity),
}

/// How a formula names a row or column: `Cast time` is `cast_time`.
pub(super) fn to_name(text: &str) -> String {
    let words = text
        .split(|it| !is_name_char(it))
        .filter(|it| !it.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_lowercase();
    // Lower case can add a combining mark, as it does to `İ`.
    name.replace(|it| !is_name_char(it), "")
}

/// Splits `Cooldown (s)` into a name and a unit. Other words in brackets are dropped.
pub(super) fn split_header(text: &str) -> (String, &str) {
    let bracketed = text
        .strip_suffix([')', ']'])
        .and_then(|it| it.rsplit_once(['(', '[']));
    let (name, unit) = bracketed.unwrap_or((text, ""));
    let unit = Some(unit.trim()).filter(|unit| cell::is_unit(unit));
    (to_name(name), unit.unwrap_or(""))
}

/// A spreadsheet's name for a column: A to Z, then AA.
fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    let before = (column / 26).checked_sub(1).map(letters);
    format!("{}{last}", before.unwrap_or_default())
}

fn text_at(row: &Row, column: usize) -> &str {
    row.cells.get(column).map_or("", |cell| &cell.text)
}

/// Where a cell is, or where its row ends if that is shorter.
fn span_at(row: &Row, column: usize) -> Span {
    let cell = row.cells.get(column).or(row.cells.last());
    cell.map(|cell: &Cell| cell.span).unwrap_or_default()
}

fn to_node(quantity: Option<Quantity>, span: Span) -> Node {
    let value = match quantity {
        None => Value::Text("".into()),
        Some(it) if it.value_type == Type::Duration => Value::Text(format!("{}s", it.value).into()),
        Some(it) => Value::Number(it.value),
    };
    Node { span, value }
}

struct Builder<'a> {
    name: &'a str,
    sheet: &'a Sheet,
    /// The rows that hold data.
    rows: Vec<&'a Row>,
    report: &'a mut Report,
}

/// The table, and its rows in the one form that is hashed and sent to clients.
pub(super) fn build(name: &str, sheet: &Sheet, report: &mut Report) -> Option<(DataTable, Node)> {
    let first_filled = |row: &Row| row.cells.iter().position(|it| !it.text.is_empty());
    let key_column = (sheet.rows.iter().chain([&sheet.header]))
        .filter_map(first_filled)
        .min()?;
    let is_header = |row: &Row| {
        (key_column..sheet.header.cells.len())
            .all(|it| text_at(row, it) == text_at(&sheet.header, it))
    };
    // A sheet may repeat its header, and have headings and notes in the first column.
    let is_data = |row: &&Row| {
        let is_note = row.cells.len() <= key_column + 1
            && matches!(
                cell::read(text_at(row, key_column), ""),
                Reading::Text | Reading::Empty
            );
        !is_note && !is_header(row)
    };
    let rows = sheet.rows.iter().filter(is_data).collect();
    Builder {
        name,
        sheet,
        rows,
        report,
    }
    .table(key_column)
}

impl Builder<'_> {
    fn describe(&self, row: &Row, column: usize) -> String {
        let place = format!("row {}, column {}", row.number, letters(column));
        match text_at(&self.sheet.header, column) {
            "" => place,
            header => format!("{place} (`{header}`)"),
        }
    }

    fn error(&mut self, row: &Row, column: usize, problem: &str, help: &str) {
        let message = format!("{}: {problem}", self.describe(row, column));
        self.report.error(span_at(row, column), message, help);
    }

    /// The same as a message for later, when a `lookup` needs the cell.
    fn remark(&self, row: &Row, column: usize, problem: &str) -> String {
        let place = self.report.place(span_at(row, column));
        format!("{place}: {} {problem}", self.describe(row, column))
    }

    fn read(&self, row: &Row, column: usize) -> Reading {
        let unit = split_header(text_at(&self.sheet.header, column)).1;
        self.sheet
            .decimal
            .settle(cell::read(text_at(row, column), unit))
    }

    fn table(mut self, key_column: usize) -> Option<(DataTable, Node)> {
        let header = &self.sheet.header;
        let span = span_at(header, key_column);
        if self.rows.is_empty() {
            self.report
                .error(span, "this table has no rows below its header", ());
            return None;
        }
        let errors = self.report.error_count();
        let keys = self.keys(key_column);
        self.check_unnamed_columns(key_column);
        let text_node = |text: &str| Node {
            span,
            value: Value::Text(text.into()),
        };
        let key_node = |key: &Key| match key {
            Key::Name(name) => text_node(name),
            Key::Number(number) => to_node(Some(*number), span),
        };
        let key_name = split_header(text_at(header, key_column)).0;
        let mut lines = vec![vec![text_node(&key_name)]];
        lines.extend(keys.iter().map(|key| vec![key_node(key)]));
        let mut columns = BTreeMap::new();
        for index in key_column + 1..header.cells.len() {
            let name = split_header(text_at(header, index)).0;
            if name.is_empty() {
                continue;
            }
            let column = self.column(index, &name, &keys, key_column);
            if let Ok(Column {
                value_type, cells, ..
            }) = &column
            {
                lines[0].push(text_node(&name));
                for (line, cell) in lines[1..].iter_mut().zip(cells) {
                    let quantity = cell.map(|value| Quantity {
                        value,
                        value_type: *value_type,
                    });
                    line.push(to_node(quantity, span));
                }
            }
            if columns.insert(name.into(), column).is_some() {
                self.error(
                    header,
                    index,
                    "an earlier column has this name",
                    "rename one of them",
                );
            }
        }
        if lines[0].len() == 1 {
            let reason = columns.values().find_map(|column| column.as_ref().err());
            self.report
                .error(span, "this table has no column of numbers", reason.cloned());
        }
        let named_rows = keys
            .iter()
            .enumerate()
            .filter_map(|(index, key)| match key {
                Key::Name(name) => Some((name.clone(), index)),
                Key::Number(_) => None,
            });
        let key_type = keys.iter().find_map(|key| match key {
            Key::Number(number) => Some(number.value_type),
            Key::Name(_) => None,
        });
        let place = |row: &&Row| self.report.place(span_at(row, key_column));
        let table = DataTable {
            named_rows: named_rows.collect(),
            key_type: key_type.unwrap_or(Type::Number),
            row_places: self.rows.iter().map(place).collect(),
            columns,
        };
        let list = |items| Node {
            span,
            value: Value::List(items),
        };
        let node = list(lines.into_iter().map(list).collect());
        (self.report.error_count() == errors).then_some((table, node))
    }

    fn keys(&mut self, column: usize) -> Vec<Key> {
        let (mut keys, mut seen, mut key_type) = (Vec::new(), BTreeMap::new(), None);
        for row in self.rows.clone() {
            let name = to_name(text_at(row, column));
            let reading = match self.read(row, column) {
                // `#1` has the name `1`, which is a number.
                Reading::Text => cell::read(&name, ""),
                reading => reading,
            };
            let (key, identity) = match reading {
                Reading::Number(number, _) => {
                    self.check_type(row, column, number, &mut key_type);
                    (Key::Number(number), number.value.to_string())
                }
                _ => (Key::Name(name.as_str().into()), name),
            };
            if reading == Reading::Empty {
                self.error(
                    row,
                    column,
                    "this row has no key",
                    "give it a name or a number",
                );
            } else if matches!(reading, Reading::Ambiguous { .. }) || self.is_undecoded(row, column)
            {
                self.refuse(row, column, reading);
            } else if let Some(earlier) = seen.insert(identity, row.number) {
                let problem = format!("row {earlier} has the same key");
                self.error(row, column, &problem, "each row needs a key of its own");
            }
            keys.push(key);
        }
        keys
    }

    fn is_undecoded(&self, row: &Row, column: usize) -> bool {
        text_at(row, column).contains(char::REPLACEMENT_CHARACTER)
    }

    /// A number under no header is usually half of one that a decimal comma has split.
    fn check_unnamed_columns(&mut self, key_column: usize) {
        for row in self.rows.clone() {
            let is_stray = |column: &usize| {
                text_at(&self.sheet.header, *column).is_empty()
                    && text_at(row, *column).starts_with(|it: char| it.is_ascii_digit())
            };
            if let Some(column) = (key_column + 1..row.cells.len()).find(is_stray) {
                let help = "name the column; or if a comma has split a number, put that in quotes";
                self.error(row, column, "this value has no column name above it", help);
            }
        }
    }

    fn check_type(&mut self, row: &Row, column: usize, number: Quantity, first: &mut Option<Type>) {
        if *first.get_or_insert(number.value_type) != number.value_type {
            let problem = "this column has both durations and plain numbers";
            let help = "give each its unit, or put one in the header, as in `cooldown (s)`";
            self.error(row, column, problem, help);
        }
    }

    /// Reports a cell that should be a number.
    fn refuse(&mut self, row: &Row, column: usize, reading: Reading) {
        let text = text_at(row, column);
        let (problem, help) = match reading {
            Reading::Ambiguous {
                as_decimal,
                as_grouped,
                ..
            } => (
                format!(
                    "`{text}` could be {} or {}",
                    as_decimal.value, as_grouped.value
                ),
                "leave out the thousands separator, or add a fourth decimal place",
            ),
            _ if self.is_undecoded(row, column) => (
                "this file's encoding is not UTF-8".to_owned(),
                "save it as \"CSV UTF-8\"",
            ),
            _ => (
                format!("`{text}` is not a number"),
                "a cell holds a number, a percentage such as `25%` or a duration such as `1.5s`",
            ),
        };
        self.error(row, column, &problem, help);
    }

    /// A column in which most cells are text holds notes, and is an error only if it is looked up.
    fn column(
        &mut self,
        index: usize,
        name: &str,
        keys: &[Key],
        key_column: usize,
    ) -> Result<Column, String> {
        let rows = self.rows.clone();
        let readings: Vec<_> = rows.iter().map(|row| self.read(row, index)).collect();
        let count = |wanted: Reading| readings.iter().filter(|it| **it == wanted).count();
        let filled = readings.len() - count(Reading::Empty);
        if filled == 0 {
            return Err(self.remark(rows[0], index, "is empty"));
        }
        if let Some(first) = readings.iter().position(|it| *it == Reading::Text)
            && 2 * count(Reading::Text) > filled
        {
            return Err(self.remark(rows[first], index, "is not a number"));
        }
        if self.is_undecoded(&self.sheet.header, index) {
            self.refuse(&self.sheet.header, index, Reading::Text);
        }
        let mut value_type = None;
        let cell = |(row, reading): (&&Row, Reading)| match reading {
            Reading::Number(number, _) => {
                // 0 is the same in any unit.
                if number.value != 0.0 || number.value_type == Type::Duration {
                    self.check_type(row, index, number, &mut value_type);
                }
                Some(number.value)
            }
            Reading::Empty => None,
            Reading::Text | Reading::Ambiguous { .. } => {
                self.refuse(row, index, reading);
                None
            }
        };
        let cells: Vec<_> = rows.iter().zip(readings).map(cell).collect();
        let point = |((row, key), cell): ((&&Row, &Key), &Option<f64>)| match (key, cell) {
            (Key::Number(key), Some(value)) => Ok((key.value, *value)),
            (Key::Name(_), _) => Err(self.remark(row, key_column, "is not a number")),
            (_, None) => Err(self.remark(row, index, "is empty")),
        };
        let points: Result<Box<[_]>, _> = rows.iter().zip(keys).zip(&cells).map(point).collect();
        let curve = points.map(|mut points| {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let name = format!("{}, {name}", self.name).into();
            Arc::new(Curve { name, points })
        });
        let value_type = value_type.unwrap_or(Type::Number);
        Ok(Column {
            value_type,
            cells,
            curve,
        })
    }
}
