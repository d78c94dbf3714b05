//! The measurements of a running match.

use std::time::Duration;

use foreshock::{Event, Limit, UnitId, World};

use crate::report::{Bandwidth, Durations, Errors};
use crate::victims::{Distances, Victims};
use crate::{Fight, LimitCount, Report};

/// Loops that are listed by name. Content can loop in more ways than anyone would read.
const OVERRUNS_MAX: usize = 16;

#[derive(Debug, Default)]
pub struct Meter {
    /// Whether the match is running, as opposed to warming up or draining.
    pub running: bool,
    pub server_tick: Durations,
    pub client_tick: Durations,
    pub shown_after: Durations,
    pub reported_after: Durations,
    pub movement: Errors,
    /// How far victims had moved from where hits caught them.
    pub moved: Distances,
    /// Bytes sent, by [`Way`](crate::Way).
    pub bytes: [u64; 2],
    /// The time for which clients were connected, summed.
    pub client_time: Duration,
    pub fight: Fight,
}

impl Meter {
    pub fn count(&mut self, events: &[Event]) {
        let fight = &mut self.fight;
        for event in events {
            match event {
                Event::Hit(_) => fight.hits += 1,
                Event::Cast { .. } => fight.casts += 1,
                Event::Died { .. } => fight.deaths += 1,
                _ => {}
            }
        }
    }

    /// Notes the limits that the world's last step reached, at the match time `time`.
    pub fn count_limits(&mut self, time: Duration, world: &World) {
        for event in world.events() {
            match *event {
                Event::Overrun(ref overrun) => {
                    let (overruns, name) = (&mut self.fight.overruns, overrun.to_string());
                    if overruns.len() < OVERRUNS_MAX || overruns.contains_key(&name) {
                        *overruns.entry(name).or_default() += 1;
                    }
                }
                Event::LimitReached { limit, unit, .. } => {
                    self.count_limit(time, world, limit, unit);
                }
                _ => {}
            }
        }
    }

    pub fn count_limit(
        &mut self,
        time: Duration,
        world: &World,
        limit: Limit,
        unit: Option<UnitId>,
    ) {
        let first = || {
            let view = world.view();
            let unit_type = unit.and_then(|it| view.unit(it)).map(|it| it.unit_type());
            LimitCount {
                outcome: limit.to_string(),
                count: 0,
                first_s: time.as_secs_f64(),
                first_unit_type: unit_type.map(|it| world.rules().name(it).to_owned()),
            }
        };
        let reached = self.fight.limits.entry(limit.name()).or_insert_with(first);
        reached.count += 1;
    }

    pub fn report(&self) -> Report {
        let (micro, milli) = (Duration::from_micros(1), Duration::from_millis(1));
        let seconds = self.client_time.as_secs_f64().max(f64::MIN_POSITIVE);
        let [up, down] = self
            .bytes
            .map(|bytes| (bytes as f64 / seconds).round() as u64);
        Report {
            shown_after_ms: self.shown_after.spread(milli),
            reported_after_ms: self.reported_after.spread(milli),
            movement: self.movement.report(),
            bytes_per_client_s: Bandwidth { down, up },
            server_tick_us: self.server_tick.spread(micro),
            client_tick_us: self.client_tick.spread(micro),
            victims: Victims {
                moved_m: self.moved.spread(),
                ..Victims::default()
            },
            fight: self.fight.clone(),
            ..Report::default()
        }
    }
}
