//! Conversions between ticks, match time and a client's own clock.

use std::time::Duration;

const NANOS: u128 = 1_000_000_000;

/// Where a match lies among a world's ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeline {
    /// Ticks a second.
    pub rate: u32,
    /// The tick at time 0.
    pub start: u64,
    /// The last tick that takes input.
    pub end: u64,
}

impl Timeline {
    /// A match of this length that begins with the tick `start`.
    pub fn new(rate: u32, start: u64, duration: Duration) -> Self {
        let end = start.saturating_add(ticks(duration, rate));
        Self { rate, start, end }
    }

    /// The first tick at or after a match time.
    pub fn tick_at(&self, time: Duration) -> u64 {
        self.start.saturating_add(ticks(time, self.rate))
    }

    /// The match time of a tick; 0 for one before the start.
    pub fn time_of(&self, tick: u64) -> Duration {
        span(tick.saturating_sub(self.start), self.rate)
    }

    /// Whether a tick is part of the match, and neither warm-up nor aftermath.
    pub fn contains(&self, tick: u64) -> bool {
        (self.start..=self.end).contains(&tick)
    }
}

/// The fewest ticks that last `time` or longer.
pub(crate) fn ticks(time: Duration, rate: u32) -> u64 {
    let ticks = (time.as_nanos() * u128::from(rate)).div_ceil(NANOS);
    u64::try_from(ticks).unwrap_or(u64::MAX)
}

/// How long that many ticks last.
pub(crate) fn span(ticks: u64, rate: u32) -> Duration {
    Duration::from_secs(ticks) / rate
}

/// A client's clock, which has its own origin and may run fast or slow.
#[derive(Debug)]
pub(crate) struct Clock {
    /// The true time and this clock's reading when its drift last changed.
    since: (Duration, Duration),
    drift: f64,
}

impl Clock {
    pub fn new(now: Duration, reading: Duration) -> Self {
        Self {
            since: (now, reading),
            drift: 0.0,
        }
    }

    pub fn set_drift(&mut self, now: Duration, drift: f64) {
        if drift != self.drift {
            self.since = (now, self.read(now));
            self.drift = drift;
        }
    }

    pub fn read(&self, now: Duration) -> Duration {
        let (time, reading) = self.since;
        reading + now.saturating_sub(time).mul_f64(1.0 + self.drift)
    }

    /// A true time by which the clock shows `reading`, rounding errors included.
    pub fn when(&self, reading: Duration) -> Duration {
        let (time, base) = self.since;
        let wait = reading
            .saturating_sub(base)
            .min(Duration::from_secs(1 << 32));
        time + wait.div_f64(1.0 + self.drift) + Duration::from_nanos(2)
    }
}
