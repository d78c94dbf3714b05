//! The few units or objects of a large world that one peer is told of.

use crate::space::{Grid, Vec3};

/// A set of small numbers that takes time for its members only, however large they may be.
#[derive(Debug)]
pub(super) struct SparseSet {
    /// The members, and then room for all others.
    keys: Vec<u32>,
    len: usize,
    /// By key: `stamp` for a member, one more once it is claimed, and less for any other. The last
    /// is that of no member.
    marks: Vec<u8>,
    /// An even number that rises with each reset, so that old marks need not be erased.
    stamp: u8,
}

impl Default for SparseSet {
    fn default() -> Self {
        Self {
            keys: vec![0],
            len: 0,
            marks: vec![0],
            stamp: 2,
        }
    }
}

impl SparseSet {
    /// Becomes empty, with room for the numbers below `count`.
    pub fn reset(&mut self, count: usize) {
        self.stamp = self.stamp.checked_add(2).unwrap_or_else(|| {
            self.marks.fill(0);
            2
        });
        self.len = 0;
        if self.keys.len() <= count {
            self.keys.resize(count + 1, 0);
            self.marks.resize(count + 1, 0);
        }
    }

    /// Becomes the keys, all below `count`, of the grid's items that are within `range` of `centre`
    /// and pass `keep`. Each test is a toss-up, so the loops do not branch on them.
    #[inline]
    pub fn fill(
        &mut self,
        (grid, count): (&Grid, usize),
        (centre, range): (Vec3, f32),
        keep: impl Fn(usize) -> bool,
    ) {
        self.reset(count);
        let (keys, marks, stamp) = (&mut self.keys[..], &mut self.marks[..], self.stamp);
        let (near, mut len) = (grid.list_near(centre, range, keys), 0);
        for place in 0..near {
            let key = keys[place];
            let is_kept = keep(key as usize);
            (keys[len], marks[key as usize]) = (key, stamp * u8::from(is_kept));
            len += usize::from(is_kept);
        }
        self.len = len;
    }

    /// Like [`fill`](Self::fill) with a test that only `except` fails, but quicker.
    pub fn fill_except(
        &mut self,
        (grid, count): (&Grid, usize),
        (centre, range): (Vec3, f32),
        except: usize,
    ) {
        self.reset(count);
        let (marks, stamp) = (&mut self.marks[..], self.stamp);
        self.len = grid.list_near(centre, range, &mut self.keys);
        let (keys, mut found) = (&mut self.keys[..self.len], None);
        for (place, key) in keys.iter().enumerate() {
            match *key as usize {
                key if key == except => found = Some(place),
                key => marks[key] = stamp,
            }
        }
        if let Some(place) = found {
            keys.copy_within(place + 1.., place);
            self.len -= 1;
        }
    }

    pub fn insert(&mut self, key: usize) {
        if !self.contains(key) {
            self.insert_if(key, true);
        }
    }

    /// `key` must not be a member yet.
    #[inline]
    pub fn insert_if(&mut self, key: usize, is_in: bool) {
        debug_assert!(!self.contains(key));
        (self.keys[self.len], self.marks[key]) = (key as u32, self.stamp * u8::from(is_in));
        self.len += usize::from(is_in);
    }

    #[inline]
    pub fn contains(&self, key: usize) -> bool {
        self.marks.get(key).is_some_and(|mark| *mark >= self.stamp)
    }

    pub fn sort(&mut self) {
        self.keys[..self.len].sort_unstable();
    }

    /// In the order of their insertion, unless it has been sorted.
    pub fn keys(&self) -> &[u32] {
        &self.keys[..self.len]
    }

    /// Gives [`contains`](Self::contains) as a function that has no branch, even for numbers that
    /// there is no room for.
    #[inline]
    pub fn test(&self) -> impl Fn(u32) -> bool {
        let (marks, stamp) = (&self.marks[..], self.stamp);
        assert!(!marks.is_empty(), "the last mark is always there");
        move |key| marks[(key as usize).min(marks.len() - 1)] >= stamp
    }

    /// Takes any number, and leaves it out of [`unclaimed`](Self::unclaimed).
    #[inline]
    pub fn claim(&mut self, key: u32) {
        let last = self.marks.len() - 1;
        self.marks[(key as usize).min(last)] |= 1;
    }

    pub fn unclaimed(&self) -> impl Iterator<Item = u32> {
        let keys = self.keys().iter().copied();
        keys.filter(|key| self.marks[*key as usize] == self.stamp)
    }
}
