//! A modified client gains no shot, metre or rewind.

use foreshock::{AbilityId, Event, UnitId};

use crate::duel::duel;
use crate::forge::{self, Claim};
use crate::link::Link;
use crate::rig::Rig;

/// A duel in which the server gets player 0's acknowledgements, but only the inputs that a test
/// forges.
fn rigged() -> (Rig, UnitId, UnitId) {
    let (mut rig, hero, rival) = duel(Link::rtt(50));
    let up = &mut rig.players[0].up;
    (up.cut, up.tape) = (true, Some(Vec::new()));
    rig.run(1);
    (0..60).for_each(|_| send(&mut rig, &[]));
    (rig, hero, rival)
}

/// Runs a tick, having handed the server these inputs.
fn send(rig: &mut Rig, claims: &[Claim]) {
    let up = &mut rig.players[0].up;
    let honest = up.tape.as_ref().and_then(|tape| tape.last()).unwrap();
    up.deliver_at(rig.now, forge::inputs(honest, claims));
    rig.run(1);
    assert_eq!(rig.departures, []);
}

fn press(rig: &Rig, ability: &str, stamp: u64) -> Claim {
    let mut all = rig.server.world().rules().all::<AbilityId>();
    Claim {
        stamp,
        press: all.position(|it| it == rig.id(ability)).map(|it| it as u64),
        ..Claim::default()
    }
}

#[test]
fn a_target_400_ms_in_cover_cannot_be_hit_whatever_the_input_claims() {
    let hits = |ticks_in_cover: u64, backdated: u64, lag: u16| {
        let (mut rig, _, rival) = rigged();
        rig.pose(rival, [10.0, 5.0]);
        (0..ticks_in_cover).for_each(|_| send(&mut rig, &[]));
        let shot = press(&rig, "jab", rig.tick() + 1 - backdated);
        send(&mut rig, &[Claim { lag, ..shot }]);
        (0..30).for_each(|_| send(&mut rig, &[]));
        rig.hits().count()
    };
    assert_eq!(hits(3, 0, 5 * 16), 1, "an honest view time does reach back");
    for backdated in [0, 1, 3, 8, 13, 21, 40] {
        for lag in [0, 5 * 16, 13 * 16, 21 * 16, u16::MAX] {
            assert_eq!(hits(12, backdated, lag), 0, "{backdated} {lag}");
        }
    }
}

/// Ways to number inputs: the stamps to send on the tick after `tick`, given the last one sent.
const SCHEMES: [fn(u64, u64) -> Vec<u64>; 5] = [
    |_, last| (last + 1..=last + 30).collect(),
    |tick, _| (tick - 28..=tick + 1).collect(),
    |_, last| vec![last + 2, last + 3, last + 6],
    |tick, _| vec![tick - 19],
    |tick, _| (tick - 20..=tick + 1).filter(|_| tick % 21 == 0).collect(),
];

/// Runs 150 ticks in which every input moves flat out and presses an ability.
fn rush(scheme: fn(u64, u64) -> Vec<u64>, ability: &str) -> (Rig, UnitId) {
    let (mut rig, hero, _) = rigged();
    let (start, mut last) = (rig.tick(), rig.tick());
    for _ in 0..150 {
        let stamps = scheme(rig.tick(), last).into_iter();
        let claim = |stamp| Claim {
            movement: [-128, -128],
            ..press(&rig, ability, stamp)
        };
        // Two seconds ahead, it would only be sent back through the handshake.
        let open = start + 1..rig.tick() + 60;
        let claims: Vec<_> = stamps.filter(|it| open.contains(it)).map(claim).collect();
        last = claims.last().map_or(last, |it| it.stamp);
        send(&mut rig, &claims);
    }
    (rig, hero)
}

fn casts(rig: &Rig) -> Vec<u64> {
    let casts = rig
        .events
        .iter()
        .filter(|it| matches!(it.1, Event::Cast { .. }));
    casts.map(|it| it.0).collect()
}

#[test]
fn inputs_sent_faster_than_time_give_no_extra_shot_or_metre() {
    for scheme in SCHEMES {
        let (rig, hero) = rush(scheme, "rifle");
        // Five seconds, at five shots and five metres a second.
        assert!((20..=25).contains(&casts(&rig).len()), "{:?}", casts(&rig));
        assert!((5.0..25.001).contains(&rig.unit(hero).position().length()));
    }
}

#[test]
fn no_numbering_of_inputs_shortens_a_cast() {
    for scheme in SCHEMES {
        let (rig, _) = rush(scheme, "meditate");
        let (casts, start) = (casts(&rig), rig.tick() - 150);
        assert!(casts.len() >= 3 && casts[0] > start + 30, "{casts:?}");
        assert!(casts.windows(2).all(|it| it[1] >= it[0] + 30), "{casts:?}");
    }
}

#[test]
fn presses_backdated_into_a_stun_or_a_disarm_do_not_fire() {
    for effect in ["dazed", "fumbling"] {
        let (mut rig, hero, _) = rigged();
        rig.apply(hero, effect);
        (0..31).for_each(|_| send(&mut rig, &[]));
        let stamps = [19, 13, 7].map(|age| rig.tick() - age);
        let claims = stamps.map(|stamp| press(&rig, "rifle", stamp));
        send(&mut rig, &claims);
        assert_eq!(casts(&rig), [0; 0], "{effect}");
        let claim = press(&rig, "rifle", rig.tick() + 1);
        send(&mut rig, &[claim]);
        assert_eq!(casts(&rig).len(), 1, "{effect}");
    }
}

#[test]
fn an_ability_that_the_unit_lacks_cannot_be_pressed() {
    let (mut rig, hero, _) = rigged();
    rig.command(hero, foreshock::Command::Forget(rig.id("nova")));
    for ability in ["nova", "jab"] {
        let claim = press(&rig, ability, rig.tick() + 1);
        send(&mut rig, &[claim]);
    }
    assert_eq!(casts(&rig), [rig.tick()]);
}
