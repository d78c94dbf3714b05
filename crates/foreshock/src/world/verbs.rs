//! What each verb does.

use super::cx::Cx;
use super::events::{Cue, Event};
use super::frame::{Binding, Frame, Scope};
use super::hit::Attack;
use super::ids::{Path, Turn, UnitId};
use super::state::Seat;
use super::time::{Rate, Time};
use crate::ledger::Kind;
use crate::limits::VALUES_MAX;
use crate::rules::formula::{Formula, Place, Role};
use crate::rules::step::{Step, Strike, Verb};
use crate::rules::table::{CueTypeId, ResourceId};
use crate::trigger::Flow;

impl Cx<'_> {
    /// `None` on a client that cannot predict the step.
    pub fn perform(&mut self, verb: &Verb, to: Option<Role>, scope: &Scope<'_>) -> Option<Flow> {
        let decides = matches!(
            verb,
            Verb::Set(_) | Verb::Cancel | Verb::Let(..) | Verb::Do(_)
        );
        self.scratch.chain.acted |= !matches!(verb, Verb::Let(..) | Verb::Do(_));
        if self.predicting.is_some() && scope.frame.foreign && !decides {
            return None;
        }
        let read = self.read();
        let reached = |role| {
            let unit = read.id_of(role, scope);
            let unit = unit.filter(|_| !read.is_outlived(role, scope));
            unit.unwrap_or(UnitId::UNKNOWN)
        };
        let chosen = match to {
            Some(role) => Some(reached(role)),
            None => scope.selected.map(|it| it.unit).or(scope.frame.recipient),
        };
        if scope.frame.restoring && !self.restores(verb, chosen, scope) {
            return Some(Flow::Continue);
        }
        let recipient = match verb.default_recipient() {
            Some(role) => chosen.or_else(|| Some(reached(role))),
            None => {
                self.perform_alone(verb, chosen, scope)?;
                return Some(Flow::Continue);
            }
        };
        let Some(seat) = recipient.and_then(|unit| self.state.units.seat(unit)) else {
            return Some(Flow::Continue);
        };
        if let Verb::Spend {
            resource,
            amount,
            otherwise,
        } = verb
        {
            return self.try_spend(seat, *resource, amount, otherwise, scope);
        }
        self.perform_on(verb, seat, scope)?;
        Some(Flow::Continue)
    }

    /// Whether a step of a passive's `on_apply` puts back something that its bearer lost by dying.
    fn restores(&self, verb: &Verb, to: Option<UnitId>, scope: &Scope<'_>) -> bool {
        let read = self.read();
        let Some(bearer) = read.reached(Role::Bearer, scope) else {
            return false;
        };
        match verb {
            Verb::Let(..) | Verb::Do(_) | Verb::Delay { .. } => true,
            Verb::Apply { effect, .. } => {
                to.or(scope.target()) == Some(bearer.id) && bearer.stacks(*effect) == 0
            }
            Verb::Spawn { object, .. } => {
                let carrier = self.rules.objects[*object].attach;
                carrier.and_then(|role| read.id_of(role, scope)) == Some(bearer.id)
            }
            _ => false,
        }
    }

    fn perform_on(&mut self, verb: &Verb, seat: Seat, scope: &Scope<'_>) -> Option<()> {
        let (read, frame) = (self.read(), scope.frame);
        let count = |formula: &Option<Formula>| match formula {
            Some(formula) => read.count(formula, scope),
            None => Some(u32::MAX),
        };
        match verb {
            Verb::Damage(strike) => self.strike(Kind::Damage, strike, seat, scope)?,
            Verb::Heal(strike) => self.strike(Kind::Heal, strike, seat, scope)?,
            Verb::Apply {
                effect,
                stacks,
                duration,
            } => {
                let stacks = read.count(stacks, scope)?;
                let seconds = match duration {
                    Some(duration) => Some(read.eval(duration, scope)?),
                    None => None,
                };
                self.apply(seat, (*effect, stacks, seconds).into(), scope)?;
            }
            Verb::Remove { effect, stacks } => {
                let stacks = count(stacks)?;
                self.remove_stacks(seat, *effect, stacks, frame);
            }
            Verb::Dispel { tag, count: most } => {
                let most = count(most)?;
                self.dispel(seat, *tag, most, scope);
            }
            Verb::Gain { resource, amount } => {
                let amount = read.eval(amount, scope)?;
                self.gain(seat, *resource, amount, scope);
            }
            Verb::Push { metres, from, over } => {
                let (metres, over) = (read.measure(metres, scope)?, self.span(over, scope)?);
                self.push(seat, metres, *from, over, scope);
            }
            Verb::Dash {
                metres,
                toward,
                over,
            } => {
                let (metres, over) = (read.measure(metres, scope)?, self.span(over, scope)?);
                self.dash(seat, metres, *toward, over, scope);
            }
            Verb::Teleport(place) => self.teleport(seat, *place, scope),
            Verb::Interrupt => self.interrupt(seat, frame),
            Verb::Revive(health) if self.predicting.is_none() => {
                let health = read.eval(health, scope)?;
                self.revive(seat, health, scope);
            }
            Verb::Cast(ability) => self.cast_freely(seat, *ability, scope),
            Verb::ReduceCooldown { ability, by } => {
                let by = read.eval_or(by, Rate::ENDLESS_SECONDS, scope)?;
                let by = self.stage.rate.span(by);
                self.unit_mut(seat).hasten(*ability, by, frame.time);
            }
            _ => return None,
        }
        Some(())
    }

    /// The verbs that need no recipient.
    fn perform_alone(&mut self, verb: &Verb, to: Option<UnitId>, scope: &Scope<'_>) -> Option<()> {
        let nested = || Frame {
            recipient: to.filter(|unit| scope.target() != Some(*unit) || scope.selected.is_none()),
            ..scope.nested(scope.path.turn(Turn::Nested, 0u32))
        };
        match verb {
            Verb::Spawn {
                object,
                at,
                toward,
                fan,
            } => self.spawn_objects(*object, *at, *toward, fan, scope)?,
            Verb::Redirect {
                toward,
                yaw,
                scatter,
                take,
            } => self.redirect(*toward, yaw, scatter, *take, scope)?,
            Verb::Destroy => self.destroy(scope.frame.object? as usize, scope.frame),
            Verb::Summon { unit, at, lifetime } if self.predicting.is_none() => {
                let seconds = self
                    .read()
                    .eval_or(lifetime, Rate::ENDLESS_SECONDS, scope)?;
                self.summon(*unit, *at, self.stage.rate.span(seconds), scope);
            }
            Verb::Cue { cue, with } => {
                let mut cue = self.cue(*cue, scope.path, scope);
                cue.target = to.or(cue.target);
                for (place, formula) in with {
                    cue.values[usize::from(*place)] = self.read().eval(formula, scope)? as f32;
                }
                self.emit(Event::Cue(cue));
            }
            Verb::Let(name, value) => {
                let read = self.read();
                let mut binding = Binding::new(*name, read.eval(value, scope));
                binding.outlived = match value {
                    Formula::Unit(role) => read.is_outlived(*role, scope),
                    Formula::Let(name) => read.is_outlived(Role::Let(*name), scope),
                    _ => false,
                };
                self.scratch.chain.lets.push(binding);
            }
            Verb::Set(value) => {
                let value = self.read().eval(value, scope)?;
                let pending = &mut self.scratch.chain.pending;
                *pending = pending.map(|_| value);
            }
            Verb::Cancel => self.scratch.chain.pending = None,
            Verb::Do(steps) => self.run_list(steps, &nested()),
            Verb::Delay { after, body } => {
                let after = self.span(after, scope)?;
                self.delay(*body, after, nested());
            }
            Verb::Call(id, with) => self.call_host(*id, with, to, scope)?,
            _ => return None,
        }
        Some(())
    }

    pub fn span(&self, formula: &Formula, scope: &Scope<'_>) -> Option<Time> {
        Some(self.stage.rate.span(self.read().eval(formula, scope)?))
    }

    fn strike(&mut self, kind: Kind, strike: &Strike, seat: Seat, scope: &Scope<'_>) -> Option<()> {
        let attack = Attack {
            kind,
            amount: self.read().eval(&strike.amount, scope)?,
            damage_type: strike.damage_type,
            tags: strike.tags,
        };
        self.hit(seat, attack, scope)
    }

    fn try_spend(
        &mut self,
        seat: Seat,
        resource: ResourceId,
        amount: &Formula,
        otherwise: &[Step],
        scope: &Scope<'_>,
    ) -> Option<Flow> {
        let known =
            resource == ResourceId::HEALTH || self.rules.disclosure.resource(resource).predicted;
        if !known && !self.steps(seat) {
            return None;
        }
        let amount = self.read().eval(amount, scope)?.max(0.0);
        let unit = self.unit(seat);
        if unit.is_alive() && unit.pool(resource) >= self.stage.rate.quantity(amount) {
            self.gain(seat, resource, -amount, scope);
            return Some(Flow::Continue);
        }
        self.run_list(
            otherwise,
            &scope.nested(scope.path.turn(Turn::Nested, 1u32)),
        );
        Some(Flow::Stop)
    }

    pub fn cue(&self, cue_type: CueTypeId, path: Path, scope: &Scope<'_>) -> Cue {
        let read = self.read();
        Cue {
            id: path.cue_id(),
            cue_type,
            source: Some(scope.source()),
            target: scope.target(),
            point: read.place(Place::Point, scope).unwrap_or_default(),
            direction: read.direction(scope.frame),
            values: [0.0; VALUES_MAX],
        }
    }
}

impl Verb {
    /// Whom it acts on without `to`; `None` if it needs no one.
    fn default_recipient(&self) -> Option<Role> {
        match self {
            Self::Damage(_)
            | Self::Heal(_)
            | Self::Apply { .. }
            | Self::Remove { .. }
            | Self::Dispel { .. }
            | Self::Push { .. }
            | Self::Interrupt
            | Self::Revive(_) => Some(Role::Target),
            Self::Gain { .. }
            | Self::Spend { .. }
            | Self::Dash { .. }
            | Self::Teleport(_)
            | Self::Cast(_)
            | Self::ReduceCooldown { .. } => Some(Role::Source),
            _ => None,
        }
    }
}
