//! Objects that are scenery, and objects on a path.

use foreshock::{Command, Event, Limit, Vec3};

use crate::rig::Rig;

const CONTENT: &str = r#"
    unit.hero = { gravity = 20, abilities = ["shoot", "wall", "ferry", "ram", "litter"] }
    ability.shoot.on_cast = [{ damage = 1, to = { ray = 50 } }]
    ability.wall.on_cast = [{ spawn = "wall", at = "place(5, 1, 0)" }]
    ability.ferry.on_cast = [{ spawn = "ferry", at = "place(10, 1, 0)" }]
    ability.ram.on_cast = [{ spawn = "ram", at = "place(5, 1, 0)" }]
    ability.litter.on_cast = [{ spawn = "wall", at = "place(500, 1, 0)", count = 256 }]
    object.wall = { solid = true, box = [4, 2, 1], lifetime = "2s" }
    object.ram = { solid = true, box = [4, 2, 1], speed = 3, lifetime = "3s" }
    object.ferry = { solid = true, box = [3, 0.5, 3], speed = 2, path = [[0, 2, 0], [0, 2, 4]], pause = "1s" }
"#;

#[test]
fn a_wall_stops_shots_and_bears_a_unit_for_as_long_as_it_lasts() {
    let mut rig = Rig::new(CONTENT);
    let [hero, enemy, idler] =
        [(1, 0.0), (2, 10.0), (1, 30.0)].map(|(team, x)| rig.spawn("hero", team, x));
    rig.cast(hero, "wall", enemy);
    rig.world
        .command(idler, Command::Teleport(Vec3::new(5.0, 2.5, 0.0)))
        .unwrap();
    rig.run(50);
    rig.cast(hero, "shoot", enemy);
    assert!((rig.unit(idler).position().y - 2.0).abs() < 0.01);
    assert!(rig.taken(enemy).is_empty());
    rig.run(30);
    rig.cast(hero, "shoot", enemy);
    assert!(rig.unit(idler).position().y.abs() < 0.01);
    assert_eq!(rig.taken(enemy), [1]);
}

#[test]
fn a_ferry_carries_a_unit_round_its_path() {
    let mut rig = Rig::new(CONTENT);
    let [hero, rider] = [0.0, 30.0].map(|x| rig.spawn("hero", 1, x));
    rig.cast(hero, "ferry", rider);
    rig.world
        .command(rider, Command::Teleport(Vec3::new(10.0, 1.3, 0.0)))
        .unwrap();
    // The last leg is 4.47 m long, and takes 67 ticks.
    for (ticks, y, z) in [
        (30, 1.25, 0.0),
        (30, 3.25, 0.0),
        (90, 3.25, 4.0),
        (97, 1.25, 0.0),
        (60, 3.25, 0.0),
    ] {
        rig.run(ticks);
        let feet = rig.unit(rider).position();
        assert!(feet.distance(Vec3::new(10.0, y, z)) < 0.01, "{feet:?}");
    }
}

#[test]
fn a_moving_solid_wakes_and_pushes_a_unit() {
    let mut rig = Rig::new(CONTENT);
    let [hero, idler] = [0.0, 10.0].map(|x| rig.spawn("hero", 1, x));
    rig.run(30);
    rig.cast(hero, "ram", idler);
    rig.run(120);
    let feet = rig.unit(idler).position();
    assert!(feet.distance(Vec3::X * 15.0) < 0.11, "{feet:?}");
}

#[test]
fn too_many_solids_are_reported() {
    let mut rig = Rig::new(CONTENT);
    let [hero, other] = [0.0, 10.0].map(|x| rig.spawn("hero", 1, x));
    let is_reached = |it: &Event| {
        matches!(
            it,
            Event::LimitReached {
                limit: Limit::Solids,
                ..
            }
        )
    };
    (0..4).for_each(|_| rig.cast(hero, "litter", other));
    assert!(!rig.events.iter().any(is_reached));
    rig.cast(hero, "wall", other);
    assert!(rig.events.iter().any(is_reached));
}

#[test]
fn a_lift_that_sinks_into_the_ground_leaves_its_rider_there() {
    let mut rig = Rig::new(&CONTENT.replace("[[0, 2, 0], [0, 2, 4]]", "[[0, -9, 0]]"));
    let [hero, rider] = [0.0, 30.0].map(|x| rig.spawn("hero", 1, x));
    rig.cast(hero, "ferry", rider);
    let board = Command::Teleport(Vec3::new(10.0, 1.3, 0.0));
    rig.world.command(rider, board).unwrap();
    rig.run(120);
    let feet = rig.unit(rider).position();
    assert!(feet.distance(Vec3::X * 10.0) < 0.01, "{feet:?}");
}
