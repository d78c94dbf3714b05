//! Questions about a world that change nothing: roles, places and scenery.

use std::sync::Arc;

use super::frame::{Aiming, Binding, Frame, Scope};
use super::history::{History, Sample, Viewpoint};
use super::hooks::Hooks;
use super::ids::UnitId;
use super::probe::Probe;
use super::settings::Stage;
use super::state::State;
use super::unit::Unit;
use crate::rules::Rules;
use crate::rules::formula::{Place, Role};
use crate::rules::table::LetId;
use crate::space::{Capsule, Contact, Scenery, Vec3};

/// What the running hook has worked out so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Locals<'a> {
    /// Newest last.
    pub lets: &'a [Binding],
    pub dealt: Option<f64>,
    /// The value that a before-hook may `set`.
    pub pending: f64,
    pub probe: Option<&'a Arc<dyn Probe>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rules: &'a Rules,
    pub stage: &'a Stage,
    pub state: &'a State,
    pub history: &'a History,
    pub hooks: &'a dyn Hooks,
    /// On a client, its own unit.
    pub predicting: Option<UnitId>,
    pub locals: Locals<'a>,
}

impl<'a> Reader<'a> {
    /// A `let` whose step did not run is 0.
    pub fn find_binding(&self, name: LetId) -> Binding {
        let found = self
            .locals
            .lets
            .iter()
            .rfind(|binding| binding.name == name);
        found.copied().unwrap_or(Binding::new(name, Some(0.0)))
    }

    pub fn binding(&self, name: LetId) -> Option<f64> {
        self.find_binding(name).value
    }

    /// Whether the role's unit has begun another life since the role was given.
    pub fn is_outlived(&self, role: Role, scope: &Scope<'_>) -> bool {
        match role {
            Role::Source => scope.frame.source_outlived,
            Role::Applier => scope.frame.applier_outlived,
            Role::Let(name) => self.find_binding(name).outlived,
            // A delay lets go of these when it resumes, and other hooks name them afresh.
            Role::Target | Role::Bearer => false,
        }
    }

    /// The life to store with a role, for [`Units::has_outlived`](super::state::Units::has_outlived)
    /// to test later. A role that is outlived already stays so.
    pub fn life_to_keep(&self, unit: Option<UnitId>, outlived: bool) -> u8 {
        let unit = unit.and_then(|id| self.state.units.get(id));
        unit.map_or(0, |unit| unit.life.wrapping_sub(outlived.into()))
    }

    pub fn id_of(&self, role: Role, scope: &Scope<'_>) -> Option<UnitId> {
        match role {
            Role::Source => Some(scope.source()),
            Role::Target => scope.target(),
            Role::Bearer => scope.frame.bearer,
            Role::Applier => scope.frame.applier,
            Role::Let(name) => UnitId::from_bits(self.binding(name)? as u32),
        }
    }

    /// The unit that a formula reads through a role. A source or applier that has left is read as
    /// it last was.
    pub fn unit_of(&self, role: Role, scope: &Scope<'_>) -> Option<&'a Unit> {
        let id = self.id_of(role, scope)?;
        let is_kept = matches!(role, Role::Source | Role::Applier);
        let departed = || self.state.departed.get(id).filter(|_| is_kept);
        self.state.units.get(id).or_else(departed)
    }

    /// The unit that a step reaches through a role: one that is still here, in the same life.
    pub fn reached(&self, role: Role, scope: &Scope<'_>) -> Option<&'a Unit> {
        let unit = self.state.units.get(self.id_of(role, scope)?);
        unit.filter(|_| !self.is_outlived(role, scope))
    }

    /// The unit's past pose, unless it has died or teleported since.
    fn sample(&self, unit: &Unit, viewpoint: Viewpoint) -> Option<Sample> {
        let sample = self.history.track(unit.id)?.sample(viewpoint.time)?;
        (sample.pose.leap == unit.leap).then_some(sample)
    }

    /// The life that a unit was in when it was seen.
    pub fn life_as_seen(&self, unit: Option<UnitId>, viewpoint: Option<Viewpoint>) -> u8 {
        let seen = unit.zip(viewpoint).filter(|(id, seen)| *id != seen.viewer);
        let sample = seen.and_then(|(id, seen)| self.history.track(id)?.sample(seen.time));
        sample.map_or_else(|| self.life_to_keep(unit, false), |it| it.pose.life)
    }

    /// Where a shape can hit the unit; `None` if it cannot.
    pub fn capsule(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Option<Capsule> {
        let feet = match viewpoint.filter(|seen| seen.viewer != unit.id) {
            Some(viewpoint) => self.sample(unit, viewpoint)?.feet,
            None => unit.position,
        };
        Some(unit.capsule_at(self.rules, feet))
    }

    /// Where the unit is for measuring: as seen if it can be, else where it is now.
    pub fn whereabouts(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Capsule {
        let present = || unit.capsule_at(self.rules, unit.position);
        self.capsule(unit, viewpoint).unwrap_or_else(present)
    }

    pub fn facing(&self, unit: &Unit, viewpoint: Option<Viewpoint>) -> Vec3 {
        let viewpoint = viewpoint.filter(|seen| seen.viewer != unit.id);
        let sample = viewpoint.and_then(|viewpoint| self.sample(unit, viewpoint));
        sample.map_or(unit.facing, |sample| sample.pose.facing())
    }

    /// Where `unit` fires if it aims at `point`, or with no point straight ahead.
    pub fn aiming_at(&self, unit: &Unit, point: Option<Vec3>) -> Aiming {
        let muzzle = unit.muzzle_at(self.rules, unit.position);
        let direction = point.and_then(|point| (point - muzzle).normalized());
        Aiming {
            point: point.unwrap_or(muzzle + unit.facing),
            direction: direction.unwrap_or(unit.facing),
        }
    }

    pub fn aiming(&self, frame: &Frame) -> Option<Aiming> {
        frame.aiming.or_else(|| {
            let source = self.state.units.get(frame.credit.source)?;
            Some(self.aiming_at(source, source.control.input.aim))
        })
    }

    pub fn direction(&self, frame: &Frame) -> Vec3 {
        self.aiming(frame).map_or(Vec3::X, |aim| aim.direction)
    }

    /// The unit that stands at a place, if the place is a unit's and a step can reach it.
    pub fn occupant(&self, place: Place, scope: &Scope<'_>) -> Option<&'a Unit> {
        self.reached(role_at(place, scope)?, scope)
    }

    /// Where a step acts. A unit's place is its centre; `None` if the step cannot reach the unit.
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
                Some(self.whereabouts(unit, scope.frame.viewpoint).centre())
            }
            None if place == Place::Aim => self.aiming(scope.frame).map(|aiming| aiming.point),
            None => scope.frame.point,
        }
    }

    /// Whether a shape whose centre moves along `path`, and that first touches a body `fraction` of
    /// the way along, does so with no scenery between them.
    pub fn is_exposed(&self, body: &Capsule, [from, to]: [Vec3; 2], fraction: f32) -> bool {
        let is_clear = |fraction: f32| {
            let centre = from.lerp(to, fraction);
            self.cast(centre, body.nearest_on_spine(centre), 0.0)
                .is_none()
        };
        // Passing a corner, the first touch can be sheltered and the closest approach not.
        let travel = to - from;
        let closest = (body.centre() - from).dot(travel) / travel.length_squared();
        is_clear(fraction) || (closest > fraction && is_clear(closest.min(1.0)))
    }

    /// Where a shot from a place starts: the muzzle, if the place is the source's.
    pub fn launch_point(&self, place: Place, scope: &Scope<'_>) -> Option<Vec3> {
        match self.occupant(place, scope) {
            Some(unit) if unit.id == scope.source() => {
                Some(unit.muzzle_at(self.rules, unit.position))
            }
            _ => self.place(place, scope),
        }
    }

    /// The nearer of what the walls and the host's scenery give.
    fn nearest(&self, cast: impl Fn(&dyn Scenery) -> Option<Contact>) -> Option<Contact> {
        match (
            cast(&self.stage.walls),
            self.hooks.scenery().and_then(&cast),
        ) {
            (Some(wall), Some(host)) if wall.fraction <= host.fraction => Some(wall),
            (wall, host) => host.filter(is_sound).or(wall),
        }
    }
}

/// The role that a place stands for, if it is a unit's.
fn role_at(place: Place, scope: &Scope<'_>) -> Option<Role> {
    match place {
        Place::Unit(role) => Some(role),
        Place::Point if scope.frame.point.is_some() => None,
        Place::Point if scope.target().is_some() => Some(Role::Target),
        Place::Point => Some(Role::Source),
        Place::Aim => None,
    }
}

/// A host's answer reaches state, so it must be finite.
fn is_sound(contact: &Contact) -> bool {
    (0.0..=1.0).contains(&contact.fraction) && contact.normal.length_squared() < 2.0
}

impl Scenery for Reader<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast(from, to, radius))
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        self.nearest(|scenery| scenery.cast_capsule(from, to, radius, height))
    }

    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        let overlaps = |scenery: &dyn Scenery| scenery.overlaps_capsule(feet, radius, height);
        overlaps(&self.stage.walls) || self.hooks.scenery().is_some_and(overlaps)
    }
}
