//! An ability's figures for one caster: its keys, after that unit's modifiers and at its speeds.
//!
//! Each takes a frame from [`cast_frame`](ReadCx::cast_frame).

use super::context::ReadCx;
use super::scope::Scope;
use super::stats::Modified;
use crate::event::Stream;
use crate::rules::defs::{AbilityKey, LaneDef};
use crate::rules::formula::Formula;
use crate::rules::table::{AbilityId, GroupId, ResourceId, StatId};
use crate::state::frame::Frame;
use crate::state::time::Time;
use crate::state::unit::Unit;

/// The range of an ability that has none, for modifiers to act on.
const ANY_RANGE: f64 = 1e12;

impl ReadCx<'_> {
    /// `None` is any distance.
    pub fn range(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Option<f64> {
        let range = self.rules.abilities[ability].range.as_ref();
        let written = range.map_or(ANY_RANGE, |range| self.of_cast(range, frame));
        let metres = self.modified(unit, ability, AbilityKey::Range, written, frame);
        (range.is_some() || metres < ANY_RANGE.sqrt()).then_some(metres)
    }

    pub fn cast_time(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Time {
        let written = self.of_cast(&self.rules.abilities[ability].cast_time, frame);
        let seconds = self.modified(unit, ability, AbilityKey::CastTime, written, frame);
        self.at_speed(unit, self.lane_of(ability).cast_speed(), seconds)
    }

    /// The time to full charge, for an ability that is charged.
    pub fn charge_up(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Option<Time> {
        let seconds = self.of_cast(self.rules.abilities[ability].charge_up.as_ref()?, frame);
        Some(
            self.at_speed(unit, self.lane_of(ability).cast_speed(), seconds)
                .max(Time(1)),
        )
    }

    pub fn cooldown(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> Time {
        let written = self.of_cast(&self.rules.abilities[ability].cooldown, frame);
        let seconds = self.modified(unit, ability, AbilityKey::Cooldown, written, frame);
        self.at_speed(unit, self.lane_of(ability).cooldown_speed(), seconds)
    }

    pub fn group_cooldown(
        &self,
        unit: &Unit,
        ability: AbilityId,
        frame: &Frame,
    ) -> Option<(GroupId, Time)> {
        let (group, cooldown) = self.rules.abilities[ability].group.as_ref()?;
        Some((
            *group,
            self.at_speed(unit, StatId::COOLDOWN_SPEED, self.of_cast(cooldown, frame)),
        ))
    }

    /// The most charges that the ability can store, which is at least 1.
    pub fn max_charges(&self, unit: &Unit, ability: AbilityId, frame: &Frame) -> u32 {
        let written = self.of_cast(&self.rules.abilities[ability].charges, frame);
        (self.modified(unit, ability, AbilityKey::Charges, written, frame) + 0.5).max(1.0) as u32
    }

    /// One entry of the ability's `cost`.
    pub fn cost(
        &self,
        unit: &Unit,
        ability: AbilityId,
        (resource, cost): &(ResourceId, Formula),
        frame: &Frame,
    ) -> (ResourceId, f64) {
        let (key, written) = (AbilityKey::Cost(Some(*resource)), self.of_cast(cost, frame));
        (
            *resource,
            self.modified(unit, ability, key, written, frame).max(0.0),
        )
    }

    /// One of an ability's own formulas. Its dice start afresh, so it gives the same value each
    /// time that it is asked.
    pub fn of_cast(&self, formula: &Formula, frame: &Frame) -> f64 {
        if let Formula::Const(value) = formula {
            return *value;
        }
        let rng = Stream::new(frame.path.rng());
        self.eval(formula, &Scope::of(frame, &rng)).unwrap_or(0.0)
    }

    fn lane_of(&self, ability: AbilityId) -> &LaneDef {
        &self.rules.lanes[self.rules.abilities[ability].lane]
    }

    fn at_speed(&self, unit: &Unit, speed: StatId, seconds: f64) -> Time {
        self.config.rate.span(seconds / unit.speed(speed))
    }

    #[inline]
    fn modified(
        &self,
        unit: &Unit,
        ability: AbilityId,
        key: AbilityKey,
        written: f64,
        frame: &Frame,
    ) -> f64 {
        if !unit.status.modifies_abilities {
            return written;
        }
        let is_key =
            |it| it == key || matches!((it, key), (AbilityKey::Cost(None), AbilityKey::Cost(_)));
        let (mut value, rng) = (Modified::new(written), Stream::new(frame.path.rng()));
        for effect in unit.acting_effects() {
            for modifier in &self.rules.effects[effect.effect_type].ability_modifiers {
                if is_key(modifier.key) && modifier.abilities.matches(self.rules, ability) {
                    value.apply(
                        *self,
                        effect,
                        modifier.operation,
                        &modifier.value,
                        &Scope::of(frame, &rng),
                    );
                }
            }
        }
        value.total()
    }
}
