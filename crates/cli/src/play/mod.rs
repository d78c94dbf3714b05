//! `foreshock play`: the arena in a browser.
//!
//! The page is only a display and controls. One of three [`Source`]s runs on the main thread, a
//! [`Session`] answers the page from it, and `web` carries their messages.

mod feed;
mod frame;
mod input;
mod level;
mod local;
mod message;
mod player_client;
mod point;
mod remote;
mod replay;
mod request;
mod scene;
mod session;
mod watch;
mod web;

use std::io::Write;
use std::path::PathBuf;

use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::overrides::Overrides;
use crate::style::FAINT;
use local::Local;
use remote::Remote;
use replay::Replay;
use session::{Session, Source};
use web::WebServer;

#[derive(clap::Args)]
#[command(mut_arg("duration", |flag| flag.hide(true).value_parser(no_duration)))]
pub struct Args {
    /// A scenario, a folder that holds arena.toml, or a recording [default: the built-in arena]
    #[arg(value_name = "SCENARIO")]
    path: Option<PathBuf>,
    /// The page's port on 127.0.0.1; 0 picks a free one [default: 7460, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Print the page's address without opening a browser
    #[arg(long)]
    no_open: bool,
    /// Record the match, for `foreshock replay` or `foreshock play FILE`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    remote: remote::Args,
    #[command(flatten)]
    overrides: Overrides,
}

fn no_duration(_: &str) -> Result<String, &'static str> {
    Err("a match in the arena runs until it is stopped")
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let web_server = WebServer::bind(args.port)?;
    let source = open(args)?;
    let address = web_server.address();
    let events = web_server.serve()?;
    writeln!(stdout(), "{address}")?;
    tell!("{FAINT}The arena is at that address. Ctrl-C stops it.{FAINT:#}");
    if !args.no_open
        && let Err(error) = open::that_detached(&address)
    {
        tell!("{FAINT}No browser could be opened: {error}{FAINT:#}");
    }
    Session::new(source).run(&events)
}

fn open(args: &Args) -> Result<Box<dyn Source>, Failure> {
    if let Some(token) = args.remote.token()? {
        return Ok(Box::new(Remote::join(token, args.remote.name.as_deref())?));
    }
    if let Some(replay) = args
        .path
        .as_deref()
        .map(Replay::open)
        .transpose()?
        .flatten()
    {
        if args.record.is_some() || args.overrides != Overrides::default() {
            let reason = "a recording plays as it was made, with no --record and no overrides";
            return Err(Failure::Input(reason.to_owned()));
        }
        return Ok(Box::new(replay));
    }
    let path = (args.path.clone()).map(|it| {
        if it.is_dir() {
            it.join("arena.toml")
        } else {
            it
        }
    });
    let local = Local::new(args.overrides.loader(), path, args.record.as_deref())?;
    Ok(Box::new(local))
}
