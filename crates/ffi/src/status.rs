//! How a call fails.

use std::fmt::Display;

/// `FS_OK`, or why a call failed.
pub type FsStatus = u32;
/// The call did its work.
pub const FS_OK: FsStatus = 0;
/// A required pointer or handle is null.
pub const FS_NULL: FsStatus = 1;
/// The handle was destroyed, belonged to a callback that has returned, or is another context's.
pub const FS_STALE_HANDLE: FsStatus = 2;
/// The handle is of a sort that this function does not take.
pub const FS_WRONG_HANDLE: FsStatus = 3;
/// A callback tried to use or destroy what is calling it.
pub const FS_BUSY: FsStatus = 4;
/// The buffer cannot hold the answer. Nothing is lost: call again with a larger one.
pub const FS_BUFFER_TOO_SMALL: FsStatus = 5;
/// A number, constant or text is out of range, or `reserved` is not zero.
pub const FS_INVALID_ARGUMENT: FsStatus = 6;
/// There is no such name, definition, unit or peer.
pub const FS_NOT_FOUND: FsStatus = 7;
/// A pack, level, recording or save cannot be used. The message lists a pack's errors by line.
pub const FS_INVALID_CONTENT: FsStatus = 8;
/// The call is sound but cannot be done now, as when the world is full or a client is not playing.
pub const FS_REFUSED: FsStatus = 9;
/// A bug in Foreshock. The handle that it happened in can only be destroyed; others are unharmed.
pub const FS_PANIC: FsStatus = 10;
/// The system refused a file, a socket or a thread.
pub const FS_IO: FsStatus = 11;

#[derive(Debug)]
pub(crate) struct Error {
    pub status: FsStatus,
    pub message: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(status: FsStatus, message: impl Display) -> Self {
        let message = message.to_string();
        Self { status, message }
    }

    pub fn null(name: &str) -> Self {
        Self::new(FS_NULL, format_args!("`{name}` is null"))
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(FS_INVALID_ARGUMENT, message)
    }

    pub fn unknown_constant(of: &str, value: u32) -> Self {
        Self::invalid(format_args!("{value} is not a valid {of} here"))
    }

    pub fn wrong_handle(expected: &str) -> Self {
        let message = format_args!("the handle is not that of {expected}");
        Self::new(FS_WRONG_HANDLE, message)
    }

    pub fn busy() -> Self {
        Self::new(FS_BUSY, "a callback cannot use what is calling it")
    }

    pub fn of_file(self, path: &str) -> Self {
        Self::new(self.status, format_args!("{path}: {}", self.message))
    }

    pub fn no_unit() -> Self {
        Self::new(FS_NOT_FOUND, "no such unit")
    }
}
