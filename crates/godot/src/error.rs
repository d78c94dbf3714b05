//! How a mistake in a script's call reaches its author: as an error in Godot's output, after which
//! the script goes on.

use std::fmt::Display;

use godot::global::Error as Code;
use godot::meta::error::{CallOutcome, ErrorToGodot};
use godot::prelude::*;

/// The result of a query. On an error the script gets the type's default.
pub type Answer<T> = Result<T, Error>;

/// The result of an action. The script gets `OK` or `FAILED`.
pub type Done = Result<(), Failure>;

/// What was wrong, in words for the script's author.
pub struct Error(String);

/// An [`Error`] of an action.
pub struct Failure(Error);

impl Error {
    pub fn report(self) {
        godot_error!("Foreshock: {}", self.0);
    }
}

impl Failure {
    pub fn report(self) {
        self.0.report();
    }
}

impl<E: Display> From<E> for Error {
    fn from(cause: E) -> Self {
        Self(cause.to_string())
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self(cause.into())
    }
}

impl<T: ToGodot + Default> ErrorToGodot<T> for Error {
    type Mapped = T;

    fn result_to_godot(result: Answer<T>) -> CallOutcome<T> {
        CallOutcome::Return(result.map_err(Self::report).unwrap_or_default())
    }
}

impl ErrorToGodot<()> for Failure {
    type Mapped = Code;

    fn result_to_godot(result: Done) -> CallOutcome<Code> {
        let result = result.map_err(Self::report);
        CallOutcome::Return(result.map_or(Code::FAILED, |()| Code::OK))
    }
}
