//! The `push` and `dash` verbs.

use crate::query::scope::Scope;
use crate::rules::defs::Proc;
use crate::rules::formula::Fact;
use crate::rules::place::Place;
use crate::rules::step::Travel;
use crate::sim::cx::Cx;
use crate::space::{Vec3, advance};
use crate::state::frame::Frame;
use crate::state::mode::Known;
use crate::state::shove::{Parabola, Shove};
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// Metres a second squared. It gives the time of an arc that has no `over`.
const GRAVITY: f32 = 9.81;

/// The values of a [`Travel`].
#[derive(Clone, Copy)]
struct Course {
    metres: f32,
    over: Time,
    height: f32,
    through: bool,
}

impl Cx<'_> {
    /// Moves a unit away from a place, or toward it. A negative push from a place pulls, no further
    /// than to that place.
    pub(in crate::sim) fn push(
        &mut self,
        unit_index: UnitIndex,
        travel: &Travel,
        place: Place,
        toward: bool,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let mut course = self.course(travel, scope)?;
        let Some(place) = self.read().locate(place, scope) else {
            return Ok(());
        };
        let Some(metres) = self.allow_push(unit_index, course.metres.abs(), scope) else {
            return Ok(());
        };
        let (read, unit) = (self.read(), self.unit(unit_index));
        let away = (read.capsule(unit, scope.frame.viewpoint).feet - place).flat();
        course.metres = metres.copysign(course.metres);
        if !toward {
            course.metres = course.metres.max(-away.length());
        }
        let direction = if toward { -away } else { away }.normalized();
        let aim = || read.direction(scope.frame).flat().normalized();
        self.shove(
            unit_index,
            direction.or_else(aim).unwrap_or(Vec3::ZERO),
            course,
        );
        Ok(())
    }

    /// The metres that `before_pushed` leaves of a push, or `None` if it cancels it.
    fn allow_push(&mut self, unit_index: UnitIndex, metres: f32, scope: &Scope<'_>) -> Option<f32> {
        let unit = self.unit(unit_index);
        let Some(listeners) = self.listeners(unit.id).filter(|_| unit.is_alive()) else {
            return Some(metres);
        };
        let frame = Frame {
            cause: scope.frame.as_cause(),
            ..scope.nested(scope.path.to(unit.id))
        };
        self.run_before_hooks(
            Some(listeners),
            Proc::BeforePushed,
            scope.source(),
            &frame,
            Fact::Distance,
            metres.into(),
        )
        .inspect_err(|&why| self.announce_cancel(unit_index, why, &frame))
        .ok()
        .map(|metres| metres.clamp(0.0, 1e6) as f32)
    }

    /// Moves a unit toward a place or, with none, the way that it is walking.
    pub(in crate::sim) fn dash(
        &mut self,
        unit_index: UnitIndex,
        travel: &Travel,
        toward: Option<Place>,
        scope: &Scope<'_>,
    ) -> Known<()> {
        let course = self.course(travel, scope)?;
        let (read, unit) = (self.read(), self.unit(unit_index));
        let [x, z] = unit.control.input.movement;
        let offset = match toward {
            Some(place) => read.place(place, scope).map(|it| it - unit.position),
            None => Some(Vec3::new(x, 0.0, z)),
        };
        let direction = offset.and_then(|it| it.flat().normalized());
        if !unit.status.cannot_move {
            self.shove(unit_index, direction.unwrap_or(unit.facing), course);
        }
        Ok(())
    }

    fn course(&self, travel: &Travel, scope: &Scope<'_>) -> Known<Course> {
        let read = self.read();
        let (metres, over) = (
            read.measure(&travel.metres, scope)?,
            read.span(&travel.over, scope)?,
        );
        let height = read.size(&travel.height, scope)?;
        let jump = || {
            self.config
                .rate
                .span((8.0 * height / GRAVITY).sqrt().into())
        };
        Ok(Course {
            metres,
            over: if over == Time::ZERO { jump() } else { over },
            height,
            through: travel.through,
        })
    }

    /// Starts a shove, in place of any that is under way.
    fn shove(&mut self, unit_index: UnitIndex, direction: Vec3, course: Course) {
        let (read, unit) = (self.read(), self.unit(unit_index));
        if !self.simulates(unit_index) || !unit.is_alive() {
            return;
        }
        let read = read.seen_from(unit.viewpoint(self.state.tick));
        // A unit that is passing through a wall has to come out of it.
        let through = course.through || unit.shove.is_some_and(|it| it.through);
        let (mut direction, mut metres) = (direction, course.metres);
        if through {
            let body = unit.capsule_at(self.rules, unit.ground());
            let Some(room) = read.furthest_room(body, direction * metres) else {
                return;
            };
            (direction, metres) = (room.normalized().unwrap_or(Vec3::ZERO), room.length());
        }
        let falling = unit.shove.filter(|it| it.arc.is_some());
        if course.over == Time::ZERO && !unit.posed {
            let body = unit.capsule_at(self.rules, unit.position);
            let position = match through {
                true => body.feet + direction * metres,
                false => advance(&read, body, direction * metres),
            };
            // Lag compensation follows this move, which comes on top of the tick's ordinary one.
            self.scratch.largest_move += body.feet.distance(position.bounded());
            self.put_at(unit_index, position.bounded());
            let straight_down = |shove| Shove {
                velocity: Vec3::ZERO,
                ..shove
            };
            self.unit_mut(unit_index).shove = falling.map(straight_down);
            return;
        }
        // The host moves a posed unit, so it needs a tick in which to see the shove.
        let over = if course.over == Time::ZERO {
            Time::TICK
        } else {
            course.over
        };
        // One that a command sets off comes before this tick's movement, which is part of its time.
        let since = match unit.posed {
            true => self.now(),
            false => self.scratch.moved_until,
        };
        let shove = Shove {
            velocity: (direction * (metres / self.config.rate.seconds(over) as f32)).bounded(),
            until: since + over,
            arc: (course.height > 0.0 || falling.is_some()).then(|| Parabola {
                since,
                start: unit.position.y,
                ground: unit.ground().y,
                height: course.height,
            }),
            through,
        };
        self.unit_mut(unit_index).shove = Some(shove);
        self.wake(unit_index);
    }

    /// Where a teleport or a summon starts from. That is the ground under the unit or, while a
    /// shove may have it inside scenery, the spot with room at which that shove ends.
    pub(super) fn footing(&self, unit: &Unit) -> Vec3 {
        let Some(shove) = unit.shove.filter(|it| it.through && !unit.posed) else {
            return unit.ground();
        };
        let rest = [self.scratch.moved_until, shove.until];
        unit.position + shove.displacement(unit.position, rest, self.config.rate)
    }

    /// Ends a shove early. A unit that it has in the air comes down, and one that it is taking
    /// through scenery comes out.
    pub(super) fn cut_shove_short(&mut self, unit_index: UnitIndex) {
        let unit = self.unit(unit_index);
        let feet = match unit.shove.filter(|_| !unit.posed) {
            Some(shove) if shove.through => self.footing(unit),
            Some(shove) if shove.arc.is_some() => {
                let body = unit.capsule_at(self.rules, unit.position);
                advance(
                    &self.read().seen_from(unit.viewpoint(self.state.tick)),
                    body,
                    unit.ground() - unit.position,
                )
            }
            _ => return self.unit_mut(unit_index).shove = None,
        };
        self.put_at(unit_index, feet.bounded());
    }
}
