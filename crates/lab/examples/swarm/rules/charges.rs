//! An ability bar never shows a button that is empty and yet ready.

use foreshock::AbilityId;

use super::Tick;
use crate::pack::ABILITIES;

pub fn check(tick: &mut Tick) {
    // One ability a tick, since working out a button is slow.
    let name = ABILITIES[tick.number() as usize % ABILITIES.len()];
    let id: Option<AbilityId> = tick.view.rules().find(name);
    for unit in tick.view.units() {
        if let Some(button) = unit.ability(id.expect("every pack has every ability")) {
            let is_explained = button.charges > 0 || !button.cooldown_left.is_zero();
            tick.require(
                "an ability with no charge is on cooldown",
                is_explained,
                (unit, &button),
            );
        }
    }
}
