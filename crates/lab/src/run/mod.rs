//! A networked match in memory: one server, and a client behind a simulated link for each player.

mod change;
mod meter;
mod player;
mod step;
mod trail;

use std::sync::Arc;
use std::time::Duration;

use foreshock::{
    Client, ClientEvent, ClientSettings, PeerId, Rules, Server, ServerEvent, ServerSettings,
    UnitId, View,
};
use rustc_hash::FxHashMap;

use crate::expect::Expectations;
use crate::{Crew, Group, Link, Report, Roster, Scenario, SetupError, Stage, Timeline, time};
use meter::Meter;
pub use player::Player;

/// Is told what happens in a match. Times are match time, which stays 0 through the warm-up.
#[allow(unused_variables)]
pub trait Observer {
    /// The server has run a tick. Its world holds that tick's events.
    fn server_tick(&mut self, time: Duration, server: &Server) {}
    /// The server has read a datagram, which arrived at this time on its own [clock](Match::clock).
    fn server_packet(&mut self, arrival: Duration, peer: PeerId, packet: &[u8]) {}
    /// A peer has joined or left.
    fn server_event(&mut self, time: Duration, event: &ServerEvent) {}
    /// A player's client has raised an event.
    fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {}
}

impl Observer for () {}

/// What a scenario does not say about a match.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The server's settings.
    pub server: ServerSettings,
    /// Every client's settings.
    pub client: ClientSettings,
    /// Whether clients come without the rules, and download them.
    pub download: bool,
}

/// A match on a virtual clock. It is the same in every run, however it is stepped.
///
/// It begins with a warm-up of a few seconds in which the clients join, and time 0 follows.
/// Invariants are checked all along. Between calls of [`advance_to`](Self::advance_to), anything
/// may be read or changed; [`finish`](Self::finish) plays what is left.
pub struct Match {
    /// Applies to clients that connect from now on.
    pub options: Options,
    scenario: Scenario,
    server: Server,
    roster: Roster,
    crew: Crew,
    expectations: Expectations,
    players: Vec<Player>,
    by_unit: FxHashMap<UnitId, usize>,
    by_peer: FxHashMap<PeerId, usize>,
    meter: Meter,
    /// The virtual clock, which starts with the warm-up.
    now: Duration,
    /// When match time is 0.
    origin: Duration,
    /// A tick of the server and its time, from which later ticks are counted.
    anchor: (u64, Duration),
    /// The server's work since its last tick.
    work: Duration,
    /// Packets on their way in: arrival, player and bytes.
    inbox: Vec<(Duration, usize, Vec<u8>)>,
    state_hash: u64,
    disconnects: Vec<String>,
}

/// A new connection.
struct Connection {
    client: Client,
    peer: PeerId,
    link: Link,
    now: Duration,
}

impl Match {
    /// Plays a whole scenario with nobody watching.
    pub fn run(scenario: &Scenario) -> Result<Report, SetupError> {
        Ok(Self::new(scenario, Options::default())?.finish(&mut ()))
    }

    /// A match at the start of its warm-up.
    pub fn new(scenario: &Scenario, options: Options) -> Result<Self, SetupError> {
        let origin = warm_up(scenario);
        let Stage {
            world,
            roster,
            crew,
        } = Stage::hosted(scenario, origin)?;
        let mut game = Self {
            anchor: (world.tick() + 1, Duration::ZERO),
            server: Server::new(world, options.server),
            options,
            scenario: scenario.clone(),
            expectations: Expectations::new(scenario, &roster),
            roster: roster.clone(),
            crew,
            players: Vec::new(),
            by_unit: FxHashMap::default(),
            by_peer: FxHashMap::default(),
            meter: Meter::default(),
            now: Duration::ZERO,
            origin,
            work: Duration::ZERO,
            inbox: Vec::new(),
            state_hash: 0,
            disconnects: Vec::new(),
        };
        for (unit, group) in roster.members(scenario).filter(|member| member.1.player) {
            let player = game.add_player(unit, group);
            game.players[player].link.healed = true;
        }
        Ok(game)
    }

    /// The scenario being played.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// Which units came from which of its groups.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// The first unit of the spawn with this name.
    pub fn unit(&self, name: &str) -> Option<UnitId> {
        let mut groups = self.scenario.groups.iter();
        let group = groups.position(|group| group.name.as_deref() == Some(name))?;
        self.roster.units(group).first().copied()
    }

    /// The match time, which stays 0 through the warm-up.
    pub fn time(&self) -> Duration {
        self.now.saturating_sub(self.origin)
    }

    /// The time on the server's clock, which starts with the warm-up.
    pub fn clock(&self) -> Duration {
        self.now
    }

    /// The server.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The server, for commands.
    pub fn server_mut(&mut self) -> &mut Server {
        &mut self.server
    }

    /// Every player so far: the scenario's in its order, then those who joined.
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// The players, to change their links or take their controls.
    pub fn players_mut(&mut self) -> &mut [Player] {
        &mut self.players
    }

    /// What a player's screen shows at this moment, between ticks too.
    pub fn view_of(&self, player: usize) -> Option<View<'_>> {
        let player = &self.players[player];
        player.client.view_at(player.clock.read(self.now))
    }

    /// How long a player's client has heard nothing from the server.
    pub fn silence_of(&self, player: usize) -> Duration {
        let player = &self.players[player];
        let now = player.clock.read(self.now);
        now.saturating_sub(player.client.last_heard().unwrap_or(now))
    }

    /// The results so far. Expectations and what is unsettled are judged only by `finish`.
    pub fn report(&self) -> Report {
        let mut report = self.meter.report();
        let timeline = self.timeline();
        report.ticks =
            (self.server.world().tick().min(timeline.end)).saturating_sub(timeline.start);
        report.state_hash = format!("{:016x}", self.state_hash);
        report.disconnects.clone_from(&self.disconnects);
        for player in &self.players {
            report.numbers += player.numbers();
            report.victims += player.victims();
            report.window_policy += player.window.numbers;
            report
                .violations
                .extend_from_slice(&player.checker.violations);
            for (cause, count) in player.tally.causes() {
                *report.causes.entry(cause).or_default() += count;
            }
        }
        report
    }

    fn timeline(&self) -> Timeline {
        self.roster.timeline()
    }

    fn next_tick_at(&self) -> Duration {
        let (tick, time) = self.anchor;
        time + time::span(self.server.world().tick() + 1 - tick, self.timeline().rate)
    }

    /// Gives a unit a player, and returns its index.
    fn add_player(&mut self, unit: UnitId, group: &Group) -> usize {
        let index = self.players.len();
        let seed = crate::subseed(self.scenario.seed, "link", index as u64);
        self.by_unit.insert(unit, index);
        let (client, peer) = self.connect(index, unit);
        let connection = Connection {
            client,
            peer,
            link: Link::new(group.link.clone(), seed, self.origin),
            now: self.now,
        };
        let driver = self.roster.driver(unit, group);
        (self.players).push(Player::new(
            index,
            unit,
            connection,
            driver,
            self.timeline(),
        ));
        index
    }

    fn connect(&mut self, player: usize, unit: UnitId) -> (Client, PeerId) {
        let peer = self.server.connect(self.now);
        // A player whose unit has been removed, or was in another scene, comes back without one.
        if self.by_unit.get(&unit) == Some(&player) {
            _ = self.server.possess(peer, unit);
        }
        self.by_peer.insert(peer, player);
        let rules: Option<Arc<Rules>> =
            (!self.options.download).then(|| Arc::clone(self.server.world().rules()));
        let client = Client::new(rules, self.options.client);
        match self.server.world().settings().level.clone() {
            Some(level) if !self.options.download => (client.with_level(level), peer),
            _ => (client, peer),
        }
    }
}

/// Whole seconds in which every client can join and find its margin. It depends only on the
/// links' delays, because a link loses nothing until its client is in.
fn warm_up(scenario: &Scenario) -> Duration {
    let links = scenario.groups.iter().filter(|group| group.player);
    let tick = time::span(1, scenario.settings.tick_rate.max(1));
    let slowest = links
        .map(|group| group.link.rtt + 2 * group.link.jitter + 2 * tick)
        .max();
    slowest.map_or(Duration::ZERO, |trip| {
        Duration::from_secs(2 + (4 * trip).as_secs())
    })
}
