//! The game's own messages.

/// How a message travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// Once, and in order with the other reliable messages, for as long as the connection lasts.
    Reliable,
    /// At most once, in any order. It is dropped if the link has no room for it within 250 ms.
    Unreliable,
}

/// Bytes that the game at the other end sent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// As they were sent. A client's are whatever a player chose to send.
    pub bytes: Vec<u8>,
    /// From a server, the first tick that it ran after the call of `send`. From a client, the last
    /// tick that the server had run when the message arrived.
    pub tick: u64,
    /// How it travelled.
    pub delivery: Delivery,
}

/// Why a message was not sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The connection has ended.
    #[error("the connection has ended")]
    Disconnected,
    /// It is longer than [`MESSAGE_BYTES_MAX`](crate::limits::MESSAGE_BYTES_MAX), or unreliable and
    /// longer than [`UNRELIABLE_BYTES_MAX`](crate::limits::UNRELIABLE_BYTES_MAX).
    #[error("the message is too long")]
    TooLong,
    /// [`MESSAGE_BACKLOG_BYTES_MAX`](crate::limits::MESSAGE_BACKLOG_BYTES_MAX) are waiting already.
    /// Try again later.
    #[error("too many messages are waiting to be sent")]
    Backlog,
}
