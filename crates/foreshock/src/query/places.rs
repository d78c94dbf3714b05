//! The formulas that give places, and those that measure between them.

use super::context::ReadCx;
use super::scope::Scope;
use crate::rules::formula::{Formula, Role};
use crate::rules::place::{Place, unpack};
use crate::space::Vec3;
use crate::state::mode::Known;

impl ReadCx<'_> {
    /// The place that a formula gives. A unit stays a unit, and anything else becomes a point.
    #[inline]
    pub fn resolve(&self, formula: &Formula, scope: &Scope<'_>) -> Known<Place> {
        match formula {
            Formula::Place(place @ Place::Unit(role @ (Role::Let(_) | Role::Owner(_)))) => {
                self.known_unit(*role, scope).map(|_| *place)
            }
            Formula::Place(place) => Ok(*place),
            _ => self.work_out(formula, scope),
        }
    }

    pub fn resolve_any(
        &self,
        formula: &Option<Formula>,
        scope: &Scope<'_>,
    ) -> Known<Option<Place>> {
        formula
            .as_ref()
            .map(|it| self.resolve(it, scope))
            .transpose()
    }

    /// Where a formula's place is, for measuring from.
    pub(super) fn point_of(&self, formula: &Formula, scope: &Scope<'_>) -> Known<Option<Vec3>> {
        Ok(self.locate(self.resolve(formula, scope)?, scope))
    }

    /// Both ends of a line, unless one is nowhere.
    pub(super) fn ends(
        &self,
        [a, b]: &[Formula; 2],
        scope: &Scope<'_>,
    ) -> Known<Option<(Vec3, Vec3)>> {
        Ok(self.point_of(a, scope)?.zip(self.point_of(b, scope)?))
    }

    fn work_out(&self, formula: &Formula, scope: &Scope<'_>) -> Known<Place> {
        let viewpoint = scope.frame.viewpoint;
        let metres = |formula| self.measure(formula, scope);
        let point = match formula {
            Formula::If(_) | Formula::Select(_) => {
                return self.resolve(self.branch(formula, scope)?, scope);
            }
            Formula::At(role) => self.point_of(&Formula::Place(Place::Unit(*role)), scope)?,
            Formula::Offset(x) => {
                let ends = self
                    .point_of(&x[0], scope)?
                    .zip(self.point_of(&x[1], scope)?);
                let metres = metres(&x[2])?;
                ends.map(|(from, toward)| {
                    // Two places that coincide give no direction, so the aim does.
                    let direction = (toward - from).normalized();
                    from + direction.unwrap_or_else(|| -self.direction(scope.frame)) * metres
                })
            }
            Formula::Ahead(role, distance) => {
                let (unit, metres) = (self.known_unit(*role, scope)?, metres(distance)?);
                unit.map(|it| {
                    self.capsule(it, viewpoint).centre() + self.facing(it, viewpoint) * metres
                })
            }
            Formula::Coordinates(x) => {
                Some(Vec3::new(metres(&x[0])?, metres(&x[1])?, metres(&x[2])?))
            }
            kept => unpack(self.eval(kept, scope)?),
        };
        Ok(Place::Fixed(point.map(Vec3::bounded)))
    }

    /// `x`, `y` or `z`: of a unit's feet, or of a point.
    pub(super) fn coordinate(&self, place: &Formula, axis: u8, scope: &Scope<'_>) -> Known<f64> {
        let point = match self.resolve(place, scope)? {
            Place::Unit(role) => (self.unit_of(role, scope))
                .map(|unit| self.capsule(unit, scope.frame.viewpoint).feet),
            place => self.locate(place, scope),
        };
        Ok(point.map_or(0.0, |it| <[f32; 3]>::from(it)[usize::from(axis)].into()))
    }

    /// Degrees between the way that a unit faces and the way to a place.
    pub(super) fn off_facing(&self, role: Role, place: &Formula, scope: &Scope<'_>) -> Known<f64> {
        let viewpoint = scope.frame.viewpoint;
        let (Some(unit), Some(toward)) =
            (self.known_unit(role, scope)?, self.point_of(place, scope)?)
        else {
            return Ok(0.0);
        };
        let Some(toward) = (toward - self.capsule(unit, viewpoint).feet)
            .flat()
            .normalized()
        else {
            return Ok(0.0);
        };
        let facing = self.facing(unit, viewpoint);
        let across = facing.x * toward.z - facing.z * toward.x;
        Ok(libm::atan2(across.abs().into(), facing.dot(toward).into()).to_degrees())
    }
}
