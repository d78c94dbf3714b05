//! Checks on what a caller passes, and the one place where its raw pointers are followed.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::slice;
use std::time::Duration;

use crate::status::{Error, FS_BUFFER_TOO_SMALL, Result};
use crate::values::FsValue;

pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Error::null(name))
}

/// Catches a struct that was never initialised, and one that asks for a later release's feature.
pub(crate) fn check_reserved(reserved: &[u64], of: &str) -> Result {
    if reserved.iter().all(|word| *word == 0) {
        return Ok(());
    }
    Err(Error::invalid(format_args!(
        "`reserved` in {of} is not zero: start from its constructor, or from zeros if it has none"
    )))
}

pub(crate) fn seconds(seconds: f64, name: &str) -> Result<Duration> {
    /// Thirty thousand years, so that no sum of times overflows.
    const SECONDS_MAX: f64 = 1e12;
    if (0.0..=SECONDS_MAX).contains(&seconds) {
        return Ok(Duration::from_secs_f64(seconds));
    }
    Err(Error::invalid(format_args!(
        "`{name}` must be from 0 to {SECONDS_MAX:e} seconds, not {seconds}"
    )))
}

/// TOML can spell a zero byte, which C would take for the end.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// # Safety
/// `pointer` is null, or leads to zero-terminated bytes that stay unchanged for `'a`.
pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    if pointer.is_null() {
        return Err(Error::null(name));
    }
    // SAFETY: not null, so the caller guarantees it.
    let bytes = unsafe { CStr::from_ptr(pointer) };
    let not_utf8 = |error| Error::invalid(format_args!("`{name}` is not UTF-8: {error}"));
    bytes.to_str().map_err(not_utf8)
}

/// # Safety
/// `items` is null, or leads to `count` values that stay unchanged for `'a`.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if items.is_null() => Err(Error::null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(too_long(name)),
        // SAFETY: not null and of a possible size, so the caller guarantees it.
        _ => Ok(unsafe { slice::from_raw_parts(items, count) }),
    }
}

/// # Safety
/// As for [`text`].
pub(crate) unsafe fn optional_text<'a>(
    pointer: *const c_char,
    name: &str,
) -> Result<Option<&'a str>> {
    // SAFETY: the caller guarantees it.
    (!pointer.is_null())
        .then(|| unsafe { text(pointer, name) })
        .transpose()
}

/// # Safety
/// As for [`array`], and for [`text`] of each item.
pub(crate) unsafe fn texts<'a>(
    items: *const *const c_char,
    count: usize,
    name: &str,
) -> Result<Vec<&'a str>> {
    // SAFETY: the caller guarantees both.
    unsafe {
        array(items, count, name)?
            .iter()
            .map(|item| text(*item, name))
            .collect()
    }
}

/// # Safety
/// As for [`array`], and for [`text`] of each name.
pub(crate) unsafe fn named_values<'a>(
    items: *const FsValue,
    count: usize,
) -> Result<Vec<(&'a str, f64)>> {
    // SAFETY: the caller guarantees both.
    unsafe {
        let named = |it: &FsValue| Ok((text(it.name, "name")?, it.value));
        array(items, count, "values")?.iter().map(named).collect()
    }
}

fn too_long(name: &str) -> Error {
    Error::invalid(format_args!("the length of `{name}` is impossible"))
}

/// A caller's array, and where to say how much of it is filled.
pub(crate) struct Buffer<'a, T> {
    items: &'a mut [MaybeUninit<T>],
    count: &'a mut usize,
}

impl<'a, T> Buffer<'a, T> {
    /// # Safety
    /// `items` is null, or leads to room for `capacity` values that nothing else uses for `'a`.
    pub unsafe fn new(
        items: *mut T,
        capacity: usize,
        count: Option<&'a mut MaybeUninit<usize>>,
    ) -> Result<Self> {
        let count = required(count, "count")?.write(0);
        let items = match capacity {
            0 => &mut [],
            _ if items.is_null() => return Err(Error::null("items")),
            _ if capacity > isize::MAX as usize / size_of::<T>() => return Err(too_long("items")),
            // SAFETY: not null and of a possible size, so the caller guarantees it.
            _ => unsafe { slice::from_raw_parts_mut(items.cast(), capacity) },
        };
        Ok(Self { items, count })
    }

    pub fn require(&self, capacity: usize) -> Result {
        let given = self.items.len();
        if given >= capacity {
            return Ok(());
        }
        let message = format_args!("the buffer holds {given}, and {capacity} are needed");
        Err(Error::new(FS_BUFFER_TOO_SMALL, message))
    }

    /// Writes as much of a list as fits, and counts all of it.
    pub fn list(self, list: impl IntoIterator<Item = T>) -> Result {
        for item in list {
            if let Some(place) = self.items.get_mut(*self.count) {
                place.write(item);
            }
            *self.count += 1;
        }
        self.require(*self.count)
    }

    /// Takes no more from a queue than fits.
    pub fn drain(self, queue: impl Iterator<Item = T>) -> Result {
        self.require(1)?;
        let capacity = self.items.len();
        self.list(queue.take(capacity))
    }
}

impl Buffer<'_, c_char> {
    /// Writes text and its zero byte.
    pub fn text(self, text: &str) -> Result {
        self.list(
            c_string(text)
                .as_bytes_with_nul()
                .iter()
                .map(|byte| *byte as c_char),
        )
    }
}

impl Buffer<'_, u8> {
    /// Writes each name with a zero byte after it.
    pub fn names<'n>(self, names: impl IntoIterator<Item = &'n str>) -> Result {
        self.list(names.into_iter().flat_map(|name| name.bytes().chain([0])))
    }
}
