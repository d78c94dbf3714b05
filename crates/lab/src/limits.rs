//! The bounds of a scenario. Loading refuses a value past any of them.

use std::time::Duration;

/// The length of a match, and any time within it: a day, which covers a soak test.
pub const DURATION_MAX: Duration = Duration::from_secs(24 * 60 * 60);
/// Players in one scenario. Each has a whole client in memory.
pub const PLAYERS_MAX: usize = 8_192;
/// Outages on one link, all of which every packet is tested against.
pub const OUTAGES_MAX: usize = 1_024;
/// Lines of script in one scenario, counting an `[[input]]` once for each unit that it drives.
pub const INPUTS_MAX: usize = 1_000_000;
/// Repeats of one press.
pub const TIMES_MAX: u64 = 10_000_000;
/// A round trip. Beyond it a handshake would run into the engine's timeout.
pub const RTT_MAX: Duration = Duration::from_secs(4);
/// Jitter, and the settings `max_rewind` and `input_buffer`.
pub const DELAY_MAX: Duration = Duration::from_secs(2);
/// A link's `bandwidth`, in bytes a second. Less would not carry a player's own state.
pub const BANDWIDTH: std::ops::RangeInclusive<u64> = 1_000..=1_000_000_000;
/// A link's `queue`. With the longest round trip, it stays inside the engine's timeout.
pub const QUEUE_MAX: Duration = Duration::from_secs(4);
/// Packets lost in a row by one loss.
pub const BURST_MAX: u64 = 1_000;
/// How far a client's clock may run fast or slow. Real clocks stay within a ten-thousandth.
pub const DRIFT_MAX: f64 = 0.1;
/// Problems listed for one file. The rest show once those are mended.
pub const PROBLEMS_MAX: usize = 100;
