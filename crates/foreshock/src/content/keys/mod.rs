//! Every key of the format, described once for the loader, the schema and the reference.

macro_rules! keys {
    ($($name:literal: $kind:expr, $about:literal;)*) => {
        &[$(Key { name: $name, kind: $kind, about: $about }),*]
    };
}

mod abilities;
mod bodies;
mod bots;
mod effects;
mod host;
mod objects;
mod reuse;
mod scenario;
mod spec;
mod stats;
mod steps;

pub(super) use bodies::{CLIP, PART};
pub(super) use bots::PRIORITY;
pub(super) use effects::MODIFIER;
pub(super) use host::{HOST, HOST_ENTRY};
pub(super) use reuse::{DATA_TABLE, NAMED_FORMULA, NAMED_STEPS};
pub(super) use scenario::SCENARIO;
pub(super) use spec::{Bound, Key, Kind, TableSpec};
pub(super) use steps::{SHAPES, ShapeName, VERBS, VerbName};

/// The newest `format` that this release reads.
pub const FORMAT: u32 = 1;

/// Each kind of `[SECTION.NAME]` table.
pub(super) const DEFINITIONS: [&TableSpec; 10] = [
    &stats::STAT,
    &stats::RESOURCE,
    &stats::TAG,
    &stats::DAMAGE,
    &stats::UNIT,
    &abilities::ABILITY,
    &abilities::LANE,
    &objects::OBJECT,
    &effects::EFFECT,
    &bots::BOT,
];

/// The sections that exist only at load, where their entries are written out in place.
pub(super) const REUSABLE: [&TableSpec; 3] = [&NAMED_FORMULA, &NAMED_STEPS, &DATA_TABLE];

/// The tables that hold named entries.
pub(super) fn section_names() -> impl Iterator<Item = &'static str> + Clone {
    (DEFINITIONS.iter().chain(&REUSABLE).map(|spec| spec.name)).chain(["const"])
}

/// Every key that a pack or scenario can have at its top level.
pub(super) fn top_level_names() -> impl Iterator<Item = &'static str> + Clone {
    (section_names().chain(["host", "format"])).chain(SCENARIO.names())
}
