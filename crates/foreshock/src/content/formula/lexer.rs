//! Splits a formula into tokens. It cannot fail: what it does not know is a symbol.

use std::ops::Range;

use crate::content::names::is_name_char;

pub(super) const UNITS_HELP: &str =
    "times are in `ms`, `s`, `min` or `h`; metres and degrees are plain numbers";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::content) enum Token<'t> {
    /// With any `%` applied.
    Number(f64),
    Seconds(f64),
    Word(&'t str),
    Symbol(&'t str),
}

pub(in crate::content) fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        // In `source.2h_skill`, the dot does not begin a number.
        let follows_name = text[..end].ends_with(is_name_char) && text[end..].starts_with('.');
        let start = text.len() - rest.len();
        let quantity = if follows_name { None } else { quantity(rest) };
        let (token, length) = quantity.or_else(|| word_or_symbol(rest))?;
        end = start + length;
        Some((token, start..end))
    })
}

fn word(text: &str) -> &str {
    &text[..text
        .find(|letter| !is_name_char(letter))
        .unwrap_or(text.len())]
}

fn word_or_symbol(text: &str) -> Option<(Token<'_>, usize)> {
    let first = text.chars().next()?;
    if is_name_char(first) {
        return Some((Token::Word(word(text)), word(text).len()));
    }
    let pairs = ["<=", ">=", "==", "!=", "&&", "||", "**"];
    let is_pair = pairs.iter().any(|pair| text.starts_with(pair));
    let length = if is_pair { 2 } else { first.len_utf8() };
    Some((Token::Symbol(&text[..length]), length))
}

/// The seconds in `number` of a unit of time. `m` is none, since it could mean metres.
pub(in crate::content) fn in_seconds(number: f64, unit: &str) -> Option<f64> {
    Some(match unit.to_ascii_lowercase().as_str() {
        "ms" | "msec" | "msecs" | "millisecond" | "milliseconds" => number / 1000.0,
        "s" | "sec" | "secs" | "second" | "seconds" => number,
        "min" | "mins" | "minute" | "minutes" => number * 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => number * 3600.0,
        _ => return None,
    })
}

/// The number that starts a text, and its length.
fn number(text: &str) -> Option<(f64, usize)> {
    let length = number_length(text)?;
    Some((text[..length].replace('_', "").parse().ok()?, length))
}

/// The seconds that a word such as `2h` or `5sec` stands for where the pack has no such name.
pub(in crate::content) fn duration_of_word(word: &str) -> Option<f64> {
    let (number, length) = number(word)?;
    in_seconds(number, &word[length..]).filter(|seconds| seconds.is_finite())
}

/// A number and its unit, if any. What could be a name, such as `9mm` or the two-handed `2h`, is
/// not one, unless its unit is `ms`, `s` or `min`.
fn quantity(text: &str) -> Option<(Token<'_>, usize)> {
    let (number, length) = number(text)?;
    let rest = text[length..].trim_start();
    let end = |unit: &str| text.len() - rest.len() + unit.len();
    if rest.starts_with('%') {
        return Some((Token::Number(number / 100.0), end("%")));
    }
    let unit = word(rest);
    let is_short = (["ms", "s", "min"].iter()).any(|short| short.eq_ignore_ascii_case(unit));
    if word(text).len() > length && !is_short {
        return None;
    }
    Some(match in_seconds(number, unit) {
        Some(seconds) => (Token::Seconds(seconds), end(unit)),
        None => (Token::Number(number), length),
    })
}

fn number_length(text: &str) -> Option<usize> {
    let digits_after = |start: usize, prefix: &str| {
        let rest = text[start..].strip_prefix(prefix)?;
        let is_digit = |letter: char| letter.is_ascii_digit();
        let after = rest.strip_prefix(is_digit)?;
        Some(text.len() - after.trim_start_matches(|c| is_digit(c) || c == '_').len())
    };
    let whole = digits_after(0, "");
    let end = digits_after(whole.unwrap_or(0), ".").or(whole)?;
    let exponents = ["e", "e-", "e+", "E", "E-", "E+"];
    Some(
        exponents
            .iter()
            .find_map(|e| digits_after(end, e))
            .unwrap_or(end),
    )
}
