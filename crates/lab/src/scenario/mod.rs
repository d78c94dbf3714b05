//! Scenario files: who fights where, over which link, and what should come of it.

mod field;
mod load;
mod script;
mod setting;
mod spawns;

use std::sync::Arc;
use std::time::Duration;

use foreshock::content::{Diagnostic, Diagnostics, Pack};
use foreshock::{Rules, Settings, Vec3};

use crate::{Bot, LinkSettings};
pub use load::Loader;

/// A checked scenario, from a [`Loader`].
///
/// Content is referred to by name, so a scenario stays valid across a reload of its rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scenario {
    /// The file's name, for messages.
    pub name: String,
    /// The sources of `rules`, overrides included.
    pub pack: Pack,
    /// The content.
    pub rules: Arc<Rules>,
    /// How long inputs are taken.
    pub duration: Duration,
    /// Decides the world's secret, the scatter of units, the bots and the links.
    pub seed: u64,
    /// The world's settings. Their secret is replaced by one derived from `seed`.
    pub settings: Settings,
    /// The link of a player whose group sets none of its own.
    pub link: LinkSettings,
    /// The `[[spawn]]` tables.
    pub groups: Vec<Group>,
    pub(crate) expectations: Vec<Expectation>,
    /// Warnings of the scenario's own tables.
    warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// Every warning and note, of its own tables and of its content.
    pub fn check(&self) -> Diagnostics {
        let content = self.pack.check_for_interest(self.settings.interest);
        self.warnings.iter().cloned().chain(content).collect()
    }

    /// How many units are players.
    pub fn player_count(&self) -> usize {
        let players = self.groups.iter().filter(|group| group.player);
        players.map(|group| group.count).sum()
    }
}

/// Units that start alike: one `[[spawn]]` table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// What inputs and expectations call it.
    pub name: Option<String>,
    /// The unit type.
    pub unit: String,
    /// `None` gives each unit a team of its own.
    pub team: Option<u32>,
    /// `None` scatters the units over the arena.
    pub at: Option<Vec3>,
    /// How many units.
    pub count: usize,
    /// Base stats that differ from the unit type's.
    pub stats: Vec<(String, f64)>,
    /// Resources at time 0.
    pub resources: Vec<(String, f64)>,
    /// Effects at time 0.
    pub effects: Vec<String>,
    /// Whether each unit has a predicting client.
    pub player: bool,
    /// That client's link.
    pub link: LinkSettings,
    /// What drives the units.
    pub bot: Option<Bot>,
    /// The index of the group whose one unit these ride, with `at` as their seat.
    pub(crate) rides: Option<usize>,
    pub(crate) script: Vec<Line>,
}

impl Group {
    /// One idle unit of this type, on its own team, somewhere in the arena.
    pub fn new(unit: impl Into<String>) -> Self {
        Self {
            name: None,
            unit: unit.into(),
            team: None,
            at: None,
            count: 1,
            stats: Vec::new(),
            resources: Vec::new(),
            effects: Vec::new(),
            player: false,
            link: LinkSettings::default(),
            bot: None,
            rides: None,
            script: Vec::new(),
        }
    }
}

/// One `[[input]]` table.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub time: Duration,
    pub movement: Option<[f32; 2]>,
    pub aim: Option<Mark>,
    /// The part of that unit to aim at.
    pub part: Option<String>,
    pub press: Option<Press>,
    pub jump: bool,
    pub crouch: Option<bool>,
    pub every: Duration,
    pub times: u32,
}

/// What a script aims at.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Mark {
    /// The one unit of the group with this index.
    Group(usize),
    Point(Vec3),
}

#[derive(Clone, Debug)]
pub(crate) struct Press {
    pub ability: String,
    pub hold: Duration,
}

/// One `[[expect]]` table.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub line: usize,
    pub claim: Claim,
}

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    /// A condition on the server's state, at a time or else at the end.
    That {
        formula: String,
        /// The groups, of one unit each, that the formula names.
        groups: Vec<usize>,
        time: Option<Duration>,
    },
    /// What the players of a group were shown.
    Seen {
        group: usize,
        counts: Vec<(Count, u64)>,
    },
}

/// Something that a `seen_by` expectation counts.
#[derive(Clone, Debug)]
pub(crate) enum Count {
    Predicted,
    Confirmed,
    Corrected,
    Rejected,
    Reported,
    Overkill,
    Total,
    Cue(String),
}

impl Count {
    pub const NUMBERS: [Self; 7] = [
        Self::Predicted,
        Self::Confirmed,
        Self::Corrected,
        Self::Rejected,
        Self::Reported,
        Self::Overkill,
        Self::Total,
    ];

    pub fn key(&self) -> &'static str {
        match self {
            Self::Predicted => "predicted",
            Self::Confirmed => "confirmed",
            Self::Corrected => "corrected",
            Self::Rejected => "rejected",
            Self::Reported => "reported",
            Self::Overkill => "overkill",
            Self::Total => "total",
            Self::Cue(_) => "cues",
        }
    }
}
