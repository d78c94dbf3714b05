//! The game's own values on units and on the match.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::{DataError, GameData, Visible};

use crate::arguments::{Buffer, array, text};
use crate::context::{FsContext, guard};
use crate::handles::{HeldClient, HeldServer};
use crate::server;
use crate::status::{Error, FS_REFUSED, FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, optional_unit_in, unit_in};

/// Which clients are told of one of a unit's values.
pub type FsVisible = u32;
pub const FS_VISIBLE_OWNER: FsVisible = 0;
pub const FS_VISIBLE_ALLIES: FsVisible = 1;
pub const FS_VISIBLE_ALL: FsVisible = 2;

impl From<DataError> for Error {
    fn from(error: DataError) -> Self {
        match error {
            DataError::UnknownUnit => Self::no_unit(),
            DataError::TooLong => Self::invalid(error),
            _ => Self::new(FS_REFUSED, error),
        }
    }
}

impl FsContext {
    fn with_data(
        &self,
        holder: FsHandle,
        unit: FsUnitId,
        body: impl FnOnce(Option<&GameData>) -> Result,
    ) -> Result {
        let unit = optional_unit_in(unit)?;
        self.with_any(holder, |object| {
            if let Some(HeldServer { server, .. }) = object.downcast_ref() {
                body(unit.map_or(Some(server.match_data()), |it| server.unit_data(it)))
            } else if let Some(HeldClient { client, .. }) = object.downcast_ref() {
                body(unit.map_or(Some(client.match_data()), |it| client.unit_data(it)))
            } else {
                Err(Error::wrong_handle("a server or a client"))
            }
        })
    }
}

/// Sets a value of a unit, such as a name. An empty value removes the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_set_unit_data(
    context: Option<&FsContext>,
    server: FsHandle,
    unit: FsUnitId,
    key: *const c_char,
    visible: FsVisible,
    bytes: *const u8,
    length: usize,
) -> FsStatus {
    server::change(context, server, |server| {
        // SAFETY: the header's rules for text and pointers.
        let (key, value) = unsafe { (text(key, "key")?, array(bytes, length, "bytes")?) };
        let visible = match visible {
            FS_VISIBLE_OWNER => Visible::Owner,
            FS_VISIBLE_ALLIES => Visible::Allies,
            FS_VISIBLE_ALL => Visible::All,
            other => return Err(Error::unknown_constant("FsVisible", other)),
        };
        Ok(server.set_unit_data(unit_in(unit)?, key, visible, value)?)
    })
}

/// Sets a value that every peer is told of, such as the score. An empty value removes the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_set_match_data(
    context: Option<&FsContext>,
    server: FsHandle,
    key: *const c_char,
    bytes: *const u8,
    length: usize,
) -> FsStatus {
    server::change(context, server, |server| {
        // SAFETY: the header's rules for text and pointers.
        let (key, value) = unsafe { (text(key, "key")?, array(bytes, length, "bytes")?) };
        Ok(server.set_match_data(key, value)?)
    })
}

/// Lists the bytes of a value that a server has set or a client has been told, or none. With a `unit`
/// of 0 it is the match's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_game_data_get(
    context: Option<&FsContext>,
    holder: FsHandle,
    unit: FsUnitId,
    key: *const c_char,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rules for lists and text.
        let (buffer, key) = unsafe { (Buffer::new(items, capacity, count)?, text(key, "key")?) };
        context.with_data(holder, unit, |data| {
            let value = data.and_then(|data| data.get(key));
            buffer.list(value.unwrap_or_default().iter().copied())
        })
    })
}

/// Writes the keys that have a value, in order, each followed by a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_game_data_keys(
    context: Option<&FsContext>,
    holder: FsHandle,
    unit: FsUnitId,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_data(holder, unit, |data| {
            let values = data.into_iter().flat_map(GameData::iter);
            buffer.names(values.map(|(key, _)| key))
        })
    })
}
