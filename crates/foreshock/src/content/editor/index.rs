//! Where each name of a pack is defined and used.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::shape::{Shape, sections};
use super::walk::{Found, Owner, Walker};
use crate::content::document::merge::BUILT_INS;
use crate::content::formula::functions::FUNCTIONS;
use crate::content::formula::resolve::BUILT_IN_NAMES;
use crate::content::names::is_name_char;
use crate::content::source::csv::is_table_file;
use crate::content::source::tree;
use crate::limits::NAME_BYTES_MAX;

/// The keys through which a cast leads to another definition's steps or formulas.
const LEADING_KEYS: [&str; 7] = [
    "apply",
    "spawn",
    "while_inside",
    "cast",
    "run",
    "extends",
    "type",
];

/// Something that has a name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Symbol {
    /// Its section, or a word such as `let`, `cue` or `function`.
    pub kind: &'static str,
    /// Its name.
    pub name: String,
    /// The file of a spawn, or the formula of a parameter. Other names hold everywhere.
    scope: String,
}

/// Some bytes of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file's place among those that the index was made from.
    pub file: usize,
    /// Bytes of its text.
    pub bytes: Range<usize>,
}

/// One place where a name is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Occurrence {
    /// Where.
    pub location: Location,
    /// What it means. `has(target, burn)` can mean both an effect and a tag.
    pub symbols: Vec<Symbol>,
    /// Whether it defines the name.
    pub is_definition: bool,
    owner: Option<Symbol>,
    key: &'static str,
}

/// The names and keywords of a pack's files and its scenarios.
#[derive(Debug)]
pub struct Index {
    pub(super) files: Vec<(String, String)>,
    pub(super) symbols: BTreeSet<Symbol>,
    occurrences: Vec<Occurrence>,
    /// Each key of the format with its description, and the definition that it is in.
    keywords: Vec<(Location, &'static str, Option<Symbol>)>,
}

impl Symbol {
    fn global(kind: &'static str, name: &str) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            scope: String::new(),
        }
    }

    fn of_owner((section, name): Owner<'_>) -> Self {
        Self::global(section, name)
    }

    fn of(kind: &'static str, found: &Found<'_>, file: &str) -> Self {
        let scope = match kind {
            "spawn" => file,
            "parameter" => found.owner.map_or("", |owner| owner.1),
            _ => "",
        };
        let name = match kind {
            "function" | "built-in" => found.name.to_ascii_lowercase(),
            _ => found.name.to_owned(),
        };
        Self {
            kind,
            name,
            scope: scope.to_owned(),
        }
    }

    /// Whether it can be named in this file, or in this named formula.
    pub(super) fn is_seen_from(&self, file: &str, owner: &str) -> bool {
        self.scope.is_empty() || self.scope == file || self.scope == owner
    }

    fn is_built_in(&self) -> bool {
        matches!(self.kind, "function" | "built-in")
            || BUILT_INS
                .iter()
                .any(|it| (it.0, it.1) == (self.kind, &*self.name))
    }

    /// A sentence on what it is, if it is built in or has a section.
    pub fn about(&self) -> Option<String> {
        let function = FUNCTIONS.iter().find(|it| it.name == self.name);
        let value = BUILT_IN_NAMES.iter().find(|it| it.name == self.name);
        match self.kind {
            "function" => function.map(|it| format!("`{}({})`", it.name, it.parameters)),
            "built-in" => value
                .filter(|it| !it.help.is_empty())
                .map(|it| format!("{}.", it.help)),
            kind => sections()
                .find(|spec| spec.name == kind)
                .map(|spec| spec.about.to_owned()),
        }
    }
}

impl Location {
    /// A cursor just after a word is still at it.
    fn holds(&self, file: usize, offset: usize) -> bool {
        self.file == file && (self.bytes.start..=self.bytes.end).contains(&offset)
    }
}

impl Index {
    /// Reads as much as it can of each file, given as its name and its text with `\n` line endings.
    pub fn new(files: Vec<(String, String)>) -> Self {
        let parse = |(name, text): &(String, String)| {
            tree::parse_leniently(if is_table_file(name) { "" } else { text })
        };
        let trees: Vec<_> = files.iter().map(parse).collect();
        let walk = |tree| {
            let mut walker = Walker::default();
            walker.table(tree, Shape::Root);
            walker
        };
        let walkers: Vec<_> = trees.iter().map(walk).collect();
        let found = || {
            let all = walkers.iter().enumerate();
            all.flat_map(|(file, walker)| walker.names.iter().map(move |found| (file, found)))
        };
        let mut symbols: BTreeSet<_> = (BUILT_INS.iter().map(|it| Symbol::global(it.0, it.1)))
            .chain(
                FUNCTIONS
                    .iter()
                    .map(|it| Symbol::global("function", it.name)),
            )
            .chain(
                BUILT_IN_NAMES
                    .iter()
                    .map(|it| Symbol::global("built-in", it.name)),
            )
            .collect();
        for (file, found) in found() {
            // A cue or a group has no table. It exists because it is named.
            if let [kinds] = &found.kinds[..]
                && let [kind] = kinds[..]
                && (found.is_definition || !has_definitions(kind))
            {
                symbols.insert(Symbol::of(kind, found, &files[file].0));
            }
        }
        let resolve =
            |(file, found): (usize, &Found<'_>)| resolve(found, file, &files[file].0, &symbols);
        let occurrences = found().filter_map(resolve).collect();
        let mut keywords = Vec::new();
        for (file, walker) in walkers.iter().enumerate() {
            keywords.extend(walker.keywords.iter().map(|(bytes, about, owner)| {
                (
                    Location {
                        file,
                        bytes: bytes.clone(),
                    },
                    *about,
                    owner.map(Symbol::of_owner),
                )
            }));
        }
        Self {
            files,
            symbols,
            occurrences,
            keywords,
        }
    }

    /// The name and text of each file.
    pub fn files(&self) -> &[(String, String)] {
        &self.files
    }

    /// The name at a byte of a file.
    pub fn occurrence_at(&self, file: usize, offset: usize) -> Option<&Occurrence> {
        self.occurrences
            .iter()
            .find(|it| it.location.holds(file, offset))
    }

    /// The description of the key at a byte of a file.
    pub fn keyword_at(&self, file: usize, offset: usize) -> Option<(&Location, &'static str)> {
        let found = self.keywords.iter().find(|it| it.0.holds(file, offset))?;
        Some((&found.0, found.1))
    }

    /// Every place where any of these is written, in the order of the files.
    pub fn occurrences_of(&self, symbols: &[Symbol]) -> Vec<&Occurrence> {
        let all = self.occurrences.iter();
        let mut found: Vec<_> = all
            .filter(|it| it.symbols.iter().any(|it| symbols.contains(it)))
            .collect();
        found.sort_by_key(|it| (it.location.file, it.location.bytes.start));
        found
    }

    /// The definition that a byte of a file belongs to, going by the nearest key or name before it.
    pub fn owner_at(&self, file: usize, offset: usize) -> Option<&Symbol> {
        let names = self.occurrences.iter().map(|it| (&it.location, &it.owner));
        let all = self.keywords.iter().map(|it| (&it.0, &it.2)).chain(names);
        let before = all.filter(|(at, _)| at.file == file && at.bytes.start <= offset);
        before.max_by_key(|(at, _)| at.bytes.start)?.1.as_ref()
    }

    /// A definition, and all that it applies, spawns, casts, runs or extends, at any remove.
    pub fn reach(&self, from: &Symbol) -> BTreeSet<Symbol> {
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for occurrence in self
            .occurrences
            .iter()
            .filter(|it| LEADING_KEYS.contains(&it.key))
        {
            edges
                .entry(occurrence.owner.as_ref())
                .or_default()
                .extend(&occurrence.symbols);
        }
        let (mut reached, mut queue) = (BTreeSet::new(), vec![from]);
        while let Some(symbol) = queue.pop() {
            if reached.insert(symbol.clone()) {
                queue.extend(edges.get(&Some(symbol)).into_iter().flatten());
            }
        }
        reached
    }

    /// The places to write `new_name` in order to rename what is at `occurrence`, or why that would
    /// change what the pack means.
    pub fn rename(
        &self,
        occurrence: &Occurrence,
        new_name: &str,
    ) -> Result<Vec<&Location>, String> {
        let all = self.occurrences_of(&occurrence.symbols);
        let symbol = &occurrence.symbols[0];
        let Symbol { kind, name, .. } = symbol;
        let is_value =
            |kind: &str| matches!(kind, "let" | "const" | "parameter" | "spawn" | "built-in");
        let competes = |other: &str| {
            other == *kind
                || is_value(kind) && is_value(other)
                || [
                    ["stat", "resource"],
                    ["formula", "function"],
                    ["effect", "tag"],
                ]
                .iter()
                .any(|pair| pair.contains(kind) && pair.contains(&other))
        };
        let rival = |name: &str| {
            self.symbols
                .iter()
                .find(|it| it.name == name && *it != symbol && competes(it.kind))
        };
        if new_name.is_empty()
            || new_name.len() > NAME_BYTES_MAX
            || !new_name.chars().all(is_name_char)
        {
            Err(format!(
                "`{new_name}` is not a name: names are letters, digits and `_`"
            ))
        } else if symbol.is_built_in() || rival(name).is_some_and(|it| it.kind == "built-in") {
            Err(format!("`{name}` is built in"))
        } else if let Some(shared) = all.iter().find(|it| it.symbols.len() > 1) {
            let (a, b) = (shared.symbols[0].kind, shared.symbols[1].kind);
            Err(format!(
                "in one place, `{name}` means both the {a} and the {b}"
            ))
        } else if let Some(taken) = rival(new_name) {
            Err(format!("`{new_name}` is taken by a {}", taken.kind))
        } else {
            Ok(all.into_iter().map(|it| &it.location).collect())
        }
    }
}

fn has_definitions(kind: &str) -> bool {
    // A lane needs a table only for its `rate`.
    kind != "lane" && sections().any(|spec| spec.name == kind)
        || matches!(kind, "host" | "let" | "spawn" | "parameter")
}

fn resolve(
    found: &Found<'_>,
    file: usize,
    file_name: &str,
    known: &BTreeSet<Symbol>,
) -> Option<Occurrence> {
    let mut bytes = found.bytes.clone();
    let defined = |kinds: &Vec<&'static str>| {
        let symbols = kinds.iter().map(|kind| Symbol::of(kind, found, file_name));
        Some(symbols.filter(|it| known.contains(it)).collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
    };
    // The stat `max_mana` belongs to the resource, and is renamed with it.
    let resource = (found.name.strip_prefix("max_"))
        .filter(|_| {
            found
                .kinds
                .first()
                .is_some_and(|kinds| kinds.contains(&"stat"))
        })
        .map(|name| Symbol::global("resource", name))
        .filter(|it| known.contains(it));
    let is_definition = found.is_definition && resource.is_none();
    let symbols = match resource {
        Some(resource) => {
            bytes.start += "max_".len();
            vec![resource]
        }
        None => found.kinds.iter().find_map(defined)?,
    };
    Some(Occurrence {
        location: Location { file, bytes },
        symbols,
        is_definition,
        owner: found.owner.map(Symbol::of_owner),
        key: found.key,
    })
}
