//! From the saved form to a unit. No steps run: they ran when the effects were first applied.

use crate::limits::EFFECTS_PER_UNIT_MAX;
use crate::rules::defs::{AbilityKey, Per};
use crate::rules::formula::{Formula, Type, finite};
use crate::rules::place::pack;
use crate::rules::table::{AbilityId, Definition, EffectTypeId, ResourceId, StatId};
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::credit::{Credit, ProcChain};
use crate::state::effect::{Effect, Lifetime};
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Team, UnitId};
use crate::state::saved_unit::{Document, Origin, SavedApplier, SavedEffect, SavedUnit};
use crate::state::time::Time;
use crate::state::unit::{Body, Unit};
use crate::state::units::UnitIndex;

impl Cx<'_> {
    pub(in crate::sim) fn import(&mut self, unit_index: UnitIndex, SavedUnit(saved): &SavedUnit) {
        if !self.unit(unit_index).is_alive() {
            self.import_resources(unit_index, saved);
        }
        let event = self.begin_event(unit_index);
        self.interrupt(unit_index, &event);
        // Effects come first, as they set the maximums and the rate that cooldowns run at.
        self.import_effects(unit_index, saved, &event);
        self.import_resources(unit_index, saved);
        self.import_cooldowns(unit_index, saved);
        if let Some(seconds) = saved.leaves_in {
            self.unit_mut(unit_index).leaves_at = self.after(seconds);
        }
        let health = saved.resources.get(self.rules.name(ResourceId::HEALTH));
        if health.is_some_and(|it| it.amount <= 0.0) {
            self.import_death(unit_index, saved);
        }
    }

    /// The death's hooks and event belong to the world that it happened in.
    fn import_death(&mut self, unit_index: UnitIndex, saved: &Document) {
        let effects = &mut self.unit_mut(unit_index).effects;
        effects.retain(|it| it.lifetime != Lifetime::Spawned);
        self.state.derive(self.rules, self.config, unit_index);
        let respawn_at = match (self.respawn_wait(unit_index), saved.respawn_in) {
            (None, _) => Time::NEVER,
            (Some(_), Some(seconds)) => self.after(seconds),
            (Some(wait), None) => self.after(0.0) + wait,
        };
        self.end_life(unit_index, respawn_at);
    }

    /// Saved times count from the end of the last step.
    fn after(&self, seconds: f64) -> Time {
        self.now() - Time::TICK + self.config.rate.span(seconds)
    }

    fn import_resources(&mut self, unit_index: UnitIndex, saved: &Document) {
        // Twice, since a maximum may depend on a resource that comes after it.
        for (name, resource) in saved.resources.iter().chain(&saved.resources) {
            if let Some(id) = self.rules.find::<ResourceId>(name) {
                self.set_resource(unit_index, id, resource.amount);
                self.unit_mut(unit_index).pools[id.index()].regen_from =
                    self.after(resource.regen_in);
            }
        }
    }

    fn import_cooldowns(&mut self, unit_index: UnitIndex, saved: &Document) {
        let unit = self.unit_mut(unit_index);
        unit.slots.iter_mut().for_each(|slot| slot.spent = 0);
        unit.groups.clear();
        for (name, cooldown) in &saved.cooldowns {
            let Some(id) = self.rules.find::<AbilityId>(name) else {
                continue;
            };
            // A modifier may have given it more charges than the definition does.
            let effects = self.rules.effects.defs.iter();
            let is_modifiable = effects
                .flat_map(|def| &def.ability_modifiers)
                .any(|it| it.key == AbilityKey::Charges && it.abilities.matches(self.rules, id));
            let charges = fixed_count(&self.rules.abilities[id].charges).filter(|_| !is_modifiable);
            let refill_at = self.after(cooldown.next_charge_in);
            let period = self.config.rate.span(cooldown.period);
            let slot = self.unit_mut(unit_index).slot_mut(id);
            slot.charges = charges.unwrap_or(cooldown.charges).max(1);
            slot.spent = cooldown.spent.min(slot.charges);
            (slot.refill_at, slot.period) = (refill_at, period);
        }
        for (name, seconds) in &saved.groups {
            if let Some(id) = self.rules.find(name) {
                let until = self.after(*seconds);
                self.unit_mut(unit_index).start_group(id, until);
            }
        }
    }

    fn import_effects(&mut self, unit_index: UnitIndex, saved: &Document, event: &Frame) {
        let rules = self.rules;
        let is_accounted_for = |id: EffectTypeId| {
            let mut passives = saved
                .effects
                .iter()
                .filter(|it| it.source == Origin::Passive);
            passives.any(|it| it.name == rules.name(id))
                || saved.lost_passives.iter().any(|it| it == rules.name(id))
        };
        // A saved instance wins over the spawn's, or logging in would reset its timers.
        let is_saved = |id: EffectTypeId| {
            let mut instances = saved.effects.iter().filter(|it| it.name == rules.name(id));
            instances.any(|it| rules.effects[id].per == Per::Target || it.source == Origin::Own)
        };
        self.unit_mut(unit_index)
            .effects
            .retain(|it| match it.lifetime {
                // The pack has gained it since.
                Lifetime::Passive => !is_accounted_for(it.effect_type),
                Lifetime::Spawned => !is_saved(it.effect_type),
                Lifetime::Ordinary | Lifetime::InZone | Lifetime::Renewed => false,
            });
        let appliers = saved.appliers.iter().take(EFFECTS_PER_UNIT_MAX);
        let appliers: Vec<_> = appliers
            .map(|it| self.import_applier(unit_index, it))
            .collect();
        for saved in &saved.effects {
            let applier = saved.applier.and_then(|index| *appliers.get(index)?);
            let applier = applier.unwrap_or(UnitId::UNKNOWN);
            if let Some(effect) = self.recreate(unit_index, saved, applier, event) {
                let unit = self.unit_mut(unit_index);
                unit.effects.push(effect);
                unit.next_serial += 1;
                self.set_owed(&effect, saved.pulses.unwrap_or_default().1, event);
            }
        }
        self.state.derive(rules, self.config, unit_index);
    }

    /// Makes an applier one of this world's departed units, under an id that no other unit gets.
    /// `None` if its type has gone or the world is full.
    fn import_applier(&mut self, bearer: UnitIndex, saved: &SavedApplier) -> Option<UnitId> {
        let (rules, unit_type) = (self.rules, self.rules.find(&saved.unit)?);
        let id = self.state.id_allocator.take()?;
        self.state.id_allocator.give_back(id);
        let body = Body {
            position: self.unit(bearer).position,
            ..Body::new(id, unit_type, self.unit(bearer).team)
        };
        let mut unit = Unit::with_body(body);
        unit.reset(rules, body);
        for (name, value) in &saved.stats {
            if let Some(stat) = rules.find::<StatId>(name) {
                unit.stats[stat.index()] = finite(*value);
                // A reload works stats out again from their bases.
                unit.set_base(stat, Some(finite(*value)));
            }
        }
        for (name, amount) in &saved.resources {
            if let Some(resource) = rules.find::<ResourceId>(name) {
                unit.pools[resource.index()].value = self.config.rate.quantity(amount.max(0.0));
            }
        }
        self.state.departed.insert(&unit);
        Some(id)
    }

    /// `None` if the unit cannot have it under the present rules.
    fn recreate(
        &self,
        unit_index: UnitIndex,
        saved: &SavedEffect,
        applier: UnitId,
        event: &Frame,
    ) -> Option<Effect> {
        let (rules, rate, unit) = (self.rules, self.config.rate, self.unit(unit_index));
        let id: EffectTypeId = rules.find(&saved.name)?;
        let def = &rules.effects[id];
        let mut credit = match saved.source {
            Origin::Passive | Origin::Own => Credit::new(unit.id, unit.team),
            Origin::Ally => Credit::new(applier, unit.team),
            Origin::Enemy => Credit::new(applier, Team(!unit.team.0)),
        };
        credit.ability = saved.ability.as_ref().and_then(|name| rules.find(name));
        credit.proc_chain = ProcChain::of(saved.lineage.iter().filter_map(|name| rules.find(name)));
        let is_passive = saved.source == Origin::Passive;
        let is_twin = (def.per == Per::Target || credit.source == unit.id)
            && unit.instance(def, id, credit.source, 0).is_some();
        let is_full = unit.effects.len() == EFFECTS_PER_UNIT_MAX || unit.next_serial == u32::MAX;
        if is_twin || is_full || (is_passive && !rules.units[unit.unit_type].effects.contains(&id))
        {
            return None;
        }

        let mut effect = Effect::new(id, unit.next_serial, credit);
        if is_passive {
            effect.lifetime = Lifetime::Passive;
        }
        effect.path = event.path.branch(Branch::Step, effect.serial);
        let most = fixed_count(&def.max_stacks).unwrap_or(u16::MAX);
        effect.stacks = saved.stacks.min(most).max(1);
        effect.applied = self.after(0.0) - rate.span(saved.age);
        effect.span = saved.duration.map_or(Time::NEVER, |it| rate.span(it));
        effect.expires = saved.expires_in.map_or(Time::NEVER, |it| self.after(it));
        effect.proc_ready = self.after(saved.proc_in);
        effect.absorb = def
            .absorb
            .as_ref()
            .map_or(0.0, |_| finite(saved.absorb.max(0.0)));
        effect.pulses = saved.pulses.map_or(0, |it| it.0);
        effect.captures.source_life = if credit.source == unit.id {
            unit.life
        } else {
            0
        };
        for (place, id) in def.captures.iter().enumerate() {
            let name = rules.name(*id);
            effect.captures.values[place] = match def.capture_types[place] {
                Type::Unit if saved.bearer_values.iter().any(|it| it == name) => {
                    effect.captures.lives.0[place] = unit.life;
                    unit.id.to_bits().into()
                }
                Type::Unit => 0.0,
                Type::Place => pack(saved.places.get(name).map(|it| Vec3::from(*it))),
                Type::Ability => {
                    AbilityId::to_value(saved.abilities.get(name).and_then(|it| rules.find(it)))
                }
                Type::Number | Type::Duration | Type::Condition => {
                    saved.values.get(name).map_or(0.0, |it| finite(*it))
                }
            };
        }
        if let Some(written) = &def.every {
            let every = saved
                .every
                .unwrap_or_else(|| self.eval_on(unit_index, written));
            effect.every = rate.period(every);
            effect.next_pulse = self.after(saved.pulse_in.unwrap_or(every));
        }
        Some(effect)
    }
}

/// A limit that is a plain number. A formula's depended on a moment that has gone, so what was saved
/// under it stands.
fn fixed_count(formula: &Formula) -> Option<u16> {
    match formula {
        Formula::Const(count) => Some((count + 0.5) as u16),
        _ => None,
    }
}
