//! Foreshock's `Server` and `Client` over encrypted UDP.
//!
//! A login service and its game servers share a [`Key`]. The service seals a [`Grant`] into a
//! [`Token`] and gives it to a player. The player's [`ClientTransport`] presents it to the
//! [`ServerTransport`], which tells the host the player's [`Identity`]. From then on every datagram
//! is encrypted, authenticated and accepted only once.
//!
//! Nothing here blocks or starts a thread: call the transports from the game's own loop.
//!
//! ```
#![doc = include_str!("../examples/loopback.rs")]
//! ```
//!
//! The handshake and encryption are those of the netcode protocol, through renetcode2. That crate
//! logs an error for each datagram that fails to decrypt, so a public server that collects `log`
//! records should filter out its target.

pub mod limits;

mod batching;
mod client;
mod filter;
mod key;
mod netcode_client;
mod netcode_server;
mod rejection;
mod server;
mod socket;
#[cfg(test)]
mod tests;
mod token;
mod used_tokens;

pub use client::{ClientTransport, ConnectionError};
pub use key::{Key, ParseError};
pub use server::{ServerTransport, Traffic};
pub use token::{Grant, GrantError, Identity, Token};
