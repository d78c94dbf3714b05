//! Cooldowns, charges and groups.

use super::time::Time;
use crate::rules::table::AbilityId;

/// What a unit remembers of one ability. Charges are refilled when they are next looked at, so a
/// cooldown costs nothing while it runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AbilitySlot {
    pub ability: AbilityId,
    /// Whether the host has added or removed it, whatever the unit's definition says.
    pub learnt: Option<bool>,
    /// Counts completed casts. The count seeds the next one's rolls.
    pub casts: u32,
    pub charges: u16,
    pub spent: u16,
    /// When the first spent charge comes back.
    pub refill_at: Time,
    pub period: Time,
}

impl AbilitySlot {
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

    /// How many casts it allows in a row, if the ability can now store `most`.
    ///
    /// A cast is what takes up a new maximum. So a slot that was empty stays so until a charge is
    /// back, and one that had a charge can use it however far the maximum has fallen.
    pub fn charges_left(&self, most: u32) -> u32 {
        match self.spent < self.charges {
            true => most.saturating_sub(self.spent.into()).max(1),
            false => 0,
        }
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
