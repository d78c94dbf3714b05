//! The results of a finished match.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::{Numbers, Verdict, Victims, Violation, WindowNumbers};

/// The results of a match. Serialised, it is what `foreshock sim --json` prints.
///
/// All but the two tick costs are the same in every run of one scenario and seed.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The ticks from time 0 to the end of the match.
    pub ticks: u64,
    /// The hash of the server's world at the end, in hexadecimal.
    pub state_hash: String,
    /// Broken invariants.
    pub violations: Vec<Violation>,
    /// Every expectation, in the order of the file.
    pub expectations: Vec<Verdict>,
    /// The numbers that players dealt.
    pub numbers: Numbers,
    /// Why numbers were corrected or rejected.
    pub causes: BTreeMap<&'static str, u64>,
    /// The same numbers, had reports carried no hit ids.
    pub window_policy: WindowNumbers,
    /// From the moment that a hit happens on its dealer's screen until its number shows.
    pub shown_after_ms: Spread,
    /// From that moment until the server's report arrives: the wait without prediction.
    pub reported_after_ms: Spread,
    /// What the players who were shot at saw.
    pub victims: Victims,
    /// How well players predicted their own positions.
    pub movement: Movement,
    /// Datagram payloads.
    pub bytes_per_client_s: Bandwidth,
    /// The cost of a server tick, with all its packets and without the lab.
    pub server_tick_us: Spread,
    /// The cost of a client tick, with its packets and replay.
    pub client_tick_us: Spread,
    /// What happened on the server, to players and others alike.
    pub fight: Fight,
    /// Each end of a connection that was not asked for, as a player and a reason.
    pub disconnects: Vec<String>,
    /// Scripted presses that could not be cast when they came, in words: the first of each
    /// `[[input]]`, as its unit saw it. One that was only a little early may still have been cast.
    #[serde(skip)]
    pub vain_presses: Vec<String>,
}

impl Report {
    /// Whether every invariant and expectation held.
    pub fn passed(&self) -> bool {
        self.violations.is_empty() && self.expectations.iter().all(|verdict| verdict.passed)
    }
}

/// Where each player's unit was when its client first ran a tick, against where the server had it.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Movement {
    /// The ticks compared, of all players together.
    pub ticks: u64,
    /// The share of them, from 0 to 1, on which the error was within 1 cm. It is 1 with no players.
    pub exact: f64,
    /// The error, in metres.
    pub error_m: Spread,
    /// The largest. A respawn or a teleport that was not predicted counts too.
    pub max_error_m: f64,
}

/// Errors of position, in tenths of a millimetre.
#[derive(Debug)]
pub(crate) struct Errors(Histogram<u64>);

impl Default for Errors {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two digits are a valid precision"))
    }
}

impl Errors {
    const STEPS: f64 = 10_000.0;
    const EXACT_STEPS: u64 = 100;

    pub fn record(&mut self, metres: f32) {
        let steps = (f64::from(metres) * Self::STEPS).round() as u64;
        self.0
            .record(steps)
            .expect("the histogram grows to fit the world");
    }

    pub fn report(&self) -> Movement {
        let metres = |quantile| self.0.value_at_quantile(quantile) as f64 / Self::STEPS;
        let (ticks, exact) = (self.0.len(), self.0.count_between(0, Self::EXACT_STEPS));
        Movement {
            ticks,
            exact: if ticks == 0 {
                1.0
            } else {
                exact as f64 / ticks as f64
            },
            error_m: Spread {
                p50: metres(0.5),
                p99: metres(0.99),
            },
            max_error_m: metres(1.0),
        }
    }
}

/// Bytes a second for the average client.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Bandwidth {
    /// From the server.
    pub down: u64,
    /// To the server.
    pub up: u64,
}

/// Totals of the server's events.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Fight {
    /// Completed casts.
    pub casts: u64,
    /// Hits and heals.
    pub hits: u64,
    /// Deaths.
    pub deaths: u64,
    /// How often each loop in the content ran into the engine's step limit.
    pub overruns: BTreeMap<String, u64>,
    /// Every other limit that was reached, by its name.
    pub limits: BTreeMap<&'static str, LimitCount>,
}

/// How often a match reached one limit, and where to start looking for the cause.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LimitCount {
    /// What the engine did about it, in words.
    pub outcome: String,
    /// How many times it was reported.
    pub count: u64,
    /// The match time of the first.
    pub first_s: f64,
    /// The type of the unit that reached it first, if one did.
    pub first_unit_type: Option<String>,
}

/// Percentiles of a measurement, to within 1%. Both are 0 if there was none.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The median.
    pub p50: f64,
    /// What 99 in 100 stay within.
    pub p99: f64,
}

/// Any number of durations, in bounded memory.
#[derive(Debug)]
pub(crate) struct Durations(Histogram<u64>);

impl Default for Durations {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two digits are a valid precision"))
    }
}

impl Durations {
    pub fn record(&mut self, duration: Duration) {
        let nanos = duration.min(Duration::from_secs(3600)).as_nanos() as u64;
        self.0
            .record(nanos)
            .expect("the histogram grows to fit an hour");
    }

    /// In multiples of `unit`, to one decimal place.
    pub fn spread(&self, unit: Duration) -> Spread {
        let [p50, p99] = [0.5, 0.99].map(|quantile| {
            let nanos = self.0.median_equivalent(self.0.value_at_quantile(quantile));
            (10.0 * nanos as f64 / unit.as_nanos() as f64).round() / 10.0
        });
        Spread { p50, p99 }
    }
}
