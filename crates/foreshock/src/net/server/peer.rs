//! What the server keeps for one connection.

use std::time::Duration;

use super::acks::SnapshotAcks;
use super::baselines::Baselines;
use super::congestion::{Congestion, Sample};
use super::deliveries::Deliveries;
use super::handles::{Handles, PAGE};
use super::held::HeldUnits;
use super::input_queue::InputQueue;
use super::schedule::Schedule;
use super::stream::Stream;
use super::{PeerId, ServerSettings};
use crate::limits::{
    BACKLOG_MAX, DATAGRAMS_PER_TICK_MAX, HANDLES_MAX, Limit, MALFORMED_MAX, SILENCE_SECONDS_MAX,
    UNACKNOWLEDGED_SECONDS_MAX, UNITS_MAX, UPLOAD_BYTES_PER_SECOND_MAX,
};
use crate::net::camera::Camera;
use crate::net::channel::Channel;
use crate::net::game_data::PerUnit;
use crate::net::wire::Epoch;
use crate::net::wire::inputs::Acks;
use crate::net::{DisconnectReason, Malformed};
use crate::rules::defs::Visible;
use crate::space::Vec3;
use crate::state::history::SUBTICKS;
use crate::state::ids::{Team, UnitId};

/// Epochs that may begin before a peer answers. After more, it would take the newest for an old one.
const EPOCHS_MISSED_MAX: u8 = i8::MAX as u8;
/// This many good datagrams make up for one that could not be read.
const PARDON_DATAGRAMS: u32 = 32;
/// Bytes a second. It leaves room for the receipts that a client sends on top of its messages.
const UPLOAD_RATE: f64 = 1.5 * UPLOAD_BYTES_PER_SECOND_MAX as f64;

/// One place for each limit that a snapshot can reach.
pub(super) type LimitsReached = [Option<Limit>; 2];

/// `repr(C)` keeps the fields in this order, so that a pass over all peers reads only the start
/// of each.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Peer {
    pub id: PeerId,
    pub unit: Option<UnitId>,
    /// Only a peer without a unit has one.
    pub camera: Option<Camera>,
    /// Whether its hello has been accepted.
    pub greeted: bool,
    /// Whether its join data includes the content.
    pub needs_rules: bool,
    pub epoch: Epoch,
    /// The epoch that began its present scene.
    pub scene: Epoch,
    /// Whether it has shown that it is in this epoch, and so can read snapshots.
    pub listening: bool,
    /// Epochs begun since it was last known to be listening or joining.
    pub epochs_missed: u8,
    pub last_malformed: Option<Malformed>,
    pub inputs: InputQueue,
    last_heard: Duration,
    /// How many datagrams it may still send at once.
    allowance: f64,
    /// Bytes of join data that it may still be sent at once.
    pub download_allowance: f64,
    /// Bytes of messages that it may still send at once.
    upload_allowance: f64,
    /// Rises by [`PARDON_DATAGRAMS`] for a datagram that cannot be read, and sinks by 1 for any other.
    suspicion: u32,
    pub bytes_received: u64,
    pub bytes_sent: u64,
    /// `bytes_sent` after its messages were last written.
    pub bytes_at_messages: u64,
    /// Bytes by which its snapshots have overshot their budget, which the next ones make up for.
    pub overdraft: usize,
    /// `None` until the first message or data goes either way.
    pub channel: Option<Box<Channel>>,
    pub congestion: Congestion,
    pub stream: Stream,
    pub replica: Replica,
    pub sent_data: SentData,
    /// Where its camera is, and that camera's team.
    pub camera_place: (Vec3, Option<Team>),
    /// When each limit on its snapshots may next be reported.
    limits_quiet_until: [Duration; 2],
}

/// What the server knows of the client's copy of the world, in this epoch.
#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Replica {
    pub acks: SnapshotAcks,
    /// The newest tick that it has heard of.
    pub heard: u64,
    pub baselines: Baselines,
    pub units: Handles<HeldUnits>,
    /// Whom the last snapshot was for.
    pub viewer: Option<UnitId>,
    pub objects: Deliveries,
    pub solids: Deliveries,
    pub schedule: Schedule,
    /// Bits of fragmented unit records that its budget has yet to make up for.
    pub fragment_debt: usize,
}

/// What a peer has been sent of the game's data.
#[derive(Debug, Default)]
pub(super) struct SentData {
    pub of_match: u64,
    /// The audience that it was in, and the version.
    pub of_units: PerUnit<(Visible, u64)>,
    /// The scene that `of_units` is of.
    pub scene: Epoch,
    /// The place among the holders to check next.
    pub cursor: usize,
}

impl Peer {
    pub fn new(id: PeerId, now: Duration, tick: u64, settings: ServerSettings) -> Self {
        Self {
            id,
            unit: None,
            camera: None,
            camera_place: (Vec3::ZERO, None),
            greeted: false,
            needs_rules: true,
            epoch: Epoch::default(),
            scene: Epoch::default(),
            listening: false,
            epochs_missed: 0,
            last_heard: now,
            allowance: datagrams_per_second(1),
            suspicion: 0,
            last_malformed: None,
            download_allowance: f64::MAX,
            overdraft: 0,
            limits_quiet_until: [Duration::ZERO; 2],
            congestion: Congestion::new(settings.bytes_per_second),
            inputs: InputQueue::default(),
            // Any first number would do. With this one, a test that starts at a late tick also makes
            // the sequence numbers wrap.
            stream: Stream::starting_at(tick),
            replica: Replica::default(),
            channel: None,
            sent_data: SentData::default(),
            upload_allowance: UPLOAD_RATE,
            bytes_at_messages: 0,
            bytes_sent: 0,
            bytes_received: 0,
        }
    }

    /// Whether it plays or observes.
    pub fn has_view(&self) -> bool {
        self.unit.is_some() || self.camera.is_some()
    }

    pub fn channel(&mut self) -> &mut Channel {
        self.channel.get_or_insert_default()
    }

    /// Counts a datagram against the rate limit.
    pub fn admit(
        &mut self,
        now: Duration,
        tick_rate: u32,
        bytes_per_second: u32,
    ) -> Result<(), DisconnectReason> {
        let silence = now.saturating_sub(self.last_heard).as_secs_f64();
        self.last_heard = self.last_heard.max(now);

        let bytes = f64::from(bytes_per_second);
        self.download_allowance =
            (self.download_allowance + silence * bytes).min(bytes.max(32_768.0));

        let most = UPLOAD_RATE * SILENCE_SECONDS_MAX as f64;
        self.upload_allowance = (self.upload_allowance + silence * UPLOAD_RATE).min(most);

        // After a stall the server reads a backlog all at once, so the allowance earned during a
        // silence is kept until it is spent. Otherwise a peer saves up one second's worth at most.
        let per_second = datagrams_per_second(tick_rate);
        let earned = silence.min(SILENCE_SECONDS_MAX as f64) * per_second;
        let most = per_second.max(earned).max(self.allowance);
        self.allowance = (self.allowance + earned).min(most) - 1.0;
        match self.allowance >= 0.0 {
            true => Ok(()),
            false => Err(DisconnectReason::Flooding),
        }
    }

    /// Counts a datagram of messages against the limit on their bytes.
    pub fn admit_upload(&mut self, bytes: usize) -> bool {
        self.upload_allowance -= bytes as f64;
        self.upload_allowance >= 0.0
    }

    /// Notes what was wrong with a datagram, if anything. Fails once too many have been unreadable.
    pub fn note_fault(&mut self, fault: Option<Malformed>) -> Result<(), DisconnectReason> {
        self.last_malformed = fault.or(self.last_malformed);
        self.suspicion = match fault {
            None => self.suspicion.saturating_sub(1),
            Some(_) => self.suspicion + PARDON_DATAGRAMS,
        };
        match self.suspicion < MALFORMED_MAX * PARDON_DATAGRAMS {
            true => Ok(()),
            false => Err(DisconnectReason::Malformed),
        }
    }

    /// Fails if it has fallen silent, or left more unacknowledged than the server will remember.
    pub fn check_alive(
        &self,
        now: Duration,
        tick: u64,
        tick_rate: u32,
    ) -> Result<(), DisconnectReason> {
        if now.saturating_sub(self.last_heard) >= Duration::from_secs(SILENCE_SECONDS_MAX) {
            return Err(DisconnectReason::TimedOut);
        }
        let rate = u64::from(tick_rate);
        let (replica, overdue) = (
            &self.replica,
            tick.saturating_sub(UNACKNOWLEDGED_SECONDS_MAX * rate),
        );
        let is_overdue = |it: &Deliveries| it.has_left_before(overdue);
        // Peers take turns to have their objects checked, so that no tick is slow.
        let is_checked = (tick + self.id.index() as u64).is_multiple_of(64);
        let is_lost = self.stream.sender.len() > BACKLOG_MAX
            || self.epochs_missed > EPOCHS_MISSED_MAX
            || replica.units.pages.len() * PAGE + UNITS_MAX > HANDLES_MAX
            || (is_checked && (is_overdue(&replica.objects) || is_overdue(&replica.solids)));
        match is_lost {
            true => Err(DisconnectReason::Backlog),
            false => Ok(()),
        }
    }

    /// Of the limits that a snapshot reached, those that have not been reported in the last second.
    pub fn limits_to_report(
        &mut self,
        reached: LimitsReached,
        now: Duration,
    ) -> impl Iterator<Item = Limit> {
        let reached = reached.into_iter().zip(&mut self.limits_quiet_until);
        reached.filter_map(move |(limit, quiet_until)| {
            let limit = limit.filter(|_| now >= *quiet_until)?;
            *quiet_until = now.saturating_add(Duration::from_secs(1));
            Some(limit)
        })
    }

    /// Sends it back through the handshake.
    pub fn begin_epoch(&mut self, tick: u64) {
        (self.epoch, self.listening) = (self.epoch.next(), false);
        self.epochs_missed = self.epochs_missed.saturating_add(1);
        self.replica = Replica::default();
        self.inputs.restart(tick);
        self.stream.sender.restart();
        self.congestion.restart();
    }

    /// Like [`begin_epoch`](Self::begin_epoch), but it also loses its unit or camera, and its reports.
    pub fn begin_scene(&mut self, tick: u64) {
        self.begin_epoch(tick);
        (self.scene, self.unit, self.camera) = (self.epoch, None, None);
        self.stream = Stream::starting_at(self.stream.sender.end());
    }

    /// `now` is the server's time in ticks.
    pub fn acknowledge(&mut self, acks: &Acks, tick: u64, now: f64, tick_rate: u32) {
        let replica = &mut self.replica;
        if acks.heard > replica.heard {
            replica.heard = acks.heard;
            self.inputs.latency.sample(now - acks.heard as f64);
            let (heard, received) = (acks.heard, acks.received);
            let held = f64::from(acks.held) / SUBTICKS as f64;
            self.congestion.acknowledge(
                Sample {
                    heard,
                    received,
                    held,
                    now,
                },
                tick_rate,
            );
        }
        replica.acks.note(tick - acks.heard, acks.whole);
        replica.baselines.acknowledge(acks.owned);
        let settled = acks
            .heard
            .saturating_sub(self.inputs.latency.reordering_ticks());
        self.stream.sender.acknowledge(&acks.stream, settled, drop);
    }

    /// Prefetches the lists that its snapshot is written from.
    pub fn prefetch_lists(&self) {
        self.replica.units.prefetch();
        self.replica.objects.prefetch();
        self.replica.baselines.prefetch();
        self.stream.sender.prefetch();
        self.congestion.prefetch();
    }
}

/// Hellos come 30 times a second whatever the tick rate.
fn datagrams_per_second(tick_rate: u32) -> f64 {
    f64::from(DATAGRAMS_PER_TICK_MAX * tick_rate.max(30))
}
