//! What one player may be told of.

use super::bitset::BitSet;
use crate::rules::defs::Visible;
use crate::rules::step::Who;
use crate::space::Vec3;
use crate::state::events::Cue;
use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::world::World;

/// How one peer's sight differs from all that is in range and not hidden.
#[derive(Debug, Default)]
pub(super) struct Sight {
    /// Slots that it is not told of.
    pub veiled: BitSet,
    /// Slots that it is told of in any case.
    pub revealed: BitSet,
    /// Indexes of objects that it is not told of.
    pub veiled_objects: BitSet,
    /// For an observer: a unit that is in no world, and stands where the camera is.
    pub stand_in: Option<Box<Unit>>,
}

/// The world as one player may know it.
#[derive(Clone, Copy)]
pub(super) struct Visibility<'a> {
    pub world: &'a World,
    /// The player's unit, or an observer's stand-in for one.
    pub viewer: &'a Unit,
    pub sight: &'a Sight,
}

impl Visibility<'_> {
    pub fn sees(&self, id: UnitId) -> bool {
        let unit = self.world.state().units.get(id);
        unit.is_some_and(|unit| {
            self.sight.revealed.contains(id.slot())
                || (!self.sight.veiled.contains(id.slot())
                    && self.world.read().sees(self.viewer, unit))
        })
    }

    /// The narrowest audience of a unit that the player is in. `None` unless it sees the unit.
    pub fn audience(&self, id: UnitId) -> Option<Visible> {
        let unit = self.world.state().units.get(id).filter(|_| self.sees(id))?;
        Some(
            match self
                .world
                .read()
                .is_among(unit, Who::Allies, self.viewer.side())
            {
                _ if id == self.viewer.id => Visible::Owner,
                true => Visible::Allies,
                false => Visible::All,
            },
        )
    }

    /// Leaves a unit blank unless the player sees it.
    pub fn filter(&self, id: Option<UnitId>) -> Option<UnitId> {
        id.filter(|id| self.sees(*id))
    }

    /// The cue as this player may have it. If one of its units is left blank, its point could give
    /// that unit away, so it moves to the other one. `None` if the player sees neither.
    pub fn censor(&self, cue: &Cue) -> Option<Cue> {
        let (source, target) = (self.filter(cue.source), self.filter(cue.target));
        if (source, target) == (cue.source, cue.target) {
            return Some(*cue);
        }
        let anchor = self.world.view().unit(source.or(target)?)?;
        Some(Cue {
            source,
            target,
            point: anchor.centre(),
            direction: Vec3::X,
            impact: None,
            ..*cue
        })
    }
}
