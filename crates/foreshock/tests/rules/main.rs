//! Rules that a scenario file cannot state: they compare runs, read events, or need a host.

mod host;
mod life;
mod loops;
mod rig;
mod rolls;
mod stats;
