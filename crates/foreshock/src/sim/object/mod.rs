//! Objects: projectiles, zones, traps, auras and barriers.
//!
//! An object's index holds for a whole tick: one that ends is only marked, and leaves the list
//! after the tick.

pub(super) mod barrier;
mod collision;
mod flight;
pub(super) mod health;
mod hooks;
pub(super) mod scratch;
mod signal;
mod solids;
mod spawn;
mod zone;
