//! Evaluates formulas.

use smallvec::SmallVec;

use super::frame::Scope;
use super::hooks::Call;
use super::ids::mix;
use super::probe::{Note, Probe};
use super::reader::Reader;
use super::unit::Unit;
use crate::event::Stream;
use crate::limits::VALUES_MAX;
use crate::rng::DeterministicRng;
use crate::rules::formula::{Dice, Fact, Formula, Place, Role, finite};
use crate::rules::table::HostId;

pub(crate) type Arguments = SmallVec<[f64; VALUES_MAX]>;

impl Reader<'_> {
    /// `None` only on a client, for a value that the server alone can know. A unit that is gone
    /// reads as 0 and false, unless it is the source or applier.
    #[inline]
    pub fn eval(&self, formula: &Formula, scope: &Scope<'_>) -> Option<f64> {
        match formula {
            Formula::Const(value) => Some(*value),
            _ => match self.locals.probe {
                None => self.compute(formula, scope),
                Some(probe) => self.compute_for(&**probe, formula, scope),
            },
        }
    }

    #[cold]
    fn compute_for(&self, probe: &dyn Probe, formula: &Formula, scope: &Scope<'_>) -> Option<f64> {
        probe.note(self, Note::Evaluating);
        let value = self.compute(formula, scope);
        probe.note(self, Note::Evaluated(formula, scope, value.unwrap_or(0.0)));
        value
    }

    pub fn holds(&self, condition: &Formula, scope: &Scope<'_>) -> Option<bool> {
        Some(self.eval(condition, scope)? != 0.0)
    }

    /// A length or an angle, kept small enough for its square to stay finite.
    pub fn measure(&self, formula: &Formula, scope: &Scope<'_>) -> Option<f32> {
        Some(self.eval(formula, scope)?.clamp(-1e6, 1e6) as f32)
    }

    pub fn count(&self, formula: &Formula, scope: &Scope<'_>) -> Option<u32> {
        Some((self.eval(formula, scope)? + 0.5) as u32)
    }

    pub fn eval_or(&self, formula: &Option<Formula>, or: f64, scope: &Scope<'_>) -> Option<f64> {
        formula.as_ref().map_or(Some(or), |f| self.eval(f, scope))
    }

    /// The arguments of a host call; `None` on a client unless the host says it can predict it.
    pub fn arguments(&self, id: HostId, with: &[Formula], scope: &Scope<'_>) -> Option<Arguments> {
        if self.predicting.is_some() && !self.rules.host[id].predictable {
            return None;
        }
        with.iter().map(|value| self.eval(value, scope)).collect()
    }

    fn compute(&self, formula: &Formula, scope: &Scope<'_>) -> Option<f64> {
        let eval = |formula| self.eval(formula, scope);
        let try_read = |role: &Role, read: &dyn Fn(&Unit) -> Option<f64>| {
            if let Role::Let(name) = role {
                self.binding(*name)?;
            }
            self.unit_of(*role, scope).map_or(Some(0.0), read)
        };
        let read = |role, read: &dyn Fn(&Unit) -> f64| try_read(role, &|unit| Some(read(unit)));
        let test = |role, test: &dyn Fn(&Unit) -> bool| read(role, &|unit| test(unit).into());
        let (rules, frame) = (self.rules, scope.frame);
        match formula {
            Formula::Const(value) => Some(*value),
            Formula::Fact(fact) => self.fact(*fact, scope),
            Formula::Let(name) | Formula::Unit(Role::Let(name)) => self.binding(*name),
            Formula::Unit(role) => {
                Some(self.id_of(*role, scope).map_or(0, |id| id.to_bits()).into())
            }
            Formula::Stat(role, stat) => try_read(role, &|unit| unit.known_stat(rules, *stat)),
            Formula::Resource(role, id) => try_read(role, &|unit| {
                Some(self.stage.rate.amount(unit.known_pool(rules, *id)?))
            }),
            Formula::Unary(operator, x) => Some(finite(operator.apply(eval(x)?))),
            Formula::Binary(operator, x) => Some(operator.apply(eval(&x[0])?, eval(&x[1])?)),
            Formula::If(x) => eval(&x[if eval(&x[0])? != 0.0 { 1 } else { 2 }]),
            Formula::Select(x) => eval(&x[1 + (eval(&x[0])? as usize).min(x.len() - 2)]),
            Formula::Roll(dice, x) => {
                let (a, b) = (eval(&x[0])?.round(), eval(&x[1])?.round());
                match self.stage.rehearsal {
                    Some(luck) => Some(luck.roll(a.min(b), a.max(b))),
                    None => self.draw(*dice, scope, |rng| roll(rng, a.min(b), a.max(b))),
                }
            }
            Formula::Chance(dice, odds) => {
                let odds = eval(odds)?;
                match self.stage.rehearsal {
                    Some(luck) => Some(luck.chance(odds, frame.foreign).into()),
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
            // A client is not told of others' cooldowns.
            Formula::Ready(role, _)
                if self.predicting.is_some() && self.id_of(*role, scope) != self.predicting =>
            {
                None
            }
            Formula::Ready(role, ability) => test(role, &|unit| {
                unit.knows(rules, *ability) && unit.ready_at(rules, *ability) <= self.state.now()
            }),
            Formula::Distance(a, b) => {
                let ends = self.locate(*a, scope).zip(self.locate(*b, scope));
                Some(ends.map_or(0.0, |(a, b)| a.distance(b).into()))
            }
            Formula::OffFacing(role, place) => read(role, &|u| self.off_facing(u, *place, scope)),
            Formula::Coordinate(role, axis) => read(role, &|unit| {
                let feet = self.whereabouts(unit, frame.viewpoint).feet;
                <[f32; 3]>::from(feet)[usize::from(*axis)].into()
            }),
            Formula::Is(mark) => Some(frame.cause.has(rules, *mark).into()),
            Formula::Host(id, with) => {
                let values = self.arguments(*id, with, scope)?;
                let call = Call::new(*self, *id, &values, scope);
                Some(self.hooks.condition(&call).into())
            }
        }
    }

    fn fact(&self, fact: Fact, scope: &Scope<'_>) -> Option<f64> {
        match (fact, scope.selected) {
            (Fact::Dealt, _) => self.locals.dealt,
            (Fact::Index, Some(found)) => Some(found.index.into()),
            (Fact::HitHeight, Some(found)) => Some(found.hit_height.into()),
            _ if scope.frame.pending == Some(fact) => Some(self.locals.pending),
            _ => Some(scope.frame.facts[fact]),
        }
    }

    fn draw(&self, dice: Dice, scope: &Scope<'_>, with: impl Fn(&Stream) -> f64) -> Option<f64> {
        match dice {
            Dice::Open => Some(with(scope.rng)),
            Dice::Secret if self.predicting.is_some() => None,
            Dice::Secret => {
                // The owner can tell which roll this is, and learns nothing of it from that.
                let which = mix(scope.path.key, scope.rng.next_u32().into());
                let rng = DeterministicRng::from_key(self.stage.secret_key(which));
                Some(with(&Stream::new(rng)))
            }
        }
    }

    fn off_facing(&self, unit: &Unit, place: Place, scope: &Scope<'_>) -> f64 {
        let viewpoint = scope.frame.viewpoint;
        let from = self.whereabouts(unit, viewpoint).feet;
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
