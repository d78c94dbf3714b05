//! With `overkill`: the pulses that a player still sees on a unit whose death has ended its effects.

use crate::sim::cx::Cx;
use crate::state::effect::Lifetime;
use crate::state::ids::Branch;
use crate::state::rounding::Pulse;
use crate::state::time::Time;
use crate::state::unit::Controller;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Keeps a copy of each effect on a dying unit that a player has applied, and that pulses soon.
    pub(in crate::sim) fn keep_last_pulses(&mut self, unit_index: UnitIndex) {
        let (units, unit) = (&self.state.units, &self.state.units[unit_index]);
        if !self.config.settings.overkill || unit.is_alive() {
            return;
        }
        let soon = Time::of_tick(self.state.tick + self.config.rewind_ticks);
        let kept = unit.effects.iter().filter(|it| {
            let applier = units.get(it.credit.source).filter(|it| it.id != unit.id);
            applier.is_some_and(|it| it.controller == Controller::Player)
                && it.lifetime != Lifetime::Passive
                && it.is_due(soon)
        });
        self.state.last_pulses.extend(kept.map(|it| (unit.id, *it)));
    }

    /// Runs the kept pulses that are due, as overkill, until their bearer is dead on the screen too.
    pub(in crate::sim) fn run_last_pulses(&mut self) {
        let mut kept = std::mem::take(&mut self.state.last_pulses);
        kept.retain_mut(|(bearer, effect)| {
            let viewpoint = self
                .root_frame(effect.credit, effect.path, self.now())
                .viewpoint;
            let unit = self.state.units.get(*bearer);
            let is_seen =
                unit.is_some_and(|it| self.read().overkill_capsule(it, viewpoint).is_some());
            while is_seen && effect.is_due(self.now()) {
                let time = effect.next_pulse;
                (effect.next_pulse, effect.pulses) =
                    (time + effect.every, effect.pulses.wrapping_add(1));
                let path = effect.path.branch(Branch::Pulse, effect.pulses);
                let mut frame = self.root_frame(effect.credit, path, time);
                frame.pulse = Some(Pulse::new(effect.path, effect.pulses, effect.every));
                frame.overkill = true;
                self.begin_chain();
                self.run_effect_steps(
                    &self.rules.effects[effect.effect_type].on_pulse,
                    effect,
                    *bearer,
                    frame,
                );
            }
            is_seen
        });
        self.state.last_pulses = kept;
    }
}
