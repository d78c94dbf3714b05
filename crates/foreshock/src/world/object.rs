//! Objects: projectiles, zones, traps, auras and barriers. [`flight`](super::flight) moves them.

use std::ops::{Index, IndexMut};

use super::cx::Cx;
use super::frame::{Aiming, Captures, Credit, Frame, Scope};
use super::ids::{Path, Turn, UnitId, mix};
use super::select::scatter;
use super::state::push_sparingly;
use super::time::{Rate, Time};
use crate::limits::{Limit, OBJECTS_MAX};
use crate::rules::defs::Extent;
use crate::rules::formula::{Fact, Formula, Place, Role};
use crate::rules::step::{Fan, Step};
use crate::rules::table::ObjectTypeId;
use crate::space::{Vec3, Volume};

/// Motion from one moment on. A straight flight never changes it, so there is nothing to send or
/// to accumulate error in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Course {
    pub since: Time,
    pub from: Vec3,
    pub velocity: Vec3,
    pub gravity: f32,
}

impl Course {
    fn elapsed(&self, time: Time, rate: Rate) -> f32 {
        (time - self.since).0 as f32 / rate.per_second() as f32
    }

    pub fn position(&self, time: Time, rate: Rate) -> Vec3 {
        let seconds = self.elapsed(time, rate);
        let mean_velocity = self.velocity - Vec3::Y * (0.5 * self.gravity * seconds);
        (self.from + mean_velocity * seconds).bounded()
    }

    pub fn velocity(&self, time: Time, rate: Rate) -> Vec3 {
        (self.velocity - Vec3::Y * (self.gravity * self.elapsed(time, rate))).bounded()
    }

    pub fn is_still(&self) -> bool {
        self.velocity == Vec3::ZERO && self.gravity == 0.0
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Object {
    pub object_type: ObjectTypeId,
    /// Counts up through a server's objects. A client's own are all 0.
    pub serial: u64,
    pub credit: Credit,
    pub path: Path,
    pub course: Course,
    /// The last tick on which its course changed in a way that a spectator could not work out.
    pub turned: u64,
    pub heading: Vec3,
    pub speed: f32,
    pub volume: Volume,
    /// In radians a second, toward `quarry`.
    pub homing: f32,
    pub quarry: Option<UnitId>,
    pub attached: Option<UnitId>,
    /// The [`leap`](super::unit::Body::leap) of the unit that it is attached to.
    pub leap: u8,
    /// The [`life`](super::unit::Body::life) of the unit that it is attached to, or else of its
    /// quarry.
    pub life: u8,
    pub born: Time,
    /// It has met all that lay in its way up to here.
    pub swept: Time,
    pub expires: Time,
    pub range: f32,
    /// By `course.since`.
    pub travelled: f32,
    pub next_pulse: Time,
    pub every: Time,
    pub pulses: u32,
    pub hits: u32,
    pub max_hits: u32,
    pub rehit: Time,
    pub captures: Captures,
    /// It leaves the list at the end of the tick.
    pub ended: bool,
    /// On a client, another's barrier: it stops shots and does nothing else.
    pub inert: bool,
}

/// Something that an object has met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Touch {
    /// A unit's id, or an interceptor's serial above that range.
    pub with: u64,
    pub times: u32,
    pub again_at: Time,
}

impl Object {
    /// A still and endless object with nothing else known.
    pub fn new(object_type: ObjectTypeId, credit: Credit, course: Course) -> Self {
        Self {
            object_type,
            serial: 0,
            credit,
            path: Path::default(),
            course,
            turned: 0,
            heading: Vec3::X,
            speed: 0.0,
            volume: Volume::Sphere(0.0),
            homing: 0.0,
            quarry: None,
            attached: None,
            leap: 0,
            life: 0,
            born: course.since,
            swept: course.since,
            expires: Time::NEVER,
            range: f32::MAX,
            travelled: 0.0,
            next_pulse: Time::NEVER,
            every: Time::NEVER,
            pulses: 0,
            hits: 0,
            max_hits: u32::MAX,
            rehit: Time::NEVER,
            captures: Captures::default(),
            ended: false,
            inert: false,
        }
    }

    pub fn travelled_by(&self, position: Vec3) -> f32 {
        self.travelled + position.distance(self.course.from)
    }

    /// Starts a new course at `from`.
    pub fn steer(&mut self, time: Time, from: Vec3, velocity: Vec3) {
        self.travelled = self.travelled_by(from);
        (self.course.since, self.course.from) = (time, from.bounded());
        self.course.velocity = velocity.bounded();
        self.heading = velocity.normalized().unwrap_or(self.heading);
    }
}

/// The objects, oldest first.
#[derive(Debug, Default)]
pub(crate) struct Objects {
    list: Vec<Object>,
    /// By index, each sorted by [`Touch::with`]. Spare lists follow, to keep their memory.
    touches: Vec<Vec<Touch>>,
    pub serials: u64,
}

impl Objects {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Object> {
        self.list.iter()
    }

    pub fn touches(&self, index: usize) -> &[Touch] {
        &self.touches[index]
    }

    pub fn touches_mut(&mut self, index: usize) -> &mut Vec<Touch> {
        &mut self.touches[index]
    }

    pub fn find(&self, id: u64) -> Option<u32> {
        let index = self
            .list
            .iter()
            .position(|it| it.path.id == id && !it.ended);
        index.map(|index| index as u32)
    }

    pub fn push(&mut self, object: Object) -> usize {
        let index = self.list.len();
        push_sparingly(&mut self.list, object);
        match self.touches.get_mut(index) {
            Some(spare) => spare.clear(),
            None => self.touches.push(Vec::with_capacity(4)),
        }
        index
    }

    pub fn drop_ended(&mut self) {
        let (mut kept, mut from) = (0, 0);
        while from < self.list.len() {
            let live = self.list[from..].iter().take_while(|it| !it.ended).count();
            if kept < from {
                self.list.copy_within(from..from + live, kept);
                (0..live).for_each(|place| self.touches.swap(kept + place, from + place));
            }
            (kept, from) = (kept + live, from + live + 1);
        }
        self.list.truncate(kept);
    }

    pub fn clear(&mut self) {
        self.list.clear();
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.clear();
        for (object, touches) in other.list.iter().zip(&other.touches) {
            let index = self.push(*object);
            self.touches[index].extend(touches);
        }
        self.serials = other.serials;
    }
}

impl Index<usize> for Objects {
    type Output = Object;

    fn index(&self, index: usize) -> &Object {
        &self.list[index]
    }
}

impl IndexMut<usize> for Objects {
    fn index_mut(&mut self, index: usize) -> &mut Object {
        &mut self.list[index]
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Hook {
    Spawn,
    Hit,
    Intercept,
    Destroy,
    Inside,
}

impl Cx<'_> {
    /// `None` on a client that cannot predict the object's numbers.
    pub fn spawn_objects(
        &mut self,
        object_type: ObjectTypeId,
        at: Place,
        toward: Option<Place>,
        fan: &Fan,
        scope: &Scope<'_>,
    ) -> Option<()> {
        let spray = self.spray(fan, scope)?;
        let read = self.read();
        let def = &self.rules.objects[object_type];
        let attached = def.attach.map(Place::Unit);
        let from =
            attached.map_or_else(|| read.launch_point(at, scope), |it| read.place(it, scope));
        let Some(from) = from else { return Some(()) };
        let toward = toward.or(scope.target().map(|_| Place::Unit(Role::Target)));
        let (middle, quarry) = self.bearing(from, toward, scope);
        let middle = middle.unwrap_or_else(|| read.direction(scope.frame));
        let followed = def.attach.and_then(|role| read.id_of(role, scope));
        let life = read.life_to_keep(followed.or(quarry), false);
        for index in 0..spray.count {
            if self.state.objects.len() >= 2 * OBJECTS_MAX {
                self.report_limit(Limit::Objects, scope.source());
                break;
            }
            if !self.spend(1) {
                break;
            }
            let heading = spray.direction(middle, index, scope.rng);
            let object = Object {
                path: scope.path.turn(Turn::Spawn, index),
                quarry,
                life,
                ..self.make_object(object_type, from, heading, scope)?
            };
            self.state.objects.serials += 1;
            let index = self.state.objects.push(object);
            let path = object.path.turn(Turn::Hook, Hook::Spawn as u32);
            let frame = self.object_frame(index, path, scope.frame.time);
            self.run_object_hook(index, &def.on_spawn, &scope.frame.adopts(frame));
        }
        Some(())
    }

    /// The direction from a point to a place, and the unit there.
    fn bearing(
        &self,
        from: Vec3,
        to: Option<Place>,
        scope: &Scope<'_>,
    ) -> (Option<Vec3>, Option<UnitId>) {
        let read = self.read();
        let Some(to) = to else { return (None, None) };
        let unit = read.occupant(to, scope);
        // A muzzle is not at the centre, but "toward the caster" from there means nothing.
        let is_own = unit.is_some_and(|it| from == it.muzzle_at(self.rules, it.position));
        let place = read.place(to, scope).filter(|_| !is_own);
        let direction = place.and_then(|place| (place - from).normalized());
        (direction, unit.filter(|_| !is_own).map(|unit| unit.id))
    }

    fn make_object(
        &self,
        object_type: ObjectTypeId,
        from: Vec3,
        heading: Vec3,
        scope: &Scope<'_>,
    ) -> Option<Object> {
        let (read, rate, time) = (self.read(), self.stage.rate, scope.frame.time);
        let def = &self.rules.objects[object_type];
        let seconds = |formula| read.eval_or(formula, Rate::ENDLESS_SECONDS, scope);
        let size = |formula| Some(read.measure(formula, scope)?.max(0.0));
        let speed = read.measure(&def.speed, scope)?;
        let course = Course {
            since: time,
            from: from.bounded(),
            velocity: (heading * speed).bounded(),
            gravity: read.measure(&def.gravity, scope)?,
        };
        let every = rate.period(seconds(&def.every)?);
        let attached = def.attach.and_then(|role| read.reached(role, scope));
        Some(Object {
            serial: self
                .predicting
                .map_or(self.state.objects.serials + 1, |_| 0),
            turned: self.state.tick,
            heading,
            speed,
            volume: match &def.extent {
                Extent::Radius(radius) => Volume::Sphere(size(radius)?),
                Extent::Box([x, y, z]) => {
                    Volume::Box(Vec3::new(size(x)?, size(y)?, size(z)?) * 0.5)
                }
            },
            homing: size(&def.homing)?.to_radians(),
            attached: attached.map(|unit| unit.id),
            leap: attached.map_or(0, |unit| unit.leap),
            expires: time + rate.span(seconds(&def.lifetime)?),
            range: def.range.as_ref().map_or(Some(f32::MAX), size)?,
            next_pulse: time + every,
            every,
            max_hits: (read.eval_or(&def.max_hits, f64::MAX, scope)? + 0.5).max(1.0) as u32,
            rehit: rate.period(seconds(&def.rehit)?),
            captures: self.capture(&def.captures, scope.frame),
            ..Object::new(object_type, scope.frame.credit, course)
        })
    }

    /// A root frame for one of the object's hooks.
    pub fn object_frame(&self, index: usize, path: Path, time: Time) -> Frame {
        let (object, rate) = (&self.state.objects[index], self.stage.rate);
        let point = object.course.position(time.max(object.course.since), rate);
        let direction = object.course.velocity(time, rate).normalized();
        let direction = direction
            .filter(|_| object.attached.is_none())
            .unwrap_or(object.heading);
        let mut frame = self.root(object.credit, path, time);
        if !self.rules.objects[object.object_type].rewind {
            (frame.viewpoint, frame.foreign) = (None, true);
        }
        (frame.object_type, frame.object) = (Some(object.object_type), Some(index as u32));
        frame.source_outlived = self.has_outlived(&object.credit, &object.captures);
        frame.point = Some(point);
        frame.aiming = Some(Aiming {
            point: point + direction,
            direction,
        });
        frame.facts[Fact::Age] = rate.seconds(time - object.born);
        frame.facts[Fact::Travelled] = object.travelled_by(point).into();
        frame.facts[Fact::Hits] = object.hits.into();
        frame
    }

    pub fn run_object_hook(&mut self, index: usize, steps: &[Step], frame: &Frame) {
        let object = &self.state.objects[index];
        let names = &self.rules.objects[object.object_type].captures;
        let bindings = object.captures.bindings(names, &self.state.units);
        self.run_hook(steps, frame, bindings);
    }

    pub fn destroy(&mut self, index: usize, parent: &Frame) {
        let object = &mut self.state.objects[index];
        let steps = &self.rules.objects[object.object_type].on_destroy;
        if !std::mem::replace(&mut object.ended, true) && !steps.is_empty() {
            let path = object.path.turn(Turn::Hook, Hook::Destroy as u32);
            let frame = parent.adopts(self.object_frame(index, path, parent.time));
            self.run_object_hook(index, steps, &frame);
        }
    }

    pub fn redirect(
        &mut self,
        toward: Option<Place>,
        yaw: &Formula,
        spread: &Formula,
        take: bool,
        scope: &Scope<'_>,
    ) -> Option<()> {
        let (read, rate, frame) = (self.read(), self.stage.rate, scope.frame);
        let index = frame.object? as usize;
        let object = &self.state.objects[index];
        let time = frame.time.max(object.swept).max(object.course.since);
        let from = object.course.position(time, rate);
        let velocity = object.course.velocity(time, rate);
        let (direction, quarry) = self.bearing(from, toward, scope);
        let direction = direction
            .or(velocity.normalized())
            .unwrap_or(object.heading);
        let direction = direction.turned(read.measure(yaw, scope)?.to_radians());
        let direction = scatter(direction, read.measure(spread, scope)?, scope.rng);
        let speed = if velocity == Vec3::ZERO {
            object.speed.abs()
        } else {
            velocity.length()
        };

        let quarry_life = read.life_to_keep(quarry, false);
        let source_life = read.life_to_keep(Some(scope.source()), frame.source_outlived);

        let object = &mut self.state.objects[index];
        object.steer(time, from, direction * speed);
        (object.heading, object.turned) = (direction, self.state.tick);
        if (toward.is_some() || take) && object.attached.is_none() {
            (object.quarry, object.life) = (quarry, quarry_life);
        }
        if take {
            object.captures.source_life = source_life;
            (object.credit, object.hits) = (frame.credit, 0);
            object.path = Path {
                id: mix(object.path.id, scope.path.id),
                key: scope.path.turn(Turn::Take, 0u32).key,
            };
            self.state.objects.touches_mut(index).clear();
        }
        Some(())
    }
}
