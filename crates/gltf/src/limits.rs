//! The bounds on a model. One that is past any of them is refused.

pub use foreshock::limits::{LEVEL_TRIANGLES_MAX, PARTS_MAX};

/// The size of a model's file together with its buffers. Textures in other files are not read.
pub const FILE_BYTES_MAX: u64 = 256 << 20;
/// The size of a model's JSON, which takes many times that in memory. Embedded buffers count.
pub const JSON_BYTES_MAX: usize = 32 << 20;
/// Numbers read from a model's buffers in all. A small file can use one buffer many times.
pub const NUMBERS_MAX: usize = 64 << 20;
/// Nodes in a model that is baked, since each is posed for every frame.
pub const BAKED_NODES_MAX: usize = 2_048;
/// Frames in all the clips of one bake.
pub const BAKED_FRAMES_MAX: usize = 4_096;
