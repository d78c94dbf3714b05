//! What outlives a unit, and what stops with it.

use foreshock::{Command, Event, ResourceId, StatId, UnitId};

use crate::rig::Rig;

const CONTENT: &str = r#"
[unit.fighter]
abilities = ["ignite", "slay", "slow", "mend"]

[ability.ignite]
aim = "unit"
on_cast = [{ apply = "burn" }]

[ability.slay]
aim = "unit"
on_cast = [{ damage = 100 }, { heal = 50 }, { apply = "burn" }, { damage = 1 }, { gain = "health", amount = 5, to = "target" }]

[ability.slow]
aim = "unit"
cast_time = "1s"
on_cast = [{ damage = 7 }]
on_interrupt = [{ cue = "fizzle" }]

[ability.mend]
aim = "self"
on_cast = [{ heal = 50 }]

[effect.burn]
duration = "2s"
every = "500ms"
on_pulse = [{ damage = 30 }]
"#;

#[test]
fn a_burn_kills_and_credits_its_caster_whatever_became_of_it() {
    for fate in ["lives", "dies", "leaves"] {
        let mut rig = Rig::new(CONTENT);
        let (caster, victim) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 5.0));
        rig.cast(caster, "ignite", victim);
        match fate {
            "dies" => rig.press(victim, "slay", caster),
            "leaves" => rig.world.command(caster, Command::Remove).unwrap(),
            _ => {}
        }
        rig.run(1);
        // It may take the caster's slot, but must not take its credit.
        rig.spawn("fighter", 1, 0.0);
        rig.run(70);
        assert!(rig.has_died(victim, Some(caster)), "{fate}");
        assert_eq!(rig.taken(victim), [30; 4]);
    }
}

#[test]
fn the_dead_neither_act_nor_are_acted_on() {
    let mut rig = Rig::new(CONTENT);
    let (killer, victim) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 5.0));
    rig.cast(victim, "slow", killer);
    rig.run(5);
    rig.cast(killer, "slay", victim);
    assert!(rig.unit(victim).cast().is_none());
    assert!(rig.events.iter().any(|it| matches!(it, Event::Cue(_))));
    for ability in ["mend", "ignite", "slow"] {
        rig.cast(victim, ability, killer);
        rig.cast(killer, "ignite", victim);
        rig.run(40);
    }
    assert_eq!((rig.taken(victim), rig.taken(killer)), (vec![100], vec![]));
    assert_eq!(rig.unit(victim).health(), 0.0);
    assert_eq!(rig.unit(victim).effects().count(), 0);
}

/// A hero with `go`, and a victim 5 m away. Both respawn a second after dying.
fn pair(go: &str, rest: &str) -> (Rig, UnitId, UnitId) {
    let mut rig = Rig::new(&format!(
        "[unit.fighter]\nabilities = ['go']\nrespawn = '1s'\n[ability.go]\naim = 'unit'\n{go}\n{rest}"
    ));
    let (hero, victim) = (rig.spawn("fighter", 1, 0.0), rig.spawn("fighter", 2, 5.0));
    (rig, hero, victim)
}

fn kill(rig: &mut Rig, unit: UnitId) {
    let command = Command::SetResource(ResourceId::HEALTH, 0.0);
    rig.world.command(unit, command).unwrap();
}

#[test]
fn what_waits_for_a_unit_reaches_that_life_and_no_later_one() {
    let hold = "{ let = 'it', value = 'target' }";
    let on_target = [
        ("{ after = '3s', do = [{ damage = 7 }] }".into(), ""),
        (
            "{ after = '3s', do = [{ damage = 7, to = { area = 1 } }] }".into(),
            "",
        ),
        (
            "{ after = '3s', to = 'target', do = [{ damage = 7 }] }".into(),
            "",
        ),
        (
            "{ after = '2s', do = [{ after = '1s', do = [{ damage = 7 }] }] }".into(),
            "",
        ),
        (
            format!("{hold}, {{ after = '3s', do = [{{ damage = 7, to = 'it' }}] }}"),
            "",
        ),
        (
            format!("{hold}, {{ after = '2s', do = [{{ spawn = 'bomb' }}] }}"),
            "[object.bomb]\nlifetime = '1s'\non_destroy = [{ damage = 7, to = 'it' }]",
        ),
        (
            format!("{hold}, {{ apply = 'vow', to = 'source' }}"),
            "[effect.vow]\nduration = '3s'\n\
             on_expire = [{ let = 'too', value = 'it' }, { damage = 7, to = 'too' }]",
        ),
    ];
    let on_source = [
        (
            "{ after = '3s', do = [{ damage = 7, to = 'source' }] }".into(),
            "",
        ),
        (
            "{ apply = 'pact' }".into(),
            "[effect.pact]\nduration = '3s'\non_expire = [{ damage = 7, to = 'applier' }]",
        ),
        (
            "{ spawn = 'bomb' }".into(),
            "[object.bomb]\nlifetime = '3s'\non_destroy = [{ damage = 7, to = 'source' }]",
        ),
    ];
    let cases =
        (on_target.iter().map(|it| (it, false))).chain(on_source.iter().map(|it| (it, true)));
    for ((steps, rest), is_source) in cases {
        for dies in [false, true] {
            let (mut rig, hero, victim) = pair(&format!("on_cast = [{steps}]"), rest);
            let unit = if is_source { hero } else { victim };
            rig.cast(hero, "go", victim);
            if dies {
                kill(&mut rig, unit);
            }
            rig.run(120);
            let expected: &[u32] = if dies { &[] } else { &[7] };
            assert!(rig.unit(unit).is_alive());
            assert_eq!(rig.taken(unit), expected, "{steps}");
        }
    }
}

#[test]
fn a_cast_at_a_corpse_breaks_when_the_corpse_respawns() {
    for (cast_time, health) in [("2s", 100.0), ("500ms", 43.0)] {
        let go = "on_cast = [{ revive = 50 }, { after = '100ms', do = [{ damage = 7 }] }]";
        let (mut rig, hero, victim) = pair(&format!("cast_time = '{cast_time}'\n{go}"), "");
        kill(&mut rig, victim);
        rig.run(1);
        rig.cast(hero, "go", victim);
        rig.run(90);
        assert_eq!(rig.unit(victim).health(), health);
    }
}

#[test]
fn a_delay_that_revives_a_unit_goes_on_to_reach_it() {
    let mut rig = Rig::new(
        "unit.bird.effects = ['ashes']
         effect.ashes.on_death = [{ after = '1s', to = 'source', do = [{ revive = 50 }, { heal = 5 }] }]",
    );
    let bird = rig.spawn("bird", 1, 0.0);
    kill(&mut rig, bird);
    rig.run(40);
    assert_eq!(rig.unit(bird).health(), 55.0);
}

#[test]
fn each_life_gets_back_what_a_passive_put_on_its_bearer_and_nothing_else_repeats() {
    for comeback in ["", "on_death = [{ revive = 50, to = 'source' }]"] {
        let mut rig = Rig::new(&format!(
            "unit.captain = {{ effects = ['rank'], respawn = '100ms' }}
             object.banner.attach = 'source'
             object.tent.lifetime = '1min'
             [unit.dog]
             [effect.stance]
             [effect.rank]
             on_apply = [{{ spawn = 'banner' }}, {{ apply = 'stance' }}, {{ spawn = 'tent' }}, {{ summon = 'dog' }}]
             {comeback}"
        ));
        let captain = rig.spawn("captain", 1, 0.0);
        for _ in 0..3 {
            rig.run(10);
            let view = rig.world.view();
            let counts = [view.objects().count(), view.units().count()];
            assert_eq!((counts, rig.unit(captain).effects().count()), ([2, 2], 2));
            kill(&mut rig, captain);
        }
    }
}

#[test]
fn shots_effects_and_delays_keep_the_last_values_of_a_source_that_has_left() {
    let amount =
        "damage = 'source.max_health / 10 + stacks(source, fury) + if(alive(source), 50, 0)'";
    let rest = format!(
        "[effect.fury]\n[effect.burn]\nduration = '4s'\nevery = '4s'\non_pulse = [{{ {amount} }}]\n\
         [object.bolt]\nspeed = 2\nrange = 9\non_hit = [{{ {amount} }}]"
    );
    let go = format!(
        "on_cast = [{{ apply = 'fury', to = 'source' }}, {{ apply = 'burn' }}, {{ spawn = 'bolt' }}, \
         {{ after = '3s', do = [{{ {amount} }}] }}]"
    );
    let (mut rig, hero, victim) = pair(&go, &rest);
    rig.cast(hero, "go", victim);
    rig.world.command(hero, Command::Remove).unwrap();
    rig.run(100);
    rig.world.reload(rig.world.rules().clone()).unwrap();
    rig.run(40);
    assert_eq!(rig.taken(victim), [11; 3]);
}

#[test]
fn a_unit_that_is_revived_in_the_tick_of_its_fatal_hit_keeps_its_aura() {
    let mut rig = Rig::new(
        r#"
        unit.saint = { effects = ["halo"], abilities = ["martyr"] }
        effect.halo.on_apply = [{ spawn = "halo" }]
        object.halo.attach = "source"
        ability.martyr = { aim = "self", on_cast = [{ damage = 999 }, { spawn = "grace" }] }
        object.grace = { lifetime = "0s", on_destroy = [{ revive = 10, to = "source" }] }
        "#,
    );
    let saint = rig.spawn("saint", 1, 0.0);
    rig.cast(saint, "martyr", saint);
    rig.run(5);
    assert!(rig.unit(saint).is_alive() && !rig.has_died(saint, Some(saint)));
    assert_eq!(rig.world.view().objects().count(), 1);
}

#[test]
fn a_unit_that_can_hold_no_health_respawns_once_it_can() {
    let mut rig = Rig::new("unit.ghost.respawn = '100ms'");
    let ghost = rig.spawn("ghost", 1, 0.0);
    let max_health: StatId = rig.id("max_health");
    for (most, is_alive) in [(0.0, false), (40.0, true)] {
        let command = Command::SetStat(max_health, Some(most));
        rig.world.command(ghost, command).unwrap();
        rig.run(10);
        assert_eq!(rig.unit(ghost).is_alive(), is_alive);
    }
}

#[test]
fn a_cast_at_a_corpse_misses_the_life_that_another_begins_in_the_same_tick() {
    let mut rig = Rig::new(
        r#"
        unit.priest.abilities = ["raise"]
        ability.raise = { aim = "unit", who = "allies", on_cast = [{ revive = 10 }, { heal = 5 }, { cue = "glow" }] }
        "#,
    );
    let [first, second, fallen] = [0.0, 2.0, 4.0].map(|x| rig.spawn("priest", 1, x));
    let kill = Command::SetResource(ResourceId::HEALTH, 0.0);
    rig.world.command(fallen, kill).unwrap();
    rig.run(2);
    rig.press(first, "raise", fallen);
    rig.cast(second, "raise", fallen);
    let cues = rig.events.iter().filter(|it| matches!(it, Event::Cue(_)));
    assert_eq!((rig.unit(fallen).health(), cues.count()), (15.0, 1));
}
