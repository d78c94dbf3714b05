//! The `foreshock` command. Each subcommand is a module with an `Args` and a `run`.
#![allow(dead_code)]

mod failure;
mod overrides;
mod starter;
mod style;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Predicted, server-authoritative combat for multiplayer games
#[derive(Parser)]
#[command(
    name = "foreshock",
    version,
    after_help = "Exit status: 0 fine, 1 an expectation or invariant failed, 2 bad input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios and check their expectations
    Test(test::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Test(args) => test::run(&args),
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
