//! Arcs, moves through scenery, places as values, and compelled walking.

use std::sync::Arc;

use foreshock::{Command, Input, Refusal, Settings, UnitId, Vec3, Wall, World};

use crate::rig::Rig;

const PACK: &str = r#"
[unit.hero]
abilities = ["lift", "bump", "slay", "phase", "short_phase", "scare", "lure", "mark", "cleanse", "sidestep"]

[ability.lift]
aim = "unit"
on_cast = [{ push = 6, height = 2, over = "1s" }]
[ability.bump]
aim = "unit"
on_cast = [{ push = 1, toward = "ahead(target, 1)", over = "200ms" }]
[ability.slay]
aim = "unit"
on_cast = [{ damage = 1000 }]
[ability.phase]
on_cast = [{ dash = 9, through = true, over = "500ms" }]
[ability.short_phase]
on_cast = [{ dash = 6, through = true }]
[ability.scare]
aim = "unit"
on_cast = [{ apply = "fear" }]
[ability.lure]
aim = "unit"
on_cast = [{ apply = "lured" }]
[ability.mark]
aim = "unit"
on_cast = [{ let = "spot", value = "at(target)" }, { apply = "cold" }]
[ability.cleanse]
aim = "self"
despite = ["feared"]
on_cast = [{ dispel = "feared" }]
[ability.sidestep]
on_cast = [{ teleport = "place(3 * cos(90), 0, lerp(1, 5, 50%) * sin(450))" }]
[ability.hop]
on_cast = [{ summon = "hero", at = "source" }, { teleport = "source" }]

[effect.recoil]
on_apply = [{ push = 3, toward = "place(-9, 0, 0)", over = "100ms" }]
[tag.feared]
[effect.fear]
duration = "1s"
tags = ["feared"]
compel = { move = "away" }
[effect.lured]
duration = "3s"
compel = { move = "toward", place = "place(2, 0, 5)" }
[effect.cold]
duration = "2s"
on_expire = [{ damage = 50, if = "distance(spot, bearer) < 1" }]
"#;

/// Two units at 0 and 2, and a wall from 5 to 7. There is no floor.
fn duel() -> (Rig, [UnitId; 2]) {
    let mut rig = Rig::new(PACK);
    let mut settings = Settings::seeded(1);
    settings.walls = vec![Wall::new(
        Vec3::new(5.0, -1.0, -9.0),
        Vec3::new(7.0, 9.0, 9.0),
    )];
    rig.world = World::new(Arc::clone(rig.world.rules()), settings).unwrap();
    let units = [rig.spawn("hero", 1, 0.0), rig.spawn("hero", 2, 2.0)];
    rig.run(1);
    (rig, units)
}

#[track_caller]
fn assert_near(position: Vec3, [x, y, z]: [f32; 3], within: f32) {
    assert!(
        position.distance(Vec3::new(x, y, z)) <= within,
        "{position:?}"
    );
}

#[test]
fn an_arc_that_meets_a_wall_still_comes_down() {
    let (mut rig, [me, foe]) = duel();
    rig.cast(me, "lift", foe);
    rig.run(15);
    assert_near(rig.unit(foe).position(), [4.5, 2.0, 0.0], 0.05);
    rig.run(15);
    assert_near(rig.unit(foe).position(), [4.5, 0.0, 0.0], 0.05);
}

#[test]
fn nothing_that_interrupts_an_arc_leaves_its_unit_in_the_air() {
    for ability in ["bump", "lift", "slay"] {
        let (mut rig, [me, foe]) = duel();
        rig.cast(me, "lift", foe);
        rig.run(10);
        rig.cast(me, ability, foe);
        rig.run(31);
        assert!(rig.unit(foe).position().y.abs() < 1e-4, "{ability}");
    }
}

#[test]
fn a_dash_passes_a_wall_but_never_ends_in_it() {
    for (ability, x) in [("phase", 9.0), ("short_phase", 4.4)] {
        let (mut rig, [me, foe]) = duel();
        rig.cast(me, ability, foe);
        rig.run(16);
        assert_near(rig.unit(me).position(), [x, 0.0, 0.0], 0.16);
    }
}

#[test]
fn a_feared_unit_runs_and_then_takes_up_its_own_input() {
    let (mut rig, [me, foe]) = duel();
    let mut input = Input::default();
    input.movement = [0.0, 1.0];
    rig.cast(foe, "scare", me);
    rig.world.set_input(me, input);
    assert_eq!(
        rig.unit(me).can_cast(rig.id("phase"), &input),
        Err(Refusal::Blocked)
    );
    assert_eq!(rig.unit(me).can_cast(rig.id("cleanse"), &input), Ok(()));
    rig.run(60);
    assert_near(rig.unit(me).position(), [-5.0, 0.0, 5.0], 0.01);
}

#[test]
fn a_unit_is_compelled_to_a_place_and_stops_there() {
    let (mut rig, [me, foe]) = duel();
    rig.cast(me, "lure", foe);
    rig.run(80);
    assert_near(rig.unit(foe).position(), [2.0, 0.0, 4.6], 0.11);
}

#[test]
fn a_kept_place_does_not_follow_its_unit() {
    for (moves, health) in [(false, 50.0), (true, 100.0)] {
        let (mut rig, [me, foe]) = duel();
        rig.cast(me, "mark", foe);
        if moves {
            rig.cast(foe, "sidestep", me);
            assert_near(rig.unit(foe).position(), [0.0, 0.0, 3.0], 0.0);
        }
        rig.run(61);
        assert_eq!(rig.unit(foe).health(), health);
    }
}

#[test]
fn a_push_that_a_command_sets_off_goes_its_own_length() {
    let (mut rig, [me, _]) = duel();
    let command = Command::Apply {
        effect: rig.id("recoil"),
        stacks: 1,
        duration: None,
        applier: None,
    };
    rig.world.command(me, command).unwrap();
    rig.run(10);
    assert_near(rig.unit(me).position(), [-3.0, 0.0, 0.0], 0.001);
}

#[test]
fn a_teleport_or_a_summon_from_inside_a_wall_lands_outside_it() {
    let (mut rig, [me, foe]) = duel();
    rig.world
        .command(me, Command::Learn(rig.id("hop")))
        .unwrap();
    rig.cast(me, "phase", foe);
    rig.run(9);
    rig.cast(me, "hop", foe);
    let others = rig.world.view().units().filter(|it| it.id() != foe);
    let places = Vec::from_iter(others.map(|it| it.position()));
    assert_eq!(places.len(), 2);
    for place in places {
        assert_near(place, [7.5, 0.0, 0.0], 0.05);
    }
}

#[test]
fn a_crowd_does_not_turn_a_dash_through_scenery_aside() {
    let mut rig = Rig::new(
        r#"
        unit.hero = { solid = true, abilities = ["phase"] }
        ability.phase.on_cast = [{ dash = 3, through = true, over = "1s" }]
        "#,
    );
    let [me, foe] = [(1, 0.0), (2, 2.5)].map(|it| rig.spawn("hero", it.0, it.1));
    rig.cast(me, "phase", foe);
    rig.run(30);
    assert_near(rig.unit(me).position(), [3.0, 0.0, 0.0], 0.001);
}

#[test]
fn a_summon_from_an_alley_too_narrow_for_it_lands_at_the_mouth() {
    let mut rig = Rig::new(
        r#"
        unit.hero = { radius = 0.2, abilities = ["call"] }
        unit.ogre = {}
        ability.call.on_cast = [{ summon = "ogre", at = "source" }]
        "#,
    );
    let mut settings = Settings::seeded(1);
    let side = |z: f32| Wall::new(Vec3::new(-9.0, 0.0, z), Vec3::new(1.0, 3.0, z + 9.0));
    settings.walls = vec![side(0.3), side(-9.3)];
    rig.world = World::new(Arc::clone(rig.world.rules()), settings).unwrap();
    let me = rig.spawn("hero", 1, 0.0);
    rig.cast(me, "call", me);
    let ogre = rig.world.view().units().find(|it| it.id() != me).unwrap();
    assert_near(ogre.position(), [1.4, 0.0, 0.0], 0.02);
}
