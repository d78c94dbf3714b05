//! Checks the header of every incoming datagram before it is decrypted.
//!
//! renetcode2 trusts a header before it has authenticated it, and panics on some. Only
//! datagrams that pass this filter reach it.

use renetcode2::NETCODE_MAX_PACKET_BYTES;

/// The length of an authentication tag.
const TAG_BYTES: usize = 16;
/// A connection request: prefix, version, protocol, expiry, nonce and sealed token.
const REQUEST_BYTES: usize = 1 + 13 + 8 + 8 + 24 + 1024;
const EXPIRY_AT: usize = 1 + 13 + 8;
/// renetcode2 adds its replay window's length to a sequence number, which must not overflow. Real
/// sequences start at 0 or at 2^63.
const SEQUENCE_MAX: u64 = u64::MAX - (1 << 32);

/// The tag of a sealed token, which only those who have seen that token know.
pub(crate) type Tag = [u8; TAG_BYTES];

/// A datagram that is safe to hand to renetcode2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DatagramKind {
    /// A token, with what it claims in the clear.
    Request { expiry_second: u64, tag: Tag },
    /// Anything under a connection's keys.
    Encrypted,
}

/// `None` for a datagram that no netcode peer would send.
pub(crate) fn classify(datagram: &[u8]) -> Option<DatagramKind> {
    let (&prefix, rest) = datagram.split_first()?;
    if prefix == 0 && datagram.len() == REQUEST_BYTES {
        return Some(DatagramKind::Request {
            expiry_second: u64::from_le_bytes(*datagram[EXPIRY_AT..].first_chunk()?),
            tag: *datagram.last_chunk()?,
        });
    }
    let (kind, sequence_bytes) = (prefix & 0xF, usize::from(prefix >> 4));
    let (low_bytes, sealed) = rest.split_at_checked(sequence_bytes)?;
    let mut sequence = [0; 8];
    (sequence.get_mut(..sequence_bytes)?).copy_from_slice(low_bytes);
    let plausible = (1..=6).contains(&kind)
        && u64::from_le_bytes(sequence) <= SEQUENCE_MAX
        && sealed.len() >= TAG_BYTES
        && datagram.len() <= NETCODE_MAX_PACKET_BYTES;
    plausible.then_some(DatagramKind::Encrypted)
}
