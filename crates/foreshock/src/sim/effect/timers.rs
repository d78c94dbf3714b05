//! Effects' pulses and expiries. A unit costs nothing until the tick on which one of them is due.

use std::mem;

use super::end::Ending;
use crate::prefetch::prefetch;
use crate::sim::cx::Cx;
use crate::state::effect::Effect;
use crate::state::ids::Branch;
use crate::state::rounding::Pulse;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Runs every pulse of the tick, and then every expiry.
    pub(in crate::sim) fn run_effects(&mut self) {
        let mut due = mem::take(&mut self.scratch.effect.due);
        let (units, tick) = (&self.state.units, self.state.tick);
        let indices = units
            .indices()
            .zip(&units.due)
            .filter(|(_, due)| **due <= tick);
        due.extend(indices.map(|(index, _)| (units.ids[usize::from(index.0)], index)));
        // A client holds units in another order than the server, so both go by id.
        due.sort_unstable();
        for (place, &(_, unit_index)) in due.iter().enumerate() {
            let ahead = |places: usize| due.get(place + places).map(|it| &self.state.units[it.1]);
            // Each of these reads what the one before asked for.
            ahead(9).inspect(|unit| unit.prefetch_head());
            let effects = |places| ahead(places).map_or(&[][..], |unit| &unit.effects);
            effects(6).iter().for_each(|it| prefetch(&it.next_pulse));
            let pulsing = effects(3).iter().filter(|it| it.is_due(self.now()));
            pulsing.for_each(prefetch);
            self.run_pulses(unit_index);
        }
        for (_, unit_index) in due.drain(..) {
            if self.state.units.due[usize::from(unit_index.0)] <= tick {
                self.each_effect(unit_index, |cx, index| cx.expire_if_due(unit_index, index));
                self.state.units.reschedule(unit_index);
            }
        }
        self.scratch.effect.due = due;
    }

    /// Runs the due pulses of the effects that the unit has now, oldest effect first.
    fn run_pulses(&mut self, unit_index: UnitIndex) {
        let (now, below) = (self.now(), self.unit(unit_index).next_serial);
        let mut from = 0;
        let next = |unit: &Unit, from: u32| {
            let is_due = |it: &Effect| it.is_due(now) && (from..below).contains(&it.serial);
            unit.effects.iter().position(is_due)
        };
        while let Some(index) = next(self.unit(unit_index), from) {
            from = self.unit(unit_index).effects[index].serial;
            self.pulse(unit_index, index);
        }
        self.state.units.reschedule(unit_index);
    }

    /// Runs one pulse, which is due, as a chain of its own.
    fn pulse(&mut self, unit_index: UnitIndex, index: usize) {
        let now = self.now();
        let effect = &mut self.unit_mut(unit_index).effects[index];
        let time = effect.next_pulse;
        // Only a forged snapshot can put pulses more than a tick behind, and those are skipped.
        effect.next_pulse = time.max(now - Time::TICK - Time::TICK) + effect.every.max(Time(1));
        effect.pulses = effect.pulses.wrapping_add(1);
        let unit = self.unit(unit_index);
        let effect = &unit.effects[index];
        if unit.is_alive() && !effect.inert && !effect.suppressed {
            let def = &self.rules.effects[effect.effect_type];
            let bindings = effect.captures.bindings(&def.captures, &self.state.units);
            let path = effect.path.branch(Branch::Pulse, effect.pulses);
            let mut frame = self.root_frame(effect.credit, path, time);
            self.describe_effect(effect, &mut frame, unit.id);
            frame.pulse = Some(Pulse::new(effect.path, effect.pulses, effect.every));
            self.begin_chain();
            self.run_hook(&def.on_pulse, &frame, &bindings);
        }
    }

    /// With `expire = "one"`, several stacks can run out within one tick.
    fn expire_if_due(&mut self, unit_index: UnitIndex, index: usize) {
        let serial = self.unit(unit_index).effects[index].serial;
        while let Some(index) = self.unit(unit_index).effect_index(serial) {
            let effect = &self.unit(unit_index).effects[index];
            if effect.expires > self.now() {
                break;
            }
            // After one stack has gone, a pulse may fall between its expiry and the next.
            if effect.is_due(self.now()) {
                self.pulse(unit_index, index);
                continue;
            }
            let def = &self.rules.effects[effect.effect_type];
            let frame = self.root_frame(effect.credit, effect.path, effect.expires);
            self.begin_chain();
            let effect = &mut self.unit_mut(unit_index).effects[index];
            if def.expire_one && effect.stacks > 1 {
                effect.stacks -= 1;
                effect.expires += effect.span;
                self.effects_changed(unit_index, def, &frame);
            } else {
                self.end_effect(unit_index, index, Ending::Expired, &frame);
            }
        }
    }
}
