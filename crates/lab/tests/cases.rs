//! The scenarios under `cases/`, which pin the rules and the netcode down through whole matches.

use std::fs;
use std::iter::from_fn;
use std::path::PathBuf;
use std::time::Duration;

use foreshock::{AbilityId, Delivery};
use foreshock_lab::{Loader, Match, Options, Report, Scenario, Stage, is_scenario};

fn scenarios(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(format!("cases/{folder}")).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| fs::read_to_string(path).is_ok_and(|text| is_scenario(&text)));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

/// Runs a folder's scenarios once with each value of a flag.
fn check(folder: &str, flag: &str, values: &[u32]) {
    check_with(folder, &[], flag, values);
}

fn check_with(folder: &str, settings: &[(&str, &str)], flag: &str, values: &[u32]) {
    let mut failures = String::new();
    for path in scenarios(folder) {
        for value in values {
            let key = format!("match.{}", flag.replace('-', "_"));
            let loader = (settings.iter()).fold(Loader::new(), |it, (key, to)| it.set(key, to));
            let scenario = loader.set(&key, &value.to_string()).read(&path);
            let scenario = scenario.unwrap_or_else(|problems| panic!("{problems}"));
            let report = Match::run(&scenario).unwrap();
            assert!(
                !report.expectations.is_empty(),
                "{} expects nothing",
                scenario.name
            );
            let failed = report.expectations.iter().filter(|verdict| !verdict.passed);
            let violations = report.violations.iter().map(ToString::to_string);
            for problem in failed.map(ToString::to_string).chain(violations) {
                failures += &format!(
                    "foreshock test {} --{flag} {value}\n  {problem}\n",
                    scenario.name
                );
            }
        }
    }
    assert!(failures.is_empty(), "{settings:?}\n{failures}");
}

#[test]
fn the_rules_hold_at_every_tick_rate() {
    check("rules", "tick-rate", &[20, 30, 60, 128]);
}

#[test]
fn awkward_content_gives_the_right_results() {
    check("faults", "tick-rate", &[30, 60]);
}

#[test]
fn the_round_trip_changes_no_outcome() {
    for rtt in ["0ms", "60ms", "150ms", "300ms"] {
        check_with("time", &[("link.rtt", rtt)], "tick-rate", &[30, 60]);
    }
}

#[test]
fn real_kits_are_written_as_data() {
    check("kits", "tick-rate", &[30, 60]);
}

#[test]
fn own_hits_are_predicted_and_settled() {
    check("first", "seed", &[1, 2, 3]);
}

#[test]
fn prediction_holds_on_bad_links() {
    check("net", "seed", &[1, 2, 3, 4, 5]);
}

/// A shortened run of a scenario behind `docs/accuracy.md`.
fn measure(name: &str, duration: &str, [rtt, jitter, loss]: [&str; 3]) -> Report {
    let loader = (Loader::new().set("match.duration", duration))
        .set("link.rtt", rtt)
        .set("link.jitter", jitter)
        .set("link.loss", loss);
    let scenario = loader.read(format!("cases/measured/{name}.toml").as_ref());
    let report = Match::run(&scenario.unwrap()).unwrap();
    let numbers = report.numbers;
    assert!(report.passed() && numbers.predicted > 1_000, "{report:?}");
    assert!(
        numbers.false_rejections * 2_000 <= numbers.predicted,
        "{report:?}"
    );
    report
}

fn confirmed(report: &Report) -> f64 {
    report.numbers.confirmed as f64 / report.numbers.predicted as f64
}

#[test]
fn only_a_bad_link_spoils_a_shot_at_a_passive_target_and_seldom() {
    for (link, least) in [
        (["0ms", "0ms", "0%"], 1.0),
        (["150ms", "0ms", "0%"], 1.0),
        (["300ms", "0ms", "0%"], 1.0),
        (["150ms", "20ms", "2%"], 0.999),
        (["300ms", "40ms", "5%"], 0.995),
        (["300ms", "60ms", "20%"], 0.99),
    ] {
        let report = measure("range", "15s", link);
        assert!(confirmed(&report) >= least, "{link:?}: {report:?}");
    }
}

#[test]
fn messages_on_the_worst_link_all_arrive_in_order_and_spoil_no_shots() {
    let loader = (Loader::new().set("link.rtt", "300ms"))
        .set("link.jitter", "60ms")
        .set("link.loss", "20%");
    let scenario = loader.read("cases/measured/range.toml".as_ref()).unwrap();
    let mut game = Match::new(&scenario, Options::default()).unwrap();
    game.advance_to(Duration::ZERO, &mut ());
    let small = (0..10_000).map(|index: usize| index.to_string().repeat(index % 7).into_bytes());
    let mut sent = Vec::from_iter(small);
    sent.insert(5_000, (0..1 << 20).map(|it| (it % 251) as u8).collect());
    let (mut received, mut batches) = ([vec![], vec![]], sent.chunks(50));
    let (peer, mut took) = (game.players()[0].peer(), None);
    while game.time() < scenario.duration {
        for bytes in batches.next().unwrap_or_default() {
            let client = &mut game.players_mut()[0].client;
            client.send(bytes, Delivery::Reliable).unwrap();
            game.server_mut()
                .send(peer, bytes, Delivery::Reliable)
                .unwrap();
        }
        game.step(&mut ());
        received[0].extend(from_fn(|| game.server_mut().poll_message()).map(|it| it.1.bytes));
        let client = &mut game.players_mut()[0].client;
        received[1].extend(from_fn(|| client.poll_message()).map(|it| it.bytes));
        if received.iter().all(|it| it.len() >= sent.len()) {
            took.get_or_insert(game.time());
        }
    }
    let report = game.finish(&mut ());
    let own = game.players()[0].numbers();
    println!(
        "it took {took:?}\nthe sender: {own:?}\nall: {:?}",
        report.numbers
    );
    assert_eq!(received.each_ref().map(Vec::len), [sent.len(); 2]);
    assert!(received[0] == sent && received[1] == sent);
    assert!(report.passed() && confirmed(&report) >= 0.99, "{report:?}");
    assert!(own.predicted > 200 && own.confirmed * 100 >= own.predicted * 99);
}

#[test]
fn a_brawl_confirms_nine_numbers_in_ten_and_explains_the_rest() {
    let report = measure("brawl-32", "20s", ["150ms", "20ms", "2%"]);
    let unknown = report.causes.get("unknown").copied().unwrap_or(0);
    assert!(confirmed(&report) >= 0.9, "{report:?}");
    assert!(unknown * 100 <= report.causes.values().sum(), "{report:?}");
}

#[test]
fn bodies_are_predicted_on_a_poor_link() {
    for name in ["headshots", "gunner", "platforms", "doorway"] {
        let scenario = Loader::new().read(format!("cases/measured/{name}.toml").as_ref());
        let report = Match::run(&scenario.unwrap()).unwrap();
        assert!(
            report.passed() && report.numbers.predicted >= 500,
            "{name}: {report:?}"
        );
        assert!(confirmed(&report) >= 0.99, "{name}: {report:?}");
        assert!(report.movement.exact >= 0.97, "{name}: {report:?}");
    }
}

/// A hurt player of a class at 150 ms, among enemies that stand or stroll, a hurt ally and a dead one.
fn practice(class: &str, inputs: &str) -> Scenario {
    let text = format!(
        r#"
        match = {{ pack = "../cli/starter", duration = "12s", size = [12, 12] }}
        link.rtt = "150ms"
        spawn = [
          {{ name = "me", unit = "{class}", team = 1, at = [-2, 0, 0], player = true, resources = {{ health = 50, ammo = 6 }} }},
          {{ name = "enemy", unit = "dummy", team = 2, at = [0, 0, 0] }},
          {{ name = "hurt", unit = "dummy", team = 1, at = [-2, 0, 2], resources = {{ health = 1 }} }},
          {{ name = "dead", unit = "dummy", team = 1, at = [-2, 0, -2], resources = {{ health = 0 }} }},
          {{ unit = "dummy", team = 2, count = 4, bot = "wander" }},
        ]
        {inputs}"#
    );
    let scenario = Loader::new().parse("practice.toml".as_ref(), &text);
    scenario.unwrap_or_else(|problems| panic!("{problems}"))
}

#[test]
fn every_starter_ability_has_all_its_numbers_predicted_and_confirmed() {
    let (mut tried, mut with_numbers) = (0, 0);
    for class in ["cleric", "knight", "mage", "ranger", "soldier"] {
        let stage = Stage::offline(&practice(class, "")).unwrap();
        let view = stage.world.view();
        for ability in view.unit(stage.roster.units(0)[0]).unwrap().abilities() {
            let ability = view.rules().name(ability);
            let inputs = [(1, "enemy"), (4, "hurt"), (7, "dead")].map(|(second, aim)| {
                let press = format!("unit = 'me'\npress = '{ability}'\naim = '{aim}'");
                format!("[[input]]\ntime = '{second}s'\nhold = '2.5s'\n{press}\n")
            });
            let report = Match::run(&practice(class, &inputs.concat())).unwrap();
            let numbers = report.numbers;
            assert!(
                report.passed() && report.fight.casts > 0,
                "{ability}: {report:?}"
            );
            assert_eq!(
                (numbers.confirmed, numbers.reported),
                (numbers.predicted, 0),
                "{ability}: {report:?}"
            );
            tried += 1;
            with_numbers += usize::from(numbers.confirmed > 0);
        }
    }
    let rules = practice("dummy", "").rules;
    assert_eq!(
        tried + 1,
        rules.all::<AbilityId>().len(),
        "the turret has the other"
    );
    assert_eq!(with_numbers, 18, "the others neither hurt nor heal");
}
