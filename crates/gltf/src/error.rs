//! Why a model cannot be used.

use std::fmt::Display;
use std::io;

/// Why a model cannot be used. The text does not name the model's file, which the caller knows.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file, or a buffer's file that it names, cannot be read.
    #[error("cannot read {what}: {source}")]
    Io {
        /// "it", or the buffer's name.
        what: String,
        /// The system's reason.
        source: io::Error,
    },
    /// It is not glTF 2.0, or breaks that format's rules.
    #[error("this is not a valid glTF file: {0}")]
    Invalid(String),
    /// It is past one of the [`limits`](crate::limits).
    #[error("this model is too large: {0}")]
    TooLarge(String),
    /// It is valid, but lacks what was asked for or needs an extension.
    #[error("{0}")]
    Unusable(String),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn invalid(why: impl Display) -> Error {
    Error::Invalid(why.to_string())
}

/// The item that an index in the file refers to.
pub(crate) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    (list.get(index)).ok_or_else(|| invalid(format_args!("it has no {what} {index}")))
}
