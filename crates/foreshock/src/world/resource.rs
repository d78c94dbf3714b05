//! Health, mana and the like.

use super::cx::Cx;
use super::frame::{Blow, Scope};
use super::settings::Stage;
use super::state::{Seat, State};
use super::time::{Quantity, Time};
use crate::rules::Rules;
use crate::rules::formula::Formula;
use crate::rules::table::{Definition, ResourceId};

impl Rules {
    /// Whether any `regen` is a formula, which an effect could set going.
    pub(crate) fn regen_varies(&self) -> bool {
        let mut regens = self.resources.defs.iter().flat_map(|def| &def.regen);
        regens.any(|regen| !matches!(regen, Formula::Const(_)))
    }
}

impl State {
    /// Sets every resource to its starting amount.
    pub fn fill(&mut self, rules: &Rules, stage: &Stage, seat: Seat) {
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
                    .map(|start| self.eval_on(rules, stage, seat, start));
                let (now, unit) = (self.now(), &mut self.units[seat]);
                let amount = start.unwrap_or(unit.stat(def.max)).max(0.0);
                let pool = &mut unit.pools[id.index()];
                (pool.value, pool.regen_from) = (stage.rate.quantity(amount), now);
            }
            self.derive(rules, stage, seat);
        }
    }
}

impl Cx<'_> {
    /// A change that is no hit: it shows no number and sets off no procs.
    pub fn gain(&mut self, seat: Seat, resource: ResourceId, amount: f64, scope: &Scope<'_>) {
        if !self.unit(seat).is_alive() {
            return;
        }
        let held = self.unit(seat).pool(resource).0;
        let value = Quantity(held.saturating_add(self.stage.rate.quantity(amount).0));
        self.set_pool(seat, resource, value, scope.frame.time);
        if !self.unit(seat).is_alive() {
            self.unit_mut(seat).blow = Some(Blow {
                path: scope.path.to(self.unit(seat).id),
                marks: scope.frame.marks(),
                ..Blow::of(scope.frame)
            });
        }
    }

    /// A change against the direction of `regen` restarts `regen_delay`.
    pub fn set_pool(&mut self, seat: Seat, resource: ResourceId, value: Quantity, time: Time) {
        let def = &self.rules.resources[resource];
        let was = self.unit(seat).pool(resource);
        let value = self.store(seat, resource, value);
        if let (Some(regen), Some(delay)) = (&def.regen, &def.regen_delay)
            && value != was
            && (value < was) == (self.eval_on(seat, regen) >= 0.0)
        {
            let from = time + self.stage.rate.span(self.eval_on(seat, delay));
            self.unit_mut(seat).pools[resource.index()].regen_from = from;
        }
        if def.regen.is_some() || value.0 == 0 || self.rules.regen_varies() {
            self.wake(seat);
        }
    }

    fn store(&mut self, seat: Seat, resource: ResourceId, value: Quantity) -> Quantity {
        let def = &self.rules.resources[resource];
        let was = self.unit(seat).pool(resource);
        let value = if value > was {
            value.min(self.ceiling(seat, resource))
        } else {
            value
        };
        let value = value.max(Quantity(0));
        self.unit_mut(seat).pools[resource.index()].value = value;
        if def.feeds_stats && value != was {
            self.restat(seat);
        }
        value
    }

    fn ceiling(&self, seat: Seat, resource: ResourceId) -> Quantity {
        let max = self.unit(seat).stat(self.rules.resources[resource].max);
        self.stage.rate.quantity(max)
    }

    /// Each resource that `regen` can still change, with its rate.
    pub fn regenerating(&self, seat: Seat, resource: ResourceId) -> Option<f64> {
        let rate = self.eval_on(seat, self.rules.resources[resource].regen.as_ref()?);
        let value = self.unit(seat).pool(resource);
        let room = if rate > 0.0 {
            value < self.ceiling(seat, resource)
        } else {
            value.0 > 0
        };
        (rate != 0.0 && room).then_some(rate)
    }

    pub fn regenerate(&mut self, seat: Seat) {
        for resource in self.rules.all::<ResourceId>() {
            if let Some(rate) = self.regenerating(seat, resource)
                && self.unit(seat).is_alive()
            {
                let pool = self.unit(seat).pools[resource.index()];
                let span = (self.now() - pool.regen_from).clamp(Time::ZERO, Time::TICK);
                let gained = (rate * span.0 as f64 + 0.5f64.copysign(rate)) as i64;
                self.store(
                    seat,
                    resource,
                    Quantity(pool.value.0.saturating_add(gained)),
                );
            }
        }
    }
}
