//! Chooses the file for a server's recording.
//!
//! A hosted match cannot be played again, so its recording is never replaced. A supervisor restarts
//! a server with the same flags, so an earlier recording must not stop it either.

use std::fs::File;
use std::path::{Path, PathBuf};

use foreshock::record::{ReadError, Reader};

use crate::failure::Failure;

/// `wanted` if it is free. If a recording is there, the first free of `match.2.rec`, `match.3.rec`
/// and so on. Any other file there is an error, since the flag then probably names the wrong one.
pub fn free_path(wanted: &Path) -> Result<PathBuf, Failure> {
    if !(wanted.metadata()).is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(wanted.to_owned());
    }
    let refuse = |why: &dyn std::fmt::Display| {
        Failure::Input(format!("cannot record to {}: {why}", wanted.display()))
    };
    let file = File::open(wanted).map_err(|error| refuse(&error))?;
    if matches!(Reader::new(file), Err(ReadError::NotARecording)) {
        return Err(refuse(&"it exists already, and is not a recording"));
    }
    let mut paths = (2..).map(|number| numbered(wanted, number));
    let free = paths.find(|path| path.symlink_metadata().is_err());
    Ok(free.expect("a folder holds only so many files"))
}

fn numbered(path: &Path, number: u64) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{number}"));
    if let Some(extension) = path.extension() {
        name.push(".");
        name.push(extension);
    }
    path.with_file_name(name)
}
