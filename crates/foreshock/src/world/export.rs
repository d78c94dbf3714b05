//! From a unit to its saved form.

use std::collections::BTreeMap;

use super::World;
use crate::rules::formula::Type;
use crate::rules::place::unpack;
use crate::rules::table::{AbilityId, Definition, EffectTypeId, ResourceId, StatId};
use crate::state::command::{Command, QueuedCommand};
use crate::state::cooldown::AbilitySlot;
use crate::state::effect::{Effect, Lifetime};
use crate::state::ids::UnitId;
use crate::state::saved_unit::{
    Document, Origin, SavedApplier, SavedCooldown, SavedEffect, SavedResource, SavedUnit, VERSION,
};
use crate::state::time::Time;
use crate::state::unit::Unit;

impl World {
    /// A unit's cooldowns, resources and effects after the last step; `None` if it is not here.
    ///
    /// The game must store what it gave the unit: its place, base stats and learnt abilities. A
    /// cast under way, its objects, and effects that a zone holds on it are not saved.
    pub fn export(&self, unit: UnitId) -> Option<SavedUnit> {
        let (unit, now) = (self.state.units.get(unit)?, self.state.now());
        // An import that has not run yet counts. Otherwise a player could log in and out within one
        // tick, and so be saved as a fresh unit.
        for queued in self.orders_for(unit.id).rev() {
            if let QueuedCommand::Command(Command::Import(saved)) = queued {
                return Some(saved.clone());
            }
        }
        let resource = |id: ResourceId| {
            let pool = unit.pools[id.index()];
            let amount = self.config.rate.amount(pool.value);
            let regen_in = self.seconds_until(pool.regen_from);
            (self.name(id), SavedResource { amount, regen_in })
        };
        let slots = unit.slots.iter().map(|slot| slot.at(now));
        let cooling = slots.filter(|slot| slot.spent > 0);
        let groups = unit.groups.iter().filter(|(_, until)| *until > now);
        let groups = groups.map(|(id, until)| (self.name(*id), self.seconds_until(*until)));
        let mut appliers = Vec::new();
        let effects = unit.effects.iter();
        let effects = effects.filter_map(|it| self.export_effect(unit, it, &mut appliers));
        Some(SavedUnit(Box::new(Document {
            version: VERSION,
            resources: self.rules.all().map(resource).collect(),
            cooldowns: cooling.map(|slot| self.export_slot(&slot)).collect(),
            groups: groups.collect(),
            effects: effects.collect(),
            appliers: appliers.iter().map(|it| self.export_applier(it)).collect(),
            lost_passives: self.lost_passives(unit),
            respawn_in: unit.respawn_at.and_then(|time| self.countdown(time)),
            leaves_in: self.countdown(unit.leaves_at),
        })))
    }

    fn export_slot(&self, slot: &AbilitySlot) -> (String, SavedCooldown) {
        let cooldown = SavedCooldown {
            charges: slot.charges,
            spent: slot.spent,
            next_charge_in: self.seconds_until(slot.refill_at),
            period: self.config.rate.seconds(slot.period),
        };
        (self.name(slot.ability), cooldown)
    }

    fn export_applier(&self, unit: &Unit) -> SavedApplier {
        let stat = |id: StatId| (self.name(id), unit.stat(id));
        let resource = |id: ResourceId| (self.name(id), self.config.rate.amount(unit.pool(id)));
        let is_set = |value: &(String, f64)| value.1 != 0.0;
        SavedApplier {
            unit: self.name(unit.unit_type),
            stats: self.rules.all().map(stat).filter(is_set).collect(),
            resources: self.rules.all().map(resource).filter(is_set).collect(),
        }
    }

    /// Adds the effect's applier to `appliers`, unless it is there or is the bearer.
    fn export_effect<'a>(
        &'a self,
        bearer: &Unit,
        effect: &Effect,
        appliers: &mut Vec<&'a Unit>,
    ) -> Option<SavedEffect> {
        let source = match effect.lifetime {
            Lifetime::InZone | Lifetime::Renewed => return None,
            Lifetime::Passive => Origin::Passive,
            Lifetime::Spawned => Origin::Own,
            Lifetime::Ordinary if effect.credit.source == bearer.id => Origin::Own,
            Lifetime::Ordinary if effect.credit.team == bearer.team => Origin::Ally,
            Lifetime::Ordinary => Origin::Enemy,
        };
        let rate = self.config.rate;
        let finite = |time: Time| (time < Time::NEVER).then_some(time);
        let id = effect.credit.source;
        let applier = self.state.units.get(id).or(self.state.departed.get(id));
        let applier = applier.filter(|_| id != bearer.id).map(|unit| {
            appliers
                .iter()
                .position(|it| it.id == id)
                .unwrap_or_else(|| {
                    appliers.push(unit);
                    appliers.len() - 1
                })
        });
        let lineage = effect.credit.proc_chain.effects();
        let mut saved = SavedEffect {
            name: self.name(effect.effect_type),
            source,
            ability: effect.credit.ability.map(|id| self.name(id)),
            stacks: effect.stacks,
            age: rate.seconds(self.state.now() - effect.applied),
            duration: finite(effect.span).map(|span| rate.seconds(span)),
            expires_in: self.countdown(effect.expires),
            every: finite(effect.every).map(|span| rate.seconds(span)),
            pulse_in: self.countdown(effect.next_pulse),
            proc_in: self.seconds_until(effect.proc_ready),
            absorb: effect.absorb,
            values: BTreeMap::new(),
            bearer_values: Vec::new(),
            abilities: BTreeMap::new(),
            places: BTreeMap::new(),
            applier,
            pulses: (effect.pulses > 0).then(|| (effect.pulses, bearer.owed_by(effect))),
            lineage: lineage.map(|id| self.name(id)).collect(),
        };
        self.export_captures(bearer, effect, &mut saved);
        Some(saved)
    }

    /// Saves each value that an effect keeps in a form that another world can read.
    fn export_captures(&self, bearer: &Unit, effect: &Effect, saved: &mut SavedEffect) {
        let def = &self.rules.effects[effect.effect_type];
        for (place, id) in def.captures.iter().enumerate() {
            let (name, value) = (self.name(*id), effect.captures.values[place]);
            match def.capture_types[place] {
                Type::Unit => {
                    let is_bearer = value == f64::from(bearer.id.to_bits());
                    saved.bearer_values.extend(is_bearer.then_some(name));
                }
                Type::Place => saved
                    .places
                    .extend(unpack(value).map(|it| (name, it.into()))),
                Type::Ability => {
                    let ability = AbilityId::from_value(value, &self.rules);
                    saved
                        .abilities
                        .extend(ability.map(|it| (name, self.name(it))));
                }
                Type::Number | Type::Duration | Type::Condition => {
                    saved.values.insert(name, value);
                }
            }
        }
    }

    fn lost_passives(&self, unit: &Unit) -> Vec<String> {
        let is_lost = |id: &&EffectTypeId| {
            let is_it = |it: &Effect| it.effect_type == **id && it.lifetime == Lifetime::Passive;
            let will_give_it = |queued: &QueuedCommand| match queued {
                QueuedCommand::Arrive(_) => true,
                QueuedCommand::GainPassives(gained) => gained.contains(id),
                QueuedCommand::Command(_) | QueuedCommand::SetController(_) => false,
            };
            !unit.effects.iter().any(is_it) && !self.orders_for(unit.id).any(will_give_it)
        };
        let passives = self.rules.units[unit.unit_type].effects.iter();
        passives.filter(is_lost).map(|id| self.name(*id)).collect()
    }

    fn orders_for(&self, unit: UnitId) -> impl DoubleEndedIterator<Item = &QueuedCommand> {
        let all = self.waiting.iter().chain(&self.commands);
        all.filter(move |it| it.0 == unit).map(|it| &it.1)
    }

    fn name(&self, id: impl Definition) -> String {
        self.rules.name(id).into()
    }

    /// `None` for a time that never comes.
    fn countdown(&self, time: Time) -> Option<f64> {
        (time < Time::NEVER).then(|| self.seconds_until(time))
    }

    fn seconds_until(&self, time: Time) -> f64 {
        self.config.rate.seconds(time - self.state.now()).max(0.0)
    }
}
