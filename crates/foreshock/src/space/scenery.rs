//! What the engine asks of a level.

use super::{Vec3, greater, lesser};

/// Metres by which a body's underside is raised, so that the floor it stands on does not catch it.
const LIFT: f32 = 0.05;
/// Spheres that stand in for one capsule. A very thin body is sampled with gaps.
const SPHERES_MAX: u32 = 8;

/// Where a cast met scenery.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// How much of the way was free, from 0 to 1.
    pub fraction: f32,
    /// The unit vector out of the surface.
    pub normal: Vec3,
}

impl Contact {
    /// A contact `fraction` of the way along, with a surface that faces `normal`.
    pub const fn new(fraction: f32, normal: Vec3) -> Self {
        Self { fraction, normal }
    }

    /// Whether the surface is no steeper than about 45 degrees.
    pub(crate) fn is_ground(&self) -> bool {
        self.normal.y >= 0.7
    }

    /// The earlier of two, and the first on a tie.
    pub(crate) fn earlier(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(a), Some(b)) if b.fraction < a.fraction => second,
            _ => first.or(second),
        }
    }
}

/// The solid parts of a level. The server and its clients must get the same answers from it, or
/// predictions will be corrected.
pub trait Scenery {
    /// The first contact of a sphere that moves in a straight line. A radius of 0 is a ray.
    ///
    /// A cast that starts touching or inside something reports it, at fraction 0, only if it moves
    /// further in. Things can therefore always leave a surface, or slide along it.
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact>;

    /// Like [`cast`](Self::cast), for a unit's upright capsule.
    ///
    /// By default this casts a stack of spheres. Unless the body is descending, the lowest is
    /// raised by a few centimetres, so that a floor does not catch it.
    fn cast_capsule(
        &self,
        from_feet: Vec3,
        to_feet: Vec3,
        radius: f32,
        height: f32,
    ) -> Option<Contact> {
        spheres(from_feet, to_feet, radius, height).fold(None, |first, height| {
            let up = Vec3::Y * height;
            Contact::earlier(first, self.cast(from_feet + up, to_feet + up, radius))
        })
    }

    /// Whether a body that stands here would be partly or wholly inside something. A teleport or
    /// summon to such a place stops short of it. Standing on a floor does not count.
    ///
    /// By default this nudges the body along each level axis, and looks for a contact at once.
    /// Override it if your casts do not see what they start inside.
    fn overlaps_capsule(&self, feet: Vec3, radius: f32, height: f32) -> bool {
        is_wedged(self, feet, radius, height)
    }
}

/// A game's own doors and platforms, as a function of time.
///
/// A `tick` here may have a fraction. For a player's movement and shots it is the moment that the
/// player saw, [`View::seen_tick`](crate::View::seen_tick), which is up to
/// [`Settings::max_rewind`](crate::Settings::max_rewind) in the past.
pub trait MovingScenery {
    /// Like [`Scenery::cast`], with everything where it is at `tick`.
    fn cast(&self, tick: f64, from: Vec3, to: Vec3, radius: f32) -> Option<Contact>;

    /// How far a unit with its feet here at `from_tick` is carried by `to_tick`.
    fn carry(&self, feet: Vec3, from_tick: f64, to_tick: f64) -> Vec3 {
        let _ = (feet, from_tick, to_tick);
        Vec3::ZERO
    }
}

/// The directions along the two level axes.
pub(super) const LEVEL_DIRECTIONS: [Vec3; 4] = [
    Vec3::new(1.0, 0.0, 0.0),
    Vec3::new(-1.0, 0.0, 0.0),
    Vec3::new(0.0, 0.0, 1.0),
    Vec3::new(0.0, 0.0, -1.0),
];

/// Whether something steeper than a ramp, or a ceiling, cuts into a body.
pub(super) fn is_wedged(
    scenery: &(impl Scenery + ?Sized),
    feet: Vec3,
    radius: f32,
    height: f32,
) -> bool {
    // Test a slightly thinner body, so that a wall which it merely touches does not count.
    let (thin, nudge) = (radius * 0.98, radius * 0.01);
    LEVEL_DIRECTIONS
        .into_iter()
        .chain([Vec3::Y])
        .any(|direction| {
            let to = feet + direction * greater(nudge, feet.length() * 4.0 * f32::EPSILON);
            let contact = scenery.cast_capsule(feet, to, thin, height - LIFT);
            contact.is_some_and(|it| !it.is_ground())
        })
}

/// The heights above its feet of the spheres that stand in for a body, from the lowest up.
pub(super) fn spheres(
    from_feet: Vec3,
    to_feet: Vec3,
    radius: f32,
    height: f32,
) -> impl Iterator<Item = f32> + Clone {
    let (low, high) = spine(from_feet, to_feet, radius, height);
    let gaps = (libm::ceilf((high - low) / radius) as u32).min(SPHERES_MAX - 1);
    (0..=gaps).map(move |index| low + (high - low) * index as f32 / gaps.max(1) as f32)
}

/// The heights above its feet of the lowest and highest spheres of a body that meets scenery.
pub(super) fn spine(from_feet: Vec3, to_feet: Vec3, radius: f32, height: f32) -> (f32, f32) {
    let descending = to_feet.y < from_feet.y;
    let low = radius
        + if descending {
            0.0
        } else {
            lesser(LIFT, height)
        };
    (low, greater(low, height - radius))
}
