//! Whole worlds, saved between two steps.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::{SavedWorld, SavedWorldError, World};

use crate::arguments::{Buffer, array, required, text};
use crate::context::{FsContext, Object, answer, guard};
use crate::handles::HeldWorld;
use crate::settings::{FsSettings, settings_in, settings_out};
use crate::status::{Error, FS_INVALID_CONTENT, FS_IO, FsStatus};
use crate::values::FsHandle;

impl Object for SavedWorld {
    const NAME: &str = "a saved world";
}

impl From<SavedWorldError> for Error {
    fn from(error: SavedWorldError) -> Self {
        match error {
            SavedWorldError::Io(_) => Self::new(FS_IO, error),
            SavedWorldError::Settings(_) => Self::invalid(error),
            _ => Self::new(FS_INVALID_CONTENT, error),
        }
    }
}

/// Copies all that a world, a server or a replayer needs to play on the same, with any bytes of the
/// game's own. Peers are not saved. It holds the match's secret, so keep it from players.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_save(
    context: Option<&FsContext>,
    world: FsHandle,
    game_data: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let game_data = unsafe { array(game_data, length, "game_data") }?;
        let mut saved = context.read_world(world, |world| Ok(world.save()))?;
        saved.game_data = game_data.to_vec();
        Ok(context.insert(saved))
    })
}

/// Makes a world that goes on from a save. Changed content is matched by name. To serve it, see
/// `fs_server_change_scene_to`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_world_load(
    context: Option<&FsContext>,
    rules: FsHandle,
    saved: FsHandle,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let rules = context.shared_rules(rules)?;
        let world = context.with(saved, |saved: &mut SavedWorld| {
            Ok(World::load(rules, saved)?)
        })?;
        Ok(context.insert(HeldWorld { world, polled: 0 }))
    })
}

/// What the loaded world will be made with, on the terms of `fs_world_settings`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_saved_world_settings(
    context: Option<&FsContext>,
    saved: FsHandle,
    out: Option<&mut MaybeUninit<FsSettings>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(saved, |saved: &mut SavedWorld| {
            Ok(settings_out(context, saved.settings()))
        })
    })
}

/// Has the world go on under other settings. Its secret and first tick stay, and its tick rate must.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_set_settings(
    context: Option<&FsContext>,
    saved: FsHandle,
    settings: Option<&FsSettings>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let settings = unsafe { settings_in(context, required(settings, "settings")?) }?;
        context.with(saved, |saved: &mut SavedWorld| {
            Ok(saved.set_settings(settings)?)
        })
    })
}

/// Lists the game's own bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_game_data(
    context: Option<&FsContext>,
    saved: FsHandle,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with(saved, |saved: &mut SavedWorld| {
            buffer.list(saved.game_data.iter().copied())
        })
    })
}

/// Lists a save's bytes, which every later release reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_to_bytes(
    context: Option<&FsContext>,
    saved: FsHandle,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with(saved, |saved: &mut SavedWorld| {
            buffer.list(saved.to_bytes()?)
        })
    })
}

/// The reverse of `fs_saved_world_to_bytes`. The bytes are checked, and may come from anywhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_from_bytes(
    context: Option<&FsContext>,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        Ok(context.insert(SavedWorld::from_bytes(bytes)?))
    })
}

/// Replaces a file whole or not at all, and waits for the disk. A file that is not a saved world is
/// left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_write(
    context: Option<&FsContext>,
    saved: FsHandle,
    path: *const c_char,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for text.
        let path = unsafe { text(path, "path") }?;
        context.with(saved, |saved: &mut SavedWorld| {
            saved
                .write(path)
                .map_err(|error| Error::from(error).of_file(path))
        })
    })
}

/// Reads a file that `fs_saved_world_write` or `serve --state` made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_saved_world_read(
    context: Option<&FsContext>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let path = unsafe { text(path, "path") }?;
        let saved = SavedWorld::read(path).map_err(|error| Error::from(error).of_file(path))?;
        Ok(context.insert(saved))
    })
}
