//! A unit of time that moves with the machine, so that figures carry over to another.

use std::hint::black_box;
use std::time::Instant;

/// The nanoseconds that one reference op takes: a dependent multiply, add and shift.
pub fn op_nanos() -> f64 {
    let mut x = black_box(1u64);
    let nanos = best_nanos(20, 200_000, |_| {
        x = x
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        x ^= x >> 33;
    });
    black_box(x);
    nanos
}

/// The mean time of one call of `work` in the fastest of `runs` batches.
pub fn best_nanos(runs: u32, calls: u32, mut work: impl FnMut(u32)) -> f64 {
    let batches = (0..runs).map(|_| {
        let started = Instant::now();
        (0..calls).for_each(&mut work);
        started.elapsed().as_nanos() as f64 / f64::from(calls)
    });
    batches.fold(f64::INFINITY, f64::min)
}
