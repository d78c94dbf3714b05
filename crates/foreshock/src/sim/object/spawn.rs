//! The `spawn` verb.

use super::hooks::ObjectHook;
use crate::limits::{Limit, OBJECTS_MAX};
use crate::query::scope::Scope;
use crate::rules::formula::Role;
use crate::rules::place::Place;
use crate::rules::step::Fan;
use crate::rules::table::ObjectTypeId;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::ids::{Branch, UnitId};
use crate::state::mode::Known;
use crate::state::object::{Object, Trajectory};

impl Cx<'_> {
    /// Makes a fan of objects, and runs each one's `on_spawn`. They first move in the next pass over
    /// the objects.
    pub(in crate::sim) fn spawn_objects(
        &mut self,
        object_type: ObjectTypeId,
        at: Place,
        toward: Option<Place>,
        fan: &Fan,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let fan = self.fan(fan, scope)?;
        let (read, def) = (self.read(), &self.rules.objects[object_type]);
        let from = match def.attach {
            Some(role) => read.place(Place::Unit(role), scope),
            None => read.launch_point(at, scope),
        };
        let Some(from) = from else { return Ok(()) };
        let toward = toward.or(scope.target().map(|_| Place::Unit(Role::Target)));
        let (middle, homing_target) = self.aim_from(from, toward, scope);
        let homing_target = homing_target.or(scope.target().filter(|_| def.only_target));
        let middle = middle.unwrap_or_else(|| read.direction(scope.frame));
        let carrier = def.attach.and_then(|role| read.id_of(role, scope));
        let life = read.life_to_keep(carrier.or(homing_target), false);
        for number in 0..fan.count {
            if self.state.objects.len() >= 2 * OBJECTS_MAX {
                self.report_limit(Limit::Objects, scope.source());
                break;
            }
            if !self.spend_steps(1) {
                break;
            }
            let heading = fan.direction(middle, number, scope.rng);
            let object = Object {
                path: scope.path.branch(Branch::Spawn, number),
                homing_target,
                life,
                ..self.make_object(object_type, from, heading, scope)?
            };
            self.state.objects.serials += 1;
            let index = self.state.objects.push(object);
            let frame =
                self.object_frame(index, object.path_of(ObjectHook::Spawn), scope.frame.time);
            self.run_object_hook(index, &def.on_spawn, &scope.frame.adopts(frame));
        }
        Ok(())
    }

    /// The direction from a point to a place, and the unit that stands there.
    pub(super) fn aim_from(
        &self,
        from: Vec3,
        to: Option<Place>,
        scope: &Scope<'_>,
    ) -> (Option<Vec3>, Option<UnitId>) {
        let read = self.read();
        let Some(to) = to else { return (None, None) };
        let unit = read.occupant(to, scope);
        // A muzzle is not at its unit's centre, but aiming from it at that unit means nothing.
        if unit.is_some_and(|it| from == it.muzzle_at(self.rules, it.position)) {
            return (None, None);
        }
        let direction = read
            .place(to, scope)
            .and_then(|place| (place - from).normalized());
        (direction, unit.map(|unit| unit.id))
    }

    /// Evaluates the definition's keys, with the roles of the step that spawns it.
    fn make_object(
        &self,
        object_type: ObjectTypeId,
        from: Vec3,
        heading: Vec3,
        scope: &Scope<'_>,
    ) -> Known<Object> {
        let (read, rate, time) = (self.read(), self.config.rate, scope.frame.time);
        let def = &self.rules.objects[object_type];
        let seconds = |formula| read.seconds_or_endless(formula, scope);
        let size = |formula| read.size(formula, scope);
        let speed = read.measure(&def.speed, scope)?;
        let trajectory = Trajectory {
            since: time,
            from: from.bounded(),
            velocity: (heading * speed).bounded(),
            gravity: read.measure(&def.gravity, scope)?,
        };
        let every = rate.period(seconds(&def.every)?);
        let carrier = def.attach.and_then(|role| read.reached(role, scope));
        Ok(Object {
            serial: if self.mode.is_prediction() {
                0
            } else {
                self.state.objects.serials + 1
            },
            turned: self.state.tick,
            heading,
            speed,
            volume: def.extent.volume(size)?,
            homing: size(&def.homing)?.to_radians(),
            attached: carrier.map(|unit| unit.id),
            discontinuities: carrier.map_or(0, |unit| unit.discontinuities),
            expires: time + rate.span(seconds(&def.lifetime)?),
            range: def.range.as_ref().map_or(Ok(f32::MAX), size)?,
            next_pulse: time + every,
            every,
            max_hits: read.count_or_all(&def.max_hits, scope)?.max(1),
            rehit: rate.period(seconds(&def.rehit)?),
            health: read
                .eval_or(&def.health, f64::MAX, scope)?
                .clamp(0.0, f32::MAX.into()) as f32,
            power: scope.power(),
            captures: read.capture(&def.captures, scope.frame),
            ..Object::new(object_type, scope.frame.credit, trajectory)
        })
    }
}
