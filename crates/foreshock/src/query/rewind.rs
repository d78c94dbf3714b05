//! Lag compensation: where other units were on a player's screen.
//!
//! A [`Viewpoint`] of `None` means the server's present. A player always sees its own unit in the
//! present.
//!
//! A viewpoint answers one question: did the aim connect? It decides who is hit, and what that hit's
//! own formulas measure. Whatever lasts, such as a push or a tether, is measured in the present.

use super::context::ReadCx;
use super::scope::Scope;
use crate::rules::formula::{Formula, Role};
use crate::rules::place::Place;
use crate::space::{Capsule, Vec3};
use crate::state::figure::{Figure, Stance};
use crate::state::history::{SUBTICKS, Sample, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::object::{Mount, Object};
use crate::state::time::Time;
use crate::state::unit::Unit;

/// How far up a body a contact at height `y` is, from 0 at its feet to 1 at its top.
pub(crate) fn hit_height(capsule: &Capsule, y: f32) -> f32 {
    ((y - capsule.feet.y) / capsule.height.max(f32::EPSILON)).clamp(0.0, 1.0) + 0.0
}

/// Whether a formula in an effect's hook measures only the effect's bearer, its applier and fixed
/// places, from a player's view. One unit may be in that player's past and the other in its present.
pub(super) fn measures_own_roles(formula: &Formula, scope: &Scope<'_>) -> bool {
    scope.frame.bearer.is_some() && scope.frame.viewpoint.is_some() && is_own(formula, scope)
}

fn is_own(formula: &Formula, scope: &Scope<'_>) -> bool {
    match formula {
        Formula::Place(Place::Unit(role)) | Formula::At(role) | Formula::Ahead(role, _) => {
            is_own_role(*role, scope)
        }
        Formula::Place(Place::Point) => is_own_role(Role::Target, scope),
        Formula::Let(..) | Formula::Coordinates(_) => true,
        Formula::Offset(x) => x[..2].iter().all(|it| is_own(it, scope)),
        Formula::Distance(x) | Formula::Sees(x) => x.iter().all(|it| is_own(it, scope)),
        Formula::OffFacing(role, place) => is_own_role(*role, scope) && is_own(place, scope),
        Formula::Coordinate(place, _) => is_own(place, scope),
        _ => false,
    }
}

fn is_own_role(role: Role, scope: &Scope<'_>) -> bool {
    match role {
        Role::Source | Role::Bearer | Role::Applier => true,
        Role::Target => scope.selected.is_none() && scope.frame.target == scope.frame.bearer,
        Role::Owner(of) => is_own_role(of.into(), scope),
        Role::Let(_) => false,
    }
}

impl ReadCx<'_> {
    /// The unit's past pose, even if it has died or teleported since.
    #[inline]
    pub fn drawn(&self, unit: &Unit, viewpoint: Viewpoint) -> Option<Sample> {
        self.history.track(unit.id)?.sample(viewpoint.time)
    }

    /// The unit's past pose, unless it has died or teleported since.
    fn past_pose(&self, unit: &Unit, viewpoint: Viewpoint) -> Option<Sample> {
        let sample = self.drawn(unit, viewpoint)?;
        (sample.pose.discontinuities == unit.discontinuities).then_some(sample)
    }

    /// The life that a unit was in when it was seen.
    pub fn life_as_seen(&self, unit: Option<UnitId>, viewpoint: Option<Viewpoint>) -> u8 {
        let seen = unit.zip(viewpoint).filter(|(id, seen)| *id != seen.viewer);
        let sample = seen.and_then(|(id, seen)| self.history.track(id)?.sample(seen.time));
        sample.map_or_else(|| self.life_to_keep(unit, false), |it| it.pose.life)
    }

    /// Where a shape can hit the unit. It cannot be hit at all if it has appeared, died or
    /// teleported since the viewpoint. The viewer's own summons are an exception: a step that follows
    /// a `summon` must find the new unit, although it is on no screen yet.
    #[inline]
    pub fn hit_capsule(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Option<Capsule> {
        let (feet, figure) = self.hit_pose(unit, viewpoint)?;
        Some(figure.capsule(&self.rules.units[unit.unit_type], feet))
    }

    /// The feet and figure of its [`hit_capsule`](Self::hit_capsule).
    pub fn hit_pose(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Option<(Vec3, Figure)> {
        let present = (unit.present_feet(), unit.figure);
        let Some(seen) = viewpoint else {
            return Some(present);
        };
        if seen.viewer == unit.id {
            return Some((unit.position, unit.figure));
        }
        let Some(Sample { feet, pose, .. }) = self.past_pose(unit, seen) else {
            return (unit.summoned?.root_owner == seen.viewer).then_some(present);
        };
        // A player sees those whom it carries in their seats, and so in its present.
        let ride = (pose.figure.stance == Stance::Riding).then(|| unit.locomotion.ride);
        let ride = ride.flatten().filter(|ride| ride.carrier == seen.viewer);
        let seat = ride.and_then(|ride| self.seat(ride, viewpoint));
        Some((seat.unwrap_or(feet), pose.figure))
    }

    /// Where the unit is for measuring: where it can be hit or, failing that, where it is now.
    pub fn capsule(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Capsule {
        let present = || unit.capsule_at(self.rules, unit.present_feet());
        self.hit_capsule(unit, viewpoint).unwrap_or_else(present)
    }

    /// Where an attached object is for a hit test: with its carrier, so that both are rewound alike.
    pub fn mount_of(&self, object: &Object, viewpoint: Option<Viewpoint>) -> Option<Mount> {
        let carrier = self.state.units.get(object.attached?)?;
        Some(Mount::on(
            self.capsule(carrier, viewpoint),
            self.facing(carrier, viewpoint),
        ))
    }

    /// Where an object with `health` can be hit. A player sees its own objects in the present.
    pub fn object_pose(&self, object: &Object, viewpoint: Option<Viewpoint>) -> Mount {
        self.mount_of(object, viewpoint).unwrap_or_else(|| {
            let seen = viewpoint.filter(|it| it.viewer != object.credit.source);
            let time = seen.map_or(self.state.now(), |it| {
                Time(it.time * Time::TICK.0 / SUBTICKS)
            });
            let position = object
                .trajectory
                .position(time.max(object.born), self.config.rate);
            Mount {
                position,
                heading: object.heading,
            }
        })
    }

    pub fn facing(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Vec3 {
        let viewpoint = viewpoint.filter(|seen| seen.viewer != unit.id);
        let sample = viewpoint.and_then(|viewpoint| self.past_pose(unit, viewpoint));
        sample.map_or(unit.facing, |sample| sample.pose.facing())
    }
}
