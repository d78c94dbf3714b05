//! `let` names: those in force, and those that an effect, object or delay keeps.

use super::ids::UnitId;
use crate::limits::CAPTURES_MAX;
use crate::rules::table::LetId;

/// A `let` in force.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding {
    pub name: LetId,
    /// `None` on a client that cannot know it.
    pub value: Option<f64>,
    /// Whether it holds a unit that has begun another life since, which steps no longer reach.
    pub outlived: bool,
}

impl Binding {
    pub fn new(name: LetId, value: Option<f64>) -> Self {
        Self {
            name,
            value,
            outlived: false,
        }
    }

    /// Its value as a unit. That means nothing for a `let` of another type, which is never a role.
    pub fn unit(&self) -> Option<UnitId> {
        UnitId::from_bits(self.value? as u32)
    }
}

/// What an effect, object or delay keeps of the step that made it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Captures {
    /// The `let` values, in the order of its definition's list.
    pub values: [f64; CAPTURES_MAX],
    /// For each value that is a unit, the life that the unit was in.
    pub lives: Lives,
    /// A bit for each value that a client cannot know.
    pub unknown: u8,
    /// The life that the source was in.
    pub source_life: u8,
}

/// Values of [`Body::life`](crate::state::unit::Body::life), which together take one word of state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lives(pub [u8; 8]);
