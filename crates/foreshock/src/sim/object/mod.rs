//! Objects: projectiles, zones, traps, auras and barriers.
//!
//! An object's index holds for a whole tick: one that ends is only marked, and leaves the list
//! after the tick.

mod collision;
mod flight;
mod hooks;
pub(super) mod scratch;
mod solids;
mod spawn;
mod zone;
