//! The match of `duel.c` in plain Rust. C and C# must print the same line.

use std::error::Error;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{
    Call, Client, ClientEvent, ClientSettings, Contact, Deeds, Hooks, Input, Motion, Rules,
    Scenery, Server, ServerEvent, ServerSettings, Settings, Spawn, Team, UnitId, Vec3, View, World,
};

const TICKS: usize = 300;
const DELAY_TICKS: usize = 3;

struct Game;

impl Scenery for Game {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let (gap, way) = (3.0 - radius - from.z, to.z - from.z);
        let normal = Vec3::new(0.0, 0.0, -1.0);
        (way > 0.0 && way >= gap).then(|| Contact::new(gap.max(0.0) / way, normal))
    }
}

impl Hooks for Game {
    fn scenery(&self) -> Option<&dyn Scenery> {
        Some(self)
    }

    fn move_unit(&self, motion: &mut Motion<'_>) {
        if motion.input[0] != 0 {
            motion.walk.z *= 2.0;
        }
        motion.slide();
    }

    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        if let (Some(target), Some(force)) = (call.target(), call.value("force")) {
            deeds.damage(target, force * (1.0 + call.rng().double()), None);
        }
    }

    fn condition(&self, call: &Call<'_>) -> bool {
        let target = call.target().and_then(|id| call.view().unit(id));
        target.is_some_and(|unit| unit.health() < unit.max_health())
    }

    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        found.extend(call.view().units().map(|unit| unit.id()));
    }
}

fn play(view: Option<View<'_>>, wolf: UnitId, tick: u64) -> Input {
    let (mut input, outward) = (Input::default(), tick % 60 < 30);
    input.movement[1] = if outward { 1.0 } else { -1.0 };
    input.host[0] = outward.into();
    if let Some((view, wolf)) = view.and_then(|view| Some((view, view.unit(wolf)?))) {
        input.aim = Some(wolf.centre());
        input.press = view
            .rules()
            .find("bolt")
            .filter(|_| tick.is_multiple_of(10));
    }
    input
}

fn spawn(world: &mut World, name: &str, team: u32, x: f32) -> Result<UnitId, Box<dyn Error>> {
    let unit_type = world.rules().find(name).ok_or("no such unit type")?;
    Ok(world.spawn(Spawn::new(unit_type, Team(team), Vec3::new(x, 0.0, 0.0)))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = Arc::new(Rules::from_toml(include_str!("duel.toml"))?);
    let world = World::new(rules.clone(), Settings::seeded(1))?;
    let mut server = Server::new(world, ServerSettings::default());
    let mut client = Client::new(Some(rules), ClientSettings::default());
    let peer = server.connect(Duration::ZERO);
    let mage = spawn(server.world_mut(), "mage", 1, 0.0)?;
    let wolf = spawn(server.world_mut(), "wolf", 2, 8.0)?;
    let mut link: [[Vec<Vec<u8>>; 2]; DELAY_TICKS] = Default::default();
    let (mut predicted, mut confirmed) = (0, 0);

    for tick in 0..TICKS {
        let now = Duration::from_secs_f64(tick as f64 / 30.0);
        let [up, down] = &mut link[tick % DELAY_TICKS];
        for datagram in mem::take(up) {
            server.handle_packet(now, peer, &datagram);
        }
        for datagram in mem::take(down) {
            client.handle_packet(now, &datagram);
        }
        server.tick(now, &mut Game);
        while let Some(ServerEvent::Joined { peer, .. }) = server.poll_event() {
            server.possess(peer, mage)?;
        }
        while let Some((_, datagram)) = server.poll_transmit() {
            down.push(datagram.to_vec());
        }
        while let Some(tick) = client.poll_tick(now) {
            client.tick(play(client.view(), wolf, tick), &mut Game);
        }
        while let Some(datagram) = client.poll_transmit() {
            up.push(datagram.to_vec());
        }
        while let Some(event) = client.poll_event() {
            predicted += u32::from(matches!(event, ClientEvent::Predicted { .. }));
            confirmed += u32::from(matches!(event, ClientEvent::Confirmed { .. }));
        }
    }
    assert!(confirmed >= 40, "only {confirmed} numbers were confirmed");
    let hash = server.world().hash();
    println!("predicted {predicted}, confirmed {confirmed}, hash {hash:016x}");
    Ok(())
}
