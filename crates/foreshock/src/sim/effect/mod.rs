//! Effects: applying, pulsing and ending them, and the stats that follow from them.

pub(super) mod apply;
mod end;
mod hooks;
mod last_pulses;
pub(super) mod scratch;
mod stats;
mod timers;
