//! Nothing hits through scenery, and nothing is put inside it or under it.

use foreshock::{
    Command, Contact, Event, Hooks, Input, Motion, ResourceId, Scenery, Settings, UnitId, Vec3,
    Wall, World,
};

use crate::rig::Rig;

fn among(walls: &[[[f32; 3]; 2]], content: &str) -> Rig {
    let mut rig = Rig::new(content);
    let mut settings = Settings::seeded(1);
    settings.walls = walls
        .iter()
        .map(|it| Wall::new(it[0].into(), it[1].into()))
        .collect();
    rig.world = World::new(rig.world.rules().clone(), settings).unwrap();
    rig
}

#[test]
fn no_shot_or_swing_reaches_through_a_thin_wall() {
    let shot = "[object.it]\nlifetime = '1s'\non_hit = [{ damage = 1 }]";
    let attacks = [
        ("{ damage = 1, to = { ray = 9, width = 3 } }", String::new()),
        (
            "{ damage = 1, to = { cone = 90, range = 3 } }",
            String::new(),
        ),
        (
            "{ spawn = 'it' }",
            format!("{shot}\nspeed = 9\nradius = 1.5"),
        ),
        (
            "{ spawn = 'it' }",
            format!("{shot}\nspeed = 9\nbox = [0.2, 0.2, 3]"),
        ),
        (
            "{ spawn = 'it' }",
            format!("{shot}\nattach = 'source'\nradius = 2"),
        ),
    ];
    for (step, object) in attacks {
        for (z, hits) in [(-9.0, 0), (4.0, 1)] {
            let content =
                format!("unit.it.abilities = ['go']\nability.go.on_cast = [{step}]\n{object}");
            let mut rig = among(&[[[0.6, 0.0, z], [0.7, 3.0, 9.0]]], &content);
            let (hero, victim) = (rig.spawn("it", 1, 0.0), rig.spawn("it", 2, 1.3));
            rig.cast(hero, "go", victim);
            rig.run(30);
            assert_eq!(rig.taken(victim).len(), hits, "{step} {object}");
        }
    }
}

#[test]
fn a_wide_ray_hits_a_unit_that_it_passes_just_beyond_a_corner() {
    let mut rig = among(
        &[[[4.0, 0.0, 0.1], [4.4, 3.0, 9.0]]],
        "unit.it.abilities = ['go']\nability.go.on_cast = [{ damage = 1, to = { ray = 9, width = 3 } }]",
    );
    let (hero, victim) = (rig.spawn("it", 1, 0.0), rig.spawn("it", 2, 0.0));
    let behind = Command::Teleport(Vec3::new(5.0, 0.0, 1.0));
    rig.world.command(victim, behind).unwrap();
    aim(&mut rig, hero, Vec3::new(9.0, 1.0, 0.0), &mut ());
    assert_eq!(rig.taken(victim), [1]);
}

/// Casts `go` at a point.
pub fn aim(rig: &mut Rig, unit: UnitId, point: Vec3, hooks: &mut impl Hooks) {
    let mut input = Input::default();
    (input.press, input.aim) = (Some(rig.id("go")), Some(point));
    rig.world.set_input(unit, input);
    rig.step(hooks);
}

/// `go` teleports the caster to the point, and summons a unit there.
pub const BLINK: &str = "unit.it.abilities = ['go']
    ability.go = { aim = 'point', on_cast = [{ summon = 'it' }, { teleport = 'point' }] }";

/// Where the caster and its summon stand.
pub fn places(rig: &Rig) -> Vec<Vec3> {
    assert!(
        rig.events
            .iter()
            .any(|it| matches!(it, Event::Summoned { .. }))
    );
    rig.world.view().units().map(|it| it.position()).collect()
}

#[test]
fn a_blink_aimed_under_the_floor_lands_on_it() {
    let floors: [&[_]; 3] = [
        &[],
        &[[[-20.0, -0.1, -20.0], [20.0, 0.0, 20.0]]],
        &[[[-20.0, -9.0, -20.0], [20.0, 0.0, 20.0]]],
    ];
    for floor in floors {
        for y in [-0.01, -0.5, -3.0, -50.0] {
            let mut rig = among(floor, BLINK);
            let hero = rig.spawn("it", 1, 0.0);
            aim(&mut rig, hero, Vec3::new(6.0, y, 0.0), &mut ());
            for feet in places(&rig) {
                assert!(
                    feet.distance(Vec3::X * 6.0) < 0.06,
                    "{floor:?} {y}: {feet:?}"
                );
            }
        }
    }
}

#[test]
fn a_blink_can_go_down_to_a_lower_floor() {
    let floors = [
        [[-9.0, -0.2, -9.0], [9.0, 0.0, 9.0]],
        [[-9.0, -5.0, -9.0], [9.0, -4.0, 9.0]],
    ];
    let mut rig = among(&floors, BLINK);
    let hero = rig.spawn("it", 1, 0.0);
    aim(&mut rig, hero, Vec3::new(6.0, -4.0, 0.0), &mut ());
    assert_eq!(places(&rig), [Vec3::new(6.0, -4.0, 0.0); 2]);
}

/// Ground that is solid all the way down, and rises by one metre in two along X.
struct Hillside;

impl Scenery for Hillside {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        let normal = Vec3::new(-1.0, 2.0, 0.0).normalized()?;
        let (gap, approach) = (
            (from.dot(normal) - radius).max(0.0),
            (from - to).dot(normal),
        );
        (approach > 0.0 && approach >= gap).then(|| Contact::new(gap / approach, normal))
    }
}

impl Hooks for Hillside {
    fn scenery(&self) -> Option<&dyn Scenery> {
        Some(self)
    }
}

#[test]
fn a_blink_aimed_into_a_height_field_lands_on_it() {
    for y in [-3.0, 0.0, 1.0] {
        let mut rig = Rig::new(BLINK);
        let hero = rig.spawn("it", 1, 0.0);
        aim(&mut rig, hero, Vec3::new(6.0, y, 0.0), &mut Hillside);
        for feet in places(&rig) {
            assert!(
                feet.distance(Vec3::new(6.0, 3.0, 0.0)) < 0.06,
                "{y}: {feet:?}"
            );
        }
    }
}

#[test]
fn a_summon_that_is_wider_than_its_summoner_stays_out_of_the_wall() {
    let content = "unit.imp = { radius = 0.2, abilities = ['go'] }\nunit.ogre.radius = 0.8
        ability.go = { aim = 'point', on_cast = [{ summon = 'ogre' }] }";
    let mut rig = among(&[[[0.25, 0.0, -9.0], [0.5, 3.0, 9.0]]], content);
    let imp = rig.spawn("imp", 1, 0.0);
    aim(&mut rig, imp, Vec3::new(0.3, 0.0, 0.0), &mut ());
    assert!(places(&rig)[1].x <= -0.55, "{:?}", places(&rig));
}

/// Lets units sink to the ground at 0.
struct Gravity;

impl Hooks for Gravity {
    fn move_unit(&self, motion: &mut Motion<'_>) {
        motion.position.y = (motion.position.y - 1.0).max(0.0);
    }
}

#[test]
fn an_idle_unit_that_respawns_in_the_air_falls() {
    let mut rig = Rig::new("unit.it.respawn = '100ms'");
    let unit = rig.spawn("it", 1, 0.0);
    for command in [
        Command::SetHome(Vec3::Y * 5.0),
        Command::SetResource(ResourceId::HEALTH, 0.0),
    ] {
        rig.world.command(unit, command).unwrap();
    }
    (0..20).for_each(|_| rig.step(&mut Gravity));
    assert!(rig.unit(unit).is_alive());
    assert_eq!(rig.unit(unit).position(), Vec3::ZERO);
}

#[test]
fn an_object_that_is_wedged_between_two_walls_stays_there() {
    let walls = [
        [[-2.0, 0.0, -9.0], [-1.0, 3.0, 9.0]],
        [[1.0, 0.0, -9.0], [2.0, 3.0, 9.0]],
    ];
    let content = "unit.it.abilities = ['go']\nability.go.on_cast = [{ spawn = 'ball' }]
        object.ball = { radius = 2, speed = 20, lifetime = '9s', scenery = 'bounce' }";
    let mut rig = among(&walls, content);
    let hero = rig.spawn("it", 1, 0.0);
    aim(&mut rig, hero, Vec3::new(9.0, 1.0, 0.0), &mut ());
    rig.run(30);
    assert!(rig.world.view().objects().next().unwrap().position.x.abs() < 1.0);
}
