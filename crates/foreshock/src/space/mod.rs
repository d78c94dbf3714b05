//! Geometry: vectors, shapes and their sweeps, scenery, and the grid that finds neighbours.
//!
//! Lengths are metres, angles are radians and Y is up. Results are the same bits on every platform,
//! because only `+ - * /`, `sqrt` and `libm` are used.

mod block;
mod character;
mod grid;
mod limb;
mod mesh;
mod motion;
mod scenery;
mod shape;
mod tree;
mod triangle;
mod vector;
mod wall;
mod walls;

#[cfg(test)]
mod tests;

pub use mesh::{Mesh, MeshError};
pub use scenery::{Contact, MovingScenery, Scenery};
pub use vector::Vec3;
pub use wall::Wall;
pub(crate) use {
    block::Block,
    character::{Footing, Gait},
    grid::Grid,
    limb::Limb,
    motion::{advance, slide},
    shape::{Capsule, Volume},
    walls::Walls,
};

/// `f32::min`, but which of +0 and -0 it returns does not depend on the platform.
fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// `f32::max`, but which of +0 and -0 it returns does not depend on the platform.
fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// `f32::clamp`, but it never panics, and NaN becomes `low`.
fn within(value: f32, low: f32, high: f32) -> f32 {
    lesser(greater(low, value), high)
}
