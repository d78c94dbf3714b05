//! Prints Foreshock's costs. `docs/performance.md` explains the rows.

mod chart;
mod matches;
mod packet_replay;
mod parts;
mod table;
mod yardstick;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use table::Table;

/// Measures the rows under one name, best of the given number of runs.
type Group = fn(&Table, u32) -> Result<()>;

const GROUPS: [(&str, Group); 6] = [
    ("parts", parts::measure),
    ("field", matches::field),
    ("brawl-128", matches::brawl_128),
    ("battle-1000", matches::battle_1000),
    ("brawl-32", matches::brawl_32),
    ("budget", matches::budget),
];

/// Measures Foreshock's costs in time, memory and bandwidth.
#[derive(Parser)]
struct Args {
    /// Only these groups of rows
    #[arg(value_parser = GROUPS.map(|group| group.0))]
    only: Vec<String>,
    /// How many runs each figure is the best of
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Draw the cost of a server tick against the number of players, in place of the table
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(!cfg!(debug_assertions), "measure a `--release` build");
    if let Some(path) = &args.chart {
        return chart::draw(path, args.runs);
    }
    let table = Table::begin();
    for (name, measure) in GROUPS {
        if args.only.is_empty() || args.only.iter().any(|it| it == name) {
            measure(&table, args.runs)?;
        }
    }
    Ok(())
}
