//! One player's end: predicts its own unit, mirrors the others, and settles its numbers.
//!
//! Each handshake ([`joining`]) starts a [`session`], which holds the predicted world. The
//! [`settlement`] of predicted numbers outlives sessions, so that a reload loses none.

mod arrivals;
mod clock;
mod connection;
mod diagnosis;
pub(crate) mod events;
mod joining;
pub(crate) mod kill_cam;
mod messages;
mod mirror;
mod objects;
mod observing;
mod perception;
mod prediction;
mod receive;
mod session;
mod settlement;
mod smoothing;
mod types;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use events::ClientEvent;
use joining::Joining;
use kill_cam::KillCam;
use messages::Mail;
use session::Session;
use settlement::Settlement;
pub use types::{ClientSettings, ClientStats, Status};

use super::camera::Camera;
use super::wire::Epoch;
use super::wire::bits::BitWriter;
use super::wire::handshake::{GOODBYES, HeldLevel, Hello, write_goodbye};
use super::{DisconnectReason, Malformed};
use crate::limits::SILENCE_SECONDS_MAX;
use crate::query::hooks::Hooks;
use crate::rules::Rules;
use crate::space::Mesh;
use crate::state::ids::UnitId;
use crate::state::input::Input;
use crate::world::view::View;

/// How often a joining client repeats its hello.
const HELLO_INTERVAL: Duration = Duration::from_millis(33);
/// How often a playing client sends when it has no new input.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(250);

/// Plays one unit on a [`Server`](crate::Server).
///
/// Give each datagram to [`handle_packet`](Self::handle_packet), best as it arrives. Then, each
/// frame:
///
/// 1. while [`poll_tick`](Self::poll_tick) gives a tick, call [`tick`](Self::tick) with its input;
/// 2. send all that [`poll_transmit`](Self::poll_transmit) gives;
/// 3. drain [`poll_event`](Self::poll_event), and draw [`view_at`](Self::view_at).
///
/// Every `now` is the time on one steady clock of the caller's, from any origin.
///
/// ```
/// use foreshock::{Client, ClientEvent, Controls};
/// # use std::time::Duration;
/// # fn send(_: &[u8]) {}
///
/// fn frame(client: &mut Client, controls: &mut Controls, now: Duration) {
///     while client.poll_tick(now).is_some() {
///         client.tick(controls.next_input(), &mut ());
///     }
///     while let Some(datagram) = client.poll_transmit() {
///         send(datagram);
///     }
///     while let Some(event) = client.poll_event() {
///         if let ClientEvent::Predicted { number, .. } = event {
///             println!("{} to {:?}", number.amount, number.target);
///         }
///     }
///     for unit in client.view_at(now).iter().flat_map(|view| view.units()) {
///         println!("{:?} stands at {:?}", unit.id(), unit.position());
///     }
/// }
/// ```
pub struct Client {
    settings: ClientSettings,
    rules: Option<Arc<Rules>>,
    /// The hash of the pack that it brought.
    content_hash: Option<u64>,
    /// The level that it brought or last downloaded.
    level: Option<Arc<Mesh>>,
    brought_level: bool,
    phase: Phase,
    /// The scene of the last session.
    scene: Option<Scene>,
    settlement: Settlement,
    mail: Mail,
    /// The time of the last `poll_tick`.
    now: Option<Duration>,
    last_heard: Option<Duration>,
    last_malformed: Option<Malformed>,
    /// When the next datagram is due.
    send_at: Duration,
    /// Whether a stamp has been given out that has had no input yet.
    awaits_input: bool,
    writer: BitWriter,
    datagram: Vec<u8>,
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("status", &self.status())
            .field("unit", &self.unit())
            .field("pending", &self.pending_count())
            .finish_non_exhaustive()
    }
}

/// What carries over from one session to the next while the scene stays the same.
#[derive(Clone, Copy)]
struct Scene {
    /// The epoch that began it.
    epoch: Epoch,
    /// The sequence number of the first report that has not been delivered.
    next_report: u64,
}

enum Phase {
    Joining(Joining),
    Playing(Box<Session>),
    Closed {
        reason: DisconnectReason,
        /// How many more to send.
        goodbyes: u8,
    },
}

impl Client {
    /// A client that is joining. With `rules` it joins only a server that has the same; with `None`
    /// it downloads the server's.
    pub fn new(rules: Option<Arc<Rules>>, settings: ClientSettings) -> Self {
        Self {
            settings,
            content_hash: rules.as_ref().map(|rules| rules.hash()),
            rules,
            level: None,
            brought_level: false,
            phase: Phase::Joining(Joining::default()),
            scene: None,
            settlement: Settlement::default(),
            mail: Mail::default(),
            now: None,
            last_heard: None,
            last_malformed: None,
            send_at: Duration::ZERO,
            awaits_input: false,
            writer: BitWriter::default(),
            datagram: Vec::new(),
        }
    }

    /// Brings the game's own copy of [`Settings::level`](crate::Settings::level). The client then
    /// joins only a server that has the same. Without this it downloads the server's.
    pub fn with_level(mut self, level: Arc<Mesh>) -> Self {
        (self.level, self.brought_level) = (Some(level), true);
        self
    }

    fn playing(&self) -> Option<&Session> {
        match &self.phase {
            Phase::Playing(session) if session.is_playing() => Some(session),
            _ => None,
        }
    }

    /// Where it stands.
    pub fn status(&self) -> Status {
        match self.phase {
            Phase::Closed { reason, .. } => Status::Disconnected(reason),
            _ if self.playing().is_some() => Status::Playing,
            _ => Status::Joining,
        }
    }

    /// The unit that it plays, while it is playing. An observer has none.
    pub fn unit(&self) -> Option<UnitId> {
        let session = self.playing().filter(|it| !it.is_observer());
        session.map(|session| session.unit)
    }

    /// What the server has it [observe](crate::Server::observe), if anything.
    pub fn camera(&self) -> Option<Camera> {
        self.playing()?.camera
    }

    /// The replay of the player's last death, from its [`ClientEvent::Died`] on. There is one only
    /// with [`ClientSettings::kill_cam`], and if this client could see the killer.
    pub fn take_kill_cam(&mut self) -> Option<KillCam> {
        match &mut self.phase {
            Phase::Playing(session) => session.kill_cam.take(),
            _ => None,
        }
    }

    /// The content that it brought or last downloaded.
    pub fn rules(&self) -> Option<&Arc<Rules>> {
        self.rules.as_ref()
    }

    /// Predicted numbers that are not settled yet.
    pub fn pending_count(&self) -> usize {
        self.settlement.pending_count()
    }

    /// Its reading of the link, while it is playing.
    pub fn stats(&self) -> Option<ClientStats> {
        let clock = &self.playing()?.clock;
        Some(ClientStats {
            round_trip: clock.round_trip(),
            margin: clock.margin(),
            view_lag: clock.view_lag(),
        })
    }

    /// When a readable datagram last came from the server, on the clock that this client is given.
    /// Until one has, it is the time of the first [`poll_tick`](Self::poll_tick).
    pub fn last_heard(&self) -> Option<Duration> {
        self.last_heard
    }

    /// What was wrong with the last data from the server that could not be used, if there was any.
    pub fn last_malformed(&self) -> Option<Malformed> {
        self.last_malformed
    }

    /// Changes [`ClientSettings::predict`]. What is pending is still settled.
    pub fn set_predict(&mut self, predict: bool) {
        self.settings.predict = predict;
    }

    /// Ends the connection. Send what [`poll_transmit`](Self::poll_transmit) gives once more, so
    /// that the server need not wait for a timeout.
    pub fn leave(&mut self) {
        self.close(DisconnectReason::Left, GOODBYES);
    }

    /// The tick that now needs an input, if one does. Until [`tick`](Self::tick) is called it gives
    /// the same again. Call it in every status: it also drives the handshake and the timeout.
    pub fn poll_tick(&mut self, now: Duration) -> Option<u64> {
        let now = *self
            .now
            .insert(self.now.map_or(now, |before| before.max(now)));
        let silence = now.saturating_sub(*self.last_heard.get_or_insert(now));
        if silence >= Duration::from_secs(SILENCE_SECONDS_MAX) {
            self.close(DisconnectReason::TimedOut, 0);
        }
        if let Err(fault) = self.advance_handshake() {
            self.fail(fault);
        }
        let Phase::Playing(session) = &mut self.phase else {
            return None;
        };
        self.awaits_input = self.awaits_input || session.next_stamp(now).is_some();
        self.awaits_input.then_some(session.stamp)
    }

    /// When [`poll_tick`](Self::poll_tick) or [`poll_transmit`](Self::poll_transmit) next has
    /// something, for a caller that sleeps. A datagram may bring that forward.
    pub fn next_tick_at(&self) -> Duration {
        let tick = self
            .playing()
            .map(|session| session.clock.reaches(session.stamp + 1));
        let tick = tick.filter(|at| Some(*at) > self.now);
        match self.phase {
            Phase::Closed { .. } => Duration::MAX,
            _ => tick.map_or(self.send_at, |at| at.min(self.send_at)),
        }
    }

    /// Runs the tick that [`poll_tick`](Self::poll_tick) gave, after rolling back to any news from
    /// the server. Does nothing if no tick is due.
    pub fn tick(&mut self, input: Input, hooks: &mut impl Hooks) {
        let (Phase::Playing(session), Some(now)) = (&mut self.phase, self.now) else {
            return;
        };
        if std::mem::take(&mut self.awaits_input) {
            self.send_at = now;
            let predict = self.settings.predict;
            if let Err(fault) = session.tick(now, input, predict, hooks, &mut self.settlement) {
                self.fail(fault);
            }
        }
    }

    /// The next datagram to send.
    pub fn poll_transmit(&mut self) -> Option<&[u8]> {
        let (now, w) = (self.now.unwrap_or_default(), &mut self.writer);
        let mut interval = HELLO_INTERVAL;
        match &mut self.phase {
            Phase::Closed { reason, goodbyes } => {
                *goodbyes = goodbyes.checked_sub(1)?;
                write_goodbye(w, *reason);
            }
            _ if self.now.is_none() => return None,
            _ if now < self.send_at => return self.mail.write(now, w).then(|| self.written()),
            Phase::Joining(joining) => {
                let hello = Hello {
                    sent_micros: now.as_micros() as u64,
                    content_hash: self.content_hash,
                    level: self.level.as_ref().map(|level| HeldLevel {
                        hash: level.hash(),
                        is_required: self.brought_level,
                    }),
                    chunk: joining.next_request(),
                };
                hello.write(w);
            }
            Phase::Playing(session) => {
                session.write_inputs(now, w);
                if session.is_playing() {
                    interval = KEEP_ALIVE_INTERVAL;
                }
            }
        }
        self.send_at = now.saturating_add(interval);
        Some(self.written())
    }

    fn written(&mut self) -> &[u8] {
        self.datagram.clear();
        self.writer.write_bytes(&mut self.datagram);
        &self.datagram
    }

    /// The next number, cue or change to show. Events wait until they are taken.
    pub fn poll_event(&mut self) -> Option<ClientEvent> {
        self.settlement.events.pop_front()
    }

    /// What the player sees at the tick that [`poll_tick`](Self::poll_tick) last gave. A shot
    /// aimed at a unit here is tested against just this pose on the server. `None` unless playing.
    pub fn view(&self) -> Option<View<'_>> {
        self.playing().map(|session| session.view(None))
    }

    /// What to draw at `now`, smooth between ticks. `None` unless playing.
    pub fn view_at(&self, now: Duration) -> Option<View<'_>> {
        let session = self.playing()?;
        let fraction = (session.clock.time(now) - session.stamp as f64).clamp(0.0, 1.0);
        Some(session.view(Some(fraction)))
    }
}

/// For the lab. These may change in any release.
#[cfg(feature = "unstable")]
impl Client {
    /// Restores the newest owner state afresh and hashes the result, with its tick. It equals
    /// [`Server::owner_hash`](crate::Server::owner_hash) of that tick.
    pub fn restored_hash(&self) -> Option<(u64, u64)> {
        use super::buckets::Buckets;
        use super::replication::owner_state::{OwnedEntity, OwnerState};

        let session = self.playing()?;
        let (world, sent) = (&session.world, session.owned.newest()?);
        let mut state = crate::state::State::default();
        for unit in sent
            .bearers()
            .filter_map(|it| session.mirror.state.units.get(it))
        {
            let unit_index = state.units.insert(world.rules(), unit.body);
            state.units[unit_index].clone_from(unit);
        }
        let left_out = sent
            .restore(session.unit, world.rules(), world.config(), &mut state)
            .ok()?;
        let (mut entities, mut restored) = (Buckets::default(), OwnerState::default());
        entities.reset(1);
        OwnedEntity::collect(&mut entities, &state, |unit| {
            (unit == session.unit).then_some(0)
        });
        let unit_index = state.units.index_of(session.unit)?;
        let (entities, stream_end) = (entities.get(0), sent.stream_end());
        restored.capture(
            world.rules(),
            &state,
            unit_index,
            entities,
            stream_end,
            |_| true,
        );
        Some((state.tick, restored.hash().wrapping_add(left_out)))
    }

    /// Where its own unit is predicted to be, without smoothing.
    pub fn predicted_position(&self) -> Option<crate::Vec3> {
        Some(self.playing()?.own().ok()?.position)
    }

    /// For each other unit: its distance in metres, and by how many ticks its newest pose is behind
    /// the newest snapshot.
    pub fn staleness(&self) -> impl Iterator<Item = (f32, u64)> {
        self.playing().into_iter().flat_map(|session| {
            let heard = session.arrivals.heard.unwrap_or(0);
            session.mirror.state.units.iter().filter_map(move |unit| {
                let (tick, _) = session.world.history().track(unit.id)?.newest();
                let distance = unit.position.distance(session.own().ok()?.position);
                Some((distance, heard.saturating_sub(tick)))
            })
        })
    }
}
