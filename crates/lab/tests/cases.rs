//! The scenarios under `cases/`, which pin the rules and the netcode down through whole matches.

use std::fs;
use std::path::PathBuf;

use foreshock_lab::{Loader, Match, is_scenario};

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
    let mut failures = String::new();
    for path in scenarios(folder) {
        for value in values {
            let key = format!("match.{}", flag.replace('-', "_"));
            let scenario = Loader::new().set(&key, &value.to_string()).read(&path);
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
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn the_rules_hold_at_every_tick_rate() {
    check("rules", "tick-rate", &[20, 30, 60, 128]);
}

#[test]
fn own_hits_are_predicted_and_settled() {
    check("first", "seed", &[1, 2, 3]);
}

#[test]
fn prediction_holds_on_bad_links() {
    check("net", "seed", &[1, 2, 3, 4, 5]);
}
