//! `foreshock replay`: verifies a recording, prints its log, explains a hit or tries other rules.

mod changes;
mod log;

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use foreshock::content::Pack;
use foreshock::ledger::HitId;
use foreshock::record::{Difference, EntryKind, ReadError, Reader, Replayer, Tick, VERSION};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::overrides::assignment;
use crate::starter::read_pack;
use crate::style::{BAD, GOOD, HEADING, NOTABLE, plural};
use changes::Totals;
use log::{Filter, Log, Side};

#[derive(clap::Args)]
pub struct Args {
    /// A file from --record
    file: PathBuf,
    /// Print the combat log as it was recorded; with --pack or --set, the lines that change
    #[arg(long)]
    log: bool,
    /// Print JSON: one object, or with --log one a line
    #[arg(long)]
    json: bool,
    /// Break down one number, named by its id in the log
    #[arg(long, value_name = "HIT", value_parser = hit_id, conflicts_with_all = ["log", "json"])]
    explain: Option<HitId>,
    /// Replay the same inputs under this pack, or this scenario's content, and show what changes
    #[arg(long, value_name = "DIR")]
    pack: Option<PathBuf>,
    /// Likewise with one value changed: ability.fireball.cooldown=1s
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    filter: Filter,
}

fn hit_id(text: &str) -> Result<HitId, &'static str> {
    let id = u64::from_str_radix(text.trim().trim_start_matches('#'), 16);
    id.map(HitId)
        .map_err(|_| "expected an id from --log, such as 5c1f09a3b7e2")
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let changes = args.changes()?;
    let file = File::open(&args.file).map_err(|error| args.failure(error.into()))?;
    // A log on a terminal is its own sign of progress, and a bar would write over it.
    let bar = match file.metadata() {
        Ok(metadata) if !args.log => ProgressBar::new(metadata.len()),
        _ => ProgressBar::hidden(),
    };
    let reader = Reader::new(bar.wrap_read(file)).map_err(|error| args.failure(error))?;
    let mut out = BufWriter::new(stdout());
    let result = match changes {
        None if args.log => print_log(args, reader, &mut out),
        _ => replay(args, reader, changes, &mut out),
    };
    bar.finish_and_clear();
    out.flush()?;
    result
}

impl Args {
    fn changes(&self) -> Result<Option<Pack>, Failure> {
        let mut pack = self.pack.as_deref().map_or(Ok(Pack::new()), read_pack)?;
        for (key, value) in &self.set {
            pack.set(key, value);
        }
        Ok((self.pack.is_some() || !self.set.is_empty()).then_some(pack))
    }

    fn failure(&self, error: ReadError) -> Failure {
        match error {
            ReadError::Content(problems) if self.pack.is_some() || !self.set.is_empty() => {
                Failure::Content(problems)
            }
            ReadError::Content(problems) => Failure::Input(format!(
                "{}: this release cannot compile the recorded content, but --log shows the match:\n{problems}",
                self.file.display()
            )),
            error => Failure::Input(format!("{}: {error}", self.file.display())),
        }
    }

    fn warn_if_cut(&self, reader: &Reader<impl Read>, last_seconds: Option<f64>) {
        if reader.is_cut() {
            let place = last_seconds.map_or("before its first tick".into(), |it| {
                format!("after {it:.3} s")
            });
            warn(&format!(
                "{} is cut short {place}: its recorder was stopped or is still running, or its disk was full",
                self.file.display()
            ));
        }
    }
}

fn warn(message: &str) {
    tell!("{NOTABLE}warning{NOTABLE:#}: {message}");
}

fn print_log(
    args: &Args,
    mut reader: Reader<impl Read>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (mut log, mut last_seconds) = (Log::new(&args.filter, args.json), None);
    while let Some(tick) = reader.next_tick().map_err(|error| args.failure(error))? {
        last_seconds = Some(tick.seconds);
        for entry in &tick.log {
            log.write(out, tick, entry, None)?;
        }
    }
    out.flush()?;
    args.warn_if_cut(&reader, last_seconds);
    log.unmatched().for_each(|message| warn(&message));
    Ok(())
}

fn replay(
    args: &Args,
    reader: Reader<impl Read>,
    changes: Option<Pack>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let changed = changes.is_some();
    let replayer = match changes {
        Some(changes) => Replayer::with_changes(reader, changes),
        None => Replayer::new(reader),
    };
    let mut replayer = replayer.map_err(|error| args.failure(error))?;
    match args.explain {
        Some(hit) => explain(args, &mut replayer, hit, changed, out),
        None if changed => compare(args, &mut replayer, out),
        None => verify(args, &mut replayer, out),
    }
}

#[derive(Default)]
struct Summary {
    seconds: f64,
    hits: u64,
    deaths: u64,
}

impl Summary {
    fn add(&mut self, tick: &Tick) {
        self.seconds += 1.0 / f64::from(tick.rate);
        for entry in tick.events() {
            self.hits += u64::from(entry.hit.is_some());
            self.deaths += u64::from(entry.kind == EntryKind::Death);
        }
    }
}

fn verify(
    args: &Args,
    replayer: &mut Replayer<impl Read>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let mut summary = Summary::default();
    while replayer
        .step(&mut ())
        .map_err(|error| args.failure(error))?
    {
        summary.add(replayer.recorded());
    }
    args.warn_if_cut(replayer.reader(), Some(replayer.recorded().seconds));
    if args.json {
        let mut report = report(replayer);
        (report["hits"], report["deaths"]) = (summary.hits.into(), summary.deaths.into());
        writeln!(out, "{report:#}")?;
    } else {
        let (hits, deaths) = (plural(summary.hits, "hit"), plural(summary.deaths, "death"));
        let ticks = plural(replayer.position(), "tick");
        writeln!(
            out,
            "Replayed {ticks} ({:.1} s), with {hits} and {deaths}.",
            summary.seconds
        )?;
        match replayer.difference() {
            None => write_match(out, replayer.reader())?,
            Some(difference) => write_difference(out, difference, replayer.reader())?,
        }
    }
    replayer
        .difference()
        .is_none()
        .then_some(())
        .ok_or(Failure::Check)
}

/// `None` for a recording of this release.
fn other_release(reader: &Reader<impl Read>) -> Option<String> {
    (!reader.is_from_this_release()).then(|| {
        format!(
            "Foreshock {} recorded it in format {}, and this is {} with format {VERSION}.",
            reader.release(),
            reader.version(),
            env!("CARGO_PKG_VERSION"),
        )
    })
}

fn write_match(out: &mut impl Write, reader: &Reader<impl Read>) -> io::Result<()> {
    writeln!(
        out,
        "{GOOD}Every hash and every line of the log matches.{GOOD:#}"
    )?;
    if let Some(releases) = other_release(reader) {
        writeln!(
            out,
            "{releases}\nSo the hashes are those of poses, resources, effects and objects. Cooldowns, casts under way, \
             delays and the ids of hits were not compared."
        )?;
    }
    Ok(())
}

fn write_difference(
    out: &mut impl Write,
    difference: &Difference,
    reader: &Reader<impl Read>,
) -> io::Result<()> {
    writeln!(out, "{BAD}The replay does not match{BAD:#}: {difference}")?;
    if let Some(releases) = other_release(reader) {
        writeln!(
            out,
            "{releases}\nA rule may have been fixed since: see the changelog. From that tick on, --explain, --pack, --set \
             and `play`\nshow what this release makes of the same inputs. Only the release that recorded it can re-simulate it."
        )?;
    }
    writeln!(
        out,
        "A game that has hooks must replay through the library, with the same hooks."
    )?;
    writeln!(out, "--log shows the match as it was played.")
}

fn report(replayer: &Replayer<impl Read>) -> Value {
    let difference = replayer.difference().map(|it| {
        json!({ "scene": it.scene, "tick": it.tick, "seconds": it.seconds, "findings": it.findings })
    });
    json!({
        "ticks": replayer.position(),
        "cut": replayer.reader().is_cut(),
        "release": replayer.reader().release(),
        "this_release": replayer.reader().is_from_this_release(),
        "difference": difference,
    })
}

fn compare(
    args: &Args,
    replayer: &mut Replayer<impl Read>,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let (mut totals, mut log) = (Totals::default(), Log::new(&args.filter, args.json));
    while replayer
        .step(&mut ())
        .map_err(|error| args.failure(error))?
    {
        let (tick, replayed) = (replayer.recorded(), replayer.events());
        if args.log {
            log.write_changes(out, tick, replayed)?;
        } else {
            totals.add(Side::Recorded, tick.events());
            totals.add(Side::Replayed, replayed);
        }
    }
    args.warn_if_cut(replayer.reader(), Some(replayer.recorded().seconds));
    match replayer.difference() {
        _ if args.log => log.unmatched().for_each(|message| warn(&message)),
        _ if args.json => {
            let mut report = report(replayer);
            report["totals"] = totals.to_json();
            writeln!(out, "{report:#}")?;
        }
        None => writeln!(out, "Nothing changes: the same inputs give the same log.")?,
        Some(difference) => {
            writeln!(
                out,
                "{HEADING}Under the changed rules{HEADING:#}: {difference}"
            )?;
            totals.write(out)?;
        }
    }
    if let Some(difference) = replayer
        .difference()
        .and_then(|_| own_difference(&args.file))
    {
        warn(&format!(
            "not all of this comes from the change: under its own rules too, the replay has a {difference}"
        ));
    }
    Ok(())
}

/// How the replay differs under the recorded rules. A pipe cannot be read twice, so it is not
/// checked.
fn own_difference(path: &Path) -> Option<Difference> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let mut replayer = Replayer::new(Reader::new(file).ok()?).ok()?;
    while replayer.difference().is_none() && replayer.step(&mut ()).ok()? {}
    replayer.difference().cloned()
}

fn explain(
    args: &Args,
    replayer: &mut Replayer<impl Read>,
    hit: HitId,
    changed: bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let explanation = replayer
        .explain(hit, &mut ())
        .map_err(|error| args.failure(error))?;
    if let Some(explanation) = &explanation {
        writeln!(
            out,
            "{HEADING}{}{HEADING:#}\n\n{explanation}",
            explanation.entry
        )?;
    }
    if let Some(difference) = replayer.difference().filter(|_| !changed) {
        write_difference(out, difference, replayer.reader())?;
        return Err(Failure::Check);
    }
    args.warn_if_cut(replayer.reader(), Some(replayer.recorded().seconds));
    let missing = || {
        format!(
            "no hit of this replay has the id {:012x}; --log lists them",
            hit.0
        )
    };
    explanation
        .map(drop)
        .ok_or_else(|| Failure::Input(missing()))
}
