//! Bit strings, least significant bit first.

use std::hint::select_unpredictable;

use super::{Decoded, Malformed, narrow, within};

/// A bit string that is being written.
#[derive(Clone, Debug, Default)]
pub(crate) struct BitWriter {
    /// Full words, then room for more.
    words: Vec<u64>,
    full: usize,
    tail: u64,
    /// Bits in `tail`, below 64.
    used: u32,
}

impl BitWriter {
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

    /// Like [`bits`](Self::bits), for a `value` that has no bits above `count`.
    #[inline(always)]
    pub fn exact(&mut self, value: u64, count: u32) {
        debug_assert_eq!(value, value & mask(count));
        self.tail |= value << self.used;
        self.used += count;
        if self.used >= 64 {
            self.spill(value, count);
        }
    }

    /// Stores the word that `value` has filled, and starts the next with what did not fit.
    #[inline(never)]
    fn spill(&mut self, value: u64, count: u32) {
        if self.full >= self.words.len() {
            self.words = grown(std::mem::take(&mut self.words));
        }
        self.words[self.full] = self.tail;
        (self.full, self.used) = (self.full + 1, self.used - 64);
        self.tail = value >> 1 >> (count - self.used - 1);
    }

    /// Like [`exact`](Self::exact), for values so long that they fill the word about half the time.
    /// It takes more instructions, but has no branch to mispredict.
    #[inline(always)]
    pub fn long(&mut self, value: u64, count: u32) {
        self.burst(64, |burst| burst.put(value, count));
    }

    /// Writes any number of long values, of at most `bits` in all.
    #[inline(always)]
    pub fn burst(&mut self, bits: usize, write: impl FnOnce(&mut Burst<'_>)) {
        while self.full + bits.div_ceil(64) >= self.words.len() {
            self.words = grown(std::mem::take(&mut self.words));
        }
        let mut burst = Burst {
            words: &mut self.words,
            full: self.full,
            tail: self.tail,
            used: self.used,
        };
        write(&mut burst);
        (self.full, self.tail, self.used) = (burst.full, burst.tail, burst.used);
    }

    /// Returns `flag`, so that what it announces can follow in an `if`.
    #[inline(always)]
    pub fn flag(&mut self, flag: bool) -> bool {
        self.exact(flag.into(), 1);
        flag
    }

    /// Writes a flag, and then the value if there is one.
    #[inline]
    pub fn maybe<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.flag(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    /// An exponential Golomb code: `order + 1` bits below `2^order`, and two more for each
    /// doubling. A reader takes values below 2^55.
    #[inline(always)]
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
    #[inline(always)]
    pub fn small(&mut self, value: impl Into<u64>) {
        self.code(value.into(), 0);
    }

    #[inline(always)]
    pub fn signed(&mut self, value: impl Into<i64>, order: u32) {
        self.code(zigzag(value.into()), order);
    }

    /// Two numbers that tend to be large together: by how much their common width exceeds `order`,
    /// in unary, then each in that width.
    #[inline(always)]
    pub fn pair(&mut self, values: [i32; 2], order: u32) {
        let [a, b] = values.map(|it| zigzag(it.into()));
        let width = (u64::BITS - (a | b).leading_zeros()).max(order);
        self.exact(1 << (width - order), width - order + 1);
        self.exact(a | b << width, 2 * width);
    }

    /// For numbers of any size: six bits of width, then the bits.
    #[inline]
    pub fn wide(&mut self, value: u64) {
        let width = (value | 1).ilog2();
        let (rest, count) = (value & mask(width.max(1)), width.max(1));
        if count <= 58 {
            return self.long(rest << 6 | u64::from(width), 6 + count);
        }
        self.exact(width.into(), 6);
        self.exact(rest, count);
    }

    pub fn float(&mut self, value: f32) {
        self.bits(value.to_bits().into(), 32);
    }

    /// Appends the first `bits` of `words`. The rest of the last word must be zeros.
    #[inline(always)]
    pub fn append(&mut self, words: &[u64], bits: u32) {
        self.burst(bits as usize, |burst| burst.append(words, bits));
    }

    /// Appends a span of `other`.
    #[inline(always)]
    pub fn append_span(&mut self, other: &Self, span: Span) {
        match span.bits {
            1..=64 => self.long(other.head(span), span.bits),
            _ => self.append_words(other, span),
        }
    }

    #[inline(never)]
    fn append_words(&mut self, other: &Self, span: Span) {
        self.append(&other.words[span.word as usize..], span.bits);
    }

    /// The first 64 bits of a span.
    #[inline]
    fn head(&self, span: Span) -> u64 {
        self.words[span.word as usize]
    }

    /// Runs `write`, pads to a whole word and returns what was written as a span. A writer that
    /// holds spans must be written to in no other way, so that each starts on a word.
    #[inline]
    pub fn enclose(&mut self, write: impl FnOnce(&mut Self)) -> Span {
        debug_assert_eq!(self.used, 0);
        let word = self.full;
        write(self);
        let bits = (self.len() - word * 64) as u32;
        if self.used > 0 {
            self.used = 64;
            self.spill(0, 1);
        }
        Span {
            word: word as u32,
            bits,
        }
    }

    pub fn full_words(&self) -> &[u64] {
        &self.words[..self.full]
    }

    pub fn write_bytes(&self, out: &mut Vec<u8>) {
        out.extend(self.full_words().iter().flat_map(|word| word.to_le_bytes()));
        let end = out.len() + self.used.div_ceil(8) as usize;
        out.extend_from_slice(&self.tail.to_le_bytes());
        out.truncate(end);
    }
}

/// A [`BitWriter`] that has made room, and that a loop can keep in registers.
pub(crate) struct Burst<'a> {
    words: &'a mut [u64],
    full: usize,
    tail: u64,
    used: u32,
}

impl Burst<'_> {
    /// See [`BitWriter::long`].
    #[inline(always)]
    pub fn put(&mut self, value: u64, count: u32) {
        debug_assert_eq!(value, value & mask(count));
        let (word, used) = (self.tail | value << self.used, self.used + count);
        let overflow = value >> 1 >> (63 - self.used);
        self.words[self.full] = word;
        self.full += (used / 64) as usize;
        self.tail = select_unpredictable(used < 64, word, overflow);
        self.used = used % 64;
    }

    /// See [`BitWriter::append`].
    #[inline(always)]
    pub fn append(&mut self, words: &[u64], bits: u32) {
        let (whole, rest) = (bits as usize / 64, bits % 64);
        for word in &words[..whole] {
            self.put(*word, 64);
        }
        if rest > 0 {
            self.put(words[whole], rest);
        }
    }
}

/// It takes the words by value, so that its callers can keep the rest of their writer in registers.
#[cold]
#[inline(never)]
fn grown(mut words: Vec<u64>) -> Vec<u64> {
    words.resize(2 * words.len() + 256, 0);
    words
}

/// The bits of [`BitWriter::code`] and their count. Past 64, only the count is right.
#[inline]
pub(crate) fn golomb(value: u64, order: u32) -> (u64, u32) {
    let shifted = value + (1 << order);
    let width = shifted.ilog2();
    let (zeros, rest) = (width - order, shifted ^ 1 << width);
    ((rest << 1 | 1) << zeros, zeros + 1 + width)
}

/// A run of bits in a [`BitWriter`] that starts on a word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub word: u32,
    pub bits: u32,
}

impl Span {
    /// Its words, among all of its writer's.
    #[inline]
    pub fn words(self, all: &[u64]) -> &[u64] {
        &all[self.word as usize..][..self.bits.div_ceil(64) as usize]
    }
}

/// A bit string from a peer. No read panics, whatever the bytes.
#[derive(Clone, Copy)]
pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// The bytes in the whole string.
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// At least 57 bits from here on, with zeros past the end.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.at / 8;
        let word = match self
            .bytes
            .get(start..start + 8)
            .and_then(<[u8]>::first_chunk)
        {
            Some(word) => u64::from_le_bytes(*word),
            None => last_word(self.bytes, start),
        };
        word >> (self.at % 8)
    }

    #[inline(always)]
    pub fn bits(&mut self, count: u32) -> Decoded<u64> {
        if count > 56 {
            return self.long(count);
        }
        let value = self.peek() & mask(count);
        self.skip(count as usize)?;
        Ok(value)
    }

    #[inline(never)]
    fn long(&mut self, count: u32) -> Decoded<u64> {
        Ok(self.bits(32)? | self.bits(count - 32)? << 32)
    }

    #[inline(always)]
    pub fn skip(&mut self, bits: usize) -> Decoded<()> {
        let end = self.at + bits;
        if end > self.bytes.len() * 8 {
            return Err(Malformed::Truncated);
        }
        self.at = end;
        Ok(())
    }

    #[inline]
    pub fn flag(&mut self) -> Decoded<bool> {
        let byte = self.bytes.get(self.at / 8).ok_or(Malformed::Truncated)? >> (self.at % 8);
        self.at += 1;
        Ok(byte & 1 != 0)
    }

    /// Reads a flag, and then a value if the flag is set.
    #[inline]
    pub fn maybe<T>(&mut self, read: impl FnOnce(&mut Self) -> Decoded<T>) -> Decoded<Option<T>> {
        match self.flag()? {
            true => read(self).map(Some),
            false => Ok(None),
        }
    }

    #[inline]
    pub fn code(&mut self, order: u32) -> Decoded<u64> {
        let word = self.peek();
        let zeros = word.trailing_zeros();
        let width = zeros + order;
        if zeros + width >= 56 {
            return self.long_code(zeros, order);
        }
        self.skip((zeros + 1 + width) as usize)?;
        let lead = 1 << width;
        Ok((word >> 1 >> zeros & (lead - 1) | lead) - (1 << order))
    }

    #[cold]
    fn long_code(&mut self, zeros: u32, order: u32) -> Decoded<u64> {
        let width = zeros + order;
        if zeros > 55 || width > 62 {
            let ends = self.at + zeros as usize >= self.bytes.len() * 8;
            return Err(if ends {
                Malformed::Truncated
            } else {
                Malformed::OutOfRange
            });
        }
        // The bit that ends the zeros was set, so it lies within the bytes.
        self.at += zeros as usize + 1;
        Ok((self.bits(width)? | 1 << width) - (1 << order))
    }

    #[inline]
    pub fn small<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        narrow(self.code(0)?)
    }

    /// A number from 1 up, which travels as one less.
    #[inline]
    pub fn positive<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        narrow(self.code(0)? + 1)
    }

    #[inline]
    pub fn signed(&mut self, order: u32) -> Decoded<i32> {
        narrow(unzigzag(self.code(order)?))
    }

    #[inline]
    pub fn pair(&mut self, order: u32) -> Decoded<[i32; 2]> {
        let zeros = self.peek().trailing_zeros();
        self.skip(zeros as usize + 1)?;
        let width = within(zeros + order, ..=i32::BITS)?;
        let both = self.bits(2 * width)?;
        Ok([both & mask(width), both >> width].map(|it| unzigzag(it) as i32))
    }

    #[inline]
    pub fn wide(&mut self) -> Decoded<u64> {
        match self.bits(6)? as u32 {
            0 => self.bits(1),
            width => Ok(self.bits(width)? | 1 << width),
        }
    }

    pub fn float(&mut self) -> Decoded<f32> {
        let value = f32::from_bits(self.bits(32)? as u32);
        value
            .is_finite()
            .then_some(value)
            .ok_or(Malformed::OutOfRange)
    }

    /// The whole bytes that have not been touched.
    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at.div_ceil(8)..]
    }
}

/// The fewer than eight bytes from `start` on.
#[inline(never)]
fn last_word(bytes: &[u8], start: usize) -> u64 {
    let rest = &bytes[start..];
    match bytes.last_chunk() {
        Some(last) => u64::from_le_bytes(*last) >> 8 >> (56 - 8 * rest.len()),
        None => (rest.iter()).rfold(0, |word, byte| word << 8 | u64::from(*byte)),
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
        let mut writer = BitWriter::default();
        for (value, order) in values.iter().zip((0..10).cycle()) {
            writer.wide(*value);
            writer.code(value >> 10, order);
            writer.signed(*value as i32, order);
            writer.pair([*value as i32, (value >> 3) as i32], order);
            writer.bits(*value, 64 - order);
        }
        let mut bytes = Vec::new();
        writer.write_bytes(&mut bytes);
        let mut reader = BitReader::new(&bytes);
        for (value, order) in values.iter().zip((0..10).cycle()) {
            assert_eq!(reader.wide(), Ok(*value));
            assert_eq!(reader.code(order), Ok(value >> 10));
            assert_eq!(reader.signed(order), Ok(*value as i32));
            assert_eq!(reader.pair(order), Ok([*value as i32, (value >> 3) as i32]));
            assert_eq!(reader.bits(64 - order), Ok(value & mask(64 - order)));
        }
        assert_eq!(reader.bits(8), Err(Malformed::Truncated));
    }

    #[test]
    fn a_wrapped_counter_expands_to_the_nearest() {
        assert_eq!(expand(3, 16, 65_530), 65_539);
        assert_eq!(expand(65_530, 16, 65_539), 65_530);
        assert_eq!(expand(65_535, 16, 0), 0);
    }
}
