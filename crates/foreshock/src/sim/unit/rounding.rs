//! Rounds hits to whole numbers, so that a run of pulses adds up to what its fractions do.

use crate::ledger::Kind;
use crate::limits::{AMOUNT_MAX, Limit};
use crate::sim::cx::Cx;
use crate::state::effect::Effect;
use crate::state::frame::Frame;
use crate::state::ids::UnitId;
use crate::state::rounding::{REMAINDER_STEPS, Remainder};
use crate::state::time::{Time, nearest};

/// Remainders that one source keeps. They travel in its player's own state, so they are few.
const REMAINDERS_MAX: usize = 64;

impl Cx<'_> {
    /// The reverse of [`Unit::owed_by`], for the source of `frame`.
    pub(super) fn set_owed(&mut self, effect: &Effect, owed: [f64; 2], frame: &Frame) {
        for (kind, owed) in [Kind::Damage, Kind::Heal].into_iter().zip(owed) {
            let key = Remainder::key(effect.path.id, frame.credit.source, kind);
            if let Some(remainder) = self.remainder(key, owed == 0.0, frame) {
                remainder.value = nearest(owed.clamp(-0.5, 0.5) * REMAINDER_STEPS) as i32;
                remainder.expires = effect.next_pulse + Time::TICK;
            }
        }
    }

    /// The number that a hit of this size shows and deals.
    pub(super) fn round_hit(
        &mut self,
        amount: f64,
        kind: Kind,
        target: UnitId,
        frame: &Frame,
    ) -> u32 {
        let (amount, source) = (amount.max(0.0), frame.credit.source);
        if amount > f64::from(AMOUNT_MAX) {
            self.report_limit(Limit::Amount, source);
            return AMOUNT_MAX;
        }
        let Some(pulse) = frame.pulse else {
            return nearest(amount) as u32;
        };
        let key = Remainder::key(pulse.run, target, kind);
        let is_whole = f64::from(amount as u32) == amount;
        let Some(remainder) = self.remainder(key, is_whole, frame) else {
            // With nowhere to keep a remainder, assume that the earlier pulses were like this one.
            let total = |pulses: f64| nearest(amount * pulses);
            let pulses = f64::from(pulse.number);
            return (total(pulses) - total(pulses - 1.0)) as u32;
        };
        let owed = amount + f64::from(remainder.value) / REMAINDER_STEPS;
        let number = (owed + 0.5) as u32;
        remainder.value = nearest((owed - f64::from(number)) * REMAINDER_STEPS) as i32;
        remainder.expires = frame.time + pulse.every + Time::TICK;
        number
    }

    /// The source's remainder under `key`. It makes one unless the amount is whole or there is no
    /// room.
    fn remainder(&mut self, key: u32, is_whole: bool, frame: &Frame) -> Option<&mut Remainder> {
        let unit_index = self.state.units.index_of(frame.credit.source)?;
        let remainders = &mut self.state.units[unit_index].remainders;
        let is_live = |it: &Remainder| it.expires >= frame.time;
        if let Some(index) = remainders.iter().position(|it| it.key == key) {
            return Some(&mut remainders[index]);
        }
        if is_whole {
            return None;
        }
        let (value, expires) = (0, frame.time);
        let new = Remainder {
            key,
            value,
            expires,
        };
        // Reusing a place keeps the others where they were, which keeps the snapshot small.
        match remainders.iter().position(|it| !is_live(it)) {
            Some(index) => {
                remainders[index] = new;
                Some(&mut remainders[index])
            }
            None if remainders.len() < REMAINDERS_MAX => Some(remainders.push_mut(new)),
            None => None,
        }
    }
}
