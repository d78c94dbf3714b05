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
use crate::rules::formula::{Dice, Fact, Formula, Instances, Role, finite, lerp};
use crate::rules::place::pack;
use crate::rules::table::{AbilityId, HostId, LetId};
use crate::state::captures::Binding;
use crate::state::effect::Effect;
use crate::state::ids::{UnitId, mix};
use crate::state::impact::Impact;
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

    /// The ability that a formula gives, if any.
    pub fn ability(&self, formula: &Formula, scope: &Scope<'_>) -> Known<Option<AbilityId>> {
        match formula {
            Formula::Ability(id) => Ok(Some(*id)),
            _ => Ok(AbilityId::from_value(
                self.eval(formula, scope)?,
                self.rules,
            )),
        }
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
        let read =
            |role: &Role, read: &dyn Fn(&Unit) -> f64| try_read(role, &|unit| Some(read(unit)));
        let test =
            |role: &Role, test: &dyn Fn(&Unit) -> bool| read(role, &|unit| test(unit).into());
        let (rules, frame) = (self.rules, scope.frame);
        match formula {
            Formula::Const(value) => Ok(*value),
            Formula::Fact(fact) => self.fact(*fact, scope),
            Formula::Let(name, _) | Formula::Unit(Role::Let(name)) => {
                self.binding(*name).value.ok_or(Unpredictable)
            }
            Formula::Unit(Role::Owner(of)) => {
                read(&(*of).into(), &|it| it.owner().to_bits().into())
            }
            Formula::Ability(id) => Ok(AbilityId::to_value(Some(*id))),
            Formula::CauseAbility => Ok(AbilityId::to_value(frame.cause.ability)),
            Formula::Distance(_)
            | Formula::Sees(_)
            | Formula::OffFacing(..)
            | Formula::Coordinate(..)
            | Formula::At(_)
            | Formula::Offset(_)
            | Formula::Ahead(..)
                if measures_own_roles(formula, scope) =>
            {
                let frame = &frame.in_the_present();
                self.compute(formula, &Scope { frame, ..*scope })
            }
            Formula::Place(_)
            | Formula::At(_)
            | Formula::Offset(_)
            | Formula::Ahead(..)
            | Formula::Coordinates(_) => self.point_of(formula, scope).map(pack),
            Formula::Unit(role) => Ok(self.id_of(*role, scope).map_or(0, UnitId::to_bits).into()),
            Formula::Stat(role, stat) => try_read(role, &|unit| unit.known_stat(rules, *stat)),
            Formula::Resource(role, id) => try_read(role, &|unit| {
                Some(self.config.rate.amount(unit.known_pool(rules, *id)?))
            }),
            Formula::Unary(operator, x) => Ok(finite(operator.apply(eval(x)?))),
            Formula::Binary(operator, x) => Ok(operator.apply(eval(&x[0])?, eval(&x[1])?)),
            Formula::If(_) | Formula::Select(_) => eval(self.branch(formula, scope)?),
            Formula::Lerp(x) => Ok(lerp(eval(&x[0])?, eval(&x[1])?, eval(&x[2])?)),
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
            Formula::Stacks(which) => Ok(self
                .instances(which, scope)?
                .fold(0.0, |sum, it| sum + f64::from(it.stacks))),
            Formula::Remaining(which) => {
                let last = self.instances(which, scope)?.map(|it| it.expires).max();
                Ok(last.map_or(0.0, |expires| self.seconds_until(expires)))
            }
            Formula::Shield(role) => read(role, &Unit::shield),
            Formula::Alive(role) => test(role, &|unit| {
                unit.is_alive() && self.reached(*role, scope).is_some()
            }),
            Formula::Enemy(role) => test(role, &|unit| {
                self.is_among(
                    unit,
                    crate::rules::step::Who::Enemies,
                    self.side_of(&frame.credit),
                )
            }),
            Formula::Ready(role, ability) => {
                known_if(self.mode.knows_all_of(self.id_of(*role, scope)))?;
                let ability = self.ability(ability, scope)?;
                test(role, &|unit| {
                    ability.is_some_and(|id| {
                        unit.knows(rules, id) && unit.ready_at(rules, id) <= self.state.now()
                    })
                })
            }
            Formula::LastCast(role) => read(role, &|unit| AbilityId::to_value(unit.last_cast)),
            Formula::AbilityOf(role, index) => {
                let index = eval(index)? as usize;
                read(role, &|unit| {
                    AbilityId::to_value(rules.units[unit.unit_type].abilities.get(index).copied())
                })
            }
            Formula::Tagged(ability, tag) => {
                let ability = self.ability(ability, scope)?;
                Ok(ability
                    .is_some_and(|id| rules.abilities[id].tags.contains(tag))
                    .into())
            }
            Formula::Distance(x) => Ok(self
                .ends(x, scope)?
                .map_or(0.0, |(a, b)| a.distance(b).into())),
            Formula::Sees(x) => Ok(self
                .ends(x, scope)?
                .is_some_and(|(a, b)| self.seen_from(frame.viewpoint).has_sight(a, b))
                .into()),
            Formula::OffFacing(role, place) => self.off_facing(*role, place, scope),
            Formula::Coordinate(place, axis) => self.coordinate(place, *axis, scope),
            Formula::Part(part) => {
                Ok((self.fact(Fact::Part, scope)? == f64::from(part.0) + 1.0).into())
            }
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

    /// The branch that an `if` or a `select` takes. Any other formula is its own.
    #[inline]
    pub(super) fn branch<'f>(&self, formula: &'f Formula, scope: &Scope<'_>) -> Known<&'f Formula> {
        Ok(match formula {
            Formula::If(x) => &x[if self.holds(&x[0], scope)? { 1 } else { 2 }],
            Formula::Select(x) => &x[1 + (self.eval(&x[0], scope)? as usize).min(x.len() - 2)],
            _ => formula,
        })
    }

    fn instances(
        &self,
        which: &Instances,
        scope: &Scope<'_>,
    ) -> Known<impl Iterator<Item = &Effect>> {
        let (effect, applier) = (
            which.effect,
            which.applier.map(|role| self.id_of(role, scope)),
        );
        known_if(applier.is_none_or(|applier| self.mode.knows_all_of(applier)))?;
        let effects = self
            .known_unit(which.bearer, scope)?
            .into_iter()
            .flat_map(|it| &it.effects);
        Ok(effects.filter(move |it| {
            it.effect_type == effect && applier.is_none_or(|id| id == Some(it.credit.source))
        }))
    }

    /// It counts whole ticks, because that is how a client is told of others' effects.
    fn seconds_until(&self, time: Time) -> f64 {
        match time < Time::NEVER {
            true => self
                .config
                .rate
                .seconds(Time::of_tick(time.tick().saturating_sub(self.state.tick))),
            false => Rate::ENDLESS_SECONDS,
        }
    }

    fn fact(&self, fact: Fact, scope: &Scope<'_>) -> Known<f64> {
        let tally = self.locals.tally.ok_or(Unpredictable);
        match (fact, scope.selected) {
            (Fact::Dealt, _) => Ok(tally?.dealt),
            (Fact::Landed, _) => Ok(tally?.landed.into()),
            (Fact::LandedCrit, _) => Ok(tally?.crit.into()),
            (Fact::Found, Some(found)) => Ok(found.found.into()),
            (Fact::Index, Some(found)) => Ok(found.index.into()),
            (Fact::Part, Some(found)) => Ok(Impact::part_number(found.impact)),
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
