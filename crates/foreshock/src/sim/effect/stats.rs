//! Keeps a unit's stats and status in step with its base values and effects. They are always
//! recomputed and never adjusted, so they cannot drift.

use smallvec::SmallVec;

use crate::limits::{LANES_MAX, Limit, RESOURCE_MAX};
use crate::rules::Rules;
use crate::rules::defs::{EffectDef, LaneDef, Visible};
use crate::rules::formula::Formula;
use crate::rules::table::{Definition, LaneId, TagId};
use crate::sim::cx::Cx;
use crate::state::State;
use crate::state::frame::Frame;
use crate::state::settings::Config;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl State {
    /// Works out everything that is derived, for a unit that was made or written outside a step.
    pub fn derive(&mut self, rules: &Rules, config: &Config, unit_index: UnitIndex) {
        self.units.summarise(rules, unit_index);
        self.recompute_stats(rules, config, unit_index);
    }

    /// A resource that is above its new maximum is cut down to it.
    fn recompute_stats(&mut self, rules: &Rules, config: &Config, unit_index: UnitIndex) {
        let is_copy = self.units[unit_index].access != Visible::Owner;
        for stat in &rules.stat_order {
            // A client lacks the inputs of the other stats. It is sent their final values, or nothing.
            if is_copy && !rules.disclosure.stat(*stat).predicted {
                continue;
            }
            let value = self.stat_value(rules, config, unit_index, *stat);
            let unit = &mut self.units[unit_index];
            unit.stats[stat.index()] = value;
            if let Some(resource) = rules.stats[*stat].caps {
                let pool = &mut unit.pools[resource.index()];
                pool.value = pool.value.min(config.rate.quantity(value.max(0.0)));
            }
        }
    }
}

impl Cx<'_> {
    /// Evaluates a formula whose only unit is `self`.
    pub(in crate::sim) fn eval_on(&self, unit_index: UnitIndex, formula: &Formula) -> f64 {
        self.state
            .eval_on(self.rules, self.config, unit_index, formula)
    }

    /// Brings a unit up to date after an effect of this definition came, went or changed.
    pub(super) fn effects_changed(
        &mut self,
        unit_index: UnitIndex,
        def: &EffectDef,
        parent: &Frame,
    ) {
        let (rules, was) = (self.rules, self.unit(unit_index).status);
        self.state.units.summarise(rules, unit_index);
        if !def.modifiers.is_empty() || def.group.is_some() || rules.stats_read_effects {
            self.update_stats(unit_index);
        }
        let unit = self.unit_mut(unit_index);
        let status = unit.status;
        // A press that was made during a block must not start its cast from back then.
        if (was.cannot_cast && !status.cannot_cast) || (was.compelled && !status.compelled) {
            unit.free_at = unit.free_at.max(parent.time);
        }
        // The same goes for a block of some abilities. It counts from a tick earlier, so that the
        // abilities that it did not block keep their rhythm.
        let blocks_some = |tag: &TagId| !rules.tags[*tag].blocks_tags.is_empty();
        if was.cannot_cast_some && def.tags.iter().any(blocks_some) {
            unit.free_at = unit.free_at.max(parent.time - Time::TICK);
        }
        if status != was || rules.regen_varies() {
            self.wake(unit_index);
        }
        self.interrupt_where(unit_index, parent, |unit, cast| {
            unit.is_blocked(rules, cast.ability)
        });
    }

    /// Recomputes the unit's stats. A change of a stat that timers run at stretches those that are
    /// running.
    pub(in crate::sim) fn update_stats(&mut self, unit_index: UnitIndex) {
        let (rules, now) = (self.rules, self.now());
        let speeds = |unit: &Unit, lane: &LaneDef| {
            [lane.cast_speed(), lane.cooldown_speed()].map(|it| unit.speed(it))
        };
        let lanes = rules.lanes.defs.iter();
        let before: SmallVec<[_; LANES_MAX + 1]> =
            lanes.map(|it| speeds(self.unit(unit_index), it)).collect();
        self.state.recompute_stats(rules, self.config, unit_index);
        self.check_maximums(unit_index);
        let unit = self.unit_mut(unit_index);
        for ((lane, def), was) in rules.lanes.iter().zip(before) {
            let [cast, cooldown] = speeds(unit, def);
            if let Some(under_way) = unit.lane_mut(lane).cast.as_mut().filter(|_| cast != was[0]) {
                under_way.rescale(now, was[0] / cast);
            }
            if cooldown != was[1] {
                unit.rescale_cooldowns(rules, lane, now, was[1] / cooldown);
                if lane == LaneId::MAIN {
                    unit.rescale_groups(now, was[1] / cooldown);
                }
            }
        }
        self.wake(unit_index);
    }

    /// Reports a resource whose maximum is more than can be stored.
    pub(in crate::sim) fn check_maximums(&mut self, unit_index: UnitIndex) {
        let (unit, mut resources) = (self.unit(unit_index), self.rules.resources.defs.iter());
        if resources.any(|def| unit.stat(def.max) > RESOURCE_MAX) {
            self.report_limit(Limit::Resource, unit.id);
        }
    }
}
