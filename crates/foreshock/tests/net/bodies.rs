//! What clients see of each other's bodies.

use foreshock::{ClientEvent, Command, Stance, Vec3, Wall};

use crate::link::Link;
use crate::rig::Rig;

const CONTENT: &str = r#"
    unit.hero = { gravity = 20, jump = 1, crouch_height = 1.1, abilities = ["shoot", "lift"] }
    unit.cart.stats.move_speed = 12
    ability.shoot.on_cast = [{ damage = 0, to = { ray = 50 } }]
    ability.lift.on_cast = [{ spawn = "lift", at = "place(0, -0.25, 0)" }]
    object.lift = { solid = true, box = [3, 0.5, 3], speed = 3, path = [[0, 30, 0]] }
"#;

#[test]
fn others_are_seen_with_their_stance_pitch_and_velocity() {
    let mut rig = Rig::new(CONTENT);
    let (watcher, actor) = (
        rig.spawn("hero", 1, [9.0, 9.0]),
        rig.spawn("hero", 2, [0.0, 0.0]),
    );
    _ = [watcher, actor].map(|unit| rig.join(unit, Link::rtt(150)));
    let controls = &mut rig.players[1].controls;
    (controls.crouch, controls.movement) = (true, [0.0, -1.0]);
    controls.aim = Some(Vec3::new(1e3, 1e3, 0.0));
    rig.run(20);
    let seen = rig.players[0].sees(actor).unwrap();
    assert_eq!((seen.stance(), seen.height()), (Stance::Crouching, 1.1));
    assert!((seen.pitch_degrees() - 45.0).abs() < 1.0);
    assert!(seen.velocity().distance(rig.unit(actor).velocity()) < 0.3);
    assert!(seen.velocity().z < -2.0);
    rig.players[1].controls.jump();
    rig.run_until(|rig| rig.players[0].sees(actor).unwrap().stance() == Stance::Airborne);
}

#[test]
fn no_cast_is_missed_on_a_lossy_link() {
    let mut rig = Rig::new(CONTENT);
    let (watcher, actor) = (
        rig.spawn("hero", 1, [9.0, 0.0]),
        rig.spawn("hero", 2, [0.0, 0.0]),
    );
    rig.join(watcher, Link::rtt(150));
    rig.players[0].down.loss = 0.2;
    for _ in 0..100 {
        rig.press(actor, "shoot", watcher);
        rig.run(1);
    }
    rig.run(40);
    let events = &rig.players[0].events;
    let casts = events
        .iter()
        .filter(|it| matches!(it, ClientEvent::Cast { unit, .. } if *unit == actor));
    assert_eq!(casts.count(), 100);
    let impact = events.iter().find_map(|event| match event {
        ClientEvent::Reported { number } => number.impact,
        _ => None,
    });
    assert!(impact.unwrap().point().distance(Vec3::new(8.5, 1.0, 0.0)) < 0.02);
}

#[test]
fn everyone_sees_a_player_on_a_lift_stand_on_it() {
    let mut rig = Rig::new(CONTENT);
    let [watcher, rider, mechanic] = [9.0, 0.0, -9.0].map(|x| rig.spawn("hero", 1, [x, 0.0]));
    rig.join(watcher, Link::rtt(60));
    rig.join(rider, Link::rtt(300));
    rig.press(mechanic, "lift", watcher);
    rig.run(60);
    for _ in 0..20 {
        rig.run(1);
        let drawn = rig
            .players
            .iter()
            .map(|it| it.client.view_at(it.clock(rig.now)).unwrap());
        for view in drawn.chain([rig.server.world().view()]) {
            let top = view.objects().next().unwrap().position.y + 0.25;
            let feet = view.unit(rider).unwrap().position().y;
            assert!(top > 3.0 && (feet - top).abs() < 0.04, "{feet} on {top}");
        }
    }
}

#[test]
fn everyone_sees_each_rider_in_its_seat() {
    let mut rig = Rig::new(CONTENT);
    let (carrier, seat) = (rig.spawn("cart", 1, [0.0, 0.0]), Vec3::new(-1.0, 1.0, 0.0));
    let [gunner, watcher] = [0.0, 9.0].map(|x| rig.spawn("hero", 1, [x, 5.0]));
    _ = [carrier, gunner, watcher].map(|unit| rig.join(unit, Link::rtt(150)));
    let ride = Command::Ride { carrier, seat };
    rig.server.world_mut().command(gunner, ride).unwrap();
    rig.players[0].controls.movement = [1.0, 0.0];
    rig.run(40);
    let drawn = rig
        .players
        .iter()
        .map(|it| it.client.view_at(it.clock(rig.now)).unwrap());
    for view in drawn.chain([rig.server.world().view()]) {
        let [cart, rider] = [carrier, gunner].map(|unit| view.unit(unit).unwrap().position());
        assert!(
            cart.x > 9.0 && rider.distance(cart + seat) < 0.03,
            "{rider:?} on {cart:?}"
        );
    }
}

#[test]
fn a_player_is_not_shown_in_the_ceiling_that_its_lift_passes_through() {
    let ceiling = Wall::new(Vec3::new(-5.0, 6.0, -5.0), Vec3::new(5.0, 20.0, 5.0));
    let mut rig = Rig::with(CONTENT, |it| it.walls = vec![ceiling]);
    let [rider, porter] = [0.0, 9.0].map(|x| rig.spawn("hero", 1, [x, 0.0]));
    rig.join(rider, Link::rtt(300));
    rig.press(porter, "lift", rider);
    let mut highest = 0.0_f32;
    rig.run_watching(58, |rig| {
        highest = highest.max(rig.unit(rider).position().y)
    });
    assert!((3.9..4.01).contains(&highest), "{highest}");
}
