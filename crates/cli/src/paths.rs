//! Tells whether two paths name one file.

use std::path::{Path, PathBuf};

/// The path with every link followed, also if only its folder exists so far.
pub fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let by_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(by_folder).unwrap_or(path)
}
