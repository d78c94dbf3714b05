//! Warnings of the limits that a match reaches.

use std::collections::HashSet;

use foreshock::{Event, Limit, World};
use foreshock_lab::Report;

use crate::output::tell;
use crate::style::{NOTABLE, plural};

/// One line for each limit that the match reached, the step limit included.
pub fn limits(report: &Report) -> impl Iterator<Item = String> {
    let fight = &report.fight;
    let overruns = (fight.overruns.iter())
        .map(|(overrun, &times)| format!("{overrun} ({})", plural(times, "time")));
    let limits = fight.limits.iter().map(|(name, reached)| {
        let (times, first_s) = (plural(reached.count, "time"), reached.first_s);
        let unit = reached.first_unit_type.as_ref();
        let by = unit.map_or(String::new(), |it| format!(", by unit.{it}"));
        let outcome = &reached.outcome;
        format!("limit `{name}`: {outcome} ({times}, first at {first_s:.2} s{by})")
    });
    overruns.chain(limits)
}

/// Warns the first time that each limit is reached, in a match that has no final report.
#[derive(Default)]
pub struct WarnOnce(HashSet<String>);

impl WarnOnce {
    pub fn after_step(&mut self, world: &World) {
        for event in world.events() {
            match event {
                Event::Overrun(overrun) => self.warn(overrun.to_string()),
                Event::LimitReached { limit, .. } => self.limit_reached(*limit),
                _ => {}
            }
        }
    }

    pub fn limit_reached(&mut self, limit: Limit) {
        self.warn(format!("limit `{}`: {limit}", limit.name()));
    }

    fn warn(&mut self, warning: String) {
        if self.0.insert(warning.clone()) {
            tell!("{NOTABLE}warning{NOTABLE:#}: {warning}");
        }
    }
}
