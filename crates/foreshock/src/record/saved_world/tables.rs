//! Lists of state as tables of words, which describe themselves.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::SavedWorldError::{self, Damaged, TooLarge};
use crate::Rules;
use crate::limits::{RECORDED_NAMES_MAX, RECORDED_TICK_ITEMS_MAX, SAVED_WORLD_BYTES_MAX};
use crate::record::format;
use crate::record::names::Names;
use crate::state::codec::{StateCodec, StateError, StateReader, StateWriter};
use crate::state::shape::{Catalogue, Word};

/// Far more than there are. It bounds the search for a column.
const COLUMNS_MAX: usize = 1_024;
/// Stands for an id whose name the content lacks.
const GONE: u64 = u64::MAX;

/// This is the file format. No variant may be changed, and a new one goes last.
#[derive(Serialize, Deserialize)]
pub(super) enum Part<'a> {
    /// The names of one kind of id, in order, each ended by a line feed.
    Catalogue {
        kind: &'a str,
        names: &'a str,
    },
    /// Columns are listed as names are. The rows follow each other, each word a signed varint.
    Table {
        name: &'a str,
        columns: &'a str,
        rows: &'a [u8],
    },
    /// Adds to the names that commands and inputs use.
    Name(&'a str),
    /// An arrival from an earlier step.
    Waiting(format::Unit, format::Command),
    Command(format::Unit, format::Command),
    /// With its `jump` and `crouch`.
    Input(format::Unit, format::Input, [bool; 2]),
}

fn lines(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names
        .into_iter()
        .fold(String::new(), |text, name| text + name.as_ref() + "\n")
}

fn append(value: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::to_io(value, bytes).expect("the format's types encode, and a vector takes any write");
}

struct Rows(Vec<u8>);

impl StateWriter for Rows {
    fn word(&mut self, word: u64) {
        append(&(word as i64), &mut self.0);
    }
}

pub(super) struct TableWriter<'a> {
    rules: &'a Rules,
    catalogued: Vec<&'static str>,
    pub parts: Vec<u8>,
    pub words: usize,
}

impl<'a> TableWriter<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            catalogued: Vec::new(),
            parts: Vec::new(),
            words: 0,
        }
    }

    pub fn part(&mut self, part: &Part) {
        append(part, &mut self.parts);
    }

    pub fn catalogue(&mut self, Catalogue { kind, names }: Catalogue) {
        if !self.catalogued.contains(&kind) {
            self.catalogued.push(kind);
            let names = &lines(names(self.rules));
            self.part(&Part::Catalogue { kind, names });
        }
    }

    /// Writes nothing for a table with no rows.
    pub fn table<T: StateCodec>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        let mut rows = Rows(Vec::new());
        for value in values {
            value.put(&mut rows);
            self.words += T::WORDS;
        }
        if rows.0.is_empty() {
            return;
        }
        let columns = T::SHAPE.columns();
        debug_assert_eq!(columns.len(), T::WORDS);
        for (_, word) in &columns {
            if let Word::Id(catalogue) | Word::PackedIds(catalogue) = *word {
                self.catalogue(catalogue);
            }
        }
        let columns = &lines(columns.iter().map(|it| &it.0));
        self.part(&Part::Table {
            name,
            columns,
            rows: &rows.0,
        });
    }
}

/// The commands and inputs of a save.
#[derive(Default)]
pub(super) struct StoredQueues {
    pub names: Names,
    pub waiting: Vec<(format::Unit, format::Command)>,
    pub commands: Vec<(format::Unit, format::Command)>,
    pub inputs: Vec<(format::Unit, format::Input)>,
}

/// Reads tables into the ids of the rules in force.
pub(super) struct TableReader<'a> {
    rules: &'a Rules,
    catalogues: BTreeMap<&'a str, &'a str>,
    /// For each kind that has been needed, the present id of each saved one.
    translations: BTreeMap<&'static str, Arc<[u64]>>,
    /// The columns and rows of the tables that are yet to be read.
    tables: BTreeMap<&'a str, (&'a str, &'a [u8])>,
    words_left: usize,
}

impl<'a> TableReader<'a> {
    pub fn new(
        rules: &'a Rules,
        mut parts: &'a [u8],
    ) -> Result<(Self, StoredQueues), SavedWorldError> {
        let mut reader = Self {
            rules,
            catalogues: BTreeMap::new(),
            translations: BTreeMap::new(),
            tables: BTreeMap::new(),
            words_left: SAVED_WORLD_BYTES_MAX,
        };
        let mut queues = StoredQueues::default();
        for _ in 0..RECORDED_TICK_ITEMS_MAX {
            if parts.is_empty() {
                return Ok((reader, queues));
            }
            let part;
            (part, parts) = postcard::take_from_bytes(parts)
                .map_err(|_| Damaged("a part cannot be decoded"))?;
            match part {
                Part::Catalogue { kind, names } => _ = reader.catalogues.insert(kind, names),
                Part::Table {
                    name,
                    columns,
                    rows,
                } => _ = reader.tables.insert(name, (columns, rows)),
                Part::Name(_) if queues.names.is_full() => break,
                Part::Name(name) => queues.names.push(name),
                Part::Waiting(unit, command) => queues.waiting.push((unit, command)),
                Part::Command(unit, command) => queues.commands.push((unit, command)),
                Part::Input(unit, input, [jump, crouch]) => queues.inputs.push((
                    unit,
                    format::Input {
                        jump,
                        crouch,
                        ..input
                    },
                )),
            }
        }
        Err(TooLarge)
    }

    fn saved_names(&self, kind: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.catalogues.get(kind).copied().unwrap_or_default();
        names.split_terminator('\n').take(RECORDED_NAMES_MAX)
    }

    /// The present id of each saved one.
    pub fn translation(&mut self, catalogue: Catalogue) -> Arc<[u64]> {
        let (saved, rules) = (self.saved_names(catalogue.kind), self.rules);
        let translate = || {
            let names = (catalogue.names)(rules);
            let ids: BTreeMap<_, _> = names.iter().map(String::as_str).zip(0..).collect();
            // Lists of tags can share a name, so an id that is still right is kept.
            let id = |(old, name): (usize, &str)| match names.get(old) {
                Some(same) if same == name => old as u64,
                _ => ids.get(name).copied().unwrap_or(GONE),
            };
            saved.enumerate().map(id).collect()
        };
        self.translations
            .entry(catalogue.kind)
            .or_insert_with(translate)
            .clone()
    }

    /// The name that a saved id had.
    pub fn saved_name(&self, catalogue: Catalogue, id: u16) -> &'a str {
        self.saved_names(catalogue.kind)
            .nth(id.into())
            .unwrap_or("?")
    }

    /// The rows of a table, but for those that name a definition which the content lacks. A column
    /// that the save lacks is zero.
    pub fn table<T: StateCodec>(&mut self, name: &str) -> Result<Vec<T>, SavedWorldError> {
        let Some((saved_columns, mut rows)) = self.tables.remove(name) else {
            return Ok(Vec::new());
        };
        let columns = self.columns::<T>(saved_columns)?;
        let (mut values, mut words) = (Vec::new(), vec![0; T::WORDS]);
        while !rows.is_empty() {
            self.words_left = self.words_left.checked_sub(T::WORDS).ok_or(TooLarge)?;
            for column in &columns {
                let word: i64;
                (word, rows) =
                    postcard::take_from_bytes(rows).map_err(|_| Damaged("a row is cut short"))?;
                words[column.place] = column.translate(word as u64);
            }
            match (StateReader {
                words: &words,
                rules: self.rules,
            })
            .take()
            {
                Ok(value) => values.push(value),
                Err(StateError::UnknownDefinition) => {}
                Err(_) => return Err(Damaged("a value is out of range")),
            }
        }
        Ok(values)
    }

    /// The row of a table that has exactly one.
    pub fn value<T: StateCodec>(&mut self, name: &str) -> Result<T, SavedWorldError> {
        let rows = <[T; 1]>::try_from(self.table(name)?);
        rows.map(|[value]| value)
            .map_err(|_| Damaged("a counter is missing"))
    }

    fn columns<T: StateCodec>(&mut self, saved: &str) -> Result<Vec<Column>, SavedWorldError> {
        let known = T::SHAPE.columns();
        let mut columns = Vec::new();
        for name in saved.split_terminator('\n') {
            let place = known.iter().position(|it| it.0 == name);
            let place = place
                .filter(|_| columns.len() < COLUMNS_MAX)
                .ok_or(Damaged("a column is unknown"))?;
            let meaning = known[place].1;
            let ids = match meaning {
                Word::Number => Arc::default(),
                Word::Id(catalogue) | Word::PackedIds(catalogue) => self.translation(catalogue),
            };
            columns.push(Column {
                place,
                meaning,
                ids,
            });
        }
        match columns.is_empty() {
            true => Err(Damaged("a table has no columns")),
            false => Ok(columns),
        }
    }

    /// Fails if the save holds a table that nothing has read.
    pub fn finish(self) -> Result<(), SavedWorldError> {
        self.tables
            .is_empty()
            .then_some(())
            .ok_or(Damaged("a table is unknown"))
    }
}

/// One saved column, and the word of a present value that it fills.
struct Column {
    place: usize,
    meaning: Word,
    ids: Arc<[u64]>,
}

impl Column {
    fn translate(&self, word: u64) -> u64 {
        let id = |saved: u64| {
            let found = usize::try_from(saved)
                .ok()
                .and_then(|index| self.ids.get(index));
            found.copied().unwrap_or(GONE)
        };
        match self.meaning {
            Word::Number => word,
            Word::Id(_) => id(word),
            Word::PackedIds(_) => [0, 16, 32, 48].into_iter().fold(0, |packed, shift| {
                // An id that is gone comes out as 0, which is none.
                let held = (word >> shift & 0xffff).checked_sub(1);
                packed | held.map_or(0, |saved| id(saved).wrapping_add(1)) << shift
            }),
        }
    }
}
