//! The match: a predicting player and three of the server's fighters, over a link that loses and
//! reorders.

use std::sync::Arc;
use std::time::Duration;

use foreshock::content::Pack;
use foreshock::rng::DeterministicRng;
use foreshock::{
    Call, Client, ClientEvent, ClientSettings, Deeds, Hooks, Input, Mesh, PartId, PeerId, Server,
    ServerEvent, ServerSettings, Settings, Spawn, Team, UnitId, Vec3, View, Wall, World,
};

const TICKS: u32 = 600;
const TICK: Duration = Duration::from_nanos(33_333_333);

#[derive(Default)]
pub struct Outcome {
    /// Of the server's state after each tick, and of all that the client showed.
    pub hash: u64,
    pub confirmed: u32,
}

impl Outcome {
    fn fold(&mut self, word: u64) {
        self.hash = (self.hash.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn fold_point(&mut self, point: Vec3) {
        for axis in <[f32; 3]>::from(point) {
            self.fold(axis.to_bits().into());
        }
    }

    fn watch(&mut self, client: &mut Client) {
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Predicted { number, .. }
                | ClientEvent::Corrected { number, .. }
                | ClientEvent::Reported { number, .. } => self.fold(number.amount.into()),
                ClientEvent::Confirmed { handle, .. } => {
                    self.confirmed += 1;
                    self.fold(handle.get());
                }
                ClientEvent::Cue { cue, .. } => self.fold_point(cue.point),
                _ => {}
            }
        }
        if let Some(view) = client.view() {
            view.units().for_each(|it| self.fold_point(it.position()));
            view.objects().for_each(|it| self.fold_point(it.position));
        }
    }
}

struct Smite;

impl Hooks for Smite {
    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        if let (Some(target), Some(force)) = (call.target(), call.value("force")) {
            deeds.damage(target, force * (1.0 + call.rng().double()), None);
        }
    }
}

/// One direction of the link.
struct Link {
    rng: DeterministicRng,
    in_flight: Vec<(u32, Vec<u8>)>,
}

impl Link {
    fn new(seed: i32) -> Self {
        let (rng, in_flight) = (DeterministicRng::from_seed(seed), Vec::new());
        Self { rng, in_flight }
    }

    fn send(&mut self, tick: u32, datagram: &[u8]) {
        if self.rng.next_below(20) > 0 {
            let due = tick + self.rng.range(2, 4) as u32;
            self.in_flight.push((due, datagram.to_vec()));
        }
    }

    fn arrivals(&mut self, tick: u32) -> impl Iterator<Item = Vec<u8>> {
        let due = self.in_flight.extract_if(.., move |it| it.0 <= tick);
        due.map(|it| it.1)
    }
}

/// Wanders, aims at an enemy and now and then presses a button at random.
fn choose(view: View<'_>, unit: UnitId, rng: &mut DeterministicRng) -> Option<Input> {
    let own = view.unit(unit)?;
    let enemies = view.units().filter(|it| it.team() != own.team());
    let enemy = enemies
        .filter(|it| it.is_alive())
        .max_by_key(|it| it.id())?;
    let mut input = Input::default();
    input.movement = [rng.range_float(-1.0, 1.0), rng.range_float(-1.0, 1.0)];
    (input.aim, input.target) = (Some(enemy.centre()), Some(enemy.id()));
    input.press = own.abilities().nth(rng.next_below(32) as usize);
    (input.jump, input.crouch) = (input.movement[0] > 0.9, input.movement[1] > 0.5);
    Some(input)
}

/// Rough ground below y = 0, for the match whose fighters have bodies.
fn hills() -> Mesh {
    let mut rng = DeterministicRng::from_seed(5);
    let place = |line: u32| line as f32 * 3.0 - 12.0;
    let vertices = (0..81).map(|at| [place(at / 9), -rng.range_float(0.5, 2.5), place(at % 9)]);
    let squares = (0..71).filter(|at| at % 9 < 8);
    let triangles = squares.flat_map(|at| [[at, at + 1, at + 9], [at + 1, at + 10, at + 9]]);
    Mesh::new(&Vec::from_iter(vertices), &Vec::from_iter(triangles))
        .expect("the indices are in range")
}

/// Returns the fighters too, the player's first.
fn start(pack: &Pack) -> (Server, PeerId, [UnitId; 4]) {
    let rules = Arc::new(pack.compile().expect("the pack is valid"));
    let fighter = rules.find("fighter").expect("the pack has a fighter");
    let mut settings = Settings::seeded(7);
    settings.size = Some([24.0, 24.0]);
    settings.walls = vec![Wall::new(
        Vec3::new(-1.0, 0.0, 3.0),
        Vec3::new(1.0, 3.0, 5.0),
    )];
    settings.level = rules.find::<PartId>("head").map(|_| hills().into());
    let mut world = World::new(rules, settings).expect("the settings are valid");
    let places = [
        (1, -5.0, 0.3),
        (2, 4.0, 1.1),
        (1, -3.0, 7.0),
        (2, 6.0, -4.0),
    ];
    let fighters = places.map(|(team, x, z)| {
        let spawn = Spawn::new(fighter, Team(team), Vec3::new(x, 0.0, z));
        world.spawn(spawn).expect("there is room")
    });
    let mut server = Server::new(world, ServerSettings::default());
    let peer = server.connect(Duration::ZERO);
    (server, peer, fighters)
}

pub fn play(pack: &Pack) -> Outcome {
    let (mut server, peer, [player, others @ ..]) = start(pack);
    let rules = server.world().rules().clone();
    let mut client = Client::new(Some(rules), ClientSettings::default());
    let (mut up, mut down) = (Link::new(1), Link::new(2));
    let (mut rng, mut outcome) = (DeterministicRng::from_seed(3), Outcome::default());

    for tick in 0..TICKS {
        let now = TICK * tick;
        for datagram in up.arrivals(tick) {
            server.handle_packet(now, peer, &datagram);
        }
        while let Some(event) = server.poll_event() {
            assert!(matches!(event, ServerEvent::Joined { .. }), "{event:?}");
            server.possess(peer, player).expect("the unit is free");
        }
        for unit in others {
            let input = choose(server.world().view(), unit, &mut rng);
            server
                .world_mut()
                .set_input(unit, input.unwrap_or_default());
        }
        server.tick(now, &mut Smite);
        outcome.fold(server.world().hash());
        while let Some((_, datagram)) = server.poll_transmit() {
            down.send(tick, datagram);
        }

        for datagram in down.arrivals(tick) {
            client.handle_packet(now, &datagram);
        }
        while client.poll_tick(now).is_some() {
            let input = client.view().and_then(|it| choose(it, player, &mut rng));
            client.tick(input.unwrap_or_default(), &mut Smite);
        }
        while let Some(datagram) = client.poll_transmit() {
            up.send(tick, datagram);
        }
        outcome.watch(&mut client);
    }
    outcome
}
