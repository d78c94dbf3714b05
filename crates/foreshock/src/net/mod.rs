//! [`Server`](server::Server) and [`Client`](client::Client), which talk only through datagrams.
//!
//! Time and bytes come in as arguments and results come out by polling, so the two ride on any
//! unreliable transport, or on none.
//!
//! | folder | job |
//! |---|---|
//! | `wire` | bit strings, and the messages that hold no state of the world |
//! | `replication` | how each part of the world is captured, written, read and applied |
//! | `channel` | the game's own messages, alike at both ends |
//! | `server` | connections, inputs, and what each peer is sent |
//! | `client` | the clock, prediction, and the settling of predicted numbers |
//!
//! `wire` imports none of the others, and `server` and `client` never import each other.

mod buckets;
pub(crate) mod camera;
mod channel;
pub(crate) mod client;
pub(crate) mod game_data;
pub(crate) mod message;
mod number;
mod reliable;
mod replication;
pub(crate) mod server;
mod wire;

pub use number::Number;
pub use wire::Malformed;

/// Why a connection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The client left of its own accord.
    #[error("the client left")]
    Left,
    /// Nothing arrived for [`SILENCE_SECONDS_MAX`](crate::limits::SILENCE_SECONDS_MAX).
    #[error("the other side fell silent")]
    TimedOut,
    /// The two sides speak different versions of the protocol.
    #[error("client and server speak different protocol versions")]
    ProtocolMismatch,
    /// The client brought a pack that is not the server's.
    #[error("the client's pack differs from the server's")]
    ContentMismatch,
    /// The other side kept sending what could not be read.
    #[error("malformed data")]
    Malformed,
    /// The client sent datagrams far faster than ticks, or messages faster than a client does.
    #[error("too many datagrams")]
    Flooding,
    /// The client fell too far behind on what it must be told.
    #[error("the client could not keep up")]
    Backlog,
    /// The host has no room.
    #[error("the server is full")]
    Full,
    /// The host removed the client.
    #[error("removed by the server")]
    Kicked,
    /// The host is stopping.
    #[error("the server is shutting down")]
    Shutdown,
    /// The client brought a level that is not the server's.
    #[error("the client's level differs from the server's")]
    LevelMismatch,
}
