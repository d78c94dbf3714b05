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
        grid.near(centre, range, |key| self.insert(key as usize));
    }

    pub fn insert(&mut self, key: usize) {
        self.words[key / 64] |= 1 << (key % 64);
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

    /// The numbers that `other` lacks. The sets must have the same capacity.
    pub fn except(&self, other: &Self) -> impl Iterator<Item = usize> {
        debug_assert_eq!(self.words.len(), other.words.len());
        ones(self.words.iter().zip(&other.words).map(|(a, b)| a & !b))
    }
}

/// The places of the bits that are set.
#[inline]
pub(super) fn ones_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(place as usize)
    })
}

fn ones(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    let words = words.zip((0..).step_by(64));
    words.flat_map(|(word, first)| ones_of(word).map(move |place| first + place))
}
