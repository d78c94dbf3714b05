//! One peer's inputs, from their arrival to their tick.

use std::collections::VecDeque;

use super::latency::Latency;
use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::Decoded;
use crate::net::wire::bits::BitReader;
use crate::net::wire::inputs::{Forecast, WireInput};
use crate::net::wire::snapshot::{Arrival, Feedback};
use crate::prefetch::{prefetch, prefetch_back};
use crate::state::history::SUBTICKS;
use crate::state::ids::UnitId;
use crate::state::input::StampedInput;
use crate::world::World;

/// An input that was resent for longer than this is a sign of an outage, and says nothing about how
/// early the client should send.
const RESEND_SECONDS_MAX: f64 = 0.12;

#[derive(Debug, Default)]
pub(super) struct InputQueue {
    pub latency: Latency,
    /// In order of stamp, all after those that have been run.
    queue: VecDeque<(StampedInput, Option<Forecast>)>,
    /// What the client has predicted for the tick that was last released.
    pub forecast: Option<Forecast>,
    received: u64,
    /// The input that came with least time to spare since the last feedback.
    tightest: Option<Arrival>,
    /// The view time of the last input run, in [`SUBTICKS`].
    viewed: i64,
}

impl InputQueue {
    /// Forgets what is queued, and takes nothing stamped `tick` or earlier.
    pub fn restart(&mut self, tick: u64) {
        self.queue.clear();
        (self.received, self.tightest, self.viewed) = (tick, None, 0);
    }

    /// The newest stamp that it has taken.
    pub fn received(&self) -> u64 {
        self.received
    }

    /// Each stamp is taken once and waits for its tick, so sending faster than time gains nothing.
    /// `heard` is the newest tick that the peer acknowledges, and `now` the server's time in ticks.
    pub fn receive(
        &mut self,
        r: &mut BitReader<'_>,
        world: &World,
        (heard, now): (u64, f64),
    ) -> Decoded<()> {
        let (tick, before) = (world.tick(), self.queue.len());
        let oldest = tick.saturating_sub(world.config().rewind_ticks);
        let forecast = Forecast::read(r)?;
        let read = WireInput::read_all(r, world.rules(), [heard, self.received], |input| {
            if input.stamp <= tick + ROLLBACK_TICKS_MAX as u64 {
                self.queue.push_back((input.stamped(), None));
            }
            // Of inputs too late to press anything, only the newest matters.
            input.stamp > oldest
        });
        let newest = read.inspect_err(|_| self.queue.truncate(before))?;
        let (end, added) = (self.queue.len(), self.queue.len() - before);
        (0..added / 2).for_each(|place| self.queue.swap(before + place, end - 1 - place));
        if added > 0 {
            self.received = self.queue[end - 1].0.stamp;
            let resent = world.config().rate.span(RESEND_SECONDS_MAX).tick();
            let stamp = (self.queue[before].0.stamp).max(self.received.saturating_sub(resent));
            let slack = ((stamp as f64 - now) * SUBTICKS as f64).floor() as i32;
            if self.tightest.is_none_or(|it| slack < it.slack) {
                self.tightest = Some(Arrival { stamp, slack });
            }
        }
        if let Some(last) = self
            .queue
            .back_mut()
            .filter(|it| Some(it.0.stamp) == newest)
        {
            last.1 = forecast;
        }
        Ok(())
    }

    /// Prefetches the input that [`release`](Self::release) takes first.
    pub fn prefetch_front(&self) {
        self.queue.front().inspect(|it| prefetch(*it));
    }

    /// Prefetches the place that [`receive`](Self::receive) fills.
    pub fn prefetch_back(&self) {
        prefetch_back(&self.queue);
    }

    /// Hands the world every input whose tick has come. Its view time is held to what the link
    /// explains, and never runs backwards. An observer's inputs only keep its clock in step.
    pub fn release(
        &mut self,
        unit: Option<UnitId>,
        world: &mut World,
        is_veiled: impl Fn(UnitId) -> bool,
    ) {
        self.latency.tick(world.config());
        let tick = world.tick() + 1;
        // One above what the client is told, for inputs made just before the limit sank.
        let limit = (u64::from(self.latency.lag_limit()) + 1).min(world.config().rewind_ticks);
        self.forecast = None;
        while let Some((mut input, forecast)) = self.queue.pop_front_if(|it| it.0.stamp <= tick) {
            self.forecast = forecast.filter(|_| input.stamp == tick);
            let stamp = input.stamp as i64 * SUBTICKS;
            let lag = i64::from(input.lag)
                .min(limit as i64 * SUBTICKS)
                .min(stamp - self.viewed);
            (input.lag, self.viewed) = (lag as u16, stamp - lag);
            // A guessed id must not find a unit that the player is not told of.
            input.input.target.take_if(|target| is_veiled(*target));
            if let Some(unit) = unit {
                world.queue_input(unit, input);
            }
        }
    }

    pub fn feedback(&mut self) -> Feedback {
        Feedback {
            received: self.received,
            tightest: self.tightest.take(),
            lag_limit: self.latency.lag_limit(),
        }
    }
}
