//! `foreshock new`: the starter pack, as files to edit.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::Builder;

use crate::failure::Failure;
use crate::output::stdout;
use crate::starter;
use crate::style::plural;

const SCHEMA: &str = "foreshock.schema.json";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to. It may exist, but no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let files = starter::files().map(|(name, text)| (args.folder.join(&name), wired(&name, text)));
    let schema = (
        args.folder.join(SCHEMA),
        foreshock::content::schema() + "\n",
    );
    let files: Vec<_> = files.chain([schema]).collect();
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        let taken = taken.display();
        return Err(Failure::Input(format!(
            "`{taken}` already exists, so nothing was written"
        )));
    }
    for (path, text) in &files {
        let failed = |error| Failure::Input(format!("cannot write `{}`: {error}", path.display()));
        create(path, text).map_err(failed)?;
    }
    let (count, folder) = (plural(files.len() as u64, "file"), args.folder.display());
    let next = "  foreshock play .           opens the arena, which follows your edits
  foreshock check .          finds mistakes
  foreshock test tests       runs a scenario for each ability
  foreshock sim brawl.toml   plays a match over a simulated network";
    Ok(writeln!(
        stdout(),
        "Wrote {count} to {folder}. In that folder:\n{next}"
    )?)
}

/// Starts a file with the comment by which TOML editors find its schema.
fn wired(name: &str, text: String) -> String {
    if !name.ends_with(".toml") {
        return text;
    }
    let root = "../".repeat(name.matches('/').count());
    format!("#:schema ./{root}{SCHEMA}\n\n{text}")
}

/// Writes the whole file or none of it, and fails rather than replace one.
fn create(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Opened as any other file is, since a temporary one would be readable by its owner alone.
    let mut file = Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist_noclobber(path)?;
    Ok(())
}
