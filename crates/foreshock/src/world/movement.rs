//! Walking, pushes, dashes and teleports.

use super::cx::Cx;
use super::frame::Scope;
use super::hooks::Motion;
use super::reader::Reader;
use super::state::Seat;
use super::time::Time;
use crate::limits::Limit;
use crate::rules::defs::Moving;
use crate::rules::formula::Place;
use crate::rules::table::StatId;
use crate::space::{Capsule, Contact, Scenery, Vec3, advance};

/// A push or dash under way. It takes the place of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shove {
    pub velocity: Vec3,
    pub until: Time,
}

impl Cx<'_> {
    pub fn move_unit(&mut self, seat: Seat) {
        let (unit, now, rate) = (self.unit(seat), self.now(), self.stage.rate);
        let shove = unit.shove.filter(|shove| shove.until > now);
        if !unit.is_alive() || unit.posed {
            let unit = self.unit_mut(seat);
            (unit.shove, unit.stirred) = (shove, false);
            return;
        }
        let shoved = unit
            .shove
            .map(|it| (it, (it.until.min(now) - (now - Time::TICK)).max(Time::ZERO)));
        let walked = Time::TICK - shoved.map_or(Time::ZERO, |it| it.1);
        let stops = |ability| self.rules.abilities[ability].moving == Moving::Stop;
        let held = unit.status.cannot_move || unit.cast.is_some_and(|cast| stops(cast.ability));
        let speed = if held {
            0.0
        } else {
            unit.stat(StatId::MOVE_SPEED).clamp(0.0, 1e4)
        };
        let (input, read) = (&unit.control.input, self.read());
        let body = unit.capsule_at(self.rules, unit.position);
        let mut motion = Motion {
            unit: unit.id,
            position: unit.position,
            state: (u128::from(unit.mover_state[1]) << 64 | u128::from(unit.mover_state[0]))
                .to_le_bytes(),
            walk: Vec3::new(input.movement[0], 0.0, input.movement[1])
                * (speed * rate.seconds(walked)) as f32,
            shove: shoved.map_or(Vec3::ZERO, |(it, span)| {
                it.velocity * rate.seconds(span) as f32
            }),
            can_move: !held,
            input: input.host,
            seconds: 1.0 / rate.0 as f32,
            radius: body.radius,
            height: body.height,
            scenery: &read,
        };
        self.hooks.move_unit(&mut motion);

        let (position, state) = (motion.position.bounded(), u128::from_le_bytes(motion.state));
        let is_at_the_edge = position != motion.position;
        let state = [state as u64, (state >> 64) as u64];
        let changed = position != unit.position || state != unit.mover_state;
        let stunned = unit.status.cannot_move && unit.status.cannot_cast;
        let facing = input
            .aim
            .filter(|_| !stunned)
            .and_then(|aim| (aim - position).flat().normalized());
        let unit = self.unit_mut(seat);
        (unit.shove, unit.mover_state, unit.stirred) = (shove, state, changed);
        unit.facing = facing.unwrap_or(unit.facing);
        if is_at_the_edge {
            self.report_limit(Limit::Extent, self.unit(seat).id);
        }
        if changed {
            self.scratch.nearby.invalidate();
            let moved = self.unit(seat).position.distance(position);
            self.scratch.stride = self.scratch.stride.max(moved);
            self.unit_mut(seat).position = position;
        }
    }

    /// A negative push pulls, no further than to `from`.
    pub fn push(&mut self, seat: Seat, metres: f32, from: Place, over: Time, scope: &Scope<'_>) {
        let (read, unit) = (self.read(), self.unit(seat));
        let Some(from) = read.locate(from, scope) else {
            return;
        };
        let away = (read.whereabouts(unit, scope.frame.viewpoint).feet - from).flat();
        let direction = away
            .normalized()
            .or(read.direction(scope.frame).flat().normalized());
        self.shove(seat, direction, metres.max(-away.length()), over);
    }

    pub fn dash(
        &mut self,
        seat: Seat,
        metres: f32,
        toward: Option<Place>,
        over: Time,
        scope: &Scope<'_>,
    ) {
        let (read, unit) = (self.read(), self.unit(seat));
        let [x, z] = unit.control.input.movement;
        let offset = match toward {
            Some(place) => read.place(place, scope).map(|it| it - unit.position),
            None => Some(Vec3::new(x, 0.0, z)),
        };
        let direction = offset
            .and_then(|it| it.flat().normalized())
            .unwrap_or(unit.facing);
        if !unit.status.cannot_move {
            self.shove(seat, Some(direction), metres, over);
        }
    }

    fn shove(&mut self, seat: Seat, direction: Option<Vec3>, metres: f32, over: Time) {
        let unit = self.unit(seat);
        let Some(direction) = direction.filter(|_| self.steps(seat) && unit.is_alive()) else {
            return;
        };
        let now = self.now();
        if over == Time::ZERO && !unit.posed {
            let body = unit.capsule_at(self.rules, unit.position);
            let position = advance(&self.read(), body, direction * metres);
            self.unit_mut(seat).shove = None;
            return self.displace(seat, position);
        }
        let over = if over == Time::ZERO { Time::TICK } else { over };
        let velocity = (direction * (metres / self.stage.rate.seconds(over) as f32)).bounded();
        let until = now + over;
        self.unit_mut(seat).shove = Some(Shove { velocity, until });
        self.wake(seat);
    }

    /// Moves a unit at once, in a way that lag compensation follows.
    pub fn displace(&mut self, seat: Seat, position: Vec3) {
        let position = position.bounded();
        self.scratch.stride += self.unit(seat).position.distance(position);
        self.put_at(seat, position);
    }

    /// The mover runs on it in the next tick even if it is idle, so that it can fall.
    fn put_at(&mut self, seat: Seat, position: Vec3) {
        let unit = self.unit_mut(seat);
        (unit.position, unit.stirred) = (position, true);
        self.scratch.nearby.note_jump(seat);
        self.wake(seat);
    }

    pub fn teleport(&mut self, seat: Seat, to: Place, scope: &Scope<'_>) {
        let unit = self.unit(seat);
        let body = unit.capsule_at(self.rules, unit.position);
        if self.steps(seat)
            && unit.is_alive()
            && let Some(feet) = self.footing(body, to, scope)
        {
            self.leap(seat, feet);
        }
    }

    /// Moves a unit at once, out of reach of shots at where it was.
    pub fn leap(&mut self, seat: Seat, feet: Vec3) {
        let unit = self.unit_mut(seat);
        (unit.leap, unit.shove) = (unit.leap.wrapping_add(1), None);
        self.put_at(seat, feet.bounded());
    }

    /// Where a body that comes from `body.feet` can stand at a place: inside the arena, not under
    /// the floor, and short of scenery that it would be in.
    pub fn footing(&self, body: Capsule, at: Place, scope: &Scope<'_>) -> Option<Vec3> {
        let read = self.read();
        let confine = |point| self.stage.walls.confine(point, body.radius);
        let feet = match read.occupant(at, scope) {
            Some(unit) => confine(read.whereabouts(unit, scope.frame.viewpoint).feet),
            None => read.ground_at(confine(read.place(at, scope)?), body),
        };
        Some(if read.overlaps_capsule(feet, body.radius, body.height) {
            let start = read.room_beside(body).unwrap_or(body.feet);
            advance(
                &read,
                Capsule {
                    feet: start,
                    ..body
                },
                feet - start,
            )
        } else {
            feet
        })
    }
}

/// Metres below a point within which a floor is looked for.
const FLOOR_SEARCH: f32 = 1_000.0;
/// Metres below the ground within which a point still counts as on it.
const SURFACE: f32 = 0.02;

impl Reader<'_> {
    /// A free place at or next to a body. A summon starts from its summoner's feet, where there
    /// may be no room for it.
    fn room_beside(&self, body: Capsule) -> Option<Vec3> {
        let steps = [0.0, 1.0, -1.0].map(|it| it * body.radius);
        let offsets = steps
            .into_iter()
            .flat_map(|x| steps.map(|z| Vec3::new(x, 0.0, z)));
        let is_free = |offset: &Vec3| {
            !self.overlaps_capsule(body.feet + *offset, body.radius, body.height)
                && self
                    .cast(body.centre(), body.centre() + *offset, 0.0)
                    .is_none()
        };
        offsets
            .into_iter()
            .find(is_free)
            .map(|offset| body.feet + offset)
    }

    /// Whether a point lies in ground that is solid below its surface, as a height field is.
    fn is_underground(&self, point: Vec3) -> bool {
        let contact = self.cast(point + Vec3::Y * SURFACE, point - Vec3::Y, 0.0);
        contact.is_some_and(|it| it.fraction == 0.0 && it.is_ground())
    }

    /// Where the feet go of a body that is sent to `point`.
    fn ground_at(&self, point: Vec3, body: Capsule) -> Vec3 {
        let at_height = |y: f32| Vec3::new(point.x, y, point.z);
        let drop = |from: Vec3, to: Vec3| Some(from.lerp(to, self.cast(from, to, 0.0)?.fraction));
        let has_floor = |feet: Vec3| {
            drop(feet + Vec3::Y * body.radius, feet - Vec3::Y * FLOOR_SEARCH).is_some()
        };
        // An aimed point is often at chest height, so it sinks as far as the body's own level.
        let level = at_height(point.y.min(body.feet.y));
        let feet = drop(point, level).unwrap_or(level);
        let is_lower = feet.y < body.feet.y;
        let is_buried = || {
            self.is_underground(feet)
                || (is_lower && self.overlaps_capsule(feet, body.radius, body.height))
        };
        let is_over_floor = drop(feet, feet - Vec3::Y * FLOOR_SEARCH).is_some();
        if (is_over_floor && !is_buried()) || (!is_lower && !has_floor(body.feet)) {
            return feet;
        }
        // The point is under the floor, if there is one: the floor at the body's own height, or
        // else a hill no steeper than 45 degrees.
        let from_above = |height: f32| {
            let top = at_height(feet.y.max(body.feet.y + height));
            let ground = self.cast(top, feet, 0.0).filter(Contact::is_ground)?;
            (ground.fraction > 0.0).then(|| top.lerp(feet, ground.fraction))
        };
        let hill = body.height + (feet - body.feet).flat().length();
        let floor = from_above(body.height).or_else(|| from_above(hill));
        // A level with no floor has its ground at 0, or wherever the body is if that is lower.
        floor.unwrap_or(at_height(feet.y.max(body.feet.y.min(0.0))))
    }
}
