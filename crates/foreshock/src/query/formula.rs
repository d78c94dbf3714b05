//! Evaluates formulas.

use smallvec::SmallVec;

use super::context::ReadCx;
use super::hooks::Call;
use super::rewind::measures_own_roles;
use super::scope::Scope;
use super::trace::{TraceEvent, Tracer};
use crate::event::Stream;
use crate::limits::VALUES_MAX;
use crate::rng::DeterministicRng;
use crate::rules::formula::{Dice, Fact, Formula, Place, Role, finite};
use crate::rules::table::{HostId, LetId};
use crate::state::captures::Binding;
use crate::state::ids::{UnitId, mix};
use crate::state::mode::{Known, Unpredictable, known_if};
use crate::state::time::{Rate, Time};
use crate::state::unit::Unit;

/// The values that a step passes to the host.
pub(crate) type HostArguments = SmallVec<[f64; VALUES_MAX]>;

impl ReadCx<'_> {
    /// A formula's value. A unit that has left reads as 0 and false, unless it is the source or
    /// the applier.
    #[inline]
    pub fn eval(&self, formula: &Formula, scope: &Scope<'_>) -> Known<f64> {
        match formula {
            Formula::Const(value) => Ok(*value),
            _ => match self.locals.tracer {
                None => self.compute(formula, scope),
                Some(tracer) => self.compute_traced(&**tracer, formula, scope),
            },
        }
    }

    pub fn holds(&self, condition: &Formula, scope: &Scope<'_>) -> Known<bool> {
        Ok(self.eval(condition, scope)? != 0.0)
    }

    /// A length or an angle, kept small enough for its square to stay finite.
    pub fn measure(&self, formula: &Formula, scope: &Scope<'_>) -> Known<f32> {
        Ok(self.eval(formula, scope)?.clamp(-1e6, 1e6) as f32)
    }

    /// A length that cannot be negative.
    pub fn size(&self, formula: &Formula, scope: &Scope<'_>) -> Known<f32> {
        Ok(self.measure(formula, scope)?.max(0.0))
    }

    /// The nearest whole number that is not negative.
    pub fn count(&self, formula: &Formula, scope: &Scope<'_>) -> Known<u32> {
        Ok((self.eval(formula, scope)? + 0.5) as u32)
    }

    /// A count for which a missing formula means all.
    pub fn count_or_all(&self, formula: &Option<Formula>, scope: &Scope<'_>) -> Known<u32> {
        formula
            .as_ref()
            .map_or(Ok(u32::MAX), |it| self.count(it, scope))
    }

    pub fn span(&self, formula: &Formula, scope: &Scope<'_>) -> Known<Time> {
        Ok(self.config.rate.span(self.eval(formula, scope)?))
    }

    /// A duration in seconds, for which a missing formula means for ever.
    pub fn seconds_or_endless(&self, formula: &Option<Formula>, scope: &Scope<'_>) -> Known<f64> {
        self.eval_or(formula, Rate::ENDLESS_SECONDS, scope)
    }

    pub fn eval_or(&self, formula: &Option<Formula>, or: f64, scope: &Scope<'_>) -> Known<f64> {
        formula.as_ref().map_or(Ok(or), |it| self.eval(it, scope))
    }

    /// The arguments of a call to the host. A client makes only the calls that are `predictable`.
    pub fn arguments(
        &self,
        id: HostId,
        with: &[Formula],
        scope: &Scope<'_>,
    ) -> Known<HostArguments> {
        known_if(!self.mode.is_prediction() || self.rules.host[id].predictable)?;
        with.iter().map(|value| self.eval(value, scope)).collect()
    }

    #[cold]
    fn compute_traced(
        &self,
        tracer: &dyn Tracer,
        formula: &Formula,
        scope: &Scope<'_>,
    ) -> Known<f64> {
        tracer.note(self, TraceEvent::Evaluating);
        let value = self.compute(formula, scope);
        tracer.note(
            self,
            TraceEvent::Evaluated(formula, scope, value.unwrap_or(0.0)),
        );
        value
    }

    fn compute(&self, formula: &Formula, scope: &Scope<'_>) -> Known<f64> {
        let eval = |formula| self.eval(formula, scope);
        let try_read = |role: &Role, read: &dyn Fn(&Unit) -> Option<f64>| {
            (self.known_unit(*role, scope)?.map_or(Some(0.0), read)).ok_or(Unpredictable)
        };
        let read = |role, read: &dyn Fn(&Unit) -> f64| try_read(role, &|unit| Some(read(unit)));
        let test = |role, test: &dyn Fn(&Unit) -> bool| read(role, &|unit| test(unit).into());
        let (rules, frame) = (self.rules, scope.frame);
        match formula {
            Formula::Const(value) => Ok(*value),
            Formula::Fact(fact) => self.fact(*fact, scope),
            Formula::Let(name) | Formula::Unit(Role::Let(name)) => {
                self.binding(*name).value.ok_or(Unpredictable)
            }
            Formula::Unit(role) => Ok(self.id_of(*role, scope).map_or(0, UnitId::to_bits).into()),
            Formula::Stat(role, stat) => try_read(role, &|unit| unit.known_stat(rules, *stat)),
            Formula::Resource(role, id) => try_read(role, &|unit| {
                Some(self.config.rate.amount(unit.known_pool(rules, *id)?))
            }),
            Formula::Unary(operator, x) => Ok(finite(operator.apply(eval(x)?))),
            Formula::Binary(operator, x) => Ok(operator.apply(eval(&x[0])?, eval(&x[1])?)),
            Formula::If(x) => eval(&x[if eval(&x[0])? != 0.0 { 1 } else { 2 }]),
            Formula::Select(x) => eval(&x[1 + (eval(&x[0])? as usize).min(x.len() - 2)]),
            Formula::Lookup(curve, key) => Ok(curve.at(eval(key)?)),
            Formula::Bind(name, x) => self.eval_with_argument(*name, &x[0], &x[1], scope),
            Formula::Roll(dice, x) => {
                let (a, b) = (eval(&x[0])?.round(), eval(&x[1])?.round());
                match self.mode.fixed_rolls() {
                    Some(rolls) => Ok(rolls.roll(a.min(b), a.max(b))),
                    None => self.draw(*dice, scope, |rng| roll(rng, a.min(b), a.max(b))),
                }
            }
            Formula::Chance(dice, odds) => {
                let odds = eval(odds)?;
                match self.mode.fixed_rolls() {
                    Some(rolls) => Ok(rolls.chance(odds, frame.foreign).into()),
                    None => self.draw(*dice, scope, |rng| (rng.double() < odds).into()),
                }
            }
            Formula::HasEffect(role, effect) => test(role, &|unit| unit.stacks(*effect) > 0),
            Formula::HasTag(role, tag) => test(role, &|unit| unit.tags(rules).any(|t| t == *tag)),
            Formula::Stacks(role, effect) => read(role, &|unit| unit.stacks(*effect).into()),
            Formula::Shield(role) => read(role, &Unit::shield),
            Formula::Alive(role) => test(role, &|unit| {
                unit.is_alive() && self.reached(*role, scope).is_some()
            }),
            Formula::Enemy(role) => test(role, &|unit| unit.team != frame.credit.team),
            Formula::Ready(role, ability) => {
                known_if(self.mode.knows_cooldowns_of(self.id_of(*role, scope)))?;
                test(role, &|unit| {
                    unit.knows(rules, *ability)
                        && unit.ready_at(rules, *ability) <= self.state.now()
                })
            }
            Formula::Distance(..) | Formula::OffFacing(..) | Formula::Coordinate(..)
                if measures_own_roles(formula, scope) =>
            {
                let frame = &frame.in_the_present();
                self.compute(formula, &Scope { frame, ..*scope })
            }
            Formula::Distance(a, b) => {
                let ends = self.locate(*a, scope).zip(self.locate(*b, scope));
                Ok(ends.map_or(0.0, |(a, b)| a.distance(b).into()))
            }
            Formula::OffFacing(role, place) => read(role, &|it| self.off_facing(it, *place, scope)),
            Formula::Coordinate(role, axis) => read(role, &|unit| {
                let feet = self.capsule(unit, frame.viewpoint).feet;
                <[f32; 3]>::from(feet)[usize::from(*axis)].into()
            }),
            Formula::Is(mark) => Ok(frame.cause.has(rules, *mark).into()),
            Formula::Host(id, with) => {
                let values = self.arguments(*id, with, scope)?;
                Ok(self
                    .hooks
                    .condition(&Call::new(*self, *id, &values, scope))
                    .into())
            }
        }
    }

    /// Kept out of `compute`, whose every call would otherwise reserve room for the list.
    #[inline(never)]
    fn eval_with_argument(
        &self,
        name: LetId,
        argument: &Formula,
        body: &Formula,
        scope: &Scope<'_>,
    ) -> Known<f64> {
        let mut lets = SmallVec::<[Binding; 8]>::from_slice(self.locals.lets);
        lets.push(Binding::new(name, self.eval(argument, scope).ok()));
        let mut inner = *self;
        inner.locals.lets = &lets;
        inner.eval(body, scope)
    }

    /// Like `unit_of`, but a `let` that a client could not work out is an error and not nobody.
    fn known_unit(&self, role: Role, scope: &Scope<'_>) -> Known<Option<&Unit>> {
        if let Role::Let(name) = role {
            known_if(self.binding(name).value.is_some())?;
        }
        Ok(self.unit_of(role, scope))
    }

    fn fact(&self, fact: Fact, scope: &Scope<'_>) -> Known<f64> {
        match (fact, scope.selected) {
            (Fact::Dealt, _) => self.locals.dealt.ok_or(Unpredictable),
            (Fact::Index, Some(found)) => Ok(found.index.into()),
            (Fact::HitHeight, Some(found)) => Ok(found.hit_height.into()),
            _ if scope.frame.pending == Some(fact) => Ok(self.locals.pending),
            _ => Ok(scope.frame.facts[fact]),
        }
    }

    fn draw(&self, dice: Dice, scope: &Scope<'_>, with: impl Fn(&Stream) -> f64) -> Known<f64> {
        match dice {
            Dice::Open => Ok(with(scope.rng)),
            Dice::Secret => {
                known_if(self.mode.knows_secrets())?;
                // The owner's client can work out `which`, but that tells it nothing of the roll.
                let which = mix(scope.path.key, scope.rng.next_u32().into());
                let rng = DeterministicRng::from_key(self.config.secret_key(which));
                Ok(with(&Stream::new(rng)))
            }
        }
    }

    /// Degrees between the way that a unit faces and the way to a place.
    fn off_facing(&self, unit: &Unit, place: Place, scope: &Scope<'_>) -> f64 {
        let viewpoint = scope.frame.viewpoint;
        let from = self.capsule(unit, viewpoint).feet;
        let toward = self.locate(place, scope);
        let Some(toward) = toward.and_then(|to| (to - from).flat().normalized()) else {
            return 0.0;
        };
        let facing = self.facing(unit, viewpoint);
        let across = facing.x * toward.z - facing.z * toward.x;
        libm::atan2(across.abs().into(), facing.dot(toward).into()).to_degrees()
    }
}

/// A whole number from `low` to `high`, both included.
fn roll(rng: &Stream, low: f64, high: f64) -> f64 {
    let sides = high - low + 1.0;
    let offset = if sides <= f64::from(i32::MAX) {
        rng.next_below(sides as i32).into()
    } else {
        (rng.double() * sides).floor()
    };
    finite(low + offset)
}
