//! Every key of the format, described once for the loader, the schema and the reference.

macro_rules! keys {
    ($($name:literal: $kind:expr, $about:literal;)*) => {
        &[$(Key { name: $name, kind: $kind, about: $about }),*]
    };
}

mod definitions;
mod scenario;
mod steps;

pub(super) use definitions::{DEFINITIONS, HOST, HOST_ENTRY, MODIFIER};
pub(super) use scenario::SCENARIO;
pub(super) use steps::{SHAPES, VERBS};

/// The tables that hold named entries: each kind of definition, and `const`.
pub(super) fn section_names() -> impl Iterator<Item = &'static str> + Clone {
    DEFINITIONS.iter().map(|form| form.name).chain(["const"])
}

/// Every key that a pack or scenario can have at its top level.
pub(super) fn top_level_names() -> impl Iterator<Item = &'static str> + Clone {
    (section_names().chain(["host", "format"])).chain(SCENARIO.names())
}

/// A kind of table.
pub(super) struct Form {
    /// Its section, or the key that identifies it.
    pub name: &'static str,
    /// As a message names it.
    pub noun: &'static str,
    pub about: &'static str,
    pub keys: &'static [Key],
    /// Further keys, which it has in common with others of its family.
    pub shared: &'static [Key],
}

pub(super) struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
}

pub(super) enum Kind {
    /// A number or a formula that gives one; likewise the next two.
    Number(Bound),
    Duration(Bound),
    Condition,
    /// A formula of any type.
    Formula,
    Flag,
    True,
    Words(&'static [&'static str]),
    /// The name of something, which this describes.
    Name(&'static str),
    Role,
    Place,
    Step,
    Selector,
    Table(&'static Form),
    List(&'static Kind),
    /// A list of exactly so many.
    Tuple(usize, &'static Kind),
    /// A table whose keys are names.
    Map(&'static Kind),
    Either(&'static [Kind]),
    /// Any table.
    Free,
    /// The remaining kinds are for scenarios, which take no formulas.
    Plain,
    Whole,
    Time,
    Fraction,
    Text,
}

/// What a value must be, if it is known at load.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Any,
    NotNegative,
    Positive,
    AtLeastOne,
}

const NUMBER: Kind = Kind::Number(Bound::Any);
const SIZE: Kind = Kind::Number(Bound::NotNegative);
const COUNT: Kind = Kind::Number(Bound::AtLeastOne);
const DURATION: Kind = Kind::Duration(Bound::NotNegative);
const PERIOD: Kind = Kind::Duration(Bound::Positive);
const STEPS: Kind = Kind::List(&Kind::Step);
const TAGS: Kind = Kind::List(&Kind::Name("tag"));
const WHO: Kind = Kind::Words(&["enemies", "allies", "all", "none"]);

impl Form {
    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        self.keys.iter().chain(self.shared)
    }

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.all_keys().find(|key| key.name == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.all_keys().map(|key| key.name)
    }
}

impl Kind {
    pub fn alternatives(&self) -> std::slice::Iter<'_, Kind> {
        match self {
            Self::Either(kinds) => kinds.iter(),
            kind => std::slice::from_ref(kind).iter(),
        }
    }

    pub fn words(&self) -> &'static [&'static str] {
        let words = self.alternatives().find_map(|kind| match kind {
            Self::Words(words) => Some(*words),
            _ => None,
        });
        words.unwrap_or(&[])
    }
}
