//! Levels and animated hit boxes for Foreshock, from glTF files (`.glb` or `.gltf`).
//!
//! ```no_run
//! let mut settings = foreshock::Settings::seeded(1);
//! settings.level = Some(foreshock_gltf::read_level("room.glb")?.into());
//! # Ok::<(), foreshock_gltf::Error>(())
//! ```
//!
//! A damaged or oversized file gives an [`Error`] that names the cause. [`limits`] has the bounds.

pub mod limits;

mod accessor;
mod affine;
mod animation;
mod bake;
mod error;
mod file;
mod level;
mod scene;

pub use bake::{BakeOptions, Baked, Forward, bake};
pub use error::Error;
pub use level::read_level;
