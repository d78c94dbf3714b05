//! Finds the table in a CSV file, however a spreadsheet saved it.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::content::diagnostics::report::Span;
use crate::limits::TABLE_COLUMNS_MAX;

/// In order of preference. A comma is last, because files with the others hold decimal commas.
const DELIMITERS: [u8; 4] = [b';', b'\t', b'|', b','];
/// Rows that are searched for the header, not counting empty ones.
const HEADER_ROWS_MAX: usize = 64;

#[derive(Clone)]
pub(in crate::content) struct Cell {
    /// Without spaces around it.
    pub text: String,
    pub span: Span,
}

pub(in crate::content) struct Row {
    /// As a spreadsheet numbers it, from 1.
    pub number: usize,
    pub cells: Vec<Cell>,
}

/// Whether a file's name says that it holds a table and not TOML.
pub fn is_table_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    extension.eq_ignore_ascii_case("csv") || extension.eq_ignore_ascii_case("tsv")
}

/// The path of `file`, which the file at `from` names. Either slash separates folders.
pub(in crate::content) fn path_beside(from: &str, file: &str) -> String {
    let folder = &from[..from.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
    format!("{folder}{}", file.trim().replace('\\', "/"))
}

/// A path without `.` and with each `..` resolved, so that two spellings can be compared.
pub(in crate::content) fn path_parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts
}

/// The rows of a text that have anything in them, as one delimiter splits them.
struct Rows<'t> {
    reader: Reader<&'t [u8]>,
    record: StringRecord,
    text: &'t str,
    /// Where the text lies.
    span: Span,
    /// A byte of the text, and the number of its row.
    counted: (usize, usize),
}

impl<'t> Rows<'t> {
    fn new(text: &'t str, span: Span, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true);
        Self {
            reader: builder.from_reader(text.as_bytes()),
            record: StringRecord::new(),
            text,
            span,
            counted: (0, 1),
        }
    }

    fn span_of(&self, start: usize, length: usize) -> Span {
        match self.span.bytes() {
            whole if whole.len() == self.text.len() => Span::new(
                self.span.file,
                whole.start + start..whole.start + start + length,
            ),
            // Escapes in a TOML string have moved its bytes.
            _ => self.span,
        }
    }
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        // Text in memory with rows of any length leaves the reader no way to fail.
        while self.reader.read_record(&mut self.record).ok()? {
            if self.record.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let end = self.reader.position().byte() as usize;
            let rest = self
                .text
                .get(self.record.position()?.byte() as usize..end)?;
            let mut at = end - rest.trim_start_matches('\n').len();
            let number = self.counted.1 + self.text[self.counted.0..at].matches('\n').count();
            self.counted = (at, number);
            let filled = (self.record.iter().enumerate()).filter(|it| !it.1.trim().is_empty());
            let width = filled.last().map_or(0, |(index, _)| index + 1);
            let cell = |written: &str| {
                let text = written.trim();
                // A cell with quotes in it is not in the file as it reads.
                let start = (!text.contains('"')).then(|| self.text[at..end].find(text));
                let length = start.flatten().map_or(0, |_| text.len());
                let start = at + start.flatten().unwrap_or(0);
                at = start + length;
                Cell {
                    text: text.to_owned(),
                    span: self.span_of(start, length),
                }
            };
            let cells = self
                .record
                .iter()
                .take(width.min(TABLE_COLUMNS_MAX + 1))
                .map(cell)
                .collect();
            return Some(Row { number, cells });
        }
        None
    }
}

/// Finds the delimiter, and returns it with the rows from the header on. `None` if there is no
/// header.
///
/// A header is a row of two or more words that has a row with a number below it. A title can look
/// like one too, so the widest wins, and then the first.
pub(in crate::content) fn find_table<'t>(
    text: &'t str,
    span: Span,
    is_number: impl Fn(&str) -> bool,
) -> Option<(u8, impl Iterator<Item = Row> + 't)> {
    let mut best = None;
    for delimiter in DELIMITERS {
        let rows: Vec<_> = Rows::new(text, span, delimiter)
            .take(HEADER_ROWS_MAX)
            .collect();
        let values = |row: &Row| {
            let cells = row.cells.iter().skip(1).filter(|it| !it.text.is_empty());
            cells.fold((0, 0), |(all, numbers), it| {
                (all + 1, numbers + usize::from(is_number(&it.text)))
            })
        };
        for (index, row) in rows.iter().enumerate() {
            // A row with nothing but a first cell is a heading between the header and the numbers.
            let below = rows[index + 1..].iter().map(values).find(|it| it.0 > 0);
            if let ((width @ 1.., 0), Some((_, 1..))) = (values(row), below)
                && best.is_none_or(|(widest, _, _)| width > widest)
            {
                best = Some((width, delimiter, index));
            }
        }
    }
    let (_, delimiter, header) = best?;
    Some((delimiter, Rows::new(text, span, delimiter).skip(header)))
}
