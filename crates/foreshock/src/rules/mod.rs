//! Compiled content: dense ids, formulas and steps, with no text left to parse.

pub(crate) mod body;
pub(crate) mod bot;
pub(crate) mod data;
pub(crate) mod defs;
pub(crate) mod disclosure;
pub(crate) mod formula;
pub(crate) mod place;
mod reach;
pub(crate) mod reads;
pub(crate) mod step;
pub(crate) mod table;
pub(crate) mod verb;

use std::collections::BTreeMap;
use std::sync::Arc;

use body::BodyFeatures;
use bot::BotDef;
use data::{DataTable, NamedFormula};
use defs::{
    AbilityDef, CueDef, DamageDef, EffectDef, HostDef, LaneDef, ObjectDef, ResourceDef, StatDef,
    TagDef, UnitDef,
};
use disclosure::Disclosure;
use formula::Formula;
use step::DelayDef;
use table::{
    AbilityId, BotId, CueTypeId, DamageTypeId, Definition, EffectTypeId, GroupId, HostId, LaneId,
    LetId, Meta, ObjectTypeId, OutcomeId, PartId, ResourceId, StatId, Table, TagId, UnitTypeId,
};

/// What a pack is compiled from, each part with its name.
#[derive(Clone, Debug, Default)]
pub(crate) struct Texts {
    pub files: Vec<(String, String)>,
    pub overlays: Vec<(String, String)>,
    pub settings: Vec<(String, String)>,
}

impl Texts {
    /// The name and text of every file, then of every overlay.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.files.iter().chain(&self.overlays);
        all.map(|(name, text)| (name.as_str(), text.as_str()))
    }
}

/// A loaded pack: everything that designers wrote, checked and compiled.
///
/// Ids are valid for the `Rules` that gave them. Look them up again after a change of content.
#[derive(Debug, Default)]
pub struct Rules {
    pub(crate) stats: Table<StatId, StatDef>,
    pub(crate) resources: Table<ResourceId, ResourceDef>,
    pub(crate) tags: Table<TagId, TagDef>,
    pub(crate) damage_types: Table<DamageTypeId, DamageDef>,
    pub(crate) units: Table<UnitTypeId, UnitDef>,
    pub(crate) abilities: Table<AbilityId, AbilityDef>,
    pub(crate) objects: Table<ObjectTypeId, ObjectDef>,
    pub(crate) effects: Table<EffectTypeId, EffectDef>,
    pub(crate) bots: Table<BotId, BotDef>,
    pub(crate) cues: Table<CueTypeId, CueDef>,
    pub(crate) outcomes: Table<OutcomeId, ()>,
    /// The main lane comes first, and has no name.
    pub(crate) lanes: Table<LaneId, LaneDef>,
    pub(crate) parts: Table<PartId, ()>,
    pub(crate) groups: Table<GroupId, ()>,
    pub(crate) lets: Table<LetId, ()>,
    pub(crate) host: Table<HostId, HostDef>,
    /// `[const]`, kept for queries. A value is `None` only during a load that has an error.
    pub(crate) constants: BTreeMap<Box<str>, Option<(f64, formula::Type)>>,
    /// Likewise `[formula.NAME]` and `[table.NAME]`.
    pub(crate) formulas: BTreeMap<Box<str>, Option<NamedFormula>>,
    pub(crate) tables: BTreeMap<Box<str>, Option<Arc<DataTable>>>,
    pub(crate) features: BodyFeatures,
    pub(crate) delays: Vec<DelayDef>,
    /// The `tags` of damage and heal steps. The first list is empty.
    pub(crate) tag_lists: Vec<Box<[TagId]>>,
    /// Every stat, each after all that it, or any modifier of it, reads.
    pub(crate) stat_order: Vec<StatId>,
    /// Whether a stat or modifier formula calls `has`, `stacks` or `alive`.
    pub(crate) stats_read_effects: bool,
    /// Whether any unit type has a bot.
    pub(crate) has_unit_bots: bool,
    /// Whether a formula calls `last_cast`. Only then are clients told of others'.
    pub(crate) reads_last_cast: bool,
    /// Whether any effect has a `group`.
    pub(crate) has_effect_groups: bool,
    /// What clients are told of units other than their own.
    pub(crate) disclosure: Disclosure,
    /// The names of the files that sites point into.
    pub(crate) files: Vec<Box<str>>,
    /// What it was compiled from, for recordings.
    pub(crate) source: Texts,
    pub(crate) toml: String,
    pub(crate) hash: u64,
}

impl Rules {
    /// The definition with this name, of the kind that the caller asks for.
    pub fn find<I: Definition>(&self, name: &str) -> Option<I> {
        I::catalogue(self).find(name)
    }

    /// Every definition of one kind.
    pub fn all<I: Definition>(&self) -> impl ExactSizeIterator<Item = I> + use<I> {
        I::catalogue(self).ids()
    }

    /// A definition's name; empty for an id that these rules do not have.
    pub fn name<I: Definition>(&self, id: I) -> &str {
        I::catalogue(self).name(id)
    }

    /// A definition's `meta` table, which the engine never reads.
    pub fn meta<I: Definition>(&self, id: I) -> &Meta {
        I::catalogue(self).meta(id)
    }

    /// Identifies the behaviour of the content. Layout, comments and `meta` do not change it.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The content as one TOML document, which loads to the same hash and ids.
    pub fn to_toml(&self) -> &str {
        &self.toml
    }
}

impl Rules {
    /// Whether any `regen` is a formula, which an effect could set going.
    pub(crate) fn regen_varies(&self) -> bool {
        let mut regens = self.resources.defs.iter().flat_map(|def| &def.regen);
        regens.any(|regen| !matches!(regen, Formula::Const(_)))
    }
}
