//! Recording, reading and replaying, through a world with no network.

mod duel;
mod explain;
mod files;
mod replay;
mod saved_world;
mod version_1;
