//! Who can see whom. Aiming, homing and replication all ask here.

use crate::state::ids::Team;
use crate::state::unit::{Body, Controller};

impl Body {
    /// Whether the `hidden` tag keeps this unit from a team.
    pub fn is_hidden_from(&self, team: Team) -> bool {
        self.status.hidden && self.team != team
    }

    /// Whether `other` is near enough for this unit to know of. A player knows only of units within
    /// `interest` metres over the ground, and a unit that the host drives knows of all.
    pub fn has_in_range(&self, other: &Self, interest: f32) -> bool {
        self.controller != Controller::Player
            || (other.position - self.position).flat().length_squared() <= interest * interest
    }

    /// Whether this unit may aim at `other`, and its player be told of it.
    pub fn sees(&self, other: &Self, interest: f32) -> bool {
        !other.is_hidden_from(self.team) && self.has_in_range(other, interest)
    }
}
