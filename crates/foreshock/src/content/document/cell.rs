//! Numbers as spreadsheets write them, in any locale.

use crate::content::formula::lexer::in_seconds;
use crate::rules::formula::Type;

/// What a cell's text says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    Empty,
    Text,
    /// A number, with the decimal mark that it proves its file to use, if it proves one.
    Number(Quantity, Option<char>),
    /// `1,234` or `1.234`: a fraction if this mark is the decimal one, and else over a thousand.
    Ambiguous {
        mark: char,
        as_decimal: Quantity,
        as_grouped: Quantity,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quantity {
    /// A duration is in seconds, and a percentage is a fraction.
    pub value: f64,
    pub value_type: Type,
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit())
}

/// The digits of a whole number, which `mark`, spaces or apostrophes may split into thousands or
/// in the Indian way.
fn ungroup(text: &str, mark: char) -> Option<String> {
    let is_separator = |it: char| it == mark || it.is_whitespace() || matches!(it, '\'' | '’');
    let groups: Vec<_> = text.split(is_separator).collect();
    let is_sound = match groups[..] {
        [_] => true,
        [first, ref middle @ .., last] => {
            first.len() <= 3
                && !first.starts_with('0')
                && middle.iter().all(|it| matches!(it.len(), 2 | 3))
                && last.len() == 3
        }
        [] => false,
    };
    (is_sound && groups.iter().all(|it| is_digits(it))).then(|| groups.concat())
}

/// The value of a number without its sign, if `decimal` is the decimal mark.
fn unsigned(text: &str, decimal: char) -> Option<f64> {
    let (text, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, "0"));
    let whole = match whole {
        "" if !text.is_empty() => String::new(),
        _ => ungroup(whole, other_mark(decimal))?,
    };
    let number = is_digits(fraction).then(|| format!("{whole}.{fraction}e{exponent}"))?;
    number.parse().ok()
}

/// The seconds of a spreadsheet's own format for durations, `h:mm:ss`.
fn clock(text: &str) -> Option<f64> {
    let [hours, minutes, seconds] = text.split(':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let whole = |it: &str| is_digits(it).then(|| unsigned(it, '.'))?;
    let seconds = unsigned(&seconds.replace(',', "."), '.')?;
    Some(3600.0 * whole(hours)? + 60.0 * whole(minutes)? + seconds)
}

/// A number in a unit: none, `%`, or one of time.
fn quantity(number: f64, unit: &str) -> Option<Quantity> {
    let (value, value_type) = match unit {
        "" => (number, Type::Number),
        "%" => (number / 100.0, Type::Number),
        _ => (in_seconds(number, unit)?, Type::Duration),
    };
    // Adding 0 turns -0 into 0.
    (value.is_finite()).then_some(Quantity {
        value: value + 0.0,
        value_type,
    })
}

/// Whether a column's header can name this as the unit of its cells.
pub(super) fn is_unit(unit: &str) -> bool {
    quantity(1.0, unit).is_some()
}

/// Replaces the minus sign, and the full-width forms that East Asian keyboards type.
fn to_ascii(text: &str) -> String {
    let narrow = |letter: char| match letter {
        '−' => '-',
        '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
        _ => letter,
    };
    text.chars().map(narrow).collect()
}

/// Reads a cell. `default_unit` is that of a number that has none of its own.
pub(super) fn read(text: &str, default_unit: &str) -> Reading {
    if text.is_empty() {
        return Reading::Empty;
    }
    let text = &to_ascii(text);
    if let Some(seconds) = clock(text).and_then(|it| quantity(it, "s")) {
        return Reading::Number(seconds, None);
    }
    let number = text.trim_end_matches(|it: char| it.is_alphabetic() || it == '%');
    let (number, unit) = match (text.strip_prefix('%'), &text[number.len()..]) {
        (Some(number), _) => (number, "%"),
        (None, "") => (number, default_unit),
        (None, unit) => (number, unit),
    };
    // Accountants write a negative number in brackets.
    let in_brackets = number.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let (sign, digits) = match number.strip_prefix('-').or(in_brackets) {
        Some(digits) => (-1.0, digits),
        None => (1.0, number.strip_prefix('+').unwrap_or(number)),
    };
    let with = |decimal| quantity(sign * unsigned(digits.trim(), decimal)?, unit);
    match (with('.'), with(',')) {
        (None, None) => Reading::Text,
        (Some(point), None) => Reading::Number(point, Some('.')),
        (None, Some(comma)) => Reading::Number(comma, Some(',')),
        (Some(point), Some(comma)) if point == comma => Reading::Number(point, None),
        (Some(point), Some(comma)) => {
            let mark = if digits.contains('.') { '.' } else { ',' };
            let (as_decimal, as_grouped) = if mark == '.' {
                (point, comma)
            } else {
                (comma, point)
            };
            Reading::Ambiguous {
                mark,
                as_decimal,
                as_grouped,
            }
        }
    }
}

/// What is known of the decimal mark of one file.
#[derive(Clone, Copy)]
pub(super) enum DecimalMark {
    /// Other cells show it.
    Proved(char),
    /// It goes with the file's delimiter. The other mark may still be the decimal one, so a number
    /// that has only that one stays ambiguous.
    Usual(char),
    Unknown,
}

impl DecimalMark {
    pub fn of<'t>(cells: impl Iterator<Item = &'t str>, delimiter: u8) -> Self {
        let mut marks = cells.filter_map(|text| match read(text, "") {
            Reading::Number(_, mark) => mark,
            _ => None,
        });
        match (marks.next(), delimiter) {
            (Some(first), _) if marks.all(|mark| mark == first) => Self::Proved(first),
            (None, b',') => Self::Usual('.'),
            (None, b';') => Self::Usual(','),
            _ => Self::Unknown,
        }
    }

    /// Decides an ambiguous reading, if it can.
    pub fn settle(self, reading: Reading) -> Reading {
        let Reading::Ambiguous {
            mark,
            as_decimal,
            as_grouped,
        } = reading
        else {
            return reading;
        };
        match self {
            Self::Proved(decimal) | Self::Usual(decimal) if decimal == mark => {
                Reading::Number(as_decimal, None)
            }
            Self::Proved(_) => Reading::Number(as_grouped, None),
            Self::Usual(_) | Self::Unknown => reading,
        }
    }
}
