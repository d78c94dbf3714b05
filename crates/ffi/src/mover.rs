//! A unit's movement as the game's mover sees it.

use foreshock::Motion;

use crate::body::{FsStance, stance_in, stance_out};
use crate::values::{FsHandle, FsUnitId, FsVec3, unit_out};

/// One unit's movement in one tick. Only `position`, `state`, `public_state` and `stance` are read back.
#[repr(C)]
pub struct FsMotion {
    /// For the `fs_motion` and `fs_view` functions, until the callback returns.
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
    pub jump: bool,
    pub crouch: bool,
    /// Whether it has teleported or respawned since the last call, which should end a fall.
    pub teleported: bool,
    /// The tick being run.
    pub tick: u64,
    /// The bits of `input` that went down since the last tick, even if they are up again.
    pub pressed: [u8; 4],
    /// Like `state`, but every client that sees the unit gets it with the pose, as for an animation.
    pub public_state: [u8; 4],
    /// What others are told, and what chooses the unit's clip: standing, crouching or airborne.
    pub stance: FsStance,
    pub reserved: [u64; 1],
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
            jump: motion.jump,
            crouch: motion.crouch,
            teleported: motion.teleported,
            tick: motion.tick,
            pressed: motion.pressed,
            public_state: motion.public,
            stance: stance_out(motion.stance),
            reserved: [0; _],
        }
    }

    /// Copies the fields that are read back.
    pub(crate) fn store(&self, motion: &mut Motion<'_>) {
        (motion.position, motion.state) = (self.position.into(), self.state);
        (motion.public, motion.stance) = (self.public_state, stance_in(self.stance));
    }
}

/// A [`Motion`] without its lifetime.
pub(crate) trait Mover {
    /// Runs `body` on the motion as the callback has changed it, and gives back what came of that.
    fn run(&mut self, c_motion: &mut FsMotion, body: &mut dyn FnMut(&mut Motion<'_>));
    fn motion(&self) -> &Motion<'_>;
}

impl Mover for Motion<'_> {
    fn run(&mut self, c_motion: &mut FsMotion, body: &mut dyn FnMut(&mut Motion<'_>)) {
        c_motion.store(self);
        (self.walk, self.shove) = (c_motion.walk.into(), c_motion.shove.into());
        (self.radius, self.height) = (c_motion.radius, c_motion.height);
        (self.jump, self.crouch) = (c_motion.jump, c_motion.crouch);
        body(self);
        (c_motion.position, c_motion.height) = (self.position.into(), self.height);
        c_motion.stance = stance_out(self.stance);
    }

    fn motion(&self) -> &Motion<'_> {
        self
    }
}
