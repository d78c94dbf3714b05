//! Sets of unit slots or object indexes.

use crate::space::{Grid, Vec3};

/// A set of small numbers, which gives them back in order.
#[derive(Debug, Default)]
pub(super) struct BitSet {
    pub words: Vec<u64>,
}

impl BitSet {
    /// Becomes empty, with room for the numbers below `count`.
    pub fn reset(&mut self, count: usize) {
        self.words.clear();
        self.words.resize(count.div_ceil(64), 0);
    }

    /// Becomes the keys, all below `count`, of the grid's items within `range` of `centre`.
    pub fn fill(&mut self, grid: &Grid, count: usize, centre: Vec3, range: f32) {
        self.reset(count);
        let words = self.words.as_mut_slice();
        grid.around(centre, range, |key, inside| {
            words[key as usize / 64] |= u64::from(inside) << (key % 64);
        });
    }

    pub fn insert(&mut self, key: usize) {
        self.words[key / 64] |= 1 << (key % 64);
    }

    #[inline]
    pub fn insert_if(&mut self, key: usize, is_in: bool) {
        self.words[key / 64] |= u64::from(is_in) << (key % 64);
    }

    /// Keeps the items of a list whose places are in the set.
    pub fn select<T>(&self, list: &mut Vec<T>) {
        let mut places = 0..;
        list.retain(|_| places.next().is_some_and(|it| self.contains(it)));
    }

    pub fn remove(&mut self, key: usize) {
        if let Some(word) = self.words.get_mut(key / 64) {
            *word &= !(1 << (key % 64));
        }
    }

    /// Inserts or removes, growing as needed.
    pub fn set(&mut self, key: usize, is_in: bool) {
        if !is_in {
            return self.remove(key);
        }
        self.words.resize(self.words.len().max(key / 64 + 1), 0);
        self.insert(key);
    }

    /// Adds the numbers of another set that it has room for.
    pub fn add_all(&mut self, other: &Self) {
        let pairs = self.words.iter_mut().zip(&other.words);
        pairs.for_each(|(own, other)| *own |= other);
    }

    pub fn remove_all(&mut self, other: &Self) {
        let pairs = self.words.iter_mut().zip(&other.words);
        pairs.for_each(|(own, other)| *own &= !other);
    }

    pub fn keep_only(&mut self, other: &Self) {
        self.words.truncate(other.words.len());
        let pairs = self.words.iter_mut().zip(&other.words);
        pairs.for_each(|(own, other)| *own &= other);
    }

    #[inline]
    pub fn contains(&self, key: usize) -> bool {
        self.words
            .get(key / 64)
            .is_some_and(|word| word >> (key % 64) & 1 != 0)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        ones(self.words.iter().copied())
    }

    /// The numbers in both sets, which must have the same capacity.
    pub fn and(&self, other: &Self) -> impl Iterator<Item = usize> {
        debug_assert_eq!(self.words.len(), other.words.len());
        ones(self.words.iter().zip(&other.words).map(|(a, b)| a & b))
    }

    /// The numbers that `other` lacks. The sets must have the same capacity.
    pub fn except(&self, other: &Self) -> impl Iterator<Item = usize> {
        debug_assert_eq!(self.words.len(), other.words.len());
        ones(self.words.iter().zip(&other.words).map(|(a, b)| a & !b))
    }
}

/// The places of the bits that are set.
pub(super) fn ones(mut words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let (mut word, mut base) = (0u64, 0usize.wrapping_sub(64));
    std::iter::from_fn(move || {
        while word == 0 {
            (word, base) = (words.next()?, base.wrapping_add(64));
        }
        let bit = word.trailing_zeros() as usize;
        word &= word - 1;
        Some(base + bit)
    })
}
