//! Means, intervals and paired tests, from running moments.
//!
//! Every figure is a ratio of two sums over matches. For most, each match counts 1. For a time to
//! kill it counts its kills, which are not independent of each other, so the error is that of a
//! ratio (the delta method) and a match stays the unit of sampling.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::Estimate;

/// The chance that an interval misses, and that any comparison is wrongly called real.
const ALPHA: f64 = 0.05;

/// What one match adds to a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub sum: f64,
    pub count: f64,
}

/// One figure of a variant, seed by seed beside the baseline's.
///
/// Arrays hold the variant's sum and count, then the baseline's.
#[derive(Clone, Debug)]
pub struct Series {
    runs: f64,
    totals: [f64; 4],
    /// Welford's running means, and sums of products of deviations.
    means: [f64; 4],
    products: [[f64; 4]; 4],
    /// The runs with a count above 0, for the variant and the baseline.
    counted: [f64; 2],
    /// The runs in which the two differed.
    differed: f64,
}

impl Series {
    /// After this many runs in which both came to 0.
    pub fn zeros(runs: u64) -> Self {
        let runs = runs as f64;
        Self {
            runs,
            totals: [0.0, runs, 0.0, runs],
            means: [0.0, runs.min(1.0), 0.0, runs.min(1.0)],
            products: [[0.0; 4]; 4],
            counted: [runs; 2],
            differed: 0.0,
        }
    }

    pub fn add(&mut self, own: Sample, baseline: Sample) {
        let values = [own.sum, own.count, baseline.sum, baseline.count];
        let offsets = [0, 1, 2, 3].map(|i| values[i] - self.means[i]);
        self.runs += 1.0;
        let weight = (self.runs - 1.0) / self.runs;
        for i in 0..4 {
            self.totals[i] += values[i];
            self.means[i] += offsets[i] / self.runs;
            for (product, offset) in self.products[i].iter_mut().zip(offsets) {
                *product += offsets[i] * offset * weight;
            }
        }
        self.counted[0] += f64::from(own.count > 0.0);
        self.counted[1] += f64::from(baseline.count > 0.0);
        self.differed += f64::from(own != baseline);
    }

    /// The variant's mean, with Student's interval. No measure is below 0.
    pub fn mean(&self) -> Estimate {
        self.mean_up_to(f64::MAX)
    }

    pub fn mean_up_to(&self, most: f64) -> Estimate {
        let Some((mean, [sum, count])) = self.ratio(0) else {
            return Estimate::default();
        };
        let spread = self.spread([sum, count, 0.0, 0.0], self.counted[0]);
        estimate(mean, spread.map(Spread::margin), [0.0, most])
    }

    /// The variant's mean as a share, with Wilson's interval. Shared wins vary less than whole
    /// ones, so with draws it errs on the wide side.
    pub fn rate(&self) -> Estimate {
        let (n, z) = (
            self.totals[1],
            Normal::standard().inverse_cdf(1.0 - ALPHA / 2.0),
        );
        if n == 0.0 {
            return Estimate::default();
        }
        let share = self.totals[0] / n;
        let centre = (n * share + z * z / 2.0) / (n + z * z);
        let margin = z * (n * share * (1.0 - share) + z * z / 4.0).sqrt() / (n + z * z);
        Estimate {
            mean: Some(share),
            low: Some((centre - margin).clamp(0.0, share)),
            high: Some((centre + margin).max(share).min(1.0)),
        }
    }

    /// The variant's mean less the baseline's.
    pub fn difference(&self, of_rates: bool) -> Estimate {
        let limit = if of_rates { 1.0 } else { f64::MAX };
        self.paired()
            .map_or_else(Estimate::default, |(mean, spread)| {
                estimate(mean, spread.map(Spread::margin), [-limit, limit])
            })
    }

    /// The paired t-test's. `None` if no run differed, or there is too little to test.
    pub fn p_value(&self) -> Option<f64> {
        let (difference, spread) = self.paired().filter(|_| self.differed > 0.0)?;
        let Spread { error, law } = spread?;
        let p = match error > 0.0 {
            true => 2.0 * law.sf(difference.abs() / error),
            false => f64::from(difference == 0.0),
        };
        // By chance alone, the runs that differ all go one way this often. The t-test is too sure
        // of itself when they are few.
        Some(p.max((1.0 - self.differed).exp2()).min(1.0))
    }

    /// The ratio of the totals at `at` and after it, and its slope by each one's mean.
    fn ratio(&self, at: usize) -> Option<(f64, [f64; 2])> {
        let (sum, count) = (self.totals[at], self.totals[at + 1]);
        let (ratio, slope) = (sum / count, self.runs / count);
        (count > 0.0).then_some((ratio, [slope, -ratio * slope]))
    }

    fn paired(&self) -> Option<(f64, Option<Spread>)> {
        let ((own, [a, b]), (baseline, [c, d])) = (self.ratio(0)?, self.ratio(2)?);
        let counted = self.counted[0].min(self.counted[1]);
        Some((own - baseline, self.spread([a, b, -c, -d], counted)))
    }

    /// Of the means, weighted and added up. `None` if fewer than two runs count.
    fn spread(&self, weights: [f64; 4], counted: f64) -> Option<Spread> {
        // The variant's half and the baseline's are added apart, so that equal ones cancel exactly.
        let dot = |row: [f64; 4]| {
            (row[0] * weights[0] + row[1] * weights[1])
                + (row[2] * weights[2] + row[3] * weights[3])
        };
        let squares = dot(self.products.map(dot)).max(0.0);
        let law = StudentsT::new(0.0, 1.0, counted - 1.0).ok()?;
        let error = (squares * counted / (counted - 1.0)).sqrt() / self.runs;
        Some(Spread { error, law })
    }
}

/// A standard error, and how an estimate's miss is distributed in units of it.
struct Spread {
    error: f64,
    law: StudentsT,
}

impl Spread {
    fn margin(self) -> f64 {
        // With more degrees of freedom the quantile stays the same to four digits, and takes longer
        // to find.
        let law = StudentsT::new(0.0, 1.0, self.law.freedom().min(1e4)).unwrap_or(self.law);
        self.error * law.inverse_cdf(1.0 - ALPHA / 2.0)
    }
}

fn estimate(mean: f64, margin: Option<f64>, [least, most]: [f64; 2]) -> Estimate {
    Estimate {
        mean: Some(mean),
        low: margin.map(|margin| (mean - margin).max(least)),
        high: margin.map(|margin| (mean + margin).min(most)),
    }
}

/// The largest of these ascending p-values that Holm's method accepts.
pub fn holm_bar(sorted: &[f64]) -> Option<f64> {
    let with_rivals = sorted.iter().zip((1..=sorted.len()).rev());
    let accepted = with_rivals.take_while(|&(p, rivals)| p * rivals as f64 <= ALPHA);
    accepted.last().map(|(&p, _)| p)
}

#[cfg(test)]
mod tests {
    use foreshock::rng::DeterministicRng;

    use super::*;

    fn series(pairs: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let mut series = Series::zeros(0);
        for pair in pairs {
            let [own, baseline] = [pair.0, pair.1].map(|sum| Sample { sum, count: 1.0 });
            series.add(own, baseline);
        }
        series
    }

    #[track_caller]
    fn assert_interval(estimate: Estimate, expected: [f64; 2]) {
        for (end, expected) in [estimate.low, estimate.high].into_iter().zip(expected) {
            assert!((end.unwrap() - expected).abs() < 1e-3, "{estimate:?}");
        }
    }

    #[test]
    fn rates_have_wilsons_interval() {
        let wins =
            |won: u32, of: u32| series((0..of).map(|run| (f64::from(run < won), 0.0))).rate();
        assert_interval(wins(50, 100), [0.4038, 0.5962]);
        assert_interval(wins(0, 10), [0.0, 0.2775]);
        assert_interval(wins(10, 10), [0.7225, 1.0]);
    }

    #[test]
    fn a_paired_test_sees_through_what_the_pairs_share() {
        // The differences are 1 to 8: mean 4.5, standard error 0.866, and t(7) is 2.365.
        let pairs = series((1..=8).map(|i| (f64::from(1000 * i + i), f64::from(1000 * i))));
        assert_interval(pairs.difference(false), [2.452, 6.548]);
        assert_eq!(pairs.p_value(), Some(2.0 / 256.0));
        // Sixteen up by 1 and four down: t(19) is 3.269.
        let mixed = series((0..20).map(|i| (if i < 16 { 2.0 } else { 0.0 }, 1.0)));
        assert!((mixed.p_value().unwrap() - 0.00404).abs() < 1e-4);
        assert_eq!(series([(1.0, 1.0), (2.0, 2.0)]).p_value(), None);
        assert_eq!(series([(1.0, 0.0), (1.0, 0.0)]).p_value(), Some(0.5));
    }

    #[test]
    fn very_many_runs_keep_the_normal_margin() {
        let mut many = series([(0.0, 0.0), (2.0, 0.0)]);
        (many.runs, many.counted, many.differed) = (1e8, [1e8; 2], 1e8);
        (many.totals, many.products[0][0]) = ([2e8, 1e8, 0.0, 1e8], 1e16);
        assert_interval(many.mean(), [0.04, 3.96]);
        assert!((many.p_value().unwrap() - 0.0455).abs() < 1e-3);
    }

    #[test]
    fn a_figure_that_appears_late_counts_the_runs_before() {
        let mut late = Series::zeros(3);
        let sample = |sum| Sample { sum, count: 1.0 };
        late.add(sample(8.0), sample(0.0));
        let whole = series([(0.0, 0.0), (0.0, 0.0), (0.0, 0.0), (8.0, 0.0)]);
        assert_eq!(late.mean(), whole.mean());
        assert_eq!(late.mean().mean, Some(2.0));
    }

    #[test]
    fn a_ratios_interval_holds_when_a_matchs_values_go_together() {
        let mut rng = DeterministicRng::from_key(7);
        let mut covers = || {
            let mut series = Series::zeros(0);
            for _ in 0..60 {
                let count = f64::from(rng.range(0, 8));
                let sum = count * f64::from(rng.range_float(2.0, 8.0));
                series.add(Sample { sum, count }, Sample { sum, count });
            }
            let Estimate { low, high, .. } = series.mean();
            (low.unwrap()..high.unwrap()).contains(&5.0)
        };
        let covered = (0..1000).filter(|_| covers()).count();
        assert!((925..=970).contains(&covered), "{covered}");
    }

    #[test]
    fn holm_stops_at_the_first_that_fails() {
        assert_eq!(holm_bar(&[0.01, 0.02, 0.04]), Some(0.04));
        assert_eq!(holm_bar(&[0.01, 0.03, 0.04]), Some(0.01));
        assert_eq!(holm_bar(&[0.02, 0.02, 0.02]), None);
    }
}
