//! Walking, pushes, dashes and teleports.

use super::cx::Cx;
use super::frame::Scope;
use super::hooks::Motion;
use super::state::Seat;
use super::time::Time;
use crate::rules::defs::Moving;
use crate::rules::formula::Place;
use crate::rules::table::StatId;
use crate::space::{Capsule, Scenery, Vec3, advance};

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
        let Some(from) = read.place(from, scope) else {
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
        self.unit_mut(seat).position = position;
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
        (unit.position, unit.shove) = (feet.bounded(), None);
        unit.leap = unit.leap.wrapping_add(1);
        self.scratch.nearby.note_jump(seat);
        self.wake(seat);
    }

    /// Where a body that comes from `body.feet` can stand at a place: on what lies under it, no
    /// lower than it came from, inside the arena, and short of a wall that it would be in.
    pub fn footing(&self, body: Capsule, at: Place, scope: &Scope<'_>) -> Option<Vec3> {
        let read = self.read();
        let feet = match read.occupant(at, scope) {
            Some(unit) => read.whereabouts(unit, scope.frame.viewpoint).feet,
            None => {
                let point = read.place(at, scope)?;
                let level = Vec3::new(point.x, point.y.min(body.feet.y), point.z);
                point.lerp(
                    level,
                    read.cast(point, level, 0.0).map_or(1.0, |it| it.fraction),
                )
            }
        };
        let feet = self.stage.walls.confine(feet, body.radius);
        Some(if self.stage.walls.overlaps(&Capsule { feet, ..body }) {
            advance(&read, body, feet - body.feet)
        } else {
            feet
        })
    }
}
