//! The directions of a step's rays or objects.

use crate::event::Stream;
use crate::limits::{FAN_MAX, Limit};
use crate::query::scope::Scope;
use crate::rules::step::Fan;
use crate::sim::cx::Cx;
use crate::space::Vec3;
use crate::state::mode::Known;

/// `count`, `spread` and `scatter`, evaluated.
pub(in crate::sim) struct FanValues {
    pub count: u32,
    spread: f32,
    scatter: f32,
}

impl FanValues {
    /// The direction of shot `index`, in a fan whose middle points along `middle`.
    pub fn direction(&self, middle: Vec3, index: u32, rng: &Stream) -> Vec3 {
        let mut direction = middle;
        if self.count > 1 && self.spread != 0.0 {
            // A full circle must not put its first and last shots on one line.
            let closed = self.spread.abs() >= 360.0;
            let gaps = self.count - u32::from(!closed);
            let across = index as f32 / gaps as f32 - if closed { 0.0 } else { 0.5 };
            direction = direction.turned((self.spread * across).to_radians());
        }
        scattered(direction, self.scatter, rng)
    }
}

/// A random direction within a cone of this total angle.
pub(in crate::sim) fn scattered(direction: Vec3, degrees: f32, rng: &Stream) -> Vec3 {
    if degrees <= 0.0 {
        return direction;
    }
    let half_angle = (degrees.min(360.0) / 2.0).to_radians();
    direction.scattered(half_angle, rng.float(), rng.float())
}

impl Cx<'_> {
    pub(in crate::sim) fn fan(&mut self, fan: &Fan, scope: &Scope<'_>) -> Known<FanValues> {
        let count = self.read().count(&fan.count, scope)?;
        if count > FAN_MAX {
            self.report_limit(Limit::Fan, scope.source());
        }
        let read = self.read();
        Ok(FanValues {
            count: count.min(FAN_MAX),
            spread: read.measure(&fan.spread, scope)?,
            scatter: read.measure(&fan.scatter, scope)?,
        })
    }
}
