//! Ids of definitions, and the tables that they index.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use super::Rules;

/// The id of something that a pack defines.
pub trait Definition: sealed::Sealed {
    /// The id's place among [`Rules::all`], for a game's own arrays.
    fn index(self) -> usize;
    /// The id at that place. Calls that take an id treat one past the end as unknown.
    fn from_index(index: u16) -> Self;
}

mod sealed {
    pub trait Sealed: Copy + Ord + 'static {
        fn catalogue(rules: &super::Rules) -> &super::Catalogue<Self>;
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $vis:vis $name:ident in $table:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(pub(crate) u16);

        impl Definition for $name {
            fn index(self) -> usize {
                self.0.into()
            }

            fn from_index(index: u16) -> Self {
                Self(index)
            }
        }

        impl sealed::Sealed for $name {
            fn catalogue(rules: &Rules) -> &Catalogue<Self> {
                &rules.$table.catalogue
            }
        }
    )*};
}

ids! {
    /// A `[stat.NAME]`, or the `max_NAME` of a resource.
    pub StatId in stats;
    /// A `[resource.NAME]`.
    pub ResourceId in resources;
    /// A `[tag.NAME]`.
    pub TagId in tags;
    /// A `[damage.NAME]`.
    pub DamageTypeId in damage_types;
    /// A `[unit.NAME]`.
    pub UnitTypeId in units;
    /// An `[ability.NAME]`.
    pub AbilityId in abilities;
    /// An `[object.NAME]`.
    pub ObjectTypeId in objects;
    /// An `[effect.NAME]`.
    pub EffectTypeId in effects;
    /// A `[bot.NAME]`.
    pub BotId in bots;
    /// The name in a `cue` step.
    pub CueTypeId in cues;
    /// The name in a `cancel` step, such as `dodged`.
    pub OutcomeId in outcomes;
    pub(crate) LaneId in lanes;
    /// The `name` of one of a unit's `parts`.
    pub PartId in parts;
    pub(crate) GroupId in groups;
    pub(crate) LetId in lets;
    pub(crate) HostId in host;
}

// Built-in definitions come first in their tables, whether or not a pack redefines them.
impl StatId {
    /// `move_speed`, in metres a second.
    pub const MOVE_SPEED: Self = Self(0);
    /// `cast_speed`, the rate at which casts run.
    pub const CAST_SPEED: Self = Self(1);
    /// `cooldown_speed`, the rate at which cooldowns run.
    pub const COOLDOWN_SPEED: Self = Self(2);
    /// `max_health`.
    pub const MAX_HEALTH: Self = Self(3);
}

impl ResourceId {
    /// `health`.
    pub const HEALTH: Self = Self(0);
}

impl Default for LaneId {
    fn default() -> Self {
        Self::MAIN
    }
}

impl LaneId {
    /// The lane of every ability that names none.
    pub const MAIN: Self = Self(0);
}

impl TagId {
    // `stunned`, `silenced` and `rooted` follow; their `blocks` is all that is special about them.
    pub(crate) const INVULNERABLE: Self = Self(0);
    pub(crate) const HIDDEN: Self = Self(1);
}

/// A value in a definition's `meta` table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Meta {
    /// No such key, or no `meta` at all.
    #[default]
    Absent,
    /// `true` or `false`.
    Flag(bool),
    /// An integer or a float.
    Number(f64),
    /// A string, or a date as it was written.
    Text(String),
    /// An array.
    List(Vec<Meta>),
    /// A table.
    Table(BTreeMap<String, Meta>),
}

impl Meta {
    /// The value under `key` of a table, else [`Meta::Absent`].
    pub fn get(&self, key: &str) -> &Meta {
        match self {
            Self::Table(table) => table.get(key).unwrap_or(&Self::Absent),
            _ => &Self::Absent,
        }
    }

    /// The text, if this is text.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The number, if this is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }
}

/// The names and `meta` of one kind of definition.
#[derive(Debug)]
pub struct Catalogue<I> {
    entries: Vec<(Box<str>, Meta)>,
    by_name: BTreeMap<Box<str>, u16>,
    id: PhantomData<I>,
}

impl<I: Definition> Catalogue<I> {
    pub(crate) fn find(&self, name: &str) -> Option<I> {
        self.by_name.get(name).copied().map(I::from_index)
    }

    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = I> + use<I> {
        (0..self.entries.len() as u16).map(I::from_index)
    }

    pub(crate) fn name(&self, id: I) -> &str {
        self.entries.get(id.index()).map_or("", |entry| &entry.0)
    }

    pub(crate) fn meta(&self, id: I) -> &Meta {
        let entry = self.entries.get(id.index());
        entry.map_or(&Meta::Absent, |entry| &entry.1)
    }
}

/// Definitions of one kind, indexed by id. Their names are stored apart, so that a tick never loads
/// them into the cache.
#[derive(Debug)]
pub(crate) struct Table<I, D> {
    pub defs: Vec<D>,
    pub catalogue: Catalogue<I>,
}

impl<I, D> Default for Table<I, D> {
    fn default() -> Self {
        Self {
            defs: Vec::new(),
            catalogue: Catalogue {
                entries: Vec::new(),
                by_name: BTreeMap::new(),
                id: PhantomData,
            },
        }
    }
}

impl<I: Definition, D> Table<I, D> {
    /// Adds a definition. The loader keeps every table below `u16::MAX` entries.
    pub fn push(&mut self, name: &str, meta: Meta, def: D) -> I {
        let index = self.defs.len() as u16;
        self.defs.push(def);
        self.catalogue.entries.push((name.into(), meta));
        self.catalogue.by_name.insert(name.into(), index);
        I::from_index(index)
    }

    pub fn len(&self) -> usize {
        self.defs.len()
    }

    /// For ids that come from a host or a peer.
    pub fn get(&self, id: I) -> Option<&D> {
        self.defs.get(id.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &D)> {
        self.catalogue.ids().zip(&self.defs)
    }
}

impl<I: Definition, D> Index<I> for Table<I, D> {
    type Output = D;

    fn index(&self, id: I) -> &D {
        &self.defs[id.index()]
    }
}

impl<I: Definition, D> IndexMut<I> for Table<I, D> {
    fn index_mut(&mut self, id: I) -> &mut D {
        &mut self.defs[id.index()]
    }
}
