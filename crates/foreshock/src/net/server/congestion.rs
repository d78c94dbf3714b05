//! Fits a peer's byte budget to what its link carries.
//!
//! A link that is sent too much shows it as a round trip that keeps growing, or as steady loss. But
//! a longer route and a noisy radio look the same. So the server cuts its rate as a trial, and
//! watches. If the delay or loss goes away, the link was full, and the rate creeps up from there to
//! find out whether it still is. If not, the rate is restored, and that delay or loss counts as
//! normal from then on.

use std::collections::VecDeque;
use std::ops::Range;

use crate::net::wire::inputs::RECEIVED_UNIT;
use crate::prefetch::prefetch_queue;

/// Acknowledgements are summed up over spans of this length.
const INTERVAL_SECONDS: f64 = 0.13;
/// How many of those are kept.
const INTERVALS: usize = 8;
/// A longer gap in acknowledgements is an outage, which says nothing about the link's rate.
const GAP_SECONDS_MAX: f64 = 0.5;
/// No rate is cut below this many bytes a second.
const RATE_MIN: f64 = 4_000.0;
/// Below this many bytes a second, too few datagrams go for moderate loss to mean anything.
const HEAVY_RATE: f64 = 24_000.0;
/// The share that must be lost, on top of the usual, to suggest a full link.
const EXCESS_LOSS: f64 = 0.12;
/// Within this range of multiples of a known capacity the rate grows slowly, so that it overshoots
/// little. It reaches further up because a snapshot seldom uses the last tenth of its budget.
const NEAR_CAPACITY: Range<f64> = 0.92..1.22;
/// By what share a second the rate grows there, and at most beyond.
const SLOW_GROWTH: f64 = 0.14;
const FAST_GROWTH: f64 = 2.0;
/// Ticks of sent totals that are kept for a peer that acknowledges nothing.
const UNHEARD_TICKS_MAX: usize = 2_048;

/// What the link did in one span of time.
#[derive(Clone, Copy, Debug, Default)]
struct Interval {
    seconds: f64,
    sent: f64,
    received: f64,
    /// The shortest, which leaves out most of the jitter.
    round_trip: f64,
}

impl Interval {
    fn loss(&self) -> f64 {
        1.0 - self.received / self.sent.max(1.0)
    }

    /// Whether it lost clearly more than this share, and more than the counter's rounding.
    fn is_lossier_than(&self, usual: f64) -> bool {
        self.loss() > usual + EXCESS_LOSS / 3.0 && self.sent - self.received > RECEIVED_UNIT as f64
    }
}

/// The counters at the acknowledgement that began the present interval.
#[derive(Clone, Copy, Debug)]
struct Start {
    seconds: f64,
    heard: u64,
    sent: u64,
    received: u16,
    /// The shortest since.
    round_trip: f64,
}

#[derive(Clone, Copy, Debug)]
enum Symptom {
    Delay,
    /// With the share that was being lost.
    Loss(f64),
}

/// A cut whose effect is being watched.
#[derive(Clone, Copy, Debug)]
struct Trial {
    symptom: Symptom,
    /// The last tick that was sent at the old rate.
    tick: u64,
    old_rate: f64,
    /// What the link was delivering.
    capacity: f64,
    /// How many intervals have been seen at the new rate.
    seen: usize,
}

#[derive(Clone, Copy, Debug, Default)]
enum Phase {
    /// Nothing is known to hold the link below the ceiling.
    #[default]
    Open,
    Trial(Trial),
    /// The rate is rising past a known capacity.
    Probing {
        capacity: f64,
        /// For how much longer it may stand still while a symptom may be starting.
        patience: f64,
    },
}

/// What the peer says in an acknowledgement of a newer tick than before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    pub heard: u64,
    pub received: u16,
    /// How long the client took to answer, in ticks.
    pub held: f64,
    /// The server's time, in ticks.
    pub now: f64,
}

/// Times are in seconds, and rates in bytes a second.
#[derive(Debug)]
pub(super) struct Congestion {
    ceiling: f64,
    rate: f64,
    phase: Phase,
    /// Each tick that is not acknowledged yet, with the bytes sent up to its end.
    unheard: VecDeque<(u64, u64)>,
    sent: u64,
    start: Option<Start>,
    /// Oldest first.
    intervals: VecDeque<Interval>,
    /// The round trip with no queue.
    base: f64,
    last_trips: Option<[f64; 2]>,
    jitter: f64,
    /// The share that is lost whatever the rate.
    usual_loss: f64,
    /// The share lost in the last few seconds, from any cause.
    recent_loss: f64,
    /// Whether the last trial showed that this link drops what it cannot carry.
    drops_when_full: bool,
}

impl Congestion {
    pub fn new(ceiling: u32) -> Self {
        Self {
            ceiling: ceiling.into(),
            rate: ceiling.into(),
            phase: Phase::Open,
            unheard: VecDeque::with_capacity(32),
            sent: 0,
            start: None,
            intervals: VecDeque::with_capacity(INTERVALS),
            base: f64::INFINITY,
            last_trips: None,
            jitter: 0.0,
            usual_loss: 0.0,
            recent_loss: 0.0,
            drops_when_full: false,
        }
    }

    pub fn bytes_per_second(&self) -> u32 {
        self.rate as u32
    }

    pub fn is_lossy(&self) -> bool {
        self.recent_loss > 0.005
    }

    pub fn prefetch(&self) {
        prefetch_queue(&self.unheard);
    }

    /// Forgets the counters of an epoch that has ended. The rate stays.
    pub fn restart(&mut self) {
        self.unheard.clear();
        self.intervals.clear();
        (self.start, self.last_trips) = (None, None);
        if let Phase::Trial(trial) = self.phase {
            self.probe_from(trial.capacity);
        }
    }

    pub fn note_sent(&mut self, tick: u64, bytes: usize) {
        self.sent += bytes as u64;
        if self.unheard.len() == UNHEARD_TICKS_MAX {
            self.unheard.pop_front();
        }
        self.unheard.push_back((tick, self.sent));
    }

    pub fn acknowledge(&mut self, sample: Sample, tick_rate: u32) {
        let Sample {
            heard,
            received,
            held,
            now,
        } = sample;
        while self.unheard.pop_front_if(|it| it.0 < heard).is_some() {}
        let Some((_, sent)) = self.unheard.pop_front_if(|it| it.0 == heard) else {
            return;
        };
        let tick = 1.0 / f64::from(tick_rate);
        let (seconds, round_trip) = (now * tick, (now - held - heard as f64).max(0.0) * tick);
        self.note_round_trip(round_trip);
        let next = Start {
            seconds,
            heard,
            sent,
            received,
            round_trip: f64::INFINITY,
        };
        let start = self.start.get_or_insert(next);
        start.round_trip = start.round_trip.min(round_trip);
        let (start, length) = (*start, INTERVAL_SECONDS.max(1.5 * tick));
        if seconds - start.seconds < length {
            return;
        }
        self.start = Some(next);
        if seconds - start.seconds > length + GAP_SECONDS_MAX.max(4.0 * tick) {
            return self.intervals.clear();
        }
        let interval = Interval {
            seconds: seconds - start.seconds,
            sent: (sent - start.sent) as f64,
            received: (u64::from(received.wrapping_sub(start.received)) * RECEIVED_UNIT) as f64,
            round_trip: start.round_trip,
        };
        if self.intervals.len() == INTERVALS {
            self.intervals.pop_front();
        }
        self.intervals.push_back(interval);
        self.recent_loss += (interval.loss().max(-1.0) - self.recent_loss) / 32.0;
        // A host that reads datagrams only once a tick adds up to one to any round trip.
        let threshold = tick + 0.015 + 2.5 * self.jitter;
        match self.phase {
            Phase::Trial(trial) if start.heard < trial.tick => {}
            Phase::Trial(trial) => self.judge(trial, threshold, now as u64),
            Phase::Open | Phase::Probing { .. } => match self.symptom(threshold, tick) {
                Some(symptom) => self.cut(symptom, self.rate, now as u64),
                None => self.grow(interval, threshold),
            },
        }
    }

    fn note_round_trip(&mut self, round_trip: f64) {
        self.base = self.base.min(round_trip);
        let [older, old] = self.last_trips.unwrap_or([round_trip; 2]);
        // The second difference, so that a queue that fills steadily is not taken for jitter.
        let bend = (round_trip - 2.0 * old + older).abs() / 3f64.sqrt();
        self.jitter += (bend.min(GAP_SECONDS_MAX) - self.jitter) / 16.0;
        self.last_trips = Some([old, round_trip]);
    }

    /// The sum of the newest intervals, with the shortest round trip among them.
    fn newest(&self, count: usize) -> Interval {
        let newest = self.intervals.iter().rev().take(count).copied();
        let sum = newest.reduce(|a, b| Interval {
            seconds: a.seconds + b.seconds,
            sent: a.sent + b.sent,
            received: a.received + b.received,
            round_trip: a.round_trip.min(b.round_trip),
        });
        sum.unwrap_or_default()
    }

    /// The time spent in a queue, so many intervals before the newest.
    fn queue(&self, age: usize) -> f64 {
        let interval = self.intervals.iter().nth_back(age);
        interval.map_or(0.0, |it| it.round_trip - self.base)
    }

    fn symptom(&self, threshold: f64, tick: f64) -> Option<Symptom> {
        let (recent, all) = (self.newest(2), self.newest(INTERVALS));
        if all.sent < RATE_MIN * all.seconds {
            return None;
        }
        // A queue grows until it is full, and then it drops. A longer route does neither.
        let grows = self.queue(0) > self.queue(1) + tick / 4.0;
        let drops = recent.loss() > self.usual_loss + 2.0 * EXCESS_LOSS;
        if self.queue(0).min(self.queue(1)) > threshold && (grows || drops) {
            return Some(Symptom::Delay);
        }
        // A burst or a short outage spares some intervals. A full link spares next to none.
        let is_lossy = |it: &&Interval| it.is_lossier_than(self.usual_loss);
        if self.drops_when_full {
            let loss = self.newest(3).loss();
            let is_steady = self.intervals.iter().rev().take_while(is_lossy).count() >= 3;
            return (is_steady && loss > self.usual_loss + EXCESS_LOSS)
                .then_some(Symptom::Loss(loss));
        }
        let is_steady = self.intervals.iter().filter(is_lossy).count() >= INTERVALS - 1;
        let is_heavy = all.sent >= HEAVY_RATE * all.seconds;
        let excess = if is_heavy {
            EXCESS_LOSS
        } else {
            3.0 * EXCESS_LOSS
        };
        (is_steady && all.loss() > self.usual_loss + excess).then(|| Symptom::Loss(all.loss()))
    }

    fn cut(&mut self, symptom: Symptom, old_rate: f64, tick: u64) {
        let drain = match symptom {
            Symptom::Delay => (0.85 - self.queue(0)).clamp(0.5, 0.8),
            Symptom::Loss(_) => 0.9,
        };
        // The longer span is steadier, but may reach back to before the link was full.
        let [short, long] = [2, 4]
            .map(|count| self.newest(count))
            .map(|it| it.received / it.seconds);
        let delivered = if long > 0.8 * short { long } else { short };
        let capacity = (delivered / (1.0 - self.usual_loss)).min(self.rate);
        self.rate = self.bounded(capacity * drain);
        self.phase = Phase::Trial(Trial {
            symptom,
            tick,
            old_rate,
            capacity,
            seen: 0,
        });
    }

    /// Decides, from one more interval at the lower rate, whether the cut has helped.
    fn judge(&mut self, mut trial: Trial, threshold: f64, tick: u64) {
        const ENOUGH: usize = 5;
        trial.seen += 1;
        self.phase = Phase::Trial(trial);
        let (loss, drained) = (
            self.newest(ENOUGH).loss(),
            self.queue(ENOUGH - 1) - self.queue(0),
        );
        match trial.symptom {
            Symptom::Delay if self.queue(0) < 0.8 * threshold => self.probe_from(trial.capacity),
            _ if trial.seen < ENOUGH || self.intervals.len() < ENOUGH => {}
            Symptom::Delay if drained > 0.02 => {}
            Symptom::Delay
                if drained < -threshold || loss > self.usual_loss + 2.0 * EXCESS_LOSS =>
            {
                match self.rate > RATE_MIN {
                    true => self.cut(Symptom::Delay, trial.old_rate, tick),
                    false => self.probe_from(trial.capacity),
                }
            }
            Symptom::Delay => {
                self.base = self.newest(2).round_trip;
                self.restore(trial.old_rate);
            }
            Symptom::Loss(before) if loss < self.usual_loss + (before - self.usual_loss) / 3.0 => {
                self.drops_when_full = true;
                self.probe_from(trial.capacity);
            }
            Symptom::Loss(before) => {
                self.drops_when_full = false;
                self.usual_loss = before.midpoint(loss).clamp(0.0, 0.9);
                self.restore(trial.old_rate);
            }
        }
    }

    fn probe_from(&mut self, capacity: f64) {
        self.rate = self.bounded(capacity * NEAR_CAPACITY.start);
        self.phase = Phase::Probing {
            capacity,
            patience: 0.8,
        };
    }

    /// Goes back to the rate from before a cut that did not help.
    fn restore(&mut self, rate: f64) {
        self.rate = rate;
        self.phase = Phase::Probing {
            capacity: 0.0,
            patience: 0.0,
        };
    }

    fn grow(&mut self, interval: Interval, threshold: f64) {
        let is_doubtful = self.queue(0) > threshold / 2.0
            || (self.drops_when_full && interval.is_lossier_than(self.usual_loss));
        let growth = match &mut self.phase {
            Phase::Probing { patience, .. } if is_doubtful && *patience > 0.0 => {
                *patience -= interval.seconds;
                return;
            }
            Phase::Probing { capacity, .. } => {
                let beyond = self.rate / capacity.max(1.0) - NEAR_CAPACITY.end;
                (SLOW_GROWTH + 10.0 * beyond.max(0.0)).min(FAST_GROWTH)
            }
            Phase::Open | Phase::Trial(_) => {
                // Only here is loss sure not to come from probing past a known capacity.
                let surprise = (interval.loss() - self.usual_loss).clamp(-0.5, 0.5);
                self.usual_loss = (self.usual_loss + surprise / 128.0).clamp(0.0, 0.9);
                return;
            }
        };
        self.rate = self.bounded(self.rate * (1.0 + growth * interval.seconds));
        if self.rate >= self.ceiling {
            (self.phase, self.drops_when_full) = (Phase::Open, false);
        }
    }

    fn bounded(&self, rate: f64) -> f64 {
        rate.max(RATE_MIN).min(self.ceiling)
    }
}
