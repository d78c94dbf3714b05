//! Effects: applying, pulsing and ending them, and the stats that follow from them.

pub(super) mod apply;
mod end;
mod hooks;
pub(super) mod scratch;
mod stats;
mod timers;
