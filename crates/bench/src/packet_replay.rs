//! Times a server alone by replaying a match's packets to it. In the lab, its clients share its core
//! and push its memory out of the cache.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use foreshock::{PeerId, Server};
use foreshock_lab::{Match, Observer, Options, Report, Scenario};

use crate::staleness::Staleness;

/// Ticks between samples of staleness. It is odd, so that the samples meet every phase of a schedule.
const SAMPLE_TICKS: usize = 7;

/// All that the players of one match sent. The scenario must have no other units that act.
pub struct PacketReplay {
    pub scenario: Scenario,
    ticks: Vec<Tick>,
    outcome: (u64, u64),
    pub report: Report,
    pub staleness: Staleness,
    /// The share of the bytes sent that each kind of content took.
    pub shares: [(&'static str, f64); 5],
}

/// The time of a tick, in nanoseconds.
#[derive(Clone, Copy)]
pub struct TickTimes {
    pub median: f64,
    pub p99: f64,
}

#[derive(Default)]
struct Tick {
    /// What arrived before it: when, from whom, and how many of `bytes`.
    packets: Vec<(Duration, PeerId, usize)>,
    bytes: Vec<u8>,
    at: Duration,
    in_warm_up: bool,
}

impl Observer for Tick {
    fn server_packet(&mut self, arrival: Duration, peer: PeerId, packet: &[u8]) {
        self.packets.push((arrival, peer, packet.len()));
        self.bytes.extend(packet);
    }
}

impl Tick {
    fn play(&self, server: &mut Server) {
        let mut bytes = self.bytes.as_slice();
        for &(arrival, peer, length) in &self.packets {
            let (packet, rest) = bytes.split_at(length);
            server.handle_packet(arrival, peer, packet);
            bytes = rest;
        }
        server.tick(self.at, &mut ());
        while server.poll_event().is_some() {}
        while server.poll_transmit().is_some() {}
    }
}

impl PacketReplay {
    /// Plays the match in the lab. It fails if that breaks an invariant or drops a player.
    pub fn record(scenario: Scenario) -> Result<Self> {
        let mut game = Match::new(&scenario, Options::default())?;
        let (mut ticks, mut staleness) = (Vec::new(), Staleness::default());
        while game.time() < scenario.duration {
            let mut tick = Tick::default();
            game.step(&mut tick);
            (tick.at, tick.in_warm_up) = (game.clock(), game.time().is_zero());
            if !tick.in_warm_up && ticks.len() % SAMPLE_TICKS == 0 {
                staleness.sample(&game);
            }
            ticks.push(tick);
        }
        let (outcome, traffic) = (outcome(game.server()), game.server().traffic());
        let shares = [
            ("own state", traffic.own_state),
            ("own reports", traffic.own_reports),
            ("units", traffic.units),
            ("objects", traffic.objects),
            ("others' reports", traffic.other_reports),
        ];
        let report = game.finish(&mut ());
        ensure!(report.passed(), "{:?}", report.violations);
        ensure!(report.disconnects.is_empty(), "{:?}", report.disconnects);
        Ok(Self {
            scenario,
            ticks,
            outcome,
            report,
            staleness,
            shares: shares.map(|(name, bytes)| (name, bytes as f64 / outcome.1 as f64)),
        })
    }

    /// The ticks of a new server that is given the same packets. Each figure is the best of the runs.
    pub fn time(&self, threads: usize, runs: u32) -> Result<TickTimes> {
        (1..runs).try_fold(self.play(threads)?, |best, _| {
            let next = self.play(threads)?;
            Ok(TickTimes {
                median: best.median.min(next.median),
                p99: best.p99.min(next.p99),
            })
        })
    }

    fn play(&self, threads: usize) -> Result<TickTimes> {
        let mut game = Match::new(&self.scenario, Options::default())?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        game.server_mut().set_executor(Arc::new(pool.build()?));
        let mut times = Vec::new();
        for tick in &self.ticks {
            let started = Instant::now();
            tick.play(game.server_mut());
            times.extend((!tick.in_warm_up).then(|| started.elapsed()));
        }
        let same = outcome(game.server()) == self.outcome;
        ensure!(same, "the same packets made another match");
        times.sort_unstable();
        let percentile = |it: usize| times[(times.len() * it).div_ceil(100) - 1].as_nanos() as f64;
        Ok(TickTimes {
            median: percentile(50),
            p99: percentile(99),
        })
    }
}

/// The state's hash, and the bytes sent in all.
fn outcome(server: &Server) -> (u64, u64) {
    let stats = server.peers().filter_map(|peer| server.peer_stats(peer));
    (server.world().hash(), stats.map(|it| it.bytes_sent).sum())
}
