//! With `overkill`: a cast at a unit that is dead, but still alive on its player's screen.
//!
//! Such a cast is refused or broken like any other at a corpse, and costs nothing. Its `on_cast`
//! runs all the same, for the numbers that it gives on that unit and nothing else.

use super::scratch::CastHook;
use crate::rules::defs::Aim;
use crate::sim::cx::Cx;
use crate::state::cast::Cast;
use crate::state::frame::Frame;
use crate::state::time::Time;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Takes a press that has been refused for its target. Returns whether it was overkill.
    pub(super) fn press_as_overkill(
        &mut self,
        unit_index: UnitIndex,
        index: usize,
        frame: &Frame,
        lateness: Time,
    ) -> bool {
        if !self.config.settings.overkill {
            return false;
        }
        let (read, unit) = (self.read(), self.unit(unit_index));
        let cast = self.new_cast(unit, &unit.presses[index], frame, lateness);
        let cooldown = read.cooldown(unit, cast.ability, frame);
        let is_instant = cast.ends <= frame.time && cast.charge_up == Time::ZERO;
        if !(is_instant && self.complete_as_overkill(unit_index, &cast, frame)) {
            return false;
        }
        // A held button repeats as often as it does on the player's screen.
        self.unit_mut(unit_index).presses[index].fired(frame.time - lateness + cooldown);
        true
    }

    /// Takes a cast that has been refused for its target. Returns whether it was overkill.
    pub(super) fn complete_as_overkill(
        &mut self,
        unit_index: UnitIndex,
        cast: &Cast,
        frame: &Frame,
    ) -> bool {
        let frame = Frame {
            overkill: true,
            ..*frame
        };
        let (read, unit) = (self.read(), self.unit(unit_index));
        let is_overkill = self.config.settings.overkill
            && self.rules.abilities[cast.ability].aim == Aim::Unit
            && read.check_completion(unit, cast.ability, &frame).is_ok();
        if is_overkill {
            // Its rolls have been shown, so the next cast must not have the same.
            let slot = self.unit_mut(unit_index).slot_mut(cast.ability);
            slot.casts = slot.casts.wrapping_add(1);
            self.queue_hook(CastHook::Cast, cast, &frame);
        }
        is_overkill
    }
}
