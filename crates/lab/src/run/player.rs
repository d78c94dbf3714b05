//! One player of a match: a client, its link, and whoever is at the controls.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::trail::Trail;
use foreshock::{Client, ClientEvent, Controls, Number, PeerId, Status, UnitId};

use super::meter::Meter;
use super::{Connection, Observer};
use crate::check::{Checker, Fact};
use crate::scenario::Count;
use crate::time::{self, Clock};
use crate::victims::{Victims, Witness};
use crate::window::Window;
use crate::{Driver, Link, Numbers, Tally, Timeline, Way};

/// The least time between two polls of an idle client.
const IDLE: Duration = Duration::from_millis(1);

/// One player of a match. It outlasts its connections, and keeps its index.
pub struct Player {
    /// The client of the latest connection.
    pub client: Client,
    /// Its link to the server.
    pub link: Link,
    /// Set this to play by hand. While it is set, the bot and script are not asked.
    pub controls: Option<Controls>,
    /// While set, the client neither ticks nor reads its packets, like a game that has hung.
    pub frozen: bool,
    pub(super) index: usize,
    pub(super) unit: UnitId,
    pub(super) peer: PeerId,
    /// Whether the server has the client as joined, and so owes it reports.
    pub(super) joined: bool,
    /// Whether its unit is in the world. Without one, it is told nothing.
    pub(super) has_unit: bool,
    /// Whether the connection has ended on either side.
    pub(super) left: bool,
    pub(super) driver: Driver,
    pub(super) checker: Checker,
    pub(super) tally: Tally,
    pub(super) window: Window,
    pub(super) trail: Trail,
    pub(super) witness: Witness,
    cues: BTreeMap<String, u64>,
    pub(super) clock: Clock,
    /// When the client last ran.
    now: Duration,
    /// The client's latest tick, and when it ran.
    stamp: (u64, Duration),
    /// The client's own work since its last tick.
    work: Duration,
}

impl Player {
    pub(super) fn new(
        index: usize,
        unit: UnitId,
        connection: Connection,
        driver: Driver,
        timeline: Timeline,
    ) -> Self {
        Self {
            client: connection.client,
            link: connection.link,
            controls: None,
            frozen: false,
            index,
            unit,
            peer: connection.peer,
            joined: false,
            has_unit: true,
            left: false,
            driver,
            checker: Checker::new(index, unit.to_bits().into(), timeline),
            tally: Tally::new(timeline),
            window: Window::default(),
            trail: Trail::default(),
            witness: Witness::default(),
            cues: BTreeMap::new(),
            // Give each client a clock of its own, as no two machines agree on the time.
            clock: Clock::new(
                connection.now,
                Duration::from_micros(1_234_567) * index as u32,
            ),
            now: connection.now,
            stamp: (0, connection.now),
            work: Duration::ZERO,
        }
    }

    /// Its place among the match's players.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its unit.
    pub fn unit(&self) -> UnitId {
        self.unit
    }

    /// What the server calls its latest connection.
    pub fn peer(&self) -> PeerId {
        self.peer
    }

    /// How its numbers have fared so far.
    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The tally's numbers, with the server's total.
    pub fn numbers(&self) -> Numbers {
        let mut numbers = self.tally.numbers();
        numbers.server_total = self.checker.server_total;
        numbers
    }

    /// What it has seen of the moving objects that came for it. `moved_m` is only in the report.
    pub fn victims(&self) -> Victims {
        self.witness.counts()
    }

    /// How often a cue has played on its screen, whoever caused it.
    pub fn cue_plays(&self, name: &str) -> u64 {
        self.cues.get(name).copied().unwrap_or(0)
    }

    /// Whether its client has neither left nor been dropped.
    pub fn is_connected(&self) -> bool {
        !self.left && !matches!(self.client.status(), Status::Disconnected(_))
    }

    /// Whether the invariants of a drained link apply to it.
    pub(super) fn is_in_play(&self) -> bool {
        self.has_unit && self.is_connected()
    }

    pub(super) fn count(&self, count: &Count) -> u64 {
        let numbers = self.tally.numbers();
        match count {
            Count::Predicted => numbers.predicted,
            Count::Confirmed => numbers.confirmed,
            Count::Corrected => numbers.corrected,
            Count::Rejected => numbers.rejected,
            Count::Reported => numbers.reported,
            Count::Overkill => numbers.overkill,
            Count::Total => numbers.shown_total,
            Count::Cue(name) => self.cue_plays(name),
        }
    }

    /// Replaces the client with a new one, which knows nothing of the old one's numbers.
    pub(super) fn reconnect(&mut self, client: Client, peer: PeerId) {
        (self.client, self.peer) = (client, peer);
        (self.joined, self.left) = (false, false);
        self.link.clear();
        self.checker.reconnect();
        self.tally.clear();
        self.window.clear();
    }

    /// Runs the client from `from` to `until`, each packet and tick at its exact time. `origin` is
    /// when match time is 0.
    pub(super) fn advance(
        &mut self,
        [origin, from, until]: [Duration; 3],
        meter: &mut Meter,
        observer: &mut dyn Observer,
    ) {
        if self.frozen {
            return;
        }
        self.clock.set_drift(from, self.link.settings.drift);
        let mut earliest = from;
        loop {
            let tick_at = self.clock.when(self.client.next_tick_at()).max(earliest);
            let arrival = self.link.next_arrival(Way::Down).unwrap_or(Duration::MAX);
            let now = tick_at.min(arrival).max(from).max(self.now);
            if now > until {
                return;
            }
            self.now = now;
            earliest = if self.run(meter) { now } else { now + IDLE };
            self.flush(meter);
            while let Some(event) = self.client.poll_event() {
                self.observe(&event, meter);
                observer.client_event(now.saturating_sub(origin), self, &event);
            }
        }
    }

    /// Gives the client what has arrived and the ticks that are due. Returns whether there were any.
    fn run(&mut self, meter: &mut Meter) -> bool {
        let (local, mut busy) = (self.clock.read(self.now), false);
        while let Some((_, packet)) = self.link.receive(Way::Down, self.now) {
            timed(&mut self.work, || self.client.handle_packet(local, &packet));
            busy = true;
        }
        while let Some(stamp) = timed(&mut self.work, || self.client.poll_tick(local)) {
            let input = match (&mut self.controls, self.client.view(), self.client.unit()) {
                (Some(controls), ..) if stamp <= self.tally.timeline.end => controls.next_input(),
                (None, Some(view), Some(unit)) if unit == self.unit => {
                    self.driver.input(&view, unit, stamp)
                }
                _ => Default::default(),
            };
            timed(&mut self.work, || self.client.tick(input, &mut ()));
            self.flush(meter);
            let work = std::mem::take(&mut self.work);
            if self.tally.timeline.contains(stamp) {
                meter.client_tick.record(work);
                if let Some(position) = self.client.predicted_position() {
                    self.trail.predict(stamp, position);
                }
            }
            (self.stamp, busy) = ((stamp, self.now), true);
            if let Some((tick, hash)) = self.client.restored_hash() {
                self.checker.feed(Fact::Restored { tick, hash });
            }
        }
        busy
    }

    fn flush(&mut self, meter: &mut Meter) {
        loop {
            let started = Instant::now();
            let Some(packet) = self.client.poll_transmit() else {
                return;
            };
            self.work += started.elapsed();
            if meter.running {
                meter.bytes[Way::Up as usize] += packet.len() as u64;
            }
            self.link.send(Way::Up, self.now, packet);
        }
    }

    fn observe(&mut self, event: &ClientEvent, meter: &mut Meter) {
        if let Some(fact) = Fact::of_event(event, self.stamp.0) {
            self.checker.feed(fact);
        }
        let drawn = self.tally.observe(event, self.unit);
        match (event, drawn) {
            (ClientEvent::Predicted { .. }, Some(number)) => {
                meter.shown_after.record(self.age(number));
                self.window.predict(number, self.now);
            }
            (ClientEvent::Reported { .. }, Some(number)) => {
                meter.shown_after.record(self.age(number));
                self.reported(number, number, meter);
            }
            (ClientEvent::Confirmed { .. }, Some(number)) => self.reported(number, number, meter),
            (ClientEvent::Corrected { number, .. }, Some(guess)) => {
                self.reported(guess, *number, meter)
            }
            (ClientEvent::Rejected { .. }, _) => self.window.sweep(self.now),
            (ClientEvent::Touched { object, .. }, _) => {
                self.witness.note_contact(*object, false, self.stamp.0)
            }
            (ClientEvent::Reported { number, .. }, None) => {
                let caught = number.id.and_then(|id| self.witness.take_hit(id.0));
                let own = self.client.view().and_then(|view| view.unit(self.unit));
                // A death moves the unit for reasons of its own.
                if let Some((caught, own)) = caught.zip(own.filter(|it| it.is_alive())) {
                    meter.moved.record(own.position().distance(caught));
                }
            }
            (ClientEvent::Cleared, _) => self.window.clear(),
            (ClientEvent::Cue { cue, .. }, _) => {
                let Some(view) = self.client.view() else {
                    return;
                };
                let name = view.rules().name(cue.cue_type);
                match self.cues.get_mut(name) {
                    Some(plays) => *plays += 1,
                    None => _ = self.cues.insert(name.to_owned(), 1),
                }
            }
            _ => {}
        }
    }

    fn reported(&mut self, drawn: Number, real: Number, meter: &mut Meter) {
        meter.reported_after.record(self.age(drawn));
        self.window.report(real, self.now);
    }

    /// How long ago this client ran the tick of a hit.
    fn age(&self, number: Number) -> Duration {
        let (stamp, ran_at) = self.stamp;
        let ticks = stamp.saturating_sub(number.tick);
        time::span(ticks, self.tally.timeline.rate) + (self.now - ran_at)
    }
}

/// Runs `work`, and adds the time that it took to `total`.
pub(super) fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *total += started.elapsed();
    result
}
