//! The server's main loop: it ticks until it has a reason to stop, drains, and disconnects everyone.

use std::thread;
use std::time::{Duration, Instant};

use tracing::{info, warn};

use super::host::Host;
use super::monitor::{Assignment, Monitor};
use super::tick_timer::TickTimer;
use crate::access;
use crate::failure::Failure;

/// The socket is read this many times a tick, so that packets' arrival times are accurate.
const READS_PER_TICK: u32 = 8;
/// More frequent reads would cost more than they tell.
const READ_PERIOD_MIN: Duration = Duration::from_millis(2);
/// The longest wait for clients to hear why they were disconnected.
const DISCONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// The least time between two warnings of falling behind.
const WARNING_PERIOD: Duration = Duration::from_secs(10);
/// The least that an allocated server waits for its first player by default: a token's lifetime.
const JOIN_TIMEOUT_MIN: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(next_help_heading = "Ending")]
pub struct Ending {
    /// End the match this long after the first player joins [default: never]
    #[arg(long, value_name = "TIME", value_parser = access::duration)]
    duration: Option<Duration>,
    /// End the match when its players have all been gone for this long [default: never]
    #[arg(long, value_name = "TIME", value_parser = access::duration)]
    idle: Option<Duration>,
    /// End the match if nobody has joined this long after the start, or with --agones after the
    /// allocation [default: with --agones, --idle or else --duration, and at least 1min]
    #[arg(long, value_name = "TIME", value_parser = access::duration)]
    join_timeout: Option<Duration>,
    /// How long players may play on after SIGTERM, SIGHUP or Ctrl-C. A second signal cuts it short
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = access::duration)]
    drain: Duration,
}

impl Ending {
    /// How long to wait for the first player. `--idle` and `--duration` count from that player, so
    /// an allocated server that is meant to end needs this limit too. One with neither is a zone.
    fn join_timeout(&self, is_allocated: bool) -> Option<Duration> {
        let implied = self.idle.or(self.duration).filter(|_| is_allocated);
        (self.join_timeout).or(implied.map(|limit| limit.max(JOIN_TIMEOUT_MIN)))
    }
}

struct RunLoop<'a> {
    host: Host,
    monitor: &'a Monitor,
    origin: Instant,
    timer: TickTimer,
    next_warning: Duration,
}

/// Runs the match to its end.
pub fn run(host: Host, ending: &Ending, monitor: &Monitor) -> Result<(), Failure> {
    let mut run_loop = RunLoop {
        timer: TickTimer::new(host.tick_rate()),
        host,
        monitor,
        origin: Instant::now(),
        next_warning: Duration::ZERO,
    };
    let (cause, grace) = run_loop.play(ending);
    run_loop.host.stop_admitting();
    monitor.draining.set(1);
    info!(cause, players = run_loop.host.player_count(), "draining");
    run_loop.tick_while(grace, |host| {
        host.player_count() > 0 && monitor.stops_asked() < 2
    });
    run_loop.host.disconnect_players();
    run_loop.tick_while(DISCONNECT_TIMEOUT, Host::has_connections);
    let finished = run_loop.host.finish();
    info!(
        ticks = monitor.ticks.get(),
        ticks_lost = monitor.ticks_lost.get(),
        "stopped"
    );
    finished
}

impl RunLoop<'_> {
    /// Ticks until it is time to stop. Returns why, and how long players may stay.
    fn play(&mut self, ending: &Ending) -> (&'static str, Duration) {
        let (mut first_played, mut last_played) = (None, None);
        let mut waiting_since = None;
        loop {
            let now = self.tick();
            let assignment = self.monitor.assignment();
            if assignment != Assignment::Reserve {
                waiting_since.get_or_insert(now);
            }
            let join_timeout = ending.join_timeout(assignment == Assignment::Allocated);
            if self.host.player_count() > 0 {
                first_played.get_or_insert(now);
                last_played = Some(now);
            }
            let passed = |since: Option<Duration>, limit: Option<Duration>| {
                since
                    .zip(limit)
                    .is_some_and(|(since, limit)| now - since > limit)
            };
            if self.monitor.stops_asked() > 0 {
                return ("signal", ending.drain);
            } else if passed(first_played, ending.duration) {
                return ("duration", Duration::ZERO);
            } else if passed(last_played, ending.idle) {
                return ("idle", Duration::ZERO);
            } else if first_played.is_none() && passed(waiting_since, join_timeout) {
                return ("join_timeout", Duration::ZERO);
            }
        }
    }

    fn tick_while(&mut self, at_most: Duration, condition: impl Fn(&Host) -> bool) {
        let start = Instant::now();
        while start.elapsed() < at_most && condition(&self.host) {
            self.tick();
        }
    }

    /// Waits for the next tick, runs it, and returns when it began.
    fn tick(&mut self) -> Duration {
        let read_period = Duration::from_secs(1) / (READS_PER_TICK * self.host.tick_rate());
        let (read_period, mut work) = (read_period.max(READ_PERIOD_MIN), Duration::ZERO);
        let now = loop {
            let woke = self.origin.elapsed();
            self.host.receive(woke);
            let now = self.origin.elapsed();
            work += now - woke;
            match self.timer.due().checked_sub(now) {
                None => break now,
                Some(wait) if self.host.has_connections() => thread::sleep(wait.min(read_period)),
                Some(wait) => thread::sleep(wait),
            }
        };
        let late = now - self.timer.due();
        let lost = self.timer.take(now);
        self.host.tick(now);
        self.monitor
            .ticked(work + (self.origin.elapsed() - now), late, lost);
        if lost > 0 && now >= self.next_warning {
            self.next_warning = now + WARNING_PERIOD;
            warn!(
                late_ms = late.as_millis() as u64,
                ticks_lost = self.monitor.ticks_lost.get(),
                "fell behind"
            );
        }
        now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allocated_server_that_is_meant_to_end_does_not_wait_for_ever() {
        let wait = |idle: Option<u64>, duration: Option<u64>, is_allocated| {
            let ending = Ending {
                idle: idle.map(Duration::from_secs),
                duration: duration.map(Duration::from_secs),
                join_timeout: None,
                drain: Duration::ZERO,
            };
            ending.join_timeout(is_allocated).map(|it| it.as_secs())
        };
        assert_eq!(wait(Some(0), None, true), Some(60));
        assert_eq!(wait(Some(90), Some(600), true), Some(90));
        assert_eq!(wait(None, Some(600), true), Some(600));
        assert_eq!(wait(None, None, true), None);
        assert_eq!(wait(Some(90), None, false), None);
    }
}
