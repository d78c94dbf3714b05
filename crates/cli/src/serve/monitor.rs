//! What the tick loop shows of itself to other threads, and what they ask of it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use foreshock_udp::Traffic;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

/// A loop that has not ticked for this long is unhealthy.
const STALL: Duration = Duration::from_secs(3);

/// Counters that differ in one label.
type Counters = Family<[(&'static str, &'static str); 1], Counter>;

/// A histogram of durations from 125 microseconds to a second.
struct Times(Histogram);

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new(exponential_buckets(0.000_125, 2.0, 14)))
    }
}

/// When something last happened, or else when this was made.
struct Pulse {
    origin: Instant,
    milliseconds: AtomicU64,
}

impl Default for Pulse {
    fn default() -> Self {
        Self {
            origin: Instant::now(),
            milliseconds: AtomicU64::new(0),
        }
    }
}

impl Pulse {
    fn beat(&self) {
        self.milliseconds
            .store(self.origin.elapsed().as_millis() as u64, Relaxed);
    }

    fn age(&self) -> Duration {
        (self.origin + Duration::from_millis(self.milliseconds.load(Relaxed))).elapsed()
    }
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
    pub disconnects: Counters,
    pub hits: Counter,
    pub overruns: Counter,
    work: Times,
    lateness: Times,
    datagrams: Counters,
    bytes: Counters,
    last_tick: Pulse,
    stops_asked: AtomicU64,
}

impl Monitor {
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

    pub fn ask_to_stop(&self) {
        self.stops_asked.fetch_add(1, Relaxed);
    }

    pub fn stops_asked(&self) -> u64 {
        self.stops_asked.load(Relaxed)
    }

    /// A live view of the metrics.
    #[rustfmt::skip]
    pub fn registry(&self) -> Registry {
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
        all.register("datagrams", "UDP datagrams", self.datagrams.clone());
        all.register("udp_bytes", "UDP payload", self.bytes.clone());
        all
    }
}
