//! `foreshock new`: the starter pack, as files to edit.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile};

use crate::failure::Failure;
use crate::output::stdout;
use crate::starter::{self, SCHEMA_FILE};
use crate::style::plural;

const TOMBI_SETTINGS: &str = r#"# For editors that use Tombi. A pack keeps an ability next to its effects and objects.
[lint.rules]
tables-out-of-order = "off"
dotted-keys-out-of-order = "off"
"#;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to. It may exist, but no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let files = starter::files()
        .map(|(name, text)| (args.folder.join(&name), with_schema_comment(&name, text)));
    let schema = (
        args.folder.join(SCHEMA_FILE),
        foreshock::content::schema() + "\n",
    );
    let tombi = (args.folder.join("tombi.toml"), TOMBI_SETTINGS.to_owned());
    let tombi = tombi.0.symlink_metadata().is_err().then_some(tombi);
    let files: Vec<_> = files.chain([schema]).chain(tombi).collect();
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        let taken = taken.display();
        return Err(Failure::Input(format!(
            "`{taken}` already exists, so nothing was written"
        )));
    }
    write_all_or_none(&files)?;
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
fn with_schema_comment(name: &str, text: String) -> String {
    if !name.ends_with(".toml") {
        return text;
    }
    let root = "../".repeat(name.matches('/').count());
    format!("#:schema ./{root}{SCHEMA_FILE}\n\n{text}")
}

/// Writes every file under a temporary name before it gives any its own. After a failure, such as
/// a full disk, nothing is left and the command can be run again.
fn write_all_or_none(files: &[(PathBuf, String)]) -> Result<(), Failure> {
    let failure = |path: &Path, error: io::Error| {
        let path = path.display();
        Failure::Input(format!(
            "cannot write `{path}`, so nothing was written: {error}"
        ))
    };
    // Declared first, so that the drafts are gone by the time that it removes their folders.
    let mut created = Created::default();
    let mut drafts = Vec::new();
    for (path, text) in files {
        let draft = write_draft(path, text, &mut created);
        drafts.push((path, draft.map_err(|error| failure(path, error))?));
    }
    for (path, draft) in drafts {
        (draft.persist_noclobber(path)).map_err(|error| failure(path, error.error))?;
        created.files.push(path.clone());
    }
    created.keep();
    Ok(())
}

fn write_draft(path: &Path, text: &str, created: &mut Created) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let missing = (folder.ancestors()).take_while(|it| it.symlink_metadata().is_err());
    created.folders.extend(missing.map(Path::to_owned));
    fs::create_dir_all(folder)?;
    // Opened as any other file is, since a temporary one would be readable by its owner alone.
    let mut draft = Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    Ok(draft)
}

/// What the command has made so far. Dropping it removes them again.
#[derive(Default)]
struct Created {
    files: Vec<PathBuf>,
    folders: BTreeSet<PathBuf>,
}

impl Created {
    fn keep(mut self) {
        self.files.clear();
        self.folders.clear();
    }
}

impl Drop for Created {
    fn drop(&mut self) {
        for file in &self.files {
            _ = fs::remove_file(file);
        }
        // In reverse order of path, a folder comes after those inside it.
        for folder in self.folders.iter().rev() {
            _ = fs::remove_dir(folder);
        }
    }
}
