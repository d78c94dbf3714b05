//! Bots and scripts. They see only a [`View`], so the same one can drive a unit on the server or
//! sit at a client.

mod brawler;
mod crowd;
mod script;
mod steer;
mod wander;

use foreshock::{BotId, Controls, Event, Input, Rules, UnitId, View, World};

use crate::Timeline;
use brawler::{Brawler, Situation};
use crowd::Crowd;
pub(crate) use script::Script;
use wander::Wander;

/// How often the grid that server-side bots search is rebuilt.
const SURVEYS_PER_SECOND: u32 = 4;

/// A way of playing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bot {
    /// Closes on the nearest enemy, strafes, and uses whatever is ready.
    Brawler,
    /// Changes direction at random.
    Wander,
    /// The pack's `[bot.NAME]`. It is kept by name, so that it outlasts a reload.
    Named(String),
}

impl Bot {
    /// The bots that work with any pack.
    pub const BUILT_IN: [(&str, Self); 2] = [("brawler", Self::Brawler), ("wander", Self::Wander)];

    /// The bot of this name. A pack's own comes before a built-in one.
    pub fn find(name: &str, rules: &Rules) -> Option<Self> {
        let own = rules.find::<BotId>(name).map(|_| Self::Named(name.into()));
        let mut built_in = Self::BUILT_IN.into_iter();
        own.or_else(|| {
            Some(
                built_in
                    .find(|it| it.0.eq_ignore_ascii_case(name.trim()))?
                    .1,
            )
        })
    }
}

#[derive(Clone, Debug)]
enum Behaviour {
    Brawler(Brawler),
    Wander(Wander),
    Named(String),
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
                Bot::Named(name) => Behaviour::Named(name),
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
        let bot = self.named_bot(view.rules());
        let planned = bot.and_then(|bot| view.unit(unit)?.bot_input(bot));
        self.input_among(&Crowd::default(), view, unit, tick, planned)
    }

    fn named_bot(&self, rules: &Rules) -> Option<BotId> {
        match &self.behaviour {
            Some(Behaviour::Named(name)) => rules.find(name),
            _ => None,
        }
    }

    /// `planned` is the input of its named bot, if it has one. A script's presses come first.
    fn input_among(
        &mut self,
        crowd: &Crowd,
        view: &View,
        unit: UnitId,
        tick: u64,
        planned: Option<Input>,
    ) -> Input {
        let planned = planned.unwrap_or_default();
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
            (Some(Behaviour::Named(_)), _) => {
                (controls.movement, controls.crouch) = (planned.movement, planned.crouch);
                (controls.aim, controls.target) = (planned.aim, planned.target);
            }
            _ => {}
        }
        if let Some(script) = &mut self.script {
            script.drive(view, tick, controls);
        }
        let mut input = controls.next_input();
        input.press = input.press.or(planned.press);
        input.jump |= planned.jump;
        input.held = planned.held.iter().chain(input.held.iter()).collect();
        if let Some(script) = &mut self.script {
            script.review(view, unit, &input);
        }
        input
    }

    pub(crate) fn vain_presses(&self) -> impl Iterator<Item = String> {
        self.script.iter().flat_map(|script| script.vain_presses())
    }
}

/// The drivers of the units that no client controls. A summon whose type has no bot joins it as a
/// brawler; the world itself plays one that has.
#[derive(Clone, Debug)]
pub struct Crew {
    seed: u64,
    timeline: Timeline,
    members: Vec<(UnitId, Driver)>,
    crowd: Crowd,
    summoned: u64,
}

impl Crew {
    pub(crate) fn new(seed: u64, timeline: Timeline) -> Self {
        Self {
            seed,
            timeline,
            members: Vec::new(),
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

    pub(crate) fn add_summon(&mut self, unit: UnitId) {
        self.summoned += 1;
        let seed = crate::subseed(self.seed, "summon", self.summoned);
        self.add(unit, Driver::new(Some(Bot::Brawler), seed, self.timeline));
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
        let (view, tick) = (world.view(), world.tick() + 1);
        for event in world.events() {
            if let Event::Summoned { unit, .. } = *event
                && view.unit(unit).is_none_or(|unit| unit.bot().is_none())
            {
                self.add_summon(unit);
            }
        }
        let since_start = tick.checked_sub(self.timeline.start);
        let period = u64::from(self.timeline.rate.div_ceil(SURVEYS_PER_SECOND));
        if !self.members.is_empty() && since_start.is_some_and(|ticks| ticks % period == 0) {
            self.crowd.survey(&view);
        }
        self.members.retain(|(unit, _)| view.unit(*unit).is_some());
        for (unit, driver) in &mut self.members {
            let bot = driver.named_bot(world.rules());
            let planned = bot.and_then(|bot| world.bot_input(*unit, bot, &()));
            let input = driver.input_among(&self.crowd, &world.view(), *unit, tick, planned);
            world.set_input(*unit, input);
        }
        if tick > self.timeline.end {
            Self::hold(world);
        }
    }

    /// Keeps the units that their type's bot would play still for the next tick.
    pub fn hold(world: &mut World) {
        if world.rules().all::<BotId>().len() > 0 {
            let units = world.view().units().filter(|unit| unit.bot().is_some());
            for unit in units.map(|unit| unit.id()).collect::<Vec<_>>() {
                world.set_input(unit, Input::default());
            }
        }
    }
}
