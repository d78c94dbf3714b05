//! What the server keeps for one connection.

use std::time::Duration;

use super::PeerId;
use super::baselines::Baselines;
use super::intake::Intake;
use super::roll::{Roll, UnitRoll};
use super::stream::Stream;
use crate::limits::{
    DATAGRAMS_PER_TICK_MAX, MALFORMED_MAX, SILENCE_SECONDS_MAX, UNACKNOWLEDGED_SECONDS_MAX,
};
use crate::net::wire::Epoch;
use crate::net::wire::inputs::Acks;
use crate::prefetch::prefetch;
use crate::state::ids::UnitId;

/// Epochs that may begin before a peer answers. After more, it would take the newest for an old one.
const EPOCHS_MISSED_MAX: u8 = i8::MAX as u8;
/// Good datagrams that make up for one that could not be read.
const PARDON_DATAGRAMS: u32 = 32;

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
    /// Epochs begun since it was last known to be listening or joining.
    pub epochs_missed: u8,
    pub last_heard: Duration,
    /// How many datagrams it may still send at once.
    allowance: f64,
    /// Rises by [`PARDON_DATAGRAMS`] for a datagram that cannot be read, and sinks by 1 for any other.
    suspicion: u32,
    /// Bytes of briefing that it may still be sent at once.
    pub briefing_bytes: f64,
    /// Bytes by which its snapshots have overshot their budget, which the next ones make up for.
    pub overdraft: usize,
    /// When each limit on its snapshots may next be reported.
    pub limits_quiet_until: [Duration; 2],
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
    pub units: UnitRoll,
    pub objects: Roll,
    pub owned: Baselines,
    /// Bits of fragmented unit records that its budget has yet to make up for.
    pub fragment_debt: usize,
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
            epochs_missed: 0,
            last_heard: now,
            allowance: datagrams_per_second(1),
            suspicion: 0,
            briefing_bytes: f64::MAX,
            overdraft: 0,
            limits_quiet_until: [Duration::ZERO; 2],
            intake: Intake::default(),
            // Any start would do. This one lets a late first tick bring every counter near its wrap.
            stream: Stream::starting_at(tick),
            sync: Sync::default(),
            bytes_sent: 0,
            bytes_received: 0,
        }
    }

    /// Counts a datagram. False if the peer is flooding.
    pub fn admit(&mut self, now: Duration, tick_rate: u32, bytes_per_second: u32) -> bool {
        let silence = now.saturating_sub(self.last_heard).as_secs_f64();
        self.last_heard = self.last_heard.max(now);

        let bytes = f64::from(bytes_per_second);
        self.briefing_bytes = (self.briefing_bytes + silence * bytes).min(bytes.max(32_768.0));

        // A server that stalled reads a backlog at once, so what silence earns is kept until it is
        // spent. A peer that is heard from saves up one second's worth at most.
        let per_second = datagrams_per_second(tick_rate);
        let earned = silence.min(SILENCE_SECONDS_MAX as f64) * per_second;
        let most = per_second.max(earned).max(self.allowance);
        self.allowance = (self.allowance + earned).min(most) - 1.0;
        self.allowance >= 0.0
    }

    /// Notes whether a datagram could be read. False if too many could not.
    pub fn is_trusted_after(&mut self, readable: bool) -> bool {
        self.suspicion = match readable {
            true => self.suspicion.saturating_sub(1),
            false => self.suspicion + PARDON_DATAGRAMS,
        };
        self.suspicion < MALFORMED_MAX * PARDON_DATAGRAMS
    }

    /// Whether it has left more unanswered than the server will keep track of.
    pub fn is_lost(&self, tick: u64, tick_rate: u32) -> bool {
        let rate = u64::from(tick_rate);
        let overdue = |left: u64| left != 0 && tick - left > UNACKNOWLEDGED_SECONDS_MAX * rate;
        self.epochs_missed > EPOCHS_MISSED_MAX
            || (tick.is_multiple_of(rate)
                && self.sync.objects.known.iter().any(|it| overdue(it.left)))
    }

    /// Sends it back through the handshake.
    pub fn begin_epoch(&mut self, tick: u64) {
        (self.epoch, self.listening) = (self.epoch.next(), false);
        self.epochs_missed = self.epochs_missed.saturating_add(1);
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
        sync.owned.acknowledge(acks.owned);
        self.stream.acknowledge(acks.stream);
    }

    /// Asks for all that its snapshot is written from.
    pub fn prefetch(&self) {
        let sync = &self.sync;
        prefetch(sync.units.steady.words.as_slice());
        prefetch(sync.units.unsteady.known.as_slice());
        prefetch(sync.objects.known.as_slice());
        sync.owned.shared.prefetch(sync.owned.next.as_ref());
        self.stream.prefetch();
    }
}

/// Hellos come 30 times a second whatever the tick rate.
fn datagrams_per_second(tick_rate: u32) -> f64 {
    f64::from(DATAGRAMS_PER_TICK_MAX * tick_rate.max(30))
}
