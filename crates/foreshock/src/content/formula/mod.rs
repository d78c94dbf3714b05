//! The formula language: text to tokens, to a syntax tree, to a typed and folded formula.

pub(super) mod check;
pub(super) mod functions;
pub(super) mod lets;
pub(super) mod lexer;
pub(super) mod lints;
pub(super) mod parser;
pub(super) mod resolve;
pub(super) mod scope;

use std::fmt;
use std::ops::Range;

/// What is wrong with a formula or a literal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl FormulaError {
    pub(super) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
        }
    }

    pub(super) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for FormulaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, ": {help}"))
    }
}

impl std::error::Error for FormulaError {}
