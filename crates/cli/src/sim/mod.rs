//! `foreshock sim`: runs a networked match in memory and reports how prediction fared.

mod history;
mod log;
mod names;
mod page;
mod summary;
mod timeline;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use foreshock::{ClientEvent, Server, ServerEvent};
use foreshock_lab::{Match, Observer, Options, Player, Report};

use crate::failure::Failure;
use crate::html::PageFile;
use crate::output::{stderr, stdout};
use crate::overrides::Overrides;
use crate::progress::Progress;
use crate::recording::Recording;
use crate::starter;
use crate::threads::Threads;
use history::History;
use log::Log;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("follows").args(["log", "html"]).multiple(true))]
pub struct Args {
    /// A scenario file [default: the built-in brawl]
    scenario: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Print one player's numbers as they appear and settle
    #[arg(long)]
    log: bool,
    /// Write a page with a timeline of the numbers, their causes and the bandwidth
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The spawn whose numbers --log and --html show [default: the first for --log, all for --html]
    #[arg(long, value_name = "NAME", requires = "follows")]
    player: Option<String>,
    /// Record the match, for `foreshock replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    threads: Threads,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let loader = args.overrides.loader();
    let scenario = starter::scenario(loader, args.scenario.as_deref(), "brawl.toml")?;
    let mut game = Match::new(&scenario, Options::default())?;
    game.server_mut().set_executor(args.threads.start()?);
    // With --json, standard output holds the object and nothing else.
    let sink: Box<dyn Write> = if args.json {
        Box::new(stderr())
    } else {
        Box::new(stdout())
    };
    let log = args
        .log
        .then(|| Log::new(&game, args.player.as_deref(), sink));
    let log = log.transpose()?;
    let page = args.html.as_deref().map(PageFile::reserve).transpose()?;
    if (page.as_ref().zip(args.record.as_ref())).is_some_and(|(page, path)| page.is_at(path)) {
        return Err(Failure::input("--html and --record name the same file"));
    }
    let history = (page.as_ref()).map(|_| History::new(&game, args.player.as_deref()));
    let history = history.transpose()?;
    let mut recording = args.record.as_deref().map(Recording::create).transpose()?;
    if let Some(recording) = &mut recording {
        recording.describe(&scenario, game.roster());
    }
    let mut observers = Observers {
        log,
        recording,
        history,
    };
    let report = play(&mut game, &mut observers)?;
    // A recording or a page that has failed does not cost the user the report.
    let recorded = observers.recording.map_or(Ok(()), Recording::finish);
    let written = page
        .zip(observers.history)
        .map_or(Ok(()), |(file, history)| {
            file.write(page::render(&scenario, &report, &history))
        });
    let mut out = stdout();
    if args.json {
        serde_json::to_writer_pretty(&mut out, &report).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        summary::write(&mut out, &scenario, &report)?;
    }
    recorded.and(written)?;
    report.passed().then_some(()).ok_or(Failure::Check)
}

/// The outputs that observe a match as it is played.
#[derive(Default)]
pub struct Observers {
    log: Option<Log>,
    recording: Option<Recording>,
    history: Option<History>,
}

impl Observer for Observers {
    fn server_tick(&mut self, _: Duration, server: &Server) {
        if let Some(recording) = &mut self.recording {
            recording.record(server.world());
        }
        if let Some(history) = &mut self.history {
            history.server_tick(server);
        }
    }

    fn server_event(&mut self, _: Duration, event: &ServerEvent) {
        if let Some(history) = &mut self.history {
            history.server_event(event);
        }
    }

    fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        if let Some(log) = &mut self.log {
            log.note(time, player, event);
        }
        if let Some(history) = &mut self.history {
            history.client_event(time, player, event);
        }
    }
}

/// Plays a match to its end, showing either the log or progress.
pub fn play(game: &mut Match, observers: &mut Observers) -> Result<Report, Failure> {
    let end = game.roster().timeline().end;
    let mut progress = Progress::new(&game.scenario().name, end);
    while game.server().world().tick() < end {
        game.step(observers);
        match &mut observers.log {
            Some(log) => log.flush()?,
            None => progress.set(game.server().world().tick()),
        }
    }
    let report = game.finish(observers);
    observers.log.take().map(Log::close).transpose()?;
    Ok(report)
}
