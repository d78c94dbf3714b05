//! Hints for loops over more units or peers than the cache holds. They change no result.

use std::collections::VecDeque;

/// Fewer units or peers than this stay in the cache, and hints for them would only cost time.
pub(crate) const CROWD_MIN: usize = 100;

const LINE_BYTES: usize = 64;
/// Past this the processor has seen the pattern, and runs ahead by itself.
const BYTES_MAX: usize = 4_096;

/// Asks for a value or a slice to be brought into the cache, and does not wait for it.
#[inline]
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value));
}

#[inline]
pub(crate) fn prefetch_queue<T>(queue: &VecDeque<T>) {
    let (front, back) = queue.as_slices();
    prefetch(front);
    prefetch(back);
}

/// Any address will do: nothing is read.
#[inline]
pub(crate) fn prefetch_bytes(start: *const u8, bytes: usize) {
    if bytes > 0 {
        let span = start.addr() % LINE_BYTES + bytes.min(BYTES_MAX);
        for line in 0..span.div_ceil(LINE_BYTES) {
            branches::prefetch_read_data::<u8, 0>(start.wrapping_add(line * LINE_BYTES));
        }
    }
}
