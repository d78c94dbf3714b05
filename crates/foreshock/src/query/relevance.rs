//! The game's own say in which units a player is told of.

use super::context::ReadCx;
use crate::state::ids::UnitId;

/// One peer's turn in [`Hooks::relevance`](crate::Hooks::relevance). What it says lasts for one tick.
///
/// It changes what the peer is told, and not what the rules do: a hidden unit can still be hit.
pub struct Relevance<'a> {
    pub(crate) read: ReadCx<'a>,
    pub(crate) viewer: Option<UnitId>,
    /// Each unit with whether it is shown. The last word counts.
    pub(crate) verdicts: &'a mut Vec<(UnitId, bool)>,
}

impl std::fmt::Debug for Relevance<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Relevance")
            .field("viewer", &self.viewer)
            .finish_non_exhaustive()
    }
}

impl Relevance<'_> {
    /// The unit that the peer plays or follows. `None` if it watches a place.
    pub fn viewer(&self) -> Option<UnitId> {
        self.viewer
    }

    /// Tells the peer of a unit at any distance, in spite of fog and the `hidden` tag.
    pub fn show(&mut self, unit: UnitId) {
        self.verdicts.push((unit, true));
    }

    /// Keeps a unit from the peer, with all of its objects but the solid ones. The viewer stays.
    pub fn hide(&mut self, unit: UnitId) {
        self.verdicts.push((unit, false));
    }
}
