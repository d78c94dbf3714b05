//! Times a server alone by replaying a match's packets to it. In the lab, its clients share its core
//! and push its memory out of the cache.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use foreshock::{PeerId, Server};
use foreshock_lab::{Match, Observer, Options, Scenario};

/// All that the players of one match sent. The scenario must have no other units that act.
pub struct PacketReplay<'a> {
    scenario: &'a Scenario,
    ticks: Vec<Tick>,
    outcome: (u64, u64),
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

impl<'a> PacketReplay<'a> {
    pub fn record(scenario: &'a Scenario) -> Result<Self> {
        let mut game = Match::new(scenario, Options::default())?;
        let mut ticks = Vec::new();
        while game.time() < scenario.duration {
            let mut tick = Tick::default();
            game.step(&mut tick);
            (tick.at, tick.in_warm_up) = (game.clock(), game.time().is_zero());
            ticks.push(tick);
        }
        Ok(Self {
            scenario,
            ticks,
            outcome: outcome(game.server()),
        })
    }

    /// The median tick of a new server that is given the same packets, in the best of some runs.
    pub fn server_nanos(&self, runs: u32) -> Result<f64> {
        (0..runs).try_fold(f64::INFINITY, |best, _| Ok(best.min(self.play()?)))
    }

    fn play(&self) -> Result<f64> {
        let mut game = Match::new(self.scenario, Options::default())?;
        let mut times = Vec::new();
        for tick in &self.ticks {
            let started = Instant::now();
            tick.play(game.server_mut());
            times.extend((!tick.in_warm_up).then(|| started.elapsed()));
        }
        let same = outcome(game.server()) == self.outcome;
        ensure!(same, "the same packets made another match");
        times.sort_unstable();
        Ok(times[times.len() / 2].as_nanos() as f64)
    }
}

/// The state's hash, and the bytes sent in all.
fn outcome(server: &Server) -> (u64, u64) {
    let stats = server.peers().filter_map(|peer| server.peer_stats(peer));
    (server.world().hash(), stats.map(|it| it.bytes_sent).sum())
}
