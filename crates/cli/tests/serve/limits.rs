//! Every command that plays a match reports the limits that it reaches.

use std::fs;

use crate::rig::Site;

/// A passive that heals for more than a number can hold, and one that loops, twice a second.
const SCENARIO: &str = r#"
unit.priest = { effects = ["flood", "echoes"] }
effect.flood = { every = "500ms", on_pulse = [{ heal = "target.max_health * 10000000000" }] }
effect.echoes = { every = "500ms", on_pulse = [{ cast = "echo" }] }
ability.echo = { on_cast = [{ cast = "echo" }] }
match = { duration = "2s" }
spawn = [{ name = "me", unit = "priest", team = 1, at = [0, 0, 0], player = true }]
"#;

fn site() -> Site {
    let site = Site::new();
    site.write("match.toml", SCENARIO);
    site
}

#[test]
fn sim_test_and_balance_name_each_limit() {
    let site = site();
    let printed = ["sim --html page.html", "test", "balance --runs 2"].map(|command| {
        let ended = site.run(&format!("{command} match.toml"));
        ended.assert(0, "");
        ended.out + &ended.err
    });
    let page = fs::read_to_string(site.0.path().join("page.html")).unwrap();
    for text in printed.iter().chain([&page]) {
        assert!(text.contains("limit `amount`: a hit or heal"), "{text}");
        assert!(text.contains("ability.echo"), "{text}");
    }
    let report = site.run("sim match.toml --json").json();
    let reached = &report["fight"]["limits"]["amount"];
    assert!(reached["count"].as_u64() >= Some(4), "{reached}");
    assert_eq!(reached["first_unit_type"], "priest");
}

#[test]
fn a_server_counts_each_limit_and_logs_ever_fewer() {
    let site = site();
    let server = site.serve("--set effect.flood.every=50ms");
    for count in [1, 2, 4, 8] {
        let line = server.logged("a limit was reached");
        assert_eq!(
            (&line["limit"], &line["count"]),
            (&"amount".into(), &count.into())
        );
    }
    assert!(server.metric("limits_reached_total{limit=\"amount\"}") >= 8.0);
    assert_eq!(server.metric("limits_reached_total{limit=\"fan\"}"), 0.0);
}

#[test]
fn a_limit_on_what_a_player_is_sent_is_reported_too() {
    let site = Site::new();
    let scenario = r#"
        unit.archer = { effects = ["litter"] }
        effect.litter = { every = "100ms", on_pulse = [{ spawn = "arrow", count = 100, spread = 360 }] }
        object.arrow = { speed = 1, lifetime = "1min" }
        match = { duration = "1s" }
        spawn = [{ unit = "archer", team = 1, at = [0, 0, 0], player = true }]
    "#;
    site.write("match.toml", scenario);
    let printed = site.run("sim match.toml");
    assert!(
        printed.out.contains("limit `own_state`"),
        "{}",
        printed.out + &printed.err
    );
    let server = site.serve("");
    let _player = site.bots(&server, "--count 1 --duration 5min");
    while server.logged("a limit was reached")["limit"] != "own_state" {}
}
