//! Bots use whatever a pack gives them.

use std::collections::BTreeMap;

use foreshock::{Scenery, Vec3};
use foreshock_lab::{Loader, Match, Stage};

/// Sets a brawler with this one ability on a dummy behind a wall, beside a wounded ally, and checks
/// the outcome, once driven by the server and once from a client.
fn brawl(ability: &str, outcome: &str) {
    for player in [false, true] {
        let text = format!(
            r#"
            match = {{ duration = "15s", size = [50, 50] }}
            link = {{ rtt = "100ms" }}
            wall = [{{ min = [-1, 0, -12], max = [1, 3, 9] }}]
            spawn = [
              {{ unit = "bot", team = 1, at = [-9, 0, 0], bot = "brawler", player = {player} }},
              {{ name = "ally", unit = "dummy", team = 1, at = [-9, 0, 3], resources = {{ health = 5 }} }},
              {{ name = "foe", unit = "dummy", team = 2, at = [9, 0, 0] }},
            ]
            expect = [{{ that = "{outcome}" }}]
            [unit]
            dummy = {{}}
            bot = {{ abilities = ["only"] }}
            wolf = {{ abilities = ["bite"] }}
            [ability.bite]
            on_cast = [{{ damage = 10, to = {{ cone = 90, range = 1.5 }} }}]
            [ability.only]
            cooldown = "300ms"
            {ability}"#
        );
        let scenario = Loader::new().parse("brawl.toml".as_ref(), &text);
        let report = Match::run(&scenario.unwrap_or_else(|e| panic!("{e}"))).unwrap();
        assert!(report.passed(), "{ability}\nplayer = {player}: {report:?}");
    }
}

#[test]
fn a_brawler_walks_round_a_wall_and_kills_with_any_kind_of_ability() {
    for ability in [
        "repeat = true\non_cast = [{ damage = 10, to = { ray = 30 } }]",
        "on_cast = [{ damage = 20, to = { cone = 60, range = 1.5 } }]",
        "aim = 'unit'\nrange = 2\non_cast = [{ damage = 20 }]",
        "aim = 'point'\nrange = 8\non_cast = [{ damage = 20, to = { area = 1 } }]",
        "aim = 'self'\non_cast = [{ damage = 20, to = { area = 2 } }]",
        "charge_up = '1s'\non_cast = [{ damage = 'if(charge == 1, 50, 0)', to = { ray = 30 } }]",
        "channel = { duration = '2s', every = '1s' }\non_pulse = [{ damage = 34, to = { ray = 30 } }]",
        "cast_time = '500ms'\nmoving = 'cancel'\non_cast = [{ damage = 50, to = { ray = 30 } }]",
        "on_cast = [{ summon = 'wolf', lifetime = '6s' }]",
    ] {
        brawl(ability, "not alive(foe) and ally.health == 5");
    }
}

#[test]
fn a_brawler_heals_its_wounded_ally() {
    let heal = "aim = 'unit'\nwho = 'allies'\nrange = 40\non_cast = [{ heal = 50 }]";
    brawl(heal, "ally.health == 100 and foe.health == 100");
}

/// Set `LEVEL` to the path of a model to try that one.
#[test]
fn brawlers_neither_leave_a_level_nor_stick_in_it() {
    let level = std::env::var("LEVEL").unwrap_or("cases/levels/yard.glb".into());
    let text = r#"
        match = { pack = "cases/pack", duration = "60s" }
        spawn = [{ unit = "fighter", count = 32, bot = "brawler" }]
        unit.fighter.gravity = 20"#;
    let scenario = Loader::new()
        .set("match.level", &level)
        .parse("level.toml".as_ref(), text);
    let mut stage = Stage::offline(&scenario.unwrap_or_else(|e| panic!("{e}"))).unwrap();
    let level = stage.world.settings().level.clone().unwrap();
    // For each living unit: its last centre, and where and when it last was a metre away.
    let mut trails = BTreeMap::new();
    while stage.step() {
        let tick = stage.world.tick();
        for unit in stage.world.view().units() {
            let (id, centre) = (unit.id(), unit.centre());
            if !unit.is_alive() {
                trails.remove(&id);
                continue;
            }
            let (last, anchor, since) = trails.entry(id).or_insert((centre, centre, tick));
            let below = centre - Vec3::Y * 100.0;
            assert!(
                level.cast(*last, centre, 0.0).is_none(),
                "{unit:?} went through a wall"
            );
            assert!(
                level.cast(centre, below, 0.0).is_some(),
                "{unit:?} has left the level"
            );
            if anchor.distance(centre) > 1.0 {
                (*anchor, *since) = (centre, tick);
            }
            assert!(tick - *since < 300, "{unit:?} is stuck");
            *last = centre;
        }
    }
}
