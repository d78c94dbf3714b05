//! Recording, reading and replaying, through a world with no network.

mod duel;
mod explain;
mod files;
mod replay;
mod version_1;
