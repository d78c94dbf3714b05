//! The shapes of units and objects, and when they touch.

use std::f32::consts::PI;

use super::{Contact, Vec3, Wall, greater, within};

/// A unit's upright body. One that is shorter than it is wide is a sphere about its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Capsule {
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
}

impl Capsule {
    pub(crate) fn centre(&self) -> Vec3 {
        self.feet + Vec3::Y * (self.height * 0.5)
    }

    /// The distance to the segment from its feet to its top.
    pub(crate) fn axis_distance(&self, point: Vec3) -> f32 {
        off_upright(point - self.centre(), self.height * 0.5).length()
    }

    /// The point nearest to `point` on the segment from its feet to its top.
    pub(crate) fn nearest_on_axis(&self, point: Vec3) -> Vec3 {
        self.feet + Vec3::Y * within(point.y - self.feet.y, 0.0, self.height)
    }

    /// The distance to its surface, negative inside.
    pub(crate) fn gap(&self, point: Vec3) -> f32 {
        off_upright(point - self.centre(), self.half_spine()).length() - self.radius
    }

    /// The point nearest to `point` on the segment that its surface is `radius` from.
    pub(crate) fn nearest_on_spine(&self, point: Vec3) -> Vec3 {
        let (centre, half) = (self.centre(), self.half_spine());
        centre + Vec3::Y * within(point.y - centre.y, -half, half)
    }

    /// Whether it touches the part of a ball of radius `range` that lies within `half_angle` of
    /// the unit vector `direction`.
    pub(crate) fn touches_cone(
        &self,
        apex: Vec3,
        direction: Vec3,
        half_angle: f32,
        range: f32,
    ) -> bool {
        if self.gap(apex) > range {
            return false;
        }
        let (sin, cos) = libm::sincosf(within(half_angle, 0.0, PI));
        let cone = Cone {
            direction,
            sin,
            cos,
            range,
        };
        let (centre, half) = (self.centre() - apex, self.half_spine());
        let sample = |y: f32| {
            let y = within(y, -half, half);
            (y, cone.distance(centre + Vec3::Y * y))
        };
        // Close in on the spine's nearest point, starting level with the apex. A point `span` away
        // is at most `span` nearer, which settles all but grazing cases in a round or two.
        let (mut best, mut span) = (sample(-centre.y), 2.0 * half);
        while best.1 > self.radius {
            if best.1 - span > self.radius || !(1e-4..f32::INFINITY).contains(&span) {
                return false;
            }
            let around = best.0;
            for step in [-1.0, -0.75, -0.5, -0.25, 0.25, 0.5, 0.75, 1.0] {
                let next = sample(around + step * span);
                if next.1 < best.1 {
                    best = next;
                }
            }
            span *= 0.25;
        }
        best.1 <= self.radius
    }

    /// The first fraction of its way at which a moving sphere touches this: 0 if it starts so.
    pub(crate) fn sweep(&self, from: Vec3, to: Vec3, radius: f32) -> Option<f32> {
        let (start, travel) = (from - self.centre(), to - from);
        let (half, reach) = (self.half_spine(), self.radius + radius);
        let side = enter_ball(start.flat(), travel.flat(), reach)?;
        let y = start.y + travel.y * side;
        if y.abs() <= half {
            return Some(side);
        }
        enter_ball(start - Vec3::Y * half.copysign(y), travel, reach)
    }

    /// Whether the two share some height.
    pub(crate) fn is_level_with(&self, other: &Self) -> bool {
        self.feet.y < other.feet.y + other.height && other.feet.y < self.feet.y + self.height
    }

    /// Where it stops another body. It acts as a post, so nothing can stand on it.
    pub(crate) fn block(&self, mover: &Self, travel: Vec3) -> Option<Contact> {
        let (start, travel) = ((mover.feet - self.feet).flat(), travel.flat());
        let is_closing = start.dot(travel) < -1e-3 * start.length() * travel.length();
        (is_closing && self.is_level_with(mover)).then_some(())?;
        let fraction = enter_ball(start, travel, self.radius + mover.radius)?;
        Some(Contact::new(
            fraction,
            (start + travel * fraction).normalized()?,
        ))
    }

    /// Half the length of the segment that its surface is `radius` from.
    pub(super) fn half_spine(&self) -> f32 {
        greater(0.0, self.height * 0.5 - self.radius)
    }
}

/// The shape of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Volume {
    Sphere(f32),
    /// Half sizes: x across the heading, y up, z along it.
    Box(Vec3),
}

impl Volume {
    /// The radius of the sphere around it.
    pub(crate) fn reach(&self) -> f32 {
        match *self {
            Self::Sphere(radius) => radius,
            Self::Box(half) => half.length(),
        }
    }

    /// Its nearest point to `point`, with both measured from its centre.
    pub(crate) fn nearest(&self, heading: Vec3, point: Vec3) -> Vec3 {
        match *self {
            Self::Sphere(radius) if point.length() <= radius => point,
            Self::Sphere(radius) => point * (radius / point.length()),
            Self::Box(half) => {
                let ahead = heading.flat().normalized().unwrap_or(Vec3::X);
                let across = Vec3::new(-ahead.z, 0.0, ahead.x);
                let part = |axis: Vec3, half: f32| axis * within(point.dot(axis), -half, half);
                part(across, half.x) + part(Vec3::Y, half.y) + part(ahead, half.z)
            }
        }
    }

    /// The first fraction of the way at which it touches a body as its centre moves. A box turns
    /// with the yaw of `heading`.
    pub(crate) fn sweep_capsule(
        &self,
        heading: Vec3,
        from: Vec3,
        to: Vec3,
        body: &Capsule,
    ) -> Option<f32> {
        match *self {
            Self::Sphere(radius) => body.sweep(from, to, radius),
            Self::Box(half) => {
                let half = half + Vec3::Y * body.half_spine();
                enter_box(half, heading, body.centre() - from, from - to, body.radius)
            }
        }
    }

    /// The first fraction of its way at which a moving sphere touches this, centred at the origin.
    pub(crate) fn sweep_sphere(
        &self,
        heading: Vec3,
        from: Vec3,
        to: Vec3,
        radius: f32,
    ) -> Option<f32> {
        match *self {
            Self::Sphere(own) => enter_ball(from, to - from, own + radius),
            Self::Box(half) => enter_box(half, heading, from, to - from, radius),
        }
    }
}

/// A cone with a rounded end and its apex at the origin.
struct Cone {
    direction: Vec3,
    sin: f32,
    cos: f32,
    range: f32,
}

impl Cone {
    fn distance(&self, point: Vec3) -> f32 {
        let (length, along) = (point.length(), point.dot(self.direction));
        if along > length * self.cos {
            return greater(0.0, length - self.range);
        }
        let across = point.cross(self.direction).length();
        let edge = within(along * self.cos + across * self.sin, 0.0, self.range);
        Vec3::new(along - edge * self.cos, across - edge * self.sin, 0.0).length()
    }
}

/// The offset of a point from the upright segment that reaches `half` either way from the origin.
fn off_upright(point: Vec3, half: f32) -> Vec3 {
    Vec3::new(point.x, point.y - within(point.y, -half, half), point.z)
}

/// The first fraction of `travel` at which a point is within `radius` of the origin.
pub(super) fn enter_ball(start: Vec3, travel: Vec3, radius: f32) -> Option<f32> {
    let outside = start.length_squared() - radius * radius;
    if outside <= 0.0 {
        return Some(0.0);
    }
    let closing = -start.dot(travel);
    // The cross product keeps its precision far from the ball, where b^2 - ac would cancel.
    let miss = start.cross(travel).length_squared();
    let discriminant = travel.length_squared() * radius * radius - miss;
    if closing <= 0.0 || discriminant < 0.0 {
        return None;
    }
    let fraction = outside / (closing + discriminant.sqrt());
    (fraction <= 1.0).then_some(fraction)
}

/// The first fraction of `travel` at which a point is within `radius` of a box about the origin.
fn enter_box(half: Vec3, heading: Vec3, start: Vec3, travel: Vec3, radius: f32) -> Option<f32> {
    let ahead = heading.flat().normalized().unwrap_or(Vec3::X);
    let local = |v: Vec3| Vec3::new(v.z * ahead.x - v.x * ahead.z, v.y, v.dot(ahead));
    let (block, start) = (Wall::new(-half, half), local(start));
    if block.offset(start).length() <= radius {
        return Some(0.0);
    }
    Some(block.cast(start, local(travel), radius)?.fraction)
}
