//! What the roles, places and `let` names of a step stand for.

use super::context::ReadCx;
use super::scope::Scope;
use crate::rules::formula::Role;
use crate::rules::place::Place;
use crate::rules::table::LetId;
use crate::space::Vec3;
use crate::state::captures::{Binding, Captures};
use crate::state::credit::Credit;
use crate::state::frame::{Aiming, Frame};
use crate::state::ids::UnitId;
use crate::state::mode::{Known, known_if};
use crate::state::unit::Unit;

/// The role that a place stands for, if the place is a unit's.
fn role_at(place: Place, scope: &Scope<'_>) -> Option<Role> {
    match place {
        Place::Unit(role) => Some(role),
        Place::Point if scope.frame.point.is_some() => None,
        Place::Point if scope.target().is_some() => Some(Role::Target),
        Place::Point => Some(Role::Source),
        Place::Aim | Place::Fixed(_) => None,
    }
}

impl<'a> ReadCx<'a> {
    /// The innermost `let` of this name. One whose step did not run is 0.
    pub fn binding(&self, name: LetId) -> Binding {
        let found = self.locals.lets.iter().rfind(|it| it.name == name);
        found.copied().unwrap_or(Binding::new(name, Some(0.0)))
    }

    pub fn id_of(&self, role: Role, scope: &Scope<'_>) -> Option<UnitId> {
        match role {
            Role::Source => Some(scope.source()),
            Role::Target => scope.target(),
            Role::Bearer => scope.frame.bearer,
            Role::Applier => scope.frame.applier,
            Role::Let(name) => self.binding(name).unit(),
            Role::Owner(of) => self.unit_of(of.into(), scope).map(|unit| unit.owner()),
        }
    }

    /// Whether the role's unit has begun another life since it was given the role.
    pub fn is_outlived(&self, role: Role, scope: &Scope<'_>) -> bool {
        match role {
            Role::Source => scope.frame.source_outlived,
            Role::Applier => scope.frame.applier_outlived,
            Role::Let(name) => self.binding(name).outlived,
            // A delay lets go of these when it resumes, and every other hook names them afresh.
            Role::Target | Role::Bearer | Role::Owner(_) => false,
        }
    }

    /// The life to store with a role, so that `Units::has_outlived` can test it later. A role that
    /// is outlived already stays so.
    pub fn life_to_keep(&self, unit: Option<UnitId>, outlived: bool) -> u8 {
        let unit = unit.and_then(|id| self.state.units.get(id));
        unit.map_or(0, |unit| unit.life.wrapping_sub(outlived.into()))
    }

    /// The current values of `names`, for an effect, object or delay that `frame` makes.
    pub fn capture(&self, names: &[LetId], frame: &Frame) -> Captures {
        let mut captures = Captures {
            source_life: self.life_to_keep(Some(frame.credit.source), frame.source_outlived),
            ..Captures::default()
        };
        for (place, name) in names.iter().enumerate() {
            let binding = self.binding(*name);
            match binding.value {
                Some(value) => captures.values[place] = value,
                None => captures.unknown |= 1 << place,
            }
            captures.lives.0[place] = self.life_to_keep(binding.unit(), binding.outlived);
        }
        captures
    }

    /// Whether the source of an effect, object or delay has begun another life since making it.
    pub fn has_outlived(&self, credit: &Credit, captures: &Captures) -> bool {
        (self.state.units).has_outlived(Some(credit.source), captures.source_life)
    }

    /// The unit that a formula reads through a role. A source, applier or owner that has left the
    /// world is read as it last was.
    pub fn unit_of(&self, role: Role, scope: &Scope<'_>) -> Option<&'a Unit> {
        let id = self.id_of(role, scope)?;
        let is_kept = matches!(role, Role::Source | Role::Applier | Role::Owner(_));
        let departed = || self.state.departed.get(id).filter(|_| is_kept);
        self.state.units.get(id).or_else(departed)
    }

    /// Like [`unit_of`](Self::unit_of), but it tells nobody from a unit that a client does not know.
    #[inline]
    pub fn known_unit(&self, role: Role, scope: &Scope<'_>) -> Known<Option<&'a Unit>> {
        let unit = self.unit_of(role, scope);
        match role {
            Role::Let(name) => known_if(self.binding(name).value.is_some())?,
            Role::Owner(_) => known_if(unit.is_some() || !self.mode.is_prediction())?,
            Role::Source | Role::Target | Role::Bearer | Role::Applier => {}
        }
        Ok(unit)
    }

    /// The unit that a step reaches through a role: one that is still here, in the same life.
    pub fn reached(&self, role: Role, scope: &Scope<'_>) -> Option<&'a Unit> {
        let unit = self.state.units.get(self.id_of(role, scope)?);
        unit.filter(|_| !self.is_outlived(role, scope))
    }

    /// The unit that stands at a place, if the place is a unit's and a step can reach it.
    pub fn occupant(&self, place: Place, scope: &Scope<'_>) -> Option<&'a Unit> {
        self.reached(role_at(place, scope)?, scope)
    }

    /// Where a step acts. A unit's place is its centre, and a unit that the step cannot reach has
    /// none.
    pub fn place(&self, place: Place, scope: &Scope<'_>) -> Option<Vec3> {
        if let Some(role) = role_at(place, scope) {
            self.reached(role, scope)?;
        }
        self.locate(place, scope)
    }

    /// Where a place is, for measuring from. That includes a unit that steps no longer reach.
    pub fn locate(&self, place: Place, scope: &Scope<'_>) -> Option<Vec3> {
        match role_at(place, scope) {
            Some(role) => {
                let unit = self.unit_of(role, scope)?;
                let viewpoint = scope.frame.viewpoint;
                let as_if_alive = scope
                    .is_overkill()
                    .then(|| self.overkill_capsule(unit, viewpoint));
                Some(
                    as_if_alive
                        .flatten()
                        .unwrap_or_else(|| self.capsule(unit, viewpoint))
                        .centre(),
                )
            }
            None => match place {
                Place::Aim => self.aiming(scope.frame).map(|aiming| aiming.point),
                Place::Fixed(point) => point,
                _ => scope.frame.point,
            },
        }
    }

    /// Where a shot from a place starts. The source's own shots leave from its muzzle.
    pub fn launch_point(&self, place: Place, scope: &Scope<'_>) -> Option<Vec3> {
        match self.occupant(place, scope) {
            Some(unit) if unit.id == scope.source() => {
                Some(unit.muzzle_at(self.rules, unit.position))
            }
            _ => self.place(place, scope),
        }
    }

    /// How `unit` fires if it aims at `point`. With no point it fires straight ahead.
    pub fn aiming_at(&self, unit: &Unit, point: Option<Vec3>) -> Aiming {
        let muzzle = unit.muzzle_at(self.rules, unit.position);
        let direction = point.and_then(|point| (point - muzzle).normalized());
        Aiming {
            point: point.unwrap_or(muzzle + unit.facing),
            direction: direction.unwrap_or(unit.facing),
        }
    }

    /// The frame's own aim or, if it has none, what its source aims at now.
    pub fn aiming(&self, frame: &Frame) -> Option<Aiming> {
        frame.aiming.or_else(|| {
            let source = self.state.units.get(frame.credit.source)?;
            Some(self.aiming_at(source, source.control.input.aim))
        })
    }

    /// The direction of [`aiming`](Self::aiming).
    pub fn direction(&self, frame: &Frame) -> Vec3 {
        self.aiming(frame).map_or(Vec3::X, |aim| aim.direction)
    }
}
