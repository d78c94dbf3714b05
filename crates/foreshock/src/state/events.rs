//! What happened in a step.

use std::fmt;

use super::credit::EventCause;
use super::ids::{CueId, UnitId};
use super::impact::Impact;
use crate::ledger::{HitId, Kind, Outcome};
use crate::limits::{Limit, VALUES_MAX};
use crate::rules::Rules;
use crate::rules::step::Site;
use crate::rules::table::{
    AbilityId, CueTypeId, DamageTypeId, EffectTypeId, OutcomeId, ResourceId,
};
use crate::space::Vec3;

/// A one-off thing that happened in a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// Damage or healing landed.
    Hit(Hit),
    /// With [`Settings::overkill`](crate::Settings::overkill): damage to a unit that was alive on the
    /// shooter's screen, but is dead. It changed nothing, and only the shooter is told of it.
    Overkill(Hit),
    /// A cue played.
    Cue(Cue),
    /// A cast completed.
    #[non_exhaustive]
    Cast {
        /// Who cast it.
        unit: UnitId,
        /// What it cast.
        ability: AbilityId,
    },
    /// A unit died.
    #[non_exhaustive]
    Died {
        /// Who died.
        unit: UnitId,
        /// The source of what took its last health, which may have left the world since.
        killer: Option<UnitId>,
    },
    /// A dead unit respawned or was revived.
    #[non_exhaustive]
    Revived {
        /// Who lives again.
        unit: UnitId,
    },
    /// A `summon` step made a unit, which is the host's to drive unless its type has a `bot`.
    #[non_exhaustive]
    Summoned {
        /// The new unit.
        unit: UnitId,
        /// The step's source.
        by: UnitId,
        /// The cast that it goes back to.
        ability: Option<AbilityId>,
    },
    /// A unit left the world, by a command, by `dismiss` or at the end of a summon's lifetime.
    #[non_exhaustive]
    Removed {
        /// Its id, which is never used again.
        unit: UnitId,
    },
    /// A chain of steps ran into a limit and was stopped.
    Overrun(Overrun),
    /// The match ran into one of the engine's bounds. It is reported once a tick for each unit.
    #[non_exhaustive]
    LimitReached {
        /// Which bound.
        limit: Limit,
        /// The unit that reached it, if one did.
        unit: Option<UnitId>,
    },
}

/// A cost, a `spend` or a `gain`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "unstable"), allow(dead_code, unreachable_pub))]
pub struct ResourceChange {
    /// Whose resource it was.
    pub unit: UnitId,
    /// Which resource.
    pub resource: ResourceId,
    /// What was added, or taken if it is negative.
    pub amount: f64,
    /// What did not fit under the maximum.
    pub wasted: f64,
}

/// One number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// The name that client and server both give it.
    pub id: HitId,
    /// Who gets the credit.
    pub source: UnitId,
    /// Who took it.
    pub target: UnitId,
    /// Damage or healing.
    pub kind: Kind,
    /// The step's `type`.
    pub damage_type: Option<DamageTypeId>,
    /// What reached the shields, overkill included.
    pub amount: u32,
    /// Whether it was a crit, or the target immune.
    pub outcome: Outcome,
    /// The name that a `cancel` step gave it, such as `dodged`. Its `outcome` is then `Immune`.
    pub cancelled_as: Option<OutcomeId>,
    /// Whether it took the target's last health.
    pub fatal: bool,
    /// The cast that it goes back to.
    pub ability: Option<AbilityId>,
    /// The effect whose hook dealt it.
    pub effect: Option<EffectTypeId>,
    /// Where it struck, if a ray or an object dealt it.
    pub impact: Option<Impact>,
    pub(crate) roll_key: u64,
}

/// A one-off for the display.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// The name that client and server both give it; 0 for one that a client only overheard.
    pub id: CueId,
    /// Which cue.
    pub cue_type: CueTypeId,
    /// `None` on a client that cannot see it.
    pub source: Option<UnitId>,
    /// The step's target, or the last unit that a ray hit.
    pub target: Option<UnitId>,
    /// The step's `point`, or where a ray ended.
    pub point: Vec3,
    /// The aim, the object's heading or the ray's direction.
    pub direction: Vec3,
    /// Where a ray or an object struck `target`.
    pub impact: Option<Impact>,
    pub(crate) values: [f32; VALUES_MAX],
}

impl Cue {
    /// The values of the step's `with`, by name. One that only another step sets is 0.
    pub fn values<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let keys = rules
            .cues
            .get(self.cue_type)
            .into_iter()
            .flat_map(|def| &def.keys);
        keys.map(|key| &**key).zip(self.values)
    }

    /// One of [`values`](Self::values).
    pub fn value(&self, rules: &Rules, name: &str) -> Option<f32> {
        self.values(rules).find(|it| it.0 == name).map(|it| it.1)
    }
}

/// A chain that was stopped. Its text names the rules that were running, outermost first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overrun(Box<str>);

impl Overrun {
    pub(crate) fn new(rules: &Rules, trail: &[(EventCause, Site)]) -> Self {
        let mut links: Vec<String> = Vec::new();
        for (cause, site) in trail {
            let owner = match (cause.object, cause.effect, cause.ability) {
                (Some(id), ..) => format!("object.{}", rules.name(id)),
                (_, Some(id), _) => format!("effect.{}", rules.name(id)),
                (.., Some(id)) => format!("ability.{}", rules.name(id)),
                _ => "a step".into(),
            };
            let file = rules
                .files
                .get(usize::from(site.file))
                .map_or("", |file| file);
            let link = format!("{owner} ({file}:{})", site.line);
            if !links.contains(&link) {
                links.push(link);
            }
        }
        Self(links.join(" -> ").into())
    }
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a chain of steps was stopped at its limit: {}", self.0)
    }
}
