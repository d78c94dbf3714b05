//! Content that runs away is stopped, at the same step every time, and named.

use std::fmt::Write;

use foreshock::Event;
use foreshock::limits::CHAIN_STEPS_MAX;

use crate::rig::Rig;

fn overruns(rig: &Rig) -> Vec<String> {
    let text = |event: &Event| match event {
        Event::Overrun(overrun) => Some(overrun.to_string()),
        _ => None,
    };
    rig.events.iter().filter_map(text).collect()
}

#[test]
fn area_reflection_ends_within_the_limit_and_names_the_loop() {
    let mut content = String::from("[ability.jab]\naim = 'unit'\non_cast = [{ damage = 1 }]\n");
    for n in 0..30 {
        let unit = format!("abilities = ['jab']\neffects = ['thorns_{n}']\nstats.max_health = 1e9");
        let effect = "on_taken = [{ damage = 1, to = { area = 50 } }]";
        writeln!(
            content,
            "[unit.u{n}]\n{unit}\n[effect.thorns_{n}]\n{effect}"
        )
        .unwrap();
    }
    let brawl = || {
        let mut rig = Rig::new(&content);
        let spawn = |n| rig.spawn(&format!("u{n}"), n, n as f32);
        let units: Vec<_> = (0..30).map(spawn).collect();
        rig.cast(units[0], "jab", units[1]);
        rig
    };
    let mut rig = brawl();
    assert!(rig.hits().count() <= CHAIN_STEPS_MAX as usize);
    let [text] = &overruns(&rig)[..] else {
        panic!("one chain overran, and says so once");
    };
    assert!(text.contains("ability.jab (test.toml:3) -> effect.thorns_1 "));
    assert_eq!(rig.world.hash(), brawl().world.hash());
    rig.run(1);
    assert_eq!(rig.world.events(), []);
}

#[test]
fn every_kind_of_loop_is_stopped_and_named() {
    let loops = [
        ("ability.go", "{ cast = 'go' }", ""),
        (
            "ability.go",
            "{ after = '0.01ms', do = [{ cast = 'go' }, { cast = 'go' }] }",
            "",
        ),
        (
            "effect.it",
            "{ apply = 'it' }",
            "[effect.it]\non_apply = [{ apply = 'it' }]",
        ),
        (
            "effect.it",
            "{ apply = 'it' }",
            "[effect.it]\nduration = '0s'\non_expire = [{ apply = 'it' }]\n\
             on_remove = [{ apply = 'it' }, { remove = 'it' }]",
        ),
        (
            "object.it",
            "{ spawn = 'it' }",
            "[object.it]\nlifetime = '1s'\non_spawn = [{ spawn = 'it' }]",
        ),
        (
            "effect.it",
            "{ apply = 'it' }",
            "[effect.it]\non_apply = [{ summon = 'cell' }]\n[unit.cell]\neffects = ['it']",
        ),
    ];
    for (name, step, rest) in loops {
        let head = "[unit.hero]\nabilities = ['go']\n[ability.go]\naim = 'self'";
        let mut rig = Rig::new(&format!("{head}\non_cast = [{step}]\n{rest}"));
        let hero = rig.spawn("hero", 1, 0.0);
        rig.cast(hero, "go", hero);
        rig.run(2);
        let overruns = overruns(&rig);
        assert!(
            overruns.iter().any(|text| text.contains(name)),
            "{step} {rest}"
        );
    }
}

#[test]
fn one_cast_can_hit_4096_units() {
    let mut rig = Rig::new(
        "[unit.hero]\nabilities = ['nova']\n[effect.mark]\n[ability.nova]\n\
         on_cast = [{ to = { area = 50 }, do = [{ damage = 1 }, { apply = 'mark' }] }]",
    );
    let hero = rig.spawn("hero", 1, 0.0);
    for n in 0..4_096 {
        rig.spawn("hero", 2, n as f32 / 100.0);
    }
    rig.cast(hero, "nova", hero);
    assert_eq!((rig.hits().count(), overruns(&rig)), (4_096, vec![]));
}
