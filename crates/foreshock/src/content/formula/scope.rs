//! What a formula or a step may use, which depends on where it is written.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::rules::data::DataTable;
use crate::rules::table::{EffectTypeId, ObjectTypeId};

/// Something that outlives the step that made it, and so has to capture the `let` values that it
/// reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::content) enum Holder {
    Object(ObjectTypeId),
    Effect(EffectTypeId),
    /// The body of a `do` with `after`, by its index in the rules.
    Delay(u32),
}

/// An index into the arena of `let` bindings.
#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct BindingId(pub(super) usize);

bitflags::bitflags! {
    /// The roles and values that a place in a pack provides.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(in crate::content) struct Has: u32 {
        const SELF = 1;
        const SOURCE = 1 << 1;
        const TARGET = 1 << 2;
        /// `bearer` and `applier`.
        const BEARER = 1 << 3;
        /// `point` and `aim`.
        const PLACES = 1 << 4;
        /// Positions and cooldowns, which change without stats being recomputed.
        const WORLD = 1 << 5;
        /// Dice and the host's conditions.
        const EVENT = 1 << 6;
        /// `is`.
        const CAUSE = 1 << 7;
        const AMOUNT = 1 << 8;
        const CRIT = 1 << 9;
        const DEALT = 1 << 10;
        const DURATION = 1 << 11;
        const STACKS = 1 << 12;
        const CHARGE = 1 << 13;
        const AGE = 1 << 14;
        /// `travelled` and `hits`, and the steps `redirect` and `destroy`.
        const OBJECT = 1 << 15;
        const INDEX = 1 << 16;
        const HIT_HEIGHT = 1 << 17;
        /// A recipient from the `to` of an enclosing `do`.
        const RECIPIENT = 1 << 18;
        const SET_AMOUNT = 1 << 19;
        const SET_DURATION = 1 << 20;
        /// `target`, `bearer` and `applier` are those of the step that spawns the object. Every
        /// such step must have the ones that are used.
        const SPAWNER_ROLES = 1 << 21;
        /// A before-hook that the attacker's client runs, but only for its `set` and `cancel`.
        const ATTACKER_RUNS = 1 << 22;
        /// Only the server runs the hook. It has a note of its own, so its steps get none.
        const UNPREDICTED = 1 << 23;
        /// The target is an enemy only because no `who` was written.
        const DEFAULT_ENEMY = 1 << 24;
        /// `landed`, and `crit` in its sense after a `damage` step.
        const LANDED = 1 << 25;
        /// `distance`, which may also be set.
        const SET_DISTANCE = 1 << 26;
        /// A before-hook with nothing to set.
        const CANCEL = 1 << 27;
        /// `set = "power"`.
        const SET_POWER = 1 << 28;

        const AFTER_DAMAGE = Self::DEALT.bits() | Self::LANDED.bits();
        const ACTION = Self::SOURCE.bits() | Self::PLACES.bits() | Self::WORLD.bits() | Self::EVENT.bits();
        const BEFORE = Self::SET_AMOUNT.bits() | Self::SET_DURATION.bits() | Self::SET_DISTANCE.bits() | Self::CANCEL.bits();
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::content) struct Scope {
    /// The place as a message names it, such as "an ability's `on_cast`".
    pub place: &'static str,
    pub has: Has,
    /// The innermost `let` written above.
    pub lets: Option<BindingId>,
    /// The effect, object or delay whose captured `let` values are visible here.
    pub holder: Option<Holder>,
}

impl Scope {
    pub fn new(place: &'static str, has: Has) -> Self {
        Self {
            place,
            has,
            lets: None,
            holder: None,
        }
    }

    pub fn held_by(mut self, holder: Holder) -> Self {
        self.holder = Some(holder);
        self
    }

    pub fn with(mut self, has: Has) -> Self {
        self.has |= has;
        self
    }
}

/// What the formula at an editor's cursor can use.
#[derive(Default)]
#[cfg_attr(not(feature = "unstable"), expect(dead_code))]
pub(in crate::content) struct Provided {
    /// Whether the compiler came to a formula there. If not, only `tables` is filled in.
    pub is_reached: bool,
    pub has: Has,
    pub lets: Vec<String>,
    pub host_conditions: Vec<String>,
    pub tables: BTreeMap<Box<str>, Option<Arc<DataTable>>>,
}
