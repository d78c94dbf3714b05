//! Times are the thread's CPU time, so that waiting for a busy core does not count.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

/// Ticks a second, in every row.
pub const TICK_RATE: usize = 30;
/// How many ticks of a run are timed.
pub const TIMED_TICKS: usize = 10 * TICK_RATE;

/// When the server runs a tick, on the match's simulated clock.
pub fn tick_time(tick: usize) -> Duration {
    Duration::from_secs(tick as u64) / TICK_RATE as u32
}

/// When each client runs its one frame of a tick: halfway to the server's next.
pub fn frame_time(tick: usize) -> Duration {
    (tick_time(tick) + tick_time(tick + 1)) / 2
}

pub fn time(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

/// The seconds that one reference op takes: the unit in which times carry over between machines.
pub fn yardstick() -> f64 {
    const STEPS: u32 = 1_000_000;
    let spent = time(|| {
        let mut x = black_box(1_u64);
        for _ in 0..STEPS {
            x = x
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            x ^= x >> 33;
        }
        black_box(x);
    });
    spent.as_secs_f64() / f64::from(STEPS)
}
