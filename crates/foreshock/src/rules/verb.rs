//! What kind of thing each verb is. The loader and the simulation both read this one table.

use super::Rules;
use super::formula::Role;
use super::step::{Step, Verb};

/// Whether a client runs a verb.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prediction {
    /// Also in another unit's before-hook, because it can decide the player's own number.
    Always,
    /// Only in steps that act for the client's own unit.
    OwnSteps,
    /// Not at all, for this reason, which `check` shows to designers.
    Never(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct VerbInfo {
    /// Whom it acts on when its step has no `to`, or `None` if it needs no unit.
    pub recipient: Option<Role>,
    pub prediction: Prediction,
    /// Whether it does something by itself, and so starts a `proc_cooldown`.
    pub acts: bool,
}

impl Verb {
    #[inline]
    pub fn info(&self) -> VerbInfo {
        use Prediction::{Always, Never, OwnSteps};
        let (target, source) = (Some(Role::Target), Some(Role::Source));
        let (recipient, prediction, acts) = match self {
            Self::Damage(_)
            | Self::Heal(_)
            | Self::Apply { .. }
            | Self::Remove { .. }
            | Self::Dispel { .. }
            | Self::Push { .. }
            | Self::Interrupt => (target, OwnSteps, true),
            Self::Revive(_) => (target, Never("only the server brings units back"), true),
            Self::Gain { .. }
            | Self::Spend { .. }
            | Self::Dash { .. }
            | Self::Teleport(_)
            | Self::Signal(_)
            | Self::Cast { .. }
            | Self::ReduceCooldown { .. } => (source, OwnSteps, true),
            Self::Spawn { .. }
            | Self::Redirect { .. }
            | Self::Destroy
            | Self::Cue { .. }
            | Self::Delay { .. }
            | Self::Call(..) => (None, OwnSteps, true),
            Self::Summon(_) => (None, Never("only the server makes units"), true),
            Self::Dismiss => (target, Never("only the server removes units"), true),
            Self::Amplify(_) | Self::Set(_) | Self::Cancel(_) => (None, Always, true),
            Self::Let(..) | Self::Do(_) => (None, Always, false),
        };
        VerbInfo {
            recipient,
            prediction,
            acts,
        }
    }

    /// The steps of a `do`, with or without `after`. Other verbs have none.
    pub fn body<'a>(&'a self, rules: &'a Rules) -> &'a [Step] {
        match self {
            Self::Do(steps) => steps,
            Self::Delay { body, .. } => &rules.delays[body.0 as usize].steps,
            _ => &[],
        }
    }
}
