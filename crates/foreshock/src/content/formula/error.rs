//! The error of a formula, with its place in the formula's own text.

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
    /// If the fault is inside a named formula, its name and the bytes of its text. `span` is then
    /// the call.
    pub(in crate::content) inside: Option<(Box<str>, Range<usize>)>,
}

impl FormulaError {
    pub(in crate::content) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            span,
            message: message.into(),
            help: None,
            inside: None,
        }
    }

    pub(in crate::content) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

impl fmt::Display for FormulaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = &self.inside {
            write!(f, "in `{name}`: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, ": {help}"))
    }
}

impl std::error::Error for FormulaError {}
