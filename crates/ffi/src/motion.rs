//! What the game's mover and level are told, and what the mover can ask.

use std::mem::MaybeUninit;

use foreshock::{Contact, Motion, Scenery, Vec3};

use crate::arguments::{required, unreserved};
use crate::call::Visit;
use crate::context::{FsContext, FsHandle, guard};
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsUnitId, FsVec3, unit_out};

/// A shape that moves in a straight line.
#[repr(C)]
pub struct FsSweep {
    /// The centre of a sphere, or the feet of a capsule.
    pub from: FsVec3,
    pub to: FsVec3,
    /// 0 for a ray.
    pub radius: f32,
    /// Of an upright capsule; 0 for a sphere or a ray.
    pub height: f32,
    pub reserved: [u64; 2],
}

/// Where a sweep met scenery.
#[repr(C)]
#[derive(Default)]
pub struct FsContact {
    /// How much of the way was free, from 0 to 1.
    pub fraction: f32,
    /// The unit vector out of the surface.
    pub normal: FsVec3,
    pub reserved: [u64; 2],
}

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

impl FsSweep {
    pub(crate) fn new(from: Vec3, to: Vec3, radius: f32, height: f32) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            radius,
            height,
            reserved: [0; _],
        }
    }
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
    /// Advances `flat` by a displacement, or without one slides it.
    fn run(&mut self, flat: &mut FsMotion, displacement: Option<Vec3>) -> Option<Contact>;
    fn scenery(&self) -> &dyn Scenery;
}

impl Mover for Motion<'_> {
    fn run(&mut self, flat: &mut FsMotion, displacement: Option<Vec3>) -> Option<Contact> {
        self.position = flat.position.into();
        (self.walk, self.shove) = (flat.walk.into(), flat.shove.into());
        (self.radius, self.height) = (flat.radius, flat.height);
        let contact = displacement.and_then(|by| self.advance(by));
        if displacement.is_none() {
            self.slide();
        }
        flat.position = self.position.into();
        contact
    }

    fn scenery(&self) -> &dyn Scenery {
        self.scenery
    }
}

impl FsContext {
    fn with_mover<R>(&self, handle: FsHandle, body: impl FnOnce(&mut dyn Mover) -> R) -> Result<R> {
        self.with_visit(handle, |visit| match visit {
            Visit::Mover(mover) => Ok(body(*mover)),
            _ => Err(Error::wrong_handle("a motion")),
        })
    }
}

/// Runs the default mover on `position`: `shove` stops at scenery, and `walk` slides along it.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_slide(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
) -> FsStatus {
    guard(context, |context| {
        let motion = required(motion, "motion")?;
        context.with_mover(motion.handle, |mover| _ = mover.run(motion, None))
    })
}

/// Sweeps a shape through the walls and the game's level together. `contact` is set if `met` is.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_cast(
    context: Option<&FsContext>,
    motion: FsHandle,
    sweep: Option<&FsSweep>,
    contact: Option<&mut MaybeUninit<FsContact>>,
    met: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    guard(context, |context| {
        let sweep = required(sweep, "sweep")?;
        let (contact, met) = (required(contact, "contact")?, required(met, "met")?);
        unreserved(&sweep.reserved, "FsSweep")?;
        let (from, to) = (sweep.from.into(), sweep.to.into());
        let found = context.with_mover(motion, |mover| match sweep.height {
            0.0 => mover.scenery().cast(from, to, sweep.radius),
            height => mover.scenery().cast_capsule(from, to, sweep.radius, height),
        })?;
        report(found, contact, met);
        Ok(())
    })
}

/// Moves `position` until just short of the first scenery in the way, as for a jump or a fall.
/// `contact` is set if `met` is.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_advance(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
    displacement: FsVec3,
    contact: Option<&mut MaybeUninit<FsContact>>,
    met: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    guard(context, |context| {
        let motion = required(motion, "motion")?;
        let (contact, met) = (required(contact, "contact")?, required(met, "met")?);
        let found = context.with_mover(motion.handle, |mover| {
            mover.run(motion, Some(displacement.into()))
        })?;
        report(found, contact, met);
        Ok(())
    })
}

fn report(
    found: Option<Contact>,
    contact: &mut MaybeUninit<FsContact>,
    met: &mut MaybeUninit<bool>,
) {
    met.write(found.is_some());
    if let Some(found) = found {
        contact.write(FsContact {
            fraction: found.fraction,
            normal: found.normal.into(),
            reserved: [0; _],
        });
    }
}
