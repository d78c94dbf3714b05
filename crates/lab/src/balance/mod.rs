//! Plays variants of a scenario over many seeds with no network, and compares them.

mod distribution;
mod results;
mod series;
mod sides;
mod trial;
mod upkeep;

use std::collections::{BTreeMap, BTreeSet};

use foreshock::Limit;
use rayon::prelude::*;

use crate::{Scenario, SetupError};
pub use distribution::Distribution;
use results::Subject;
pub use results::{
    Ability, Change, Credit, Estimate, Figure, Figures, Measure, Named, Side, Variant,
};
use series::Series;
use sides::Sides;
use trial::{Key, Trial};

/// Seeds that each thread plays before the results are folded in and dropped.
const BATCH_PER_THREAD: usize = 32;

/// The results of many matches.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// Matches of each variant.
    pub runs: u64,
    /// How many figures differed from the baseline's on some seed, and so were tested.
    pub comparisons: usize,
    /// The baseline, then the rest. All list the same sides and abilities in the same order.
    pub variants: Vec<Variant>,
}

impl Balance {
    /// Plays each named scenario on `runs` seeds, counting up from its own, and compares the later
    /// ones with the first. They must have the same spawns.
    ///
    /// It works in the current rayon pool, and the result does not depend on the pool's size.
    /// `played` is called from any thread with the number of ticks just played.
    pub fn run(
        variants: &[(String, Scenario)],
        runs: u64,
        played: &(dyn Fn(u64) + Sync),
    ) -> Result<Self, SetupError> {
        let Some((_, baseline)) = variants.first() else {
            return Ok(Totals::default().conclude(&[], &Sides::default()));
        };
        let sides = Sides::of(&baseline.groups);
        if !(variants.iter()).all(|(_, variant)| Sides::of(&variant.groups) == sides) {
            return Err(SetupError::SpawnsDiffer);
        }
        let mut totals = Totals {
            overruns: vec![None; variants.len()],
            limits: vec![BTreeSet::new(); variants.len()],
            dummies: vec![vec![true; sides.list.len()]; variants.len()],
            ..Totals::default()
        };
        let batch = BATCH_PER_THREAD * rayon::current_num_threads();
        for first in (0..runs).step_by(batch) {
            let seeds = (runs - first).min(batch as u64) as usize;
            let jobs = (0..seeds * variants.len()).into_par_iter().with_max_len(1);
            let trials = jobs.map(|job| {
                let mut scenario = variants[job % variants.len()].1.clone();
                let run = first + (job / variants.len()) as u64;
                scenario.seed = scenario.seed.wrapping_add(run);
                Trial::play(&scenario, &sides, played)
            });
            let trials: Vec<_> = trials.collect::<Result<_, _>>()?;
            // Floats are added in the order of the seeds, whichever thread finished first.
            (trials.chunks(variants.len())).for_each(|seed| totals.add(seed));
        }
        Ok(totals.conclude(variants, &sides))
    }
}

/// All that is kept of the matches so far. Each list has an entry for each variant.
#[derive(Default)]
struct Totals {
    runs: u64,
    series: BTreeMap<Key, Vec<(Series, Distribution)>>,
    overruns: Vec<Option<String>>,
    limits: Vec<BTreeSet<Limit>>,
    /// Which sides have been dummies in every match.
    dummies: Vec<Vec<bool>>,
}

impl Totals {
    /// Takes every variant's match on one seed.
    fn add(&mut self, trials: &[Trial]) {
        for key in trials.iter().flat_map(Trial::keys) {
            if !self.series.contains_key(key) {
                let blank = (Series::zeros(self.runs), Distribution::default());
                self.series.insert(key.clone(), vec![blank; trials.len()]);
            }
        }
        for (key, variants) in &mut self.series {
            let baseline = trials[0].sample(key);
            for ((series, distribution), trial) in variants.iter_mut().zip(trials) {
                let sample = trial.sample(key);
                series.add(sample, baseline);
                match key.measure {
                    Measure::TimeToKill => distribution.extend(trial.kill_times(key.side)),
                    Measure::Damage if key.subject == Subject::Side => {
                        distribution.extend(&[sample.sum])
                    }
                    _ => {}
                }
            }
        }
        for (first, trial) in self.overruns.iter_mut().zip(trials) {
            *first = first.take().or_else(|| trial.overrun.clone());
        }
        for (limits, trial) in self.limits.iter_mut().zip(trials) {
            limits.extend(&trial.limits);
        }
        for (dummies, trial) in self.dummies.iter_mut().zip(trials) {
            for (always, now) in dummies.iter_mut().zip(&trial.dummies) {
                *always &= now;
            }
        }
        self.runs += 1;
    }

    fn conclude(self, scenarios: &[(String, Scenario)], sides: &Sides) -> Balance {
        let blank = |(index, (name, scenario)): (usize, &(String, Scenario))| Variant {
            name: name.clone(),
            seed: scenario.seed,
            duration_s: scenario.duration.as_secs_f64(),
            tick_rate: scenario.settings.tick_rate,
            overrun: self.overruns[index].clone(),
            limits: (self.limits[index]
                .iter()
                .map(|it| (it.name(), it.to_string())))
            .collect(),
            sides: sides.with_dummies(&self.dummies[index]),
        };
        let mut variants: Vec<_> = scenarios.iter().enumerate().map(blank).collect();
        let compared = self.series.values().flat_map(|variants| &variants[1..]);
        let mut tests: Vec<_> = compared.filter_map(|it| it.0.p_value()).collect();
        tests.sort_by(f64::total_cmp);
        let bar = series::holm_bar(&tests);
        for (key, all) in self.series {
            for (index, (series, distribution)) in all.into_iter().enumerate() {
                let p = series.p_value().unwrap_or(1.0);
                let figure = Figure {
                    estimate: match key.measure {
                        Measure::WinRate | Measure::DrawRate => series.rate(),
                        Measure::Uptime => series.mean_up_to(1.0),
                        _ => series.mean(),
                    },
                    distribution: Some(distribution).filter(|it| !it.is_empty()),
                    change: (index > 0).then(|| Change {
                        estimate: series.difference(key.measure.is_rate()),
                        p,
                        real: bar.is_some_and(|bar| p <= bar),
                    }),
                };
                let side = &mut variants[index].sides[key.side];
                side.figures_of(&key.subject).insert(key.measure, figure);
            }
        }
        Balance {
            runs: self.runs,
            comparisons: tests.len(),
            variants,
        }
    }
}
