//! Forced movement.

use super::time::{Rate, Time};
use crate::space::Vec3;

/// A push or dash under way. It takes the place of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shove {
    /// Over the ground.
    pub velocity: Vec3,
    pub until: Time,
    /// Without one, the shove leaves the unit's height to the mover.
    pub arc: Option<Parabola>,
    /// Whether it passes scenery.
    pub through: bool,
}

/// The height of a shoved unit's feet. Each tick aims for a height and not for a change of height,
/// so an arc that a ceiling cuts short still comes down where it should.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parabola {
    pub since: Time,
    /// Above `ground` if the shove replaced another in the air.
    pub start: f32,
    pub ground: f32,
    /// How far its middle rises above the line from `start` to `ground`.
    pub height: f32,
}

impl Shove {
    fn height_at(&self, time: Time) -> Option<f32> {
        let arc = self.arc?;
        let whole = (self.until - arc.since).max(Time(1));
        let share = ((time - arc.since).0 as f32 / whole.0 as f32).clamp(0.0, 1.0);
        let rise = 4.0 * arc.height * share * (1.0 - share);
        Some(arc.start * (1.0 - share) + arc.ground * share + rise)
    }

    /// How far it takes a unit whose feet are at `feet`, from one time to another.
    pub fn displacement(&self, feet: Vec3, [from, to]: [Time; 2], rate: Rate) -> Vec3 {
        let span = (self.until.min(to) - from).max(Time::ZERO);
        let rise = self.height_at(to).map_or(0.0, |height| height - feet.y);
        self.velocity * rate.seconds(span) as f32 + Vec3::Y * rise
    }

    /// Its mean velocity over the tick after `now`, upward too.
    pub fn velocity_after(&self, now: Time, rate: Rate) -> Vec3 {
        let heights = self.height_at(now).zip(self.height_at(now + Time::TICK));
        self.velocity + Vec3::Y * heights.map_or(0.0, |(from, to)| (to - from) * rate.0 as f32)
    }
}
