//! How fast messages may go. They back off at the first sign of a queue, so combat keeps the link.

use std::time::Duration;

const RATE_FIRST: f64 = 8_000.0;
const RATE_MIN: f64 = 2_000.0;
/// A round trip this much longer than the shortest means that a queue is building.
const QUEUE_SECONDS_MAX: f64 = 0.04;
/// A round has few samples, so on an uneven link even its shortest is well above the link's. This
/// many times the jitter is allowed for that.
const JITTER_ALLOWANCE: f64 = 1.5;
/// The weight of one sample in the estimate of jitter, as in RFC 3550.
const JITTER_GAIN: f64 = 1.0 / 16.0;
/// The shortest round trip is remembered for one to two times this long, since routes change.
const MEMORY: Duration = Duration::from_secs(15);
/// How much of its rate a sender may save up.
const BURST_SECONDS: f64 = 0.1;
/// The rate is adjusted once a round trip, but no more often than this.
const ROUND_SECONDS_MIN: f64 = 0.15;

#[derive(Debug)]
pub(super) struct Pace {
    /// Bytes a second.
    rate: f64,
    /// Bytes that may be sent now. A datagram may take it below zero.
    allowance: f64,
    refilled: Duration,
    /// Whether anything has waited for the allowance in this round.
    was_limited: bool,
    round_began: Duration,
    /// The shortest round trip of this round, which leaves out most jitter.
    round_least: f64,
    /// The shortest round trips of this period and the one before.
    least: [f64; 2],
    period_began: Duration,
    last_round_trip: Option<f64>,
    /// The usual change from one round trip to the next.
    jitter: f64,
    /// When one datagram last overtook another. A queue makes round trips uneven too, but keeps
    /// their order, so only this shows that the jitter is the link's own.
    reordered: Option<Duration>,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            rate: RATE_FIRST,
            allowance: 0.0,
            refilled: Duration::ZERO,
            was_limited: false,
            round_began: Duration::ZERO,
            round_least: f64::MAX,
            least: [f64::MAX; 2],
            period_began: Duration::ZERO,
            last_round_trip: None,
            jitter: 0.0,
            reordered: None,
        }
    }
}

impl Pace {
    /// Adds what has been earned since the last call, at no more than `ceiling` bytes a second.
    pub fn refill(&mut self, now: Duration, ceiling: f64) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.refilled, now));
        let rate = self.rate.min(ceiling);
        let allowance = self.allowance + rate * elapsed.as_secs_f64();
        self.allowance = allowance.min(rate * BURST_SECONDS + 1.0);
        self.rate = self.rate.min(2.0 * ceiling).max(RATE_MIN);
    }

    /// Asks to send what is waiting.
    pub fn allows(&mut self) -> bool {
        self.was_limited |= self.allowance <= 0.0;
        self.allowance > 0.0
    }

    pub fn spend(&mut self, bytes: usize) {
        self.allowance -= bytes as f64;
    }

    pub fn note_reordering(&mut self, now: Duration) {
        self.reordered = Some(now);
    }

    /// Takes one round trip, in seconds.
    pub fn sample(&mut self, now: Duration, round_trip: f64) {
        if now.saturating_sub(self.period_began) > MEMORY {
            (self.least, self.period_began) = ([f64::MAX, self.least[0]], now);
        }
        if let Some(last) = self.last_round_trip.replace(round_trip) {
            self.jitter += ((round_trip - last).abs() - self.jitter) * JITTER_GAIN;
        }
        self.least[0] = self.least[0].min(round_trip);
        self.round_least = self.round_least.min(round_trip);
        let round = now.saturating_sub(self.round_began).as_secs_f64();
        if round < self.round_least.max(ROUND_SECONDS_MIN) {
            return;
        }
        let reordered = self.reordered.filter(|at| now.saturating_sub(*at) < MEMORY);
        let jitter = reordered.map_or(0.0, |_| self.jitter);
        let usual = self.least[0].min(self.least[1]) + JITTER_ALLOWANCE * jitter;
        if self.round_least > usual + QUEUE_SECONDS_MAX {
            self.rate *= 0.6;
        } else if self.was_limited {
            self.rate *= 1.25;
        }
        (self.round_began, self.round_least, self.was_limited) = (now, f64::MAX, false);
    }
}
