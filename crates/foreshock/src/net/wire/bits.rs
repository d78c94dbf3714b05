//! Bit strings, least significant bit first.

use std::hint::select_unpredictable;

/// Bits being written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writer {
    /// Full words, then room for more.
    words: Vec<u64>,
    full: usize,
    tail: u64,
    /// Bits in `tail`, below 64.
    used: u32,
}

impl Writer {
    pub fn clear(&mut self) {
        (self.full, self.tail, self.used) = (0, 0, 0);
    }

    pub fn len(&self) -> usize {
        self.full * 64 + self.used as usize
    }

    /// The low `count` bits of `value`, up to 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.exact(value & mask(count), count);
    }

    /// `value` has no bits above `count`. Whether it fills a word is too even a bet for a branch.
    #[inline]
    pub fn exact(&mut self, value: u64, count: u32) {
        if self.full >= self.words.len() {
            self.grow();
        }
        let (word, used) = (self.tail | value << self.used, self.used + count);
        let overflow = value >> 1 >> (63 - self.used);
        self.words[self.full] = word;
        self.full += (used / 64) as usize;
        self.tail = select_unpredictable(used < 64, word, overflow);
        self.used = used % 64;
    }

    #[cold]
    fn grow(&mut self) {
        self.words.resize(2 * self.full + 256, 0);
    }

    /// Returns `flag`, so that what it announces can follow in an `if`.
    #[inline]
    pub fn flag(&mut self, flag: bool) -> bool {
        self.exact(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code: `order + 1` bits below `2^order`, and two more for each
    /// doubling. A reader takes values below 2^55.
    #[inline]
    pub fn code(&mut self, value: u64, order: u32) {
        let (bits, count) = golomb(value, order);
        if count <= 64 {
            self.exact(bits, count);
        } else {
            self.long_code(value, order);
        }
    }

    #[cold]
    fn long_code(&mut self, value: u64, order: u32) {
        let shifted = value + (1 << order);
        let width = shifted.ilog2();
        self.exact(1 << (width - order), width - order + 1);
        self.bits(shifted, width);
    }

    /// For numbers that are usually 0 or close.
    #[inline]
    pub fn small(&mut self, value: impl Into<u64>) {
        self.code(value.into(), 0);
    }

    #[inline]
    pub fn signed(&mut self, value: impl Into<i64>, order: u32) {
        self.code(zigzag(value.into()), order);
    }

    /// For numbers of any size: six bits of width, then the bits.
    #[inline]
    pub fn wide(&mut self, value: u64) {
        let width = (value | 1).ilog2();
        let (rest, count) = (value & mask(width.max(1)), width.max(1));
        if count <= 58 {
            return self.exact(rest << 6 | u64::from(width), 6 + count);
        }
        self.exact(width.into(), 6);
        self.exact(rest, count);
    }

    pub fn float(&mut self, value: f32) {
        self.bits(value.to_bits().into(), 32);
    }

    /// Appends the first `bits` of `words`, above which the last word is 0.
    #[inline]
    pub fn append(&mut self, words: &[u64], bits: u32) {
        let (whole, rest) = (bits as usize / 64, bits % 64);
        words[..whole].iter().for_each(|word| self.exact(*word, 64));
        if rest > 0 {
            self.exact(words[whole], rest);
        }
    }

    /// Appends what [`Self::enclose`] gave in `other`.
    #[inline]
    pub fn append_span(&mut self, other: &Self, span: Span) {
        match span.bits {
            1..=64 => self.exact(other.head(span), span.bits),
            bits => self.append(&other.words[span.word as usize..], bits),
        }
    }

    /// The first 64 bits of what [`Self::enclose`] gave.
    #[inline]
    pub fn head(&self, span: Span) -> u64 {
        self.words[span.word as usize]
    }

    /// Runs `write` and pads to a whole word. Nothing is written to such a writer in another way.
    #[inline]
    pub fn enclose(&mut self, write: impl FnOnce(&mut Self)) -> Span {
        let word = self.full;
        write(self);
        let bits = (self.len() - word * 64) as u32;
        self.exact(0, (64 - self.used) % 64);
        Span {
            word: word as u32,
            bits,
        }
    }

    pub fn full_words(&self) -> &[u64] {
        &self.words[..self.full]
    }

    pub fn write_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.len().div_ceil(8);
        out.reserve(8 * (self.full + 1));
        for word in self.full_words().iter().chain([&self.tail]) {
            out.extend_from_slice(&word.to_le_bytes());
        }
        out.truncate(end);
    }
}

/// The bits of [`Writer::code`] and their count. Past 64, only the count is right.
#[inline]
pub(crate) fn golomb(value: u64, order: u32) -> (u64, u32) {
    let shifted = value + (1 << order);
    let width = shifted.ilog2();
    let (zeros, rest) = (width - order, shifted ^ 1 << width);
    ((rest << 1 | 1) << zeros, zeros + 1 + width)
}

/// A run of bits in a [`Writer`] that starts on a word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub word: u32,
    pub bits: u32,
}

/// Bits from a peer. Every read gives `None` past the end, or for a code that no writer makes.
#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// At least 57 bits from here on, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at / 8..];
        let word = match (rest.first_chunk(), self.bytes.last_chunk()) {
            (Some(word), _) => u64::from_le_bytes(*word),
            (None, Some(last)) => u64::from_le_bytes(*last) >> 8 >> (56 - 8 * rest.len()),
            (None, None) => rest
                .iter()
                .rfold(0, |word, byte| word << 8 | u64::from(*byte)),
        };
        word >> (self.at % 8)
    }

    #[inline(always)]
    pub fn bits(&mut self, count: u32) -> Option<u64> {
        if count > 56 {
            return self.long(count);
        }
        let value = self.peek() & mask(count);
        let end = self.at + count as usize;
        (end <= self.bytes.len() * 8).then(|| {
            self.at = end;
            value
        })
    }

    #[inline(never)]
    fn long(&mut self, count: u32) -> Option<u64> {
        Some(self.bits(32)? | self.bits(count - 32)? << 32)
    }

    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        let byte = self.bytes.get(self.at / 8)? >> (self.at % 8);
        self.at += 1;
        Some(byte & 1 != 0)
    }

    /// What follows a flag that was set.
    #[inline]
    pub fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.flag()? {
            read(self).map(Some)
        } else {
            Some(None)
        }
    }

    #[inline]
    pub fn code(&mut self, order: u32) -> Option<u64> {
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if zeros > 55 || width > 62 {
            return None;
        }
        // The bit that ends the zeros was set, so it lies within the bytes.
        self.at += zeros as usize + 1;
        Some((self.bits(width)? | 1 << width) - (1 << order))
    }

    #[inline]
    pub fn small<T: TryFrom<u64>>(&mut self) -> Option<T> {
        self.code(0)?.try_into().ok()
    }

    #[inline]
    pub fn signed(&mut self, order: u32) -> Option<i32> {
        unzigzag(self.code(order)?).try_into().ok()
    }

    #[inline]
    pub fn wide(&mut self) -> Option<u64> {
        match self.bits(6)? as u32 {
            0 => self.bits(1),
            width => Some(self.bits(width)? | 1 << width),
        }
    }

    pub fn float(&mut self) -> Option<f32> {
        Some(f32::from_bits(self.bits(32)? as u32)).filter(|value| value.is_finite())
    }

    pub fn skip(&mut self, bits: usize) -> Option<()> {
        let end = self.at + bits;
        (end <= self.bytes.len() * 8).then(|| self.at = end)
    }

    /// The whole bytes that have not been touched.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.div_ceil(8)..]
    }
}

#[inline]
fn mask(count: u32) -> u64 {
    !u64::MAX.checked_shl(count).unwrap_or(0)
}

pub(crate) fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

pub(crate) fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// The number with these low bits that is nearest to `near`. Counters wrap on the wire only.
pub(crate) fn expand(low: u64, count: u32, near: u64) -> u64 {
    let offset = (low.wrapping_sub(near) << (64 - count)) as i64 >> (64 - count);
    near.saturating_add_signed(offset)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::DeterministicRng;

    #[test]
    fn every_code_comes_back_at_every_alignment() {
        let mut rng = DeterministicRng::from_seed(1);
        let mut draw =
            || (u64::from(rng.next_u32()) << 32 | u64::from(rng.next_u32())) >> rng.next_below(64);
        let values: Vec<u64> = (0..2_000).map(|_| draw()).collect();
        let mut writer = Writer::default();
        for (value, order) in values.iter().zip((0..10).cycle()) {
            writer.wide(*value);
            writer.code(value >> 10, order);
            writer.signed(*value as i32, order);
            writer.bits(*value, 64 - order);
        }
        let mut bytes = Vec::new();
        writer.write_bytes(&mut bytes);
        let mut reader = Reader::new(&bytes);
        for (value, order) in values.iter().zip((0..10).cycle()) {
            assert_eq!(reader.wide(), Some(*value));
            assert_eq!(reader.code(order), Some(value >> 10));
            assert_eq!(reader.signed(order), Some(*value as i32));
            assert_eq!(reader.bits(64 - order), Some(value & mask(64 - order)));
        }
        assert_eq!(reader.bits(8), None);
    }

    #[test]
    fn a_wrapped_counter_expands_to_the_nearest() {
        assert_eq!(expand(3, 16, 65_530), 65_539);
        assert_eq!(expand(65_530, 16, 65_539), 65_530);
        assert_eq!(expand(65_535, 16, 0), 0);
    }
}
