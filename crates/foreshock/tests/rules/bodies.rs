//! The character mover, a host's own mover, and units that block or carry each other.

use foreshock::{
    Command, Contact, Controls, Hooks, Input, Motion, MovingScenery, Scenery, Stance, UnitId, Vec3,
};

use crate::rig::Rig;

const CONTENT: &str = r#"
    host.events = [{ name = "landed", with = ["speed"] }]
    effect.brittle.on_event.landed = [{ damage = "max(speed - 10, 0)", to = "bearer" }]
    unit.cart.stats.move_speed = 9

    [unit.hero]
    stats.move_speed = 6
    gravity = 20
    jump = 1.25
    solid = true
    land_event = "landed"
    effects = ["brittle"]

    [unit.skater]
    extends = "hero"
    acceleration = 6
    face = "walk"
"#;

fn walk(rig: &mut Rig, unit: UnitId, movement: [f32; 2]) {
    let mut input = Input::default();
    input.movement = movement;
    rig.world.set_input(unit, input);
}

fn teleport(rig: &mut Rig, unit: UnitId, to: Vec3) {
    rig.world.command(unit, Command::Teleport(to)).unwrap();
}

#[test]
fn a_jump_is_as_high_as_its_key_and_comes_once() {
    let mut rig = Rig::new(CONTENT);
    let (hero, mut controls) = (rig.spawn("hero", 1, 0.0), Controls::default());
    rig.run(2);
    controls.jump();
    rig.world.set_input(hero, controls.next_input());
    let heights = (0..60).map(|_| {
        rig.run(1);
        rig.unit(hero).position().y
    });
    let heights: Vec<_> = heights.collect();
    let top = heights.iter().copied().fold(0.0, f32::max);
    assert!((top - 1.25).abs() < 0.01, "{top}");
    assert!(heights[22..].iter().all(|y| y.abs() < 0.01), "{heights:?}");
    assert_eq!(rig.unit(hero).stance(), Stance::Standing);
}

#[test]
fn a_long_fall_hurts_unless_a_teleport_ends_it() {
    let mut rig = Rig::new(CONTENT);
    let [faller, saved] = [0.0, 5.0].map(|x| rig.spawn("hero", 1, x));
    teleport(&mut rig, faller, Vec3::Y * 10.0);
    teleport(&mut rig, saved, Vec3::new(5.0, 100.0, 0.0));
    rig.run(45);
    assert_eq!(rig.unit(saved).stance(), Stance::Airborne);
    assert!(rig.unit(saved).velocity().y < -25.0);
    teleport(&mut rig, saved, Vec3::new(5.0, 0.5, 0.0));
    rig.run(30);
    assert!(
        matches!(rig.taken(faller)[..], [10 | 11]),
        "{:?}",
        rig.taken(faller)
    );
    assert_eq!(rig.unit(saved).health(), 100.0);
}

#[test]
fn a_corpse_falls_and_what_leaves_the_world_dies() {
    let mut rig = Rig::new(CONTENT);
    let [corpse, lost] = [0.0, 5.0].map(|x| rig.spawn("hero", 1, x));
    teleport(&mut rig, corpse, Vec3::Y * 3.0);
    teleport(&mut rig, lost, Vec3::Y * -1.0);
    let kill = Command::SetResource(foreshock::ResourceId::HEALTH, 0.0);
    rig.world.command(corpse, kill).unwrap();
    rig.run(200);
    assert!(rig.unit(corpse).position().y.abs() < 0.01);
    assert!(rig.has_died(lost, None) && rig.unit(lost).position().y > -55.0);
    assert_eq!(rig.unit(corpse).stance(), Stance::Dead);
}

#[test]
fn acceleration_takes_time_and_facing_can_follow_the_walk() {
    let mut rig = Rig::new(CONTENT);
    let skater = rig.spawn("skater", 1, 0.0);
    walk(&mut rig, skater, [0.0, 1.0]);
    rig.run(15);
    assert!((rig.unit(skater).velocity().z - 3.0).abs() < 0.01);
    assert_eq!(rig.unit(skater).facing(), Vec3::new(0.0, 0.0, 1.0));
}

#[test]
fn solid_units_block_each_other_until_one_dies() {
    let mut rig = Rig::new(CONTENT);
    let [walker, guard] = [0.0, 3.0].map(|x| rig.spawn("hero", 1, x));
    let pair = [20.0; 2].map(|x| rig.spawn("hero", 1, x));
    walk(&mut rig, walker, [1.0, 0.0]);
    rig.run(60);
    assert!((rig.unit(walker).position().x - 2.0).abs() < 0.01);
    assert_eq!(rig.unit(guard).position().x, 3.0);
    let [a, b] = pair.map(|unit| rig.unit(unit).position());
    assert!(a.distance(b) > 0.99, "two in one spot part");
    let kill = Command::SetResource(foreshock::ResourceId::HEALTH, 0.0);
    rig.world.command(guard, kill).unwrap();
    rig.run(30);
    assert!(rig.unit(walker).position().x > 5.0);
}

#[test]
fn a_rider_keeps_its_seat_until_its_carrier_goes() {
    let mut rig = Rig::new(CONTENT);
    let (rider, cart) = (rig.spawn("hero", 1, 5.0), rig.spawn("cart", 1, 0.0));
    let seat = Vec3::new(-1.0, 2.0, 0.0);
    let ride = |carrier| Command::Ride { carrier, seat };
    rig.world.command(rider, ride(cart)).unwrap();
    rig.world.command(cart, ride(rider)).unwrap();
    let mut input = Input::default();
    (input.movement, input.aim) = ([0.0, 1.0], Some(Vec3::new(0.0, 0.0, 1e4)));
    rig.world.set_input(cart, input);
    rig.run(30);
    assert!(
        rig.unit(rider)
            .position()
            .distance(Vec3::new(0.0, 2.0, 8.0))
            < 0.01
    );
    assert_eq!(rig.unit(rider).stance(), Stance::Riding);
    assert_eq!(
        [rider, cart].map(|it| rig.unit(it).carrier()),
        [Some(cart), None]
    );
    rig.world.command(cart, Command::Remove).unwrap();
    rig.run(30);
    assert!(
        rig.unit(rider)
            .position()
            .distance(Vec3::new(0.0, 0.0, 8.0))
            < 0.01
    );
}

/// Counts taps in its public bytes, and lies flat and hurts itself on each.
struct Flopper;

impl Hooks for Flopper {
    fn move_unit(&self, motion: &mut Motion<'_>) {
        if motion.pressed[0] == 1 {
            let health = motion.view().unit(motion.unit).unwrap().health();
            motion.public = [motion.public[0] + 1, motion.tick as u8, health as u8, 0];
            motion.set_height(0.5);
            assert!(motion.fire("landed", &[("speed", 13.0)]) && !motion.fire("flew", &[]));
        }
    }
}

#[test]
fn a_hosts_mover_has_taps_the_world_events_and_a_height() {
    let mut rig = Rig::new(CONTENT);
    let (hero, mut controls) = (rig.spawn("hero", 1, 0.0), Controls::default());
    for _ in 0..2 {
        controls.tap_host([1, 0, 0, 0]);
        // Both inputs come in one tick, as late ones do.
        (0..2).for_each(|_| rig.world.set_input(hero, controls.next_input()));
        (0..3).for_each(|_| rig.step(&mut Flopper));
    }
    let unit = rig.unit(hero);
    assert_eq!((unit.public(), unit.health()), ([2, 4, 97, 0], 94.0));
    assert_eq!((unit.height(), unit.muzzle().y), (0.5, 0.25));
}

/// A floor that rises by 0.1 m a tick, and is gone after tick 40.
struct Lift;

impl MovingScenery for Lift {
    fn cast(&self, tick: f64, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let y = 0.1 * tick as f32;
        let floor = [[-9.0, y, -9.0], [0.0, y, 9.0], [9.0, y, -9.0]];
        let floor = foreshock::Mesh::new(&floor, &[[0, 1, 2]]).unwrap();
        floor.cast(from, to, radius).filter(|_| tick <= 40.0)
    }

    fn carry(&self, feet: Vec3, from_tick: f64, to_tick: f64) -> Vec3 {
        let is_on = (feet.y - 0.1 * from_tick as f32).abs() < 0.05 && to_tick <= 40.0;
        Vec3::Y
            * if is_on {
                0.1 * (to_tick - from_tick) as f32
            } else {
                0.0
            }
    }
}

impl Hooks for Lift {
    fn moving_scenery(&self) -> Option<&dyn MovingScenery> {
        Some(self)
    }
}

#[test]
fn a_hosts_scenery_is_told_the_tick_and_carries_units() {
    let mut rig = Rig::new(CONTENT);
    let hero = rig.spawn("hero", 1, 0.0);
    (0..40).for_each(|_| rig.step(&mut Lift));
    assert!((rig.unit(hero).position().y - 4.0).abs() < 0.02);
    (0..40).for_each(|_| rig.step(&mut Lift));
    assert!(rig.unit(hero).position().y.abs() < 0.01);
}
