//! Hints for loops over more units or peers than the cache holds. They change no result.

use std::collections::VecDeque;

/// Fewer units or peers than this stay in the cache, and hints for them would only cost time.
pub(crate) const CROWD_MIN: usize = 100;

const LINE_BYTES: usize = 64;
/// Past this the processor has seen the pattern, and runs ahead by itself.
const BYTES_MAX: usize = 4_096;

/// Asks for a value to be brought into the cache, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    prefetch_start(value, size_of::<T>());
}

/// Like [`prefetch`], for so many bytes at the start of a value. A constant number needs no loop.
#[inline(always)]
pub(crate) fn prefetch_start<T>(value: &T, bytes: usize) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    (0..bytes.div_ceil(LINE_BYTES)).for_each(|line| prefetch_line(start, line * LINE_BYTES));
    if align_of::<T>() < LINE_BYTES && bytes > align_of::<T>() {
        prefetch_line(start, bytes - 1);
    }
}

#[inline]
pub(crate) fn prefetch_slice<T>(slice: &[T]) {
    prefetch_bytes(slice.as_ptr().cast(), size_of_val(slice));
}

#[inline]
pub(crate) fn prefetch_queue<T>(queue: &VecDeque<T>) {
    let (front, back) = queue.as_slices();
    prefetch_slice(front);
    prefetch_slice(back);
}

/// Prefetches the last item of a list, and the place of the next.
#[inline]
pub(crate) fn prefetch_end<T>(list: &[T]) {
    let last = list.as_ptr_range().end.wrapping_sub(list.len().min(1));
    prefetch_bytes(last.cast(), 2 * size_of::<T>());
}

/// Like [`prefetch_end`], for a queue.
#[inline]
pub(crate) fn prefetch_back<T>(queue: &VecDeque<T>) {
    let (front, back) = queue.as_slices();
    prefetch_end(if back.is_empty() { front } else { back });
}

/// Any address will do: nothing is read.
#[inline]
pub(crate) fn prefetch_bytes(start: *const u8, bytes: usize) {
    if bytes > 0 {
        let span = start.addr() % LINE_BYTES + bytes.min(BYTES_MAX);
        (0..span.div_ceil(LINE_BYTES)).for_each(|line| prefetch_line(start, line * LINE_BYTES));
    }
}

#[inline(always)]
fn prefetch_line(start: *const u8, offset: usize) {
    branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
}
