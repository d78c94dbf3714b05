//! What each verb does. The match in [`Cx::dispatch`] hands each to its subsystem.

use crate::ledger::Kind;
use crate::limits::VALUES_MAX;
use crate::query::hooks::PendingHit;
use crate::query::scope::Scope;
use crate::rules::formula::{Formula, Role, finite};
use crate::rules::place::Place;
use crate::rules::step::{Instruction, Strike, Verb};
use crate::rules::table::{CueTypeId, LetId};
use crate::rules::verb::Prediction;
use crate::sim::cx::Cx;
use crate::sim::effect::apply::Application;
use crate::state::captures::Binding;
use crate::state::events::{Cue, Event};
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::mode::{Known, Unpredictable, known_if};
use crate::state::units::UnitIndex;
use crate::trigger::Flow;

/// Why a verb did not run.
#[derive(Clone, Copy)]
enum Skipped {
    /// The unit that it acts on is gone. The list goes on without it.
    NoRecipient,
    Unpredictable,
}

impl From<Unpredictable> for Skipped {
    fn from(_: Unpredictable) -> Self {
        Self::Unpredictable
    }
}

impl Cx<'_> {
    /// Runs a verb once, on the unit that its `to`, its selector or the table of verbs names.
    pub(super) fn perform(&mut self, instruction: &Instruction, scope: &Scope<'_>) -> Known<Flow> {
        let (verb, info) = (&instruction.verb, instruction.verb.info());
        self.scratch.script.has_acted |= info.acts;
        known_if(self.mode.runs_verb(info.prediction, scope.frame.foreign))?;
        let read = self.read();
        let reached = |role| {
            let unit = read.id_of(role, scope);
            let unit = unit.filter(|_| !read.is_outlived(role, scope));
            unit.unwrap_or(UnitId::UNKNOWN)
        };
        let to = match instruction.to {
            Some(role) => Some(reached(role)),
            None => scope.selected.map(|it| it.unit).or(scope.frame.recipient),
        };
        // Overkill needs only what leads to a number.
        let leads_to_a_number =
            matches!(verb, Verb::Damage(_)) || info.prediction == Prediction::Always;
        if scope.is_overkill() && (!leads_to_a_number || scope.struck().is_some()) {
            return Ok(Flow::Continue);
        }
        if scope.frame.restoring && !self.restores(verb, to, scope) {
            return Ok(Flow::Continue);
        }
        let recipient = info
            .recipient
            .map(|role| to.unwrap_or_else(|| reached(role)));
        let recipient = recipient.and_then(|unit| self.state.units.index_of(unit));
        // A push moves its victim from where it is now, so it must be measured from there too. A
        // player's own unit is in the present on its screen, which keeps its recoil predictable.
        let (present, in_the_present);
        let is_viewer = || scope.is_viewer(recipient.map(|index| self.unit(index).id));
        let scope = if matches!(verb, Verb::Push { .. }) && !is_viewer() {
            present = scope.frame.in_the_present();
            in_the_present = Scope {
                frame: &present,
                ..*scope
            };
            &in_the_present
        } else {
            scope
        };
        match self.dispatch(verb, to, recipient.ok_or(Skipped::NoRecipient), scope) {
            Ok(flow) => Ok(flow),
            Err(Skipped::NoRecipient) => Ok(Flow::Continue),
            Err(Skipped::Unpredictable) => Err(Unpredictable),
        }
    }

    /// `to` is the unit that the step itself names, if any. `unit` is the recipient, for the verbs
    /// that have one.
    #[inline]
    fn dispatch(
        &mut self,
        verb: &Verb,
        to: Option<UnitId>,
        unit: Result<UnitIndex, Skipped>,
        scope: &Scope<'_>,
    ) -> Result<Flow, Skipped> {
        let (read, frame) = (self.read(), scope.frame);
        match verb {
            Verb::Damage(strike) => match scope
                .struck()
                .filter(|_| unit.is_err() && to.is_none_or(|it| it == UnitId::UNKNOWN))
            {
                Some(object) => self.hurt_object(object, self.amount_of(strike, scope)?, scope),
                None => self.strike(unit?, Kind::Damage, strike, scope)?,
            },
            Verb::Heal(strike) => self.strike(unit?, Kind::Heal, strike, scope)?,
            Verb::Apply {
                effect,
                stacks,
                duration,
            } => {
                let (unit, stacks) = (unit?, read.count(stacks, scope)?);
                let application = Application {
                    seconds: duration
                        .as_ref()
                        .map(|it| read.eval(it, scope))
                        .transpose()?,
                    ..Application::new(*effect, stacks)
                };
                self.apply(unit, application, scope)?;
            }
            Verb::Remove {
                effect,
                stacks,
                mine,
            } => {
                let applier = mine.then(|| scope.source());
                self.remove_stacks(
                    unit?,
                    *effect,
                    read.count_or_all(stacks, scope)?,
                    applier,
                    frame,
                );
            }
            Verb::Dispel { tag, count } => {
                self.dispel(unit?, *tag, read.count_or_all(count, scope)?, scope);
            }
            Verb::Gain { resource, amount } => {
                self.gain(unit?, *resource, read.eval(amount, scope)?, scope);
            }
            Verb::Spend {
                resource,
                amount,
                otherwise,
            } => {
                if !self.try_spend(unit?, *resource, amount, scope)? {
                    self.run_list(otherwise, &else_frame(scope));
                    return Ok(Flow::Stop);
                }
            }
            Verb::Push {
                travel,
                place,
                toward,
            } => self.push(unit?, travel, read.resolve(place, scope)?, *toward, scope)?,
            Verb::Dash { travel, toward } => {
                self.dash(unit?, travel, read.resolve_any(toward, scope)?, scope)?
            }
            Verb::Teleport(place) => self.teleport(unit?, read.resolve(place, scope)?, scope),
            Verb::Interrupt => self.interrupt(unit?, frame),
            Verb::Revive(health) => self.revive(unit?, read.eval(health, scope)?, scope),
            Verb::Cast { ability, refused } => {
                let (unit, ability) = (
                    unit?,
                    read.ability(ability, scope)?.filter(|id| {
                        // An ability that casts back whatever was cast last may be handed itself.
                        matches!(ability, Formula::Ability(_)) || frame.credit.ability != Some(*id)
                    }),
                );
                let is_cast = ability.map_or(Ok(false), |id| {
                    self.cast_at_once(unit, id, refused.is_some(), scope)
                })?;
                if let Some(steps) = refused.as_ref().filter(|_| !is_cast) {
                    self.run_list(steps, &else_frame(scope));
                }
            }
            Verb::ReduceCooldown { ability, by } => {
                let (unit, by) = (unit?, read.seconds_or_endless(by, scope)?);
                let by = self.config.rate.span(by);
                if let Some(ability) = read.ability(ability, scope)? {
                    self.unit_mut(unit).reduce_cooldown(ability, by, frame.time);
                }
            }
            Verb::Spawn {
                object,
                at,
                toward,
                fan,
            } => {
                let (at, toward) = (read.resolve(at, scope)?, read.resolve_any(toward, scope)?);
                self.spawn_objects(*object, at, toward, fan, scope)?;
            }
            Verb::Redirect {
                toward,
                yaw,
                scatter,
                take,
            } => self.redirect(read.resolve_any(toward, scope)?, yaw, scatter, *take, scope)?,
            Verb::Destroy => match frame.object {
                Some(index) => self.destroy(index as usize, frame),
                None => self.stop_ray(),
            },
            Verb::Amplify(factor) => self.amplify(read.measure(factor, scope)?),
            Verb::Signal(name) => self.signal(self.unit(unit?).id, name, scope),
            Verb::Summon(summon) => self.summon(summon, scope)?,
            Verb::Dismiss => self.dismiss(unit?),
            Verb::Cue { cue, with } => {
                let mut cue = self.cue(*cue, scope.path, scope);
                cue.target = to.or(cue.target);
                for (place, formula) in with {
                    cue.values[usize::from(*place)] = read.eval(formula, scope)? as f32;
                }
                self.emit(Event::Cue(cue));
            }
            Verb::Let(name, value) => self.bind(*name, value, scope),
            Verb::Set(value) => {
                let value = read.eval(value, scope)?;
                let pending = &mut self.scratch.script.pending;
                *pending = pending.map(|_| value);
            }
            Verb::Cancel(name) => {
                let script = &mut self.scratch.script;
                if script.pending.take().is_some() {
                    script.cancelled_as = *name;
                }
            }
            Verb::Do(steps) => self.run_list(steps, &body_frame(to, scope)),
            Verb::Delay { after, body } => {
                self.delay(*body, read.span(after, scope)?, body_frame(to, scope));
            }
            Verb::Call(id, with) => self.call_host(*id, with, to, scope)?,
        }
        Ok(Flow::Continue)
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

    fn strike(
        &mut self,
        unit_index: UnitIndex,
        kind: Kind,
        strike: &Strike,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let hit = PendingHit {
            kind,
            amount: self.amount_of(strike, scope)?,
            damage_type: strike.damage_type,
            tags: strike.tags,
        };
        self.hit(unit_index, hit, scope)
    }

    fn amount_of(&self, strike: &Strike, scope: &Scope<'_>) -> Known<f64> {
        Ok(finite(
            self.read().eval(&strike.amount, scope)? * f64::from(scope.power()),
        ))
    }

    fn bind(&mut self, name: LetId, value: &Formula, scope: &Scope<'_>) {
        let read = self.read();
        let mut binding = Binding::new(name, read.eval(value, scope).ok());
        binding.outlived = match value {
            Formula::Unit(role) => read.is_outlived(*role, scope),
            _ => false,
        };
        self.scratch.script.lets.push(binding);
    }

    /// A cue at the step's `point`, with no values yet.
    pub(super) fn cue(&self, cue_type: CueTypeId, path: Path, scope: &Scope<'_>) -> Cue {
        let read = self.read();
        Cue {
            id: path.cue_id(),
            cue_type,
            source: Some(scope.source()),
            target: scope.target(),
            point: read.place(Place::Point, scope).unwrap_or_default(),
            direction: read.direction(scope.frame),
            impact: scope.impact(),
            values: [0.0; VALUES_MAX],
        }
    }
}

/// The frame for the `else` of a verb that could not pay.
fn else_frame(scope: &Scope<'_>) -> Frame {
    scope.nested(scope.path.branch(Branch::Nested, 1u32))
}

/// The frame for the steps of a `do`. A role in its `to` becomes their recipient, whereas a
/// selected unit becomes their target.
fn body_frame(to: Option<UnitId>, scope: &Scope<'_>) -> Frame {
    Frame {
        recipient: to.filter(|unit| scope.target() != Some(*unit) || scope.selected.is_none()),
        ..scope.nested(scope.path.branch(Branch::Nested, 0u32))
    }
}
