//! What can go wrong in writing and in reading a recording.

use std::io;

use super::VERSION;
use crate::content::Diagnostics;

/// Why a recording has stopped. What was flushed before still opens, and the match can go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The output refused a write, as a full disk does.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The recorder missed a step, was given one twice, or came after a reload or a restore.
    #[error("a recorder must be given its world right after every step")]
    OutOfStep,
    /// One tick holds more than about a million commands, inputs and events, or 40 MiB; or the
    /// world that a recording begins from takes more than 16 MiB, compressed.
    #[error("one tick is too large to record")]
    TooLarge,
    /// An earlier call failed.
    #[error("the recording stopped at an earlier error")]
    Stopped,
}

/// Why a recording cannot be read, or played, any further. One that is merely cut short is no
/// error: see [`Reader::is_cut`](super::Reader::is_cut).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not begin as a recording does.
    #[error("this is not a Foreshock recording")]
    NotARecording,
    /// A later release wrote it, in this version of the format.
    #[error(
        "this recording is from a newer Foreshock: its format is version {0}, and this release \
         reads up to version {VERSION}"
    )]
    Newer(u32),
    /// Its bytes have changed since they were written. All before `offset` is sound.
    #[error("this recording is damaged from byte {offset}: {fault}")]
    #[non_exhaustive]
    Damaged {
        /// Where the first bad chunk begins.
        offset: u64,
        /// What is wrong with it.
        fault: &'static str,
    },
    /// There is nothing to replay.
    #[error("this recording ends before its first tick")]
    Empty,
    /// The content does not compile in this release. A [`Reader`](super::Reader) still works.
    #[error("the content does not compile:\n{0}")]
    Content(Diagnostics),
    /// The world refused what the recording gives it, such as a unit that other rules lack.
    #[error("this recording cannot be played: {0}")]
    Refused(String),
}
