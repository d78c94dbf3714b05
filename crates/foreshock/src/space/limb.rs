//! A capsule that lies in any direction: one part of an animated body.

use super::shape::enter_ball;
use super::{Vec3, within};

/// All points within `radius` of the segment between `ends`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Limb {
    pub ends: [Vec3; 2],
    pub radius: f32,
}

impl Limb {
    /// The point of its segment that is nearest to `point`.
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        let [a, b] = self.ends;
        let along = (point - a).dot(b - a) / (b - a).length_squared();
        a.lerp(b, within(along, 0.0, 1.0))
    }

    /// The first fraction of its way at which a moving sphere touches this: 0 if it starts so.
    pub(crate) fn sweep(&self, from: Vec3, to: Vec3, radius: f32) -> Option<f32> {
        let ([a, b], travel, reach) = (self.ends, to - from, self.radius + radius);
        let Some(axis) = (b - a).normalized() else {
            return enter_ball(from - a, travel, reach);
        };
        // First the endless cylinder around the segment, and then the ball at the nearer end.
        let across = |vector: Vec3| vector - axis * vector.dot(axis);
        let side = enter_ball(across(from - a), across(travel), reach)?;
        match (from + travel * side - a).dot(axis) {
            along if along < 0.0 => enter_ball(from - a, travel, reach),
            along if along > a.distance(b) => enter_ball(from - b, travel, reach),
            _ => Some(side),
        }
    }
}
