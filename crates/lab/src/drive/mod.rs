//! Bots and scripts. They see only a [`View`], so the same one can drive a unit on the server or
//! sit at a client.

mod brawler;
mod crowd;
mod script;
mod steer;
mod wander;

use foreshock::{Controls, Event, Input, UnitId, View, World};

use crate::Timeline;
use brawler::{Brawler, Situation};
use crowd::Crowd;
pub(crate) use script::Script;
use wander::Wander;

/// How often the grid that server-side bots search is rebuilt.
const SURVEYS_PER_SECOND: u32 = 4;

/// A way of playing that works with any pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bot {
    /// Closes on the nearest enemy, strafes, and uses whatever is ready.
    Brawler,
    /// Changes direction at random.
    Wander,
}

#[derive(Clone, Debug)]
enum Behaviour {
    Brawler(Brawler),
    Wander(Wander),
}

/// Makes one unit's inputs, from a bot, a script or both.
#[derive(Clone, Debug)]
pub struct Driver {
    timeline: Timeline,
    behaviour: Option<Behaviour>,
    script: Option<Box<Script>>,
    controls: Controls,
}

impl Driver {
    /// A driver that acts within `timeline`. With no bot, it stands still.
    pub fn new(bot: Option<Bot>, seed: u64, timeline: Timeline) -> Self {
        let rng = crate::stream(seed, "bot", 0);
        Self {
            timeline,
            behaviour: bot.map(|bot| match bot {
                Bot::Brawler => Behaviour::Brawler(Brawler::new(rng, timeline.rate)),
                Bot::Wander => Behaviour::Wander(Wander::new(rng, timeline.rate)),
            }),
            script: None,
            controls: Controls::default(),
        }
    }

    pub(crate) fn with_script(mut self, script: Option<Script>) -> Self {
        self.script = script.map(Box::new);
        self
    }

    fn is_idle(&self) -> bool {
        self.behaviour.is_none() && self.script.is_none()
    }

    /// The input of `unit` for `tick`. Ticks may be skipped: what was due in them happens now.
    pub fn input(&mut self, view: &View, unit: UnitId, tick: u64) -> Input {
        self.input_among(&Crowd::default(), view, unit, tick)
    }

    fn input_among(&mut self, crowd: &Crowd, view: &View, unit: UnitId, tick: u64) -> Input {
        let controls = &mut self.controls;
        if !self.timeline.contains(tick) {
            return Input::default();
        }
        match (&mut self.behaviour, view.unit(unit)) {
            (Some(Behaviour::Brawler(bot)), Some(me)) => bot.drive(
                Situation {
                    view,
                    crowd,
                    me: &me,
                    tick,
                },
                controls,
            ),
            (Some(Behaviour::Wander(bot)), Some(me)) => {
                controls.movement = bot.heading(view, &me, tick)
            }
            _ => {}
        }
        let Some(script) = &mut self.script else {
            return controls.next_input();
        };
        script.drive(view, tick, controls);
        let input = controls.next_input();
        script.review(view, unit, &input);
        input
    }

    pub(crate) fn vain_presses(&self) -> impl Iterator<Item = String> {
        self.script.iter().flat_map(|script| script.vain_presses())
    }
}

/// The drivers of the units that no client controls. Summoned units join it as brawlers.
#[derive(Clone, Debug)]
pub struct Crew {
    seed: u64,
    timeline: Timeline,
    members: Vec<(UnitId, Driver)>,
    inputs: Vec<Input>,
    crowd: Crowd,
    summoned: u64,
}

impl Crew {
    pub(crate) fn new(seed: u64, timeline: Timeline) -> Self {
        Self {
            seed,
            timeline,
            members: Vec::new(),
            inputs: Vec::new(),
            crowd: Crowd::default(),
            summoned: 0,
        }
    }

    /// Drives one more unit.
    pub fn add(&mut self, unit: UnitId, driver: Driver) {
        if !driver.is_idle() {
            self.members.push((unit, driver));
        }
    }

    pub(crate) fn drivers(&self) -> impl Iterator<Item = (UnitId, &Driver)> {
        self.members.iter().map(|(unit, driver)| (*unit, driver))
    }

    /// Stops driving a unit, as when a player takes it over.
    pub fn remove(&mut self, unit: UnitId) {
        self.members.retain(|member| member.0 != unit);
    }

    /// Gives every unit its input for the next tick. Call it once before each.
    pub fn drive(&mut self, world: &mut World) {
        for event in world.events() {
            if let Event::Summoned { unit, .. } = *event {
                self.summoned += 1;
                let seed = crate::subseed(self.seed, "summon", self.summoned);
                let driver = Driver::new(Some(Bot::Brawler), seed, self.timeline);
                self.members.push((unit, driver));
            }
        }
        let (view, tick) = (world.view(), world.tick() + 1);
        let since_start = tick.checked_sub(self.timeline.start);
        let period = u64::from(self.timeline.rate.div_ceil(SURVEYS_PER_SECOND));
        if !self.members.is_empty() && since_start.is_some_and(|ticks| ticks % period == 0) {
            self.crowd.survey(&view);
        }
        self.members.retain_mut(|(unit, driver)| {
            let present = view.unit(*unit).is_some();
            if present {
                self.inputs
                    .push(driver.input_among(&self.crowd, &view, *unit, tick));
            }
            present
        });
        for ((unit, _), input) in self.members.iter().zip(self.inputs.drain(..)) {
            world.set_input(*unit, input);
        }
    }
}
