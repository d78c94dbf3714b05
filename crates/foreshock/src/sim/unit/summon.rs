//! The `summon` and `dismiss` verbs.

use crate::limits::Limit;
use crate::query::scope::Scope;
use crate::rules::formula::Role;
use crate::rules::step::Summon;
use crate::rules::table::StatId;
use crate::sim::cx::Cx;
use crate::space::Capsule;
use crate::state::command::Spawn;
use crate::state::effect::{Effect, Lifetime};
use crate::state::events::Event;
use crate::state::ids::UnitId;
use crate::state::mode::Known;
use crate::state::unit::Summoned;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    pub(in crate::sim) fn summon(&mut self, summon: &Summon, scope: &Scope<'_>) -> Known<()> {
        let (read, frame) = (self.read(), scope.frame);
        let lifetime = self
            .config
            .rate
            .span(read.seconds_or_endless(&summon.lifetime, scope)?);
        let original = self
            .state
            .units
            .index_of(scope.source())
            .filter(|_| summon.copy);
        let spawn = self.plan_summon(summon, original, scope)?;
        // A unit costs far more than a step, and its passives may summon in turn.
        let Some(spawn) = spawn.filter(|_| self.mode.makes_summons() && self.spend_steps(64))
        else {
            return Ok(());
        };
        let Ok(unit_index) = self.state.spawn(self.rules, self.config, &spawn) else {
            self.report_limit(Limit::Units, scope.source());
            return Ok(());
        };
        let elder = self
            .read()
            .unit_of(Role::Source, scope)
            .and_then(|owner| owner.summoned);
        let unit = self.unit_mut(unit_index);
        unit.summoned = Some(Summoned {
            owner: scope.source(),
            root_owner: elder.map_or(scope.source(), |it| it.root_owner),
            at: frame.time,
            credits_owner: summon.credits_owner,
        });
        unit.leaves_at = frame.time + lifetime;
        let (unit, by, ability) = (unit.id, scope.source(), frame.credit.ability);
        self.scratch.unit.has_summoned = true;
        self.scratch.awake.push(unit_index);
        self.scratch.broad_phase.note_moved(unit_index);
        self.emit(Event::Summoned { unit, by, ability });
        let event = self.own_event(unit_index, frame, scope.path.to(unit));
        if let Some(original) = original {
            self.copy_state(original, unit_index);
            self.restore_passives(unit_index, &event);
        }
        self.arrive(unit_index, &spawn, &event);
        Ok(())
    }

    /// Where the summon appears, and with which values. `None` if its place is nowhere.
    fn plan_summon(
        &self,
        summon: &Summon,
        original: Option<UnitIndex>,
        scope: &Scope<'_>,
    ) -> Known<Option<Spawn>> {
        let (read, frame, def) = (self.read(), scope.frame, &self.rules.units[summon.unit]);
        let source = self.state.units.get(scope.source());
        let ground = || frame.point.unwrap_or_default().flat();
        let body = Capsule {
            feet: source.map_or_else(ground, |unit| self.footing(unit)),
            radius: def.radius,
            height: def.height,
        };
        let Some(feet) = read.seen_from(scope.frame.viewpoint).landing_spot(
            body,
            read.resolve(&summon.at, scope)?,
            scope,
        ) else {
            return Ok(None);
        };
        let mut spawn = Spawn::new(summon.unit, self.read().side_of(&frame.credit).team, feet);
        spawn.facing_degrees = read.direction(frame).yaw().to_degrees();
        if let Some(original) = original {
            let unit = self.unit(original);
            spawn.stats = self.bases_to_copy(original, &spawn);
            // A copy that a dying unit makes must not be born dead.
            let resources = self.rules.all().filter(|_| unit.is_alive());
            spawn.resources = resources
                .map(|id| (id, self.config.rate.amount(unit.pool(id))))
                .collect();
        }
        for (stat, value) in &summon.stats {
            spawn.stats.push((*stat, read.eval(value, scope)?));
        }
        Ok(Some(spawn))
    }

    /// The base values that give a unit of the spawn's type the stats of the original.
    fn bases_to_copy(&self, original: UnitIndex, spawn: &Spawn) -> Vec<(StatId, f64)> {
        let (rules, unit) = (self.rules, self.unit(original));
        let mut bases = Vec::new();
        if unit.unit_type != spawn.unit_type {
            let replaced = rules.units[spawn.unit_type].stats.iter();
            let defaults = replaced.map(|(stat, _)| (stat, &rules.stats[*stat].default));
            let written = rules.units[unit.unit_type]
                .stats
                .iter()
                .map(|it| (&it.0, &it.1));
            let formulas = defaults.chain(written);
            bases.extend(formulas.map(|(stat, base)| (*stat, self.eval_on(original, base))));
        }
        bases.extend(&unit.bases);
        bases
    }

    /// Gives a new unit the abilities, cooldowns and effects of another. No hook runs. What the
    /// original applied to itself becomes the copy's own.
    fn copy_state(&mut self, original: UnitIndex, copy: UnitIndex) {
        let (rules, original) = (self.rules, self.unit(original).clone());
        let unit = self.unit_mut(copy);
        unit.slots.clone_from(&original.slots);
        unit.groups.clone_from(&original.groups);
        for ability in &rules.units[original.unit_type].abilities {
            unit.slot_mut(*ability).learnt.get_or_insert(true);
        }
        let is_held = |it: &&Effect| matches!(it.lifetime, Lifetime::InZone | Lifetime::Renewed);
        for effect in original.effects.iter().filter(|it| !is_held(it)) {
            let mut effect = Effect {
                serial: unit.next_serial,
                path: effect.path.to(unit.id),
                ..*effect
            };
            if effect.credit.source == original.id {
                // To a passive this is a new life, in which it makes its auras again.
                let is_passive = effect.lifetime == Lifetime::Passive;
                effect.captures.source_life = unit.life.wrapping_sub(is_passive.into());
                (effect.credit.source, effect.path) = (unit.id, effect.path.for_other_unit());
            }
            unit.next_serial += 1;
            unit.effects.push(effect);
        }
        self.state.derive(rules, self.config, copy);
    }

    /// Has a summon leave at the end of this tick.
    pub(in crate::sim) fn dismiss(&mut self, unit_index: UnitIndex) {
        if self.unit(unit_index).summoned.is_some() {
            self.unit_mut(unit_index).leaves_at = self.now();
            self.wake(unit_index);
        }
    }

    /// The owner that a summon's kills count for, if they do. The summon may have left.
    pub(super) fn credited_owner(&self, unit: UnitId) -> Option<UnitId> {
        let unit = self
            .state
            .units
            .get(unit)
            .or(self.state.departed.get(unit))?;
        unit.summoned
            .filter(|it| it.credits_owner)
            .map(|it| it.owner)
    }
}
