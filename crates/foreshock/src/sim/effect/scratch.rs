//! The units whose effects have something to do in this tick.

use crate::state::ids::UnitId;
use crate::state::units::UnitIndex;

#[derive(Debug, Default)]
pub(in crate::sim) struct EffectScratch {
    pub(super) due: Vec<(UnitId, UnitIndex)>,
}
