//! A few seeded rounds of what the fuzz targets do at length.

use foreshock::Vec3;
use foreshock::rng::DeterministicRng;

use crate::forge::{self, Lie};
use crate::link::Link;
use crate::rig::Rig;
use crate::tamper::{self, Direction, EDIT_BYTES};

#[test]
fn damaged_datagrams_panic_neither_side() {
    let mut dice = DeterministicRng::from_seed(1);
    for direction in [Direction::ToServer, Direction::ToClient] {
        let mut fought = 0;
        for _ in 0..40 {
            let script = [0; 16 * EDIT_BYTES].map(|_| dice.next_u32() as u8);
            let rig = tamper::play(direction, &script);
            fought += u32::from(rig.players[0].events.len() > 10);
        }
        assert!(fought >= 20, "only {fought} got past the handshake");
    }
}

/// Or the fuzzer's forgeries would stop at the decoder.
#[test]
fn a_forged_own_state_is_stepped() {
    let mut rig = Rig::new("[unit.hero]");
    rig.frames = 1;
    let hero = rig.spawn("hero", 1, [0.0, 0.0]);
    rig.join(hero, Link::rtt(2));
    let lie = Lie {
        age: 1,
        record: 0,
        word: 1,
        anchor: 2,
        offset: 2 * u64::from(9f32.to_bits()),
    };
    let datagram = &mut rig.players[0].down.flying[0].1;
    *datagram = forge::own_state(datagram, lie).unwrap();
    rig.run(1);
    assert_eq!(rig.players[0].sees(hero).unwrap().position(), Vec3::X * 9.0);
}
