//! What fog and the game's relevance keep from a peer.

use std::collections::BTreeSet;
use std::time::Instant;

use foreshock::rng::DeterministicRng;
use foreshock::{
    ClientEvent, Command, Fog, Hooks, Input, Relevance, ServerSettings, Settings, UnitId, Vec3,
    Visible, Wall, World,
};

use crate::link::Link;
use crate::rig::{Rig, rules};

const CONTENT: &str = r#"
[unit.hero]
abilities = ["bolt", "smite"]
[ability.bolt]
on_cast = [{ spawn = "bolt" }]
[object.bolt]
speed = 10
lifetime = "3s"
[ability.smite]
aim = "unit"
on_cast = [{ damage = 10, to = "target" }]
"#;

const LURKER: &str = r#"
[unit.lurker]
abilities = ["haunt", "plot"]
animated = true
[unit.imp]
stats = { max_health = 1 }
[effect.cursed]
duration = "1s"
every = "300ms"
on_pulse = [{ damage = 1 }, { cue = "ache" }]
[object.halo]
attach = "source"
lifetime = "300ms"

[ability.haunt]
aim = "unit"
on_cast = [{ cue = "boo" }, { damage = 1 }, { apply = "cursed" }, { spawn = "halo" }]
[ability.plot]
cast_time = "100ms"
on_cast = [
  { cue = "mutter" },
  { spawn = "bolt", toward = "source" },
  { summon = "imp", at = "source", lifetime = "1s" },
  { damage = 2, to = { area = 3, who = "allies" } },
]
[ability.sweep]
on_cast = [{ to = { area = 100, where = "target.max_health > 1" }, do = [{ cue = "ping" }, { damage = 1 }, { apply = "cursed" }] }]
"#;

fn wall([x, z]: [f32; 2], [width, depth]: [f32; 2]) -> Wall {
    Wall::new(Vec3::new(x, 0.0, z), Vec3::new(x + width, 4.0, z + depth))
}

fn fogged(content: &str, fog: Fog, walls: Vec<Wall>) -> Rig {
    let (mut settings, mut server) = (Settings::seeded(1), ServerSettings::default());
    (settings.walls, settings.size, server.fog) = (walls, Some([60.0, 60.0]), fog);
    Rig::serving(World::new(rules(content), settings).unwrap(), server)
}

/// A player and an enemy, with a long wall between them.
fn divided(fog: Fog) -> (Rig, UnitId) {
    let mut rig = fogged(CONTENT, fog, vec![wall([0.0, -15.0], [1.0, 30.0])]);
    let [hero, foe] = [(1, -5.0), (2, 5.0)].map(|it| rig.spawn("hero", it.0, [it.1, 0.0]));
    rig.join(hero, Link::rtt(100));
    (rig, foe)
}

#[test]
fn a_team_shares_its_sight_only_if_asked_to() {
    for (fog, sees) in [
        (Fog::Off, [true; 2]),
        (Fog::Player, [false; 2]),
        (Fog::Team, [false, true]),
    ] {
        let (mut rig, foe) = divided(fog);
        let before = rig.players[0].sees(foe).is_some();
        let scout = rig.spawn("hero", 1, [8.0, 3.0]);
        rig.run(10);
        assert_eq!([before, rig.players[0].sees(foe).is_some()], sees);
        assert!(rig.players[0].sees(scout).is_some());
    }
}

#[test]
fn an_unseen_unit_cannot_be_targeted_and_its_objects_wait_until_they_are_in_sight() {
    let (mut rig, foe) = divided(Fog::Player);
    rig.players[0].controls.target = Some(foe);
    rig.players[0].tap("smite");
    let mut input = Input::default();
    (input.press, input.aim) = (Some(rig.id("bolt")), Some(Vec3::new(-1.0, 1.0, 25.0)));
    rig.server.world_mut().set_input(foe, input);
    let objects = |rig: &Rig| rig.players[0].client.view().unwrap().objects().count();
    let ticks = rig.run_until(|rig| objects(rig) > 0);
    assert!((30..70).contains(&ticks), "{ticks}");
    assert_eq!(rig.hits().count(), 0);
}

/// A lurker beyond a wall attacks a player and a rival in its sight, and is hit by both. Meanwhile
/// it walks, casts, shoots, summons, kills its summons and is renamed. The player's link is taped.
fn haunt(fog: Fog, place: [f32; 2], heading: [f32; 2], name: &str) -> (Rig, UnitId) {
    let walls = vec![wall([0.0, -40.0], [1.0, 80.0])];
    let mut rig = fogged(&format!("{CONTENT}{LURKER}"), fog, walls);
    let [hero, rival] = [(1, 0.0), (2, 4.0)].map(|it| rig.spawn("hero", it.0, [-5.0, it.1]));
    let lurker = rig.spawn("lurker", 3, place);
    rig.connect(hero, Link::rtt(100), rig.client());
    rig.players[0].down.tape = Some(Vec::new());
    rig.await_playing(0);
    for unit in [hero, rival] {
        rig.command(unit, Command::Learn(rig.id("sweep")));
    }
    for tick in 0..90 {
        let mut input = Input::default();
        input.movement = heading;
        input.press = (tick % 8 == 0).then(|| rig.id(["haunt", "haunt", "plot"][tick / 8 % 3]));
        input.target = Some([hero, rival, hero][tick / 8 % 3]);
        rig.server.world_mut().set_input(lurker, input);
        if tick % 20 == 10 {
            rig.players[0].tap("sweep");
            rig.press(rival, "sweep", rival);
            let name = format!("{name} {tick}");
            (rig.server
                .set_unit_data(lurker, "name", Visible::All, name.as_bytes()))
            .unwrap();
        }
        rig.run(1);
    }
    for (a, b) in [
        (lurker, hero),
        (hero, lurker),
        (lurker, rival),
        (rival, lurker),
    ] {
        assert!(rig.hits().any(|(_, it)| (it.source, it.target) == (a, b)));
    }
    (rig, lurker)
}

#[test]
fn no_datagram_depends_on_the_place_or_the_data_of_an_unseen_unit() {
    for (fog, is_secret) in [(Fog::Off, false), (Fog::Player, true), (Fog::Team, true)] {
        let tapes = [
            haunt(fog, [8.0, -9.0], [1.0, 0.0], "Ada"),
            haunt(fog, [20.0, 12.0], [0.0, -1.0], "Brunhilde"),
        ];
        let [here, there] = tapes.map(|(mut rig, _)| rig.players[0].down.tape.take().unwrap());
        assert_eq!(here == there, is_secret, "{fog:?}");
    }
}

#[test]
fn nothing_that_a_client_is_given_names_an_unseen_unit() {
    for fog in [Fog::Off, Fog::Player, Fog::Team] {
        let (rig, lurker) = haunt(fog, [8.0, -9.0], [1.0, 0.0], "Ada");
        let (player, it) = (&rig.players[0], Some(lurker));
        let any = |test: &dyn Fn(&ClientEvent) -> bool| player.events.iter().any(test);
        let told = [
            player.sees(lurker).is_some(),
            player.client.view().unwrap().objects().count() > 0,
            player.client.unit_data(lurker).is_some(),
            player.numbers().any(|number| number.source == it),
            player.numbers().any(|number| number.target == it),
            any(&|event| matches!(event, ClientEvent::Cue { cue, .. } if cue.source == it)),
            any(&|event| matches!(event, ClientEvent::Cue { cue, .. } if cue.target == it)),
            any(&|event| matches!(event, ClientEvent::Cast { unit, .. } if *unit == lurker)),
            any(&|event| matches!(event, ClientEvent::Died { .. })),
        ];
        assert_eq!(told, [fog == Fog::Off; 9], "{fog:?}");
    }
}

#[test]
fn the_game_has_the_last_word() {
    struct Party([UnitId; 2]);
    impl Hooks for Party {
        fn relevance(&self, relevance: &mut Relevance<'_>) {
            assert!(relevance.view().unit(relevance.viewer().unwrap()).is_some());
            relevance.show(self.0[0]);
            relevance.hide(self.0[1]);
        }
    }
    let mut rig = Rig::new(CONTENT);
    let [hero, far, near] = [0.0, 900.0, 3.0].map(|x| rig.spawn("hero", 1, [x, 0.0]));
    rig.join(hero, Link::rtt(0));
    let known = |rig: &Rig| [far, near].map(|unit| rig.players[0].sees(unit).is_some());
    assert_eq!(known(&rig), [false, true]);
    rig.hooks = Some(Box::new(Party([far, near])));
    rig.run(5);
    assert_eq!(known(&rig), [true, false]);
    rig.hooks = None;
    rig.run(5);
    assert_eq!(known(&rig), [false, true]);
}

/// Rooms of 12 m with doorways, and units of two teams who wander through them.
fn brawl(fog: Fog, count: usize, link: Link) -> Rig {
    let corners = (0..25).map(|it| [it % 5, it / 5].map(|it| it as f32 * 12.0 - 30.0));
    let walls = corners.flat_map(|at| [wall(at, [9.0, 0.5]), wall(at, [0.5, 9.0])]);
    let mut rig = fogged(CONTENT, fog, walls.collect());
    rig.frames = 2;
    for index in 0..count {
        let room = index * 7 % 25;
        let at = [room % 5, room / 5].map(|it| it as f32 * 12.0 - 24.0);
        let unit = rig.spawn("hero", 1 + index as u32 % 2, at);
        rig.connect(unit, link.clone(), rig.client());
    }
    rig.run_until(|rig| rig.players.iter().all(|it| it.is_playing()));
    rig.run(30);
    rig
}

fn wander(rig: &mut Rig, dice: &mut DeterministicRng) {
    for player in &mut rig.players {
        if dice.next_below(40) == 0 || player.controls.movement == [0.0; 2] {
            let angle = dice.next_below(628) as f32 / 100.0;
            player.controls.movement = [angle.cos(), angle.sin()];
        }
    }
    rig.run(1);
}

/// The points of a unit's outline that it could bring somewhere within `reach`, with that spot in
/// a straight line from it.
fn reachable(rig: &Rig, unit: UnitId, reach: f32) -> Vec<Vec3> {
    let (view, centre) = (rig.server.world().view(), rig.unit(unit).centre());
    let offsets = (0..64 * 12).map(|it| {
        let (angle, metres) = (
            (it % 64) as f32 / 64.0 * std::f32::consts::TAU,
            (12 - it / 64) as f32 / 12.0,
        );
        Vec3::new(angle.cos(), 0.0, angle.sin()) * (metres * reach)
    });
    let points = offsets.map(|offset| centre + offset);
    points
        .filter(|it| view.line_of_sight(centre, *it))
        .collect()
}

/// Counts enemies coming into sight on a player's screen, and those of them that it knew already.
fn check_brawl(count: usize, ticks: u32) {
    let (mut rig, mut dice) = (
        brawl(Fog::Player, count, Link::ordinary()),
        DeterministicRng::from_seed(3),
    );
    let (mut in_sight, mut entries, mut late, mut told, mut pairs) = (BTreeSet::new(), 0, 0, 0, 0);
    let (mut checked, mut leaks) = (0, 0);
    let mut past = std::collections::VecDeque::new();
    for tick in 0..ticks {
        wander(&mut rig, &mut dice);
        let view = rig.server.world().view();
        let centres: Vec<_> = rig
            .players
            .iter()
            .map(|it| rig.unit(it.unit).centre())
            .collect();
        past.push_front(centres);
        past.truncate(4);
        for (index, player) in rig.players.iter().enumerate() {
            let eye = player.sees(player.unit).unwrap().centre();
            for (other, foe) in rig
                .players
                .iter()
                .enumerate()
                .filter(|it| (it.0 + index) % 2 == 1)
            {
                let is_known = player.sees(foe.unit).is_some();
                (told, pairs) = (told + u32::from(is_known), pairs + 1);
                // The screen has the player ahead of the server, and others about three ticks behind.
                if !view.line_of_sight(eye, past[past.len() - 1][other]) {
                    in_sight.remove(&(index, other));
                } else if in_sight.insert((index, other)) {
                    (entries, late) = (entries + 1, late + u32::from(!is_known));
                }
                if is_known && tick % 60 == 0 {
                    // The look-ahead, the snapshot's trip and the unit's radius.
                    let reach = 5.0 * (0.5 + 0.15) + 0.5;
                    let [from, to] = [player.unit, foe.unit].map(|it| reachable(&rig, it, reach));
                    let could = from
                        .iter()
                        .any(|a| to.iter().any(|b| view.line_of_sight(*a, *b)));
                    (checked, leaks) = (checked + 1, leaks + u32::from(!could));
                }
            }
        }
    }
    println!("{late} of {entries} late, told of {told} in {pairs}, {leaks} leaks in {checked}");
    assert!(entries > 20 && late * 1_000 <= entries);
    assert!(leaks == 0 && told * 2 < pairs);
}

#[test]
fn in_a_brawl_enemies_are_known_before_they_come_into_sight_and_not_long_before() {
    check_brawl(8, 600);
}

#[test]
#[ignore = "it is a measurement, for an optimised build"]
fn measure_a_long_brawl() {
    check_brawl(20, 9_000);
}

#[test]
#[ignore = "it is a measurement, for an optimised build"]
fn measure_the_cost_of_a_tick() {
    for count in [20, 64] {
        for fog in [Fog::Off, Fog::Player, Fog::Team] {
            let (mut rig, mut dice) = (
                brawl(fog, count, Link::rtt(0)),
                DeterministicRng::from_seed(3),
            );
            let mut times: Vec<_> = (0..300)
                .map(|_| {
                    wander(&mut rig, &mut dice);
                    let start = Instant::now();
                    rig.server.tick(rig.now, &mut ());
                    start.elapsed()
                })
                .collect();
            times.sort();
            println!("{count} players, {fog:?}: {:?} a tick", times[150]);
        }
    }
}
