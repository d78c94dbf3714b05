//! The secret that a login service and its game servers share.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};

/// Seals and opens [`Token`](crate::Token)s. Whoever holds it can join as anyone, so it never
/// goes to a player.
#[derive(Clone)]
pub struct Key(pub(crate) [u8; 32]);

impl Key {
    /// A new key from the system's random source.
    pub fn generate() -> Self {
        Self(renetcode2::generate_random_bytes())
    }

    /// The key with these bytes, which must be random.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// One line of base64, which [`str::parse`] reads back. It is not `Display`, to keep it out
    /// of logs.
    pub fn to_text(&self) -> String {
        BASE64_STANDARD.encode(self.0)
    }
}

impl FromStr for Key {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let bytes = decode(text).and_then(|bytes| bytes.try_into().ok());
        bytes.map(Self).ok_or(ParseError::Key)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

/// Why a text is not a key or a token. It never quotes the text, which may be most of a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// Not a key.
    #[error("this is not a key, which is 32 bytes written as 44 characters of base64")]
    Key,
    /// Not a token.
    #[error("this is not a whole connect token")]
    Token,
}

/// Reads base64 that an editor or a mail program may have wrapped or marked.
pub(crate) fn decode(text: &str) -> Option<Vec<u8>> {
    let words = text.trim_start_matches('\u{feff}').split_whitespace();
    BASE64_STANDARD.decode(words.collect::<String>()).ok()
}
