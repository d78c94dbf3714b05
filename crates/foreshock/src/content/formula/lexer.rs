//! Splits a formula into tokens. It cannot fail: what it does not know is a symbol.

use std::ops::Range;

use crate::content::names::is_name_char;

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

/// A number and its unit, if any. A name such as `9mm` is not one.
fn quantity(text: &str) -> Option<(Token<'_>, usize)> {
    let length = number_length(text)?;
    let number: f64 = text[..length].replace('_', "").parse().ok()?;
    let rest = text[length..].trim_start();
    let unit = if rest.starts_with('%') {
        "%"
    } else {
        word(rest)
    };
    let token = match unit.to_ascii_lowercase().as_str() {
        "%" => Token::Number(number / 100.0),
        "ms" => Token::Seconds(number / 1000.0),
        "s" => Token::Seconds(number),
        "min" => Token::Seconds(number * 60.0),
        _ if text[length..].starts_with(is_name_char) && !text[..length].contains('.') => {
            return None;
        }
        _ => return Some((Token::Number(number), length)),
    };
    Some((token, text.len() - rest.len() + unit.len()))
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
