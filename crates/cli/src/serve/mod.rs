//! `foreshock serve`: one match on a UDP port.
//!
//! The main thread ticks the match. Signals, HTTP and Agones run on another, and share only a
//! [`Monitor`] with it.

#[cfg(feature = "agones")]
mod agones;
mod host;
mod http;
mod monitor;
mod record;
mod run_loop;
mod slots;
mod state;
mod tick_timer;

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use foreshock::ServerSettings;
use foreshock_lab::{Loader, Scenario};
use foreshock_udp::{Key, ServerTransport};
use tokio::runtime::Runtime;
use tracing::{Level, info};
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};

use crate::failure::Failure;
use crate::threads::Threads;
use crate::{access, overrides, signals, starter};
use host::Host;
use monitor::Monitor;
use run_loop::Ending;
use state::{Saving, StateFile};

/// Lines that may wait for the log's reader: enough for a full server to join and leave at once.
const LOG_LINES_MAX: usize = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// The match. Clients take its `player = true` units [default: the built-in brawl]
    scenario: Option<PathBuf>,
    /// The key that seals connect tokens, from `foreshock token --new-key`
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The UDP address to listen on
    #[arg(long, value_name = "HOST:PORT", default_value = access::DEFAULT_ADDRESS, value_parser = access::address)]
    listen: SocketAddr,
    /// An address that players reach this server at, if not that one. May be repeated
    #[arg(long, value_name = "HOST:PORT", value_parser = access::address)]
    public: Vec<SocketAddr>,
    /// Serve /healthz, /readyz and /metrics on this TCP address
    #[arg(long, value_name = "HOST:PORT", value_parser = access::address)]
    http: Option<SocketAddr>,
    /// Record the match in this new file, or under the next free number if a recording is there
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Override a key of the content or the match: match.tick_rate=60
    #[arg(long, value_name = "KEY=VALUE", value_parser = overrides::assignment)]
    set: Vec<(String, String)>,
    /// The most bytes a second that each player is sent. A slower link gets less
    #[arg(long, value_name = "BYTES", default_value_t = ServerSettings::default().bytes_per_second, value_parser = clap::value_parser!(u32).range(1_000..))]
    bandwidth: u32,
    /// Tell each player only of the enemies that it, or its team, could see past the walls
    #[arg(long, value_name = "SIGHT", value_parser = ["player", "team"])]
    fog: Option<String>,
    /// Report ready, health and shutdown to Agones, and take the public address from it
    #[arg(long, hide = cfg!(not(feature = "agones")))]
    agones: bool,
    /// How to write the log, which goes to standard error
    #[arg(
        long,
        value_name = "FORMAT",
        default_value = "text",
        ignore_case = true
    )]
    log_format: LogFormat,
    /// The least important lines to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: Level,
    #[command(flatten)]
    ending: Ending,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    saving: Saving,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let key = access::read_key(&args.key)?;
    let scenario = load(args)?;
    let (_log, lines_dropped) = start_log(args);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = (runtime.worker_threads(1).enable_all().build()).map_err(Failure::input)?;
    let monitor = Arc::new(Monitor::new(lines_dropped));
    if !args.agones {
        let host = open(args, &key, scenario, &args.public, &runtime, &monitor)?;
        return run_loop::run(host, &args.ending, &monitor);
    }
    #[cfg(feature = "agones")]
    return agones::supervise(&runtime, &monitor, |public| {
        let public = [&args.public, public].concat();
        let host = open(args, &key, scenario, &public, &runtime, &monitor)?;
        Ok(|| run_loop::run(host, &args.ending, &monitor))
    });
    #[cfg(not(feature = "agones"))]
    Err(Failure::input(
        "this build cannot talk to Agones: build it with `--features agones`",
    ))
}

fn load(args: &Args) -> Result<Scenario, Failure> {
    let loader = Loader::new().with_starter(starter::pack());
    let loader = (args.set.iter()).fold(loader, |loader, (key, value)| loader.set(key, value));
    let scenario = starter::scenario(loader, args.scenario.as_deref(), "brawl.toml")?;
    if scenario.player_count() == 0 {
        let name = &scenario.name;
        return Err(Failure::Input(format!(
            "nobody could join {name}: give a [[spawn]] `player = true`"
        )));
    }
    Ok(scenario)
}

/// Writes the log from its own thread until the guard is dropped. A reader that falls behind costs
/// lines, which are counted, and never ticks.
fn start_log(args: &Args) -> (WorkerGuard, ErrorCounter) {
    let queue = NonBlockingBuilder::default().buffered_lines_limit(LOG_LINES_MAX);
    let (writer, guard) = queue.finish(io::stderr());
    let lines_dropped = writer.error_counter();
    let log = tracing_subscriber::fmt().with_writer(writer);
    let log = log.with_max_level(args.log_level).with_target(false);
    match args.log_format {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    (guard, lines_dropped)
}

/// Does everything that can fail before the first tick.
fn open(
    args: &Args,
    key: &Key,
    scenario: Scenario,
    public: &[SocketAddr],
    runtime: &Runtime,
    monitor: &Arc<Monitor>,
) -> Result<Host, Failure> {
    let listen = args.listen;
    if listen.ip().is_unspecified() && public.is_empty() {
        let help = "add --public HOST:PORT, the address that players' tokens will name";
        return Err(Failure::Input(format!(
            "{listen} is not an address that players can reach: {help}"
        )));
    }
    let transport = ServerTransport::bind_public(listen, public, key)
        .map_err(|error| Failure::Input(format!("cannot listen on {listen}: {error}")))?;
    let http = args
        .http
        .map(|address| http::start(runtime, address, monitor))
        .transpose()?;
    let _context = runtime.enter();
    let stopping = Arc::clone(monitor);
    signals::on_stop(move || stopping.ask_to_stop()).map_err(Failure::input)?;
    let (address, name) = (transport.local_addr(), scenario.name.clone());
    let (slots, tick_rate) = (scenario.player_count(), scenario.settings.tick_rate);
    let record = args.record.as_deref().map(record::free_path).transpose()?;
    let mut settings = ServerSettings::default();
    settings.bytes_per_second = args.bandwidth;
    settings.fog = match args.fog.as_deref() {
        Some("player") => foreshock::Fog::Player,
        Some(_) => foreshock::Fog::Team,
        None => foreshock::Fog::Off,
    };
    let state = StateFile::new(&args.saving, &scenario, monitor);
    let host = Host::new(
        scenario,
        settings,
        args.threads.start()?,
        transport,
        record.as_deref(),
        state,
        Arc::clone(monitor),
    )?;
    let record = (record.as_deref()).map(|path| tracing::field::display(path.display()));
    let http = http.map(tracing::field::display);
    info!(%address, ?public, http, record, scenario = name, slots, tick_rate, "listening");
    Ok(host)
}
