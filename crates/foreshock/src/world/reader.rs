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
    pub fn binding(&self, name: LetId) -> Option<f64> {
        let found = self.locals.lets.iter().rfind(|binding| binding.0 == name);
        found.map_or(Some(0.0), |binding| binding.1)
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

    pub fn unit_of(&self, role: Role, scope: &Scope<'_>) -> Option<&'a Unit> {
        self.state.units.get(self.id_of(role, scope)?)
    }

    /// The unit's past pose, unless it has died or teleported since.
    fn sample(&self, unit: &Unit, viewpoint: Viewpoint) -> Option<Sample> {
        let sample = self.history.track(unit.id)?.sample(viewpoint.time)?;
        (sample.pose.leap == unit.leap).then_some(sample)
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

    /// The unit that stands at a place, if the place is a unit's.
    pub fn occupant(&self, place: Place, scope: &Scope<'_>) -> Option<&'a Unit> {
        match place {
            Place::Unit(role) => self.unit_of(role, scope),
            Place::Point if scope.frame.point.is_none() => {
                let id = scope.target().unwrap_or(scope.source());
                self.state.units.get(id)
            }
            Place::Point | Place::Aim => None,
        }
    }

    /// A unit's place is its centre. `None` if the unit is gone.
    pub fn place(&self, place: Place, scope: &Scope<'_>) -> Option<Vec3> {
        if let Some(unit) = self.occupant(place, scope) {
            return Some(self.whereabouts(unit, scope.frame.viewpoint).centre());
        }
        match place {
            Place::Unit(_) => None,
            Place::Point => scope.frame.point,
            Place::Aim => self.aiming(scope.frame).map(|aiming| aiming.point),
        }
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
}
