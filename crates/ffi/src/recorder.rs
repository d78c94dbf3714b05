//! Writing a recording.

use std::ffi::c_char;
use std::fs::File;
use std::mem::MaybeUninit;

use foreshock::record::{RecordError, Recorder};

use crate::arguments::text;
use crate::context::{FsContext, Object, answer, guard};
use crate::status::{Error, FS_IO, FS_REFUSED, FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, unit_in};

/// `None` once it is finished.
struct HeldRecorder(Option<Recorder<File>>);

impl Object for HeldRecorder {
    const NAME: &str = "a recorder";
}

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        match error {
            RecordError::Io(_) => Self::new(FS_IO, error),
            _ => Self::new(FS_REFUSED, error),
        }
    }
}

fn finished() -> Error {
    Error::new(FS_REFUSED, "the recording is finished")
}

fn change(
    context: Option<&FsContext>,
    recorder: FsHandle,
    body: impl FnOnce(&FsContext, &mut Recorder<File>) -> Result,
) -> FsStatus {
    guard(context, |context| {
        context.with(recorder, |HeldRecorder(recorder)| {
            body(context, recorder.as_mut().ok_or_else(finished)?)
        })
    })
}

/// Starts a recording. It will hold the match's secret, so keep it from players. An older recording
/// at `path` is replaced, and any other file is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_recorder_create(
    context: Option<&FsContext>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let path = unsafe { text(path, "path") }?;
        let recorder = Recorder::create(path)
            .map_err(|error| Error::new(FS_IO, format_args!("{path}: {error}")))?;
        Ok(context.insert(HeldRecorder(Some(recorder))))
    })
}

/// Names a unit in the log, from the next tick recorded to the end of that tick's scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_recorder_label(
    context: Option<&FsContext>,
    recorder: FsHandle,
    unit: FsUnitId,
    label: *const c_char,
) -> FsStatus {
    change(context, recorder, |_, recorder| {
        // SAFETY: the header's rule for text.
        recorder.label(unit_in(unit)?, unsafe { text(label, "label") }?);
        Ok(())
    })
}

/// Counts the log's times from this tick, as for a match that has a warm-up.
#[unsafe(no_mangle)]
pub extern "C" fn fs_recorder_set_time_zero(
    context: Option<&FsContext>,
    recorder: FsHandle,
    tick: u64,
) -> FsStatus {
    change(context, recorder, |_, recorder| {
        recorder.set_time_zero(tick);
        Ok(())
    })
}

/// Adds the step that a world or a server has just run. Call it after every step. After a failure it
/// writes nothing more, and what it wrote before still opens.
#[unsafe(no_mangle)]
pub extern "C" fn fs_recorder_record(
    context: Option<&FsContext>,
    recorder: FsHandle,
    world: FsHandle,
) -> FsStatus {
    change(context, recorder, |context, recorder| {
        context.read_world(world, |world| Ok(recorder.record(world)?))
    })
}

/// Marks the recording as whole, and closes its file. One that is only destroyed reads as cut short.
#[unsafe(no_mangle)]
pub extern "C" fn fs_recorder_finish(context: Option<&FsContext>, recorder: FsHandle) -> FsStatus {
    guard(context, |context| {
        context.with(recorder, |HeldRecorder(recorder)| {
            recorder.take().ok_or_else(finished)?.finish()?;
            Ok(())
        })
    })
}
