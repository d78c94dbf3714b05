//! Splits a bit string that is too long for one datagram, and puts it together again.

use smallvec::SmallVec;

use super::bits::{BitReader, BitWriter, Span};
use super::snapshot::{Packer, Section};
use super::{Decoded, within};

/// A whole number of words, well inside a datagram.
pub(crate) const FRAGMENT_BITS: u32 = 8_192;
/// 1 MiB in all: more than the record of a unit with every effect, stat and resource that the
/// limits on content allow.
pub(crate) const FRAGMENTS_MAX: u32 = 1_024;
/// The most that a fragment's header and its caller's prefix take.
const HEADER_BITS_MAX: usize = 160;

/// Writes `whole`, which lies in `source`, as items of `section`. Each starts with `prefix`.
pub(crate) fn write_fragments(
    packer: &mut Packer<'_>,
    section: Section,
    (source, whole): (&BitWriter, Span),
    prefix: impl Fn(&mut BitWriter),
) {
    let count = whole.bits.div_ceil(FRAGMENT_BITS);
    debug_assert!(count <= FRAGMENTS_MAX);
    for index in 0..count {
        let start = index * FRAGMENT_BITS;
        let (word, bits) = (
            whole.word + start / 64,
            FRAGMENT_BITS.min(whole.bits - start),
        );
        packer.item(section, bits as usize + HEADER_BITS_MAX);
        prefix(packer.w);
        packer.w.small(count - 1);
        packer.w.small(index);
        packer.w.code(bits.into(), 8);
        packer.w.append_span(source, Span { word, bits });
    }
}

/// One fragment, still in its datagram.
pub(crate) struct Fragment<'a> {
    count: u32,
    index: u32,
    bits: u32,
    data: BitReader<'a>,
}

impl<'a> Fragment<'a> {
    pub fn read(r: &mut BitReader<'a>) -> Decoded<Self> {
        let count = within(r.positive()?, ..=FRAGMENTS_MAX)?;
        let index = within(r.small()?, ..count)?;
        let bits = within(r.code(8)?, ..=u64::from(FRAGMENT_BITS))? as u32;
        let data = *r;
        r.skip(bits as usize)?;
        Ok(Self {
            count,
            index,
            bits,
            data,
        })
    }
}

/// The fragments of one bit string that have come so far.
#[derive(Debug, Default)]
pub(crate) struct Reassembly {
    /// By index. Empty until the first fragment has told how many there are.
    arrived: SmallVec<[bool; 16]>,
    bytes: Vec<u8>,
}

impl Reassembly {
    pub fn clear(&mut self) {
        self.arrived.clear();
    }

    /// Gives the whole string once this fragment completes it.
    pub fn add(&mut self, mut fragment: Fragment<'_>) -> Option<&[u8]> {
        if self.arrived.len() != fragment.count as usize {
            self.arrived.clear();
            self.arrived.resize(fragment.count as usize, false);
            self.bytes.clear();
        }
        let start = (fragment.index * FRAGMENT_BITS / 8) as usize;
        let end = start + fragment.bits.div_ceil(32) as usize * 4;
        self.bytes.resize(self.bytes.len().max(end), 0);
        let words = self.bytes[start..end].as_chunks_mut::<4>().0;
        for (word, offset) in words.iter_mut().zip((0..).step_by(32)) {
            let bits = fragment.data.bits((fragment.bits - offset).min(32));
            *word = (bits.expect("the fragment's length was checked") as u32).to_le_bytes();
        }
        self.arrived[fragment.index as usize] = true;
        (!self.arrived.contains(&false)).then_some(&self.bytes)
    }
}
