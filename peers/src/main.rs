//! Measures Foreshock beside bevy_replicon and lightyear, on the same work and on one thread.

mod check;
mod clock;
mod link;
mod plan;
mod rig;
mod sides;
mod table;

use std::process::ExitCode;
use std::sync::Arc;

use link::Network;
use plan::{Plan, Work};
use rig::Times;
use sides::{Entrant, Side};
use table::Table;

const USAGE: &str = "\
usage: foreshock-peers [ROW [SIDE [RUNS]]]

  ROW   all (default), perfect-32, replicate-32, replicate-128, fight-32 or fight-128
  SIDE  both (default), foreshock or peer
  RUNS  how many runs to take the best of: by default 8 with 32 players, and 3 with 128";

/// Each row's name, work, network and number of players.
const ROWS: [(&str, Work, Network, usize); 5] = [
    ("perfect-32", Work::Replicate, Network::Perfect, 32),
    ("replicate-32", Work::Replicate, Network::Mixed, 32),
    ("replicate-128", Work::Replicate, Network::Mixed, 128),
    ("fight-32", Work::Fight, Network::Mixed, 32),
    ("fight-128", Work::Fight, Network::Mixed, 128),
];

struct Options<'a> {
    row: &'a str,
    sides: &'static [Side],
    runs: Option<u32>,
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
        let runs = arguments.get(2).map(|it| it.parse()).transpose().ok()?;
        let known = row == "all" || ROWS.iter().any(|(name, ..)| *name == row);
        (known && runs != Some(0) && arguments.len() <= 3).then_some(Self { row, sides, runs })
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
    for (row, work, network, players) in ROWS {
        if options.row != "all" && options.row != row {
            continue;
        }
        eprintln!("measuring {row}");
        let plan = Arc::new(Plan::new(work, players));
        let play = |side: &Side| sides::entrants(*side, &plan, network);
        let entrants: Vec<Entrant> = options.sides.iter().flat_map(play).collect();
        let scores: Vec<_> = entrants
            .iter()
            .filter_map(|it| it.played.outcome.score)
            .collect();
        scores.iter().for_each(|it| check::alike(it, &scores[0]));
        let runs = options.runs.unwrap_or(if players > 32 { 3 } else { 8 });
        let (times, op_seconds) = best_times(&entrants, runs);
        table.add(row, &entrants, &times, op_seconds);
    }
    print!("{table}");
    ExitCode::SUCCESS
}

/// Each entrant's least times, and the least seconds of a reference op.
fn best_times(entrants: &[Entrant], runs: u32) -> (Vec<Times>, f64) {
    // Taking turns gives every entrant the same share of the machine's quiet moments.
    let run = || entrants.iter().map(|it| (it.played.time)());
    let (mut best, mut op_seconds) = (Vec::from_iter(run()), clock::yardstick());
    for _ in 1..runs {
        for (best, times) in best.iter_mut().zip(run()) {
            best.server = best.server.min(times.server);
            best.client = best.client.zip(times.client).map(|(a, b)| a.min(b));
        }
        op_seconds = op_seconds.min(clock::yardstick());
    }
    (best, op_seconds)
}
