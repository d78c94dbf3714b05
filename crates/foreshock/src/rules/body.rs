//! How a kind of unit moves and where it can be hit, and the paths of objects.

use super::formula::Formula;
use super::table::{AbilityId, HostId, PartId};
use crate::space::{Gait, Limb, Vec3};

/// Which of these features a pack uses. A tick skips all work for the others.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyFeatures {
    pub animated_units: bool,
    pub solid_units: bool,
    pub solid_objects: bool,
    pub paths: bool,
}

/// The formulas see only `self`.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyDef {
    /// With this, the built-in mover walks on the ground and falls.
    pub gravity: Option<Formula>,
    pub jump: Formula,
    pub gait: Gait,
    /// `None` reaches any speed at once.
    pub acceleration: Option<Formula>,
    pub air_acceleration: Option<Formula>,
    pub crouch_height: Option<f32>,
    pub crouch_speed: Formula,
    pub faces_its_walk: bool,
    pub land_event: Option<HostId>,
    pub is_solid: bool,
    pub is_animated: bool,
    pub rig: Option<Box<Rig>>,
}

/// What a unit is doing, as far as the choice of a clip goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Idle,
    Walk,
    Crouch,
    CrouchWalk,
    Jump,
    Fall,
    Ride,
}

/// A clip's place in [`Rig::clips`], counted from 1. The rest pose is 0.
pub(crate) type ClipNumber = u8;

/// A unit's parts and their movement, with its feet at the origin and facing +X.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    /// Each with its radius.
    pub parts: Box<[(PartId, f32)]>,
    /// The ends of each part.
    pub rest: Box<[[Vec3; 2]]>,
    pub clips: Box<[Clip]>,
    /// By [`Activity`].
    pub stance_clips: [ClipNumber; 7],
    pub cast_clips: Box<[(AbilityId, ClipNumber)]>,
    /// Whether a crouch flattens the parts, for want of a clip.
    pub flattens: bool,
    /// How far any part ever reaches from the unit's axis.
    pub reach: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Clip {
    pub name: Box<str>,
    pub seconds: f32,
    /// If not, it stays at its last frame.
    pub loops: bool,
    /// Evenly spaced from its start to its end, each like [`Rig::rest`]. There is at least one.
    pub frames: Box<[Box<[[Vec3; 2]]>]>,
}

impl Clip {
    /// How far into it a unit is that began it so long ago.
    pub fn time(&self, elapsed: f32) -> f32 {
        match self.loops {
            true => libm::fmodf(elapsed, self.seconds),
            false => elapsed.min(self.seconds),
        }
    }
}

impl Rig {
    pub fn clip(&self, number: ClipNumber) -> Option<&Clip> {
        self.clips.get(usize::from(number).checked_sub(1)?)
    }

    pub fn cast_clip(&self, ability: AbilityId) -> Option<ClipNumber> {
        let found = self.cast_clips.iter().find(|it| it.0 == ability);
        found.map(|it| it.1)
    }

    /// The parts, `elapsed` seconds after a clip began, with all heights times `scale`.
    pub fn limbs(
        &self,
        number: ClipNumber,
        elapsed: f32,
        scale: f32,
    ) -> impl Iterator<Item = (PartId, Limb)> {
        let (before, after, fraction) = match self.clip(number) {
            None => (&self.rest, &self.rest, 0.0),
            Some(clip) => {
                let last = clip.frames.len() - 1;
                let place = clip.time(elapsed) / clip.seconds * last as f32;
                let index = (place as usize).min(last);
                let after = &clip.frames[(index + 1).min(last)];
                (&clip.frames[index], after, place - index as f32)
            }
        };
        let parts = self.parts.iter().zip(before.iter().zip(after));
        parts.map(move |(&(part, radius), (before, after))| {
            let ends = [0, 1].map(|end| {
                let Vec3 { x, y, z } = before[end].lerp(after[end], fraction);
                Vec3::new(x, y * scale, z)
            });
            (part, Limb { ends, radius })
        })
    }
}

/// The round that an object makes, again and again.
#[derive(Clone, Debug)]
pub(crate) struct ObjectPath {
    /// From where it was spawned, with x along its heading. From the last it returns there.
    pub stops: Box<[Vec3]>,
    /// The wait before each leg, in seconds.
    pub pause: f64,
}
