//! Finds and reads the files of a pack on disk.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{csv, scan, tree};
use crate::content::diagnostics::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::content::diagnostics::report::Report;
use crate::limits::{PACK_BYTES_MAX, PARSER_BYTES_MAX};

/// The `.toml` files in and below a folder.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// In order of name.
    pub files: Vec<PathBuf>,
    /// One for each `.toml` link whose target is missing.
    pub warnings: Diagnostics,
}

impl Listing {
    /// Follows links. Hidden files and folders, such as an editor's lock files, are left out, and
    /// so are build folders that are marked as caches, such as Cargo's `target`.
    pub fn of(folder: &Path) -> Result<Self, Diagnostics> {
        let is_searched = |entry: &DirEntry| {
            let is_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !(is_hidden(entry.path()) || is_cache)
        };
        let mut listing = Self::default();
        let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name();
        for entry in entries.into_iter().filter_entry(is_searched) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_toml(entry.path()) => {
                    listing.files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) => listing.skip(error.path().unwrap_or(folder), &error)?,
            }
        }
        Ok(listing)
    }

    /// Passes over an entry that the walk failed on, unless it could hold files that are not listed.
    fn skip(&mut self, path: &Path, error: &walkdir::Error) -> Result<(), Diagnostics> {
        // The files behind a link to an enclosing folder are listed under that folder.
        if error.loop_ancestor().is_some() || error.depth() > 0 && is_hidden(path) {
            return Ok(());
        }
        if !path.is_symlink() || path.exists() {
            return Err(unreadable(path, error));
        }
        if is_toml(path) {
            let message = "this link leads to no file, so it is left out";
            let warning = Diagnostic::of_file(&path.display().to_string(), message);
            self.warnings.push(warning.with_severity(Severity::Warning));
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

fn is_toml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("toml")
}

/// Reads a text file of bounded size: UTF-8, or UTF-16 with a byte-order mark. The result has no
/// mark, and `\n` for `\r\n`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, Diagnostics> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let (text, is_malformed) = decode_file(path)?;
    // UTF-16 without a mark can be valid UTF-8, with every other byte zero.
    let is_fault = |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
    let Some(at) = text.find(is_fault) else {
        return Ok(normalize(&text));
    };
    let message = "this file's encoding is not UTF-8";
    let help = "it may be Latin-1, or UTF-16 without a byte-order mark: save it again as UTF-8";
    let error = Diagnostic::error(&name, &text, at..at + 1, message);
    Err(error.with_help(help).into())
}

/// A file's text, and whether any of its bytes had to be replaced because they are not text.
fn decode_file(path: &Path) -> Result<(String, bool), Diagnostics> {
    /// UTF-16 takes two bytes for each one of ASCII, and two for its mark.
    const FILE_BYTES_MAX: usize = 2 * PACK_BYTES_MAX + 2;
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(FILE_BYTES_MAX as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(path, &error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if bytes.len() > FILE_BYTES_MAX || text.len() > PACK_BYTES_MAX {
        return Err(too_large(&path.display().to_string()));
    }
    Ok((text.into_owned(), is_malformed))
}

/// Reads a CSV file, or gives `None` if there is none, which the table's `file` then reports. Bytes
/// of another encoding are an error only in a cell that matters, and not in a title or a note.
pub(in crate::content) fn read_table(path: &str) -> Result<Option<String>, Diagnostics> {
    let path = Path::new(path);
    let text = path.is_file().then(|| decode_file(path)).transpose()?;
    Ok(text.map(|(text, _)| normalize(&text)))
}

/// The paths of the CSV files that a TOML file names.
pub(in crate::content) fn table_paths(name: &str, text: &str) -> Vec<String> {
    if !text.contains("table") || !scan::top_level_keys(text).contains("table") {
        return Vec::new();
    }
    let root = tree::parse_file(name, text, &mut Report::default());
    let tables = root.get("table").and_then(|it| it.node.table());
    let files = tables
        .into_iter()
        .flatten()
        .filter_map(|(_, it)| it.node.get("file")?.text());
    let paths = files.map(|file| csv::path_beside(name, file));
    paths.filter(|path| csv::is_table_file(path)).collect()
}

/// Removes what an editor adds unasked, so that it reaches neither columns nor `meta`.
pub(in crate::content) fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Adds up the files of one pack or scenario, to refuse it before it is parsed if it is too large.
#[derive(Debug, Default)]
pub struct SizeCheck {
    bytes: usize,
    parser_bytes: usize,
}

impl SizeCheck {
    /// Fails on the file that takes the total past a limit.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), Diagnostics> {
        self.bytes += text.len();
        if self.bytes > PACK_BYTES_MAX {
            return Err(too_large(name));
        }
        if csv::is_table_file(name) {
            return Ok(());
        }
        self.parser_bytes = self.parser_bytes.saturating_add(scan::parser_bytes(text));
        if self.parser_bytes > PARSER_BYTES_MAX {
            let limit = PARSER_BYTES_MAX >> 20;
            let message =
                format!("this content would take more than {limit} MiB of memory to load");
            let help = "it has too many tables, values or lines; keep bulk data out of the pack";
            return Err(Diagnostic::of_file(name, message).with_help(help).into());
        }
        Ok(())
    }
}

fn unreadable(path: &Path, error: &dyn std::error::Error) -> Diagnostics {
    let message = format!("cannot read it: {error}");
    Diagnostic::of_file(&path.display().to_string(), message).into()
}

fn too_large(name: &str) -> Diagnostics {
    let message = format!("content is limited to {} MiB in all", PACK_BYTES_MAX >> 20);
    Diagnostic::of_file(name, message).into()
}
