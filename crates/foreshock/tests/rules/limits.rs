//! At a limit the newest thing still happens, the least useful goes, and an event says so.

use foreshock::limits::{
    AMOUNT_MAX, DELAYS_PER_SOURCE_MAX, EFFECTS_PER_UNIT_MAX, OBJECTS_MAX, OBJECTS_PER_SOURCE_MAX,
    SUMMONS_PER_SOURCE_MAX,
};
use foreshock::{Event, Limit, UnitId};

use crate::rig::Rig;

/// A hero with `flood` and `go`, and a victim.
fn pair(flood: &str, go: &str, rest: &str) -> (Rig, UnitId, UnitId) {
    let mut rig = Rig::new(&format!(
        "unit.it.abilities = ['flood', 'go']
         ability.flood = {{ aim = 'unit', on_cast = [{flood}] }}
         ability.go = {{ aim = 'unit', on_cast = [{go}] }}
         {rest}"
    ));
    let (hero, victim) = (rig.spawn("it", 1, 0.0), rig.spawn("it", 2, 5.0));
    (rig, hero, victim)
}

fn reached(rig: &Rig) -> Vec<(Limit, Option<UnitId>)> {
    let limits = rig.events.iter().filter_map(|event| match event {
        Event::LimitReached { limit, unit, .. } => Some((*limit, *unit)),
        _ => None,
    });
    let mut limits: Vec<_> = limits.collect();
    limits.dedup();
    limits
}

const SHOT: &str = "object.dud.lifetime = '1min'
    object.shot = { speed = 3, range = 9, on_hit = [{ damage = 7 }] }";

#[test]
fn a_source_with_too_many_objects_loses_those_at_rest_first() {
    let flood = ["{ spawn = 'dud', count = 256 }"; 8].join(",");
    let (mut rig, hero, victim) = pair(&flood, "{ spawn = 'shot' }", SHOT);
    for ability in ["go", "flood", "flood", "flood", "flood", "flood", "go"] {
        rig.cast(hero, ability, victim);
    }
    assert_eq!(rig.world.view().objects().count(), OBJECTS_PER_SOURCE_MAX);
    rig.run(50);
    assert_eq!(rig.taken(victim), [7, 7]);
    assert_eq!(reached(&rig), [(Limit::Objects, Some(hero))]);
}

#[test]
fn in_a_full_world_the_sources_with_the_most_objects_lose_theirs() {
    let flood = ["{ spawn = 'dud', count = 256 }"; 32].join(",");
    let (mut rig, hero, victim) = pair(&flood, "{ spawn = 'dud' }", SHOT);
    rig.cast(hero, "go", victim);
    for _ in 0..9 {
        let hoarder = rig.spawn("it", 1, 0.0);
        rig.cast(hoarder, "flood", victim);
    }
    rig.cast(hero, "go", victim);
    let view = rig.world.view();
    assert_eq!(view.objects().count(), OBJECTS_MAX);
    assert_eq!(
        view.objects().filter(|it| it.source == Some(hero)).count(),
        2
    );
}

#[test]
fn a_source_with_too_many_delays_loses_the_oldest() {
    let flood = ["{ after = '1s', do = [{ cue = 'tick' }] }"; 512].join(",");
    let (mut rig, hero, victim) = pair(&flood, "{ after = '2s', do = [{ damage = 7 }] }", "");
    rig.cast(hero, "go", victim);
    (0..DELAYS_PER_SOURCE_MAX / 512).for_each(|_| rig.cast(hero, "flood", victim));
    rig.cast(hero, "go", victim);
    rig.run(70);
    assert_eq!(rig.taken(victim), [7]);
    assert_eq!(reached(&rig), [(Limit::Delays, Some(hero))]);
}

#[test]
fn an_owner_with_too_many_summons_loses_the_oldest_and_theirs_count_too() {
    let flood = ["{ summon = 'mother' }"; 128].join(",");
    let rest = "unit.mother.effects = ['brood']\neffect.brood.on_apply = [{ summon = 'it' }]";
    let (mut rig, hero, victim) = pair(&flood, "{ summon = 'it' }", rest);
    let summon = |rig: &mut Rig| {
        rig.cast(hero, "go", victim);
        let mut events = rig.world.events().iter();
        let summon = events.find_map(|event| match event {
            Event::Summoned { unit, .. } => Some(*unit),
            _ => None,
        });
        summon.unwrap()
    };
    let first = summon(&mut rig);
    (0..4).for_each(|_| rig.cast(hero, "flood", victim));
    let last = summon(&mut rig);
    let view = rig.world.view();
    assert_eq!(view.units().count(), 2 + SUMMONS_PER_SOURCE_MAX);
    assert_eq!(
        [first, last].map(|it| view.unit(it).is_some()),
        [false, true]
    );
    assert_eq!(reached(&rig), [(Limit::Summons, Some(hero))]);
}

#[test]
fn on_a_full_unit_the_applier_with_the_most_effects_makes_room() {
    let names = || (0..EFFECTS_PER_UNIT_MAX).map(|n| format!("e{n}"));
    let flood: Vec<_> = names()
        .map(|name| format!("{{ apply = '{name}' }}"))
        .collect();
    let rest: String = names().map(|name| format!("[effect.{name}]\n")).collect();
    let (mut rig, hoarder, victim) = pair(&flood.join(","), "{ apply = 'e0' }", &rest);
    let [early, late] = [(); 2].map(|()| rig.spawn("it", 1, 0.0));
    for (unit, ability) in [(early, "go"), (hoarder, "flood"), (late, "go")] {
        rig.cast(unit, ability, victim);
    }
    let from = |unit| {
        rig.unit(victim)
            .effects()
            .filter(|it| it.source == Some(unit))
            .count()
    };
    assert_eq!(
        [early, hoarder, late].map(from),
        [1, EFFECTS_PER_UNIT_MAX - 2, 1]
    );
    assert_eq!(reached(&rig), [(Limit::Effects, Some(victim))]);
}

#[test]
fn a_value_that_is_cut_is_reported() {
    let rest = "effect.souls.max_stacks = 1e6
        effect.giant.modifiers = [{ stat = 'max_health', add = 1e13 }]";
    for (step, limit) in [
        ("{ damage = 0, to = { ray = 9, count = 257 } }", Limit::Fan),
        ("{ apply = 'souls', stacks = 70000 }", Limit::Stacks),
        ("{ damage = 5e9 }", Limit::Amount),
        ("{ apply = 'giant' }", Limit::Resource),
    ] {
        let (mut rig, hero, victim) = pair("", step, rest);
        rig.cast(hero, "go", victim);
        let limits: Vec<_> = reached(&rig).into_iter().map(|it| it.0).collect();
        assert_eq!(limits, [limit]);
        assert!(limit != Limit::Amount || rig.taken(victim) == [AMOUNT_MAX]);
    }
}
