//! `[table.NAME]`: reads each table's file or rows, and writes the result back as plain rows.
//!
//! The document then needs no other file, so a table travels to clients with it. Its hash depends
//! on the numbers, and not on how they were saved.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cell::{self, DecimalMark, Reading};
use super::columns::{self, Sheet, split_header, to_name};
use super::fields::{Fields, mismatch};
use super::merge::{CellOverride, Document};
use crate::content::diagnostics::report::{Report, Reported, Span};
use crate::content::diagnostics::suggest::one_of;
use crate::content::keys::DATA_TABLE;
use crate::content::source::csv::{self, Cell, Row};
use crate::content::source::tree::{KeyValue, Node, Value};
use crate::limits::{TABLE_CELLS_MAX, TABLE_COLUMNS_MAX};

/// Bytes of text that count as one more cell.
const CELL_BYTES: usize = 32;

struct TableLoader<'a> {
    /// The name and text of each CSV file of the pack, by its path.
    files: BTreeMap<Vec<&'a str>, (&'a str, &'a str)>,
    /// The files that have been added to the report.
    added: BTreeMap<&'a str, u16>,
    cells: usize,
    report: &'a mut Report,
}

pub(in crate::content) fn resolve<'a>(
    document: &mut Document,
    files: impl Iterator<Item = (&'a str, &'a str)>,
    report: &'a mut Report,
) {
    let files = files.filter(|(name, _)| csv::is_table_file(name));
    let mut loader = TableLoader {
        files: files.map(|file| (csv::path_parts(file.0), file)).collect(),
        added: BTreeMap::new(),
        cells: 0,
        report,
    };
    for (name, entry) in document
        .sections
        .get_mut(DATA_TABLE.name)
        .into_iter()
        .flatten()
    {
        let built = loader.sheet(entry).and_then(|mut sheet| {
            for change in document.cell_overrides.get(name).into_iter().flatten() {
                apply(change, &mut sheet, loader.report);
            }
            columns::build(name, &sheet, loader.report)
        });
        let (table, rows) = built.unzip();
        if let (Value::Table(keys), Some(node)) = (&mut entry.node.value, rows) {
            keys.remove("file");
            keys.extend([(
                "rows".into(),
                KeyValue {
                    key: entry.key,
                    node,
                },
            )]);
        }
        document.tables.insert(name.clone(), table.map(Arc::new));
    }
}

/// Changes one cell, as `--set table.NAME.ROW.COLUMN=VALUE` asks.
fn apply(change: &CellOverride, sheet: &mut Sheet, report: &mut Report) {
    let names: Vec<_> = (sheet.header.cells.iter())
        .map(|it| split_header(&it.text).0)
        .collect();
    let key = |row: &Row| {
        row.cells
            .iter()
            .find(|it| !it.text.is_empty())
            .map(|it| to_name(&it.text))
    };
    let keys: Vec<_> = sheet
        .rows
        .iter()
        .map(|row| key(row).unwrap_or_default())
        .collect();
    let mut find = |what: &str, name: &str, known: &[String]| {
        let index = known.iter().position(|it| *it == to_name(name));
        if index.is_none() {
            let help = one_of(name, known.iter().map(String::as_str));
            report.error(
                change.value.key,
                format!("the table has no {what} `{name}`"),
                help,
            );
        }
        index
    };
    let (row, column) = (
        find("row", &change.row, &keys),
        find("column", &change.column, &names),
    );
    if let (Some(row), Some(column), Some(mut new)) =
        (row, column, to_cell(&change.value.node, report))
    {
        // A flag has a decimal point, and a fourth decimal place says so in a file of any locale.
        if let Reading::Ambiguous { mark: '.', .. } = cell::read(&new.text, "") {
            let end = new
                .text
                .rfind(|it: char| it.is_ascii_digit())
                .map_or(0, |it| it + 1);
            new.text.insert(end, '0');
        }
        let cells = &mut sheet.rows[row].cells;
        let empty = Cell {
            text: String::new(),
            span: new.span,
        };
        cells.resize(cells.len().max(column + 1), empty);
        cells[column] = new;
    }
}

fn to_cell(node: &Node, report: &mut Report) -> Option<Cell> {
    let text = match &node.value {
        Value::Number(number) => number.to_string(),
        Value::Text(text) => text.trim().to_owned(),
        _ => {
            report.error(node.span, mismatch("a number or a string", node), ());
            return None;
        }
    };
    Some(Cell {
        text,
        span: node.span,
    })
}

impl TableLoader<'_> {
    fn sheet(&mut self, entry: &KeyValue) -> Option<Sheet> {
        let fields = Fields::read(&DATA_TABLE, &entry.node, self.report);
        fields.meta(self.report);
        if self.cells > TABLE_CELLS_MAX {
            return None;
        }
        match (fields.get("file"), fields.get("rows")) {
            (Some(file), None) => self.read_file(file),
            (None, Some(rows)) => match &rows.value {
                Value::Text(text) => self.read_csv(text, rows.span),
                _ => self.read_rows(rows),
            },
            _ => {
                let message = "a table takes either `file` or `rows`";
                self.report
                    .error(entry.key, message, "write `file = \"NAME.csv\"`");
                None
            }
        }
    }

    fn read_file(&mut self, node: &Node) -> Option<Sheet> {
        let Some(file) = node.text().filter(|it| csv::is_table_file(it.trim())) else {
            let message = "`file` is the name of a `.csv` or `.tsv` file, in quotes";
            self.report
                .error(node.span, message, "a spreadsheet can save one");
            return None;
        };
        let path = csv::path_beside(self.report.file_name(node.span), file);
        let Some(&(name, text)) = self.files.get(&csv::path_parts(&path)) else {
            let help = "give a path from this file's folder";
            self.report
                .error(node.span, format!("there is no file `{path}`"), help);
            return None;
        };
        // Old Mac line endings, which Excel still offers.
        let text = text.replace('\r', "\n");
        let file = *(self.added.entry(name)).or_insert_with(|| self.report.add_file(name, &text));
        self.read_csv(&text, Span::new(file, 0..text.len()))
    }

    fn read_csv(&mut self, text: &str, span: Span) -> Option<Sheet> {
        self.count(text.len() / CELL_BYTES, span).ok()?;
        let is_number = |text: &str| !matches!(cell::read(text, ""), Reading::Text);
        let Some((delimiter, rows)) = csv::find_table(text, span, is_number) else {
            let help = "a table needs a row of column names, and below it rows that each have a \
                key and one or more numbers";
            self.report.error(span, "there is no table here", help);
            return None;
        };
        let mut sheet = self.collect(rows)?;
        let cells = sheet.rows.iter().flat_map(|row| &row.cells);
        sheet.decimal = DecimalMark::of(cells.map(|it| it.text.as_str()), delimiter);
        Some(sheet)
    }

    fn read_rows(&mut self, node: &Node) -> Option<Sheet> {
        let items = node.items();
        let Some(first) = items.first() else {
            let help = "write `rows = [[\"rank\", \"damage\"], [1, 10], [2, 20]]`";
            self.report
                .error(node.span, "`rows` is a list of rows", help);
            return None;
        };
        // Where rows are tables, the columns come in the order that they were first written.
        let mut names = BTreeMap::new();
        for (name, entry) in items.iter().filter_map(Node::table).flatten() {
            names.entry(&**name).or_insert(entry.key);
        }
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|&(_, span)| span);
        let cells = names.len().saturating_mul(items.len());
        if cells > TABLE_CELLS_MAX {
            self.count(cells, node.span).ok()?;
        }
        let cell = |text: &str, span| Cell {
            text: text.to_owned(),
            span,
        };
        let header = (first.table()).map(|_| names.iter().map(|it| cell(it.0, it.1)).collect());
        let mut lines: Vec<Vec<Cell>> = Vec::from_iter(header);
        for item in items {
            let cells: Option<Vec<_>> = match (&item.value, &first.value) {
                (Value::List(cells), Value::List(_)) if !cells.is_empty() => {
                    cells.iter().map(|it| to_cell(it, self.report)).collect()
                }
                (Value::Table(cells), Value::Table(_)) if cells.len() > 0 => (names.iter())
                    .map(|(name, _)| match item.get(name) {
                        Some(node) => to_cell(node, self.report),
                        None => Some(cell("", item.span)),
                    })
                    .collect(),
                _ => {
                    let message = "rows are all lists of values, or all tables of values";
                    self.report.error(item.span, message, ());
                    None
                }
            };
            lines.push(cells?);
        }
        self.collect(
            (1..)
                .zip(lines)
                .map(|(number, cells)| Row { number, cells }),
        )
    }

    /// Takes a header and its rows, within the limits.
    fn collect(&mut self, rows: impl Iterator<Item = Row>) -> Option<Sheet> {
        let mut all: Vec<Row> = Vec::new();
        for row in rows {
            let span = row.cells.last()?.span;
            if row.cells.len() > TABLE_COLUMNS_MAX {
                let message = format!("a table may have at most {TABLE_COLUMNS_MAX} columns");
                self.report.error(span, message, ());
                return None;
            }
            let header_width = all.first().map_or(0, |header| header.cells.len());
            self.count(row.cells.len().max(header_width), span).ok()?;
            all.push(row);
        }
        let mut rows = all.into_iter();
        Some(Sheet {
            header: rows.next()?,
            rows: rows.collect(),
            decimal: DecimalMark::Usual('.'),
        })
    }

    /// Adds to the pack's count of cells.
    fn count(&mut self, cells: usize, span: Span) -> Result<(), Reported> {
        self.cells = self.cells.saturating_add(cells);
        if self.cells <= TABLE_CELLS_MAX {
            return Ok(());
        }
        let message = format!("a pack's tables may have at most {TABLE_CELLS_MAX} cells in all");
        self.report.error(span, message, ());
        Err(Reported)
    }
}
