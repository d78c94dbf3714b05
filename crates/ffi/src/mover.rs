//! A unit's movement as the game's mover sees it.

use foreshock::{Contact, Motion, Scenery, Vec3};

use crate::values::{FsHandle, FsUnitId, FsVec3, unit_out};

/// One unit's movement in one tick. Only `position` and `state` are read back.
#[repr(C)]
pub struct FsMotion {
    /// For the `fs_motion` functions, until the callback returns.
    pub handle: FsHandle,
    pub unit: FsUnitId,
    /// The mover's own, such as a vertical speed. It starts as zeros and is rolled back with the
    /// rest.
    pub state: [u8; 16],
    /// Where its feet are.
    pub position: FsVec3,
    /// How far its input would take it, after slows and roots.
    pub walk: FsVec3,
    /// How far a push or dash takes it.
    pub shove: FsVec3,
    /// `host` from its input.
    pub input: [u8; 4],
    /// The length of a tick.
    pub seconds: f32,
    pub radius: f32,
    pub height: f32,
    /// False while a tag or a cast holds it in place.
    pub can_move: bool,
    pub reserved: [u64; 4],
}

impl FsMotion {
    pub(crate) fn new(motion: &Motion<'_>) -> Self {
        Self {
            handle: 0,
            unit: unit_out(motion.unit),
            state: motion.state,
            position: motion.position.into(),
            walk: motion.walk.into(),
            shove: motion.shove.into(),
            input: motion.input,
            seconds: motion.seconds,
            radius: motion.radius,
            height: motion.height,
            can_move: motion.can_move,
            reserved: [0; _],
        }
    }
}

/// A [`Motion`] without its lifetime.
pub(crate) trait Mover {
    /// Advances `c_motion` by a displacement, or without one slides it.
    fn run(&mut self, c_motion: &mut FsMotion, displacement: Option<Vec3>) -> Option<Contact>;
    fn scenery(&self) -> &dyn Scenery;
}

impl Mover for Motion<'_> {
    fn run(&mut self, c_motion: &mut FsMotion, displacement: Option<Vec3>) -> Option<Contact> {
        self.position = c_motion.position.into();
        (self.walk, self.shove) = (c_motion.walk.into(), c_motion.shove.into());
        (self.radius, self.height) = (c_motion.radius, c_motion.height);
        let contact = displacement.and_then(|by| self.advance(by));
        if displacement.is_none() {
            self.slide();
        }
        c_motion.position = self.position.into();
        contact
    }

    fn scenery(&self) -> &dyn Scenery {
        self.scenery
    }
}
