//! A game's own mover inside the predicted step: it jumps over a hurdle in a level of triangles.
//!
//! The link takes 200 ms there and back and loses a tenth of all datagrams, so the client keeps
//! rolling back in mid-air. It still predicts every position to the bit.
//! Run it with `cargo run -p foreshock --example jumping --features mesh`.

use std::collections::{BTreeMap, VecDeque};
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use foreshock::rng::DeterministicRng;
use foreshock::{
    Client, ClientSettings, Hooks, Input, Mesh, Motion, Rules, Scenery, Server, ServerEvent,
    Settings, Spawn, Team, Vec3, World,
};

const GRAVITY: f32 = 20.0;
const JUMP_SPEED: f32 = 8.0;
/// In the first byte of `Input::host`, while the jump button is down.
const JUMP: u8 = 1;
const HURDLE_X: f32 = 12.0;
const TICK: Duration = Duration::from_millis(25);

struct Level(Mesh);

impl Level {
    /// A floor, and across it a hurdle one metre high.
    fn new() -> Result<Self, Box<dyn Error>> {
        let floor = [[-99.0, 0.0, -99.0], [0.0, 0.0, 99.0], [99.0, 0.0, -99.0]];
        let hurdle = [[0.0, -9.0], [0.0, 9.0], [1.0, 9.0], [1.0, -9.0]];
        let hurdle = hurdle.map(|[y, z]| [HURDLE_X, y, z]);
        let vertices = [&floor[..], &hurdle].concat();
        Ok(Self(Mesh::new(
            &vertices,
            &[[0, 1, 2], [3, 4, 5], [3, 5, 6]],
        )?))
    }
}

impl Hooks for Level {
    fn scenery(&self) -> Option<&dyn Scenery> {
        Some(&self.0)
    }

    /// All that it remembers is its upward speed. That lives in `state`, so rollback restores it.
    fn move_unit(&self, motion: &mut Motion<'_>) {
        let [a, b, c, d, ..] = motion.state;
        let mut rise = f32::from_le_bytes([a, b, c, d]) - GRAVITY * motion.seconds;
        motion.slide();
        if let Some(contact) = motion.advance(Vec3::Y * (rise * motion.seconds)) {
            let jumps = contact.normal.y > 0.7 && motion.input[0] == JUMP && motion.can_move;
            rise = if jumps { JUMP_SPEED } else { 0.0 };
        }
        motion.state[..4].copy_from_slice(&rise.to_le_bytes());
    }
}

/// One direction of the link.
struct Lane {
    dice: DeterministicRng,
    flying: VecDeque<(Duration, Vec<u8>)>,
    lost: u32,
}

impl Lane {
    fn new(seed: i32) -> Self {
        Self {
            dice: DeterministicRng::from_seed(seed),
            flying: VecDeque::new(),
            lost: 0,
        }
    }

    fn send(&mut self, now: Duration, datagram: &[u8]) {
        match self.dice.next_below(10) {
            0 => self.lost += 1,
            _ => self
                .flying
                .push_back((now + Duration::from_millis(100), datagram.into())),
        }
    }

    fn receive(&mut self, now: Duration) -> Option<Vec<u8>> {
        Some(self.flying.pop_front_if(|it| it.0 <= now)?.1)
    }
}

/// Where one side had the runner's feet after each tick.
type Trail = BTreeMap<u64, Vec3>;

/// The player runs into the hurdle, and after four seconds starts to jump.
fn script(ticks_played: usize) -> Input {
    let mut input = Input::default();
    input.movement = [f32::from(ticks_played > 40), 0.0];
    input.host[0] = JUMP * u8::from(ticks_played > 160 && ticks_played % 50 < 10);
    input
}

fn play(level: &mut Level) -> Result<(Trail, Trail, u32), Box<dyn Error>> {
    let rules = Arc::new(Rules::from_toml("[unit.runner]")?);
    let runner = Spawn::new(
        rules.find("runner").ok_or("no runner")?,
        Team(1),
        Vec3::ZERO,
    );
    let mut settings = Settings::seeded(1);
    settings.tick_rate = 40;
    let mut server = Server::new(World::new(rules.clone(), settings)?, Default::default());
    let unit = server.world_mut().spawn(runner)?;
    let peer = server.connect(Duration::ZERO);
    // An input that misses its tick is a misprediction whatever the mover, so leave room for loss.
    let mut settings = ClientSettings::default();
    settings.margin = Some(5 * TICK);
    let mut client = Client::new(Some(rules), settings);

    let (mut up, mut down) = (Lane::new(1), Lane::new(2));
    let (mut predicted, mut real) = (Trail::new(), Trail::new());
    for now in (0..480).map(|tick| TICK * tick) {
        while let Some(datagram) = up.receive(now) {
            server.handle_packet(now, peer, &datagram);
        }
        if let Some(ServerEvent::Joined { peer }) = server.poll_event() {
            server.possess(peer, unit)?;
        }
        server.tick(now, level);
        let view = server.world().view();
        real.extend(view.unit(unit).map(|it| (view.tick(), it.position())));
        while let Some((_, datagram)) = server.poll_transmit() {
            down.send(now, datagram);
        }

        while let Some(datagram) = down.receive(now) {
            client.handle_packet(now, &datagram);
        }
        while let Some(tick) = client.poll_tick(now) {
            client.tick(script(predicted.len()), level);
            let own = client.view().and_then(|view| view.unit(unit));
            predicted.extend(own.map(|it| (tick, it.position())));
        }
        while let Some(datagram) = client.poll_transmit() {
            up.send(now, datagram);
        }
    }
    Ok((predicted, real, up.lost + down.lost))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (predicted, real, lost) = play(&mut Level::new()?)?;
    let pairs = predicted
        .iter()
        .filter_map(|(tick, feet)| Some((tick, feet, real.get(tick)?)));
    for (tick, predicted, real) in pairs.clone() {
        assert_eq!(predicted, real, "on tick {tick}");
    }
    let airborne = pairs.clone().filter(|it| it.2.y > 0.1).count();
    println!(
        "{} ticks predicted exactly, {airborne} in the air, with {lost} datagrams lost",
        pairs.count()
    );
    assert!(airborne > 100 && lost > 50);

    let before_jumping = real.values().take_while(|feet| feet.y < 0.1);
    let stopped = before_jumping.last().ok_or("no trail")?.x;
    let reached = real.values().last().ok_or("no trail")?.x;
    println!("the hurdle stopped it at {stopped:.2} m, and by jumping it reached {reached:.2} m");
    assert!((stopped - (HURDLE_X - 0.5)).abs() < 0.01 && reached > HURDLE_X + 10.0);
    Ok(())
}
