//! Which of its snapshots one peer holds whole.

use crate::net::replication::pose::TREND_TICKS;

/// An acknowledgement of a snapshot that is this many ticks old comes too late to count.
pub(super) const AGES: usize = u128::BITS as usize;

/// Bit `n` of each set stands for the snapshot `n` ticks before the last one written.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SnapshotAcks {
    whole: u128,
    /// Those that were known when the last one was written.
    counted: u128,
}

impl SnapshotAcks {
    /// Bit `n` of `whole` is set if the peer holds the snapshot of age `age + n`.
    pub fn note(&mut self, age: u64, whole: u16) {
        let age = age.min(AGES as u64) as u32;
        self.whole |= u128::from(whole).checked_shl(age).unwrap_or(0);
    }

    /// Moves on by one snapshot, and returns the acknowledgements as they were before it.
    pub fn advance(&mut self) -> Self {
        let whole = self.whole << 1;
        let counted = whole;
        std::mem::replace(self, Self { whole, counted })
    }

    pub fn holds(&self, age: usize) -> bool {
        age < AGES && self.whole >> age & 1 != 0
    }

    /// The ages of the snapshots that are newer than all that were counted, oldest first.
    pub fn news(&self) -> impl Iterator<Item = usize> {
        let ages = self.whole.trailing_zeros() as usize..self.counted.trailing_zeros() as usize;
        ages.rev().filter(|age| self.holds(*age))
    }

    /// How many snapshots, the next one included, a later acknowledgement may be about or take its
    /// trend from.
    pub fn window(&self) -> usize {
        (self.whole.trailing_zeros() as usize + 1 + TREND_TICKS as usize).min(AGES)
    }
}
