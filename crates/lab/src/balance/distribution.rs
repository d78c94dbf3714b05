//! Any number of values, in bounded memory.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

/// How often each value came up, to the thousandth and to four significant digits.
///
/// The digits are decimal so that a histogram's round bins split no entry. It is serialised as
/// its 10th, 50th and 90th percentiles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution(BTreeMap<u64, u64>);

impl Distribution {
    pub(super) fn extend(&mut self, values: &[f64]) {
        for value in values {
            let thousandths = (value * 1e3).round() as u64;
            let grain = 10u64.pow(thousandths.max(1).ilog10().saturating_sub(3));
            *self.0.entry(thousandths / grain * grain).or_default() += 1;
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each value and how often it came up, in ascending order.
    pub fn counts(&self) -> impl Iterator<Item = (f64, u64)> {
        (self.0.iter()).map(|(&thousandths, &count)| (thousandths as f64 / 1e3, count))
    }

    /// The least value that this share of all values are at or below.
    pub fn quantile(&self, share: f64) -> f64 {
        let mut left = share * self.0.values().sum::<u64>() as f64;
        let reached = self.counts().find(|&(_, count)| {
            left -= count as f64;
            left <= 0.0
        });
        reached.map_or(0.0, |(value, _)| value)
    }
}

impl Serialize for Distribution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let percentiles = [("p10", 0.1), ("p50", 0.5), ("p90", 0.9)];
        serializer.collect_map(percentiles.map(|(key, share)| (key, self.quantile(share))))
    }
}
