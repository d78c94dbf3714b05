//! Bots: priority lists that play a unit.

use super::formula::Formula;
use super::step::{Pick, Who};
use super::table::AbilityId;

/// A bot. Its formulas see its unit as `source`.
#[derive(Clone, Debug, Default)]
pub(crate) struct BotDef {
    pub priority: Box<[Priority]>,
    /// Which enemies it may fight, each seen as `target`.
    pub filter: Option<Formula>,
    pub pick: Pick,
    /// How far off it notices a unit. `None` is the match's `interest`.
    pub range: Option<Formula>,
    pub leash: Option<Formula>,
    /// `None` only closes in, until all its attacks reach.
    pub distance: Option<Formula>,
    pub strafe: Formula,
    pub follow: Formula,
    pub jump: Option<Formula>,
    pub crouch: Option<Formula>,
}

/// One line of a priority list.
#[derive(Clone, Debug)]
pub(crate) struct Priority {
    pub ability: AbilityId,
    pub condition: Option<Formula>,
    /// How it picks a target of its own. `None` uses the enemy that the bot fights.
    pub own_target: Option<(Who, Pick)>,
    /// Replaces the ability's reach.
    pub range: Option<Formula>,
    pub hold: Option<Formula>,
    pub lead: Option<Formula>,
    /// The place to aim at, in place of the target.
    pub at: Option<Formula>,
}
