//! The champions pack does what its scenarios and its calculation on paper say.

mod command;

use std::fs;

use command::foreshock;
use serde_json::Value;

const PACK: &str = "../../packs/champions";

#[track_caller]
fn succeed(args: &[&str]) -> String {
    let run = foreshock(args);
    assert_eq!(run.status, 0, "{args:?}\n{}{}", run.out, run.err);
    run.out
}

#[test]
fn it_has_no_warnings() {
    let run = foreshock(&["check", "--quiet", PACK]);
    assert_eq!((run.status, run.err.as_str()), (0, ""));
}

#[test]
fn its_scenarios_pass_at_30_and_60_ticks_a_second() {
    for rate in ["30", "60"] {
        succeed(&["test", "--tick-rate", rate, &format!("{PACK}/tests")]);
    }
}

#[test]
fn a_scenario_presses_every_ability_that_a_player_starts_with() {
    let texts = |folder: &str| -> String {
        let paths = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
        paths.flat_map(fs::read_to_string).collect()
    };
    // What is left out of the scenarios is pressed by a summon's list.
    let presses = texts(&format!("{PACK}/tests")) + &texts(PACK);
    let lists = (presses.lines()).filter_map(|line| line.strip_prefix("abilities = "));
    let abilities: Vec<_> = (lists.flat_map(|list| list.split('"').skip(1).step_by(2))).collect();
    assert!(abilities.len() > 65);
    for ability in abilities {
        let press = format!("press = \"{ability}\"");
        assert!(presses.contains(&press), "{ability}");
    }
}

#[test]
fn the_rotation_deals_what_it_does_on_paper() {
    let (dodge, crit, energy_regen) = (0.1, 0.2, 20.0);
    let lands = 1.0 - dodge;
    let (stab_cost, gut_cost) = (40.0 + 8.0 * dodge / lands, 35.0 / lands);
    let cycle = (10.0 * stab_cost + 25.0 + gut_cost) / energy_regen;
    let techniques = (10.0 * 80.0 + 500.0) / cycle;
    let swings = lands * 50.0 * (1.0 + 0.4 * 21.0 / cycle) / 2.0;
    let on_paper = (1.0 + crit) * (techniques + swings);

    let scenario = format!("{PACK}/rotation.toml");
    let results = succeed(&["balance", &scenario, "--runs", "12", "--json"]);
    let results: Value = serde_json::from_str(&results).unwrap();
    let dps = &results["variants"][0]["sides"][0]["dps"];
    let [low, high] = ["low", "high"].map(|end| dps[end].as_f64().unwrap());
    assert!((low..=high).contains(&on_paper), "{on_paper}: {dps}");
    assert!(high - low < 0.04 * on_paper, "{dps}");
}
