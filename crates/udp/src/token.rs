//! Connect tokens: what a login service grants, and what the server learns from it.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use renetcode2::{ConnectToken, NETCODE_USER_DATA_BYTES, generate_random_bytes};

use crate::key::{self, Key, ParseError};
use crate::limits::{TOKEN_LIFETIME_MAX, USER_DATA_BYTES_MAX};

/// Names this crate's use of netcode. The game's own protocol has its version in its handshake,
/// where a mismatch can be explained to the player.
pub(crate) const PROTOCOL: u64 = u64::from_le_bytes(*b"foreshk1");
/// Turns netcode's timeouts off: `Server` and `Client` have their own, on a steady clock.
const NO_TIMEOUT: i32 = -1;

/// What a login service allows: one player, once, on one server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Grant {
    /// The server's address, as the player reaches it.
    pub server: SocketAddr,
    /// The game's own number for the player, such as an account id.
    pub player: u64,
    /// Anything else that the server should know, such as a class or a team. The player can
    /// neither read nor change it. At most [`USER_DATA_BYTES_MAX`].
    pub user_data: Vec<u8>,
    /// How long the player has to connect: a minute by default, and at most
    /// [`TOKEN_LIFETIME_MAX`]. A connection outlasts its token.
    pub lifetime: Duration,
}

impl Grant {
    /// A grant with no user data.
    pub fn new(server: SocketAddr, player: u64) -> Self {
        Self {
            server,
            player,
            user_data: Vec::new(),
            lifetime: Duration::from_secs(60),
        }
    }
}

/// Why a [`Grant`] cannot be made into a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GrantError {
    /// There are this many bytes of user data, which is too many.
    #[error("a token holds at most {USER_DATA_BYTES_MAX} bytes of user data, not {0}")]
    UserData(usize),
    /// The lifetime is out of range.
    #[error("a token's lifetime must be from 1 to {} seconds", TOKEN_LIFETIME_MAX.as_secs())]
    Lifetime,
    /// The address has a wildcard for its host or port.
    #[error("a player cannot connect to {0}: a token needs the server's own address and port")]
    Address(SocketAddr),
}

/// A sealed [`Grant`], good for one connection.
///
/// It holds that connection's encryption keys, so send it to the player over a private channel
/// such as HTTPS.
pub struct Token {
    pub(crate) inner: Box<ConnectToken>,
    server: SocketAddr,
}

impl Token {
    /// Seals a grant, dated by the system clock.
    pub fn issue(key: &Key, grant: &Grant) -> Result<Self, GrantError> {
        Self::issue_at(unix_time(), key, grant)
    }

    pub(crate) fn issue_at(now: Duration, key: &Key, grant: &Grant) -> Result<Self, GrantError> {
        let server = grant.server;
        if grant.user_data.len() > USER_DATA_BYTES_MAX {
            return Err(GrantError::UserData(grant.user_data.len()));
        }
        if !(Duration::from_secs(1)..=TOKEN_LIFETIME_MAX).contains(&grant.lifetime) {
            return Err(GrantError::Lifetime);
        }
        if server.ip().is_unspecified() || server.port() == 0 {
            return Err(GrantError::Address(server));
        }
        let token_id = TokenId::new(now);
        let inner = ConnectToken::generate(
            now,
            PROTOCOL,
            grant.lifetime.as_secs(),
            token_id.0,
            NO_TIMEOUT,
            0,
            vec![server],
            Some(&pack(token_id, grant)),
            &key.0,
        );
        let inner = Box::new(inner.expect("one address fits a token"));
        Ok(Self { inner, server })
    }

    /// The server that it admits to.
    pub fn server(&self) -> SocketAddr {
        self.server
    }

    /// One line of base64, which [`str::parse`] reads back.
    pub fn to_text(&self) -> String {
        let mut bytes = Vec::new();
        (self.inner.write(&mut bytes)).expect("a vector takes every write");
        BASE64_STANDARD.encode(bytes)
    }
}

impl FromStr for Token {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let bytes = key::decode(text).ok_or(ParseError::Token)?;
        let inner = ConnectToken::read(&mut bytes.as_slice()).map_err(|_| ParseError::Token)?;
        // renetcode2 panics on a token with no address.
        let server = inner.server_addresses[0].ok_or(ParseError::Token)?;
        let inner = Box::new(inner);
        Ok(Self { inner, server })
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut token = f.debug_struct("Token");
        token.field("server", &self.server).finish_non_exhaustive()
    }
}

/// Who is behind a connection.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// [`Grant::player`]. One player may hold several tokens: the host decides which connection
    /// stays.
    pub player: u64,
    /// [`Grant::user_data`].
    pub user_data: Vec<u8>,
    /// Where the datagrams come from.
    pub address: SocketAddr,
}

/// Identifies one token: the second of its issue, then 32 random bits. It is netcode's client id.
///
/// With the player's number there instead, netcode would shut out a player who has crashed until
/// the old connection timed out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TokenId(pub u64);

impl TokenId {
    fn new(now: Duration) -> Self {
        let random = u32::from_le_bytes(generate_random_bytes());
        Self(now.as_secs() << 32 | u64::from(random))
    }

    pub fn issued_second(self) -> u64 {
        self.0 >> 32
    }
}

type Sealed = [u8; NETCODE_USER_DATA_BYTES];

/// Lays out the token id, the player, the length of the user data, and the user data.
fn pack(token_id: TokenId, grant: &Grant) -> Sealed {
    let fields: [&[u8]; 4] = [
        &token_id.0.to_le_bytes(),
        &grant.player.to_le_bytes(),
        &[grant.user_data.len() as u8],
        &grant.user_data,
    ];
    let mut bytes = fields.concat().into_iter();
    std::array::from_fn(|_| bytes.next().unwrap_or(0))
}

/// Reads what [`pack`] wrote, unless it was written for another token. renetcode2 takes these bytes
/// from the challenge that a client returns, and does not check that it was this token's challenge.
pub(crate) fn unpack(token_id: TokenId, sealed: &Sealed, address: SocketAddr) -> Option<Identity> {
    let rest = sealed.strip_prefix(&token_id.0.to_le_bytes())?;
    let (player, rest) = rest.split_first_chunk()?;
    let (length, rest) = rest.split_first()?;
    Some(Identity {
        player: u64::from_le_bytes(*player),
        user_data: rest.get(..usize::from(*length))?.to_vec(),
        address,
    })
}

/// The system clock, by which tokens are dated.
pub(crate) fn unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
