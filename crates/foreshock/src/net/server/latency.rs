//! A peer's round trip as the server measures it, and how far back that lets the peer aim.

use crate::state::settings::Config;

/// All in ticks.
#[derive(Debug, Default)]
pub(super) struct Latency {
    mean: Option<f64>,
    deviation: f64,
    /// The longest view lag that an input may claim. It rises at once and sinks slowly, so that
    /// inputs that are still on their way do not exceed it.
    lag_limit: f64,
}

impl Latency {
    pub fn round_trip_ticks(&self) -> f64 {
        self.mean.unwrap_or(0.0)
    }

    /// How long it takes for an acknowledgement to be overdue.
    pub fn timeout_ticks(&self) -> f64 {
        self.round_trip_ticks() + 4.0 * self.deviation + 1.0
    }

    /// By how many ticks a datagram may be overtaken before it counts as lost.
    pub fn reordering_ticks(&self) -> u64 {
        (2.0 * self.deviation) as u64
    }

    pub fn sample(&mut self, ticks: f64) {
        let mean = self.mean.get_or_insert(ticks);
        // One datagram that was held up says little about the link.
        let error = (ticks - *mean).min(*mean + 2.0);
        *mean += error / 8.0;
        self.deviation += (error.abs() - self.deviation) / 8.0;
    }

    pub fn lag_limit(&self) -> u16 {
        self.lag_limit.ceil() as u16
    }

    pub fn tick(&mut self, config: &Config) {
        let rate = f64::from(config.rate.0);
        // On top of the round trip, a client runs ahead by its margin and interpolates behind.
        let allowance = 3f64.clamp(0.07 * rate, 0.11 * rate);
        let fitting = (self.timeout_ticks() + allowance).min(config.rewind_ticks as f64);
        self.lag_limit = fitting.max(self.lag_limit - 1.0 / 32.0);
    }
}
