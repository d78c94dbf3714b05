//! A server and its clients on a virtual clock, driven by name.

use std::sync::Arc;
use std::time::Duration;

use foreshock::content::Pack;
use foreshock::rng::DeterministicRng;
use foreshock::{
    Client, ClientEvent, ClientSettings, Controls, Definition, DisconnectReason, Event, Hooks,
    Limit, PeerId, Relevance, Rules, Server, ServerEvent, ServerSettings, Settings, Spawn, Status,
    Team, UnitId, UnitView, Vec3, World,
};

use crate::link::Link;

pub fn rules(content: &str) -> Arc<Rules> {
    let mut pack = Pack::new();
    pack.add_file("test.toml", content);
    Arc::new(pack.compile().unwrap_or_else(|errors| panic!("{errors}")))
}

/// Adds the allocations of a call into the library to `count`.
pub fn counted<T>(count: &mut u64, call: impl FnOnce() -> T) -> T {
    let mut result = None;
    *count += allocation_counter::measure(|| result = Some(call())).count_total;
    result.unwrap()
}

pub struct Player {
    pub client: Client,
    pub peer: PeerId,
    pub unit: UnitId,
    pub up: Link,
    pub down: Link,
    pub controls: Controls,
    /// Whom it aims at, where its own view has them.
    pub quarry: Option<UnitId>,
    /// The fraction by which its clock runs fast.
    pub drift: f64,
    /// A frozen game runs no frames, and its datagrams lie waiting.
    pub frozen: bool,
    /// The stamp of its last input.
    pub stamp: u64,
    /// Every event so far.
    pub events: Vec<ClientEvent>,
    pub allocations: u64,
}

impl Player {
    pub fn clock(&self, now: Duration) -> Duration {
        now.mul_f64(1.0 + self.drift)
    }

    fn frame(&mut self, now: Duration, dice: &mut DeterministicRng) {
        let (local, count) = (self.clock(now), &mut self.allocations);
        while let Some(bytes) = self.down.receive(now) {
            counted(count, || self.client.handle_packet(local, &bytes));
        }
        while let Some(stamp) = counted(count, || self.client.poll_tick(local)) {
            if let Some(quarry) = self.quarry {
                let seen = self.client.view().and_then(|view| view.unit(quarry));
                self.controls.aim = seen.map(|it| it.centre()).or(self.controls.aim);
                self.controls.target = Some(quarry);
            }
            self.stamp = stamp;
            let input = self.controls.next_input();
            counted(count, || self.client.tick(input, &mut ()));
        }
        while let Some(bytes) = counted(count, || self.client.poll_transmit()) {
            self.up.send(now, bytes, dice);
        }
        let client = &mut self.client;
        self.events
            .extend(std::iter::from_fn(|| client.poll_event()));
    }

    pub fn tap(&mut self, ability: &str) {
        let ability = self.client.rules().unwrap().find(ability).expect(ability);
        self.controls.tap(ability);
    }

    pub fn hold(&mut self, ability: &str) {
        let ability = self.client.rules().unwrap().find(ability).expect(ability);
        self.controls.press(ability);
    }

    /// Cuts or mends both directions.
    pub fn cut(&mut self, cut: bool) {
        (self.up.cut, self.down.cut) = (cut, cut);
    }

    pub fn is_playing(&self) -> bool {
        self.client.status() == Status::Playing
    }

    pub fn sees(&self, unit: UnitId) -> Option<UnitView<'_>> {
        self.client.view()?.unit(unit)
    }
}

pub struct Rig {
    pub server: Server,
    pub now: Duration,
    pub players: Vec<Player>,
    /// How often in a tick the clients run and datagrams are handed over.
    pub frames: u32,
    /// A stalled server neither reads nor ticks, and never makes up for it.
    pub stalled: bool,
    /// Every event of the server's world so far, with its tick.
    pub events: Vec<(u64, Event)>,
    pub departures: Vec<(PeerId, DisconnectReason)>,
    pub limits: Vec<(PeerId, Limit)>,
    /// If it is `Some`, every datagram that the server has sent.
    pub sent: Option<Vec<Vec<u8>>>,
    pub dice: DeterministicRng,
    /// The server's.
    pub allocations: u64,
    /// Only its `relevance` is asked.
    pub hooks: Option<Box<dyn Hooks>>,
}

impl Hooks for Relay<'_> {
    fn relevance(&self, relevance: &mut Relevance<'_>) {
        self.0.inspect(|hooks| hooks.relevance(relevance));
    }
}

struct Relay<'a>(Option<&'a dyn Hooks>);

impl Rig {
    pub fn new(content: &str) -> Self {
        Self::with(content, |_| {})
    }

    pub fn with(content: &str, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::seeded(1);
        adjust(&mut settings);
        let world = World::new(rules(content), settings).unwrap();
        Self::serving(world, ServerSettings::default())
    }

    pub fn serving(world: World, settings: ServerSettings) -> Self {
        Self {
            server: Server::new(world, settings),
            now: Duration::ZERO,
            players: Vec::new(),
            frames: 4,
            stalled: false,
            hooks: None,
            allocations: 0,
            events: Vec::new(),
            departures: Vec::new(),
            limits: Vec::new(),
            sent: None,
            dice: DeterministicRng::from_seed(1),
        }
    }

    pub fn id<I: Definition>(&self, name: &str) -> I {
        self.server.world().rules().find(name).expect(name)
    }

    pub fn tick(&self) -> u64 {
        self.server.world().tick()
    }

    /// The server's unit.
    pub fn unit(&self, unit: UnitId) -> UnitView<'_> {
        self.server.world().view().unit(unit).unwrap()
    }

    pub fn spawn(&mut self, unit: &str, team: u32, [x, z]: [f32; 2]) -> UnitId {
        let spawn = Spawn::new(self.id(unit), Team(team), Vec3::new(x, 0.0, z));
        self.server.world_mut().spawn(spawn).unwrap()
    }

    /// Connects a client for a unit, and returns its index. It has yet to shake hands.
    pub fn connect(&mut self, unit: UnitId, link: Link, client: Client) -> usize {
        let peer = self.server.connect(self.now);
        self.server.possess(peer, unit).unwrap();
        self.players.push(Player {
            client,
            peer,
            unit,
            up: link.clone(),
            down: link,
            controls: Controls::default(),
            quarry: None,
            drift: 0.0,
            frozen: false,
            stamp: 0,
            allocations: 0,
            events: Vec::new(),
        });
        self.players.len() - 1
    }

    /// A client that brings the server's pack.
    pub fn client(&self) -> Client {
        let rules = self.server.world().rules().clone();
        Client::new(Some(rules), ClientSettings::default())
    }

    /// Connects, and runs until the client has played for a second.
    pub fn join(&mut self, unit: UnitId, link: Link) -> usize {
        let index = self.connect(unit, link, self.client());
        self.await_playing(index);
        self.run(self.server.world().settings().tick_rate);
        index
    }

    pub fn await_playing(&mut self, index: usize) {
        self.run_until(|rig| rig.players[index].is_playing());
    }

    /// Returns how many ticks it took.
    #[track_caller]
    pub fn run_until(&mut self, done: impl Fn(&Self) -> bool) -> u32 {
        for ticks in 0..2_000 {
            if done(self) {
                return ticks;
            }
            self.run(1);
        }
        panic!("it never happened");
    }

    pub fn run(&mut self, ticks: u32) {
        self.run_watching(ticks, |_| {});
    }

    /// Calls `watch` after every frame.
    pub fn run_watching(&mut self, ticks: u32, mut watch: impl FnMut(&Self)) {
        let rate = self.server.world().settings().tick_rate;
        for frame in 0..ticks * self.frames {
            self.now += Duration::from_secs(1) / (rate * self.frames);
            if !self.stalled {
                self.serve(frame % self.frames == 0);
            }
            for player in self.players.iter_mut().filter(|it| !it.frozen) {
                player.frame(self.now, &mut self.dice);
            }
            watch(self);
        }
    }

    fn serve(&mut self, ticks: bool) {
        for player in &mut self.players {
            while let Some(bytes) = player.up.receive(self.now) {
                counted(&mut self.allocations, || {
                    self.server.handle_packet(self.now, player.peer, &bytes)
                });
            }
        }
        if ticks {
            counted(&mut self.allocations, || {
                self.server
                    .tick(self.now, &mut Relay(self.hooks.as_deref()))
            });
            let (tick, events) = (self.tick(), self.server.world().events());
            self.events
                .extend(events.iter().map(|event| (tick, event.clone())));
        }
        while let Some((peer, bytes)) = self.server.poll_transmit() {
            self.sent
                .iter_mut()
                .for_each(|sent| sent.push(bytes.to_vec()));
            if let Some(player) = self.players.iter_mut().find(|it| it.peer == peer) {
                player.down.send(self.now, bytes, &mut self.dice);
            }
        }
        while let Some(event) = self.server.poll_event() {
            match event {
                ServerEvent::Left { peer, reason, .. } => self.departures.push((peer, reason)),
                ServerEvent::LimitReached { peer, limit, .. } => self.limits.push((peer, limit)),
                _ => {}
            }
        }
    }
}
