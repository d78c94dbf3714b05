//! Gathering content, and compiling it.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use foreshock::content::{Diagnostics, Pack, Severity};

use crate::arguments::{Buffer, c_string, text};
use crate::context::{FsContext, Object, answer, guard};
use crate::status::{Error, FS_INVALID_CONTENT, FsStatus, Result};
use crate::values::FsHandle;

/// How much a diagnostic matters.
pub type FsSeverity = u32;
/// The content does not load.
pub const FS_SEVERITY_ERROR: FsSeverity = 0;
/// It loads, but probably does not do what was meant.
pub const FS_SEVERITY_WARNING: FsSeverity = 1;
/// It is fine, but clients will wait for the server there.
pub const FS_SEVERITY_NOTE: FsSeverity = 2;

/// One problem in a pack. Its texts last until the pack is checked again or destroyed.
#[repr(C)]
pub struct FsDiagnostic {
    pub severity: FsSeverity,
    /// From 1; 0 for a problem with the whole file.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub file: *const c_char,
    pub message: *const c_char,
    /// A suggestion, or empty.
    pub help: *const c_char,
    /// All of the above with the line quoted, ready to print.
    pub text: *const c_char,
    pub reserved: [u64; 2],
}

pub(crate) struct HeldPack {
    pub pack: Pack,
    /// The texts of the last check.
    texts: Vec<[CString; 4]>,
}

impl Object for HeldPack {
    const NAME: &str = "a pack";
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::new(FS_INVALID_CONTENT, diagnostics)
    }
}

/// Makes a pack from a TOML file or a folder of them, or an empty one if `path` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_pack_create(
    context: Option<&FsContext>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let pack = match path.is_null() {
            true => Pack::new(),
            // SAFETY: the header's rule for text.
            false => Pack::read(unsafe { text(path, "path") }?)?,
        };
        let texts = Vec::new();
        Ok(context.insert(HeldPack { pack, texts }))
    })
}

/// Runs one of a pack's methods that take two texts.
fn edit<'a>(
    context: Option<&FsContext>,
    pack: FsHandle,
    [first, second]: [Result<&'a str>; 2],
    method: fn(&mut Pack, &'a str, &'a str),
) -> FsStatus {
    guard(context, |context| {
        let (first, second) = (first?, second?);
        context.with(pack, |held: &mut HeldPack| {
            method(&mut held.pack, first, second);
            Ok(())
        })
    })
}

/// Adds a file from memory. Diagnostics call it `name`. One whose name ends in `.csv` or `.tsv` is
/// there for a table to name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_pack_add_file(
    context: Option<&FsContext>,
    pack: FsHandle,
    name: *const c_char,
    toml: *const c_char,
) -> FsStatus {
    // SAFETY: the header's rule for text.
    let texts = unsafe { [text(name, "name"), text(toml, "toml")] };
    edit(context, pack, texts, Pack::add_file)
}

/// Adds a scenario, or any file whose keys replace those of the files and of earlier overlays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_pack_add_overlay(
    context: Option<&FsContext>,
    pack: FsHandle,
    name: *const c_char,
    toml: *const c_char,
) -> FsStatus {
    // SAFETY: the header's rule for text.
    let texts = unsafe { [text(name, "name"), text(toml, "toml")] };
    edit(context, pack, texts, Pack::add_overlay)
}

/// Reads from disk each CSV file that a table names and the pack lacks. Its path starts from the name
/// under which the TOML file was added.
#[unsafe(no_mangle)]
pub extern "C" fn fs_pack_read_tables(context: Option<&FsContext>, pack: FsHandle) -> FsStatus {
    guard(context, |context| {
        context.with(pack, |held: &mut HeldPack| Ok(held.pack.read_tables()?))
    })
}

/// Overrides one value, such as "ability.fireball.cooldown" with "1s".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_pack_set(
    context: Option<&FsContext>,
    pack: FsHandle,
    key: *const c_char,
    value: *const c_char,
) -> FsStatus {
    // SAFETY: the header's rule for text.
    let texts = unsafe { [text(key, "key"), text(value, "value")] };
    edit(context, pack, texts, Pack::set)
}

/// Lists every error, warning and note.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_pack_check(
    context: Option<&FsContext>,
    pack: FsHandle,
    items: *mut FsDiagnostic,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with(pack, |held: &mut HeldPack| {
            let found = held.pack.check();
            let texts = found.iter().map(|it| {
                let help = it.help().unwrap_or_default();
                [it.file(), it.message(), help, &it.to_string()].map(c_string)
            });
            held.texts = texts.collect();
            let both = found.iter().zip(&held.texts);
            buffer.list(both.map(|(it, [file, message, help, text])| FsDiagnostic {
                severity: match it.severity() {
                    Severity::Error => FS_SEVERITY_ERROR,
                    Severity::Warning => FS_SEVERITY_WARNING,
                    _ => FS_SEVERITY_NOTE,
                },
                line: it.line().unwrap_or(0) as u32,
                column: it.column().unwrap_or(0) as u32,
                file: file.as_ptr(),
                message: message.as_ptr(),
                help: help.as_ptr(),
                text: text.as_ptr(),
                reserved: [0; _],
            }))
        })
    })
}

/// Makes rules from a pack.
#[unsafe(no_mangle)]
pub extern "C" fn fs_pack_compile(
    context: Option<&FsContext>,
    pack: FsHandle,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let rules = context.with(pack, |held: &mut HeldPack| Ok(held.pack.compile()?))?;
        Ok(context.insert(Arc::new(rules)))
    })
}
