//! Measures Foreshock beside bevy_replicon and bevy_gauge, on the same work and on one thread.

mod clock;
mod effects;
mod replication;
mod table;

use std::process::ExitCode;

use table::Table;

const USAGE: &str = "\
usage: foreshock-peers [ROW [SIDE [RUNS]]]

  ROW   all (default), replicate-32, replicate-128 or effects
  SIDE  both (default), foreshock or peer
  RUNS  how many runs to take the best of: 5 by default, more for a profile";

const ROWS: [(&str, Work); 3] = [
    ("replicate-32", Work::Replicate { units: 32 }),
    ("replicate-128", Work::Replicate { units: 128 }),
    ("effects", Work::Effects),
];

#[derive(Clone, Copy)]
enum Work {
    Replicate { units: usize },
    Effects,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Foreshock,
    Peer,
}

/// One library in one configuration, ready to do a row's work.
struct Entrant {
    side: Side,
    name: &'static str,
    /// Sent to a client in a second, where there are clients.
    bytes: Option<f64>,
    /// Does the work afresh, checks the outcome, and gives the mean seconds of a tick.
    run: Box<dyn Fn() -> f64>,
}

struct Options<'a> {
    row: &'a str,
    sides: &'static [Side],
    runs: u32,
}

impl<'a> Options<'a> {
    fn parse(arguments: &'a [String]) -> Option<Self> {
        let argument = |index: usize, default| arguments.get(index).map_or(default, String::as_str);
        let row = argument(0, "all");
        let sides: &[Side] = match argument(1, "both") {
            "both" => &[Side::Foreshock, Side::Peer],
            "foreshock" => &[Side::Foreshock],
            "peer" => &[Side::Peer],
            _ => return None,
        };
        let runs = argument(2, "5").parse().ok()?;
        let known = row == "all" || ROWS.iter().any(|(name, _)| *name == row);
        (known && runs > 0 && arguments.len() <= 3).then_some(Self { row, sides, runs })
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some(options) = Options::parse(&arguments) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    if cfg!(debug_assertions) {
        eprintln!("These times mean nothing without --release.");
    }
    let mut table = Table::default();
    for (row, work) in ROWS {
        if options.row != "all" && options.row != row {
            continue;
        }
        eprintln!("measuring {row}");
        let entrants = options.sides.iter().flat_map(|side| match work {
            Work::Replicate { units } => replication::entrants(*side, units),
            Work::Effects => vec![effects::entrant(*side)],
        });
        let entrants: Vec<Entrant> = entrants.collect();
        // Taking turns gives every entrant the same share of the machine's quiet moments.
        let mut op_seconds = f64::INFINITY;
        let mut tick_seconds = vec![f64::INFINITY; entrants.len()];
        for _ in 0..options.runs {
            op_seconds = op_seconds.min(clock::yardstick());
            for (entrant, best) in entrants.iter().zip(&mut tick_seconds) {
                *best = best.min((entrant.run)());
            }
        }
        table.add(row, &entrants, &tick_seconds, op_seconds);
    }
    print!("{table}");
    ExitCode::SUCCESS
}
