//! A recording's combat log, and the reader that streams it.

use std::ffi::{CString, c_char};
use std::fs::File;
use std::mem::MaybeUninit;

use foreshock::record::{Entry, ReadError, Reader, Tick};

use crate::arguments::{c_string, text};
use crate::context::{FsContext, Object, answer};
use crate::ledger::{FS_OUTCOME_NORMAL, FsOutcome, outcome_out};
use crate::status::{Error, FS_INVALID_CONTENT, FS_IO, FsStatus, Result};
use crate::values::FsHandle;

/// One line of a combat log. A text that it does not have is empty.
#[repr(C)]
pub struct FsLogEntry {
    /// What happened, such as "damage", "cast" or "death".
    pub kind: *const c_char,
    /// The label of the unit that did it.
    pub source: *const c_char,
    /// The label of the unit that it happened to.
    pub target: *const c_char,
    pub ability: *const c_char,
    pub effect: *const c_char,
    pub damage_type: *const c_char,
    pub cancelled_as: *const c_char,
    /// Whatever else there is to say.
    pub detail: *const c_char,
    /// All of it as a sentence, whose wording may change.
    pub text: *const c_char,
    /// For damage and healing, the id that `fs_replayer_explain` takes.
    pub hit: u64,
    pub amount: u32,
    pub outcome: FsOutcome,
    pub is_fatal: bool,
    pub reserved: [u64; 4],
}

/// One recorded step. Its entries and texts last until the next call on the reader or replayer.
#[repr(C)]
pub struct FsRecordedTick {
    /// Counts the recording's worlds from 1, and is 0 past the end.
    pub scene: u64,
    pub number: u64,
    /// Its time in its scene, which is negative in a warm-up.
    pub seconds: f64,
    pub tick_rate: u32,
    /// Past the end: whether the file stops before its recording did, as after a crash.
    pub is_cut: bool,
    /// The release of Foreshock that recorded it.
    pub release: *const c_char,
    pub entries: *const FsLogEntry,
    pub entry_count: usize,
    pub reserved: [u64; 4],
}

/// What the last [`FsRecordedTick`] points into. A log has no end of texts, so they are not interned.
#[derive(Default)]
pub(crate) struct HeldTick {
    entries: Vec<FsLogEntry>,
    texts: Vec<CString>,
}

impl HeldTick {
    pub fn hold(&mut self, reader: &Reader<File>, tick: &Tick, log: &[Entry]) -> FsRecordedTick {
        self.texts.clear();
        self.entries = log.iter().map(|entry| self.entry(entry)).collect();
        FsRecordedTick {
            scene: tick.scene,
            number: tick.number,
            seconds: tick.seconds,
            tick_rate: tick.rate,
            is_cut: reader.is_cut(),
            release: self.text(Some(reader.release())),
            entries: self.entries.as_ptr(),
            entry_count: self.entries.len(),
            reserved: [0; _],
        }
    }

    fn entry(&mut self, entry: &Entry) -> FsLogEntry {
        let hit = entry.hit.as_ref();
        FsLogEntry {
            kind: self.text(Some(entry.kind.name())),
            source: self.text(entry.source.as_deref()),
            target: self.text(entry.target.as_deref()),
            ability: self.text(entry.ability.as_deref()),
            effect: self.text(entry.effect.as_deref()),
            damage_type: self.text(hit.and_then(|hit| hit.damage_type.as_deref())),
            cancelled_as: self.text(hit.and_then(|hit| hit.cancelled_as.as_deref())),
            detail: self.text(entry.detail.as_deref()),
            text: self.text(Some(&entry.to_string())),
            hit: hit.map_or(0, |hit| hit.id.0),
            amount: hit.map_or(0, |hit| hit.amount),
            outcome: hit.map_or(FS_OUTCOME_NORMAL, |hit| outcome_out(hit.outcome)),
            is_fatal: hit.is_some_and(|hit| hit.fatal),
            reserved: [0; _],
        }
    }

    fn text(&mut self, text: Option<&str>) -> *const c_char {
        text.map_or(c"".as_ptr(), |text| {
            self.texts.push_mut(c_string(text)).as_ptr()
        })
    }
}

struct HeldReader {
    reader: Reader<File>,
    tick: HeldTick,
}

impl Object for HeldReader {
    const NAME: &str = "a reader";
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Io(_) => Self::new(FS_IO, error),
            _ => Self::new(FS_INVALID_CONTENT, error),
        }
    }
}

pub(crate) fn open(path: &str) -> Result<Reader<File>> {
    let reader = File::open(path)
        .map_err(ReadError::Io)
        .and_then(Reader::new);
    reader.map_err(|error| Error::from(error).of_file(path))
}

/// Opens a recording to read its log as it was, with no rules compiled or run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_reader_create(
    context: Option<&FsContext>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let reader = open(unsafe { text(path, "path") }?)?;
        let tick = HeldTick::default();
        Ok(context.insert(HeldReader { reader, tick }))
    })
}

/// Reads the next tick: what entered the world, and then what happened.
#[unsafe(no_mangle)]
pub extern "C" fn fs_reader_next(
    context: Option<&FsContext>,
    reader: FsHandle,
    out: Option<&mut MaybeUninit<FsRecordedTick>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(reader, |held: &mut HeldReader| {
            let tick = held.reader.next_tick()?.cloned().unwrap_or_default();
            Ok(held.tick.hold(&held.reader, &tick, &tick.log))
        })
    })
}
