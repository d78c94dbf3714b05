//! The ways in which an effect ends, apart from running out of time.

use super::hooks::EffectHook;
use crate::query::scope::Scope;
use crate::rules::defs::EffectDef;
use crate::rules::table::{EffectTypeId, TagId};
use crate::sim::cx::Cx;
use crate::state::effect::{Effect, Lifetime};
use crate::state::frame::Frame;
use crate::state::ids::UnitId;
use crate::state::units::UnitIndex;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Expired,
    Removed,
}

impl Cx<'_> {
    /// Takes an effect off its bearer, and then runs its `on_expire` and `on_remove`.
    pub(super) fn end_effect(
        &mut self,
        unit_index: UnitIndex,
        index: usize,
        ending: Ending,
        parent: &Frame,
    ) {
        let bearer = self.unit(unit_index).id;
        let effect = self.unit_mut(unit_index).effects.remove(index);
        self.effects_changed(unit_index, &self.rules.effects[effect.effect_type], parent);
        if ending == Ending::Expired {
            self.run_effect_hook(EffectHook::Expire, &effect, bearer, effect.path, parent);
        }
        self.run_effect_hook(EffectHook::Remove, &effect, bearer, effect.path, parent);
    }

    /// Ends each effect that the unit has now and that `ends` picks, oldest first.
    pub(in crate::sim) fn end_effects(
        &mut self,
        unit_index: UnitIndex,
        parent: &Frame,
        mut ends: impl FnMut(&EffectDef, &Effect) -> bool,
    ) {
        self.each_effect(unit_index, |cx, index| {
            let effect = &cx.unit(unit_index).effects[index];
            if ends(&cx.rules.effects[effect.effect_type], effect) {
                cx.end_effect(unit_index, index, Ending::Removed, parent);
            }
        });
    }

    /// Visits the effects that the unit has now, oldest first. `visit` may add and remove effects.
    pub(super) fn each_effect(
        &mut self,
        unit_index: UnitIndex,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let (mut from, below) = (0, self.unit(unit_index).next_serial);
        while let Some(index) = self.unit(unit_index).effect_from(from) {
            let serial = self.unit(unit_index).effects[index].serial;
            if serial >= below {
                break;
            }
            from = serial + 1;
            visit(self, index);
        }
    }

    /// Takes stacks from the instances of one applier or of all, oldest first.
    pub(in crate::sim) fn remove_stacks(
        &mut self,
        unit_index: UnitIndex,
        id: EffectTypeId,
        mut stacks: u32,
        applier: Option<UnitId>,
        parent: &Frame,
    ) {
        self.each_effect(unit_index, |cx, index| {
            let effect = &mut cx.unit_mut(unit_index).effects[index];
            let is_anothers = applier.is_some_and(|it| it != effect.credit.source);
            if effect.effect_type != id || is_anothers || stacks == 0 {
                return;
            }
            let taken = stacks.min(effect.stacks.into());
            stacks -= taken;
            if taken == u32::from(effect.stacks) {
                cx.end_effect(unit_index, index, Ending::Removed, parent);
            } else {
                effect.stacks -= taken as u16;
                cx.effects_changed(unit_index, &cx.rules.effects[id], parent);
            }
        });
    }

    /// Ends up to `count` effects that have the tag, each as likely as any other.
    pub(in crate::sim) fn dispel(
        &mut self,
        unit_index: UnitIndex,
        tag: TagId,
        mut count: u32,
        scope: &Scope<'_>,
    ) {
        let unit = self.unit(unit_index);
        // Each unit has its own stream, so that one more target changes nothing for the others.
        let mut rng = scope.path.to(unit.id).rng();
        let is_tagged = |it: &&Effect| self.rules.effects[it.effect_type].tags.contains(&tag);
        let mut left = unit.effects.iter().filter(is_tagged).count() as i32;
        self.end_effects(unit_index, scope.frame, |def, _| {
            if !def.tags.contains(&tag) {
                return false;
            }
            let is_picked = (rng.next_below(left) as u32) < count;
            left -= 1;
            count -= u32::from(is_picked);
            is_picked
        });
    }

    /// Ends the effects that a zone held until this tick and has not renewed.
    pub(in crate::sim) fn end_zone_effects(&mut self, unit_index: UnitIndex) {
        self.each_effect(unit_index, |cx, index| {
            let effect = &mut cx.state.units[unit_index].effects[index];
            match effect.lifetime {
                Lifetime::Renewed => effect.lifetime = Lifetime::InZone,
                Lifetime::InZone if !effect.inert => {
                    let (credit, path) = (effect.credit, effect.path);
                    let frame = cx.root_frame(credit, path, cx.now());
                    cx.begin_chain();
                    cx.end_effect(unit_index, index, Ending::Removed, &frame);
                }
                _ => {}
            }
        });
    }
}
