//! A unit's abilities: which it knows, and when each is ready.

use super::cast::{PlayerView, Press};
use super::cooldown::AbilitySlot;
use super::effect::Effect;
use super::time::Time;
use super::unit::Unit;
use crate::rules::Rules;
use crate::rules::table::{AbilityId, GroupId};

impl Unit {
    /// Whether it has the ability, from its definition, the host or an effect.
    pub fn knows(&self, rules: &Rules, ability: AbilityId) -> bool {
        let innate = || rules.units[self.unit_type].abilities.contains(&ability);
        let lends = |effect: &Effect| rules.effects[effect.effect_type].grants.contains(&ability);
        let learnt = self.slot(ability).and_then(|slot| slot.learnt);
        learnt.unwrap_or_else(innate) || self.effects.iter().any(lends)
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

    /// Stretches what is left of every cooldown, after a change of `cooldown_speed`.
    pub fn rescale_cooldowns(&mut self, now: Time, factor: f64) {
        for slot in &mut self.slots {
            if slot.at(now).spent > 0 {
                *slot = slot.at(now);
                slot.refill_at = now + (slot.refill_at - now).scaled(factor);
                slot.period = slot.period.scaled(factor);
            }
        }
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
        let start = press.since.max(self.free_at).max(ready);
        let buffered = press.waiting && start <= Time::of_tick(press.stamp) + buffer;
        let repeats = rules.abilities[press.ability].repeat && start < press.released;
        (buffered || repeats).then_some(start)
    }
}
