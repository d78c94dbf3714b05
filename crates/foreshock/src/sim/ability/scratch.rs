//! The casts of one round, between deciding on them and running their hooks.

use std::collections::VecDeque;

use crate::rules::defs::AbilityDef;
use crate::rules::step::Step;
use crate::rules::table::AbilityId;
use crate::state::frame::Frame;
use crate::state::input::Input;
use crate::state::units::UnitIndex;

#[derive(Debug, Default)]
pub(in crate::sim) struct AbilityScratch {
    /// The units that may have more to do in this tick.
    pub(super) casters: Vec<UnitIndex>,
    pub(super) cast_events: VecDeque<CastEvent>,
    /// The units that are compelled in this tick.
    pub(super) compelled: Vec<Compelled>,
}

/// What a compulsion has changed of a unit, to be undone at the end of the tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct Compelled {
    pub unit_index: UnitIndex,
    pub own_input: Input,
    pub pressed: Option<AbilityId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum CastHook {
    Start,
    Cast,
    Pulse,
    Interrupt,
    End,
}

impl CastHook {
    pub fn steps(self, def: &AbilityDef) -> &[Step] {
        match self {
            Self::Start => &def.on_start,
            Self::Cast => &def.on_cast,
            Self::Pulse => &def.on_pulse,
            Self::Interrupt => &def.on_interrupt,
            Self::End => &def.on_end,
        }
    }
}

/// One of an ability's hooks that has been decided on and is yet to run.
#[derive(Clone, Copy, Debug)]
pub(super) struct CastEvent {
    pub hook: CastHook,
    pub ability: AbilityId,
    pub frame: Frame,
    /// A hook that runs earlier in the same round may revive the target.
    pub target_life: u8,
}
