//! Plays Foreshock matches in memory, from a scenario file and a seed.
#![allow(dead_code)]

pub mod limits;

mod drive;
mod expect;
mod link;
mod scenario;
mod stage;
mod time;

use foreshock::rng::DeterministicRng;

pub use drive::{Bot, Crew, Driver};
pub use expect::Verdict;
pub use link::{Link, LinkSettings, Way};
pub use scenario::{Group, Loader, Scenario, is_scenario};
pub use stage::{Roster, SetupError, Stage};
pub use time::Timeline;

/// A seed of its own for each purpose and index, so that one more link or bot moves no other.
fn subseed(seed: u64, purpose: &str, index: u64) -> u64 {
    let words = purpose.bytes().map(u64::from).chain([index]);
    words.fold(seed, |seed, word| {
        let mixed = (seed ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        mixed ^ (mixed >> 32)
    })
}

fn stream(seed: u64, purpose: &str, index: u64) -> DeterministicRng {
    DeterministicRng::from_key(subseed(seed, purpose, index))
}

/// Plays a scenario with no network, and judges its expectations.
pub fn run_offline(scenario: &Scenario) -> Result<Vec<Verdict>, SetupError> {
    let mut stage = Stage::offline(scenario)?;
    let mut judge = expect::Judge::new(scenario, &stage.roster);
    while stage.step() {
        judge.after_tick(scenario, &stage.roster, &stage.world);
    }
    let mut verdicts = judge.conclude(scenario, |_, _| 0);
    verdicts.retain(|verdict| verdict.claim.starts_with('`'));
    Ok(verdicts)
}
