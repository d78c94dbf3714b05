//! Sweeps through scenery: those that the game's level answers, and those that its mover asks for.

use std::mem::MaybeUninit;

use foreshock::{Contact, Vec3};

use crate::arguments::{check_reserved, required};
use crate::context::{FsContext, guard};
use crate::mover::{FsMotion, Mover};
use crate::scope::HookScope;
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsHandle, FsVec3};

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

impl FsContext {
    fn with_mover<R>(&self, handle: FsHandle, body: impl FnOnce(&mut dyn Mover) -> R) -> Result<R> {
        self.with_scope(handle, |scope| match scope {
            HookScope::Mover(mover) => Ok(body(*mover)),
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
        check_reserved(&sweep.reserved, "FsSweep")?;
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
