//! The functions that ask about units, abilities and places.

use super::check::{Dependency, TypeChecker, Typed, binary, type_name};
use super::lets::Unpredictable;
use super::parser::Expr;
use super::scope::Has;
use crate::content::names;
use crate::rules::formula::{Binary, Formula, Instances, Role, Type};

impl TypeChecker<'_> {
    /// The arguments of `stacks` and `remaining`.
    pub(super) fn instances(&mut self, arguments: &[Expr<'_>]) -> Option<Instances> {
        self.depend(Dependency::Effects, &arguments[0].span);
        let (bearer, effect) = (self.role(&arguments[0]), self.definition(&arguments[1]));
        let applier = match arguments.get(2) {
            Some(applier) => Some(self.own_role(applier, Unpredictable::Applier)?),
            None => None,
        };
        Some(Instances {
            bearer: bearer?,
            effect: effect?,
            applier,
        })
    }

    /// A role about which a client knows the answer only if it is its own unit: the source, or the
    /// target in a hook that the attacker's client runs.
    fn own_role(&mut self, argument: &Expr<'_>, otherwise: Unpredictable) -> Option<Role> {
        let role = self.role(argument)?;
        let own = match self.scope.has.contains(Has::ATTACKER_RUNS) {
            true => Role::Target,
            false => Role::Source,
        };
        if role != own {
            self.depend(Dependency::Unpredictable(otherwise), &argument.span);
        }
        Some(role)
    }

    pub(super) fn alive(&mut self, argument: &Expr<'_>) -> Typed {
        self.depend(Dependency::Effects, &argument.span);
        Some((Formula::Alive(self.role(argument)?), Type::Condition))
    }

    pub(super) fn owner(&mut self, argument: &Expr<'_>) -> Typed {
        match self.role(argument)?.owner() {
            Some(owner) => Some((Formula::Unit(owner), Type::Unit)),
            None => {
                let help = "give it a name first, with a `let`";
                self.fail(&argument.span, "`owner` cannot take another `owner`", help)
            }
        }
    }

    pub(super) fn exists(&mut self, argument: &Expr<'_>) -> Typed {
        let (value, found) = self.expr(argument)?;
        if !matches!(found, Type::Unit | Type::Place | Type::Ability) {
            let message = format!(
                "expected a unit, a place or an ability, found {}",
                type_name(found)
            );
            return self.fail(&argument.span, message, ());
        }
        Some((
            binary(Binary::NotEqual, value, Formula::Const(0.0)),
            Type::Condition,
        ))
    }

    /// A value for a cue or a host's call, which takes only plain numbers.
    pub fn passed_to_game(&mut self, argument: &Expr<'_>) -> Option<Formula> {
        match self.expr(argument)? {
            (_, found @ (Type::Place | Type::Ability)) => {
                let message = format!("{} cannot be passed to the game", type_name(found));
                self.fail(
                    &argument.span,
                    message,
                    "pass numbers, such as `x(point)` and `z(point)`",
                )
            }
            (formula, _) => Some(formula),
        }
    }

    /// An ability's name, or else a formula that gives an ability.
    pub fn ability(&mut self, argument: &Expr<'_>) -> Option<Formula> {
        match argument.word() {
            Some(word) if names::means_an_ability(self.rules, &self.meant_name(&word)) => {
                self.definition(argument).map(Formula::Ability)
            }
            _ => self.typed(argument, Type::Ability),
        }
    }

    pub(super) fn ready(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let unit = self.own_role(&arguments[0], Unpredictable::Cooldown);
        let ability = self.ability(&arguments[1]);
        Some((Formula::Ready(unit?, Box::new(ability?)), Type::Condition))
    }

    pub(super) fn last_cast(&mut self, argument: &Expr<'_>) -> Typed {
        self.depend(Dependency::LastCast, &argument.span);
        Some((Formula::LastCast(self.role(argument)?), Type::Ability))
    }

    pub(super) fn ability_of(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let (unit, index) = self.role_and(arguments, Type::Number)?;
        Some((Formula::AbilityOf(unit, index), Type::Ability))
    }

    pub(super) fn tagged(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let (ability, tag) = (self.ability(&arguments[0]), self.definition(&arguments[1]));
        Some((Formula::Tagged(Box::new(ability?), tag?), Type::Condition))
    }

    pub(super) fn off_facing(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let (unit, place) = self.role_and(arguments, Type::Place)?;
        Some((Formula::OffFacing(unit, place), Type::Number))
    }

    pub(super) fn ahead(&mut self, arguments: &[Expr<'_>]) -> Typed {
        let (unit, metres) = self.role_and(arguments, Type::Number)?;
        Some((Formula::Ahead(unit, metres), Type::Place))
    }

    pub(super) fn coordinate(&mut self, argument: &Expr<'_>, axis: u8) -> Typed {
        let place = self.typed(argument, Type::Place)?;
        Some((Formula::Coordinate(Box::new(place), axis), Type::Number))
    }

    /// Two arguments: a role, and a value of the expected type.
    fn role_and(&mut self, arguments: &[Expr<'_>], expected: Type) -> Option<(Role, Box<Formula>)> {
        let (role, value) = (
            self.role(&arguments[0]),
            self.typed(&arguments[1], expected),
        );
        Some((role?, Box::new(value?)))
    }
}
