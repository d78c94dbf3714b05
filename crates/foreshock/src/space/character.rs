//! Walking over ground that has slopes, steps and edges.
//!
//! A step lifts the body, slides it along and puts it down again. If it was held up, or then stands
//! on nothing that it may stand on, the step is made again without the lift, and the further wins.

use super::{Capsule, Contact, Scenery, Vec3, advance, greater, slide};

/// Metres below its feet within which a body that stands still finds its floor.
const FLOOR_GAP: f32 = 0.03;
/// Metres past an edge at which the surface that it belongs to is looked for.
const PAST_EDGE: f32 = 0.02;
/// A contact whose normal rises less than this is with a body's side, and cannot bear it.
const BEARING_MIN: f32 = 0.05;

/// What a body can walk over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Gait {
    /// The highest ledge that it steps onto, in metres.
    pub step: f32,
    /// The cosine of the steepest slope that it stands on.
    pub slope_cos: f32,
}

/// Where a body has come to rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Footing {
    pub feet: Vec3,
    /// How far above its feet it touches the ground. A round underside that hangs over an edge
    /// touches it well above.
    pub touch: f32,
}

impl Gait {
    /// Moves a body that stands, with this `touch`, by a level `walk`. `Err` has its feet if it has
    /// left the ground.
    pub(crate) fn walk(
        &self,
        scenery: &dyn Scenery,
        body: Capsule,
        touch: f32,
        walk: Vec3,
    ) -> Result<Footing, Vec3> {
        if walk == Vec3::ZERO {
            // It stays exactly where it is, so that an idle unit can sleep.
            let found = self.ground(scenery, body, FLOOR_GAP, body.feet.y + touch, 0.0);
            let feet = body.feet;
            return found.map(|_| Footing { feet, touch }).ok_or(feet);
        }
        let level = body.feet.y + touch;
        let slope_rise =
            walk.length() * (1.0 - self.slope_cos * self.slope_cos).sqrt() / self.slope_cos;
        let reach = greater(self.step, slope_rise) + FLOOR_GAP;
        let at = |feet| Capsule { feet, ..body };
        let lifted = advance(scenery, body, Vec3::Y * (reach + touch));
        let over = slide(scenery, at(lifted), walk);
        let lift = lifted.y - body.feet.y;
        let stepped = self.ground(scenery, at(over), lift + reach, level, slope_rise);
        if let Some(footing) = stepped.filter(|_| over == lifted + walk) {
            return Ok(footing);
        }
        let feet = slide(scenery, body, walk);
        match stepped.filter(|_| (over - feet).dot(walk) > 0.0) {
            Some(footing) => Ok(footing),
            None => (self.ground(scenery, at(feet), reach, level, slope_rise)).ok_or(feet),
        }
    }

    /// Moves a body in the air down by `depth`. `Err` has its feet if it has not landed.
    pub(crate) fn fall(
        &self,
        scenery: &dyn Scenery,
        body: Capsule,
        depth: f32,
    ) -> Result<Footing, Vec3> {
        if let Some(footing) = self.ground(scenery, body, depth, body.feet.y, 0.0) {
            return Ok(footing);
        }
        let feet = slide(scenery, body, Vec3::Y * -depth);
        // Between two steep slopes it can go no lower, and must be able to jump out.
        let is_wedged = depth > FLOOR_GAP && body.feet.y - feet.y < 1e-4;
        match is_wedged {
            true => Ok(Footing { feet, touch: 0.0 }),
            false => Err(feet),
        }
    }

    /// What the body would stand on within `depth` below it. It last stood at the height `level`,
    /// and a slope may have risen by `slope_rise` since.
    fn ground(
        &self,
        scenery: &dyn Scenery,
        body: Capsule,
        depth: f32,
        level: f32,
        slope_rise: f32,
    ) -> Option<Footing> {
        let down = Vec3::Y * -depth;
        let contact =
            scenery.cast_capsule(body.feet, body.feet + down, body.radius, body.height)?;
        let feet = body.feet + down * super::motion::short_of(contact, depth);
        let point = feet + (Vec3::Y - contact.normal) * body.radius;
        let surface = self.surface_at(scenery, point, contact);
        let is_slope = surface.dot(contact.normal) > 0.999;
        // A slope is touched above the feet even before the body has climbed it.
        let allowed = match is_slope {
            true => greater(self.step, slope_rise) + (point.y - feet.y),
            false => self.step,
        };
        let bears = contact.normal.y >= BEARING_MIN && surface.y >= self.slope_cos;
        if bears && point.y - level <= allowed + 0.005 {
            let touch = if is_slope { 0.0 } else { point.y - feet.y };
            return Some(Footing { feet, touch });
        }
        // It may lean on something steep while it stands on the floor.
        let (above, below) = (feet + Vec3::Y * body.radius, feet - Vec3::Y * FLOOR_GAP);
        let floor = scenery.cast(above, below, 0.0)?;
        let is_floor = floor.normal.y >= self.slope_cos && feet.y - level <= self.step;
        is_floor.then_some(Footing { feet, touch: 0.0 })
    }

    /// The normal of the surface that a contact is with. At an edge, the contact's own normal only
    /// points at the body.
    fn surface_at(&self, scenery: &dyn Scenery, point: Vec3, contact: Contact) -> Vec3 {
        let Some(outward) = contact.normal.flat().normalized() else {
            return contact.normal;
        };
        let (inside, span) = (point - outward * PAST_EDGE, Vec3::Y * (4.0 * PAST_EDGE));
        let top = scenery.cast(inside + span, inside - span, 0.0);
        top.filter(|it| it.fraction > 0.0).unwrap_or(contact).normal
    }
}
