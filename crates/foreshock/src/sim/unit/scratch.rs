//! What has happened to units in this tick, and is dealt with at its end.

use std::mem;

use crate::state::ids::UnitId;

#[derive(Debug, Default)]
pub(in crate::sim) struct UnitScratch {
    /// Summons whose time is up.
    pub(super) leaving: Vec<UnitId>,
    /// Units that have begun a new life.
    pub(super) risen: Vec<UnitId>,
    pub(super) has_summoned: bool,
}

impl UnitScratch {
    /// Whether anything was summoned since this was last asked.
    pub fn take_has_summoned(&mut self) -> bool {
        mem::take(&mut self.has_summoned)
    }
}
