//! A unit's cooldowns, resources and effects, in a form that outlives a world.
//!
//! Games store this form, so every later release must read it: add only fields that have a default,
//! or raise [`VERSION`] and keep reading the old ones. Times are seconds from the moment of export.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::limits::SAVED_UNIT_BYTES_MAX;
use crate::rules::Rules;
use crate::rules::table::{AbilityId, Definition, EffectTypeId, ResourceId};

pub(crate) const VERSION: u32 = 1;

/// What a unit takes with it through a logout or to another zone: its cooldowns, resources and
/// effects, by name. It suits any tick rate and any later version of the pack.
///
/// [`World::export`](crate::World::export) makes one, and
/// [`Command::Import`](crate::Command::Import) gives it to a unit. No time passes in between.
///
/// ```
/// use foreshock::{Command, SavedUnit, Spawn, UnitId, World};
///
/// fn log_out(world: &mut World, unit: UnitId) -> Option<String> {
///     let saved = world.export(unit)?;
///     world.command(unit, Command::Remove).ok()?;
///     Some(saved.to_json())
/// }
///
/// fn log_in(world: &mut World, spawn: Spawn, json: &str) -> Result<UnitId, Box<dyn std::error::Error>> {
///     let saved = SavedUnit::from_json(json)?;
///     let unit = world.spawn(spawn)?;
///     world.command(unit, Command::Import(saved))?;
///     Ok(unit)
/// }
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct SavedUnit(pub(crate) Box<Document>);

/// Why text is not a [`SavedUnit`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SavedUnitError {
    /// It is not in the format. The text says what is wrong, and at which line and column.
    #[error("not a saved unit: {0}")]
    Malformed(String),
    /// A later release wrote it, in this version of the format.
    #[error("this unit was saved in version {0} of the format, and this release reads {VERSION}")]
    Newer(u32),
    /// It is longer than [`SAVED_UNIT_BYTES_MAX`].
    #[error("a saved unit is {SAVED_UNIT_BYTES_MAX} bytes at most")]
    TooLong,
}

impl SavedUnit {
    /// The form to store, which every later release reads.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&self.0).expect("maps with text keys always serialise")
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(text: &str) -> Result<Self, SavedUnitError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Header {
            version: u32,
        }

        if text.len() > SAVED_UNIT_BYTES_MAX {
            return Err(SavedUnitError::TooLong);
        }
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |error: serde_json::Error| SavedUnitError::Malformed(error.to_string());
        match serde_json::from_str(text).map_err(malformed)? {
            Header { version } if version > VERSION => Err(SavedUnitError::Newer(version)),
            _ => serde_json::from_str(text).map(Self).map_err(malformed),
        }
    }

    /// The names in it that `rules` lack, which an import leaves out.
    pub fn unknown_names(&self, rules: &Rules) -> Vec<&str> {
        fn lacks<I: Definition>(rules: &Rules) -> impl Fn(&&String) -> bool {
            |name| rules.find::<I>(name).is_none()
        }
        let resources = self.0.resources.keys().filter(lacks::<ResourceId>(rules));
        let abilities = self.0.cooldowns.keys().filter(lacks::<AbilityId>(rules));
        let effects = self.0.effects.iter().map(|effect| &effect.name);
        let effects = effects.filter(lacks::<EffectTypeId>(rules));
        let names = resources.chain(abilities).chain(effects);
        names.map(String::as_str).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Document {
    pub version: u32,
    pub resources: BTreeMap<String, SavedResource>,
    pub cooldowns: BTreeMap<String, SavedCooldown>,
    /// What is left of each group's cooldown.
    pub groups: BTreeMap<String, f64>,
    /// Oldest first.
    pub effects: Vec<SavedEffect>,
    /// Passives that it has used up, which a logout must not bring back.
    pub lost_passives: Vec<String>,
    /// For a dead unit. Without it, the unit waits as long as after any death.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub respawn_in: Option<f64>,
    /// What is left of a summon's lifetime.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leaves_in: Option<f64>,
    /// The other units that applied its effects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub appliers: Vec<SavedApplier>,
}

/// What an effect's formulas can read of the unit that applied it. Values of 0 are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedApplier {
    pub unit: String,
    pub stats: BTreeMap<String, f64>,
    pub resources: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedResource {
    pub amount: f64,
    pub regen_in: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedCooldown {
    pub charges: u16,
    pub spent: u16,
    pub next_charge_in: f64,
    pub period: f64,
}

/// A time that is `None` never comes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedEffect {
    pub name: String,
    pub source: Origin,
    pub ability: Option<String>,
    pub stacks: u16,
    pub age: f64,
    pub duration: Option<f64>,
    pub expires_in: Option<f64>,
    pub every: Option<f64>,
    pub pulse_in: Option<f64>,
    pub proc_in: f64,
    pub absorb: f64,
    /// The numbers, durations and conditions that it keeps.
    pub values: BTreeMap<String, f64>,
    /// The effects whose procs led to it, oldest first. Its hits do not set those off again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lineage: Vec<String>,
    /// The `let` names that hold the bearer. Any other that held a unit comes back empty.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bearer_values: Vec<String>,
    /// The `let` names that hold an ability.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub abilities: BTreeMap<String, String>,
    /// The `let` names that hold a place.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub places: BTreeMap<String, [f32; 3]>,
    /// An index into [`Document::appliers`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub applier: Option<usize>,
    /// How often it has pulsed, and the fractions of damage and healing that this owes to the bearer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pulses: Option<(u32, [f64; 2])>,
}

/// Who applied an effect. Ids mean nothing in another world, so only the relation is kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    Passive,
    Own,
    Ally,
    Enemy,
}
