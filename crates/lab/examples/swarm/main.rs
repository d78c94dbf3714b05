//! The swarm test. Each seed draws a pack, links, outages, joins and leaves, plays the match, and
//! checks every invariant. Every fifth seed uses only rules that a client can predict, so any wrong
//! number fails it. Each seed also plays an [`offline`] match, one of [`twins`] and one at two
//! [`pings`], which test the [`rules`] themselves, and is [`resumed`] from a save.
//! `cargo test` runs a few seeds; this runs any number, on all cores:
//!
//! ```sh
//! cargo run --release -p foreshock-lab --example swarm -- --count 10000
//! ```

mod dice;
mod formula;
mod offline;
mod pack;
mod pings;
mod plan;
mod probes;
mod resumed;
mod rules;
mod steps;
mod stopwatch;
mod trial;
mod twins;

use std::process::ExitCode;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use clap::Parser;
use foreshock_lab::{Numbers, Report};
use rayon::prelude::*;
use rules::Verdicts;
use stopwatch::Stopwatch;

/// Plays random matches and checks every invariant
#[derive(Parser)]
struct Args {
    /// The first seed
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// How many seeds
    #[arg(long, default_value_t = 1_000)]
    count: u64,
    /// Print each scenario and everything that happens in it
    #[arg(long)]
    verbose: bool,
}

/// Seeds between two lines of progress.
const BATCH: u64 = 500;

/// A seed that takes longer is taken to hang. One that runs into the engine's limits takes seconds.
const SEED_TIME_MAX: Duration = Duration::from_secs(120);

/// Runs a trial. A tick that never ends cannot be stopped, so that ends the process.
fn watched(seed: u64, verbose: bool) -> Result<(Report, Verdicts), String> {
    let (done, waiting) = channel::<()>();
    let (mut stopwatch, mut spent) = (Stopwatch::start(), Duration::ZERO);
    thread::spawn(move || {
        while waiting.recv_timeout(SEED_TIME_MAX / 10) == Err(RecvTimeoutError::Timeout) {
            spent += stopwatch.lap();
            if spent > SEED_TIME_MAX && !verbose {
                println!("{}", trial::failure(seed, "it hangs"));
                std::process::exit(1);
            }
        }
    });
    let result = trial::trial(seed, verbose);
    drop(done);
    result
}

fn main() -> ExitCode {
    let (args, started) = (Args::parse(), Instant::now());
    let end = args.from.saturating_add(args.count);
    let (mut numbers, mut failures) = (Numbers::default(), 0);
    let mut verdicts = Verdicts::default();
    for first in (args.from..end).step_by(BATCH as usize) {
        let batch = first..first.saturating_add(BATCH).min(end);
        let results: Vec<_> = (batch.clone().into_par_iter())
            .map(|seed| watched(seed, args.verbose).inspect_err(|failure| println!("{failure}")))
            .collect();
        for result in results {
            match result {
                Ok((report, its_verdicts)) => {
                    numbers += report.numbers;
                    verdicts += its_verdicts;
                }
                Err(_) => failures += 1,
            }
        }
        eprintln!(
            "{} of {} seeds, {failures} failed",
            batch.end - args.from,
            args.count
        );
    }
    for (statement, count) in verdicts.tested {
        println!("{count:>10} times: {statement}");
    }
    println!(
        "{failures} failures in {:.1?}; {numbers:?}",
        started.elapsed()
    );
    ExitCode::from(u8::from(failures > 0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_matches_keep_every_invariant() {
        let (mut numbers, mut verdicts) = (Numbers::default(), Verdicts::default());
        for seed in 0..100 {
            let played = trial::trial(seed, false).unwrap_or_else(|failure| panic!("{failure}"));
            numbers += played.0.numbers;
            verdicts += played.1;
        }
        let often_tested = verdicts.tested.values().filter(|count| **count > 20);
        assert_eq!(often_tested.count(), 20, "{:#?}", verdicts.tested);
        let Numbers {
            confirmed,
            corrected,
            rejected,
            reported,
            ..
        } = numbers;
        let rarest = confirmed.min(corrected).min(rejected).min(reported);
        assert!(
            rarest > 20,
            "the matches are too tame to test much: {numbers:?}"
        );
    }

    #[test]
    fn the_quick_batch_draws_every_verb_selector_and_hook() {
        let text: String = (0..100)
            .map(|seed| plan::Plan::draw(seed).scenario)
            .collect();
        let others = "cancel else after area cone ray chain lowest where while_inside on_start on_cast \
            on_pulse on_interrupt on_end on_spawn on_hit on_destroy on_intercept on_apply on_expire \
            on_remove on_dealt on_taken on_healed on_kill on_death on_ability before_dealt \
            before_taken before_healed before_effect before_pushed before_targeted through place \
            compel grants team solid path gravity jump crouch";
        for key in steps::VERBS
            .map(|verb| verb.0)
            .into_iter()
            .chain(others.split(' '))
        {
            let drawn = [' ', '\n']
                .iter()
                .any(|gap| text.contains(&format!("{gap}{key} = ")));
            assert!(drawn, "`{key}` is never drawn");
        }
    }
}
