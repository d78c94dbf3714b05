//! The files that make up a game's content.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use walkdir::WalkDir;

use super::diagnostic::{Diagnostic, Diagnostics, Severity};
use super::document::Document;
use super::report::Report;
use super::{compile, overrides, secret, tree};
use crate::limits::{FILES_MAX, PACK_BYTES_MAX};
use crate::rules::{Rules, Texts};

/// TOML files, with any overrides, waiting to be compiled.
#[derive(Clone, Debug, Default)]
pub struct Pack {
    pub(crate) texts: Texts,
}

impl Pack {
    /// A pack with only the built-in definitions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads one file, or every `.toml` file in and below a folder except scenarios and hidden
    /// files.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        let path = path.as_ref();
        let mut pack = Self::new();
        if !path.is_dir() {
            pack.add_file(path.display().to_string(), read_text(path)?);
            return Ok(pack);
        }
        let mut problems = Diagnostics::new();
        let hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(|entry| !hidden(entry)) {
            let entry = entry.map_err(|error| unreadable(error.path().unwrap_or(path), &error))?;
            let extension = entry.path().extension().unwrap_or_default();
            if !entry.file_type().is_file() || !extension.eq_ignore_ascii_case("toml") {
                continue;
            }
            match read_text(entry.path()) {
                Ok(text) if tree::is_scenario(&text) => {}
                Ok(text) => pack.add_file(entry.path().display().to_string(), text),
                Err(found) => problems.extend(found),
            }
            pack.check_size()?;
        }
        if problems.is_empty() && pack.texts.files.is_empty() {
            let message = "this folder holds no content";
            let help = "a pack needs at least one `.toml` file that is not a scenario";
            problems
                .push(Diagnostic::of_file(&path.display().to_string(), message).with_help(help));
        }
        if problems.is_empty() {
            Ok(pack)
        } else {
            Err(problems)
        }
    }

    /// Adds a file from memory. A scenario among other files is left out, as it is in a folder.
    pub fn add_file(&mut self, name: impl Into<String>, text: impl AsRef<str>) {
        self.texts.files.push((name.into(), plain(text.as_ref())));
    }

    /// Adds a scenario, or any file whose keys should replace those of the files and of earlier
    /// overlays. Its scenario tables are ignored.
    pub fn add_overlay(&mut self, name: impl Into<String>, text: impl AsRef<str>) {
        self.texts
            .overlays
            .push((name.into(), plain(text.as_ref())));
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
        let (rules, report) = self.load()?;
        let mut rules = rules.ok_or_else(|| report.diagnostics(Severity::Error))?;
        rules.source = self.texts.clone();
        Ok(rules)
    }

    /// Every error and warning, and a note on each part that clients will not predict.
    pub fn check(&self) -> Diagnostics {
        match self.load() {
            Ok((_, report)) => report.diagnostics(Severity::Note),
            Err(problems) => problems,
        }
    }

    fn load(&self) -> Result<(Option<Rules>, Report), Diagnostics> {
        self.check_size()?;
        (self.files()).try_for_each(|(name, text)| secret::refuse(name, text))?;
        let mut report = Report::default();
        let mut document = Document::default();
        for (name, text) in &self.texts.files {
            if self.texts.files.len() == 1 || !tree::is_scenario(text) {
                document.add_file(tree::parse_file(name, text, &mut report), &mut report);
            }
        }
        for (name, text) in &self.texts.overlays {
            document.add_overlay(tree::parse_file(name, text, &mut report), &mut report);
        }
        if report.has_given_up() {
            return Ok((None, report));
        }
        document.add_built_ins(&mut report);
        for (key, value) in &self.texts.settings {
            overrides::set(&mut document, key, value, &mut report);
        }
        Ok((compile::compile(&document, &mut report), report))
    }

    fn check_size(&self) -> Result<(), Diagnostics> {
        let all = self
            .texts
            .files
            .iter()
            .chain(&self.texts.overlays)
            .chain(&self.texts.settings);
        let mut bytes = 0;
        for (count, (name, text)) in all.enumerate() {
            bytes += text.len();
            if bytes > PACK_BYTES_MAX {
                return Err(too_large(name));
            }
            if count >= FILES_MAX {
                let message = format!("a pack may have at most {FILES_MAX} files");
                return Err(Diagnostic::of_file(name, message).into());
            }
        }
        Ok(())
    }
}

/// Reads a UTF-8 file of bounded size, without its byte-order mark and with `\n` for `\r\n`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Diagnostics> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(PACK_BYTES_MAX as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() > PACK_BYTES_MAX {
        return Err(too_large(&name));
    }
    // UTF-16 without a mark can be valid UTF-8, with every other byte zero.
    let fault = match str::from_utf8(&bytes) {
        Ok(text) => text.find('\0').ok_or(text),
        Err(error) => Ok(error.valid_up_to()),
    };
    let at = match fault {
        Ok(at) => at,
        Err(text) => return Ok(plain(text)),
    };
    let text = String::from_utf8_lossy(&bytes);
    let message = "this file's encoding is not UTF-8";
    let help = "it may be UTF-16 or Latin-1: save it again as UTF-8";
    Err(Diagnostic::error(&name, &text, at..at + 1, message)
        .with_help(help)
        .into())
}

/// Removes what an editor adds unasked, so that it reaches neither columns nor `meta`.
fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> Diagnostics {
    Diagnostic::of_file(
        &path.display().to_string(),
        format!("cannot read it: {error}"),
    )
    .into()
}

fn too_large(name: &str) -> Diagnostics {
    let message = format!("content is limited to {} MiB in all", PACK_BYTES_MAX >> 20);
    Diagnostic::of_file(name, message).into()
}
