//! Bots that the world itself plays.

use std::sync::Arc;

use foreshock::content::Pack;
use foreshock::{Command, Event, Input, Rules, Settings, Spawn, Team, UnitId, Vec3, Wall, World};

use crate::rig::Rig;

const PACK: &str = r#"
    unit.dummy.stats = { max_health = 100000 }
    effect.unseen.tags = ["hidden"]
    ability.bite = { aim = "unit", range = 2, cooldown = "1s", on_cast = [{ damage = 10 }] }
    ability.call = { aim = "self", on_cast = [{ summon = "fighter" }] }
    unit.hunter.abilities = ["call"]
"#;

/// A world with a `fighter` that knows `bite` and `skill`, and is played by a bot with these keys.
fn rig(bot: &str, skill: &str) -> Rig {
    Rig::new(&content(bot, skill))
}

fn content(bot: &str, skill: &str) -> String {
    format!(
        "{PACK}
        unit.fighter = {{ abilities = ['bite', 'skill'], bot = 'mind' }}
        [bot.mind]\n{bot}\n[ability.skill]\n{skill}"
    )
}

const BITE: &str = "priority = [{ press = 'bite' }]";

fn gap(rig: &Rig, a: UnitId, b: UnitId) -> f32 {
    rig.unit(a).position().distance(rig.unit(b).position())
}

/// What a fighter deals in so many ticks to a dummy 2 m away.
fn dealt(bot: &str, skill: &str, ticks: u32) -> Vec<u32> {
    let mut rig = rig(bot, skill);
    let (_, dummy) = (rig.spawn("fighter", 1, 0.0), rig.spawn("dummy", 2, 2.0));
    rig.run(ticks);
    rig.taken(dummy)
}

#[test]
fn a_pet_fights_what_comes_near_its_owner_and_otherwise_follows() {
    let mut rig = rig(BITE, "");
    let (hunter, far) = (rig.spawn("hunter", 1, 0.0), rig.spawn("dummy", 2, 50.0));
    rig.cast(hunter, "call", hunter);
    let summoned = rig.events.iter().find_map(|event| match event {
        Event::Summoned { unit, .. } => Some(*unit),
        _ => None,
    });
    let pet = summoned.unwrap();
    let teleport = |rig: &mut Rig, x: f32| {
        (rig.world.command(hunter, Command::Teleport(Vec3::X * x))).unwrap();
        rig.run(450);
    };
    teleport(&mut rig, -10.0);
    assert!((2.9..3.1).contains(&gap(&rig, pet, hunter)));
    assert!(rig.taken(far).is_empty());
    teleport(&mut rig, 30.0);
    assert!(gap(&rig, pet, far) < 2.0 && !rig.taken(far).is_empty());
    teleport(&mut rig, 0.0);
    assert!(gap(&rig, pet, hunter) < 3.1);
}

#[test]
fn a_leashed_boss_goes_home() {
    let mut rig = rig(&format!("{BITE}\nleash = 10"), "");
    let (boss, dummy) = (rig.spawn("fighter", 1, 0.0), rig.spawn("dummy", 2, 9.0));
    rig.run(90);
    assert!(gap(&rig, boss, dummy) < 2.0);
    (rig.world.command(dummy, Command::Teleport(Vec3::X * 11.0))).unwrap();
    rig.run(90);
    assert!(rig.unit(boss).position().length() < 0.1);
}

#[test]
fn it_never_goes_for_a_hidden_enemy() {
    for line in [
        "{ press = 'bite' }",
        "{ press = 'skill', who = 'all', if = 'enemy(target)' }",
    ] {
        let skill = "cooldown = '1s'\non_cast = [{ damage = 1, to = { ray = 20 } }]";
        let mut rig = rig(&format!("priority = [{line}]"), skill);
        let fighter = rig.spawn("fighter", 1, 0.0);
        let mut spawn = Spawn::new(rig.id("dummy"), Team(2), Vec3::X * -5.0);
        spawn.effects.push(rig.id("unseen"));
        let rogue = rig.world.spawn(spawn).unwrap();
        rig.run(60);
        let fighter = rig.unit(fighter);
        assert_eq!(
            (fighter.position(), fighter.facing()),
            (Vec3::ZERO, Vec3::X)
        );
        let reveal = Command::RemoveEffect(rig.id("unseen"));
        rig.world.command(rogue, reveal).unwrap();
        rig.run(60);
        assert!(!rig.taken(rogue).is_empty());
    }
}

#[test]
fn it_picks_its_enemy_as_told_in_a_crowd() {
    let skill = "aim = 'unit'\ncooldown = '1s'\non_cast = [{ damage = 1 }]";
    let cases = [
        ("", 0),
        ("pick = 'furthest'", 19),
        ("pick = 'furthest'\nrange = 45", 5),
        ("pick = { lowest = 'abs(x(target) - 50)' }", 10),
        ("where = 'x(target) > 42'", 3),
    ];
    for (keys, expected) in cases {
        let mut rig = rig(
            &format!("priority = [{{ press = 'skill' }}]\n{keys}"),
            skill,
        );
        rig.spawn("fighter", 1, 0.0);
        let dummies: Vec<_> = (40..60).map(|x| rig.spawn("dummy", 2, x as f32)).collect();
        rig.run(90);
        assert_eq!(rig.taken(dummies[expected]), [1; 3], "{keys}");
    }
}

#[test]
fn a_line_for_allies_picks_the_weakest_that_passes() {
    let heal = "aim = 'unit'\nwho = 'allies'\ncast_time = '1s'\non_cast = [{ heal = 50000 }]";
    let list = "priority = [{ press = 'skill', if = 'target.health < 50000' }, { press = 'bite' }]";
    let mut rig = rig(list, heal);
    let mut spawn = Spawn::new(rig.id("fighter"), Team(1), Vec3::ZERO);
    spawn.stats.push((rig.id("max_health"), 1e5));
    rig.world.spawn(spawn).unwrap();
    let enemy = rig.spawn("dummy", 2, 1.0);
    let allies = [40_000.0, 60_000.0, 20_000.0].map(|health| {
        let mut spawn = Spawn::new(rig.id("dummy"), Team(1), Vec3::X * -3.0);
        spawn.resources.push((rig.id("health"), health));
        rig.world.spawn(spawn).unwrap()
    });
    rig.run(90);
    let targets: Vec<_> = rig.hits().map(|hit| hit.target).collect();
    assert_eq!(targets, [allies[2], allies[0], enemy]);
}

#[test]
fn cooldowns_that_end_between_ticks_lose_no_time() {
    let skill = "aim = 'unit'\ncooldown = '110ms'\non_cast = [{ damage = 1 }]";
    assert_eq!(
        dealt("priority = [{ press = 'skill' }]", skill, 330).len(),
        100
    );
}

#[test]
fn it_holds_charges_channels_and_bursts() {
    let list = |keys: &str| format!("priority = [{{ press = 'skill', {keys} }}]");
    let bow =
        "aim = 'unit'\ncharge_up = '1s'\ncooldown = '9s'\non_cast = [{ damage = '100 * charge' }]";
    assert_eq!(dealt(&list(""), bow, 90), [100]);
    assert_eq!(dealt(&list("hold = '400ms'"), bow, 90), [40]);

    let beam = |duration: &str| {
        format!(
            "aim = 'unit'\ncooldown = '9s'\non_pulse = [{{ damage = 1 }}]\nchannel = {{ every = '200ms', {duration} }}"
        )
    };
    let unhurt = "if = 'target.health > target.max_health - 3'";
    assert_eq!(dealt(&list(unhurt), &beam("duration = '1s'"), 90).len(), 5);
    assert_eq!(dealt(&list(unhurt), &beam(""), 90).len(), 3);
    assert_eq!(dealt(&list("hold = '1.5s'"), &beam(""), 90).len(), 7);

    let gun = "aim = 'unit'\nrepeat = true\ncooldown = '100ms'\non_cast = [{ damage = 1 }]";
    assert_eq!(dealt(&list(unhurt), gun, 90).len(), 3);
    assert_eq!(
        dealt(&list(&format!("{unhurt}, hold = '1s'")), gun, 90).len(),
        10
    );
}

#[test]
fn a_held_repeat_gives_way_to_a_higher_line() {
    let skill = "aim = 'unit'\nrepeat = true\ncast_time = '300ms'\non_cast = [{ damage = 1 }]";
    let hits = dealt(
        "priority = [{ press = 'bite' }, { press = 'skill' }]",
        skill,
        100,
    );
    assert_eq!(hits[..7], [10, 1, 1, 1, 1, 10, 1]);
}

#[test]
fn an_auto_attack_in_its_own_lane_loses_no_swing() {
    let swing = "aim = 'unit'\nlane = 'swing'\nrepeat = true\ncast_time = '110ms'\non_cast = [{ damage = 1 }]";
    for lines in [["bite", "skill"], ["skill", "bite"]] {
        let list = format!(
            "priority = [{{ press = '{}' }}, {{ press = '{}' }}]",
            lines[0], lines[1]
        );
        assert_eq!(dealt(&list, swing, 331).iter().sum::<u32>(), 100 + 12 * 10);
    }
}

#[test]
fn a_line_can_aim_at_a_place() {
    let trap = "aim = 'point'\ncooldown = '9s'\non_cast = [{ damage = 1, to = { area = 1 } }]";
    let mut rig = rig(
        "priority = [{ press = 'skill', at = 'offset(source, target, -6)' }]",
        trap,
    );
    rig.spawn("fighter", 1, 0.0);
    let (near, behind) = (rig.spawn("dummy", 2, 3.0), rig.spawn("dummy", 2, -6.0));
    rig.run(2);
    assert_eq!((rig.taken(near), rig.taken(behind)), (vec![], vec![1]));
}

#[test]
fn it_keeps_its_distance_and_stands_still_to_cast() {
    let skill = "aim = 'unit'\nmoving = 'cancel'\ncast_time = '500ms'\ncooldown = '1s'\non_cast = [{ damage = 1 }]";
    for start in [2.0, 20.0] {
        let keys = "priority = [{ press = 'skill' }]\ndistance = 10\nstrafe = true";
        let mut rig = rig(keys, skill);
        let (fighter, dummy) = (rig.spawn("fighter", 1, 0.0), rig.spawn("dummy", 2, start));
        rig.run(270);
        assert!((8.8..10.3).contains(&gap(&rig, fighter, dummy)));
        assert_eq!(rig.taken(dummy).len(), 6);
    }
}

#[test]
fn it_leads_a_moving_target() {
    let skill = "cooldown = '9s'\non_cast = [{ spawn = 'bolt' }]
        [object.bolt]\nspeed = 20\nrange = 30\non_hit = [{ damage = 1 }]";
    for (lead, hits) in [("0s", 0), ("distance(source, target) / 20 * 1s", 1)] {
        let line = format!("{{ press = 'skill', if = 'z(target) > 0.5', lead = '{lead}' }}");
        let mut rig = rig(&format!("priority = [{line}]"), skill);
        let (_, runner) = (rig.spawn("fighter", 1, 0.0), rig.spawn("dummy", 2, 10.0));
        let mut input = Input::default();
        input.movement = [0.0, 1.0];
        rig.world.set_input(runner, input);
        rig.run(60);
        assert_eq!(rig.taken(runner).len(), hits);
    }
}

#[test]
fn it_jumps_and_crouches_when_told() {
    let keys = "jump = 'alive(target)'\ncrouch = 'not alive(target)'";
    let body = "bot = 'mind', gravity = 20, jump = 1, crouch_height = 1";
    let mut rig = Rig::new(&content(keys, "").replace("bot = 'mind'", body));
    let fighter = rig.spawn("fighter", 1, 0.0);
    rig.run(10);
    assert_eq!(rig.unit(fighter).height(), 1.0);
    rig.spawn("dummy", 2, 5.0);
    rig.run(14);
    assert!(rig.unit(fighter).position().y > 0.5);
}

#[test]
fn it_walks_out_of_a_dead_end() {
    let mut rig = rig(BITE, "");
    let wall = |[x, z]: [f32; 2], [far_x, far_z]: [f32; 2]| {
        Wall::new(Vec3::new(x, 0.0, z), Vec3::new(far_x, 3.0, far_z))
    };
    let mut settings = Settings::seeded(1);
    settings.walls = vec![
        wall([2.0, -3.0], [3.0, 3.0]),
        wall([-4.0, -3.0], [2.0, -2.0]),
        wall([-4.0, 2.0], [2.0, 3.0]),
    ];
    rig.world = World::new(rig.world.rules().clone(), settings).unwrap();
    let (_, dummy) = (rig.spawn("fighter", 1, 0.0), rig.spawn("dummy", 2, 8.0));
    rig.run(150);
    assert!(!rig.taken(dummy).is_empty());
}

#[test]
fn it_waits_for_its_start_and_yields_to_the_host() {
    let mut rig = rig(BITE, "");
    let mut spawn = Spawn::new(rig.id("fighter"), Team(1), Vec3::ZERO);
    spawn.starts_at = rig.world.tick() + 11;
    let (fighter, dummy) = (rig.world.spawn(spawn).unwrap(), rig.spawn("dummy", 2, 1.0));
    rig.run(10);
    assert!(rig.taken(dummy).is_empty());
    rig.run(1);
    for _ in 0..90 {
        rig.world.set_input(fighter, Input::default());
        rig.run(1);
    }
    assert_eq!(rig.taken(dummy), [10]);
    rig.run(1);
    assert_eq!(rig.taken(dummy), [10, 10]);
}

#[test]
fn a_restored_world_plays_alike_and_a_reload_changes_the_list() {
    let skill = "aim = 'unit'\ncooldown = '1s'\non_cast = [{ damage = 1 }]";
    let mut rig = rig(&format!("{BITE}\nstrafe = true\npick = 'random'"), skill);
    for index in 0..16 {
        rig.spawn("fighter", index % 2, index as f32 * 3.0);
    }
    rig.run(100);
    let mut copy = rig.world.clone();
    for _ in 0..100 {
        rig.run(1);
        copy.step(&mut ());
        assert_eq!(copy.hash(), rig.world.hash());
    }
    assert!(rig.hits().count() > 0 && rig.hits().all(|hit| hit.amount == 10));

    let changed = content("priority = [{ press = 'skill' }]\n[bot.another]", skill);
    let rules = Arc::new(Rules::from_toml(&changed).unwrap());
    rig.world.reload(rules).unwrap();
    rig.run(2);
    rig.events.clear();
    rig.run(60);
    assert!(rig.hits().count() > 0 && rig.hits().all(|hit| hit.amount == 1));
}

#[test]
fn mistakes_in_a_list_are_found_at_load() {
    let cases = [
        ("{ press = 'bight' }", "unknown ability `bight`"),
        ("{ if = 'true' }", "needs `press`"),
        ("{ press = 'bite', if = 'target.rage > 1' }", "rage"),
        (
            "{ press = 'bite', hold = '1s' }",
            "holding `bite` does nothing",
        ),
        (
            "{ press = 'bite', who = 'allies' }",
            "cannot be aimed at these",
        ),
        (
            "{ press = 'call' }",
            "none of the abilities that its bot presses",
        ),
    ];
    for (line, expected) in cases {
        let mut pack = Pack::new();
        pack.add_file("test.toml", content(&format!("priority = [{line}]"), ""));
        let found = pack.check().to_string();
        assert!(found.contains(expected), "{found}");
    }
}
