//! Writes a page whole or not at all, and over nothing but an earlier page.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use maud::Markup;
use tempfile::NamedTempFile;

use crate::failure::Failure;
use crate::paths::resolve;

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
            file.check_replaceable()?;
            file.draft().map_err(|error| file.failure(reason(&error)))?;
        }
        Ok(file)
    }

    pub fn write(self, page: Markup) -> Result<(), Failure> {
        let written = if self.is_stream() {
            fs::write(&self.0, page.0)
        } else {
            // Another file may have taken the name during the run.
            self.check_replaceable()?;
            self.replace(page.0.as_bytes())
        };
        written.map_err(|error| self.failure(reason(&error)))
    }

    /// Whether `path` is where the page will go, however either was spelt.
    pub fn is_at(&self, path: &Path) -> bool {
        resolve(path) == resolve(&self.0)
    }

    fn check_replaceable(&self) -> Result<(), Failure> {
        /// Enough to hold a page's title, which has the path of its scenario.
        const HEAD_BYTES: u64 = 32 << 10;
        let mut head = Vec::new();
        match fs::File::open(&self.0).and_then(|it| it.take(HEAD_BYTES).read_to_end(&mut head)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            Err(error) => Err(self.failure(reason(&error))),
            Ok(_) if head.is_empty() || is_our_page(&String::from_utf8_lossy(&head)) => Ok(()),
            Ok(_) => {
                Err(self
                    .failure("it exists and is not a page from --html, so it was left as it is"))
            }
        }
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(resolve(&self.0))?;
        Ok(())
    }

    /// A pipe or device is written to, never replaced.
    fn is_stream(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|it| !it.is_file())
    }

    /// A file beside the target, with the target's permissions or else those of any new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let target = resolve(&self.0);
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

fn is_our_page(head: &str) -> bool {
    let title = head.split_once("</title>").map_or("", |(before, _)| before);
    head.starts_with("<!DOCTYPE html>") && title.contains(" · foreshock ")
}

/// The error in words, without the draft's name, which means nothing to the user.
fn reason(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    }
}
