//! Rules that a scenario file cannot state: they compare runs, read events, or need a host.

mod commands;
mod handlers;
mod host;
mod life;
mod loops;
#[cfg(feature = "mesh")]
mod mesh;
mod preview;
mod reload;
mod rig;
mod rolls;
mod saved;
mod stats;
