//! A selective acknowledgement of a reliable stream.

use std::ops::Range;

use smallvec::SmallVec;

use super::bits::{BitReader, BitWriter, expand};
use super::{Decoded, SEQUENCE_BITS, within};

/// Runs in one receipt. Entries beyond them count as missing, which at worst sends some twice.
pub(crate) const RUNS_MAX: usize = 16;

/// Which entries a receiver holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Receipt {
    /// The first that it has not delivered. It is done with all before.
    pub next: u64,
    /// What it holds from there on, in order.
    pub runs: SmallVec<[Range<u64>; RUNS_MAX]>,
}

impl Receipt {
    pub fn up_to(next: u64) -> Self {
        Self {
            next,
            runs: SmallVec::new(),
        }
    }

    /// The parts of `sent` that the receiver lacks.
    pub fn missing(&self, sent: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let starts = [self.next]
            .into_iter()
            .chain(self.runs.iter().map(|it| it.end));
        let ends = self.runs.iter().map(|it| it.start).chain([u64::MAX]);
        let gaps = starts.zip(ends);
        gaps.map(move |(start, end)| start.max(sent.start)..end.min(sent.end))
            .filter(|gap| !gap.is_empty())
    }

    pub fn write(&self, w: &mut BitWriter) {
        w.bits(self.next, SEQUENCE_BITS);
        let mut from = self.next;
        for run in &self.runs {
            w.flag(true);
            w.small(run.start - from);
            w.small(run.end - run.start - 1);
            from = run.end;
        }
        w.flag(false);
    }

    /// `near` is the sender's oldest entry.
    pub fn read(r: &mut BitReader<'_>, near: u64) -> Decoded<Self> {
        let mut receipt = Self::up_to(expand(r.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, near));
        let mut from = receipt.next;
        while r.flag()? {
            within(receipt.runs.len(), ..RUNS_MAX)?;
            let start = from + u64::from(r.small::<u32>()?);
            from = start + u64::from(r.positive::<u32>()?);
            receipt.runs.push(start..from);
        }
        Ok(receipt)
    }
}
