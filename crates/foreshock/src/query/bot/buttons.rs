//! What a bot presses and holds.

use smallvec::SmallVec;

use super::{Bot, Search};
use crate::rules::bot::Priority;
use crate::rules::defs::{AbilityDef, Aim};
use crate::rules::step::Who;
use crate::rules::table::{AbilityId, LaneId};
use crate::state::cast::{Cast, PlayerView, Press};
use crate::state::frame::Frame;
use crate::state::ids::{Path, UnitId};
use crate::state::input::Held;
use crate::state::time::Time;
use crate::state::unit::Unit;

/// A line of the list, with the unit that it is for. Only an ability aimed at its caster can do
/// without one.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    pub line: &'a Priority,
    pub target: Option<&'a Unit>,
}

#[derive(Default)]
pub(super) struct Buttons<'a> {
    pub press: Option<AbilityId>,
    pub held: Held,
    /// What the input's one aim and target are for.
    pub aimed: Option<Choice<'a>>,
    /// Whether walking would cancel a cast.
    pub stands_still: bool,
}

impl AbilityDef {
    /// Whether letting go of its button ends it or fires it.
    fn is_sustained(&self) -> bool {
        self.charge_up.is_some() || self.channel.is_some()
    }

    fn needs_stillness(&self) -> bool {
        self.is_cancelled_by([1.0, 0.0])
    }
}

impl<'a> Bot<'a> {
    pub(super) fn buttons(&self, enemy: Option<&'a Unit>, search: &mut Search<'_>) -> Buttons<'a> {
        let (rules, unit) = (self.read.rules, self.unit);
        let mut buttons = Buttons::default();
        let is_queued = |press: &&Press| press.waiting && press.stamp + 1 == self.tick;
        let mut taken: SmallVec<[LaneId; 4]> = SmallVec::new();
        for press in unit.presses.iter().filter(is_queued) {
            taken.push(rules.abilities[press.ability].lane);
            let choice = self.resume(press.ability, press.target, enemy);
            buttons.go_on(&rules.abilities[press.ability], choice, true);
        }
        for cast in unit.casts() {
            let choice = self.resume(cast.ability, cast.target, enemy);
            let holds = choice.is_some_and(|choice| self.keeps_holding(cast, choice));
            buttons.go_on(&rules.abilities[cast.ability], choice, holds);
        }

        let mut repeats: SmallVec<[Choice<'a>; 4]> = SmallVec::new();
        for line in &self.def.priority {
            let def = &rules.abilities[line.ability];
            let is_repeat = def.repeat && !def.is_sustained();
            // A press that comes a tick early waits in the input buffer, and so loses no time.
            let is_ready = unit.ready_at(rules, line.ability) < self.now() + Time::TICK;
            if taken.contains(&def.lane) || !(is_ready || is_repeat) {
                continue;
            }
            let Some(choice) = self.consider(line, enemy, search) else {
                continue;
            };
            repeats.extend(is_repeat.then_some(choice));
            // A line that waits for a cast to end still keeps lower ones out of its lane.
            taken.extend(is_ready.then_some(def.lane));
            // An input has one press, so that of another lane waits for the next tick.
            let is_free = is_repeat || buttons.press.is_none();
            if is_ready && unit.lane(def.lane).cast.is_none() && is_free {
                if !is_repeat {
                    (buttons.press, buttons.aimed) = (Some(line.ability), Some(choice));
                }
                buttons.go_on(def, Some(choice), true);
            }
        }
        // Where repeats differ in their targets, the one that is due first gets the aim.
        repeats.sort_by_key(|it| unit.ready_at(rules, it.line.ability).max(self.now()));
        for choice in repeats {
            let aimed = *buttons.aimed.get_or_insert(choice);
            if aimed.target.map(|it| it.id) == choice.target.map(|it| it.id) {
                buttons.held.insert(choice.line.ability);
            }
        }
        buttons
    }

    /// The line and target of a press that it has made already.
    fn resume(
        &self,
        ability: AbilityId,
        locked: Option<UnitId>,
        enemy: Option<&'a Unit>,
    ) -> Option<Choice<'a>> {
        let last = locked.or(self.unit.control.input.target);
        let last = last.and_then(|id| self.read.state.units.get(id));
        let last = last.filter(|unit| self.notices(unit, Who::All, f32::INFINITY));
        let lines = self.def.priority.iter();
        let mut choices = lines.filter(|line| line.ability == ability).map(|line| {
            let target = line.own_target.as_ref().map_or(enemy, |_| last);
            Choice { line, target }
        });
        let first = choices.clone().next();
        (choices.find(|it| self.holds(&it.line.condition, it.target))).or(first)
    }

    fn keeps_holding(&self, cast: &Cast, Choice { line, target }: Choice<'_>) -> bool {
        let def = &self.read.rules.abilities[cast.ability];
        let lasts = |span| self.now() < cast.started + span;
        let hold = self.value_of(&line.hold, target);
        let hold = hold.map(|seconds| self.read.config.rate.span(seconds));
        match &def.channel {
            _ if def.charge_up.is_some() => lasts(hold.unwrap_or(cast.charge_up)),
            None => false,
            Some(_) if !cast.channelling => true,
            Some(_) if target.is_none() && def.aim != Aim::Caster => false,
            Some(channel) => hold.map_or_else(
                || channel.duration.is_some() || self.holds(&line.condition, target),
                lasts,
            ),
        }
    }

    /// Whom the line would be pressed for, if its cooldown and any cast under way allowed.
    fn consider(
        &self,
        line: &'a Priority,
        enemy: Option<&'a Unit>,
        search: &mut Search<'_>,
    ) -> Option<Choice<'a>> {
        self.read.check_able(self.unit, line.ability).ok()?;
        let Some((who, pick)) = &line.own_target else {
            let target = enemy;
            return self.suits(line, target).then_some(Choice { line, target });
        };
        let takes_the_dead = self.read.rules.abilities[line.ability].takes_the_dead;
        let fits =
            |unit: &Unit| (unit.is_alive() || takes_the_dead) && self.suits(line, Some(unit));
        let target = Some(self.choose(*who, pick, self.range(), fits, search)?);
        Some(Choice { line, target })
    }

    fn suits(&self, line: &Priority, target: Option<&Unit>) -> bool {
        let def = &self.read.rules.abilities[line.ability];
        let frame = self.cast_frame(line, target);
        let reach = self.reach(line, target, &frame);
        let reaches = target.map_or(def.aim == Aim::Caster && reach.is_none(), |target| {
            let radius = self.read.rules.units[target.unit_type].radius;
            reach.is_none_or(|reach| self.distance_to(target) - radius <= reach)
        });
        let needs_line = matches!(def.aim, Aim::Direction | Aim::Point);
        reaches
            && (self.holds(&line.condition, target) || self.is_in_burst(line, target))
            && (self.read.check_completion(self.unit, line.ability, &frame)).is_ok()
            && target.is_none_or(|target| !needs_line || self.has_line_to(target))
    }

    /// Whether it has held a `repeat` down for less than the line's `hold`.
    fn is_in_burst(&self, line: &Priority, target: Option<&Unit>) -> bool {
        let is_down = |it: &&Press| it.ability == line.ability && it.released == Time::NEVER;
        self.unit.presses.iter().find(is_down).is_some_and(|press| {
            let seconds = self.value_of(&line.hold, target).unwrap_or(0.0);
            self.now() < Time::of_tick(press.stamp) + self.read.config.rate.span(seconds)
        })
    }

    fn cast_frame(&self, line: &Priority, target: Option<&Unit>) -> Frame {
        let view = PlayerView {
            aim: target.map(|target| self.aim(line, target)),
            viewpoint: self.viewpoint,
        };
        let (target, path) = (target.map(|it| it.id), Path::default());
        (self.read).cast_frame(self.unit, line.ability, target, view, path, self.now())
    }

    /// How near a target's body must be for the line to be pressed.
    fn reach(&self, line: &Priority, target: Option<&Unit>, frame: &Frame) -> Option<f32> {
        let def = &self.read.rules.abilities[line.ability];
        let range = || self.read.range(self.unit, line.ability, frame);
        let range = self.value_of(&line.range, target).or_else(range);
        // The shapes of an ability that is aimed at a unit or a point may lie around that.
        let shapes = def
            .reach
            .filter(|_| matches!(def.aim, Aim::Direction | Aim::Caster));
        range.map(|metres| metres as f32).or(shapes)
    }

    /// The shortest reach of the lines that it has for the enemy that it fights.
    pub(super) fn shortest_reach(&self, enemy: &Unit) -> Option<f32> {
        let lines = self.def.priority.iter().filter(|line| {
            let helps = matches!(line.own_target, Some((Who::Allies, _)));
            !helps && self.unit.knows(self.read.rules, line.ability)
        });
        let reach = |line| self.reach(line, Some(enemy), &self.cast_frame(line, Some(enemy)));
        lines.filter_map(reach).reduce(f32::min)
    }
}

impl<'a> Buttons<'a> {
    /// Does what a cast needs in order to go on.
    fn go_on(&mut self, def: &AbilityDef, choice: Option<Choice<'a>>, holds: bool) {
        self.stands_still |= def.needs_stillness();
        // A cast at a unit has locked its target, which leaves the aim to other lanes.
        if matches!(def.aim, Aim::Direction | Aim::Point) {
            self.aimed = self.aimed.or(choice);
        }
        if let Some(choice) = choice.filter(|_| holds && def.is_sustained()) {
            self.held.insert(choice.line.ability);
        }
    }
}
