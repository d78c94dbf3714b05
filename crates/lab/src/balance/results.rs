//! The figures of a balance run. Serialised, they are what `foreshock balance --json` prints.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::Distribution;

/// One scenario's matches.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Variant {
    /// The name that tells it from the other variants.
    pub name: String,
    /// The seed of its first match.
    pub seed: u64,
    /// The length of a match.
    pub duration_s: f64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The first loop in the content that ran into the engine's step limit.
    pub overrun: Option<String>,
    /// Every other limit that a match reached, by its name, with what the engine did about it.
    pub limits: BTreeMap<&'static str, String>,
    /// In the order of their spawns.
    pub sides: Vec<Side>,
}

/// A numbered team, or a spawn whose units each have a team of their own.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Side {
    /// A name that no other side has.
    pub name: String,
    /// The units that it starts with.
    pub units: usize,
    /// Whether it is a training dummy: nothing drives it, and it never dealt damage.
    pub dummy: bool,
    /// Its win rate if every team but the dummies were as good as every other.
    pub even_rate: f64,
    /// Every measure but those that only an ability, effect or resource has.
    #[serde(flatten)]
    pub figures: Figures,
    /// By name.
    pub abilities: Vec<Ability>,
    /// The effects that its units bore, by name, each with its [`Measure::Uptime`].
    pub effects: Vec<Named>,
    /// The resources that it used, by name, each with [`Measure::Spent`] and [`Measure::Wasted`].
    pub resources: Vec<Named>,
}

impl Side {
    /// The figures of a subject. Subjects must come in order.
    pub(super) fn figures_of(&mut self, subject: &Subject) -> &mut Figures {
        let (list, name) = match subject {
            Subject::Side => return &mut self.figures,
            Subject::Ability(name, kind) => return self.figures_of_ability(name, *kind),
            Subject::Effect(name) => (&mut self.effects, name),
            Subject::Resource(name) => (&mut self.resources, name),
        };
        if list.last().is_none_or(|last| last.name != *name) {
            let (name, figures) = (name.clone(), Figures::new());
            list.push(Named { name, figures });
        }
        let last = list.len() - 1;
        &mut list[last].figures
    }

    fn figures_of_ability(&mut self, name: &str, kind: Credit) -> &mut Figures {
        if (self.abilities.last()).is_none_or(|last| (&*last.name, last.kind) != (name, kind)) {
            self.abilities.push(Ability {
                name: name.to_owned(),
                kind,
                figures: Figures::new(),
            });
        }
        let last = self.abilities.len() - 1;
        &mut self.abilities[last].figures
    }
}

/// What in a side a figure is about. It holds names and not ids, which differ between packs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Side,
    Ability(String, Credit),
    Effect(String),
    Resource(String),
}

/// The figures of an effect or a resource.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Named {
    /// The name of its definition.
    pub name: String,
    /// Its measures.
    #[serde(flatten)]
    pub figures: Figures,
}

/// A side's use of an ability, with its effects, objects, procs and summons.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ability {
    /// The name of the definition that `kind` says it is.
    pub name: String,
    /// Whether it is an ability, or what gets the credit in place of one.
    pub kind: Credit,
    /// Casts, damage, friendly fire and healing.
    #[serde(flatten)]
    pub figures: Figures,
}

/// What gets the credit for a hit: the first of these that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Credit {
    /// The cast that it goes back to.
    Ability,
    /// The type of its source, a summon that no ability made.
    Summon,
    /// The effect that dealt it, such as a passive.
    Effect,
    /// Nothing.
    Other,
}

/// A figure for each measure.
pub type Figures = BTreeMap<Measure, Figure>;

/// Something measured. Counts and amounts are sums over one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Measure {
    /// The share of matches won. The teams that draw a match share its win equally.
    ///
    /// The last team standing wins, where a unit that waits to respawn still stands. Among several
    /// left at the end, the most kills win, and then the fewest deaths. It has no value for a dummy,
    /// or for a side with only dummies to fight.
    WinRate,
    /// The share of matches drawn with another side.
    DrawRate,
    /// Enemies killed, summons aside.
    Kills,
    /// Deaths from any cause, summons aside.
    Deaths,
    /// Seconds from the first damage that a victim takes from an enemy in a life to its death.
    TimeToKill,
    /// Completed casts.
    Casts,
    /// Damage to enemies, with what shields took and with overkill.
    Damage,
    /// Damage to its own team.
    FriendlyFire,
    /// Healing, with what went past full health.
    Healing,
    /// Damage for each second of the fight: the time in which the side and an enemy both live.
    Dps,
    /// The share of its units' living time in the fight for which they bore an effect.
    Uptime,
    /// What costs and steps took from a resource.
    Spent,
    /// The gains and regeneration that were lost in the fight, because a resource was full.
    Wasted,
}

impl Measure {
    /// Its key in JSON and CSV.
    pub fn name(self) -> &'static str {
        match self {
            Self::WinRate => "win_rate",
            Self::DrawRate => "draw_rate",
            Self::Kills => "kills",
            Self::Deaths => "deaths",
            Self::TimeToKill => "time_to_kill_s",
            Self::Casts => "casts",
            Self::Damage => "damage",
            Self::FriendlyFire => "friendly_fire",
            Self::Healing => "healing",
            Self::Dps => "dps",
            Self::Uptime => "uptime",
            Self::Spent => "spent",
            Self::Wasted => "wasted",
        }
    }

    /// Whether it is a share, from 0 to 1.
    pub fn is_rate(self) -> bool {
        self.is_outcome() || self == Self::Uptime
    }

    /// Whether it is a share of the matches.
    pub fn is_outcome(self) -> bool {
        matches!(self, Self::WinRate | Self::DrawRate)
    }
}

impl Serialize for Measure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One measure of one variant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    /// Its mean.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The values themselves, for a side's time to kill and its damage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distribution: Option<Distribution>,
    /// `None` in the baseline.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
}

/// A mean and its 95% confidence interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// `None` with nothing to average, as for a time to kill with no kills.
    pub mean: Option<f64>,
    /// `None` if too few matches had a value.
    pub low: Option<f64>,
    /// `None` when `low` is.
    pub high: Option<f64>,
}

/// A figure less the baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The difference, with an interval that is not corrected for the number of comparisons.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The paired test's two-sided p-value, also uncorrected.
    pub p: f64,
    /// Whether it stands after Holm's correction, at 5% for all comparisons together.
    pub real: bool,
}
