//! Prints Foreshock's costs. `docs/performance.md` explains the rows.

mod chart;
mod matches;
mod packet_replay;
mod parts;
mod staleness;
mod table;
mod yardstick;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use foreshock_lab::Loader;

use packet_replay::PacketReplay;
use table::Table;

/// The networked matches, each with the numbers of threads that its server is timed on.
const SERVERS: [(&str, &[usize]); 5] = [
    ("brawl-32", &[1]),
    ("brawl-128", &[1]),
    ("battle-1000", &[1, 2]),
    ("crowd-1158", &[1, 2]),
    ("battle-6557", &[1, 2]),
];

/// Measures the rows under one name, best of the given number of runs.
type Group = fn(&Table, u32) -> Result<()>;

const GROUPS: [(&str, Group); 3] = [
    ("parts", parts::measure),
    ("field", matches::field),
    ("client", matches::client),
];

fn names() -> Vec<&'static str> {
    [&GROUPS.map(|it| it.0)[..], &SERVERS.map(|it| it.0)].concat()
}

/// Measures Foreshock's costs in time, memory and bandwidth.
#[derive(Parser)]
struct Args {
    /// Only these groups of rows
    #[arg(value_parser = names())]
    only: Vec<String>,
    /// How many runs each figure is the best of
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Draw the cost of a server tick against the number of players too
    #[arg(long, value_name = "SVG", conflicts_with = "only")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(!cfg!(debug_assertions), "measure a `--release` build");
    let is_wanted = |name: &str| args.only.is_empty() || args.only.iter().any(|it| it == name);
    // Playing the clients takes most of the time, and only what follows needs a quiet machine.
    let mut replays = Vec::new();
    for (name, thread_counts) in SERVERS.into_iter().filter(|it| is_wanted(it.0)) {
        eprintln!("Playing {name}");
        let replay = PacketReplay::record(matches::scenario(name, Loader::new())?)?;
        replays.push((name, replay, thread_counts));
    }
    let table = Table::begin();
    for (_, measure) in GROUPS.into_iter().filter(|it| is_wanted(it.0)) {
        measure(&table, args.runs)?;
    }
    let mut medians = chart::Medians::new();
    for (name, replay, thread_counts) in &replays {
        medians.insert(
            name,
            matches::server(&table, args.runs, (name, replay), thread_counts)?,
        );
    }
    (args.chart).map_or(Ok(()), |path| chart::draw(&path, &medians, args.runs))
}
