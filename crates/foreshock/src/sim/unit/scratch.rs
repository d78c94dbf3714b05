//! What has happened to units in this tick, and is dealt with at its end.

use std::mem;

use crate::query::motion::FiredEvent;
use crate::space::Capsule;
use crate::state::ids::UnitId;
use crate::state::units::UnitIndex;

#[derive(Debug, Default)]
pub(in crate::sim) struct UnitScratch {
    /// Summons whose time is up.
    pub(super) leaving: Vec<UnitId>,
    /// Units that have begun a new life.
    pub(super) risen: Vec<UnitId>,
    pub(super) has_summoned: bool,
    pub(super) mover: MoverScratch,
}

#[derive(Debug, Default)]
pub(super) struct MoverScratch {
    /// The units that block the one being moved.
    pub bodies: Vec<Capsule>,
    /// Each with the number of units under it.
    pub riders: Vec<(usize, UnitIndex)>,
    pub events: Vec<(UnitIndex, FiredEvent)>,
    pub has_any_moved: bool,
}

impl UnitScratch {
    /// Whether anything was summoned since this was last asked.
    pub fn take_has_summoned(&mut self) -> bool {
        mem::take(&mut self.has_summoned)
    }
}
