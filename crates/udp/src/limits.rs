//! The transport's bounds, each with its reason and what happens at it.

use std::time::Duration;

/// Connections to one server, which is the most that renetcode2 allows. The next client is told
/// that the server is full.
pub const CONNECTIONS_MAX: usize = 1024;

/// User data in a token: netcode's 256 bytes, less our own. A larger grant is refused.
pub const USER_DATA_BYTES_MAX: usize = 224;

/// A token's lifetime. A server remembers up to 2,048 used tokens until they expire and is full
/// beyond that, so long lifetimes limit the rate of joins. A longer grant is refused.
pub const TOKEN_LIFETIME_MAX: Duration = Duration::from_secs(3600);

/// How long a client asks to connect before it calls the server unreachable.
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);

/// Datagrams read in one call, so that a flood cannot hold up a tick. The rest wait in the
/// socket, which drops what it has no room for.
pub const DATAGRAMS_PER_RECEIVE_MAX: usize = 4096;
