//! Health, mana and the like: gaining, spending and regeneration.

use crate::query::scope::Scope;
use crate::rules::Rules;
use crate::rules::formula::Formula;
use crate::rules::table::{Definition, ResourceId};
use crate::sim::cx::Cx;
use crate::state::State;
use crate::state::credit::KillingBlow;
use crate::state::events::ResourceChange;
use crate::state::mode::{Known, known_if};
use crate::state::settings::Config;
use crate::state::time::{Quantity, Time};
use crate::state::units::UnitIndex;

impl State {
    /// Sets every resource to its starting amount.
    pub fn fill_resources(&mut self, rules: &Rules, config: &Config, unit_index: UnitIndex) {
        // A maximum may depend on a resource that is filled after it.
        let passes = 1 + rules
            .resources
            .defs
            .iter()
            .filter(|def| def.feeds_stats)
            .count();
        for _ in 0..passes {
            for (id, def) in rules.resources.iter() {
                let start = def
                    .start
                    .as_ref()
                    .map(|it| self.eval_on(rules, config, unit_index, it));
                let (now, unit) = (self.now(), &mut self.units[unit_index]);
                let amount = start.unwrap_or(unit.stat(def.max)).max(0.0);
                let pool = &mut unit.pools[id.index()];
                (pool.value, pool.regen_from) = (config.rate.quantity(amount), now);
            }
            self.derive(rules, config, unit_index);
        }
    }
}

impl Cx<'_> {
    /// Adds to a living unit's resource, or takes from it. This is not a hit: it shows no number
    /// and sets off no procs. It can kill.
    pub(in crate::sim) fn gain(
        &mut self,
        unit_index: UnitIndex,
        resource: ResourceId,
        amount: f64,
        scope: &Scope<'_>,
    ) {
        if !self.unit(unit_index).is_alive() {
            return;
        }
        let held = self.unit(unit_index).pool(resource).0;
        let value = Quantity(held.saturating_add(self.config.rate.quantity(amount).0));
        self.set_pool(unit_index, resource, value, scope.frame.time);
        if let Some(changes) = &mut self.scratch.resource_changes {
            let (unit, rate) = (&self.state.units[unit_index], self.config.rate);
            let stored = unit.pool(resource).0;
            changes.push(ResourceChange {
                unit: unit.id,
                resource,
                amount: rate.amount(Quantity(stored - held)),
                wasted: rate.amount(Quantity(value.0.saturating_sub(stored).max(0))),
            });
        }
        let unit = self.unit_mut(unit_index);
        if !unit.is_alive() {
            unit.killing_blow = Some(KillingBlow {
                path: scope.path.to(unit.id),
                cause: scope.frame.as_cause(),
                ..KillingBlow::of(scope.frame)
            });
        }
    }

    /// Takes the whole amount or nothing, and returns whether the unit could pay.
    pub(in crate::sim) fn try_spend(
        &mut self,
        unit_index: UnitIndex,
        resource: ResourceId,
        amount: &Formula,
        scope: &Scope<'_>,
    ) -> Known<bool> {
        let is_told =
            resource == ResourceId::HEALTH || self.rules.disclosure.resource(resource).predicted;
        known_if(is_told || self.simulates(unit_index))?;
        let amount = self.read().eval(amount, scope)?.max(0.0);
        let unit = self.unit(unit_index);
        let can_pay = unit.is_alive() && unit.pool(resource) >= self.config.rate.quantity(amount);
        if can_pay {
            self.gain(unit_index, resource, -amount, scope);
        }
        Ok(can_pay)
    }

    /// Sets a resource for the host. Giving a dead unit health revives it.
    pub(in crate::sim) fn set_resource(
        &mut self,
        unit_index: UnitIndex,
        resource: ResourceId,
        amount: f64,
    ) {
        let value = self.config.rate.quantity(amount);
        if resource != ResourceId::HEALTH || self.unit(unit_index).is_alive() {
            self.set_pool(unit_index, resource, value, self.now());
        } else if value > Quantity(0) {
            let event = self.begin_event(unit_index);
            self.in_scope(&event, |cx, scope| cx.revive(unit_index, amount, scope));
        }
    }

    /// Sets a resource. A change against the direction of `regen` restarts its `regen_delay`.
    pub(super) fn set_pool(
        &mut self,
        unit_index: UnitIndex,
        resource: ResourceId,
        value: Quantity,
        time: Time,
    ) {
        let def = &self.rules.resources[resource];
        let was = self.unit(unit_index).pool(resource);
        let value = self.store(unit_index, resource, value);
        if let (Some(regen), Some(delay)) = (&def.regen, &def.regen_delay)
            && value != was
            && (value < was) == (self.eval_on(unit_index, regen) >= 0.0)
        {
            let from = time + self.config.rate.span(self.eval_on(unit_index, delay));
            self.unit_mut(unit_index).pools[resource.index()].regen_from = from;
        }
        if def.regen.is_some() || value.0 == 0 || self.rules.regen_varies() {
            self.wake(unit_index);
        }
    }

    /// Stores a value within the resource's bounds, and returns what was stored.
    pub(crate) fn store(
        &mut self,
        unit_index: UnitIndex,
        resource: ResourceId,
        value: Quantity,
    ) -> Quantity {
        let was = self.unit(unit_index).pool(resource);
        let value = if value > was {
            value.min(self.maximum(unit_index, resource))
        } else {
            value
        };
        let value = value.max(Quantity(0));
        let (tick, unit) = (self.state.tick, &mut self.state.units[unit_index]);
        unit.pools[resource.index()].value = value;
        if resource == ResourceId::HEALTH && value.0 == 0 && was.0 > 0 {
            let is_blocked = unit.status.cannot_cast || unit.status.cannot_cast_some;
            (unit.fell_at, unit.fell_unblocked) = (tick, !is_blocked);
        }
        if self.rules.resources[resource].feeds_stats && value != was {
            self.update_stats(unit_index);
        }
        value
    }

    fn maximum(&self, unit_index: UnitIndex, resource: ResourceId) -> Quantity {
        let max = self
            .unit(unit_index)
            .stat(self.rules.resources[resource].max);
        self.config.rate.quantity(max)
    }

    /// The resource's `regen`, if that can still change it.
    pub(super) fn regen_rate(&self, unit_index: UnitIndex, resource: ResourceId) -> Option<f64> {
        let rate = self.eval_on(unit_index, self.rules.resources[resource].regen.as_ref()?);
        let value = self.unit(unit_index).pool(resource);
        let has_room = if rate > 0.0 {
            value < self.maximum(unit_index, resource)
        } else {
            value.0 > 0
        };
        (rate != 0.0 && has_room).then_some(rate)
    }

    /// Runs one tick of regeneration.
    pub(in crate::sim) fn regenerate(&mut self, unit_index: UnitIndex) {
        for resource in self.rules.all::<ResourceId>() {
            if let Some(rate) = self.regen_rate(unit_index, resource)
                && self.unit(unit_index).is_alive()
            {
                let pool = self.unit(unit_index).pools[resource.index()];
                let span = (self.now() - pool.regen_from).clamp(Time::ZERO, Time::TICK);
                // A quantity has the same scale as time, so a rate times a span is a quantity.
                let gained = (rate * span.0 as f64 + 0.5f64.copysign(rate)) as i64;
                self.store(
                    unit_index,
                    resource,
                    Quantity(pool.value.0.saturating_add(gained)),
                );
            }
        }
    }
}
