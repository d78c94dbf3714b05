//! Plays Foreshock matches in memory, from a scenario file and a seed.
//!
//! This crate is published because the `foreshock` command is built on it. Its Rust API may change
//! in any release, like the library's `unstable` feature. Scenario files and the command's flags and
//! JSON are stable.
//!
//! | to | use |
//! |---|---|
//! | read a scenario | [`Loader`] |
//! | play it over simulated links, with every invariant checked | [`Match`] |
//! | play it with no network, or host it yourself | [`Stage`] |
//! | play many seeds, and compare variants | [`balance::Balance`] |
//! | sit a bot at a client of your own, and count its numbers | [`Driver`], [`Tally`] |
//!
//! ```
//! use foreshock_lab::{Loader, Match};
//!
//! let loader = Loader::new().set("link.rtt", "300ms");
//! let scenario = loader.read("cases/first/own-hit.toml".as_ref())?;
//! let report = Match::run(&scenario)?;
//! assert!(report.passed());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod balance;
pub mod limits;

mod check;
mod drive;
mod expect;
mod link;
mod recent;
mod report;
mod run;
mod scenario;
mod stage;
mod tally;
mod time;
mod victims;
mod window;

use foreshock::rng::DeterministicRng;

pub use check::{Invariant, Violation};
pub use drive::{Bot, Crew, Driver};
pub use expect::Verdict;
pub use foreshock::content::is_scenario;
pub use link::{Link, LinkSettings, Way};
pub use report::{Bandwidth, Fight, LimitCount, Movement, Report, Spread};
pub use run::{Match, Observer, Options, Player};
pub use scenario::{Group, Loader, Scenario};
pub use stage::{Roster, SetupError, Stage};
pub use tally::{Numbers, Tally};
pub use time::Timeline;
pub use victims::Victims;
pub use window::WindowNumbers;

/// Derives a seed for each purpose and index, so that adding a link or bot changes no other's rolls.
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
