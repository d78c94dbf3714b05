//! A hit as a client is told of it.

use crate::ledger::{HitId, Kind, Outcome};
use crate::rules::table::{DamageTypeId, OutcomeId};
use crate::state::events::Hit;
use crate::state::ids::UnitId;
use crate::state::impact::Impact;

/// A number to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Number {
    /// `None` for the hits of others on others, which come merged.
    pub id: Option<HitId>,
    /// When it landed, or is predicted to.
    pub tick: u64,
    /// `None` if this client cannot see it.
    pub source: Option<UnitId>,
    /// `None` if this client cannot see it.
    pub target: Option<UnitId>,
    /// Damage or healing.
    pub kind: Kind,
    /// The step's `type`.
    pub damage_type: Option<DamageTypeId>,
    /// The sum, if several hits were merged.
    pub amount: u32,
    /// Of merged hits: a crit if any was, immune if all were.
    pub outcome: Outcome,
    /// The name that a `cancel` step gave it, such as `dodged`. Its `outcome` is then `Immune`.
    pub cancelled_as: Option<OutcomeId>,
    /// How many hits it stands for.
    pub occurrences: u32,
    /// Whether it took the target's last health.
    pub fatal: bool,
    /// Whether the target was dead already, so that it changed nothing. See
    /// [`Settings::overkill`](crate::Settings::overkill).
    pub overkill: bool,
    /// Where a ray or an object struck. A number that was not predicted has it only if some unit of
    /// the pack is `animated` and the client sees both units. Merged hits have that of one of them.
    pub impact: Option<Impact>,
}

impl Number {
    pub(crate) fn of(hit: &Hit, tick: u64) -> Self {
        Self {
            id: Some(hit.id),
            tick,
            source: Some(hit.source),
            target: Some(hit.target),
            kind: hit.kind,
            damage_type: hit.damage_type,
            amount: hit.amount,
            outcome: hit.outcome,
            cancelled_as: hit.cancelled_as,
            occurrences: 1,
            fatal: hit.fatal,
            overkill: false,
            impact: hit.impact,
        }
    }

    /// Adds another hit between the same two units.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.amount = self.amount.saturating_add(other.amount);
        self.occurrences += other.occurrences;
        self.fatal |= other.fatal;
        if self.outcome == Outcome::Immune || other.outcome == Outcome::Crit {
            self.outcome = other.outcome;
        }
    }
}
