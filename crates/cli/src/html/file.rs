//! Writes a page whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use maud::Markup;
use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Where a page will go.
pub struct PageFile(PathBuf);

impl PageFile {
    /// Fails now, and not after a long run, if the page could not be written. It leaves no file.
    pub fn reserve(path: &Path) -> Result<Self, Failure> {
        let file = Self(path.to_owned());
        // As when the page's name was forgotten before the scenario's.
        if (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            return Err(file.failure("--html takes the page's name, such as report.html"));
        }
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(file.failure("that is a folder"));
        }
        if !file.is_stream() {
            file.draft().map_err(|error| file.failure(reason(&error)))?;
        }
        Ok(file)
    }

    pub fn write(self, page: Markup) -> Result<(), Failure> {
        let written = match self.is_stream() {
            true => fs::write(&self.0, page.0),
            false => self.replace(page.0.as_bytes()),
        };
        written.map_err(|error| self.failure(reason(&error)))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(self.target())?;
        Ok(())
    }

    /// A pipe or device is written to, never replaced.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|it| !it.is_file())
    }

    /// The file itself, if the path is a link.
    fn target(&self) -> PathBuf {
        fs::canonicalize(&self.0).unwrap_or_else(|_| self.0.clone())
    }

    /// A file beside the target, with the target's permissions or else those of any new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let target = self.target();
        let folder = target.parent().unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(old) = fs::metadata(&target) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    fn failure(&self, reason: impl std::fmt::Display) -> Failure {
        Failure::Input(format!(
            "cannot write a page to {}: {reason}",
            self.0.display()
        ))
    }
}

/// The error in words, without the draft's name, which means nothing to the user.
fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    }
}
