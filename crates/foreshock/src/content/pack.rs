//! The files that make up a game's content.

use std::collections::BTreeSet;
use std::path::Path;

use super::compile;
use super::diagnostics::diagnostic::{Diagnostic, Diagnostics, Severity};
use super::diagnostics::report::Report;
use super::document::merge::Document;
use super::document::{overrides, tables};
use super::source::csv::{is_table_file, path_parts};
use super::source::files::{Listing, SizeCheck, normalize, read_table, read_text, table_paths};
use super::source::scan::{self, FileKind};
use super::source::tree;
use crate::limits::FILES_MAX;
use crate::rules::{Rules, Texts};

/// TOML files and their CSV tables, with any overrides, waiting to be compiled.
#[derive(Clone, Debug, Default)]
pub struct Pack {
    pub(crate) texts: Texts,
    /// Warnings of files in its folder that were left out.
    left_out: Diagnostics,
}

impl Pack {
    /// A pack with only the built-in definitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads one file, or every `.toml` file in and below a folder except scenarios, hidden
    /// files and other tools' files. It also reads the CSV files that they name.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        let mut pack = Self::new();
        if !path.is_dir() {
            pack.add_file(path.display().to_string(), read_text(path)?);
            pack.read_tables()?;
            return Ok(pack);
        }
        let listing = Listing::of(path)?;
        pack.left_out = listing.warnings;
        let (mut problems, mut size) = (Diagnostics::new(), SizeCheck::default());
        for file in listing.files {
            let name = file.display().to_string();
            let text = match read_text(&file) {
                Ok(text) => text,
                Err(found) => {
                    problems.extend(found);
                    continue;
                }
            };
            match FileKind::of(&name, &text) {
                FileKind::Scenario => {}
                FileKind::Foreign => pack.left_out.extend(foreign_file_warning(&name)),
                FileKind::Content | FileKind::Unclear => {
                    size.add(&name, &text)?;
                    pack.texts.files.push((name, text));
                }
            }
        }
        if problems.is_empty() && pack.texts.files.is_empty() {
            let message = "this folder holds no content";
            let help = "a pack needs at least one `.toml` file that is not a scenario";
            problems
                .push(Diagnostic::of_file(&path.display().to_string(), message).with_help(help));
            problems.extend(pack.left_out.clone());
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        pack.read_tables()?;
        Ok(pack)
    }

    /// Reads from disk each CSV file that a `[table.NAME]` names and that the pack lacks. Its path
    /// starts from the name under which the TOML file was added.
    pub fn read_tables(&mut self) -> Result<(), Diagnostics> {
        let mut size = self.check_size()?;
        let identity = |path: &str| path_parts(path).join("/");
        let mut known: BTreeSet<_> = self.files().map(|(name, _)| identity(name)).collect();
        let set_files = (self.texts.settings.iter())
            .filter(|(key, _)| key.starts_with("table.") && key.ends_with(".file"))
            .map(|(_, path)| path.trim_matches(['"', '\'']).to_owned());
        let set_files = set_files.filter(|path| is_table_file(path)).collect();
        // An overlay's table is kept among the overlays, so that it stays when the files are swapped.
        let Texts {
            files, overlays, ..
        } = &mut self.texts;
        for (list, mut paths) in [(files, Vec::new()), (overlays, set_files)] {
            let toml = list.iter().filter(|(name, _)| !is_table_file(name));
            paths.extend(toml.flat_map(|(name, text)| table_paths(name, text)));
            for path in paths
                .into_iter()
                .filter(|path| known.insert(identity(path)))
            {
                if let Some(text) = read_table(&path)? {
                    size.add(&path, &text)?;
                    list.push((path, text));
                }
            }
        }
        Ok(())
    }

    /// Adds a file from memory. Among other files, a scenario or another tool's file is left out,
    /// as it is in a folder. One whose name ends in `.csv` or `.tsv` is there for a table to name.
    pub fn add_file(&mut self, name: impl Into<String>, text: impl AsRef<str>) {
        self.texts
            .files
            .push((name.into(), normalize(text.as_ref())));
    }

    /// Adds a scenario, or any file whose keys should replace those of the files and of earlier
    /// overlays. Its scenario tables are ignored.
    pub fn add_overlay(&mut self, name: impl Into<String>, text: impl AsRef<str>) {
        self.texts
            .overlays
            .push((name.into(), normalize(text.as_ref())));
    }

    /// Overrides one value after everything else, as `--set` does. The key is a path such as
    /// `ability.jab.on_cast.0.damage`. The value is TOML, but a string needs no quotes.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<String>) {
        self.texts.settings.push((key.into(), value.into()));
    }

    /// The name and text of every file, then of every overlay.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.files()
    }

    /// The rules, or every error.
    pub fn compile(&self) -> Result<Rules, Diagnostics> {
        let (rules, report) = self.load(&mut Document::default())?;
        let mut rules = rules.ok_or_else(|| report.diagnostics(Severity::Error))?;
        rules.source = self.texts.clone();
        Ok(rules)
    }

    /// Every error and warning, and a note on each part that clients will not predict.
    pub fn check(&self) -> Diagnostics {
        self.diagnose(None)
    }

    /// As [`check`](Self::check), with a warning of each range beyond a match's `interest`.
    #[cfg(feature = "unstable")]
    pub fn check_for_interest(&self, metres: f32) -> Diagnostics {
        self.diagnose(Some(metres))
    }

    /// What a formula can use at a byte of the file `name`, if that file had this text.
    #[cfg(feature = "unstable")]
    pub(super) fn probe(
        &self,
        name: &str,
        text: &str,
        offset: usize,
    ) -> super::formula::scope::Provided {
        let mut pack = self.clone();
        let Texts {
            files, overlays, ..
        } = &mut pack.texts;
        for file in files.iter_mut().chain(overlays).filter(|it| it.0 == name) {
            text.clone_into(&mut file.1);
        }
        let mut document = Document {
            cursor: Some((name.to_owned(), offset)),
            ..Document::default()
        };
        // Errors are expected while someone types.
        _ = pack.load(&mut document);
        let mut provided = document.at_cursor.take().unwrap_or_default();
        provided.tables = document.tables;
        provided
    }

    fn diagnose(&self, interest: Option<f32>) -> Diagnostics {
        let mut document = Document {
            interest,
            ..Document::default()
        };
        let mut found = Vec::from_iter(match self.load(&mut document) {
            Ok((_, report)) => report.diagnostics(Severity::Note),
            Err(problems) => problems,
        });
        found.extend(self.left_out.clone());
        let foreign = self
            .toml_files()
            .filter(|(.., kind)| *kind == FileKind::Foreign);
        found.extend(foreign.filter_map(|(name, ..)| foreign_file_warning(name)));
        found.sort_by_key(Diagnostic::severity);
        found.into_iter().collect()
    }

    /// The name, text and kind of each TOML file. A pack's only one is content, whatever it holds.
    fn toml_files(&self) -> impl Iterator<Item = (&str, &str, FileKind)> {
        let files = self
            .texts
            .files
            .iter()
            .filter(|(name, _)| !is_table_file(name));
        let is_alone = files.clone().nth(1).is_none();
        files.map(move |(name, text)| {
            let kind = if is_alone {
                FileKind::Content
            } else {
                FileKind::of(name, text)
            };
            (name.as_str(), text.as_str(), kind)
        })
    }

    fn load(&self, document: &mut Document) -> Result<(Option<Rules>, Report), Diagnostics> {
        self.check_size()?;
        (self.files()).try_for_each(|(name, text)| Diagnostic::refuse_secret(name, text))?;
        let mut report = Report::default();
        for (name, text, kind) in self.toml_files() {
            if let FileKind::Content | FileKind::Unclear = kind {
                document.add_file(tree::parse_file(name, text, &mut report), &mut report);
            }
        }
        for (name, text) in self
            .texts
            .overlays
            .iter()
            .filter(|it| !is_table_file(&it.0))
        {
            document.add_overlay(tree::parse_file(name, text, &mut report), &mut report);
        }
        if report.has_given_up() {
            return Ok((None, report));
        }
        document.add_built_ins(&mut report);
        for (key, value) in &self.texts.settings {
            overrides::set(document, key, value, &mut report);
        }
        tables::resolve(document, self.files(), &mut report);
        Ok((compile::compile(document, &mut report), report))
    }

    fn check_size(&self) -> Result<SizeCheck, Diagnostics> {
        let all = self
            .texts
            .files
            .iter()
            .chain(&self.texts.overlays)
            .chain(&self.texts.settings);
        let mut size = SizeCheck::default();
        for (count, (name, text)) in all.enumerate() {
            size.add(name, text)?;
            if count >= FILES_MAX {
                let message = format!("a pack may have at most {FILES_MAX} files");
                return Err(Diagnostic::of_file(name, message).into());
            }
        }
        Ok(size)
    }
}

/// A file of a tool that we know needs no warning. Any other could be content with a mistake.
fn foreign_file_warning(name: &str) -> Option<Diagnostic> {
    let message = "this file has none of the tables of a pack, so it is left out";
    let help = "content goes in tables such as `[ability.NAME]` and `[unit.NAME]`";
    let warning = Diagnostic::of_file(name, message).with_help(help);
    (!scan::is_tool_file(name)).then(|| warning.with_severity(Severity::Warning))
}
