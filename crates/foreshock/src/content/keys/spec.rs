//! The types in which keys are described.

/// The description of one kind of table.
pub(in crate::content) struct TableSpec {
    /// Its section, or the key that identifies it.
    pub name: &'static str,
    /// What messages call it.
    pub noun: &'static str,
    pub about: &'static str,
    pub keys: &'static [Key],
    /// Further keys, which it has in common with others of its family.
    pub shared: &'static [Key],
}

pub(in crate::content) struct Key {
    pub name: &'static str,
    pub kind: Kind,
    pub about: &'static str,
}

pub(in crate::content) enum Kind {
    /// A number, or a formula that gives one. `Duration` and `Condition` take formulas too.
    Number(Bound),
    Duration(Bound),
    Condition,
    /// A formula of any type.
    Formula,
    Flag,
    True,
    Words(&'static [&'static str]),
    /// A name. The text says what it names.
    Name(&'static str),
    Role,
    Place,
    Step,
    Selector,
    Table(&'static TableSpec),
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
pub(in crate::content) enum Bound {
    Any,
    NotNegative,
    Positive,
    AtLeastOne,
}

pub(super) const NUMBER: Kind = Kind::Number(Bound::Any);
pub(super) const SIZE: Kind = Kind::Number(Bound::NotNegative);
pub(super) const COUNT: Kind = Kind::Number(Bound::AtLeastOne);
pub(super) const DURATION: Kind = Kind::Duration(Bound::NotNegative);
pub(super) const PERIOD: Kind = Kind::Duration(Bound::Positive);
pub(super) const STEPS: Kind = Kind::List(&Kind::Step);
pub(super) const TAGS: Kind = Kind::List(&Kind::Name("tag"));
pub(super) const WHO: Kind = Kind::Words(&["enemies", "allies", "all", "none"]);

/// The keys that every definition has.
pub(super) const SHARED: &[Key] = keys! {
    "extends": Kind::Name("definition"), "Another definition of the same kind to start from. Each key written here replaces that one's whole value.";
    "meta": Kind::Free, "Anything that the game wants to know, such as an icon or a colour. The engine and the content hash ignore it.";
};

impl TableSpec {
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

    /// Whether a string of this kind is a formula.
    #[cfg(feature = "unstable")]
    pub fn takes_formula(&self) -> bool {
        match self {
            Self::Number(..)
            | Self::Duration(..)
            | Self::Condition
            | Self::Formula
            | Self::Role
            | Self::Place => true,
            Self::Flag
            | Self::True
            | Self::Words(..)
            | Self::Name(..)
            | Self::Step
            | Self::Selector
            | Self::Table(..)
            | Self::List(..)
            | Self::Tuple(..)
            | Self::Map(..)
            | Self::Either(..)
            | Self::Free
            | Self::Plain
            | Self::Whole
            | Self::Time
            | Self::Fraction
            | Self::Text => false,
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
