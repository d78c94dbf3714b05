//! Time limits that a busy machine does not set off.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Counts the time that the thread which made it has run for. Where the system does not tell that,
/// it counts all the time that passes.
pub struct Stopwatch {
    statistics: Option<PathBuf>,
    made: Instant,
    lap_began: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        let mut stopwatch = Self {
            statistics: fs::canonicalize("/proc/thread-self/schedstat").ok(),
            made: Instant::now(),
            lap_began: Duration::ZERO,
        };
        stopwatch.lap();
        stopwatch
    }

    /// The time since the last call, or since the start.
    pub fn lap(&mut self) -> Duration {
        let run_time = self.statistics.as_deref().and_then(run_time);
        let now = run_time.unwrap_or_else(|| self.made.elapsed());
        now.saturating_sub(std::mem::replace(&mut self.lap_began, now))
    }
}

fn run_time(statistics: &Path) -> Option<Duration> {
    let text = fs::read_to_string(statistics).ok()?;
    Some(Duration::from_nanos(text.split(' ').next()?.parse().ok()?))
}
