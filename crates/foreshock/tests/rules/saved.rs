//! A unit's cooldowns, resources and effects, taken to another world.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use foreshock::content::Pack;
use foreshock::{
    Command, Event, Input, SavedUnit, SavedUnitError, Settings, Spawn, Team, UnitId, Vec3, World,
};
use foreshock::{DisconnectReason, Server, ServerSettings};
use proptest::prelude::*;

use crate::rig::Rig;

/// Written by the first release. It must never change, and must always open.
const VERSION_1: &str = include_str!("saved-unit-1.json");

const CONTENT: &str = r#"
[resource.mana]
regen = 10
regen_delay = "3s"

[unit.knight]
abilities = ["brace", "poison"]
effects = ["lucky", "thorns"]

[effect.lucky]
before_taken = [{ cancel = true }, { remove = "lucky", to = "source" }]

[effect.thorns]
proc_cooldown = "8s"
on_taken = [{ damage = 1 }]

[ability.brace]
aim = "self"
cooldown = "5s"
charges = 2
group = "guards"
group_cooldown = "1.5s"
cost = { mana = 30 }
on_cast = [{ apply = "braced" }]

[effect.braced]
duration = "6s"
absorb = 20
modifiers = [{ stat = "max_health", add = 50 }]
on_apply = [{ heal = 50 }]

[ability.poison]
aim = "unit"
on_cast = [{ let = "dose", value = 4 }, { apply = "poisoned", stacks = 3 }]

[effect.poisoned]
duration = "4s"
every = "400ms"
max_stacks = 5
on_pulse = [{ damage = "dose * stacks" }]
"#;

/// A knight one second into a fight.
fn fight() -> (Rig, UnitId) {
    let mut rig = Rig::new(CONTENT);
    let (knight, foe) = (rig.spawn("knight", 1, 0.0), rig.spawn("knight", 2, 3.0));
    rig.press(foe, "poison", knight);
    rig.cast(knight, "brace", knight);
    rig.run(30);
    (rig, knight)
}

fn arrive(json: &str, tick_rate: u32, changes: &[(&str, &str)]) -> (Rig, UnitId) {
    let mut pack = Pack::new();
    pack.add_file("test.toml", CONTENT);
    // It sorts first, and so moves every other effect's id.
    pack.add_file("later.toml", "[effect.aaa]");
    changes.iter().for_each(|(key, to)| pack.set(*key, *to));
    let mut settings = Settings::seeded(2);
    (settings.tick_rate, settings.first_tick) = (tick_rate, 777);
    let world = World::new(Arc::new(pack.compile().unwrap()), settings).unwrap();
    let events = Vec::new();
    let mut rig = Rig { world, events };
    let knight = rig.spawn("knight", 1, 0.0);
    let import = Command::Import(SavedUnit::from_json(json).unwrap());
    rig.world.command(knight, import).unwrap();
    (rig, knight)
}

fn describe(rig: &Rig, unit: UnitId) -> String {
    let unit = rig.unit(unit);
    let brace = unit.ability(rig.id("brace")).unwrap();
    let effects = unit.effects().map(|it| {
        let name = rig.world.rules().name(it.effect_type);
        format!("{name} x{} {:.3?} {}", it.stacks, it.time_left, it.absorb)
    });
    let pools = [
        unit.health(),
        unit.max_health(),
        unit.resource(rig.id("mana")),
    ];
    let effects: Vec<_> = effects.collect();
    format!(
        "{pools:.3?} {} {:.3?} {effects:?}",
        brace.charges, brace.cooldown_left
    )
}

#[test]
fn a_unit_saved_by_the_first_release_goes_on_as_if_it_had_stayed_at_any_tick_rate() {
    let (stayed, original) = fight();
    let fresh = stayed.world.export(original).unwrap().to_json();
    for (json, tick_rate) in [(VERSION_1, 30), (VERSION_1, 125), (&fresh, 5), (&fresh, 60)] {
        let (mut stayed, original) = fight();
        let (mut moved, knight) = arrive(json, tick_rate, &[]);
        stayed.events.clear();
        for _ in 0..40 {
            stayed.run(6);
            moved.run(tick_rate / 5);
            assert_eq!(describe(&moved, knight), describe(&stayed, original));
        }
        assert_eq!(moved.taken(knight), [12; 8], "and `on_apply` healed no one");
    }
}

#[test]
fn an_export_straight_after_an_import_loses_nothing() {
    let (rig, knight) = arrive(VERSION_1, 30, &[]);
    assert_eq!(
        rig.world.export(knight),
        SavedUnit::from_json(VERSION_1).ok()
    );
    let (mut stayed, original) = fight();
    let (mut rig, knight) = arrive(&stayed.world.export(original).unwrap().to_json(), 30, &[]);
    rig.run(1);
    stayed.run(1);
    assert_eq!(rig.world.export(knight), stayed.world.export(original));
}

#[test]
fn a_changed_pack_has_the_last_word_on_limits_and_passives() {
    let changes = [
        ("unit.knight.effects", r#"["aaa"]"#),
        ("effect.poisoned.max_stacks", "2"),
        ("resource.mana.max", "40"),
        ("ability.brace.charges", "1"),
        // Only a modifier of its charges could explain those that were saved.
        (
            "effect.aaa.modifiers",
            r#"[{ ability = "brace", key = "cooldown", multiply = 1 }]"#,
        ),
    ];
    let (mut rig, knight) = arrive(VERSION_1, 10, &changes);
    rig.run(1);
    let effects = r#"["aaa x1 None 0", "braced x1 Some(4.900s) 8", "poisoned x2 Some(2.900s) 0"]"#;
    let expected = format!("[150.000, 150.000, 40.000] 0 3.900s {effects}");
    assert_eq!(describe(&rig, knight), expected);
}

#[test]
fn names_that_the_pack_has_lost_are_listed_and_left_out() {
    let json = VERSION_1
        .replace("poisoned", "cursed")
        .replace("mana", "rage");
    let (mut rig, knight) = arrive(&json, 30, &[]);
    let saved = SavedUnit::from_json(&json).unwrap();
    assert_eq!(saved.unknown_names(rig.world.rules()), ["rage", "cursed"]);
    rig.run(60);
    assert!(rig.taken(knight).is_empty());
    assert_eq!(rig.unit(knight).resource(rig.id("mana")), 100.0);
}

#[test]
fn poison_from_an_enemy_left_behind_can_still_kill_and_the_dead_stay_dead() {
    let (mut rig, knight) = arrive(VERSION_1, 30, &[("unit.knight.stats.max_health", "1")]);
    rig.run(90);
    assert!(rig.has_died(knight, None), "{:?}", rig.events);
    let (mut next, knight) = arrive(&rig.world.export(knight).unwrap().to_json(), 30, &[]);
    next.run(1);
    assert!(!next.unit(knight).is_alive());
}

/// A knight whose timed effect, and so its whole arrival, waits for tick 30.
fn counting_down() -> (Rig, UnitId) {
    let mut rig = Rig::new(CONTENT);
    let mut spawn = Spawn::new(rig.id("knight"), Team(1), Vec3::ZERO);
    (spawn.effects, spawn.starts_at) = (vec![rig.id("braced")], 30);
    let knight = rig.world.spawn(spawn).unwrap();
    (rig, knight)
}

#[test]
fn leaving_during_a_countdown_loses_no_passives() {
    let (mut rig, knight) = counting_down();
    rig.run(5);
    let (mut next, knight) = arrive(&rig.world.export(knight).unwrap().to_json(), 30, &[]);
    next.run(1);
    assert_eq!(next.unit(knight).effects().count(), 2);
}

#[test]
fn the_end_of_a_countdown_does_not_undo_an_import() {
    let (mut expected, twin) = arrive(VERSION_1, 30, &[]);
    let (mut rig, knight) = counting_down();
    let import = Command::Import(SavedUnit::from_json(VERSION_1).unwrap());
    rig.world.command(knight, import).unwrap();
    expected.run(40);
    rig.run(40);
    assert_eq!(describe(&rig, knight), describe(&expected, twin));
}

const MORTAL: &str = r#"
unit.boss = { effects = ["hoard"], respawn = "3s", abilities = ["call"] }
unit.wolf = {}
ability.call = { aim = "self", on_cast = [{ summon = "wolf", lifetime = "2s" }] }
effect.hoard.on_death = [{ cue = "loot" }]
effect.ring.modifiers = [{ stat = "max_health", add = 50 }]
"#;

/// Imports `json` into a new world of [`MORTAL`], on a unit that is spawned with `effects`.
fn log_in(unit: &str, effects: &[&str], json: &str) -> (Rig, UnitId) {
    let mut rig = Rig::new(MORTAL);
    let mut spawn = Spawn::new(rig.id(unit), Team(1), Vec3::ZERO);
    spawn.effects = effects.iter().map(|name| rig.id(name)).collect();
    let unit = rig.world.spawn(spawn).unwrap();
    let import = Command::Import(SavedUnit::from_json(json).unwrap());
    rig.world.command(unit, import).unwrap();
    (rig, unit)
}

#[test]
fn a_dead_unit_does_not_die_again_and_waits_only_for_the_rest_of_its_respawn() {
    let mut rig = Rig::new(MORTAL);
    let boss = rig.spawn("boss", 1, 0.0);
    let kill = Command::SetResource(rig.id("health"), 0.0);
    rig.world.command(boss, kill).unwrap();
    rig.run(61);
    assert!(rig.events.iter().any(|it| matches!(it, Event::Cue(_))));
    let json = rig.world.export(boss).unwrap().to_json();
    // The first release did not save the wait.
    let first_release = json.replace(r#","respawn_in":1.0"#, "");
    for (json, ticks) in [(json, 30), (first_release, 90)] {
        let (mut next, boss) = log_in("boss", &["ring"], &json);
        next.run(ticks - 1);
        assert!(!next.unit(boss).is_alive());
        assert_eq!(next.events, []);
        next.run(1);
        assert_eq!(next.unit(boss).health(), 100.0);
    }
}

#[test]
fn an_import_keeps_the_effects_that_the_unit_was_spawned_with() {
    let mut rig = Rig::new(MORTAL);
    let boss = rig.spawn("boss", 1, 0.0);
    rig.run(1);
    let saved = rig.world.export(boss).unwrap();
    let (mut next, boss) = log_in("boss", &["ring"], &saved.to_json());
    next.run(5);
    assert_eq!(next.unit(boss).max_health(), 150.0);
    // As when the database answers late.
    next.world.command(boss, Command::Import(saved)).unwrap();
    next.run(1);
    assert_eq!(next.unit(boss).max_health(), 150.0);

    let (mut again, boss) = log_in(
        "boss",
        &["ring"],
        &next.world.export(boss).unwrap().to_json(),
    );
    again.run(1);
    assert_eq!(again.unit(boss).max_health(), 150.0, "and not twice");
}

#[test]
fn a_summon_leaves_when_it_would_have() {
    let mut rig = Rig::new(MORTAL);
    let boss = rig.spawn("boss", 1, 0.0);
    rig.cast(boss, "call", boss);
    rig.run(40);
    let wolf = rig.world.view().units().last().unwrap().id();
    let (mut next, wolf) = log_in("wolf", &[], &rig.world.export(wolf).unwrap().to_json());
    next.run(19);
    assert!(next.world.view().unit(wolf).is_some());
    next.run(1);
    assert!(next.world.view().unit(wolf).is_none());
}

#[test]
fn pulses_go_on_with_their_appliers_stats_their_fractions_and_no_strangers_id() {
    let content = r#"
        stat.power.default = 0.4
        unit.witch.abilities = ["curse"]
        ability.curse.aim = "unit"
        ability.curse.who = "all"
        ability.curse.on_cast = [{ let = "caster", value = "source" }, { apply = "cursed" }]
        effect.cursed.every = "100ms"
        effect.cursed.on_pulse = [{ damage = "source.power" }, { heal = 0, to = "caster" }]
    "#;
    for by_itself in [false, true] {
        let mut rig = Rig::new(content);
        let (other, victim) = (rig.spawn("witch", 1, 0.0), rig.spawn("witch", 2, 1.0));
        rig.cast(if by_itself { victim } else { other }, "curse", victim);
        rig.run(3);
        let saved = rig.world.export(victim).unwrap();

        let mut next = Rig::new(content);
        let (stranger, twin) = (next.spawn("witch", 1, 0.0), next.spawn("witch", 2, 1.0));
        assert_eq!(stranger, other);
        next.world.command(twin, Command::Import(saved)).unwrap();
        rig.events.clear();
        rig.run(60);
        next.run(60);
        assert_eq!(next.taken(twin), rig.taken(victim));
        assert_eq!(next.unit(twin).health(), 92.0);
        assert!(next.taken(stranger).is_empty());
    }
}

#[test]
fn the_hash_covers_an_arrival_that_is_still_waiting() {
    let hashes = |change: fn(&Rig, &mut Spawn)| {
        let mut rig = Rig::new(CONTENT);
        let mut spawn = Spawn::new(rig.id("knight"), Team(1), Vec3::ZERO);
        (spawn.effects, spawn.starts_at) = (vec![rig.id("braced")], 30);
        change(&rig, &mut spawn);
        rig.world.spawn(spawn).unwrap();
        let before_a_step = rig.world.hash();
        rig.run(5);
        [before_a_step, rig.world.hash()]
    };
    let all = [
        hashes(|_, _| {}),
        hashes(|_, spawn| spawn.starts_at = 31),
        hashes(|rig, spawn| spawn.effects = vec![rig.id("poisoned")]),
        hashes(|rig, spawn| spawn.resources = vec![(rig.id("mana"), 1.0)]),
    ];
    assert_eq!(BTreeSet::from_iter(all.as_flattened()).len(), 8);
}

#[test]
fn a_clone_of_a_servers_world_takes_inputs_for_a_players_unit() {
    let mut rig = Rig::new(CONTENT);
    let knight = rig.spawn("knight", 1, 0.0);
    let mut server = Server::new(rig.world, ServerSettings::default());
    let peer = server.connect(Duration::ZERO);
    server.possess(peer, knight).unwrap();
    server.tick(Duration::ZERO, &mut ());
    let mut walk = Input::default();
    walk.movement = [1.0, 0.0];
    let distance = |world: &mut World| {
        world.set_input(knight, walk);
        (0..30).for_each(|_| world.step(&mut ()));
        world.view().unit(knight).unwrap().position().x.round()
    };

    let mut clone = server.world().clone();
    assert_eq!(clone.hash(), server.world().hash());
    assert_eq!(distance(&mut clone), 5.0);
    assert_eq!(distance(server.world_mut()), 0.0);
    server.disconnect(peer, DisconnectReason::Left);
    assert_eq!(distance(server.world_mut()), 5.0, "from the first step");
}

#[test]
fn text_that_is_not_a_saved_unit_is_refused_with_its_cause() {
    let from_notepad = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(
        SavedUnit::from_json(&from_notepad),
        SavedUnit::from_json(VERSION_1)
    );
    let refusal = |text: &str| SavedUnit::from_json(text).unwrap_err();
    assert_eq!(
        refusal(r#"{"version": 2, "x": 0}"#),
        SavedUnitError::Newer(2)
    );
    assert_eq!(refusal(&" ".repeat(5 << 20)), SavedUnitError::TooLong);
    assert!(refusal("{}").to_string().contains("`version`"));
    assert!(refusal(&VERSION_1[..200]).to_string().contains("at line"));
    let misspelt = refusal(&VERSION_1.replace("cooldowns", "cooldown"));
    assert!(misspelt.to_string().contains("unknown field `cooldown`"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(200)
    })]

    #[test]
    fn no_number_in_a_stored_unit_can_break_a_world(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize), 1..5),
    ) {
        let mut lines: Vec<String> = VERSION_1.lines().map(String::from).collect();
        let is_number = |line: &str| line.trim_end_matches(',').ends_with(char::is_numeric);
        let numbers: Vec<_> = (0..lines.len()).filter(|at| is_number(&lines[*at])).collect();
        for (place, pick) in edits {
            let line = &mut lines[*place.get(&numbers)];
            let value = ["0", "-1", "65535", "1e308", "-1e308", "1e-300"][pick];
            let comma = if line.ends_with(',') { "," } else { "" };
            *line = format!("{}: {value}{comma}", line.split(':').next().unwrap());
        }
        if SavedUnit::from_json(&lines.concat()).is_ok() {
            let (mut rig, knight) = arrive(&lines.concat(), 30, &[]);
            rig.run(30);
            let again = rig.world.export(knight).unwrap();
            prop_assert_eq!(SavedUnit::from_json(&again.to_json()), Ok(again));
        }
    }
}
