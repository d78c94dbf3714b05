//! `foreshock test`: runs scenarios and checks their expectations.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foreshock::content::{Severity, read_text};
use foreshock_lab::{Loader, Match, Options, Report, Scenario, is_scenario};
use walkdir::WalkDir;

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::overrides::Overrides;
use crate::sim;
use crate::style::{BAD, GOOD, NOTABLE, plural};

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let mut files = Vec::new();
    for path in &args.paths {
        files.extend(scenarios(path)?);
    }
    let (loader, mut out) = (args.overrides.loader(), stdout());
    let (mut passed, mut failed, mut broken) = (0, 0, 0);
    let mut last_problem = String::new();
    for file in &files {
        let name = file.display().to_string();
        match play(&loader, file) {
            Ok((scenario, report)) if report.passed() => {
                passed += 1;
                let checked = plural(report.expectations.len() as u64, "expectation");
                writeln!(out, "{GOOD}ok{GOOD:#}      {name} ({checked})")?;
                explain(&mut out, &scenario, &report)?;
            }
            Ok((scenario, report)) => {
                failed += 1;
                writeln!(out, "{BAD}FAILED{BAD:#}  {name}")?;
                explain(&mut out, &scenario, &report)?;
            }
            Err(failure) => {
                broken += 1;
                writeln!(out, "{BAD}BROKEN{BAD:#}  {name}")?;
                // A broken pack or flag breaks every scenario alike, and once is enough.
                let problem = failure.to_string();
                if problem != last_problem {
                    failure.report();
                    tell!("");
                }
                last_problem = problem;
            }
        }
    }
    writeln!(out, "\n{passed} passed, {failed} failed")?;
    match (broken, failed) {
        (0, 0) => Ok(()),
        (0, _) => Err(Failure::Check),
        _ => Err(Failure::Input(format!(
            "{} did not load",
            plural(broken, "scenario")
        ))),
    }
}

/// A file stands for itself, and a folder for the scenarios anywhere under it, in order of name.
fn scenarios(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut files = Vec::new();
    for entry in walk.filter_entry(shown) {
        let entry = entry.map_err(|error| Failure::Input(error.to_string()))?;
        let toml = (entry.path().extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        // A file that cannot be read may be a scenario, so it is kept and reported.
        if toml
            && entry.file_type().is_file()
            && read_text(entry.path()).map_or(true, |text| is_scenario(&text))
        {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        let path = path.display();
        return Err(Failure::Input(format!(
            "no scenario under `{path}`: a scenario is a .toml file with a `[match]` table"
        )));
    }
    Ok(files)
}

fn play(loader: &Loader, file: &Path) -> Result<(Scenario, Report), Failure> {
    let scenario = loader.read(file)?;
    let mut game = Match::new(&scenario, Options::default())?;
    let report = sim::play(&mut game, &mut sim::Audience::default())?;
    Ok((scenario, report))
}

/// Lists what went wrong in a match, and what deserves a warning.
pub fn explain(out: &mut impl Write, scenario: &Scenario, report: &Report) -> io::Result<()> {
    let name = &scenario.name;
    for verdict in report.expectations.iter().filter(|verdict| !verdict.passed) {
        writeln!(out, "  {name}:{}: {verdict}", verdict.line)?;
    }
    if report.expectations.iter().any(|verdict| !verdict.passed) {
        for press in report.vain_presses.iter().take(10) {
            writeln!(out, "  {NOTABLE}note{NOTABLE:#}: {press}")?;
        }
        let remarks = scenario.pack.check();
        let warnings = remarks
            .iter()
            .filter(|it| it.severity() == Severity::Warning);
        if let count @ 1.. = warnings.count() {
            let warnings = plural(count as u64, "warning");
            writeln!(
                out,
                "  {NOTABLE}note{NOTABLE:#}: `foreshock check` has {warnings} for it"
            )?;
        }
    }
    for violation in report.violations.iter().take(10) {
        writeln!(out, "  {BAD}invariant broken{BAD:#} for {violation}")?;
    }
    for warning in crate::warnings::limits(report) {
        writeln!(out, "  {NOTABLE}warning{NOTABLE:#}: {warning}")?;
    }
    for disconnect in report.disconnects.iter().take(10) {
        writeln!(out, "  {NOTABLE}warning{NOTABLE:#}: dropped {disconnect}")?;
    }
    Ok(())
}
