//! What a world is being run for, and what follows from that.

use super::ids::UnitId;
use crate::rules::verb::Prediction;

/// A value that only the server can know, such as a secret roll. A client leaves the step that
/// needs it to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unpredictable;

/// A result that a client may be unable to work out. On a server it is always `Ok`.
pub(crate) type Known<T> = Result<T, Unpredictable>;

#[inline]
pub(crate) fn known_if(is_known: bool) -> Known<()> {
    is_known.then_some(()).ok_or(Unpredictable)
}

/// The same rules run in every mode. Each question that the modes answer differently is a method
/// here.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Mode {
    /// A server, an offline game or a replay.
    #[default]
    Authoritative,
    /// A client that predicts this unit. Other units are copies of what the server has told it.
    Predicting(UnitId),
    /// A trial of one cast, for a tooltip.
    Preview(FixedRolls),
}

impl Mode {
    /// The unit that a client predicts.
    pub fn own_unit(self) -> Option<UnitId> {
        match self {
            Self::Predicting(own) => Some(own),
            Self::Authoritative | Self::Preview(_) => None,
        }
    }

    pub fn is_prediction(self) -> bool {
        self.own_unit().is_some()
    }

    /// Whether this world moves the unit, and runs its casts and regeneration.
    pub fn simulates(self, unit: UnitId) -> bool {
        self.own_unit().is_none_or(|own| own == unit)
    }

    /// Whether this world runs steps that act for another unit than the one that began their chain.
    pub fn runs_foreign_steps(self) -> bool {
        !self.is_prediction()
    }

    /// Whether this world runs a verb, in a frame that is `foreign` or not.
    pub fn runs_verb(self, prediction: Prediction, foreign: bool) -> bool {
        match prediction {
            Prediction::Always => true,
            Prediction::OwnSteps => !foreign || self.runs_foreign_steps(),
            Prediction::Never(_) => !self.is_prediction(),
        }
    }

    /// Whether this world decides deaths and respawns, and enforces the limits on each source.
    pub fn decides_lives(self) -> bool {
        !self.is_prediction()
    }

    /// Whether `summon` makes a unit. A preview has only the caster and its target.
    pub fn makes_summons(self) -> bool {
        matches!(self, Self::Authoritative)
    }

    /// Whether unit types' bots play. A client is only told of what they do.
    pub fn runs_bots(self) -> bool {
        matches!(self, Self::Authoritative)
    }

    pub fn knows_secrets(self) -> bool {
        !self.is_prediction()
    }

    /// Whether this world knows a unit's cooldowns, and which effects it applied. A client is told
    /// those only of its own unit.
    pub fn knows_all_of(self, unit: Option<UnitId>) -> bool {
        self.own_unit().is_none_or(|own| Some(own) == unit)
    }

    /// Whether range, cost and `requires` can refuse a cast.
    pub fn checks_casts(self) -> bool {
        self.fixed_rolls().is_none()
    }

    /// Whether hits change shields and health. In a preview they are numbers and no more, so that
    /// the target cannot die.
    pub fn hits_change_health(self) -> bool {
        self.fixed_rolls().is_none()
    }

    /// Whether units fall, block each other and have parts. In a preview they are plain capsules that
    /// stay where they are put, so that a cast finds its target.
    pub fn has_bodies(self) -> bool {
        self.fixed_rolls().is_none()
    }

    pub fn fixed_rolls(self) -> Option<FixedRolls> {
        match self {
            Self::Preview(rolls) => Some(rolls),
            Self::Authoritative | Self::Predicting(_) => None,
        }
    }
}

/// How the dice fall throughout one trial of a preview.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FixedRolls {
    high_rolls: bool,
    own_chances: bool,
    /// Others' chances fall apart from the caster's, so that the best case is a crit that is not
    /// dodged.
    others_chances: bool,
}

impl FixedRolls {
    /// Every combination.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(|bits| Self {
            high_rolls: bits & 1 != 0,
            own_chances: bits & 2 != 0,
            others_chances: bits & 4 != 0,
        })
    }

    pub fn roll(self, low: f64, high: f64) -> f64 {
        if self.high_rolls { high } else { low }
    }

    pub fn chance(self, odds: f64, is_others: bool) -> bool {
        let succeeds = match is_others {
            true => self.others_chances,
            false => self.own_chances,
        };
        odds >= 1.0 || (odds > 0.0 && succeeds)
    }
}
