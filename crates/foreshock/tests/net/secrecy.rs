//! A client learns nothing of a unit that it may not see.

use foreshock::{ClientEvent, Command, Input, Vec3};

use crate::duel::{CONTENT, duel, open};
use crate::link::Link;
use crate::rig::Rig;

const MORE: &str = r#"
[unit.lurker]
stats = { max_health = 1e6 }
abilities = ["haunt"]

[ability.haunt]
aim = "unit"
who = "all"
on_cast = [{ cue = "boo" }, { damage = 3 }, { apply = "burn" }, { spawn = "halo" }, { do = [{ cue = "echo" }], after = "100ms" }]

[object.halo]
attach = "source"
lifetime = "300ms"

[ability.sweep]
aim = "self"
on_cast = [{ to = { area = 500, where = "target.health > 0" }, do = [{ cue = "ping" }, { apply = "slowed" }, { damage = 1 }] }]
"#;

/// Every datagram that a player is sent while a lurker attacks it and the rival in its sight, and is
/// chased and hit by both. The lurker goes to `place` after it has hidden or left their range.
fn tape(hides: bool, place: Vec3, heading: [f32; 2]) -> Vec<Vec<u8>> {
    let mut rig = Rig::with(&format!("{CONTENT}{MORE}"), |it| it.interest = 50.0);
    let lurker = rig.spawn("lurker", 3, [0.0, 40.0]);
    let (mut rig, hero, rival) = open(rig, Link::rtt(100));
    for unit in [hero, rival] {
        rig.command(unit, Command::Learn(rig.id("sweep")));
    }
    rig.players[0].down.tape = Some(Vec::new());
    rig.players[0].controls.target = Some(lurker);
    rig.players[0].tap("ignite");
    rig.players[0].tap("seeker");
    rig.run(10);
    if hides {
        rig.apply(lurker, "veiled");
    }
    rig.command(lurker, Command::Teleport(place));
    for tick in 0..90 {
        let mut input = Input::default();
        input.movement = heading;
        input.press = (tick % 9 == 0).then(|| rig.id("haunt"));
        input.target = Some([hero, rival, lurker][tick / 9 % 3]);
        rig.server.world_mut().set_input(lurker, input);
        if tick % 20 == 0 {
            rig.players[0].tap("sweep");
            rig.press(rival, "sweep", rival);
        }
        rig.run(1);
    }
    let between = |a, b| rig.hits().any(|(_, it)| (it.source, it.target) == (a, b));
    assert!(
        [hero, rival]
            .iter()
            .all(|it| between(lurker, *it) && between(*it, lurker))
    );
    rig.players[0].down.tape.take().unwrap()
}

#[test]
fn no_datagram_depends_on_where_a_hidden_unit_is() {
    let here = tape(true, Vec3::new(20.0, 0.0, -20.0), [1.0, 0.0]);
    assert!(here == tape(true, Vec3::new(-3.0, 0.0, -9.0), [0.0, -1.0]));
    assert!(here != tape(false, Vec3::new(20.0, 0.0, -20.0), [1.0, 0.0]));
}

#[test]
fn no_datagram_depends_on_where_a_unit_out_of_range_is() {
    let here = tape(false, Vec3::new(36.0, 0.0, -36.0), [1.0, 0.0]);
    assert!(here == tape(false, Vec3::new(-200.0, 0.0, 9.0), [0.0, -1.0]));
}

#[test]
fn a_cast_at_a_unit_that_cannot_be_seen_is_refused() {
    for hides in [true, false] {
        let (mut rig, _, rival) = duel(Link::rtt(100));
        match hides {
            true => rig.apply(rival, "veiled"),
            false => rig.pose(rival, [101.0, 0.0]),
        }
        rig.run(10);
        assert!(rig.players[0].sees(rival).is_none());
        for ability in ["smite", "ignite", "seeker"] {
            rig.players[0].tap(ability);
            rig.run(10);
        }
        assert_eq!(rig.events, []);
    }
}

#[test]
fn hits_by_and_on_a_hidden_unit_are_reported_with_it_left_blank() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    rig.apply(rival, "veiled");
    rig.run(10);
    rig.press(rival, "smite", hero);
    rig.players[0].tap("nova");
    rig.run(20);
    let parties = rig.players[0].events.iter().map(|event| match event {
        ClientEvent::Reported { number } => (number.source, number.target),
        other => panic!("{other:?}"),
    });
    assert!(parties.eq([(None, Some(hero)), (Some(hero), None)]));
}

#[test]
fn an_ally_sees_a_hidden_unit() {
    let (mut rig, ..) = duel(Link::rtt(100));
    let ally = rig.spawn("hero", 1, [3.0, 3.0]);
    rig.press(ally, "vanish", ally);
    rig.run(10);
    assert!(rig.players[0].sees(ally).unwrap().is_hidden());
}
