//! Forced movement.

use super::time::Time;
use crate::space::Vec3;

/// A push or dash under way. It takes the place of walking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shove {
    pub velocity: Vec3,
    pub until: Time,
}
