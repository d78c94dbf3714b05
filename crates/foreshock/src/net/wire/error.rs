//! Why a datagram could not be read.

use std::ops::RangeBounds;

/// What was wrong with data from the other side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Malformed {
    /// It is longer than [`DATAGRAM_BYTES_MAX`](crate::limits::DATAGRAM_BYTES_MAX).
    #[error("the datagram is too long")]
    TooLong,
    /// It ends in the middle of a field.
    #[error("the datagram ends too early")]
    Truncated,
    /// A field holds a number that no sender writes.
    #[error("a field is out of range")]
    OutOfRange,
    /// It names an ability, effect or other definition that the pack does not have.
    #[error("it names a definition that the pack lacks")]
    UnknownDefinition,
    /// It is of a kind that this side does not take, or not at this point of the handshake.
    #[error("it is of an unexpected kind")]
    Unexpected,
    /// It is a change from a state that the receiver does not hold.
    #[error("it refers to a state that is not held")]
    MissingBaseline,
    /// The server's settings or pack do not load.
    #[error("the server's settings or pack do not load")]
    JoinData,
    /// The state that the server sent for the player's unit cannot be restored.
    #[error("the player's state cannot be restored")]
    OwnerState,
}

/// The result of reading untrusted bits.
pub(crate) type Decoded<T> = Result<T, Malformed>;

/// Passes on a number that lies in `range`.
#[inline]
pub(crate) fn within<T: PartialOrd>(value: T, range: impl RangeBounds<T>) -> Decoded<T> {
    match range.contains(&value) {
        true => Ok(value),
        false => Err(Malformed::OutOfRange),
    }
}

/// Converts a number to a smaller type that must be able to hold it.
#[inline]
pub(crate) fn narrow<T: TryFrom<U>, U>(value: U) -> Decoded<T> {
    value.try_into().map_err(|_| Malformed::OutOfRange)
}
