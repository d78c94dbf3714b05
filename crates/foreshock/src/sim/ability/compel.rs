//! Taunts, fears and charms.
//!
//! For the length of each tick, a compelled unit has an input that its effect makes. Its own is put
//! back afterwards, so that it carries on when the effect ends, and so that a client and the server
//! agree on it meanwhile.

use super::scratch::Compelled;
use crate::rules::defs::{Compel, Walk};
use crate::rules::place::unpack;
use crate::rules::table::AbilityId;
use crate::sim::cx::Cx;
use crate::space::{Capsule, Vec3};
use crate::state::cast::Press;
use crate::state::effect::Effect;
use crate::state::ids::{Path, UnitId};
use crate::state::input::Input;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// A unit walks to this share of its ability's reach, so that a small step does not escape it.
const REACH_SHARE: f32 = 0.8;

impl Cx<'_> {
    /// Replaces the input of a unit that an effect compels.
    pub(in crate::sim) fn compel(&mut self, unit_index: UnitIndex) {
        let (unit, now) = (self.unit(unit_index), self.now());
        let Some((effect, compel)) = unit.compulsion(self.rules) else {
            return;
        };
        let (own_input, goal) = (unit.control.input, self.goal(unit, effect, compel));
        let ability = unit.compelled_ability(self.rules, compel);
        let mut input = Input {
            target: goal.and_then(|it| it.1),
            aim: goal.map(|it| it.0.centre()),
            ..if compel.walk.is_some() {
                Input::default()
            } else {
                own_input
            }
        };
        if let (Some(walk), Some((body, _))) = (compel.walk, goal) {
            let direction = self.walk(unit, walk, &body, ability);
            input.movement = [direction.x, direction.z];
            if walk == Walk::Away && ability.is_none() {
                input.aim = Some(unit.muzzle_at(self.rules, unit.position) + direction);
            }
        }
        let target_life = self.read().life_to_keep(input.target, false);
        let compelled = Compelled {
            unit_index,
            own_input,
            pressed: ability,
        };
        self.scratch.ability.compelled.push(compelled);

        let stamp = self.state.tick;
        let unit = self.unit_mut(unit_index);
        unit.control.input = input;
        unit.presses.retain(|it| Some(it.ability) != ability);
        let Some(ability) = ability.filter(|_| goal.is_some()) else {
            return;
        };
        // The button is down until the next tick, or until the charge is full.
        let released = now + Time::TICK;
        for cast in unit.casts_mut().filter(|it| it.ability == ability) {
            let is_charging = !cast.channelling && cast.charge_up > Time::ZERO;
            cast.released = if is_charging {
                cast.started + cast.charge_up
            } else {
                released
            };
        }
        unit.presses.push(Press {
            ability,
            stamp,
            shot: 0,
            waiting: true,
            since: now - Time::TICK + Time(1),
            released,
            target: input.target,
            target_life,
            view: None,
        });
    }

    /// Gives compelled units their own inputs back.
    pub(in crate::sim) fn release_compelled(&mut self) {
        for compelled in self.scratch.ability.compelled.drain(..) {
            let unit = &mut self.state.units[compelled.unit_index];
            unit.control.input = compelled.own_input;
            unit.presses
                .retain(|it| Some(it.ability) != compelled.pressed);
        }
    }

    /// The body of the applier as the bearer sees it, or the effect's `place` as a body of no size.
    /// `None` if the applier is dead or out of sight.
    fn goal(
        &self,
        unit: &Unit,
        effect: &Effect,
        compel: &Compel,
    ) -> Option<(Capsule, Option<UnitId>)> {
        if let Some(name) = compel.place {
            let feet = unpack(effect.captured(&self.rules.effects[effect.effect_type], name))?;
            return Some((
                Capsule {
                    feet,
                    radius: 0.0,
                    height: 0.0,
                },
                None,
            ));
        }
        let applier = self.unit(self.living(effect.credit.source)?);
        let body = self
            .read()
            .capsule(applier, unit.viewpoint(self.state.tick));
        let is_seen = self.read().sees(unit, applier);
        is_seen.then_some((body, Some(applier.id)))
    }

    /// The way to walk, or zero once the unit is near enough.
    fn walk(&self, unit: &Unit, walk: Walk, goal: &Capsule, ability: Option<AbilityId>) -> Vec3 {
        let (read, way) = (self.read(), (goal.feet - unit.position).flat());
        if walk == Walk::Away {
            return -way.normalized().unwrap_or(unit.facing);
        }
        let reach = ability.and_then(|id| {
            let view = unit.player_view(self.state.tick);
            let frame = read.cast_frame(unit, id, None, view, Path::default(), self.now());
            let range = read.range(unit, id, &frame).map(|it| it as f32);
            range.or(self.rules.abilities[id].reach)
        });
        let near = reach.map_or(self.rules.units[unit.unit_type].radius, |it| {
            it * REACH_SHARE
        });
        let direction = way
            .normalized()
            .filter(|_| way.length() - goal.radius > near);
        direction.unwrap_or(Vec3::ZERO)
    }
}
