//! What belongs at one place of a file, by the table of keys.

use crate::content::formula::functions::FUNCTIONS;
use crate::content::keys::{
    DEFINITIONS, HOST, Key, Kind, REUSABLE, SCENARIO, SHAPES, TableSpec, VERBS, VerbName,
};

/// What a bare name in a formula can be, in the order that it is looked up.
pub(super) const VALUE_KINDS: &[&str] = &["spawn", "let", "const"];
/// What else it can be where any name can stand, as in the argument of a `run`.
pub(super) const NAME_KINDS: &[&str] = &[
    "ability", "effect", "tag", "damage", "object", "unit", "stat", "resource", "steps", "table",
];

/// Whether a table has a key. That tells which verb a step is.
pub(super) type HasKey<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Root,
    /// The table of all definitions of one kind.
    Section(&'static TableSpec),
    Constants,
    Table(&'static TableSpec),
    /// A key's value, or a part of it that is of this kind.
    Value(&'static Key, &'static Kind),
    Unknown,
}

/// What one key of a table is.
#[derive(Clone, Copy)]
pub(super) enum KeyRole {
    /// A key of the format, with its description.
    Keyword(&'static str),
    /// It defines a name of this kind.
    Defines(&'static str),
    /// It is a name of this kind.
    Names(&'static str),
    Other,
}

const CONSTANT: Key = Key {
    name: "const",
    kind: Kind::Formula,
    about: "Named values for formulas.",
};

pub(super) fn sections() -> impl Iterator<Item = &'static TableSpec> {
    DEFINITIONS.into_iter().chain(REUSABLE)
}

/// The kind of name that the keys of a key's table are, as in `cost = { mana = 10 }`.
fn kind_of_map_keys(key: &Key) -> Option<&'static str> {
    let run = &VERBS[VerbName::Run as usize].1;
    Some(match key.name {
        "stats" => "stat",
        "cost" | "resources" => "resource",
        "on_event" => "host",
        "on_signal" => "signal",
        "cues" => "cue",
        "with" if run.key("with").is_some_and(|own| own.about == key.about) => "let",
        _ => return None,
    })
}

impl Shape {
    fn of(key: &'static Key) -> Self {
        Self::Value(key, &key.kind)
    }

    /// The shape of a list's items. A header such as `[[spawn]]` names the list, so anything that
    /// is no list stays as it is.
    pub fn item(self) -> Self {
        let Self::Value(key, kind) = self else {
            return self;
        };
        let item = kind.alternatives().find_map(|kind| match *kind {
            Kind::List(item) | Kind::Tuple(_, item) => Some(Self::Value(key, item)),
            _ => None,
        });
        item.unwrap_or(self)
    }

    /// The tables that it can be. A step whose verb is not written yet can be any verb.
    pub fn specs(self, has: HasKey<'_>) -> Vec<&'static TableSpec> {
        let pick = |all: Vec<&'static TableSpec>| match all.iter().find(|spec| has(spec.name)) {
            Some(spec) => vec![*spec],
            None => all,
        };
        let of_kind = |kind: &Kind| match *kind {
            Kind::Table(spec) => vec![spec],
            Kind::Step => pick(VERBS.iter().map(|it| &it.1).collect()),
            Kind::Selector => pick(SHAPES.iter().map(|it| &it.1).collect()),
            _ => Vec::new(),
        };
        match self {
            Self::Table(spec) => vec![spec],
            Self::Value(_, kind) => kind.alternatives().flat_map(of_kind).collect(),
            Self::Root | Self::Section(_) | Self::Constants | Self::Unknown => Vec::new(),
        }
    }

    /// What a key of this table is, and the shape of its value.
    pub fn child(self, name: &str, has: HasKey<'_>) -> (KeyRole, Self) {
        let keyword = |key: &'static Key| (KeyRole::Keyword(key.about), Self::of(key));
        let known = match self {
            Self::Root => match (name, sections().find(|spec| spec.name == name)) {
                (_, Some(spec)) => Some((KeyRole::Keyword(spec.about), Self::Section(spec))),
                ("const", _) => Some((KeyRole::Keyword(CONSTANT.about), Self::Constants)),
                ("host", _) => Some((KeyRole::Keyword(HOST.about), Self::Table(&HOST))),
                _ => SCENARIO.key(name).map(keyword),
            },
            Self::Section(spec) => Some((KeyRole::Defines(spec.name), Self::Table(spec))),
            Self::Constants => Some((KeyRole::Defines("const"), Self::of(&CONSTANT))),
            Self::Table(_) | Self::Value(..) | Self::Unknown => {
                let key = self.specs(has).into_iter().find_map(|spec| spec.key(name));
                key.map(keyword).or_else(|| self.map_entry())
            }
        };
        known.unwrap_or((KeyRole::Other, Self::Unknown))
    }

    fn map_entry(self) -> Option<(KeyRole, Self)> {
        let Self::Value(key, kind) = self else {
            return None;
        };
        let value = kind.alternatives().find_map(|kind| match *kind {
            Kind::Map(value) => Some(value),
            _ => None,
        })?;
        let role = kind_of_map_keys(key).map_or(KeyRole::Other, KeyRole::Names);
        Some((role, Self::Value(key, value)))
    }
}

/// The kinds of name that a `Kind::Name` describes, in a definition of `section`.
pub(super) fn name_kinds(description: &'static str, section: &'static str) -> Vec<&'static str> {
    let kind = |word: &'static str| match word {
        "definition" => section,
        "damage type" => "damage",
        "action" | "selector" | "new" => "host",
        "value" => "let",
        "parameter" if section == "steps" => "let",
        word => word,
    };
    description.split(" or ").map(kind).collect()
}

/// The name of a built-in function's parameter, such as `effect`.
pub(super) fn parameter_name(function: &str, index: usize) -> Option<&'static str> {
    let known = FUNCTIONS
        .iter()
        .find(|it| it.name.eq_ignore_ascii_case(function))?;
    Some(known.parameters.split(',').nth(index).map_or("", str::trim))
}

/// The kinds of definition that a built-in function's argument names. None if it is a value.
pub(super) fn argument_kinds(function: &str, index: usize) -> &'static [&'static str] {
    match parameter_name(function, index) {
        Some("name") if function.eq_ignore_ascii_case("is") => {
            &["damage", "ability", "effect", "tag"]
        }
        Some("name") => &["effect", "tag"],
        Some("effect") => &["effect"],
        Some("ability") => &["ability"],
        Some("tag") => &["tag"],
        Some("table") => &["table"],
        _ => &[],
    }
}
