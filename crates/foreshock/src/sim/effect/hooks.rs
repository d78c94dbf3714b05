//! Runs the hooks that act for an effect's applier. Procs, which act for its bearer, are in `script`.

use crate::rules::step::Step;
use crate::sim::cx::Cx;
use crate::state::effect::{Effect, Lifetime};
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::units::UnitIndex;

#[derive(Clone, Copy)]
pub(super) enum EffectHook {
    Apply,
    Expire,
    Remove,
}

impl Cx<'_> {
    /// Gives a frame the roles and facts of an effect's hooks, and marks the roles that are outlived.
    #[inline]
    pub(in crate::sim) fn describe_effect(
        &self,
        effect: &Effect,
        frame: &mut Frame,
        bearer: UnitId,
    ) {
        effect.describe(frame, bearer, self.config.rate);
        if !self.rules.effects[effect.effect_type].rewind {
            frame.use_server_time();
        }
        let (units, applier) = (&self.state.units, effect.credit.source);
        frame.applier_outlived =
            applier != bearer && units.has_outlived(Some(applier), effect.captures.source_life);
        frame.source_outlived = frame.applier_outlived && frame.credit.source == applier;
    }

    /// Runs a hook as part of the chain of `parent`. Its path branches from `path`.
    pub(super) fn run_effect_hook(
        &mut self,
        hook: EffectHook,
        effect: &Effect,
        bearer: UnitId,
        path: Path,
        parent: &Frame,
    ) {
        let def = &self.rules.effects[effect.effect_type];
        let steps = match hook {
            EffectHook::Apply => &def.on_apply,
            EffectHook::Expire => &def.on_expire,
            EffectHook::Remove => &def.on_remove,
        };
        if !steps.is_empty() && !effect.inert {
            let frame = parent.sets_off(effect.credit, path.branch(Branch::Hook, hook as u32));
            self.run_effect_steps(steps, effect, bearer, frame);
        }
    }

    pub(in crate::sim) fn run_effect_steps(
        &mut self,
        steps: &[Step],
        effect: &Effect,
        bearer: UnitId,
        mut frame: Frame,
    ) {
        self.describe_effect(effect, &mut frame, bearer);
        let names = &self.rules.effects[effect.effect_type].captures;
        let bindings = effect.captures.bindings(names, &self.state.units);
        self.run_hook(steps, &frame, &bindings);
    }

    /// Runs the `on_apply` of each passive from an earlier life again, for what death took from its
    /// bearer.
    pub(in crate::sim) fn restore_passives(&mut self, unit_index: UnitIndex, event: &Frame) {
        self.each_effect(unit_index, |cx, index| {
            let (bearer, life) = (cx.unit(unit_index).id, cx.unit(unit_index).life);
            let effect = &mut cx.unit_mut(unit_index).effects[index];
            if effect.lifetime != Lifetime::Passive || effect.captures.source_life == life {
                return;
            }
            effect.captures.source_life = life;
            let effect = *effect;
            let frame = Frame {
                restoring: true,
                ..event.sets_off(
                    effect.credit,
                    event.path.branch(Branch::Step, effect.serial),
                )
            };
            let steps = &cx.rules.effects[effect.effect_type].on_apply;
            cx.run_effect_steps(steps, &effect, bearer, frame);
        });
    }
}
