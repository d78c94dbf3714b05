//! Damage and healing, from an amount to a number.

use super::cx::Cx;
use super::events::{Event, Hit};
use super::frame::{Blow, Frame, Marks, Scope};
use super::probe::Note;
use super::state::Seat;
use super::time::Quantity;
use crate::ledger::{Kind, Outcome};
use crate::rules::defs::Proc;
use crate::rules::formula::Fact;
use crate::rules::step::TagList;
use crate::rules::table::{DamageTypeId, ResourceId};

/// Damage or healing before its type and any hook have had their say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attack {
    pub kind: Kind,
    pub amount: f64,
    pub damage_type: Option<DamageTypeId>,
    pub tags: TagList,
}

impl Cx<'_> {
    /// `None` on a client that cannot predict the amount.
    pub fn hit(&mut self, seat: Seat, attack: Attack, scope: &Scope<'_>) -> Option<()> {
        self.note(Note::Hit(seat, &attack, scope));
        let known = self.resolve(seat, attack, scope);
        self.note(Note::End);
        known
    }

    fn resolve(&mut self, seat: Seat, attack: Attack, scope: &Scope<'_>) -> Option<()> {
        let unit = self.unit(seat);
        if !unit.is_alive() {
            return Some(());
        }
        let (source, target) = (scope.source(), unit.id);
        let mut frame = scope.nested(scope.path.to(target));
        (frame.target, frame.pending) = (Some(target), None);
        frame.facts[Fact::Amount] = attack.amount;
        frame.facts[Fact::Crit] = 0.0;
        frame.cause = Marks {
            damage_type: attack.damage_type,
            tags: attack.tags,
            ..frame.marks()
        };
        let (dealer, taker) = (self.audience(source), self.audience(target));

        let mut amount = None;
        if !self.is_immune(seat, attack) {
            self.apply_damage_type(&mut frame, scope)?;
            amount = Some(frame.facts[Fact::Amount]);
            let hooks: &[_] = match attack.kind {
                Kind::Damage => &[
                    (dealer, Proc::BeforeDealt, target),
                    (taker, Proc::BeforeTaken, source),
                ],
                Kind::Heal => &[(taker, Proc::BeforeHealed, source)],
            };
            for (audience, proc, other) in hooks {
                amount = self.before(*audience, *proc, *other, &frame, Fact::Amount, amount);
            }
            if !self.unit(seat).is_alive() {
                return Some(());
            }
        }
        let outcome = match amount {
            None => Outcome::Immune,
            Some(_) if frame.facts[Fact::Crit] != 0.0 => Outcome::Crit,
            Some(_) => Outcome::Normal,
        };
        let number = amount.map_or(0, |amount| {
            self.round_hit(amount, attack.kind, target, &frame)
        });
        frame.facts[Fact::Amount] = number.into();
        self.land(seat, attack.kind, outcome, &mut frame);

        match attack.kind {
            _ if outcome == Outcome::Immune => {}
            Kind::Damage => {
                self.procs(dealer, Proc::Dealt, target, &frame);
                self.procs(taker, Proc::Taken, source, &frame);
            }
            Kind::Heal => self.procs(taker, Proc::Healed, source, &frame),
        }
        Some(())
    }

    fn is_immune(&self, seat: Seat, attack: Attack) -> bool {
        let unit = self.unit(seat);
        let refuses = |damage_type| {
            let mut defs = unit
                .effects
                .iter()
                .map(|e| &self.rules.effects[e.effect_type]);
            defs.any(|def| def.immune_to_types.contains(&damage_type))
        };
        (unit.status.invulnerable && attack.kind == Kind::Damage)
            || (unit.status.has_immunities && attack.damage_type.is_some_and(refuses))
    }

    /// Rolls the crit and runs the formula of the frame's damage type.
    fn apply_damage_type(&self, frame: &mut Frame, step: &Scope<'_>) -> Option<()> {
        let Some(damage_type) = frame.cause.damage_type else {
            return Some(());
        };
        let def = &self.rules.damage_types[damage_type];
        for (fact, formula) in [(Fact::Crit, &def.crit), (Fact::Amount, &def.formula)] {
            if let Some(formula) = formula {
                frame.facts[fact] = self.read().eval(formula, &Scope::of(frame, step.rng))?;
            }
        }
        Some(())
    }

    /// Changes shields and health by the frame's amount, and announces the number.
    fn land(&mut self, seat: Seat, kind: Kind, outcome: Outcome, frame: &mut Frame) {
        self.note(Note::Landing(seat));
        let amount = frame.facts[Fact::Amount];
        let rate = self.stage.rate;
        // State that a client received from this tick or later holds the hit already.
        let counted = self.unit(seat).as_of >= self.state.tick;
        let before = self.unit(seat).pool(ResourceId::HEALTH);
        let change = match kind {
            Kind::Heal => amount,
            Kind::Damage if counted || !self.unit(seat).status.shielded => -amount,
            Kind::Damage => -self.absorb(seat, amount),
        };
        let after = Quantity(before.0.saturating_add(rate.quantity(change).0).max(0));
        if !counted {
            self.set_pool(seat, ResourceId::HEALTH, after, frame.time);
        }
        let fatal = !self.unit(seat).is_alive();
        if fatal {
            self.unit_mut(seat).blow = Some(Blow::of(frame));
        }
        if kind == Kind::Damage {
            let dealt = rate.amount(Quantity(before.0 - after.0));
            frame.facts[Fact::Dealt] = dealt;
            let dealing = &mut self.scratch.chain.hook.dealing;
            *dealing = dealing.map(|sum| sum + dealt);
        }
        let hit = Hit {
            id: frame.path.hit_id(frame.credit.source),
            source: frame.credit.source,
            target: self.unit(seat).id,
            kind,
            damage_type: frame.cause.damage_type,
            amount: amount as u32,
            outcome,
            fatal,
            ability: frame.credit.ability,
            effect: frame.effect,
            roll_key: frame.path.key,
        };
        self.note(Note::Landed(seat, &hit));
        self.emit(Event::Hit(hit));
        if self.unit(seat).status.shielded {
            self.end_effects(seat, frame, |def, it| {
                def.absorb.is_some() && it.absorb <= 0.0
            });
        }
    }

    /// Takes what it can from shields, oldest first, and returns the rest.
    fn absorb(&mut self, seat: Seat, mut amount: f64) -> f64 {
        for effect in &mut self.unit_mut(seat).effects {
            let taken = amount.min(effect.absorb);
            effect.absorb -= taken;
            amount -= taken;
        }
        amount
    }
}

impl Blow {
    pub fn of(frame: &Frame) -> Self {
        Self {
            source: frame.credit.source,
            lineage: frame.credit.lineage,
            path: frame.path,
            marks: frame.cause,
        }
    }
}
