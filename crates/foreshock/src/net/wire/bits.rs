//! Bit strings, least significant bit first.

/// Bits being written.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Writer {
    /// Full words.
    words: Vec<u64>,
    tail: u64,
    /// Bits in `tail`, below 64.
    used: u32,
}

impl Writer {
    pub fn clear(&mut self) {
        self.words.clear();
        (self.tail, self.used) = (0, 0);
    }

    pub fn len(&self) -> usize {
        self.words.len() * 64 + self.used as usize
    }

    /// The low `count` bits of `value`, up to 64.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.exact(value & mask(count), count);
    }

    /// `value` has no bits above `count`.
    #[inline]
    pub fn exact(&mut self, value: u64, count: u32) {
        self.tail |= value << self.used;
        let used = self.used + count;
        if used >= 64 {
            self.words.push(self.tail);
            self.tail = value >> 1 >> (63 - self.used);
        }
        self.used = used & 63;
    }

    /// Returns `flag`, so that what it announces can follow in an `if`.
    #[inline]
    pub fn flag(&mut self, flag: bool) -> bool {
        self.exact(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code: `order + 1` bits below `2^order`, and two more for each
    /// doubling. `value` is below 2^62.
    #[inline]
    pub fn code(&mut self, value: u64, order: u32) {
        let shifted = value + (1 << order);
        let width = shifted.ilog2();
        let prefix = width - order + 1;
        let rest = shifted ^ 1 << width;
        if prefix + width <= 64 {
            self.exact((rest << 1 | 1) << (prefix - 1), prefix + width);
        } else {
            self.exact(1 << (prefix - 1), prefix);
            self.exact(rest, width);
        }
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
        self.exact(width.into(), 6);
        self.bits(value, width.max(1));
    }

    pub fn float(&mut self, value: f32) {
        self.bits(value.to_bits().into(), 32);
    }

    #[inline]
    pub fn append(&mut self, other: &Self) {
        other.words.iter().for_each(|word| self.exact(*word, 64));
        self.exact(other.tail, other.used);
    }

    /// Appends what [`Self::mark`] and [`Self::span`] enclosed in `other`.
    #[inline]
    pub fn append_span(&mut self, other: &Self, span: Span) {
        let (mut index, mut left) = (span.word as usize, span.bits);
        while left > 0 {
            let word = other.words.get(index).unwrap_or(&other.tail);
            self.bits(*word, left.min(64));
            (index, left) = (index + 1, left.saturating_sub(64));
        }
    }

    /// Pads to a whole word and starts a span there.
    pub fn mark(&mut self) -> u32 {
        self.exact(0, (64 - self.used) & 63);
        self.words.len() as u32
    }

    pub fn span(&self, word: u32) -> Span {
        let bits = (self.len() - word as usize * 64) as u32;
        Span { word, bits }
    }

    pub fn write_bytes(&self, out: &mut Vec<u8>) {
        out.extend(self.words.iter().flat_map(|word| word.to_le_bytes()));
        out.extend(&self.tail.to_le_bytes()[..self.used.div_ceil(8) as usize]);
    }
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
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(word) >> (self.at % 8)
    }

    #[inline]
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

    fn long(&mut self, count: u32) -> Option<u64> {
        Some(self.bits(32)? | self.bits(count - 32)? << 32)
    }

    #[inline]
    pub fn flag(&mut self) -> Option<bool> {
        Some(self.bits(1)? != 0)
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
        self.bits(zeros + 1)?;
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
