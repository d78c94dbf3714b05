//! `foreshock test`: runs scenarios and checks their expectations.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use foreshock::content::{FileKind, Listing, read_text};
use foreshock::limits::SILENCE_SECONDS_MAX;
use foreshock_lab::{Loader, Match, Options, Player, Report, Scenario};

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::overrides::Overrides;
use crate::sim;
use crate::style::{BAD, GOOD, plural};
use crate::verdict::explain;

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
            Ok(run) if run.report.passed() && run.dropped == 0 => {
                passed += 1;
                let checked = plural(run.report.expectations.len() as u64, "expectation");
                writeln!(out, "{GOOD}ok{GOOD:#}      {name} ({checked})")?;
                explain(&mut out, &run.scenario, &run.report)?;
            }
            Ok(run) => {
                failed += 1;
                writeln!(out, "{BAD}FAILED{BAD:#}  {name}")?;
                if run.dropped > 0 {
                    let players = plural(run.dropped, "player");
                    writeln!(
                        out,
                        "  {players} lost the connection, with no outage to cause it"
                    )?;
                }
                explain(&mut out, &run.scenario, &run.report)?;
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
    let Listing {
        mut files,
        warnings,
        ..
    } = Listing::of(path)?;
    for warning in &warnings {
        tell!("{}\n", warning.to_ansi());
    }
    // A file that cannot be read, or is not clearly content, may be a scenario with a mistake. It
    // is kept, so that it is reported.
    files.retain(|file| {
        let kind = read_text(file).map(|text| FileKind::of(&file.to_string_lossy(), &text));
        !matches!(kind, Ok(FileKind::Content | FileKind::Foreign))
    });
    if files.is_empty() {
        let path = path.display();
        return Err(Failure::Input(format!(
            "no scenario under `{path}`: a scenario is a .toml file with a `[match]` table"
        )));
    }
    Ok(files)
}

/// A scenario that has been played to its end.
struct Run {
    scenario: Scenario,
    report: Report,
    /// Players who lost their connection, other than through an outage.
    dropped: u64,
}

fn play(loader: &Loader, file: &Path) -> Result<Run, Failure> {
    let scenario = loader.read(file)?;
    let mut game = Match::new(&scenario, Options::default())?;
    let report = sim::play(&mut game, &mut sim::Observers::default())?;
    let players = game.players().iter();
    let dropped = players.filter(|it| !it.is_connected() && !has_long_outage(it, &scenario));
    Ok(Run {
        dropped: dropped.count() as u64,
        scenario,
        report,
    })
}

/// Whether a player's outages last long enough to explain a timeout. Half of the timeout counts,
/// since loss and lag lengthen the silence.
fn has_long_outage(player: &Player, scenario: &Scenario) -> bool {
    let outages = player.link.settings.outages.iter();
    let lengths = outages.map(|it| it.end.min(scenario.duration).saturating_sub(it.start));
    2 * lengths.sum::<Duration>() >= Duration::from_secs(SILENCE_SECONDS_MAX)
}
