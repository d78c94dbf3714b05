//! Statements about the rules themselves, checked against a world after each tick.
//!
//! A client and a server that run the same wrong rule agree with each other, so comparing them
//! finds nothing. These checks know only what the documentation promises. They read events and
//! views, and do their own geometry and book-keeping.

mod charges;
mod lives;
mod reach;
mod scenery;
mod silence;

use std::collections::BTreeMap;
use std::ops::AddAssign;

use foreshock::{Event, UnitId, Vec3, View, Wall, World};

use crate::probes::Probes;

/// What each statement came to.
#[derive(Clone, Debug, Default)]
pub struct Verdicts {
    /// How often each was put to the test. One that never is proves nothing.
    pub tested: BTreeMap<&'static str, u64>,
    /// The first breach of each.
    pub broken: BTreeMap<&'static str, String>,
}

impl Verdicts {
    pub fn require(
        &mut self,
        statement: &'static str,
        holds: bool,
        detail: impl FnOnce() -> String,
    ) {
        *self.tested.entry(statement).or_default() += 1;
        if !holds {
            self.broken.entry(statement).or_insert_with(detail);
        }
    }
}

impl AddAssign for Verdicts {
    fn add_assign(&mut self, other: Self) {
        for (statement, count) in other.tested {
            *self.tested.entry(statement).or_default() += count;
        }
        for (statement, detail) in other.broken {
            self.broken.entry(statement).or_insert(detail);
        }
    }
}

/// One tick, as each group of checks is given it.
struct Tick<'a> {
    view: View<'a>,
    events: &'a [Event],
    probes: &'a Probes,
    verdicts: &'a mut Verdicts,
}

impl<'a> Tick<'a> {
    fn number(&self) -> u64 {
        self.view.tick()
    }

    /// The whole ticks in a span, rounded down.
    fn ticks(&self, millis: i32) -> u64 {
        millis as u64 * u64::from(self.view.tick_rate()) / 1_000
    }

    /// The name of a cue, of a cast's ability, or of the ability whose own step dealt a hit.
    fn name(&self, event: &Event) -> &'a str {
        let rules = self.view.rules();
        match event {
            Event::Cue(cue) => rules.name(cue.cue_type),
            Event::Cast { ability, .. } => rules.name(*ability),
            Event::Hit(hit) if hit.effect.is_none() => hit.ability.map_or("", |id| rules.name(id)),
            _ => "",
        }
    }

    fn require(&mut self, statement: &'static str, holds: bool, subject: impl std::fmt::Debug) {
        let number = self.number();
        self.verdicts
            .require(statement, holds, || format!("tick {number}: {subject:?}"));
    }
}

/// Follows one world from its first tick.
pub struct Checker {
    probes: Probes,
    lives: lives::Lives,
    scenery: scenery::Scenery,
    reach: reach::Reach,
    silence: silence::Silence,
}

impl Checker {
    /// `host_walls` are scenery that the world's settings do not list. `rewind_ms` is how far into
    /// the past a hit may have been tested.
    pub fn new(probes: &Probes, host_walls: Vec<Wall>, rewind_ms: i32) -> Self {
        Self {
            probes: probes.clone(),
            lives: lives::Lives::default(),
            scenery: scenery::Scenery::new(host_walls, rewind_ms),
            reach: reach::Reach::default(),
            silence: silence::Silence::default(),
        }
    }

    /// Notes a press of `hex`, where the inputs are known.
    pub fn pressed_hex(&mut self, unit: UnitId, target: UnitId) {
        self.lives.pressed_hex(unit, target);
    }

    /// A reload drops every waiting delay, as documented.
    pub fn reloaded(&mut self) {
        self.silence = silence::Silence::default();
        self.lives.has_reloaded = true;
    }

    pub fn after_tick(&mut self, world: &World, verdicts: &mut Verdicts) {
        let tick = &mut Tick {
            view: world.view(),
            events: world.events(),
            probes: &self.probes,
            verdicts,
        };
        self.lives.check(tick);
        self.scenery.check(tick);
        self.reach.check(tick);
        self.silence.check(tick);
        charges::check(tick);
    }
}

/// From a point to the upright line of this length above `feet`.
fn distance_to_axis(point: Vec3, feet: Vec3, length: f32) -> f32 {
    point.distance(feet + Vec3::Y * (point.y - feet.y).clamp(0.0, length))
}
