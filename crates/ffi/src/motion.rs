//! Sweeps through scenery: those that the game's level answers, and those that its mover asks for.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::{Contact, Motion, Scenery, Vec3};

use crate::arguments::{check_reserved, named_values, required, text};
use crate::context::{FsContext, guard};
use crate::mover::{FsMotion, Mover};
use crate::scope::HookScope;
use crate::status::{Error, FS_NOT_FOUND, FsStatus, Result};
use crate::values::{FsHandle, FsValue, FsVec3};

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
    /// For `cast_moving`: the moment to test against, in ticks.
    pub tick: f64,
    pub reserved: [u64; 1],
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
            tick: 0.0,
            reserved: [0; _],
        }
    }

    pub(crate) fn through(&self, scenery: &dyn Scenery) -> Result<Option<Contact>> {
        check_reserved(&self.reserved, "FsSweep")?;
        let (from, to) = (self.from.into(), self.to.into());
        Ok(match self.height {
            0.0 => scenery.cast(from, to, self.radius),
            height => scenery.cast_capsule(from, to, self.radius, height),
        })
    }
}

impl FsContext {
    fn with_mover<R>(&self, handle: FsHandle, body: impl FnOnce(&mut dyn Mover) -> R) -> Result<R> {
        self.with_scope(handle, |scope| match scope {
            HookScope::Mover(mover) => Ok(body(*mover)),
            _ => Err(Error::wrong_handle("a motion")),
        })
    }

    fn run_mover(
        &self,
        motion: Option<&mut FsMotion>,
        mut body: impl FnMut(&mut Motion<'_>),
    ) -> Result {
        let motion = required(motion, "motion")?;
        self.with_mover(motion.handle, |mover| mover.run(motion, &mut body))
    }
}

/// Runs the default mover, which the unit's keys choose: with `gravity` it walks, jumps and falls.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_run_built_in(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
) -> FsStatus {
    guard(context, |context| {
        context.run_mover(motion, |it| it.run_built_in())
    })
}

/// Changes the height of its capsule from now on, for scenery and for shots.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_set_height(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
    height: f32,
) -> FsStatus {
    guard(context, |context| {
        context.run_mover(motion, |it| it.set_height(height))
    })
}

/// The point that its input aims at. `aim` is set if `has_aim` is.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_aim(
    context: Option<&FsContext>,
    motion: FsHandle,
    aim: Option<&mut MaybeUninit<FsVec3>>,
    has_aim: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    guard(context, |context| {
        let (aim, has_aim) = (required(aim, "aim")?, required(has_aim, "has_aim")?);
        let found = context.with_mover(motion, |mover| mover.motion().aim)?;
        aim.write(found.unwrap_or_default().into());
        has_aim.write(found.is_some());
        Ok(())
    })
}

/// Fires one of the `events` in `[host]` on the unit, once all units have moved. It runs only on the
/// server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_motion_fire(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
    name: *const c_char,
    values: *const FsValue,
    value_count: usize,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rules for text and pointers.
        let (name, values) = unsafe { (text(name, "name")?, named_values(values, value_count)?) };
        let mut exists = false;
        context.run_mover(motion, |it| exists = it.fire(name, &values))?;
        match exists {
            true => Ok(()),
            false => Err(Error::new(
                FS_NOT_FOUND,
                format_args!("`[host]` has no event `{name}`"),
            )),
        }
    })
}

/// Moves `position` on one level: `shove` stops at scenery, and `walk` slides along it.
#[unsafe(no_mangle)]
pub extern "C" fn fs_motion_slide(
    context: Option<&FsContext>,
    motion: Option<&mut FsMotion>,
) -> FsStatus {
    guard(context, |context| {
        context.run_mover(motion, |it| it.slide())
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
        let found = context.with_mover(motion, |mover| sweep.through(mover.motion().scenery))??;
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
        let (contact, met) = (required(contact, "contact")?, required(met, "met")?);
        let mut found = None;
        context.run_mover(motion, |it| found = it.advance(displacement.into()))?;
        report(found, contact, met);
        Ok(())
    })
}

pub(crate) fn report(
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
