//! Tells a client why its token was turned down, which netcode leaves it to guess.
//!
//! A server that cannot open a token shares no key with its sender, so a notice is in the clear.
//! It quotes the token's tag, and so only someone who saw the request can forge one. At 18 bytes
//! for a request of 1,078, it amplifies nothing.

use crate::guard::Tag;

/// A packet kind that netcode does not use.
const PREFIX: u8 = 0x0F;

/// The numbers are on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Invalid = 0,
    Expired = 1,
    Used = 2,
    Early = 3,
    Full = 4,
}

impl Notice {
    pub fn write(self, tag: &Tag) -> Vec<u8> {
        [&[PREFIX, self as u8], tag.as_slice()].concat()
    }

    /// The notice in a datagram, if it is about the sealed token given.
    pub fn read(datagram: &[u8], sealed: &Tag) -> Option<Self> {
        let &[PREFIX, code] = datagram.strip_suffix(sealed)? else {
            return None;
        };
        let known = [Self::Expired, Self::Used, Self::Early, Self::Full];
        let notice = known.into_iter().find(|&notice| notice as u8 == code);
        Some(notice.unwrap_or(Self::Invalid))
    }
}
