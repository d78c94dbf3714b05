//! Hit boxes that follow clips, and where a hit strikes.

use foreshock::{Call, Deeds, Hooks, Input, Rules, Spawn, Team, UnitId, Vec3};

use crate::rig::Rig;

/// The dummy's head sways a metre to its right and back in two seconds. It ducks when it casts.
const CONTENT: &str = r#"
    host.actions = ["mark"]
    unit.gunner.abilities = ["shoot", "throw", "mark"]
    ability.shoot.on_cast = [{ damage = "if(part(head), 5, 1)", to = { ray = 50 } }]
    ability.mark.on_cast = [{ call = "mark", to = { ray = 50 } }]
    ability.throw.on_cast = [{ spawn = "dart" }]
    object.dart = { speed = 600, radius = 0.01, range = 50, on_hit = [{ damage = "if(part(head), 5, 1)" }] }
    ability.duck = {}

    [unit.dummy]
    abilities = ["duck"]
    crouch_height = 1
    stance_clips.idle = "sway"
    cast_clips.duck = "duck"
    parts = [
      { name = "body", radius = 0.2, ends = [0, 0.2, 0, 0, 1.2, 0] },
      { name = "head", radius = 0.2, ends = [0, 1.8, 0, 0, 1.8, 0] },
    ]
    clips.duck = { duration = "0.5s", frames = [[0, 0.2, 0, 0, 0.4, 0, 0, 0.9, 0, 0, 0.9, 0]] }
    clips.sway.duration = "2s"
    clips.sway.frames = [
      [0, 0.2, 0, 0, 1.2, 0, 0, 1.8, 0, 0, 1.8, 0],
      [0, 0.2, 0, 0, 1.2, 0, 0, 1.8, 1, 0, 1.8, 1],
      [0, 0.2, 0, 0, 1.2, 0, 0, 1.8, 0, 0, 1.8, 0],
    ]
"#;

/// The gunner is at the origin. After a second, the dummy's head is furthest out.
fn range() -> (Rig, UnitId, UnitId) {
    let mut rig = Rig::new(CONTENT);
    let (gunner, dummy) = (rig.spawn("gunner", 1, 0.0), rig.spawn("dummy", 2, 10.0));
    rig.run(30);
    (rig, gunner, dummy)
}

fn fire(rig: &mut Rig, gunner: UnitId, ability: &str, [y, z]: [f32; 2]) -> Option<u32> {
    let mut input = Input::default();
    (input.press, input.aim) = (Some(rig.id(ability)), Some(Vec3::new(10.0, y, z)));
    rig.world.set_input(gunner, input);
    rig.events.clear();
    rig.run(2);
    rig.hits().next().map(|hit| hit.amount)
}

#[test]
fn rays_and_darts_meet_the_parts_where_the_clip_has_them() {
    for ability in ["shoot", "throw"] {
        for (aim, amount) in [
            ([1.8, 1.0], Some(5)),
            ([1.8, 0.0], None),
            ([1.0, 0.0], Some(1)),
            ([1.0, 0.4], None),
        ] {
            let (mut rig, gunner, _) = range();
            assert_eq!(
                fire(&mut rig, gunner, ability, aim),
                amount,
                "{ability} {aim:?}"
            );
        }
    }
}

#[test]
fn a_cast_plays_its_clip_once_and_a_crouch_flattens_the_rest() {
    let (mut rig, gunner, dummy) = range();
    rig.cast(dummy, "duck", dummy);
    assert_eq!(rig.unit(dummy).clip().unwrap().name, "duck");
    assert_eq!(fire(&mut rig, gunner, "shoot", [0.9, 0.0]), Some(5));
    rig.run(14);
    assert_eq!(rig.unit(dummy).clip().unwrap().name, "sway");
    let mut input = Input::default();
    input.crouch = true;
    rig.world.set_input(dummy, input);
    rig.run(1);
    assert_eq!(rig.unit(dummy).parts().last().unwrap().centre().y, 0.9);
}

#[test]
fn a_hit_and_a_call_carry_the_point_and_the_normal() {
    struct Marker(Option<Vec3>);
    impl Hooks for Marker {
        fn action(&mut self, call: &Call<'_>, _: &mut Deeds<'_>) {
            self.0 = call.point();
        }
    }
    let (mut rig, gunner, dummy) = range();
    fire(&mut rig, gunner, "shoot", [1.0, 0.0]);
    let impact = rig.hits().next().unwrap().impact.unwrap();
    assert!(impact.point().distance(Vec3::new(9.8, 1.0, 0.0)) < 0.01);
    assert_eq!(
        (impact.normal(), impact.part()),
        (-Vec3::X, Some(rig.id("body")))
    );
    let mut marker = Marker(None);
    rig.press(gunner, "mark", dummy);
    rig.step(&mut marker);
    assert_eq!(marker.0, Some(impact.point()));
}

#[test]
fn a_preview_hits_although_the_caster_is_falling_and_the_target_has_a_gap() {
    let mut rig = Rig::new(
        r#"
        ability.snipe = { cast_time = "1s", on_cast = [{ damage = 7, to = { ray = 2 } }] }
        [unit.ghost]
        abilities = ["snipe"]
        gravity = 20
        parts = [{ name = "head", radius = 0.1, ends = [0, 1.9, 0, 0, 1.9, 0] }]
        "#,
    );
    let spawn = Spawn::new(rig.id("ghost"), Team(1), Vec3::Y * 30.0);
    let ghost = rig.world.spawn(spawn).unwrap();
    let preview = rig.unit(ghost).preview(rig.id("snipe"), None).unwrap();
    assert_eq!(preview.damage, 7..=7);
}

#[test]
fn a_broken_rig_is_explained() {
    for (from, to, message) in [
        (
            "part(head), 5, 1)\", to",
            "part(haed), 5, 1)\", to",
            "did you mean `head`",
        ),
        (
            "idle = \"sway\"",
            "idle = \"swya\"",
            "this unit has no clip `swya`",
        ),
        ("0, 0.9, 0]]", "0, 0.9]]", "expected 12 numbers, found 11"),
        (
            "0, 1.8, 0] }",
            "0, 1e9, 0] }",
            "a number from -1000 to 1000",
        ),
        ("crouch_height = 1", "crouch_height = 3", "at most 2"),
    ] {
        let errors = Rules::from_toml(&CONTENT.replace(from, to))
            .unwrap_err()
            .to_string();
        assert!(errors.contains(message), "{errors}");
    }
}
