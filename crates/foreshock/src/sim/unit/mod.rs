//! Units: their arrival, movement, resources, damage, death and return.

mod animation;
mod crowd;
mod damage;
mod import;
mod life;
mod movement;
mod mover;
mod relations;
mod resource;
mod rounding;
pub(super) mod scratch;
mod shove;
mod spawn;
mod summon;
