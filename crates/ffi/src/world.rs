//! A match on one machine.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::ReloadError;

use crate::arguments::Buffer;
use crate::context::{FsContext, answer, guard};
use crate::handles::{HeldServer, HeldWorld};
use crate::hooks::{Callbacks, FsHooks};
use crate::input::{FsInput, input_in};
use crate::rules::defined;
use crate::settings::{FsSettings, new_world};
use crate::status::{Error, FS_REFUSED, FsStatus};
use crate::values::{FsHandle, FsId, FsUnitId, unit_in};

impl From<ReloadError> for Error {
    fn from(error: ReloadError) -> Self {
        Self::new(FS_REFUSED, error)
    }
}

/// Makes an empty world, for a game that is offline or has its own rollback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_create(
    context: Option<&FsContext>,
    rules: FsHandle,
    settings: Option<&FsSettings>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let world = unsafe { new_world(context, rules, settings) }?;
        Ok(context.insert(HeldWorld { world, polled: 0 }))
    })
}

/// Makes a copy of a world, or of a server's or a replayer's.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_clone(
    context: Option<&FsContext>,
    world: FsHandle,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let world = context.read_world(world, |world| Ok(world.clone()))?;
        Ok(context.insert(HeldWorld { world, polled: 0 }))
    })
}

/// Makes `world` equal to `saved`, reusing its memory, and drops its events.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_restore(
    context: Option<&FsContext>,
    world: FsHandle,
    saved: FsHandle,
) -> FsStatus {
    guard(context, |context| {
        context.with(world, |held: &mut HeldWorld| {
            if saved == world {
                return Err(Error::invalid("a world cannot be restored from itself"));
            }
            context.read_world(saved, |saved| {
                held.world.clone_from(saved);
                Ok(())
            })
        })
    })
}

/// Gives a unit of a world or a server its input for the next step. All but the press stays in force
/// until the next input. A unit that has left, or that a peer possesses, ignores it.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_set_input(
    context: Option<&FsContext>,
    world: FsHandle,
    unit: FsUnitId,
    input: Option<&FsInput>,
) -> FsStatus {
    guard(context, |context| {
        context.with_world(world, |world| {
            world.set_input(unit_in(unit)?, input_in(input)?);
            Ok(())
        })
    })
}

/// The input that a `[bot.NAME]` would give a unit of a world or a server for the next step.
/// `hooks` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_bot_input(
    context: Option<&FsContext>,
    world: FsHandle,
    unit: FsUnitId,
    bot: FsId,
    hooks: *const FsHooks,
    out: Option<&mut MaybeUninit<FsInput>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let hooks = unsafe { Callbacks::new(context, hooks) }?;
        context.with_world(world, |world| {
            let bot = defined(world.rules(), bot)?;
            let input = world.bot_input(unit_in(unit)?, bot, &hooks);
            input.map(FsInput::from).ok_or_else(Error::no_unit)
        })
    })
}

/// Runs one tick of a world. `hooks` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_step(
    context: Option<&FsContext>,
    world: FsHandle,
    hooks: *const FsHooks,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let mut hooks = unsafe { Callbacks::new(context, hooks) }?;
        context.with(world, |held: &mut HeldWorld| {
            held.world.step(&mut hooks);
            held.polled = 0;
            Ok(())
        })
    })
}

/// Carries a world or a server over to other rules, matching definitions by name. A server sends
/// them to its clients. Events not yet polled are dropped, since their ids are the old rules'.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_reload(
    context: Option<&FsContext>,
    world: FsHandle,
    rules: FsHandle,
) -> FsStatus {
    guard(context, |context| {
        let rules = context.shared_rules(rules)?;
        context.with_any(world, |object| {
            if let Some(HeldWorld { world, polled }) = object.downcast_mut() {
                world.reload(rules)?;
                *polled = world.events().len();
            } else if let Some(HeldServer { server, polled }) = object.downcast_mut() {
                server.reload(rules)?;
                *polled = server.world().events().len();
            } else {
                return Err(Error::wrong_handle("a world or a server"));
            }
            Ok(())
        })
    })
}

/// Sums up the state of a world or a server. The same rules, settings and calls give the same hash
/// on every platform and from every language.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_hash(
    context: Option<&FsContext>,
    world: FsHandle,
    out: Option<&mut MaybeUninit<u64>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.read_world(world, |world| Ok(world.hash()))
    })
}

/// Writes a unit's cooldowns, resources and effects as text to store, with its zero byte, for
/// `FS_COMMAND_IMPORT`. Every later release reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_export(
    context: Option<&FsContext>,
    world: FsHandle,
    unit: FsUnitId,
    items: *mut c_char,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.read_world(world, |world| {
            let saved = world.export(unit_in(unit)?).ok_or_else(Error::no_unit)?;
            buffer.text(&saved.to_json())
        })
    })
}
