//! Breaks one number down, by tracing its replay.
//!
//! A hit's id is a hash, so it does not say what led to the hit. Instead, every chain of steps is
//! given a *story* as it runs: the lines of text that describe how it came about. Objects, effects
//! and delays inherit the story of the step that made them. The story of the wanted hit is the first
//! half of its explanation, and all that happens while the hit is resolved is the second.

mod formula;
mod phrase;
mod story;
mod trace;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Entry, Tick};
use crate::ledger::HitId;
use crate::query::context::ReadCx;
use crate::query::trace::{TraceEvent, Tracer};
use crate::{UnitId, World};
use trace::Trace;

/// How one number came about, from the press to the procs.
///
/// `Display` gives it as indented lines for people to read, and their wording may change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The hit, as the replay dealt it.
    pub entry: Entry,
    lines: Vec<String>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines.join("\n"))
    }
}

/// The lock is never contended: it is there because a world holds its tracer by shared
/// reference, and must stay `Sync`.
#[derive(Debug)]
pub(super) struct Explainer(Mutex<Trace>);

impl Explainer {
    pub fn new(hit: HitId) -> Self {
        Self(Mutex::new(Trace::new(hit)))
    }

    /// Changes the hit that it waits for.
    pub fn want(&self, hit: HitId) {
        self.trace().wanted = hit;
    }

    pub fn begin_tick(&self, world: &World, tick: &Tick) {
        self.trace().begin_tick(world, tick);
    }

    pub fn finish(&self, entry: Entry, label: &dyn Fn(UnitId) -> Arc<str>) -> Explanation {
        let lines = self
            .trace()
            .found
            .iter()
            .map(|line| line.labelled(label))
            .collect();
        Explanation { entry, lines }
    }

    fn trace(&self) -> MutexGuard<'_, Trace> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tracer for Explainer {
    fn note(&self, read: &ReadCx<'_>, note: TraceEvent<'_>) {
        self.trace().note(read, note);
    }
}
