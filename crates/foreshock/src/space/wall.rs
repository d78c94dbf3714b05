//! One box of scenery, and the sweep of a sphere against it.

use super::{Contact, Vec3, greater, lesser};

/// A gap in metres that counts as touching.
const TOUCH: f32 = 1e-5;
/// A path that approaches a surface at less than this slope counts as parallel to it.
const PARALLEL: f32 = 1e-5;
/// Iterations of a sweep. Each at least halves the distance, so this many use up an `f32`'s precision.
const ROUNDS_MAX: usize = 32;

/// A solid box with its sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// The corner that is least on every axis.
    pub min: Vec3,
    /// The corner that is greatest on every axis.
    pub max: Vec3,
}

impl Wall {
    /// The box between two opposite corners, given in any order.
    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self {
            min: a.least(b),
            max: a.greatest(b),
        }
    }

    /// Larger by `margin` on each side.
    pub(super) fn grown(&self, margin: Vec3) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// The smallest box around both.
    pub(super) fn joined(&self, other: &Self) -> Self {
        Self {
            min: self.min.least(other.min),
            max: self.max.greatest(other.max),
        }
    }

    /// From the nearest point of the box to `point`: zero inside.
    pub(crate) fn offset(&self, point: Vec3) -> Vec3 {
        point - point.greatest(self.min).least(self.max)
    }

    /// Whether a point is ever inside during the first `limit` of `travel`.
    pub(super) fn is_crossed(&self, from: Vec3, travel: Vec3, limit: f32) -> bool {
        let (low, high) = (self.min - from, self.max - from);
        let (mut enter, mut leave) = (0.0, limit);
        for (low, high, travel) in [
            (low.x, high.x, travel.x),
            (low.y, high.y, travel.y),
            (low.z, high.z, travel.z),
        ] {
            if travel != 0.0 {
                let (a, b) = (low / travel, high / travel);
                enter = greater(enter, lesser(a, b));
                leave = lesser(leave, greater(a, b));
            } else if low > 0.0 || high < 0.0 {
                return false;
            }
        }
        enter <= leave
    }

    /// Sweeps a sphere, under the contract of [`Scenery::cast`](super::Scenery::cast).
    ///
    /// The distance to a box is convex along a line. So Newton's method never steps past the first
    /// touch, and a path that has stopped closing never will again. A face takes one step.
    pub(super) fn cast(&self, from: Vec3, travel: Vec3, radius: f32) -> Option<Contact> {
        let local = Self {
            min: self.min - from,
            max: self.max - from,
        };
        let closing_min = PARALLEL * travel.length();
        let mut fraction = 0.0;
        for _ in 0..ROUNDS_MAX {
            let (distance, normal) = local.surface(travel * fraction, travel);
            let (gap, closing) = (distance - radius, -travel.dot(normal));
            if closing <= closing_min {
                return None;
            }
            let next = fraction + gap / closing;
            if gap <= TOUCH || next <= fraction {
                return Some(Contact::new(fraction, normal));
            }
            if !(0.0..=1.0).contains(&next) {
                return None;
            }
            // Rounding can carry a thin ray through a thin wall, so a face is settled here.
            let reached = travel * next - normal * radius;
            let slack = TOUCH + reached.length() * (4.0 * f32::EPSILON);
            if local.offset(reached).length() <= slack {
                return Some(Contact::new(next, normal));
            }
            fraction = next;
        }
        None
    }

    /// The distance to the box and the way out of it. Inside, that is by the nearest face, and
    /// among equally near ones the one that `travel` leaves by.
    fn surface(&self, point: Vec3, travel: Vec3) -> (f32, Vec3) {
        let offset = self.offset(point);
        let distance = offset.length();
        if distance > 0.0 {
            return (distance, offset.divided(distance));
        }
        let (low, high, z) = (point - self.min, self.max - point, Vec3::new(0.0, 0.0, 1.0));
        let faces = [
            (low.x, -Vec3::X),
            (high.x, Vec3::X),
            (low.y, -Vec3::Y),
            (high.y, Vec3::Y),
            (low.z, -z),
            (high.z, z),
        ];
        let rank = |(depth, normal): (f32, Vec3)| (depth, -travel.dot(normal));
        let nearer = |a, b| if rank(b) < rank(a) { b } else { a };
        (0.0, faces.into_iter().fold(faces[0], nearer).1)
    }
}
