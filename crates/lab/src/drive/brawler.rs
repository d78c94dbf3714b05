//! A bot that fights with any set of abilities.

use std::time::Duration;

use foreshock::rng::DeterministicRng;
use foreshock::{
    AbilityId, AbilityView, Aim, Controls, Input, Refusal, Relation, UnitId, UnitView, View,
};

use super::crowd::Crowd;
use super::steer::{self, Flat, flat};
use super::wander::Wander;
use crate::time;

/// The rings in which it looks for an enemy in a crowd.
const SEARCH_RADII: [f32; 3] = [12.0, 48.0, 192.0];
/// The distance that it keeps if all its attacks reach further.
const STANDOFF: f32 = 5.0;
/// How far it looks for an ally to help with an ability that has no range.
const HELP_RANGE: f32 = 15.0;
/// How long it keeps up a channel that has no end of its own.
const HOLD_MAX: Duration = Duration::from_secs(5);

/// What the bot sees on one tick.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub view: &'a View<'a>,
    pub crowd: &'a Crowd,
    pub me: &'a UnitView<'a>,
    pub tick: u64,
}

/// It aims on every tick, and decides about ten times a second.
#[derive(Clone, Debug)]
pub struct Brawler {
    wander: Wander,
    rate: u32,
    enemy: Option<UnitId>,
    action: Option<Action>,
    /// The index in its abilities at which it next starts to look for one to use.
    cursor: usize,
    /// Which way it circles: 1 or -1.
    side: f32,
    last_position: Flat,
    decide_at: u64,
    search_at: u64,
    switch_side_at: u64,
    /// It wanders until then, having found itself stuck.
    stuck_until: u64,
}

/// The ability that it last pressed.
#[derive(Clone, Copy, Debug)]
struct Action {
    ability: AbilityId,
    /// The target of that ability, if it is not the enemy.
    ally: Option<UnitId>,
    at_ground: bool,
    repeats: bool,
    stands_still: bool,
    release_at: u64,
}

impl Brawler {
    pub fn new(rng: DeterministicRng, rate: u32) -> Self {
        Self {
            wander: Wander::new(rng, rate),
            rate,
            enemy: None,
            action: None,
            cursor: 0,
            side: 1.0,
            last_position: [f32::MAX; 2],
            decide_at: 0,
            search_at: 0,
            switch_side_at: 0,
            stuck_until: 0,
        }
    }

    pub fn drive(&mut self, situation: Situation, controls: &mut Controls) {
        let Situation { view, tick, .. } = situation;
        if tick >= self.decide_at {
            self.decide_at = tick + self.wander.pause(0.07, 0.15);
            self.decide(situation, controls);
        }
        controls.movement = steer::on_the_level(view, situation.me, controls.movement);
        let ally = self.action.and_then(|action| action.ally);
        if let Some(unit) = ally.or(self.enemy).and_then(|unit| view.unit(unit)) {
            let at_ground = self.action.is_some_and(|action| action.at_ground);
            controls.target = Some(unit.id());
            controls.aim = Some(if at_ground {
                unit.position()
            } else {
                unit.centre()
            });
        }
    }

    fn decide(&mut self, situation: Situation, controls: &mut Controls) {
        let Situation { view, me, tick, .. } = situation;
        if !me.is_alive() {
            (self.enemy, self.action, *controls) = (None, None, Controls::default());
            return;
        }
        let enemy = self.choose_enemy(situation);
        let busy = self.action.is_some_and(|action| {
            !action.repeats && (tick < action.release_at || me.cast().is_some())
        });
        if self
            .action
            .is_some_and(|action| !action.repeats && tick >= action.release_at)
        {
            controls.release_all();
        }
        if !busy {
            self.act(situation, enemy.as_ref(), controls);
        }
        let walking = controls.movement != [0.0; 2];
        controls.movement = match enemy {
            _ if self.action.is_some_and(|action| action.stands_still) => [0.0; 2],
            Some(enemy) if tick >= self.stuck_until => self.approach(situation, &enemy, walking),
            _ => self.wander.heading(view, me, tick),
        };
    }

    fn choose_enemy<'a>(&mut self, situation: Situation<'a>) -> Option<UnitView<'a>> {
        let Situation {
            view,
            crowd,
            me,
            tick,
        } = situation;
        let fair = |unit: &UnitView| {
            unit.is_alive() && me.relation(unit) == Relation::Enemies && !unit.is_hidden()
        };
        let current = self.enemy.and_then(|unit| view.unit(unit)).filter(fair);
        if tick < self.search_at && current.is_some() == self.enemy.is_some() {
            return current;
        }
        let here = flat(me.position());
        let gap = |unit: &UnitView| steer::distance(here, flat(unit.position()));
        let radii: &[f32] = if crowd.is_sorted() {
            &SEARCH_RADII
        } else {
            &[f32::MAX]
        };
        let nearest =
            (radii.iter()).find_map(|&radius| crowd.lowest(view, (here, radius), fair, gap));
        self.enemy = nearest.as_ref().map(UnitView::id);
        self.search_at = tick + self.wander.pause(0.4, 0.8);
        nearest
    }

    /// Takes its abilities in turn, and presses the first that is ready and has a use.
    fn act(&mut self, situation: Situation, enemy: Option<&UnitView>, controls: &mut Controls) {
        let Situation { view, me, tick, .. } = situation;
        let enemy = enemy.filter(|enemy| view.line_of_sight(me.muzzle(), enemy.centre()));
        let held = (self.action.take()).filter(|action| action.repeats && enemy.is_some());
        let abilities = || me.abilities().enumerate();
        let turn = abilities()
            .skip(self.cursor)
            .chain(abilities().take(self.cursor));
        let chosen = turn
            .filter(|&(_, ability)| held.is_none_or(|held| held.ability != ability))
            .find_map(|(index, ability)| Some((index, self.plan(situation, enemy, ability)?)));
        self.action = chosen.map(|(_, action)| action).or(held);
        if chosen.is_some() || held.is_none() {
            controls.release_all();
        }
        if let Some((index, action)) = chosen {
            self.cursor = index + 1;
            match action.repeats || action.release_at > tick {
                true => controls.press(action.ability),
                false => controls.tap(action.ability),
            }
        }
    }

    fn plan(
        &self,
        situation: Situation,
        enemy: Option<&UnitView>,
        ability: AbilityId,
    ) -> Option<Action> {
        let Situation {
            view,
            crowd,
            me,
            tick,
        } = situation;
        let here = flat(me.position());
        let info = me.ability(ability).filter(|info| info.charges > 0)?;
        let range = info.reach.unwrap_or(f32::INFINITY);
        let ally = if !info.targets_enemies && info.aim != Aim::Caster {
            let friend = |unit: &UnitView| unit.is_alive() && me.relation(unit) == Relation::Allies;
            let share = |unit: &UnitView| (unit.health() / unit.max_health()) as f32;
            let weakest = crowd.lowest(view, (here, range.min(HELP_RANGE)), friend, share)?;
            (enemy.is_some() || share(&weakest) < 1.0).then_some(())?;
            Some(weakest)
        } else {
            let enemy = enemy?;
            let gap = steer::distance(here, flat(enemy.position()));
            (gap - enemy.radius() <= range).then_some(None)?
        };
        let subject = ally.as_ref().or(enemy)?;
        let mut input = Input::default();
        (input.target, input.aim) = (Some(subject.id()), Some(subject.centre()));
        me.can_cast(ability, &input).ok()?;
        input.movement = [1.0, 0.0];
        let hold_time = info.hold_time.unwrap_or_default().min(HOLD_MAX);
        Some(Action {
            ability,
            ally: ally.as_ref().map(UnitView::id),
            at_ground: info.aim == Aim::Point,
            repeats: info.repeats && ally.is_none(),
            stands_still: me.can_cast(ability, &input) == Err(Refusal::Moving),
            release_at: tick + time::ticks(hold_time, self.rate),
        })
    }

    fn approach(&mut self, situation: Situation, enemy: &UnitView, walking: bool) -> Flat {
        let Situation { view, me, tick, .. } = situation;
        let (here, goal) = (flat(me.position()), flat(enemy.position()));
        let moved = steer::distance(here, std::mem::replace(&mut self.last_position, here));
        if let Some(way) = steer::detour(view, me, goal) {
            if walking && (moved < 0.05 || !steer::is_open(view, me, way.map(|axis| axis / 2.0))) {
                self.stuck_until = tick + self.wander.pause(0.3, 1.5);
            }
            return way;
        }
        if walking && moved < 0.05 && view.level().is_some() {
            self.stuck_until = tick + self.wander.pause(0.3, 1.5);
        }
        let attacks = me.abilities().filter_map(|ability| me.ability(ability));
        let reach = |info: AbilityView| info.reach.filter(|_| info.targets_enemies);
        let standoff =
            (attacks.filter_map(reach)).fold(STANDOFF, |near, range| near.min(0.7 * range));
        let forward = ((steer::distance(here, goal) - standoff) / 2.0).clamp(-0.5, 2.0);
        let [x, z] = steer::toward(here, goal);
        let way =
            |side: f32| steer::toward([0.0; 2], [x * forward - z * side, z * forward + x * side]);
        if tick >= self.switch_side_at || !steer::is_open(view, me, way(self.side)) {
            self.switch_side_at = tick + self.wander.pause(0.6, 2.0);
            self.side = -self.side;
        }
        way(self.side)
    }
}
