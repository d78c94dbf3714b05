//! Whole matches in headless apps, on a clock that the test turns.

mod entities;
mod hooks;
mod packs;
mod queries;
mod rig;
mod udp;
