//! A [`Server`] with default settings, whose units are played by the [`Client`]s that possess them.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{
    AbilityId, Client, ClientEvent, ClientSettings, Command, Event, Input, PeerId, ResourceId,
    Rules, Server, ServerEvent, ServerSettings, Settings, Spawn, Team, UnitId, Vec3, View, World,
};
use rustc_hash::FxHashMap;

use crate::check::Score;
use crate::clock::{self, TICK_RATE};
use crate::link::Packet;
use crate::plan::{self, COOLDOWN_TICKS, DAMAGE, HEALTH, Plan, RADIUS, RANGE, SPEED, Unit, Work};
use crate::rig::{Host, Node};

/// How far ahead of its unit a player with no target aims, in metres.
const AIM_DISTANCE: f32 = 20.0;

pub struct Foreshock {
    server: Server,
    plan: Arc<Plan>,
    health: ResourceId,
    units: Vec<UnitId>,
    peers: Vec<PeerId>,
    indices: FxHashMap<PeerId, usize>,
    score: Score,
}

pub struct Player {
    client: Client,
    plan: Arc<Plan>,
    index: usize,
    units: Vec<UnitId>,
    shoot: AbilityId,
    predicted_hits: usize,
}

fn pack(work: Work) -> String {
    let abilities = if work == Work::Fight { "'shoot'" } else { "" };
    let cooldown_ms = COOLDOWN_TICKS as usize * 1000 / TICK_RATE;
    let (least, most) = DAMAGE.into_inner();
    format!(
        "[unit.player]
        stats = {{ max_health = {HEALTH}, move_speed = {SPEED} }}
        radius = {RADIUS}
        abilities = [{abilities}]

        [ability.shoot]
        cooldown = '{cooldown_ms}ms'
        on_cast = [{{ damage = 'roll({least}, {most})', to = {{ ray = {RANGE} }} }}]"
    )
}

impl Foreshock {
    pub fn new(plan: Arc<Plan>) -> Self {
        let rules = Rules::from_toml(&pack(plan.work));
        let rules = Arc::new(rules.unwrap_or_else(|errors| panic!("{errors}")));
        let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
        let player = rules.find("player").unwrap();
        let spawn = |(index, unit): (usize, &Unit)| {
            let team = match plan.work {
                Work::Replicate => Team(1),
                Work::Fight => [Team(1), Team(2)][plan::team(index)],
            };
            world
                .spawn(Spawn::new(player, team, unit.position.into()))
                .unwrap()
        };
        let units: Vec<UnitId> = plan.at(0).iter().enumerate().map(spawn).collect();
        let mut server = Server::new(world, ServerSettings::default());
        let peers: Vec<PeerId> = units
            .iter()
            .map(|_| server.connect(Duration::ZERO))
            .collect();
        Self {
            server,
            plan,
            health: rules.find("health").unwrap(),
            units,
            indices: peers.iter().copied().zip(0..).collect(),
            peers,
            score: Score::default(),
        }
    }

    fn set_planned_health(&mut self, tick: usize) {
        let (before, after) = (self.plan.at(tick.saturating_sub(1)), self.plan.at(tick));
        for ((before, after), unit) in before.iter().zip(after).zip(&self.units) {
            if before.health != after.health {
                let command = Command::SetResource(self.health, after.health.into());
                self.server.world_mut().command(*unit, command).unwrap();
            }
        }
    }
}

impl Node for Foreshock {
    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let now = clock::tick_time(tick);
        for packet in inbox {
            self.server
                .handle_packet(now, self.peers[packet.client], &packet.bytes);
        }
        while let Some(event) = self.server.poll_event() {
            let ServerEvent::Joined { peer } = event else {
                panic!("on tick {tick}: {event:?}");
            };
            let unit = self.units[self.indices[&peer]];
            self.server.possess(peer, unit).unwrap();
        }
        if self.plan.work == Work::Replicate {
            self.set_planned_health(tick);
        }
        self.server.tick(now, &mut ());
        for event in self.server.world().events() {
            self.score.shots += usize::from(matches!(event, Event::Cast { .. }));
            self.score.hits += usize::from(matches!(event, Event::Hit(_)));
        }
        while let Some((peer, bytes)) = self.server.poll_transmit() {
            send(self.indices[&peer], 0, bytes);
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        read(&self.server.world().view(), self.units[unit])
    }
}

impl Host for Foreshock {
    type Client = Player;

    fn client(&self, index: usize) -> Player {
        let rules = self.server.world().rules().clone();
        Player {
            shoot: rules.find("shoot").unwrap(),
            client: Client::new(Some(rules), ClientSettings::default()),
            plan: self.plan.clone(),
            index,
            units: self.units.clone(),
            predicted_hits: 0,
        }
    }

    fn pose_age(&self, player: &Player) -> f64 {
        let (heard, _) = player.client.restored_hash().expect("it has joined");
        let behind: u64 = player.client.staleness().map(|it| it.1).sum();
        (self.server.world().tick() - heard) as f64 + behind as f64 / self.units.len() as f64
    }

    fn score(&self, players: &[Player]) -> Score {
        Score {
            predicted_hits: players.iter().map(|it| it.predicted_hits).sum(),
            ..self.score
        }
    }
}

impl Node for Player {
    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let now = clock::frame_time(tick);
        for packet in inbox {
            self.client.handle_packet(now, &packet.bytes);
        }
        while let Some(stamp) = self.client.poll_tick(now) {
            // A world counts its first tick as 1.
            let input = self.input((stamp as usize).saturating_sub(1));
            self.client.tick(input, &mut ());
        }
        while let Some(bytes) = self.client.poll_transmit() {
            send(self.index, 0, bytes);
        }
        while let Some(event) = self.client.poll_event() {
            self.predicted_hits += usize::from(matches!(event, ClientEvent::Predicted { .. }));
        }
        // A view interpolates only what is read, so read all that a game would draw.
        for unit in self.client.view_at(now).iter().flat_map(View::units) {
            black_box((unit.position(), unit.facing(), unit.health()));
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        read(&self.client.view().unwrap(), self.units[unit])
    }
}

impl Player {
    fn input(&self, tick: usize) -> Input {
        let mut input = Input::default();
        let Some(order) = self.plan.order(tick, self.index) else {
            return input;
        };
        let heading = Vec3::new(order.heading[0], 0.0, order.heading[1]);
        input.movement = order.heading;
        input.press = order.fire.then_some(self.shoot);
        input.aim = Some(match order.target {
            None => Vec3::from(self.plan.at(tick)[self.index].position) + heading * AIM_DISTANCE,
            Some(target) => {
                let view = self.client.view().expect("it has joined");
                let centre = |unit: usize| view.unit(self.units[unit]).unwrap().centre();
                let own = centre(self.index) + heading * (SPEED / TICK_RATE as f32);
                let seen = centre(target);
                let [x, z] = order.aim([own.x, own.z], [seen.x, seen.z]);
                Vec3::new(x, seen.y, z)
            }
        });
        input
    }
}

fn read(view: &View<'_>, unit: UnitId) -> Unit {
    let unit = view.unit(unit).expect("every unit is in sight");
    Unit {
        position: unit.position().into(),
        yaw: unit.facing().z.atan2(unit.facing().x),
        health: unit.health() as u16,
    }
}
