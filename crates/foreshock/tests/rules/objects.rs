//! Objects that choose whom they touch, can be shot, change what crosses them, or hear signals.

use foreshock::{Rules, Settings, Vec3, World};

use crate::rig::Rig;

/// A hero at 0, with `go` and `set`, and enemies at 4 and 8. Runs `set` and then `go`, aimed at the
/// further one, and gives the health of all three and the number of objects left.
fn play(set_by_enemy: bool, content: &str) -> ([f64; 3], usize) {
    let mut rig = Rig::new(&format!(
        "tag.shot = {{}}\nunit.it.abilities = ['go', 'set']\n{content}"
    ));
    let units = [(1, 0.0), (2, 4.0), (2, 8.0)].map(|(team, x)| rig.spawn("it", team, x));
    let (setter, mut input) = (
        units[2 * usize::from(set_by_enemy)],
        foreshock::Input::default(),
    );
    (input.press, input.aim) = (Some(rig.id("set")), Some(Vec3::new(2.0, 1.0, 0.0)));
    input.target = Some(units[1]);
    rig.world.set_input(setter, input);
    rig.run(1);
    rig.cast(units[0], "go", units[2]);
    rig.run(30);
    (
        units.map(|it| rig.unit(it).health()),
        rig.world.view().objects().count(),
    )
}

const PLACES: &str =
    "ability.set = { aim = 'point', on_cast = [{ spawn = 'thing', at = 'point' }] }";
const RAY: &str = "ability.go.on_cast = [{ damage = 10, to = { ray = 20, tags = ['shot'] } }]";
const ARROW: &str = "ability.go.on_cast = [{ spawn = 'arrow' }]
    object.arrow = { speed = 20, range = 12, tags = ['shot'], on_hit = [{ damage = 10 }] }";

#[test]
fn an_object_passes_the_units_for_which_its_condition_fails() {
    let content = "ability.set = {}
        ability.go.on_cast = [{ let = 'least', value = 6 }, { spawn = 'arrow' }]
        object.arrow = { speed = 20, range = 12, where = 'x(target) > least', on_hit = [{ damage = 10 }] }";
    assert_eq!(play(false, content), ([100.0, 100.0, 90.0], 0));
}

#[test]
fn a_zone_for_its_target_alone_works_where_it_is_spawned() {
    let content = "ability.set = {}
        ability.go = { aim = 'unit', on_cast = [{ spawn = 'trap', at = 'target' }] }
        object.trap = { radius = 9, lifetime = '200ms', who = 'target', max_hits = 9, on_hit = [{ damage = 10 }] }";
    assert_eq!(play(false, content), ([100.0, 100.0, 90.0], 0));
}

#[test]
fn an_object_with_health_takes_a_ray_or_a_shot_in_place_of_the_unit_behind() {
    for attack in [RAY, ARROW] {
        for (keys, by_enemy, expected) in [
            ("health = 15", true, ([100.0; 3], 1)),
            ("health = 10", true, ([100.0; 3], 0)),
            ("health = 10", false, ([100.0, 90.0, 100.0], 1)),
            ("health = 10, hurt_by = 'all'", false, ([100.0; 3], 0)),
        ] {
            let content = format!("{PLACES}\n{attack}\nobject.thing = {{ radius = 0.5, {keys} }}");
            assert_eq!(play(by_enemy, &content), expected, "{keys} {attack}");
        }
    }
}

#[test]
fn an_area_or_cone_hurts_an_object_besides_its_units() {
    for (shape, left) in [
        ("area = 5, from = 'source'", 0),
        ("cone = 30, range = 5", 0),
        ("area = 1, from = 'source'", 1),
    ] {
        let content = format!(
            "{PLACES}\nobject.thing = {{ box = [3, 3, 0.5], health = 10 }}
            ability.go.on_cast = [{{ do = [{{ damage = 10 }}], to = {{ {shape}, max = 1 }} }}]"
        );
        let near = if left == 0 { 90.0 } else { 100.0 };
        assert_eq!(
            play(true, &content),
            ([100.0, near, 100.0], left),
            "{shape}"
        );
    }
}

#[test]
fn a_barrier_stops_or_changes_the_rays_and_objects_of_the_sides_that_it_meets() {
    let (stop, halve) = ("{ destroy = true }", "{ set = 'power', value = 0.5 }");
    for attack in [RAY, ARROW] {
        for (step, from, by_enemy, health) in [
            (stop, "enemies", true, 100.0),
            (stop, "enemies", false, 90.0),
            (stop, "all", false, 100.0),
            (halve, "enemies", true, 95.0),
            (halve, "allies", true, 90.0),
            (halve, "allies", false, 95.0),
        ] {
            let content = format!(
                "{PLACES}\n{attack}\nobject.thing = {{ box = [3, 3, 1.5], lifetime = '9s', \
                 intercepts = 'shot', intercepts_from = '{from}', on_intercept = [{step}] }}"
            );
            assert_eq!(play(by_enemy, &content).0[1], health, "{content}");
        }
    }
}

#[test]
fn a_barrier_with_health_is_worn_down_by_what_it_stops() {
    for attack in [RAY, ARROW] {
        let content = format!(
            "{PLACES}\n{attack}\nobject.thing = {{ box = [3, 3, 0.5], health = 10, \
             intercepts = 'shot', on_intercept = [{{ destroy = true }}] }}"
        );
        assert_eq!(play(true, &content), ([100.0; 3], 0), "{attack}");
    }
}

#[test]
fn a_signal_reaches_only_the_senders_own_effects() {
    let content = "ability.set = { aim = 'unit', who = 'all', on_cast = [{ apply = 'bomb' }] }
        ability.go.on_cast = [{ signal = 'boom' }, { signal = 'boom' }]
        effect.bomb.on_signal.boom = [{ damage = 10 }, { remove = 'bomb' }]";
    assert_eq!(play(false, content).0, [100.0, 90.0, 100.0]);
    assert_eq!(play(true, content).0, [100.0; 3]);
}

#[test]
fn a_misspelt_signal_is_warned_of() {
    let mut pack = foreshock::content::Pack::new();
    let content =
        "ability.go.on_cast = [{ signal = 'bom' }]\neffect.bomb.on_signal.boom = [{ damage = 1 }]";
    pack.add_file("test.toml", content);
    let text = pack.check().to_string();
    assert!(
        text.contains("no object or effect has `on_signal.bom`") && text.contains("`boom`"),
        "{text}"
    );
    assert!(Rules::from_toml("ability.go.on_cast = [{ set = 'power', value = 2 }]").is_err());
}

#[test]
fn an_object_that_bounces_too_often_for_one_tick_is_shown_where_it_is() {
    let mut rig = Rig::new(
        r#"
        unit.hero.abilities = ["throw"]
        ability.throw.on_cast = [{ spawn = "ball" }]
        object.ball = { speed = 9000, scenery = "bounce", lifetime = "1s" }
        "#,
    );
    let mut settings = Settings::seeded(1);
    settings.size = Some([3.0, 3.0]);
    rig.world = World::new(rig.world.rules().clone(), settings).unwrap();
    let [hero, other] = [0.0, 1.0].map(|x| rig.spawn("hero", 1, x));
    rig.cast(hero, "throw", other);
    for _ in 0..5 {
        rig.run(1);
        let ball = rig.world.view().objects().next().unwrap();
        assert!(ball.position.x.abs() < 1.5, "{ball:?}");
    }
}
