//! A [`Server`] with default settings, whose units are walked by the [`Client`]s that possess them.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use bevy_replicon::bytes::Bytes;
use foreshock::{
    Client, ClientSettings, Command, Input, PeerId, ResourceId, Rules, Server, ServerEvent,
    ServerSettings, Settings, Spawn, Team, UnitId, Vec3, View, World,
};
use rustc_hash::FxHashMap;

use super::plan::{HEALTH, Plan, SPEED, Unit, WALKING};
use super::{Host, Packet};
use crate::clock::TICK_RATE;

/// How far ahead of its unit a player aims, in metres.
const AIM_DISTANCE: f32 = 20.0;

pub struct Foreshock {
    server: Server,
    plan: Rc<Plan>,
    health: ResourceId,
    units: Vec<UnitId>,
    peers: Vec<PeerId>,
    indices: FxHashMap<PeerId, usize>,
}

pub struct Player {
    client: Client,
    plan: Rc<Plan>,
    index: usize,
}

impl Host for Foreshock {
    type Client = Player;

    fn new(plan: Rc<Plan>) -> Self {
        let pack =
            format!("[unit.walker]\nstats = {{ max_health = {HEALTH}, move_speed = {SPEED} }}");
        let rules = Arc::new(Rules::from_toml(&pack).unwrap_or_else(|errors| panic!("{errors}")));
        let mut world = World::new(rules.clone(), Settings::seeded(1)).unwrap();
        let walker = rules.find("walker").unwrap();
        let spawn = |unit: &Unit| world.spawn(Spawn::new(walker, Team(1), unit.position.into()));
        let units: Vec<UnitId> = plan.at(0).iter().map(spawn).map(Result::unwrap).collect();
        let mut server = Server::new(world, ServerSettings::default());
        let peers: Vec<PeerId> = units.iter().map(|_| server.connect(time(0))).collect();
        Self {
            server,
            plan,
            health: rules.find("health").unwrap(),
            units,
            indices: peers.iter().copied().zip(0..).collect(),
            peers,
        }
    }

    fn tick(&mut self, tick: usize, inbox: &[Packet], mut send: impl FnMut(usize, usize, &[u8])) {
        let (server, now) = (&mut self.server, time(tick));
        for packet in inbox {
            server.handle_packet(now, self.peers[packet.client], &packet.bytes);
        }
        while let Some(event) = server.poll_event() {
            let ServerEvent::Joined { peer } = event else {
                panic!("on tick {tick}: {event:?}");
            };
            let unit = self.units[self.indices[&peer]];
            server.possess(peer, unit).unwrap();
        }
        let (before, after) = (self.plan.at(tick.saturating_sub(1)), self.plan.at(tick));
        for ((before, after), unit) in before.iter().zip(after).zip(&self.units) {
            if before.health != after.health {
                let command = Command::SetResource(self.health, after.health.into());
                server.world_mut().command(*unit, command).unwrap();
            }
        }
        server.tick(now, &mut ());
        while let Some((peer, bytes)) = server.poll_transmit() {
            send(self.indices[&peer], 0, bytes);
        }
    }

    fn unit(&self, unit: usize) -> Unit {
        read(&self.server.world().view(), self.units[unit])
    }

    fn client(&self, index: usize) -> Player {
        let rules = self.server.world().rules().clone();
        Player {
            client: Client::new(Some(rules), ClientSettings::default()),
            plan: self.plan.clone(),
            index,
        }
    }

    fn play(player: &mut Player, tick: usize, inbox: &[Packet], outbox: &mut Vec<Packet>) {
        // Half a tick each way.
        let now = (time(tick) + time(tick + 1)) / 2;
        for packet in inbox {
            player.client.handle_packet(now, &packet.bytes);
        }
        while let Some(stamp) = player.client.poll_tick(now) {
            // A world counts its first tick as 1.
            let input = player.input((stamp as usize).saturating_sub(1));
            player.client.tick(input, &mut ());
        }
        while let Some(bytes) = player.client.poll_transmit() {
            outbox.push(Packet {
                client: player.index,
                channel: 0,
                bytes: Bytes::copy_from_slice(bytes),
            });
        }
    }

    fn is_current(&self, player: &Player) -> bool {
        let current = player.client.staleness().filter(|ticks| *ticks == 0);
        let heard = player.client.restored_hash().map(|(tick, _)| tick);
        heard == Some(self.server.world().tick()) && current.count() == self.units.len() - 1
    }

    fn shown(&self, player: &Player, unit: usize) -> Unit {
        read(&player.client.view().unwrap(), self.units[unit])
    }
}

impl Player {
    fn input(&self, tick: usize) -> Input {
        let mut input = Input::default();
        if WALKING.contains(&tick) {
            let unit = self.plan.at(tick)[self.index];
            let heading = Vec3::new(unit.yaw.cos(), 0.0, unit.yaw.sin());
            input.movement = [heading.x, heading.z];
            input.aim = Some(Vec3::from(unit.position) + heading * AIM_DISTANCE);
        }
        input
    }
}

fn time(tick: usize) -> Duration {
    Duration::from_secs(tick as u64) / TICK_RATE as u32
}

fn read(view: &View<'_>, unit: UnitId) -> Unit {
    let unit = view.unit(unit).expect("every unit is in sight");
    Unit {
        position: unit.position().into(),
        yaw: unit.facing().z.atan2(unit.facing().x),
        health: unit.health() as u16,
    }
}
