//! `foreshock check`: every problem in a pack or scenario, without running it.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use foreshock::content::{Diagnostic, Diagnostics, FileKind, Listing, Pack, Severity, read_text};
use foreshock_lab::Loader;

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::paths::resolve;
use crate::starter;
use crate::style::{BAD, GOOD, plural};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario, one file of content, or a folder with a pack and its scenarios
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Leave out the notes on what is not predicted
    #[arg(short, long)]
    quiet: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut failed = false;
    for path in &args.paths {
        let found = diagnose(path);
        let shown = found
            .iter()
            .filter(|found| !args.quiet || found.severity() != Severity::Note);
        for diagnostic in shown {
            tell!("{}\n", diagnostic.to_ansi());
        }
        writeln!(stdout(), "{}: {}", path.display(), summary(&found))?;
        if may_need_its_folder(path, &found) {
            tell!("This file was checked alone. If it is part of a pack, check the pack's folder.");
        }
        failed |= found.has_errors();
    }
    if failed {
        Err(Failure::Reported)
    } else {
        Ok(())
    }
}

fn diagnose(path: &Path) -> Diagnostics {
    let loader = Loader::new().with_starter(starter::pack());
    let check_scenario = |path| loader.read(path).map_or_else(|it| it, |it| it.check());
    let check_pack = || Pack::read(path).map_or_else(|it| it, |it| it.check());
    if !path.is_dir() {
        return match kind_of(path) {
            Some(FileKind::Scenario) => check_scenario(path),
            _ => check_pack(),
        };
    }
    let listing = match Listing::of(path) {
        Ok(listing) => listing,
        Err(problems) => return problems,
    };
    let mut scenarios = Vec::new();
    let mut has_content = false;
    for file in &listing.files {
        match kind_of(file) {
            Some(FileKind::Scenario) => scenarios.push(file),
            Some(FileKind::Foreign) => {}
            Some(FileKind::Content | FileKind::Unclear) | None => has_content = true,
        }
    }
    let mut found = Vec::from_iter(match has_content || scenarios.is_empty() {
        true => check_pack(),
        false => listing.warnings.clone(),
    });
    // Each scenario repeats what is said of its pack, under another path.
    let mut seen: BTreeSet<_> = found.iter().map(identity).collect();
    for scenario in scenarios {
        let own = check_scenario(scenario).into_iter();
        found.extend(own.filter(|it| seen.insert(identity(it))));
    }
    found.sort_by_key(Diagnostic::severity);
    found.into_iter().collect()
}

fn identity(found: &Diagnostic) -> (PathBuf, Option<usize>, Option<usize>, String) {
    let file = resolve(Path::new(found.file()));
    (file, found.line(), found.column(), found.message().into())
}

/// `None` if it is not a file that can be read.
fn kind_of(path: &Path) -> Option<FileKind> {
    let text = path.is_file().then(|| read_text(path).ok())??;
    Some(FileKind::of(&path.to_string_lossy(), &text))
}

/// Whether a file of content names something unknown, which a file beside it could define.
fn may_need_its_folder(path: &Path, found: &Diagnostics) -> bool {
    let is_content = |path: &Path| {
        (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            && kind_of(path) == Some(FileKind::Content)
    };
    let beside = fs::read_dir(path.with_file_name(".")).into_iter().flatten();
    let mut others = (beside.flatten()).filter(|it| Some(&*it.file_name()) != path.file_name());
    found.iter().any(|it| {
        it.help()
            .is_some_and(|help| help.contains("define it with"))
    }) && is_content(path)
        && others.any(|other| is_content(&other.path()))
}

fn summary(found: &Diagnostics) -> String {
    let mut parts = Vec::new();
    for (severity, noun) in [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Note, "note"),
    ] {
        let count = found
            .iter()
            .filter(|found| found.severity() == severity)
            .count();
        if count > 0 {
            parts.push(plural(count as u64, noun));
        }
    }
    let verdict = if found.has_errors() {
        format!("{BAD}does not load{BAD:#}")
    } else {
        format!("{GOOD}ok{GOOD:#}")
    };
    if parts.is_empty() {
        verdict
    } else {
        format!("{verdict} ({})", parts.join(", "))
    }
}
