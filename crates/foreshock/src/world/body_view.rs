//! What a view gives an animation.

use super::view::{UnitView, View};
use crate::query::context::ReadCx;
use crate::query::motion::Motion;
use crate::rules::table::PartId;
use crate::space::Vec3;
use crate::state::figure::{Figure, Stance};
use crate::state::history::{SUBTICKS, Viewpoint};
use crate::state::ids::UnitId;

/// The ticks over which another unit's velocity is measured. Poses are rounded, so one is too few.
const VELOCITY_TICKS: i64 = 2;

/// The clip that a unit's parts follow. Play the model's clip of this name at this time, and the
/// parts will fit it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipView<'a> {
    /// Its key in the unit's `clips`.
    pub name: &'a str,
    /// From 0 to its duration.
    pub seconds: f32,
}

/// One hit box: all points within `radius` of the segment between `ends`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartView {
    /// Its name.
    pub part: PartId,
    /// In the world.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

impl PartView {
    /// The point to aim at.
    pub fn centre(&self) -> Vec3 {
        self.ends[0].lerp(self.ends[1], 0.5)
    }
}

impl<'a> UnitView<'a> {
    /// The figure of the pose that gives its position.
    pub(super) fn figure(&self) -> Figure {
        let tested = || self.view.read.hit_pose(self.unit, self.view.viewpoint);
        let figure = self
            .drawn()
            .map(|it| it.pose.figure)
            .or_else(|| Some(tested()?.1));
        figure.unwrap_or(self.unit.figure)
    }

    /// In metres a second, with that of whatever carries it.
    pub fn velocity(&self) -> Vec3 {
        let Some(seen) = self.view.viewpoint.filter(|seen| seen.viewer != self.id()) else {
            return self.unit.velocity;
        };
        let [now, before] = [0, VELOCITY_TICKS * SUBTICKS].map(|ago| {
            let time = seen.time - ago;
            self.view.read.drawn(self.unit, Viewpoint { time, ..seen })
        });
        let ends = now
            .zip(before)
            .filter(|(a, b)| a.pose.discontinuities == b.pose.discontinuities);
        let per_second = self.view.tick_rate() as f32 / VELOCITY_TICKS as f32;
        ends.map_or(Vec3::ZERO, |(now, before)| {
            (now.feet - before.feet) * per_second
        })
    }

    /// How far above level it aims. It is 0 unless the unit is `animated`.
    pub fn pitch_degrees(&self) -> f32 {
        self.figure().pitch_radians().to_degrees()
    }

    /// How it holds itself.
    pub fn stance(&self) -> Stance {
        let def = &self.view.rules().units[self.unit_type()].body;
        match self.figure().stance {
            _ if !def.is_animated && !self.is_alive() => Stance::Dead,
            stance => stance,
        }
    }

    /// What its mover last wrote to [`Motion::public`].
    pub fn public(&self) -> [u8; 4] {
        self.figure().public
    }

    /// The unit that it rides.
    pub fn carrier(&self) -> Option<UnitId> {
        Some(self.unit.locomotion.ride?.carrier)
    }

    /// The clip that it plays, if it has `clips`.
    pub fn clip(&self) -> Option<ClipView<'a>> {
        let (read, figure) = (self.view.read, self.figure());
        let rig = read.rules.units[self.unit_type()].body.rig.as_ref()?;
        let clip = rig.clip(figure.clip)?;
        Some(ClipView {
            name: &clip.name,
            seconds: clip.time(read.clip_seconds(self.unit, figure, self.view.viewpoint)),
        })
    }

    /// Its `parts`, where shots are tested against them.
    pub fn parts(&self) -> impl Iterator<Item = PartView> + use<'a> {
        let (read, figure) = (self.view.read, self.figure());
        let (feet, facing) = (self.position(), self.facing());
        let seconds = read.clip_seconds(self.unit, figure, self.view.viewpoint);
        let limbs = ReadCx::limbs(&read.rules.units[self.unit_type()], figure, seconds);
        limbs.map(move |(part, limb)| PartView {
            part,
            ends: limb.ends.map(|end| feet + end.turned_to(facing)),
            radius: limb.radius,
        })
    }

    /// Where a client draws a rider that it plays or carries: in the seat as that is drawn.
    pub(super) fn drawn_seat(&self) -> Option<Vec3> {
        let (ride, viewer) = (self.unit.locomotion.ride?, self.view.viewpoint?.viewer);
        let carrier = self.view.unit(ride.carrier)?;
        // Only a broken server could make a ring of riders.
        let is_lowest = carrier.unit.locomotion.ride.is_none();
        ((viewer == self.id() || viewer == ride.carrier) && is_lowest)
            .then(|| carrier.position() + ride.seat.turned_to(carrier.facing()))
    }
}

impl View<'_> {
    /// The moment at which it shows other units, in ticks. Draw
    /// [`MovingScenery`](crate::MovingScenery) as it is then.
    pub fn seen_tick(&self) -> f64 {
        self.read.seen_from(self.viewpoint).seen_tick()
    }
}

impl<'a> Motion<'a> {
    /// The world as the moving unit sees it: its own stats and tags, and for a player, others where
    /// that player saw them.
    pub fn view(&self) -> View<'a> {
        View::from_step(*self.read, self.read.viewpoint)
    }
}
