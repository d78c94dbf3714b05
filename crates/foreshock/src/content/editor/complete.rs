//! What may be typed at a cursor.

use super::cursor::Cursor;
use super::index::Index;
use super::shape::{self, KeyRole, Shape};
use crate::content::formula::functions::FUNCTIONS;
use crate::content::formula::lexer::{Token, tokens};
use crate::content::formula::resolve::BUILT_IN_NAMES;
use crate::content::formula::scope::{Has, Provided};
use crate::content::keys::{Kind, top_level_names};
use crate::content::names::is_name_char;
use crate::content::pack::Pack;

/// What sort of word a [`Completion`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    /// A key of the format.
    Key,
    /// One of a key's fixed words.
    Keyword,
    /// The name of a definition.
    Definition,
    /// A role, constant, `let` or other value.
    Value,
    /// A built-in function or a named formula.
    Function,
}

/// One word that may be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The word.
    pub label: String,
    /// What sort it is.
    pub kind: CompletionKind,
    /// A description, a signature or a kind of definition.
    pub detail: String,
    /// Whether it is a string, and the cursor is not in one.
    pub needs_quotes: bool,
}

fn offer(label: &str, kind: CompletionKind, detail: &str) -> Completion {
    Completion {
        label: label.to_owned(),
        kind,
        detail: detail.to_owned(),
        needs_quotes: false,
    }
}

/// The innermost call that is open at the end of a formula: its function, its first argument and
/// the index of the argument being typed.
fn open_call(formula: &str) -> Option<(&str, &str, usize)> {
    let (mut calls, mut previous) = (Vec::new(), "");
    for (token, _) in tokens(formula) {
        match (token, calls.last_mut()) {
            (Token::Symbol("("), _) => calls.push((previous, "", 0)),
            (Token::Symbol(")"), _) => _ = calls.pop(),
            (Token::Symbol(","), Some(call)) => call.2 += 1,
            (Token::Word(word), Some(call @ (_, "", 0))) => call.1 = word,
            _ => {}
        }
        previous = if let Token::Word(word) = token {
            word
        } else {
            ""
        };
    }
    calls.pop()
}

struct Completer<'a> {
    index: &'a Index,
    file: usize,
    offset: usize,
    cursor: Cursor<'a>,
    pack: &'a Pack,
}

impl Index {
    /// The words that are valid at a byte of a file. `pack` is what that file is compiled in. It
    /// tells which roles and functions a hook provides, and a table's columns.
    pub fn complete(&self, file: usize, offset: usize, pack: &Pack) -> Vec<Completion> {
        let Some(cursor) = Cursor::at(&self.files[file].1, offset) else {
            return Vec::new();
        };
        let completer = Completer {
            index: self,
            file,
            offset,
            cursor,
            pack,
        };
        let mut words = match &completer.cursor.siblings {
            Some(siblings) => completer.keys(siblings),
            None => completer.values(),
        };
        words.sort_by(|a, b| a.label.cmp(&b.label));
        words.dedup_by(|a, b| (&a.label, a.kind) == (&b.label, b.kind));
        words
    }
}

impl Completer<'_> {
    fn names(&self, kinds: &[&str], sort: CompletionKind) -> Vec<Completion> {
        let (file, owner) = (
            &self.index.files[self.file].0,
            self.cursor.owner.map_or("", |it| it.1),
        );
        let mut names = Vec::new();
        for symbol in self
            .index
            .symbols
            .iter()
            .filter(|it| it.is_seen_from(file, owner))
        {
            if kinds.contains(&symbol.kind) {
                names.push(offer(&symbol.name, sort, symbol.kind));
            }
            if symbol.kind == "resource" && kinds.contains(&"stat") {
                names.push(offer(&format!("max_{}", symbol.name), sort, "stat"));
            }
        }
        names
    }

    fn keys(&self, siblings: &[&str]) -> Vec<Completion> {
        let (shape, has) = (self.cursor.shape, |key: &str| siblings.contains(&key));
        let keys: Vec<_> = match &shape.specs(&has)[..] {
            _ if matches!(shape, Shape::Root) => top_level_names().collect(),
            [spec] => spec.names().collect(),
            // A step starts with its verb.
            specs => specs.iter().map(|spec| spec.name).collect(),
        };
        let describe = |key: &str| match shape.child(key, &|other| other == key || has(other)).0 {
            KeyRole::Keyword(about) => offer(key, CompletionKind::Key, about),
            _ => offer(key, CompletionKind::Key, ""),
        };
        let mut words: Vec<_> = keys.into_iter().map(describe).collect();
        if let KeyRole::Names(kind) | KeyRole::Defines(kind) = shape.child("", &has).0 {
            words.extend(self.names(&[kind], CompletionKind::Definition));
        }
        words.retain(|word| !has(&word.label));
        words
    }

    fn values(&self) -> Vec<Completion> {
        let Shape::Value(_, kind) = self.cursor.shape else {
            return Vec::new();
        };
        let (section, string) = (self.cursor.owner.map_or("", |it| it.0), self.cursor.string);
        let keywords = |words: &[&str]| {
            Vec::from_iter(
                words
                    .iter()
                    .map(|it| offer(it, CompletionKind::Keyword, "")),
            )
        };
        let mut words = Vec::new();
        for kind in kind.alternatives() {
            let strings = match (kind, string) {
                (Kind::Flag | Kind::True, None) => {
                    words.extend(keywords(if matches!(kind, Kind::Flag) {
                        &["true", "false"]
                    } else {
                        &["true"]
                    }));
                    continue;
                }
                (Kind::Words(all), _) => keywords(all),
                (Kind::Name(of), _) => {
                    self.names(&shape::name_kinds(of, section), CompletionKind::Definition)
                }
                (_, Some(formula)) if kind.takes_formula() => {
                    self.in_formula(formula, matches!(kind, Kind::Role))
                }
                _ => continue,
            };
            words.extend(strings.into_iter().map(|it| Completion {
                needs_quotes: string.is_none(),
                ..it
            }));
        }
        words
    }

    /// `formula` is its text up to the cursor.
    fn in_formula(&self, formula: &str, is_role: bool) -> Vec<Completion> {
        let before = formula.trim_end_matches(is_name_char);
        if let Some(owner) = before.strip_suffix('.') {
            let is_field = !matches!(tokens(owner).last(), Some((Token::Number(_), _)) | None);
            let kinds: &[_] = if is_field { &["stat", "resource"] } else { &[] };
            return self.names(kinds, CompletionKind::Definition);
        }
        let (function, table, index) = open_call(before).unwrap_or_default();
        let parameter = shape::parameter_name(function, index).unwrap_or("");
        if let kinds @ [_, ..] = shape::argument_kinds(function, index) {
            return self.names(kinds, CompletionKind::Definition);
        }
        let provided = self.provided();
        if let ("column" | "row", Some(Some(table))) = (parameter, provided.tables.get(table)) {
            let names: Vec<_> = match parameter {
                "column" => table
                    .columns
                    .iter()
                    .filter(|it| it.1.is_ok())
                    .map(|it| it.0)
                    .collect(),
                _ => table.named_rows.keys().collect(),
            };
            if !names.is_empty() {
                return names
                    .iter()
                    .map(|it| offer(it, CompletionKind::Definition, parameter))
                    .collect();
            }
        }
        let wants_unit = is_role || parameter == "unit";
        let built_in = (BUILT_IN_NAMES.iter())
            .filter(|it| provided.has.contains(it.needs) && (it.is_role() || !wants_unit));
        let mut words = self.names(&["spawn", "parameter"], CompletionKind::Value);
        words.retain(|it| it.detail == "parameter" || self.cursor.owner.is_none());
        words.extend(built_in.map(|it| offer(it.name, CompletionKind::Value, it.help)));
        words.extend(
            provided
                .lets
                .iter()
                .map(|it| offer(it, CompletionKind::Value, "let")),
        );
        if !wants_unit {
            let functions = FUNCTIONS
                .iter()
                .filter(|it| provided.has.contains(it.needs));
            words.extend(functions.map(|it| {
                offer(
                    it.name,
                    CompletionKind::Function,
                    &format!("({})", it.parameters),
                )
            }));
            words.extend(self.names(&["const"], CompletionKind::Value));
            words.extend(self.names(&["formula"], CompletionKind::Function));
            words.extend(
                provided
                    .host_conditions
                    .iter()
                    .map(|it| offer(it, CompletionKind::Function, "host")),
            );
        }
        words
    }

    /// What the hook at the cursor provides. If the file does not load as it is, it is cut at the
    /// cursor and closed there.
    fn provided(&self) -> Provided {
        let (name, text) = &self.index.files[self.file];
        let repaired = || {
            let (before, after) = text.split_at(self.offset);
            let later_tables = after.find("\n[").map_or("", |at| &after[at..]);
            format!("{before}{}{later_tables}", self.cursor.closers)
        };
        let first = self.pack.probe(name, text, self.offset);
        let mut provided = match first.is_reached {
            true => first,
            false => self.pack.probe(name, &repaired(), self.offset),
        };
        if !provided.is_reached {
            // An expectation sees the world. Steps that nothing runs yet could be run anywhere.
            provided.has = if self.cursor.owner.is_none() {
                Has::WORLD
            } else {
                Has::all()
            };
        }
        provided
    }
}
