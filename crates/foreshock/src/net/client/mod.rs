//! One player's end: predicts its own unit, mirrors the others, and settles its numbers.

mod causes;
mod clock;
pub(crate) mod events;
mod joining;
mod mirror;
mod receive;
mod session;
mod settlement;
mod smoothing;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use clock::Clock;
use events::ClientEvent;
use joining::Joining;
use session::{CATCH_UP_SECONDS_MAX, Session};
use settlement::{Inbox, Settlement};

use super::DisconnectReason;
use super::wire::bits::{Reader, Writer};
use super::wire::handshake::{
    CLOCK_STEPS, Chunk, GOODBYES, Hello, Welcome, read_goodbye, write_goodbye,
};
pub use super::wire::reports::Number;
use super::wire::{Epoch, Packet};
use crate::limits::{DATAGRAM_BYTES_MAX, SILENCE_SECONDS_MAX};
use crate::query::hooks::Hooks;
use crate::rules::Rules;
use crate::state::ids::UnitId;
use crate::state::input::Input;
use crate::world::view::View;

/// How often a client with no input to send is heard from.
const GREETING_INTERVAL: Duration = Duration::from_millis(33);
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(250);

/// How a [`Client`] behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientSettings {
    /// True by default. Without it the player's unit moves, and its hits show, only when the server
    /// says so.
    pub predict: bool,
    /// How early inputs are to reach the server on average, up to a second. By default it adapts to
    /// jitter and loss. Less makes more presses late; more greys more hits on the dead.
    pub margin: Option<Duration>,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            predict: true,
            margin: None,
        }
    }
}

/// Where a [`Client`] stands with its server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// Shaking hands, downloading, or waiting to be given a unit. A change of content or scene
    /// comes back through here.
    Joining,
    /// It has a unit, a view and ticks.
    Playing,
    /// For good. To come back, make a new client and a new connection.
    Disconnected(DisconnectReason),
}

/// A [`Client`]'s reading of its link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// The mean time there and back.
    pub round_trip: Duration,
    /// How early its inputs reach the server, on average.
    pub margin: Duration,
    /// How far behind its own unit it shows the others, and so how far the server rewinds for it.
    pub view_lag: Duration,
}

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
    /// Of the pack that it brought.
    content_hash: Option<u64>,
    phase: Phase,
    /// The scene of the last session, and where its stream had got to.
    scene: Option<(Epoch, u64)>,
    settlement: Settlement,
    /// The time of the last `poll_tick`.
    now: Option<Duration>,
    last_heard: Option<Duration>,
    send_at: Duration,
    /// Whether a stamp has been given out that has had no input yet.
    awaits_input: bool,
    writer: Writer,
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

enum Phase {
    Joining(Joining),
    Playing(Box<Session>),
    Closed {
        reason: DisconnectReason,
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
            phase: Phase::Joining(Joining::default()),
            scene: None,
            settlement: Settlement::default(),
            now: None,
            last_heard: None,
            send_at: Duration::ZERO,
            awaits_input: false,
            writer: Writer::default(),
            datagram: Vec::new(),
        }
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

    /// The unit that it plays, while it is playing.
    pub fn unit(&self) -> Option<UnitId> {
        self.playing().map(|session| session.unit)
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

    /// Changes [`ClientSettings::predict`]. What is pending is still settled.
    pub fn set_predict(&mut self, predict: bool) {
        self.settings.predict = predict;
    }

    /// Ends the connection. Send what [`poll_transmit`](Self::poll_transmit) gives once more, so
    /// that the server need not wait for a timeout.
    pub fn leave(&mut self) {
        self.close(DisconnectReason::Left, GOODBYES);
    }

    fn close(&mut self, reason: DisconnectReason, goodbyes: u8) {
        if !matches!(self.phase, Phase::Closed { .. }) {
            self.phase = Phase::Closed { reason, goodbyes };
            if self.scene.take().is_some() {
                self.settlement.clear();
            }
        }
    }

    /// Takes one datagram. It runs no hooks, and one that cannot be read is dropped.
    pub fn handle_packet(&mut self, now: Duration, bytes: &[u8]) {
        if bytes.len() <= DATAGRAM_BYTES_MAX && self.read(now, &mut Reader::new(bytes)).is_some() {
            self.last_heard = Some(now);
        }
    }

    fn read(&mut self, now: Duration, r: &mut Reader<'_>) -> Option<()> {
        match (Packet::read(r)?, &mut self.phase) {
            (Packet::Goodbye, _) => self.close(read_goodbye(r)?, 0),
            (Packet::Greeting, _) => self.hear_welcome(now, Welcome::read(r)?),
            (Packet::Chunk, Phase::Joining(joining)) => {
                joining.hear_chunk(Chunk::read(r)?, r.rest())?
            }
            (Packet::Tick, Phase::Playing(session)) => {
                let idle = self
                    .now
                    .map_or(Duration::ZERO, |polled| now.saturating_sub(polled));
                let timely =
                    idle.as_secs_f64() < CATCH_UP_SECONDS_MAX + 1.0 / session.clock.ticks(1.0);
                session.receive(now, timely, r, &mut self.settlement)?;
            }
            _ => {}
        }
        Some(())
    }

    fn hear_welcome(&mut self, now: Duration, welcome: Welcome) {
        if let Phase::Playing(session) = &self.phase
            && welcome.epoch.is_after(session.epoch)
        {
            self.scene = self.scene.map(|(scene, _)| (scene, session.inbox.next()));
            (self.phase, self.awaits_input) = (Phase::Joining(Joining::default()), false);
            self.send_at = now;
        }
        if let Phase::Joining(joining) = &mut self.phase {
            joining.hear_welcome(now, welcome);
            let current = joining.welcome.map(|welcome| welcome.scene);
            if self
                .scene
                .take_if(|(scene, _)| current.is_some_and(|it| it != *scene))
                .is_some()
            {
                self.settlement.clear();
            }
        }
    }

    /// Starts a session if the handshake is done. `None` if what it brought makes no sense.
    fn try_to_start(&mut self) -> Option<()> {
        if let Phase::Joining(joining) = &self.phase
            && let Some(welcome) = joining.ready()
        {
            let world = joining.world(self.rules.as_ref())?;
            if self
                .rules
                .as_ref()
                .is_none_or(|rules| !Arc::ptr_eq(rules, &world.rules))
            {
                self.rules = Some(world.rules.clone());
                self.settlement.events.push_back(ClientEvent::RulesChanged);
            }
            let stream = self.scene.map_or(welcome.stream, |it| it.1);
            self.scene = Some((welcome.scene, stream));
            let clock = Clock::new(world.config.rate.0, &joining.probes, self.settings.margin);
            let tick = welcome.time / CLOCK_STEPS as u64;
            let session = Session::new(
                welcome.epoch,
                welcome.unit?,
                tick,
                world,
                clock,
                Inbox::starting_at(stream),
            );
            self.phase = Phase::Playing(Box::new(session));
        }
        match &mut self.phase {
            Phase::Playing(session) => session.start(),
            _ => Some(()),
        }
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
        if self.try_to_start().is_none() {
            self.close(DisconnectReason::Malformed, GOODBYES);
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
            if session
                .tick(
                    now,
                    input,
                    self.settings.predict,
                    hooks,
                    &mut self.settlement,
                )
                .is_none()
            {
                self.close(DisconnectReason::Malformed, GOODBYES);
            }
        }
    }

    /// The next datagram to send.
    pub fn poll_transmit(&mut self) -> Option<&[u8]> {
        let (now, w) = (self.now.unwrap_or_default(), &mut self.writer);
        let mut interval = GREETING_INTERVAL;
        match &mut self.phase {
            Phase::Closed { reason, goodbyes } => {
                *goodbyes = goodbyes.checked_sub(1)?;
                write_goodbye(w, *reason);
            }
            _ if self.now.is_none() || now < self.send_at => return None,
            Phase::Joining(joining) => {
                let hello = Hello {
                    sent_micros: now.as_micros() as u64,
                    content_hash: self.content_hash,
                    chunk: joining.next_request(),
                };
                hello.write(w);
            }
            Phase::Playing(session) => {
                session.write_inputs(w);
                if session.is_playing() {
                    interval = KEEP_ALIVE_INTERVAL;
                }
            }
        }
        self.send_at = now.saturating_add(interval);
        self.datagram.clear();
        self.writer.write_bytes(&mut self.datagram);
        Some(&self.datagram)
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
    /// Restores the newest own state afresh and sums up the result, with its tick. It equals
    /// [`Server::owner_hash`](crate::Server::owner_hash) of that tick.
    pub fn restored_hash(&self) -> Option<(u64, u64)> {
        use super::buckets::Buckets;
        use super::wire::owned::{Holding, Owned};

        let session = self.playing()?;
        let (world, sent) = (&session.world, session.owned.newest()?);
        let mut state = session.mirror.state.clone();
        let homeless = sent.restore(session.unit, &world.rules, &world.config, &mut state)?;
        let (mut holdings, mut restored) = (Buckets::default(), Owned::default());
        holdings.reset(1);
        Holding::collect(&mut holdings, &state, |unit| {
            (unit == session.unit).then_some(0)
        });
        let unit_index = state.units.index_of(session.unit)?;
        let (holdings, stream_end) = (holdings.get(0), sent.stream_end());
        restored.capture(
            &world.rules,
            &state,
            unit_index,
            holdings,
            stream_end,
            |_| true,
        );
        Some((state.tick, restored.hash().wrapping_add(homeless)))
    }

    /// For each other unit, by how many ticks its newest pose is behind the newest snapshot.
    pub fn staleness(&self) -> impl Iterator<Item = u64> {
        self.playing().into_iter().flat_map(|session| {
            let heard = session.arrivals.heard.unwrap_or(0);
            let tracks = session
                .mirror
                .state
                .units
                .iter()
                .filter_map(|it| session.world.history.track(it.id));
            tracks.map(move |track| heard.saturating_sub(track.newest().0))
        })
    }
}
