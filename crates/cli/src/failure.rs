//! The ways in which a command can fail, and the exit status of each.

use std::io;
use std::process::ExitCode;

use foreshock::content::Diagnostics;
use foreshock_lab::SetupError;

use crate::output::tell;
use crate::style::BAD;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// An expectation or invariant failed, and the output says which.
    #[error("a check failed")]
    Check,
    /// Problems in the user's files or overrides.
    #[error(transparent)]
    Content(#[from] Diagnostics),
    /// Bad input that the output has already described.
    #[error("the input has errors")]
    Reported,
    /// Any other bad input.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error("cannot write the results: {0}")]
    Output(#[from] io::Error),
}

impl Failure {
    /// Bad input, in the words of an error from elsewhere.
    pub fn input(error: impl ToString) -> Self {
        Self::Input(error.to_string())
    }

    /// Tells the user, and returns the exit status.
    pub fn report(self) -> ExitCode {
        match self {
            Self::Check => return ExitCode::from(1),
            Self::Reported => {}
            Self::Content(problems) => tell!("{problems}"),
            other => tell!("{BAD}error{BAD:#}: {other}"),
        }
        ExitCode::from(2)
    }
}
