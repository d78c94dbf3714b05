//! Rules that a scenario file cannot state: they compare runs, read events, or need a host.

mod aiming;
mod bodies;
mod bots;
mod casting;
mod commands;
mod handlers;
mod host;
mod life;
mod limits;
mod loops;
mod mesh;
mod outcomes;
mod parts;
mod preview;
mod refresh;
mod reload;
mod rig;
mod rolls;
mod saved;
mod scenery;
mod shoves;
mod solids;
mod stacking;
mod stats;
mod summons;
mod totals;
