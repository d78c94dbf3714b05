//! The state that the tick loop shares with other threads: metrics, health and requests to stop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use foreshock::{DisconnectReason, Limit};
use foreshock_udp::Traffic;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing_appender::non_blocking::ErrorCounter;

/// A loop that has not ticked for this long is unhealthy.
const STALL: Duration = Duration::from_secs(3);

/// The word for each reason in logs and metrics.
const DISCONNECT_REASONS: [(DisconnectReason, &str); 11] = [
    (DisconnectReason::Left, "left"),
    (DisconnectReason::TimedOut, "timed_out"),
    (DisconnectReason::Full, "full"),
    (DisconnectReason::Kicked, "replaced"),
    (DisconnectReason::Shutdown, "shutdown"),
    (DisconnectReason::ProtocolMismatch, "protocol_mismatch"),
    (DisconnectReason::ContentMismatch, "content_mismatch"),
    (DisconnectReason::LevelMismatch, "level_mismatch"),
    (DisconnectReason::Malformed, "malformed"),
    (DisconnectReason::Flooding, "flooding"),
    (DisconnectReason::Backlog, "backlog"),
];
const OTHER_REASON: &str = "other";

/// Counters that differ in one label.
type Counters = Family<[(&'static str, &'static str); 1], Counter>;

/// A histogram of durations from 125 microseconds to a second.
struct DurationHistogram(Histogram);

impl Default for DurationHistogram {
    fn default() -> Self {
        Self(Histogram::new(exponential_buckets(0.000_125, 2.0, 14)))
    }
}

/// The time of the last tick. Before the first, it is the time of the start.
struct Heartbeat {
    origin: Instant,
    milliseconds: AtomicU64,
}

impl Default for Heartbeat {
    fn default() -> Self {
        Self {
            origin: Instant::now(),
            milliseconds: AtomicU64::new(0),
        }
    }
}

impl Heartbeat {
    fn beat(&self) {
        self.milliseconds
            .store(self.origin.elapsed().as_millis() as u64, Relaxed);
    }

    fn age(&self) -> Duration {
        (self.origin + Duration::from_millis(self.milliseconds.load(Relaxed))).elapsed()
    }
}

/// Whether players are expected.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Assignment {
    /// It runs without Agones, so players may come from the start.
    #[default]
    Standalone,
    /// It waits in a fleet.
    Reserve,
    /// A matchmaker has taken it from the fleet.
    Allocated,
}

/// [`Monitor::registry`] says what each metric means.
#[derive(Default)]
pub struct Monitor {
    pub ticks: Counter,
    pub ticks_lost: Counter,
    pub players: Gauge,
    pub slots: Gauge,
    pub units: Gauge,
    pub draining: Gauge,
    pub joins: Counter,
    pub hits: Counter,
    pub overruns: Counter,
    pub recording: Gauge,
    pub recording_failures: Counter,
    pub saves: Counter,
    pub save_failures: Counter,
    disconnects: Counters,
    limits_reached: Counters,
    log_lines_dropped: Option<ErrorCounter>,
    work: DurationHistogram,
    lateness: DurationHistogram,
    datagrams: Counters,
    bytes: Counters,
    last_tick: Heartbeat,
    stops_asked: AtomicU64,
    assignment: Mutex<Assignment>,
}

impl Monitor {
    /// Every series starts at zero. Prometheus cannot see the rise of one that appears at 1.
    pub fn new(log_lines_dropped: ErrorCounter) -> Self {
        let monitor = Self {
            log_lines_dropped: Some(log_lines_dropped),
            ..Self::default()
        };
        let reasons = DISCONNECT_REASONS.iter().map(|it| it.1);
        for reason in reasons.chain([OTHER_REASON]) {
            drop(monitor.disconnects.get_or_create(&[("reason", reason)]));
        }
        for limit in Limit::ALL {
            drop((monitor.limits_reached).get_or_create(&[("limit", limit.name())]));
        }
        monitor.set_traffic(Traffic::default());
        monitor
    }

    /// Returns how often the limit has now been reached.
    pub fn count_limit(&self, limit: Limit) -> u64 {
        let label = [("limit", limit.name())];
        self.limits_reached.get_or_create(&label).inc() + 1
    }

    /// Returns the reason's label.
    pub fn count_disconnect(&self, reason: DisconnectReason) -> &'static str {
        let known = DISCONNECT_REASONS.iter().find(|it| it.0 == reason);
        let label = known.map_or(OTHER_REASON, |it| it.1);
        self.disconnects.get_or_create(&[("reason", label)]).inc();
        label
    }

    pub fn ticked(&self, work: Duration, late: Duration, lost: u64) {
        self.ticks.inc();
        self.ticks_lost.inc_by(lost);
        self.work.0.observe(work.as_secs_f64());
        self.lateness.0.observe(late.as_secs_f64());
        self.last_tick.beat();
    }

    pub fn set_traffic(&self, traffic: Traffic) {
        for (counters, label, total) in [
            (&self.datagrams, ("event", "received"), traffic.received),
            (&self.datagrams, ("event", "dropped"), traffic.dropped),
            (&self.datagrams, ("event", "refused"), traffic.refused),
            (&self.datagrams, ("event", "sent"), traffic.sent),
            (&self.datagrams, ("event", "unsent"), traffic.unsent),
            (
                &self.bytes,
                ("direction", "received"),
                traffic.received_bytes,
            ),
            (&self.bytes, ("direction", "sent"), traffic.sent_bytes),
        ] {
            counters
                .get_or_create(&[label])
                .inner()
                .store(total, Relaxed);
        }
    }

    pub fn is_ticking(&self) -> bool {
        self.last_tick.age() < STALL
    }

    pub fn assignment(&self) -> Assignment {
        *self
            .assignment
            .lock()
            .expect("no holder of the lock panics")
    }

    #[cfg(feature = "agones")]
    pub fn assign(&self, assignment: Assignment) {
        *self
            .assignment
            .lock()
            .expect("no holder of the lock panics") = assignment;
    }

    pub fn ask_to_stop(&self) {
        self.stops_asked.fetch_add(1, Relaxed);
    }

    pub fn stops_asked(&self) -> u64 {
        self.stops_asked.load(Relaxed)
    }

    /// The metrics, for one scrape.
    #[rustfmt::skip]
    pub fn registry(&self) -> Registry {
        let dropped = self.log_lines_dropped.as_ref().map_or(0, ErrorCounter::dropped_lines);
        let mut all = Registry::with_prefix("foreshock");
        all.register("ticks", "Ticks run", self.ticks.clone());
        all.register("ticks_lost", "Tick periods given up when behind", self.ticks_lost.clone());
        all.register("tick_work_seconds", "Time spent on a tick", self.work.0.clone());
        all.register("tick_late_seconds", "How late a tick began", self.lateness.0.clone());
        all.register("players", "Slots that clients hold", self.players.clone());
        all.register("slots", "Player slots in the scenario", self.slots.clone());
        all.register("units", "Units in the world", self.units.clone());
        all.register("draining", "1 once the server is stopping", self.draining.clone());
        all.register("joins", "Clients given a slot", self.joins.clone());
        all.register("disconnects", "Connections ended", self.disconnects.clone());
        all.register("hits", "Hits and heals", self.hits.clone());
        all.register("overruns", "Chains of rules cut short", self.overruns.clone());
        all.register("limits_reached", "Other limits reached", self.limits_reached.clone());
        all.register("datagrams", "UDP datagrams", self.datagrams.clone());
        all.register("udp_bytes", "UDP payload", self.bytes.clone());
        all.register("recording", "1 while the match is being recorded", self.recording.clone());
        all.register("recording_failures", "Recordings cut short", self.recording_failures.clone());
        all.register("saves", "Writes of --state", self.saves.clone());
        all.register("save_failures", "Writes of --state that failed", self.save_failures.clone());
        all.register("log_lines_dropped", "Log lines not written", ConstCounter::new(dropped as u64));
        all
    }
}
