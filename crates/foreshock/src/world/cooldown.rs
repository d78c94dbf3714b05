//! Cooldowns, charges and groups.

use super::time::Time;
use super::unit::Unit;
use crate::rules::Rules;
use crate::rules::table::{AbilityId, GroupId};

/// What a unit remembers of one ability. Charges are refilled when they are next looked at, so a
/// cooldown costs nothing while it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot {
    pub ability: AbilityId,
    /// Set by the host, over what the unit's definition says.
    pub learnt: Option<bool>,
    /// Completed casts, which the next one's rolls are rooted in.
    pub casts: u32,
    pub charges: u16,
    pub spent: u16,
    /// When the first spent charge comes back.
    pub refill_at: Time,
    pub period: Time,
}

impl Slot {
    /// The slot with every charge back that is due by `time`.
    pub fn at(mut self, time: Time) -> Self {
        if self.spent > 0 && time >= self.refill_at {
            let periods = (time - self.refill_at).0.checked_div(self.period.0.max(0));
            let back = periods
                .map_or(i64::MAX, |whole| whole + 1)
                .min(self.spent.into());
            self.spent -= back as u16;
            self.refill_at += Time::bounded(self.period.0.saturating_mul(back));
        }
        self
    }

    pub fn use_charge(&mut self, time: Time, period: Time, charges: u16) {
        *self = self.at(time);
        if self.spent == 0 {
            self.refill_at = time + period;
        }
        (self.period, self.charges) = (period, charges);
        self.spent = self.spent.saturating_add(1).min(charges);
        self.casts = self.casts.wrapping_add(1);
    }
}

impl Unit {
    pub fn slot(&self, ability: AbilityId) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.ability == ability)
    }

    pub fn slot_mut(&mut self, ability: AbilityId) -> &mut Slot {
        let found = self.slots.iter().position(|slot| slot.ability == ability);
        let index = found.unwrap_or_else(|| {
            self.slots.push(Slot {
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

    /// When it has a charge and its group is free; in the past if it is ready.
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
    pub fn hasten(&mut self, ability: AbilityId, by: Time, now: Time) {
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
}
