//! A match in which one player's datagrams are damaged on their way, as a script of any bytes says.
//! The fuzz targets run this too. Real traffic, changed a little, gets far deeper than noise.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use foreshock::{AbilityId, Client, Command, Input, Rules, Status, Vec3};

use crate::forge::{self, Bits, Lie};
use crate::link::Link;
use crate::melee;
use crate::rig::{Rig, rules};

/// Bytes of script for one edit.
pub const EDIT_BYTES: usize = 12;
const EDITS_MAX: usize = 24;

/// Its first ability moves the id of every other.
static RELOADED: LazyLock<Arc<Rules>> =
    LazyLock::new(|| rules(concat!("[ability.a]\n", include_str!("melee.toml"))));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    ToServer,
    ToClient,
}

/// Panics if either side does, if a view holds nonsense, or if the other player is dropped.
/// Player 0 is the one tampered with.
pub fn play(direction: Direction, script: &[u8]) -> Rig {
    let mut rig = Rig::melee(30);
    rig.frames = 1;
    let [victim, bystander, _] = [0; 3].map(|_| rig.spawn_fighter());
    // Nothing that is done to a client can reach another, so there the time is better spent.
    if direction == Direction::ToServer {
        rig.connect(bystander, Link::rtt(2), rig.client());
        rig.run(2);
    }
    rig.connect(victim, Link::rtt(2), rig.client());
    rig.players.reverse();
    for edit in script.as_chunks::<EDIT_BYTES>().0.iter().take(EDITS_MAX) {
        let [head, kind, low, high, value @ ..] = *edit;
        for _ in 0..[0, 1, 2, 9][usize::from(head % 4)] {
            tick(&mut rig);
        }
        let place = u16::from_le_bytes([low, high]).into();
        match kind % 32 {
            31 => host(&mut rig, low),
            _ => tamper(&mut rig, direction, head / 4, kind, place, value),
        }
    }
    (0..6).for_each(|_| tick(&mut rig));
    for player in &rig.players[1..] {
        assert!(rig.server.peer_stats(player.peer).is_some());
    }
    rig
}

fn tick(rig: &mut Rig) {
    rig.brawl();
    let player = &rig.players[0];
    look(&player.client, rig.now);
    let dropped = matches!(player.client.status(), Status::Disconnected(_));
    if dropped && rig.server.peer_stats(player.peer).is_none() {
        let unit = rig.players.remove(0).unit;
        rig.connect(unit, Link::rtt(2), rig.client());
        rig.players.rotate_right(1);
    }
}

/// Reads all that a display would.
fn look(client: &Client, now: Duration) {
    black_box((client.stats(), client.next_tick_at()));
    let Some(view) = client.view_at(now) else {
        return;
    };
    let is_finite = |point: Vec3| <[f32; 3]>::from(point).iter().all(|it| it.is_finite());
    assert!(view.objects().all(|object| is_finite(object.position)));
    for unit in view.units() {
        assert!(is_finite(unit.centre()) && unit.health().is_finite());
        black_box((unit.facing(), unit.cast(), unit.respawn_in()));
        black_box(unit.effects().last());
    }
    let own = client.unit().and_then(|id| view.unit(id));
    let ability = view
        .rules()
        .all::<AbilityId>()
        .nth(view.tick() as usize % 9);
    if let Some((own, id)) = own.zip(ability) {
        black_box((own.ability(id), own.can_cast(id, &Input::default()).is_ok()));
    }
}

/// What sends clients back through the handshake.
fn host(rig: &mut Rig, choice: u8) {
    match choice % 4 {
        0 => black_box(rig.server.reload(RELOADED.clone())).unwrap_or(()),
        1 => _ = rig.server.change_scene(melee::world(30)),
        2 => {
            let world = rig.server.world_mut();
            world.command(rig.players[0].unit, Command::Remove).unwrap();
        }
        _ => {}
    }
    let moved = [0, rig.players.len(), 1, 1][usize::from(choice % 4)];
    for index in 0..moved {
        rig.players[index].unit = rig.spawn_fighter();
        let player = &rig.players[index];
        black_box(rig.server.possess(player.peer, player.unit)).ok();
    }
}

fn tamper(rig: &mut Rig, direction: Direction, which: u8, kind: u8, place: usize, value: [u8; 8]) {
    let player = &mut rig.players[0];
    let link = match direction {
        Direction::ToServer => &mut player.up,
        Direction::ToClient => &mut player.down,
    };
    let index = usize::from(which) % link.flying.len().max(1);
    let Some((at, honest)) = link.flying.remove(index) else {
        return link.deliver_at(rig.now, value.to_vec());
    };
    let (mut bits, number) = (Bits::of(&honest), u64::from_le_bytes(value));
    let start = place % (bits.0.len() + 1);
    let mut patch = Bits::default();
    // The top of `kind` says how much makes way for the patch.
    let mut replaced = [0, 1, 2, 3, 5, 7, 11, 16][usize::from(kind / 32)];
    match kind % 32 {
        0..6 => {
            replaced = 1;
            patch.flag(bits.0.get(start) == Some(&false))
        }
        6..10 => patch.put(number, replaced as u32),
        10..12 => patch.put(number, u32::from(value[7] % 64)),
        12..16 => patch.code(number >> 9 >> (value[0] % 55), u32::from(value[1] % 11)),
        16..18 => patch.wide(number >> (value[0] % 64)),
        18 => {
            replaced = bits.0.len();
            &mut patch
        }
        19 => return,
        20 => return link.deliver_at(at + Duration::from_millis(place as u64 % 1_500), honest),
        21 => return (0..=value[0] % 40).for_each(|_| link.deliver_at(at, honest.clone())),
        22 => {
            let from = number as usize % (start + 1);
            patch.0.extend(&bits.0[from..start]);
            &mut patch
        }
        _ if direction == Direction::ToServer => patch.put(number, 64),
        _ => {
            let lie = Lie {
                age: 1 + which / 16,
                record: (place >> 8) as u8 % 8,
                word: place as u8 % 128,
                anchor: kind >> 6,
                offset: if kind & 32 == 0 { number } else { number % 256 },
            };
            return link.deliver_at(at, forge::own_state(&honest, lie).unwrap_or(honest));
        }
    };
    let end = bits.0.len().min(start + replaced);
    bits.0.splice(start..end, patch.0);
    link.deliver_at(at, bits.bytes());
}
