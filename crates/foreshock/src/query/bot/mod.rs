//! What a bot does next.
//!
//! A bot keeps no state. Its input follows from the world and from its unit's last input, which
//! are hashed, recorded and reloaded already. So a replay needs no record of what it pressed, and
//! the same code can play a unit on the server or at a client.

mod buttons;
mod route;
mod targets;
mod walk;

use super::broad_phase::BroadPhase;
use super::context::ReadCx;
use super::scope::Scope;
use crate::event::Stream;
use crate::rules::bot::{BotDef, Priority};
use crate::rules::defs::Aim;
use crate::rules::formula::Formula;
use crate::space::Vec3;
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::ids::{Path, mix};
use crate::state::input::Input;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// How often a bot looks for a better enemy, and rolls its dice anew.
const RETHINK_SECONDS: f64 = 0.25;

/// Working memory for finding the units near a bot.
pub(crate) struct Search<'a> {
    /// Without it, every unit is tested.
    pub broad_phase: Option<&'a mut BroadPhase>,
    pub found: &'a mut Vec<UnitIndex>,
}

/// One bot, as it decides on one input.
#[derive(Clone, Copy)]
pub(crate) struct Bot<'a> {
    pub read: ReadCx<'a>,
    pub def: &'a BotDef,
    pub unit: &'a Unit,
    pub viewpoint: Option<Viewpoint>,
    /// The tick that the input is for.
    pub tick: u64,
}

impl Bot<'_> {
    pub fn input(&self, search: &mut Search<'_>) -> Input {
        if !self.unit.is_alive() {
            return Input::default();
        }
        let enemy = self.enemy(search);
        let buttons = self.buttons(enemy, search);
        let way = match buttons.stands_still {
            true => Vec3::ZERO,
            false => self.walk(enemy),
        };
        let (target, aim) = match buttons.aimed.and_then(|it| Some((it.line, it.target?))) {
            Some((line, target)) => (Some(target), self.aim(line, target)),
            None => (enemy, self.gaze(enemy, way)),
        };
        let input = Input {
            movement: [way.x, way.z],
            aim: Some(aim),
            target: target.map(|it| it.id),
            press: buttons.press,
            held: buttons.held,
            jump: self.def.jump.is_some() && self.holds(&self.def.jump, enemy),
            crouch: self.def.crouch.is_some() && self.holds(&self.def.crouch, enemy),
            ..Input::default()
        };
        input.sanitised()
    }

    /// Where it looks while it uses no ability.
    fn gaze(&self, enemy: Option<&Unit>, way: Vec3) -> Vec3 {
        let ahead = |way: Vec3| self.muzzle() + way * 10.0;
        let last = self.unit.control.input.aim;
        (enemy.map(|enemy| self.centre(enemy)))
            .or(way.normalized().map(ahead))
            .or(last)
            .unwrap_or_else(|| ahead(self.unit.facing))
    }

    fn aim(&self, line: &Priority, target: &Unit) -> Vec3 {
        let place = |at| self.in_scope(Some(target), |scope| self.read.point_of(at, scope).ok()?);
        let point = match line.at.as_ref().and_then(place) {
            Some(point) => point,
            None if self.read.rules.abilities[line.ability].aim == Aim::Point => self.feet(target),
            None => self.centre(target),
        };
        match self.value_of(&line.lead, Some(target)) {
            Some(seconds) => (point + self.velocity(target) * seconds as f32).bounded(),
            None => point,
        }
    }

    /// How fast a unit is seen to move. A client has only its poses.
    fn velocity(&self, unit: &Unit) -> Vec3 {
        if let Some(seen) = self.viewpoint {
            let time = seen.time - SUBTICKS;
            let before = self
                .read
                .hit_capsule(unit, Some(Viewpoint { time, ..seen }));
            let step = before.map_or(Vec3::ZERO, |before| self.feet(unit) - before.feet);
            return step.flat() * self.read.config.rate.0 as f32;
        }
        unit.velocity.flat()
    }

    fn now(&self) -> Time {
        Time::of_tick(self.tick)
    }

    /// Numbers the periods of this length, and tells whether one begins on this tick. Each unit's
    /// begin at a different time, which spreads the work of a crowd over the ticks.
    fn period(&self, seconds: f64) -> (u64, bool) {
        let ticks = self.read.config.rate.period(seconds).tick();
        let tick = self.tick + self.unit.key % ticks;
        (tick / ticks, tick.is_multiple_of(ticks))
    }

    /// A random number that stays the same for a period of this length.
    fn dice(&self, seconds: f64) -> u64 {
        mix(self.unit.key, self.period(seconds).0)
    }

    /// A formula's value, or `None` on a client that is not told of what it reads.
    fn value(&self, formula: &Formula, target: Option<&Unit>) -> Option<f64> {
        if let Formula::Const(value) = formula {
            return Some(*value);
        }
        self.in_scope(target, |scope| self.read.eval(formula, scope).ok())
    }

    fn in_scope<T>(&self, target: Option<&Unit>, read: impl FnOnce(&Scope<'_>) -> T) -> T {
        let key = self.dice(RETHINK_SECONDS);
        let path = Path { id: 0, key };
        let path = target.map_or(path, |target| path.to(target.id));
        let mut frame = Frame::new(Credit::new(self.unit.id, self.unit.team), path, self.now());
        (frame.target, frame.viewpoint) = (target.map(|it| it.id), self.viewpoint);
        let rng = Stream::new(path.rng());
        read(&Scope::of(&frame, &rng))
    }

    fn value_of(&self, formula: &Option<Formula>, target: Option<&Unit>) -> Option<f64> {
        self.value(formula.as_ref()?, target)
    }

    /// A missing condition holds, and one that cannot be known does not.
    fn holds(&self, condition: &Option<Formula>, target: Option<&Unit>) -> bool {
        condition.is_none() || self.value_of(condition, target).is_some_and(|it| it != 0.0)
    }

    fn feet(&self, unit: &Unit) -> Vec3 {
        self.read.capsule(unit, self.viewpoint).feet
    }

    fn centre(&self, unit: &Unit) -> Vec3 {
        self.read.capsule(unit, self.viewpoint).centre()
    }

    fn muzzle(&self) -> Vec3 {
        self.unit.muzzle_at(self.read.rules, self.unit.position)
    }

    /// Metres over the ground to a unit's axis.
    fn distance_to(&self, unit: &Unit) -> f32 {
        (self.feet(unit) - self.unit.position).flat().length()
    }
}
