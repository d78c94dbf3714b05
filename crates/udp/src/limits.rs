//! The transport's bounds, each with its reason and what happens at it.

use std::time::Duration;

/// Connections to one server, with those still in their handshake. The next client is told that the
/// server is full, and its token stays unused.
pub const CONNECTIONS_MAX: usize = 8_192;

/// User data in a token: netcode's 256 bytes, less our own. A larger grant is refused.
pub const USER_DATA_BYTES_MAX: usize = 224;

/// A token's lifetime, which bounds how long a stolen one is of use. A longer grant is refused.
pub const TOKEN_LIFETIME_MAX: Duration = Duration::from_secs(3600);

/// Used tokens that a server remembers until they expire, in about 4 MiB. Past that it forgets the
/// older half, and from then on treats every token as old as those as expired.
pub const USED_TOKENS_MAX: usize = 65_536;

/// How long a client asks to connect before it calls the server unreachable, and how long a server
/// keeps an unfinished handshake.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

/// Datagrams read in one call, so that a flood cannot hold up a tick. The rest wait in the
/// socket, which drops what it has no room for.
pub const DATAGRAMS_PER_RECEIVE_MAX: usize = 2 * CONNECTIONS_MAX;
