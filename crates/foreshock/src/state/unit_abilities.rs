//! A unit's abilities: which it knows, and when each is ready.

use super::cast::{Cast, Lane, PlayerView, Press};
use super::cooldown::AbilitySlot;
use super::effect::Effect;
use super::time::Time;
use super::unit::Unit;
use crate::rules::Rules;
use crate::rules::defs::Compel;
use crate::rules::table::{AbilityId, Definition, GroupId, LaneId};

impl Unit {
    /// Whether it has the ability, from its definition, the host or an effect.
    pub fn knows(&self, rules: &Rules, ability: AbilityId) -> bool {
        let innate = || rules.units[self.unit_type].abilities.contains(&ability);
        let learnt = self.slot(ability).and_then(|slot| slot.learnt);
        learnt.unwrap_or_else(innate) || self.granted(rules).any(|it| it == ability)
    }

    /// The abilities that its effects lend it.
    fn granted<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = AbilityId> + Clone + 'a {
        self.acting_effects().flat_map(move |effect| {
            let def = &rules.effects[effect.effect_type];
            let stored = def
                .stored_grants
                .iter()
                .map(|name| effect.captured(def, *name));
            let stored = stored.filter_map(|value| AbilityId::from_value(value, rules));
            def.grants.iter().copied().chain(stored)
        })
    }

    /// Each ability that it has, once: its definition's, then those learnt, then those lent.
    pub fn abilities<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = AbilityId> + 'a {
        let learnt = self.slots.iter().filter(|it| it.learnt == Some(true));
        let innate = rules.units[self.unit_type].abilities.iter().copied();
        let all = innate
            .chain(learnt.map(|it| it.ability))
            .chain(self.granted(rules));
        let earlier = all.clone();
        let is_listed = move |(index, id): &(usize, AbilityId)| {
            self.knows(rules, *id) && !earlier.clone().take(*index).any(|it| it == *id)
        };
        all.enumerate().filter(is_listed).map(|(_, id)| id)
    }

    pub fn lane(&self, lane: LaneId) -> &Lane {
        &self.lanes[lane.index()]
    }

    pub fn lane_mut(&mut self, lane: LaneId) -> &mut Lane {
        &mut self.lanes[lane.index()]
    }

    /// The casts and channels under way, the main lane's first.
    pub fn casts(&self) -> impl Iterator<Item = &Cast> {
        self.lanes.iter().filter_map(|lane| lane.cast.as_ref())
    }

    pub fn casts_mut(&mut self) -> impl Iterator<Item = &mut Cast> {
        self.lanes.iter_mut().filter_map(|lane| lane.cast.as_mut())
    }

    pub fn is_casting(&self) -> bool {
        self.casts().next().is_some()
    }

    /// The newest effect that compels it.
    pub fn compulsion<'a>(&'a self, rules: &'a Rules) -> Option<(&'a Effect, &'a Compel)> {
        let compel = |it: &'a Effect| Some((it, rules.effects[it.effect_type].compel.as_ref()?));
        self.acting_effects().rev().find_map(compel)
    }

    /// The ability that a compulsion has it cast, if it has one that fits.
    pub fn compelled_ability(&self, rules: &Rules, compel: &Compel) -> Option<AbilityId> {
        let filter = compel.cast?;
        self.abilities(rules).find(|id| filter.matches(rules, *id))
    }

    pub fn slot(&self, ability: AbilityId) -> Option<&AbilitySlot> {
        self.slots.iter().find(|slot| slot.ability == ability)
    }

    pub fn slot_mut(&mut self, ability: AbilityId) -> &mut AbilitySlot {
        let found = self.slots.iter().position(|slot| slot.ability == ability);
        let index = found.unwrap_or_else(|| {
            self.slots.push(AbilitySlot {
                ability,
                learnt: None,
                casts: 0,
                charges: 1,
                spent: 0,
                refill_at: Time::ZERO,
                period: Time::ZERO,
            });
            self.slots.len() - 1
        });
        &mut self.slots[index]
    }

    /// When the ability next has a charge and its group is free. That is in the past if it is ready.
    pub fn ready_at(&self, rules: &Rules, ability: AbilityId) -> Time {
        let empty = self.slot(ability).filter(|slot| slot.spent >= slot.charges);
        let group = rules.abilities[ability].group.as_ref();
        let group = group.and_then(|(id, _)| self.groups.iter().find(|it| it.0 == *id));
        let own = empty.map_or(Time::ZERO, |slot| slot.refill_at);
        own.max(group.map_or(Time::ZERO, |it| it.1))
    }

    pub fn start_group(&mut self, group: GroupId, until: Time) {
        match self.groups.iter_mut().find(|it| it.0 == group) {
            Some(held) => held.1 = until,
            None => self.groups.push((group, until)),
        }
    }

    /// Takes `by` off the wait for spent charges, one after another.
    pub fn reduce_cooldown(&mut self, ability: AbilityId, by: Time, now: Time) {
        let Some(slot) = self.slots.iter_mut().find(|slot| slot.ability == ability) else {
            return;
        };
        *slot = slot.at(now);
        if slot.spent > 0 {
            slot.refill_at = slot.refill_at - by;
            *slot = slot.at(now);
            // A held press must not count its next shot from before the reset.
            self.body.free_at = self.body.free_at.max(now);
        }
    }

    /// Stretches what is left of the cooldowns in one lane, after a change of its speed.
    pub fn rescale_cooldowns(&mut self, rules: &Rules, lane: LaneId, now: Time, factor: f64) {
        for slot in &mut self.slots {
            if rules.abilities[slot.ability].lane == lane && slot.at(now).spent > 0 {
                *slot = slot.at(now);
                slot.refill_at = now + (slot.refill_at - now).scaled(factor);
                slot.period = slot.period.scaled(factor);
            }
        }
    }

    /// The same for groups, which always run at `cooldown_speed`.
    pub fn rescale_groups(&mut self, now: Time, factor: f64) {
        for (_, ready) in self.groups.iter_mut().filter(|it| it.1 > now) {
            *ready = now + (*ready - now).scaled(factor);
        }
    }

    /// What it aims at and sees on `tick`, by its newest input.
    pub fn player_view(&self, tick: u64) -> PlayerView {
        PlayerView {
            aim: self.control.input.aim,
            viewpoint: self.viewpoint(tick),
        }
    }

    /// The earliest moment that the press could start a cast at, if it still can.
    pub fn next_start(&self, rules: &Rules, press: &Press, buffer: Time) -> Option<Time> {
        let ready = self.ready_at(rules, press.ability);
        let lane = self.lane(rules.abilities[press.ability].lane);
        let start = press.since.max(self.free_at).max(lane.free_at).max(ready);
        let buffered = press.waiting && start <= Time::of_tick(press.stamp) + buffer;
        let repeats = rules.abilities[press.ability].repeat && start < press.released;
        (buffered || repeats).then_some(start)
    }
}
