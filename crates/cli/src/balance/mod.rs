//! `foreshock balance`: plays many seeds with no network, and compares variants.

mod csv;
mod format;
mod page;
mod summary;
mod table;
mod variants;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foreshock_lab::balance::Balance;
use foreshock_lab::{Scenario, Timeline};

use crate::failure::Failure;
use crate::html::PageFile;
use crate::output::{stdout, tell};
use crate::progress::Progress;
use crate::style::{NOTABLE, plural};
use variants::Variants;

/// Enough to pin a win rate to a hundredth of a point.
const RUNS_MAX: u64 = 100_000_000;
/// More than any machine has cores. Each thread holds a world and a batch of results.
const THREADS_MAX: i64 = 1_024;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario file [default: the built-in duel]
    scenario: Option<PathBuf>,
    /// Matches to play, of each variant
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1_000,
        allow_negative_numbers = true
    )]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=RUNS_MAX))]
    runs: u64,
    /// Threads to play on [default: RAYON_NUM_THREADS, or one for each core]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=THREADS_MAX))]
    threads: Option<u16>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Print the results as CSV, one figure a row
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write a page with the distributions and the comparison
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    variants: Variants,
}

#[derive(serde::Serialize)]
struct Json<'a> {
    scenario: &'a str,
    #[serde(flatten)]
    balance: &'a Balance,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let variants = args.variants.load(args.scenario.as_deref())?;
    let page = args.html.as_deref().map(PageFile::reserve).transpose()?;
    let balance = play(args, &variants)?;
    let scenario = variants[0].1.name.as_str();
    for variant in &balance.variants {
        if let Some(overrun) = &variant.overrun {
            tell!("{NOTABLE}warning{NOTABLE:#}: {}: {overrun}", variant.name);
        }
        for (limit, outcome) in &variant.limits {
            let name = &variant.name;
            tell!("{NOTABLE}warning{NOTABLE:#}: {name}: limit `{limit}`: {outcome}");
        }
    }
    // A page that cannot be written must not cost the results, nor a closed pipe the page.
    let written = page.map_or(Ok(()), |file| file.write(page::render(scenario, &balance)));
    let mut out = io::BufWriter::new(stdout());
    if args.json {
        let balance = &balance;
        let json = Json { scenario, balance };
        serde_json::to_writer_pretty(&mut out, &json).map_err(io::Error::from)?;
        writeln!(out)?;
    } else if args.csv {
        out.write_all(&csv::render(&balance)?)?;
    } else {
        summary::write(&mut out, scenario, &balance)?;
    }
    out.flush()?;
    written
}

fn play(args: &Args, variants: &[(String, Scenario)]) -> Result<Balance, Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let pool = (pool.build()).map_err(|e| Failure::Input(format!("cannot start threads: {e}")))?;
    let ticks = |it: &Scenario| Timeline::new(it.settings.tick_rate, 1, it.duration).end;
    let total = args.runs * variants.iter().map(|it| ticks(&it.1)).sum::<u64>();
    let label = plural(args.runs * variants.len() as u64, "run");
    let shared = Mutex::new((Progress::new(&label, total), 0));
    let played = |ticks| {
        let (progress, done) = &mut *shared.lock().unwrap_or_else(PoisonError::into_inner);
        *done += ticks;
        progress.set(*done);
    };
    Ok(pool.install(|| Balance::run(variants, args.runs, &played))?)
}
