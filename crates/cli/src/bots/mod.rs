//! `foreshock bots`: loads a server with real predicting clients.

mod bot;
mod report;

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use foreshock::Rules;
use foreshock::content::{self, Pack};
use foreshock_lab::{Loader, is_scenario};
use foreshock_udp::Grant;
use foreshock_udp::limits::CONNECTIONS_MAX;

use crate::failure::Failure;
use crate::progress::Progress;
use crate::{access, starter};
use bot::{Bot, Config};
use report::Report;

/// Each bot runs this often, as a game would once a frame.
const FRAME: Duration = Duration::from_millis(8);
/// The same with `--light`.
const LIGHT_FRAME: Duration = Duration::from_millis(100);
/// By default, one more thread is used for so many bots.
const BOTS_PER_THREAD: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The server
    #[arg(long, value_name = "HOST:PORT", default_value = access::DEFAULT_ADDRESS, value_parser = access::address)]
    connect: SocketAddr,
    /// The server's key, with which each bot makes its own token
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// How many clients
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=CONNECTIONS_MAX as i64))]
    count: u16,
    /// How long each plays, before it waits for its numbers to settle
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = access::duration)]
    duration: Duration,
    /// How they play: `brawler`, `wander`, or a `[bot.NAME]` of the server's pack
    #[arg(long, value_name = "NAME", default_value = "brawler")]
    bot: String,
    /// A pack or scenario whose content the bots bring [default: the server sends its own]
    #[arg(long, value_name = "PATH")]
    pack: Option<PathBuf>,
    /// The first bot's player number; the others count up from it [default: random]
    #[arg(long, value_name = "N")]
    first_player: Option<u64>,
    /// [default: one for each 64 bots, up to the number of cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Predict nothing and run ten times a second, so that one machine can hold thousands
    #[arg(long)]
    light: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let config = Config {
        key: access::read_key(&args.key)?,
        rules: args.pack.as_deref().map(read_rules).transpose()?,
        style: args.bot.clone(),
        duration: args.duration,
        is_light: args.light,
    };
    let first = args.first_player.unwrap_or_else(access::random_player);
    let grants =
        (0..args.count).map(|index| Grant::new(args.connect, first.wrapping_add(index.into())));
    let mut bots = grants
        .map(|grant| Bot::new(&config, grant))
        .collect::<Result<Vec<_>, _>>()?;
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = (args.threads).map_or(
        bots.len().div_ceil(BOTS_PER_THREAD).min(cores),
        NonZero::get,
    );
    play(&mut bots, &config, threads);
    let report = Report::new(&bots);
    drop(bots);
    report.print(args.json)?;
    report.verdict(args.connect)
}

fn read_rules(path: &Path) -> Result<Arc<Rules>, Failure> {
    if path.is_file() && is_scenario(&content::read_text(path)?) {
        return Ok(Loader::new()
            .with_starter(starter::pack())
            .read(path)?
            .rules);
    }
    Ok(Arc::new(Pack::read(path)?.compile()?))
}

/// Runs every bot until the last one is done.
fn play(bots: &mut [Bot], config: &Config, threads: usize) {
    let (origin, busy) = (Instant::now(), &AtomicUsize::new(bots.len()));
    thread::scope(|scope| {
        let shares = bots.chunks_mut(bots.len().div_ceil(threads));
        let workers: Vec<_> = shares
            .map(|share| scope.spawn(move || work(share, config, origin, busy)))
            .collect();
        let mut progress = Progress::new("playing", config.duration.as_millis() as u64);
        while !workers.iter().any(|worker| worker.is_finished()) {
            progress.set(origin.elapsed().min(config.duration).as_millis() as u64);
            thread::sleep(Duration::from_millis(50));
        }
        // If a worker has panicked, the others must not wait for its bots.
        busy.store(0, Relaxed);
    });
}

fn work(bots: &mut [Bot], config: &Config, origin: Instant, busy: &AtomicUsize) {
    while busy.load(Relaxed) > 0 {
        let frame = Instant::now();
        for bot in &mut *bots {
            let was_busy = bot.outcome().is_none();
            bot.advance(origin.elapsed(), config);
            if was_busy && bot.outcome().is_some() {
                let _ = busy.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
            }
        }
        let period = if config.is_light { LIGHT_FRAME } else { FRAME };
        thread::sleep(period.saturating_sub(frame.elapsed()));
    }
}
