//! The `signal` verb: how a unit reaches the objects and effects that it has made.

use smallvec::SmallVec;

use crate::query::scope::Scope;
use crate::rules::step::{SignalHooks, Step};
use crate::sim::cx::Cx;
use crate::state::ids::{Path, UnitId, mix};

/// Objects or units that a signal looks through for the price of one step.
const SCANNED_PER_STEP: usize = 64;

fn hook<'a>(hooks: &'a SignalHooks, name: &str) -> Option<&'a [Step]> {
    hooks.iter().find(|it| *it.0 == *name).map(|it| &*it.1)
}

/// The path of one receiver's hook, which depends on both the signal and the receiver.
fn joined(signal: Path, receiver: Path) -> Path {
    Path {
        id: mix(signal.id, receiver.id),
        key: mix(signal.key, receiver.key),
    }
}

impl Cx<'_> {
    /// Runs the hooks of the sender's objects, oldest first, and then of its effects, by bearer. What
    /// those hooks make does not hear this signal.
    pub(in crate::sim) fn signal(&mut self, sender: UnitId, name: &str, scope: &Scope<'_>) {
        let (rules, objects) = (self.rules, self.state.objects.len());
        if !self.spend_steps(((objects + self.state.units.len()) / SCANNED_PER_STEP) as u32) {
            return;
        }
        let mut effects = SmallVec::<[_; 8]>::new();
        for unit in self.state.units.iter() {
            let own = unit
                .effects
                .iter()
                .filter(|it| it.credit.source == sender && !it.inert);
            let hears =
                own.filter(|it| hook(&rules.effects[it.effect_type].on_signal, name).is_some());
            effects.extend(hears.map(|it| (unit.id, it.serial)));
        }
        // A client holds units in another order than the server.
        effects.sort_unstable();

        for index in 0..objects {
            let object = &self.state.objects[index];
            if object.credit.source == sender
                && !object.ended
                && !object.inert
                && let Some(steps) = hook(&rules.objects[object.object_type].on_signal, name)
            {
                // It has flown no further than `swept`, and may be about to meet a wall.
                let mut frame =
                    self.object_frame(index, joined(scope.path, object.path), object.swept);
                frame.time = scope.frame.time;
                if sender == scope.source() {
                    frame.aiming = self.read().aiming(scope.frame).or(frame.aiming);
                }
                self.run_object_hook(index, steps, &scope.frame.adopts(frame));
            }
        }
        for (bearer, serial) in effects {
            if let Some(unit) = self.state.units.get(bearer)
                && let Some(effect) = unit.effect_index(serial).map(|index| unit.effects[index])
                && let Some(steps) = hook(&rules.effects[effect.effect_type].on_signal, name)
            {
                let frame = scope
                    .frame
                    .sets_off(effect.credit, joined(scope.path.to(bearer), effect.path));
                self.run_effect_steps(steps, &effect, bearer, frame);
            }
        }
    }
}
