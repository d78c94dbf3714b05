//! How far a unit knows of others.

use crate::state::unit::{Body, Controller};

impl Body {
    /// Whether `other` is near enough for this unit to know of. A player knows only of units within
    /// `interest` metres over the ground, and a unit that the host drives knows of all.
    pub fn has_in_range(&self, other: &Self, interest: f32) -> bool {
        self.controller != Controller::Player
            || (other.position - self.position).flat().length_squared() <= interest * interest
    }
}
