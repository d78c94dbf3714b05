//! The `foreshock` command. Each subcommand is a module with an `Args` and a `run`.

mod access;
mod bake;
mod balance;
mod board;
mod bots;
mod check;
mod failure;
mod html;
mod lsp;
mod new;
mod output;
mod overrides;
mod paths;
mod play;
mod progress;
mod recording;
mod replay;
mod schema;
mod serve;
mod signals;
mod sim;
mod starter;
mod style;
mod test;
mod threads;
mod token;
mod verdict;
mod warnings;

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
    /// Run a networked match in memory and report how prediction fared
    Sim(sim::Args),
    /// Play a match in the browser, under as much lag as you like
    Play(play::Args),
    /// Run scenarios and check their expectations
    Test(test::Args),
    /// Report every problem in a pack or scenario, and what will not be predicted
    Check(check::Args),
    /// Write the starter pack to a folder
    New(new::Args),
    /// Fit animated hit boxes to a glTF character, and write them as content
    Bake(bake::Args),
    /// Print the JSON Schema of packs and scenarios, for editors
    Schema,
    /// Serve the language server protocol on standard input and output, for editors
    Lsp(lsp::Args),
    /// Host a match on a UDP port
    Serve(serve::Args),
    /// Make a server's key, or a player's connect token
    Token(token::Args),
    /// Load a server with predicting clients
    Bots(bots::Args),
    /// Verify a recording, print its log, explain a hit or try other rules on it
    Replay(replay::Args),
    /// Play many seeds with no network: who wins, how fast, and with what
    Balance(balance::Args),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Sim(args) => sim::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Test(args) => test::run(&args),
        Command::Check(args) => check::run(&args),
        Command::New(args) => new::run(&args),
        Command::Schema => schema::run(),
        Command::Lsp(args) => lsp::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Token(args) => token::run(&args),
        Command::Bots(args) => bots::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Bake(args) => bake::run(&args),
        Command::Balance(args) => balance::run(&args),
    };
    result.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
