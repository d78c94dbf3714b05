//! Playing a recording again.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use foreshock::ledger::HitId;
use foreshock::record::Replayer;

use crate::arguments::{c_string, text};
use crate::context::{FsContext, answer, guard};
use crate::handles::HeldReplayer;
use crate::hooks::{Callbacks, FsHooks};
use crate::log::{FsRecordedTick, HeldTick, open};
use crate::pack::HeldPack;
use crate::status::{Error, FS_NOT_FOUND, FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, unit_in};

/// How far a replay has come, and where it first departed from its recording.
#[repr(C)]
pub struct FsReplayerInfo {
    /// How many ticks have been played, through all scenes.
    pub position: u64,
    /// With `difference_tick`, 0 while it plays as recorded.
    pub difference_scene: u64,
    pub difference_tick: u64,
    /// What differs, in words, or empty. It lasts until the next call on the replayer.
    pub difference: *const c_char,
    pub reserved: [u64; 4],
}

impl HeldReplayer {
    fn hold(&mut self, text: &str) -> *const c_char {
        self.text = c_string(text);
        self.text.as_ptr()
    }
}

/// Runs something that plays any number of ticks, and drops their events.
///
/// # Safety
/// `hooks` is null or valid.
unsafe fn play<R>(
    context: &FsContext,
    replayer: FsHandle,
    hooks: *const FsHooks,
    body: impl FnOnce(&mut HeldReplayer, &mut Callbacks<'_>) -> Result<R>,
) -> Result<R> {
    // SAFETY: the caller guarantees it.
    let mut hooks = unsafe { Callbacks::new(context, hooks) }?;
    context.with(replayer, |held: &mut HeldReplayer| {
        held.polled = usize::MAX;
        body(held, &mut hooks)
    })
}

/// Opens a recording to play again, with a view and events like a world's. `changes` is 0, or a pack
/// whose files replace the recorded ones and whose set values come last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_replayer_create(
    context: Option<&FsContext>,
    path: *const c_char,
    changes: FsHandle,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let reader = open(unsafe { text(path, "path") }?)?;
        let replayer = match changes {
            0 => Replayer::new(reader)?,
            _ => context.with(changes, |held: &mut HeldPack| {
                Ok(Replayer::with_changes(reader, held.pack.clone())?)
            })?,
        };
        Ok(context.insert(HeldReplayer {
            replayer,
            polled: 0,
            tick: HeldTick::default(),
            text: CString::default(),
        }))
    })
}

/// Plays one tick; `out` is false at the end. `hooks` may be null, and must answer as they did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_replayer_step(
    context: Option<&FsContext>,
    replayer: FsHandle,
    hooks: *const FsHooks,
    out: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    answer(context, out, |context| {
        let step = |held: &mut HeldReplayer, hooks: &mut Callbacks<'_>| {
            let has_played = held.replayer.step(hooks)?;
            if has_played {
                held.polled = 0;
            }
            Ok(has_played)
        };
        // SAFETY: the header's rule for pointers.
        unsafe { play(context, replayer, hooks, step) }
    })
}

/// Goes, forward or back, to where `position` ticks have been played or to the end. It raises no
/// events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_replayer_seek(
    context: Option<&FsContext>,
    replayer: FsHandle,
    position: u64,
    hooks: *const FsHooks,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        unsafe {
            play(context, replayer, hooks, |held, hooks| {
                Ok(held.replayer.seek(position, hooks)?)
            })
        }
    })
}

/// Plays on until a hit lands, and breaks it down in text that lasts until the next call on the
/// replayer. `FS_NOT_FOUND` leaves the replayer at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_replayer_explain(
    context: Option<&FsContext>,
    replayer: FsHandle,
    hit: u64,
    hooks: *const FsHooks,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> FsStatus {
    answer(context, out, |context| {
        let explain = |held: &mut HeldReplayer, hooks: &mut Callbacks<'_>| match held
            .replayer
            .explain(HitId(hit), hooks)?
        {
            Some(explanation) => Ok(held.hold(&explanation.to_string())),
            None => Err(Error::new(FS_NOT_FOUND, "no such hit lands from here on")),
        };
        // SAFETY: the header's rule for pointers.
        unsafe { play(context, replayer, hooks, explain) }
    })
}

/// How far a replay has come, and whether it plays as recorded.
#[unsafe(no_mangle)]
pub extern "C" fn fs_replayer_info(
    context: Option<&FsContext>,
    replayer: FsHandle,
    out: Option<&mut MaybeUninit<FsReplayerInfo>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(replayer, |held: &mut HeldReplayer| {
            let difference = held.replayer.difference();
            let text = difference.map(ToString::to_string).unwrap_or_default();
            Ok(FsReplayerInfo {
                position: held.replayer.position(),
                difference_scene: difference.map_or(0, |it| it.scene),
                difference_tick: difference.map_or(0, |it| it.tick),
                difference: held.hold(&text),
                reserved: [0; _],
            })
        })
    })
}

/// The last tick played: with its recorded log, or if `replayed` with what happened this time.
#[unsafe(no_mangle)]
pub extern "C" fn fs_replayer_tick(
    context: Option<&FsContext>,
    replayer: FsHandle,
    replayed: bool,
    out: Option<&mut MaybeUninit<FsRecordedTick>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(replayer, |HeldReplayer { replayer, tick, .. }| {
            let recorded = replayer.recorded();
            let log = if replayed {
                replayer.events()
            } else {
                &recorded.log
            };
            Ok(tick.hold(replayer.reader(), recorded, log))
        })
    })
}

/// What the log calls a unit of the replayed world. It lasts until the next call on the replayer.
#[unsafe(no_mangle)]
pub extern "C" fn fs_replayer_label(
    context: Option<&FsContext>,
    replayer: FsHandle,
    unit: FsUnitId,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(replayer, |held: &mut HeldReplayer| {
            Ok(held.hold(&held.replayer.label(unit_in(unit)?)))
        })
    })
}
