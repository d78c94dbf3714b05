//! `foreshock check`: every problem in a pack or scenario, without running it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use foreshock::content::{Diagnostics, Pack, Severity, read_text};
use foreshock_lab::{Loader, is_scenario};

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::starter;
use crate::style::{BAD, GOOD, plural};

#[derive(clap::Args)]
pub struct Args {
    /// A pack (a folder or one file) or a scenario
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
    let text = path.is_file().then(|| read_text(path).ok()).flatten();
    let pack = match text.filter(|text| is_scenario(text)) {
        Some(text) => {
            let scenario = Loader::new()
                .with_starter(starter::pack())
                .parse(path, &text);
            scenario.map(|scenario| scenario.pack)
        }
        None => Pack::read(path),
    };
    pack.map_or_else(|errors| errors, |pack| pack.check())
}

/// Whether a file of content names something unknown, which a file beside it could define.
fn may_need_its_folder(path: &Path, found: &Diagnostics) -> bool {
    let is_content = |path: &Path| {
        (path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            && path.is_file()
            && read_text(path).is_ok_and(|text| !is_scenario(&text))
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
