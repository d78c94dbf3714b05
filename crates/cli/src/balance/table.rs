//! Text in columns that fit it.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use crate::style::{FAINT, HEADING};

#[derive(Clone)]
pub enum Cell {
    Text(Style, String),
    /// A number, to the right, and its interval after it.
    Figure([String; 2]),
}

impl Cell {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Text(Style::new(), text.into())
    }
}

/// Writes a blank line and a table. The first head is its title, and rows are indented below it.
pub fn write(out: &mut impl Write, heads: &[&str], rows: &[Vec<Cell>]) -> io::Result<()> {
    let mut lines = vec![String::new(); 1 + rows.len()];
    // Padding is written only when text follows it, so that no line ends in spaces.
    let mut padding = vec![2; lines.len()];
    padding[0] = 0;
    for (column, head) in heads.iter().enumerate() {
        let cells = || rows.iter().map(|row| &row[column]);
        let (mut texts, mut numbers, mut intervals) = (0, 0, 0);
        for cell in cells() {
            match cell {
                Cell::Text(_, text) => texts = text.width().max(texts),
                Cell::Figure([number, interval]) => {
                    numbers = number.width().max(numbers);
                    intervals = interval.width().max(intervals);
                }
            }
        }
        let indent = if column == 0 { 2 } else { 0 };
        let figures = numbers + usize::from(intervals > 0) + intervals;
        let width = (indent + texts).max(figures).max(head.width());
        let mut put = |line: usize, style: Style, text: &str, [before, room]: [usize; 2]| {
            padding[line] += before;
            if !text.is_empty() {
                let spaces = " ".repeat(std::mem::take(&mut padding[line]));
                lines[line] += &format!("{spaces}{style}{text}{style:#}");
            }
            padding[line] += room - before - text.width();
        };
        let style = if column == 0 { HEADING } else { Style::new() };
        put(0, style, head, [0, width + 3]);
        for (cell, line) in cells().zip(1..) {
            match cell {
                Cell::Text(style, text) => put(line, *style, text, [0, width - indent + 3]),
                Cell::Figure([number, interval]) => {
                    put(
                        line,
                        Style::new(),
                        number,
                        [numbers - number.width(), numbers + 1],
                    );
                    put(line, FAINT, interval, [0, width - numbers + 2]);
                }
            }
        }
    }
    writeln!(out, "\n{}", lines.join("\n"))
}
