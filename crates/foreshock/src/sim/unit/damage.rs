//! The damage pipeline, which healing shares: immunity, the damage type, before-hooks, rounding,
//! shields, health and procs.

use crate::ledger::{Kind, Outcome};
use crate::query::hooks::PendingHit;
use crate::query::scope::Scope;
use crate::query::trace::TraceEvent;
use crate::rules::defs::Proc;
use crate::rules::formula::Fact;
use crate::rules::table::{OutcomeId, ResourceId};
use crate::sim::cx::Cx;
use crate::sim::script::procs::Cancelled;
use crate::state::credit::{EventCause, KillingBlow};
use crate::state::events::{Event, Hit};
use crate::state::frame::{Frame, Tally};
use crate::state::mode::Known;
use crate::state::time::Quantity;
use crate::state::units::UnitIndex;

impl Cx<'_> {
    /// Hurts or heals a unit for the step's source. A dead unit takes nothing.
    pub(crate) fn hit(
        &mut self,
        unit_index: UnitIndex,
        hit: PendingHit,
        scope: &Scope<'_>,
    ) -> Known<()> {
        self.trace(TraceEvent::Hit(unit_index, &hit, scope));
        let known = self.resolve_hit(unit_index, hit, scope);
        self.trace(TraceEvent::End);
        known
    }

    fn resolve_hit(
        &mut self,
        unit_index: UnitIndex,
        hit: PendingHit,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let unit = self.unit(unit_index);
        let is_overkill = !unit.is_alive();
        let can_take_it = match hit.kind {
            Kind::Damage if is_overkill => self
                .read()
                .overkill_capsule(unit, scope.frame.viewpoint)
                .is_some(),
            Kind::Damage | Kind::Heal => !is_overkill && !scope.is_overkill(),
        };
        if !can_take_it {
            return Ok(());
        }
        let (source, target) = (scope.source(), unit.id);
        let mut frame = scope.nested(scope.path.to(target));
        frame.impact = frame.impact.filter(|_| frame.target == Some(target));
        (frame.target, frame.pending, frame.overkill) = (Some(target), None, is_overkill);
        frame.facts[Fact::Amount] = hit.amount;
        frame.facts[Fact::Crit] = 0.0;
        frame.cause = EventCause {
            damage_type: hit.damage_type,
            tags: hit.tags,
            ..frame.as_cause()
        };
        let (dealer, taker) = (self.listeners(source), self.listeners(target));

        let mut amount = Err(Cancelled(None));
        if !self.is_immune(unit_index, hit) {
            self.apply_damage_type(&mut frame, scope)?;
            amount = Ok(frame.facts[Fact::Amount]);
            let hooks: &[_] = match hit.kind {
                Kind::Damage => &[
                    (dealer, Proc::BeforeDealt, target),
                    (taker, Proc::BeforeTaken, source),
                ],
                Kind::Heal => &[(taker, Proc::BeforeHealed, source)],
            };
            for (listeners, proc, other) in hooks {
                amount = amount.and_then(|it| {
                    self.run_before_hooks(*listeners, *proc, *other, &frame, Fact::Amount, it)
                });
            }
            if !is_overkill && !self.unit(unit_index).is_alive() {
                return Ok(());
            }
        }
        let outcome = match amount {
            Err(_) => Outcome::Immune,
            Ok(_) if frame.facts[Fact::Crit] != 0.0 => Outcome::Crit,
            Ok(_) => Outcome::Normal,
        };
        let number = amount.map_or(0, |amount| self.round_hit(amount, hit.kind, target, &frame));
        frame.facts[Fact::Amount] = number.into();
        let cancelled_as = amount.err().and_then(|it| it.0);
        if is_overkill {
            let hit = self.hit_event(unit_index, hit.kind, (outcome, cancelled_as), &frame);
            self.emit(Event::Overkill(Hit {
                fatal: false,
                ..hit
            }));
            return Ok(());
        }
        self.land(unit_index, hit.kind, outcome, cancelled_as, &mut frame);

        match hit.kind {
            _ if outcome == Outcome::Immune => {}
            Kind::Damage => {
                self.run_procs(dealer, Proc::Dealt, target, &frame);
                self.run_procs(taker, Proc::Taken, source, &frame);
            }
            Kind::Heal => self.run_procs(taker, Proc::Healed, source, &frame),
        }
        Ok(())
    }

    /// Shows a number of 0 for a cast, effect or push that a `cancel` with a name has stopped.
    pub(in crate::sim) fn announce_cancel(
        &mut self,
        unit_index: UnitIndex,
        Cancelled(name): Cancelled,
        frame: &Frame,
    ) {
        if name.is_some() && self.unit(unit_index).is_alive() {
            let mut frame = Frame {
                cause: frame.as_cause(),
                ..*frame
            };
            frame.facts[Fact::Amount] = 0.0;
            self.land(unit_index, Kind::Damage, Outcome::Immune, name, &mut frame);
        }
    }

    fn is_immune(&self, unit_index: UnitIndex, hit: PendingHit) -> bool {
        let unit = self.unit(unit_index);
        let refuses = |damage_type| {
            let mut defs = unit
                .acting_effects()
                .map(|it| &self.rules.effects[it.effect_type]);
            defs.any(|def| def.immune_to_types.contains(&damage_type))
        };
        (unit.status.invulnerable && hit.kind == Kind::Damage)
            || (unit.status.has_immunities && hit.damage_type.is_some_and(refuses))
    }

    /// Rolls the crit and runs the formula of the frame's damage type.
    fn apply_damage_type(&self, frame: &mut Frame, step: &Scope<'_>) -> Known<()> {
        let Some(damage_type) = frame.cause.damage_type else {
            return Ok(());
        };
        let def = &self.rules.damage_types[damage_type];
        for (fact, formula) in [(Fact::Crit, &def.crit), (Fact::Amount, &def.formula)] {
            if let Some(formula) = formula {
                frame.facts[fact] = self.read().eval(formula, &Scope::of(frame, step.rng))?;
            }
        }
        Ok(())
    }

    fn hit_event(
        &self,
        unit_index: UnitIndex,
        kind: Kind,
        (outcome, cancelled_as): (Outcome, Option<OutcomeId>),
        frame: &Frame,
    ) -> Hit {
        let unit = self.unit(unit_index);
        Hit {
            id: frame.path.hit_id(frame.credit.source),
            source: frame.credit.source,
            target: unit.id,
            kind,
            damage_type: frame.cause.damage_type,
            amount: frame.facts[Fact::Amount] as u32,
            outcome,
            cancelled_as,
            fatal: !unit.is_alive(),
            ability: frame.credit.ability,
            effect: frame.effect,
            impact: frame.impact,
            roll_key: frame.path.key,
        }
    }

    /// Changes shields and health by the frame's amount, and announces the number.
    fn land(
        &mut self,
        unit_index: UnitIndex,
        kind: Kind,
        outcome: Outcome,
        cancelled_as: Option<OutcomeId>,
        frame: &mut Frame,
    ) {
        self.trace(TraceEvent::Landing(unit_index));
        let (unit, amount, rate) = (
            self.unit(unit_index),
            frame.facts[Fact::Amount],
            self.config.rate,
        );
        // On a client, a unit's state from this tick or a later one includes the hit already.
        let changes_health = unit.as_of < self.state.tick && self.mode.hits_change_health();
        let before = unit.pool(ResourceId::HEALTH);
        let change = match kind {
            Kind::Heal => amount,
            Kind::Damage if changes_health && unit.status.shielded => {
                -self.absorb(unit_index, amount)
            }
            Kind::Damage => -amount,
        };
        let after = Quantity(before.0.saturating_add(rate.quantity(change).0).max(0));
        if changes_health {
            self.set_pool(unit_index, ResourceId::HEALTH, after, frame.time);
        }
        if !self.unit(unit_index).is_alive() {
            self.unit_mut(unit_index).killing_blow = Some(KillingBlow::of(frame));
        }
        if kind == Kind::Damage {
            frame.facts[Fact::Dealt] = rate.amount(Quantity(before.0 - after.0));
            self.scratch.script.count_hit(Tally {
                dealt: frame.facts[Fact::Dealt],
                landed: outcome != Outcome::Immune,
                crit: outcome == Outcome::Crit,
            });
        }
        let hit = self.hit_event(unit_index, kind, (outcome, cancelled_as), frame);
        self.trace(TraceEvent::Landed(unit_index, &hit));
        self.emit(Event::Hit(hit));
        if self.unit(unit_index).status.shielded {
            self.end_effects(unit_index, frame, |def, it| {
                def.absorb.is_some() && it.absorb <= 0.0
            });
        }
    }

    /// Takes what it can from shields, oldest first, and returns the rest.
    fn absorb(&mut self, unit_index: UnitIndex, mut amount: f64) -> f64 {
        let effects = self.unit_mut(unit_index).effects.iter_mut();
        for effect in effects.filter(|it| !it.suppressed) {
            let taken = amount.min(effect.absorb);
            effect.absorb -= taken;
            amount -= taken;
        }
        amount
    }
}
