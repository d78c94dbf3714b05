//! Tells a client why its token was turned down, which the netcode protocol does not.
//!
//! A server that cannot open a token shares no key with its sender, so a rejection is not
//! encrypted. It quotes the token's tag, so only someone who saw the request can forge one. It is 18
//! bytes for a request of 1,078, so it cannot be used to amplify traffic.

use crate::filter::Tag;

/// A packet kind that netcode does not use.
const PREFIX: u8 = 0x0F;

/// The numbers are on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rejection {
    Invalid = 0,
    Expired = 1,
    Used = 2,
    PredatesServer = 3,
    Full = 4,
}

impl Rejection {
    pub fn write(self, tag: &Tag) -> Vec<u8> {
        [&[PREFIX, self as u8], tag.as_slice()].concat()
    }

    /// The rejection in a datagram, if it is about the sealed token given.
    pub fn read(datagram: &[u8], sealed: &Tag) -> Option<Self> {
        let &[PREFIX, code] = datagram.strip_suffix(sealed)? else {
            return None;
        };
        let known = [Self::Expired, Self::Used, Self::PredatesServer, Self::Full];
        let rejection = known.into_iter().find(|&rejection| rejection as u8 == code);
        Some(rejection.unwrap_or(Self::Invalid))
    }
}
