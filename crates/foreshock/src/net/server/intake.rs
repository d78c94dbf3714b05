//! One peer's inputs, from their arrival to their tick.

use std::collections::VecDeque;

use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::bits::Reader;
use crate::net::wire::inputs::Sent;
use crate::net::wire::snapshot::{Arrival, Feedback};
use crate::prefetch::prefetch_queue;
use crate::state::history::SUBTICKS;
use crate::state::ids::UnitId;
use crate::state::input::StampedInput;
use crate::state::settings::Config;
use crate::world::World;

/// An input that was resent for longer than this tells of an outage, not of how early to send.
const RESEND_SECONDS_MAX: f64 = 0.12;

/// The round trip as the server measures it, in ticks, and the view lag that fits it.
#[derive(Debug, Default)]
pub(super) struct Latency {
    mean: Option<f64>,
    deviation: f64,
    /// Rises at once and sinks slowly, so that inputs on their way were made under no higher one.
    lag_limit: f64,
}

impl Latency {
    pub fn round_trip_ticks(&self) -> f64 {
        self.mean.unwrap_or(0.0)
    }

    /// When an acknowledgement is overdue.
    pub fn timeout_ticks(&self) -> f64 {
        self.round_trip_ticks() + 4.0 * self.deviation + 1.0
    }

    pub fn sample(&mut self, ticks: f64) {
        let mean = self.mean.get_or_insert(ticks);
        // One datagram that was held up says little about the link.
        let error = (ticks - *mean).min(*mean + 2.0);
        *mean += error / 8.0;
        self.deviation += (error.abs() - self.deviation) / 8.0;
    }

    fn tick(&mut self, config: &Config) {
        let rate = f64::from(config.rate.0);
        let allowance = 3f64.clamp(0.07 * rate, 0.11 * rate);
        let fitting = (self.timeout_ticks() + allowance).min(config.rewind_ticks as f64);
        self.lag_limit = fitting.max(self.lag_limit - 1.0 / 32.0);
    }
}

#[derive(Debug, Default)]
pub(super) struct Intake {
    pub latency: Latency,
    /// In order of stamp, all after those that have been run.
    queue: VecDeque<StampedInput>,
    received: u64,
    tightest: Option<Arrival>,
    /// The view time of the last input run, in [`SUBTICKS`].
    viewed: i64,
}

impl Intake {
    /// Forgets what is queued, and takes nothing stamped `tick` or earlier.
    pub fn restart(&mut self, tick: u64) {
        self.queue.clear();
        (self.received, self.tightest, self.viewed) = (tick, None, 0);
    }

    pub fn prefetch(&self) {
        prefetch_queue(&self.queue);
    }

    /// The newest stamp that it has taken.
    pub fn received(&self) -> u64 {
        self.received
    }

    /// Each stamp is taken once and waits for its tick, so sending faster than time gains nothing.
    /// `now` is the server's time in ticks.
    pub fn receive(&mut self, r: &mut Reader<'_>, world: &World, now: f64) -> Option<()> {
        let (tick, before) = (world.tick(), self.queue.len());
        let oldest = tick.saturating_sub(world.config.rewind_ticks);
        let read = Sent::read_all(r, &world.rules, tick, |input| {
            if input.stamp > self.received && input.stamp <= tick + ROLLBACK_TICKS_MAX as u64 {
                self.received = input.stamp;
                // Of inputs too late to press anything, only the newest matters.
                if self.queue.len() > before && input.stamp <= oldest {
                    self.queue.pop_back();
                }
                self.queue.push_back(input.stamped());
            }
        });
        if let Some(first) = self.queue.get(before) {
            let resent = world.config.rate.span(RESEND_SECONDS_MAX).tick();
            let stamp = first.stamp.max(self.received.saturating_sub(resent));
            let slack = ((stamp as f64 - now) * SUBTICKS as f64).floor() as i32;
            if self.tightest.is_none_or(|it| slack < it.slack) {
                self.tightest = Some(Arrival { stamp, slack });
            }
        }
        read
    }

    /// Hands the world every input whose tick has come, with its view time made honest.
    pub fn release(&mut self, unit: UnitId, world: &mut World) {
        self.latency.tick(&world.config);
        let tick = world.tick() + 1;
        // One above what the client is told, for inputs made just before the limit sank.
        let limit = (u64::from(self.told_limit()) + 1).min(world.config.rewind_ticks);
        while let Some(mut input) = self.queue.pop_front_if(|it| it.stamp <= tick) {
            let stamp = input.stamp as i64 * SUBTICKS;
            let lag = i64::from(input.lag)
                .min(limit as i64 * SUBTICKS)
                .min(stamp - self.viewed);
            (input.lag, self.viewed) = (lag as u16, stamp - lag);
            world.inputs.push((unit, input));
        }
    }

    fn told_limit(&self) -> u16 {
        self.latency.lag_limit.ceil() as u16
    }

    pub fn feedback(&mut self) -> Feedback {
        Feedback {
            received: self.received,
            tightest: self.tightest.take(),
            lag_limit: self.told_limit(),
        }
    }
}
