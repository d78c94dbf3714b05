//! Where a teleport, a summon or a move through scenery puts a body.

use super::context::ReadCx;
use super::scope::Scope;
use crate::rules::place::Place;
use crate::space::{Capsule, Contact, Scenery, Vec3, advance};

/// Metres below a point within which a floor is looked for.
const FLOOR_SEARCH: f32 = 1_000.0;

/// Metres below the ground within which a point still counts as on it.
const SURFACE: f32 = 0.02;

impl ReadCx<'_> {
    /// Where the feet go of a body that is teleported or summoned to a place: inside the arena, not
    /// under the floor, and short of scenery that it would be in.
    pub fn landing_spot(&self, body: Capsule, at: Place, scope: &Scope<'_>) -> Option<Vec3> {
        let confine = |point| self.config.walls.confine(point, body.radius);
        let feet = match self.occupant(at, scope) {
            Some(unit) => confine(self.capsule(unit, scope.frame.viewpoint).feet),
            None => {
                let point = confine(self.place(at, scope)?);
                // A kept place is usually a unit's centre, also on a floor below the body's own.
                let below = point - Vec3::Y * body.height;
                let floor = matches!(at, Place::Fixed(_)).then(|| self.cast(point, below, 0.0));
                let floor = floor.flatten().filter(Contact::is_ground);
                self.ground_at(
                    floor.map_or(point, |it| point.lerp(below, it.fraction)),
                    body,
                )
            }
        };
        if !self.overlaps_capsule(feet, body.radius, body.height) {
            return Some(feet);
        }
        let start = self.room_beside(body).unwrap_or(body.feet);
        Some(advance(
            self,
            Capsule {
                feet: start,
                ..body
            },
            feet - start,
        ))
    }

    /// How much of a level displacement a body can make through scenery, to end where it has room.
    pub fn furthest_room(&self, body: Capsule, displacement: Vec3) -> Option<Vec3> {
        const TRIES_MAX: f32 = 256.0;
        let whole = self
            .config
            .walls
            .confine(body.feet + displacement, body.radius)
            - body.feet;
        let tries = (2.0 * whole.length() / body.radius.max(0.1))
            .ceil()
            .clamp(1.0, TRIES_MAX);
        let mut shares = (0..=tries as u32)
            .rev()
            .map(|it| whole * (it as f32 / tries));
        shares.find(|it| !self.overlaps_capsule(body.feet + *it, body.radius, body.height))
    }

    /// A free place at or near a body. A summon starts from its summoner's feet, where there
    /// may be no room for it.
    fn room_beside(&self, body: Capsule) -> Option<Vec3> {
        const RADII_MAX: u8 = 8;
        let square = |radii: u8| {
            let steps = [0.0, 1.0, -1.0].map(|it| it * body.radius * f32::from(radii));
            steps
                .into_iter()
                .flat_map(move |x| steps.map(|z| Vec3::new(x, 0.0, z)))
        };
        let mut offsets = (1..=RADII_MAX).flat_map(square);
        let is_free = |offset: &Vec3| {
            !self.overlaps_capsule(body.feet + *offset, body.radius, body.height)
                && self
                    .cast(body.centre(), body.centre() + *offset, 0.0)
                    .is_none()
        };
        offsets.find(is_free).map(|offset| body.feet + offset)
    }

    /// Whether a point lies in ground that is solid below its surface, as a height field is.
    fn is_underground(&self, point: Vec3) -> bool {
        let contact = self.cast(point + Vec3::Y * SURFACE, point - Vec3::Y, 0.0);
        contact.is_some_and(|it| it.fraction == 0.0 && it.is_ground())
    }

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
