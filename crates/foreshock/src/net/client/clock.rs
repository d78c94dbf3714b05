//! How far ahead of the server the client runs, and how far behind it shows others.
//!
//! Both come from offsets between the local clock and the server's, which do not depend on the
//! client's own corrections, so there is no feedback loop to oscillate. Taking nearly the worst of
//! the last few seconds covers jitter, loss and slow frames alike.

use std::collections::VecDeque;
use std::time::Duration;

use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::snapshot::{Arrival, Feedback};
use crate::state::history::SUBTICKS;

/// How early an input should arrive even on nearly the worst trip, in ticks.
const SPARE_TICKS: f64 = 0.2;
/// By how much of a tick the clock may gain or lose in a tick.
const SLEW: f64 = 0.05;
/// Further behind than this, the clock jumps: until it has caught up every press is late.
const BEHIND_SECONDS_MAX: f64 = 0.1;
/// Further ahead than this, the clock waits.
const AHEAD_SECONDS_MAX: f64 = 0.3;
/// A snapshot missing for longer than this is a sign of an outage, and says nothing about how far
/// back to show others.
const GAP_SECONDS_MAX: f64 = 0.12;

/// The last few seconds of an offset, in ticks.
#[derive(Debug, Default)]
struct Window {
    samples: VecDeque<f64>,
    /// The second highest, so that one outlier does not count.
    high: f64,
}

impl Window {
    const SAMPLES: usize = 128;

    fn push(&mut self, sample: f64) {
        let full = self.samples.len() == Self::SAMPLES;
        let dropped = self.samples.pop_front_if(|_| full);
        self.samples.push_back(sample);
        if !full || sample > self.high || dropped >= Some(self.high) {
            let top =
                |[first, second]: [f64; 2], it: &f64| [first.max(*it), second.max(first.min(*it))];
            let [first, second] = self.samples.iter().fold([f64::MIN; 2], top);
            // Too few samples to call any of them an outlier.
            self.high = if self.samples.len() < Self::SAMPLES / 4 {
                first
            } else {
                second
            };
        }
    }

    /// A link only ever adds delay. So a sample far below all the others is no outlier: it shows
    /// that they are out of date.
    fn forget_if_above(&mut self, level: f64) {
        if self.samples.iter().all(|sample| *sample > level) {
            self.samples.clear();
        }
    }

    fn mean(&self) -> f64 {
        self.samples.iter().sum::<f64>() / self.samples.len().max(1) as f64
    }
}

#[derive(Debug)]
pub(super) struct Clock {
    rate: f64,
    /// The client's time in ticks is the local time in ticks plus this.
    offset: f64,
    /// The offset at which an input would have come just in time.
    outbound: Window,
    /// The local time in ticks, less the tick of a snapshot that came then.
    inbound: Window,
    /// A margin in ticks that replaces the adaptive one.
    fixed_margin: Option<f64>,
    /// How far behind a stamp others are shown, in [`SUBTICKS`].
    pub lag: u16,
    lag_limit: u16,
    /// Whether the lag is rising as fast as it can, as it does after joining.
    is_catching_up: bool,
    /// The offset that each recent stamp was made under.
    offsets: VecDeque<(u64, f64)>,
}

/// One round trip of the handshake.
#[derive(Clone, Copy, Debug)]
pub(super) struct Probe {
    pub sent: Duration,
    pub answered: Duration,
    /// The server's time in between, in ticks.
    pub server: f64,
}

impl Clock {
    pub fn new(rate: u32, probes: &[Probe], margin: Option<Duration>) -> Self {
        let rate = f64::from(rate);
        let mut clock = Self {
            rate,
            offset: 0.0,
            outbound: Window::default(),
            inbound: Window::default(),
            fixed_margin: margin.map(|margin| margin.as_secs_f64().min(1.0) * rate),
            lag: 0,
            lag_limit: 0,
            is_catching_up: false,
            offsets: VecDeque::new(),
        };
        for probe in probes {
            clock.outbound.push(probe.server - clock.local(probe.sent));
            clock
                .inbound
                .push(clock.local(probe.answered) - probe.server);
        }
        clock.offset = clock.wanted_offset();
        clock
    }

    fn local(&self, now: Duration) -> f64 {
        now.as_secs_f64() * self.rate
    }

    /// The client's time, in ticks. It may stamp any whole tick up to this.
    pub fn time(&self, now: Duration) -> f64 {
        self.local(now) + self.offset
    }

    /// When the clock reaches `tick`.
    pub fn reaches(&self, tick: u64) -> Duration {
        let seconds = ((tick as f64 - self.offset) / self.rate).clamp(0.0, 1e15);
        // Rounding must not leave the clock a hair short of the tick.
        Duration::from_secs_f64(seconds) + Duration::from_micros(1)
    }

    pub fn ticks(&self, seconds: f64) -> f64 {
        seconds * self.rate
    }

    fn ahead_ticks_max(&self) -> f64 {
        self.ticks(AHEAD_SECONDS_MAX).max(2.0)
    }

    fn wanted_offset(&self) -> f64 {
        match self.fixed_margin {
            Some(margin) => self.outbound.mean() + margin,
            None => self.outbound.high + SPARE_TICKS,
        }
    }

    pub fn hear_feedback(&mut self, feedback: Feedback) {
        self.lag_limit = feedback.lag_limit * SUBTICKS as u16;
        if let Some(Arrival { stamp, slack }) = feedback.tightest {
            while self.offsets.pop_front_if(|it| it.0 < stamp).is_some() {}
            if let Some((_, offset)) = self.offsets.pop_front_if(|it| it.0 == stamp) {
                let sample = offset - f64::from(slack) / SUBTICKS as f64;
                self.outbound
                    .forget_if_above(sample + self.ahead_ticks_max());
                self.outbound.push(sample);
            }
        }
    }

    /// Notes that the first datagram of `tick` has come. `before` was the newest tick until then.
    pub fn hear_tick(&mut self, now: Duration, tick: u64, before: u64) {
        let awaited = (before as f64 + 1.0).max(tick as f64 - self.ticks(GAP_SECONDS_MAX).ceil());
        self.inbound.push(self.local(now) - awaited);
    }

    /// Adjusts the clock and the lag for a new stamp, `elapsed` ticks after the last.
    pub fn advance(&mut self, stamp: u64, elapsed: u64) {
        if self.offsets.len() == ROLLBACK_TICKS_MAX {
            self.offsets.pop_front();
        }
        self.offsets.push_back((stamp, self.offset));
        let error = self.wanted_offset() - self.offset;
        let far =
            error > self.ticks(BEHIND_SECONDS_MAX).max(2.0) || -error > self.ahead_ticks_max();
        self.offset += if far {
            error
        } else {
            error.clamp(-SLEW, 2.0 * SLEW)
        };

        // One more tick than arrival needs, to have a pose on both sides between ticks.
        let wanted = ((self.lead_ticks() + 1.0) * SUBTICKS as f64).ceil();
        let is_short = wanted > f64::from(self.lag);
        let (wanted, lag) = (
            wanted.clamp(0.0, self.lag_limit.into()) as i64,
            i64::from(self.lag),
        );
        // A lag that is too short aims at poses that have not come, so a rise goes all the way.
        let is_far = (wanted - lag).abs() > 4 * SUBTICKS;
        self.is_catching_up = is_short && (self.is_catching_up || is_far || lag == 0);
        // The server repeats the last lag when an input is missing, so it changes only when it must.
        let change = match wanted - lag {
            error if is_far || self.is_catching_up => error,
            1.. => 2,
            error if error < -SUBTICKS / 2 => -1,
            _ => 0,
        };
        let forwards = (elapsed.min(1 << 12) as i64) * SUBTICKS;
        self.lag = (lag + change.min(forwards)).min(self.lag_limit.into()) as u16;
    }

    /// How far the clock is ahead of nearly the slowest snapshot.
    pub fn lead_ticks(&self) -> f64 {
        self.offset + self.inbound.high
    }

    /// The mean time there and back.
    pub fn round_trip(&self) -> Duration {
        self.duration(self.outbound.mean() + self.inbound.mean())
    }

    /// How early an input reaches the server, on average.
    pub fn margin(&self) -> Duration {
        self.duration(self.offset - self.outbound.mean())
    }

    pub fn view_lag(&self) -> Duration {
        self.duration(f64::from(self.lag) / SUBTICKS as f64)
    }

    fn duration(&self, ticks: f64) -> Duration {
        Duration::from_secs_f64((ticks / self.rate).clamp(0.0, 1e9))
    }
}
