//! How results look. `anstream` drops the styles where the output is not a terminal.

use anstyle::{AnsiColor, Style};

pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A count with commas between its thousands.
pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// A count and its noun, which takes an `s` unless there is one.
pub fn plural(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", count(number))
}
