//! Who is whose enemy.

use super::ids::{Team, UnitId};
use super::unit::Body;
use crate::rules::step::Who;

/// How two units stand to each other. It is the same both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Units of different teams, by default.
    Enemies,
    /// Units of one team, by default. They see each other when hidden, and are told what is
    /// `visible = "allies"`.
    Allies,
    /// Only `who = "all"` reaches one from the other.
    Neutral,
}

impl Relation {
    /// By their numbers in state and on the wire.
    pub(crate) const ALL: [Self; 3] = [Self::Enemies, Self::Allies, Self::Neutral];

    pub(crate) fn is_among(self, who: Who) -> bool {
        match who {
            Who::Enemies => self == Self::Enemies,
            Who::Allies => self == Self::Allies,
            Who::All => true,
            Who::None => false,
        }
    }
}

/// What decides the relations of a unit, or of what it has made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub team: Team,
    /// The unit whose pairs count: itself, or a summon's owner. A charmed unit has none.
    pub principal: Option<UnitId>,
    /// False if that unit is known to have no pairs, which saves looking.
    pub may_have_pairs: bool,
}

impl Body {
    #[inline]
    pub fn side(&self) -> Side {
        Side {
            team: self.team,
            principal: (self.team == self.own_team).then(|| self.owner()),
            may_have_pairs: self.status.has_pairs || self.summoned.is_some(),
        }
    }
}
