//! What the server keeps for one connection.

use std::time::Duration;

use super::PeerId;
use super::intake::Intake;
use super::interest::Roll;
use super::stream::Stream;
use crate::limits::DATAGRAMS_PER_TICK_MAX;
use crate::net::wire::Epoch;
use crate::net::wire::inputs::Acks;
use crate::net::wire::owned::{BASELINES, Owned};
use crate::world::ids::UnitId;

#[derive(Debug)]
pub(super) struct Peer {
    pub id: PeerId,
    pub unit: Option<UnitId>,
    /// Whether its hello has been accepted.
    pub greeted: bool,
    /// Whether its briefing includes the content.
    pub needs_rules: bool,
    pub epoch: Epoch,
    pub scene: Epoch,
    /// Whether it has shown that it is in this epoch, and so can read snapshots.
    pub listening: bool,
    pub last_heard: Duration,
    /// How many datagrams it may still send at once.
    allowance: f64,
    pub malformed: u32,
    pub intake: Intake,
    pub stream: Stream,
    pub sync: Sync,
    pub bytes_sent: u64,
    pub bytes_received: u64,
}

/// What it has been sent and has acknowledged in this epoch.
#[derive(Debug, Default)]
pub(super) struct Sync {
    /// The newest tick that it has heard of.
    heard: u64,
    /// Bit `n`: it holds all of the tick `n` before the last one run.
    pub acks: u128,
    pub units: Roll,
    pub objects: Roll,
    /// The own states that it may acknowledge yet, oldest first.
    pub owned: std::collections::VecDeque<Owned>,
    /// Whether it has acknowledged the first of them.
    pub has_baseline: bool,
    pub spare: Vec<Owned>,
}

impl Peer {
    pub fn new(id: PeerId, now: Duration, tick: u64) -> Self {
        Self {
            id,
            unit: None,
            greeted: false,
            needs_rules: true,
            epoch: Epoch::default(),
            scene: Epoch::default(),
            listening: false,
            last_heard: now,
            allowance: f64::MAX,
            malformed: 0,
            intake: Intake::default(),
            // Any start would do. This one lets a late first tick bring every counter near its wrap.
            stream: Stream::starting_at(tick),
            sync: Sync::default(),
            bytes_sent: 0,
            bytes_received: 0,
        }
    }

    /// Counts a datagram. False if the peer is flooding.
    pub fn admit(&mut self, now: Duration, tick_rate: u32) -> bool {
        // Hellos come 30 times a second whatever the tick rate.
        let per_second = f64::from(DATAGRAMS_PER_TICK_MAX * tick_rate.max(30));
        let earned = now.saturating_sub(self.last_heard).as_secs_f64() * per_second;
        // A server that stalled reads a backlog at once, so silence earns more than a second's worth.
        self.allowance = (self.allowance + earned).min(per_second.max(earned)) - 1.0;
        self.last_heard = self.last_heard.max(now);
        self.allowance >= 0.0
    }

    /// Sends it back through the handshake.
    pub fn begin_epoch(&mut self, tick: u64) {
        (self.epoch, self.listening) = (self.epoch.next(), false);
        self.sync = Sync::default();
        self.intake.restart(tick);
    }

    /// As [`begin_epoch`](Self::begin_epoch), and what it has not been told yet no longer matters.
    pub fn begin_scene(&mut self, tick: u64) {
        self.begin_epoch(tick);
        (self.scene, self.unit) = (self.epoch, None);
        self.stream = Stream::starting_at(self.stream.end());
    }

    /// `now` is the server's time in ticks.
    pub fn acknowledge(&mut self, acks: Acks, tick: u64, now: f64) {
        let sync = &mut self.sync;
        if acks.heard > sync.heard {
            sync.heard = acks.heard;
            self.intake.latency.sample(now - acks.heard as f64);
        }
        let age = (tick - acks.heard).min(u128::BITS.into()) as u32;
        sync.acks |= u128::from(acks.whole).checked_shl(age).unwrap_or(0);
        if let Some(index) = sync.owned.iter().position(|owned| owned.tick == acks.owned) {
            sync.spare.extend(sync.owned.drain(..index));
            sync.has_baseline = true;
        }
        self.stream.acknowledge(acks.stream);
    }
}

impl Sync {
    /// Memory for this tick's own state.
    pub fn next_owned(&mut self) -> Owned {
        if self.owned.len() + 1 >= BASELINES {
            self.has_baseline = false;
            self.spare.extend(self.owned.pop_front());
        }
        self.spare.pop().unwrap_or_default()
    }
}
