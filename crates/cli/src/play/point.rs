//! Positions as the page has them.

use foreshock::Vec3;

/// A place or direction as seen from above: x and z.
pub type Point = [f32; 2];

pub fn flat(vector: Vec3) -> Point {
    [vector.x, vector.z]
}
