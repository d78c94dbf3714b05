//! Single values as formulas write them, for scenarios and command lines.

use std::time::Duration;

use super::formula::error::FormulaError;
use super::formula::lexer::{Token, duration_of_word, tokens};

/// Reads a duration such as `250ms`, `1.5 s`, `2min` or `1h`.
pub fn parse_duration(text: &str) -> Result<Duration, FormulaError> {
    let error = |message: String| FormulaError::new(0..text.len(), message);
    match literal(text) {
        Some((false, Token::Seconds(seconds))) => Duration::try_from_secs_f64(seconds)
            .map_err(|_| error(format!("`{text}` is too long a time"))),
        Some((true, _)) => Err(error("a duration cannot be negative".into())),
        Some((_, Token::Number(number))) => Err(error(format!("`{text}` needs a unit of time"))
            .with_help(format!("write `{number}ms` or `{number}s`"))),
        _ => Err(error(format!("`{text}` is not a duration"))
            .with_help("write a number and `ms`, `s`, `min` or `h`, as in `250ms` or `1.5s`")),
    }
}

/// Reads a fraction such as `2%`, `0.02` or `-0.5 %`. The caller checks its range.
pub fn parse_fraction(text: &str) -> Result<f64, FormulaError> {
    match literal(text) {
        Some((negative, Token::Number(number))) if number.is_finite() => {
            Ok(if negative { 0.0 - number } else { number })
        }
        _ => Err(
            FormulaError::new(0..text.len(), format!("`{text}` is not a fraction"))
                .with_help("write it as `2%` or `0.02`"),
        ),
    }
}

/// The text's one token, and whether a minus precedes it.
fn literal(text: &str) -> Option<(bool, Token<'_>)> {
    let mut tokens = tokens(text).map(|(token, _)| token).peekable();
    let sign = tokens.next_if(|token| matches!(token, Token::Symbol("-" | "+")));
    let token = match tokens.next()? {
        Token::Word(word) => Token::Seconds(duration_of_word(word)?),
        token => token,
    };
    tokens
        .next()
        .is_none()
        .then_some((sign == Some(Token::Symbol("-")), token))
}
