//! `sim` and `test`, run as a user runs them.

mod command;

use std::fs;
use std::path::Path;
use std::process::Command;

use command::foreshock;
use serde_json::Value;

const OWN_HIT: &str = "../lab/cases/first/own-hit.toml";

fn write(folder: &Path, name: &str, text: &str) -> String {
    let path = folder.join(name);
    fs::write(&path, text).unwrap();
    path.to_str().unwrap().to_owned()
}

#[track_caller]
fn refused(args: &[&str], words: &str) {
    let run = foreshock(args);
    assert_eq!(run.status, 2, "{args:?}: {}", run.err);
    assert!(run.err.contains(words), "{args:?}: {}", run.err);
}

#[test]
fn with_no_argument_sim_reports_on_the_built_in_brawl() {
    let run = foreshock(&["sim", "--duration", "10s"]);
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
    for words in [
        "with prediction",
        "confirmed exactly",
        "kB/s",
        "Every invariant held",
    ] {
        assert!(run.out.contains(words), "{}", run.out);
    }
}

#[test]
fn json_is_alone_on_standard_output() {
    let run = foreshock(&["sim", OWN_HIT, "--json", "--log"]);
    let report: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(
        (&report["ticks"], &report["numbers"]["confirmed"]),
        (&210.into(), &4.into())
    );
    assert_eq!(
        report["numbers"]["shown_total"],
        report["numbers"]["server_total"]
    );
    assert_eq!(report["violations"], Value::Array(Vec::new()));
    for pointer in [
        "/bytes_per_client_s/up",
        "/server_tick_us/p99",
        "/client_tick_us/p50",
    ] {
        assert!(
            report.pointer(pointer).unwrap().as_f64().unwrap() > 0.0,
            "{pointer}"
        );
    }
    assert_eq!(
        run.err.matches("fire damage to dummy").count(),
        4,
        "{}",
        run.err
    );
}

#[test]
fn a_bad_flag_is_named() {
    for (flag, value) in [
        ("--loss", "200%"),
        ("--loss", "5"),
        ("--rtt", "150"),
        ("--rtt", "-5ms"),
        ("--jitter", "soon"),
        ("--seed", "1.5"),
        ("--duration", "0s"),
        ("--tick-rate", "1000"),
        ("--set", "link.los=2%"),
        ("--set", "match.size=big"),
        ("--set", "spawn.count=2"),
        ("--set", "ability.firebal.cooldown=1s"),
        ("--set", "ability.fireball.cooldown=1"),
        ("--set", "cooldown"),
    ] {
        refused(&["sim", OWN_HIT, flag, value], flag);
    }
    refused(
        &["sim", OWN_HIT, "--log", "--player", "dummy"],
        "the players are mage",
    );
}

#[test]
fn a_bad_file_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["sim", "test"] {
        refused(&[command, "no-such-file.toml"], "no-such-file.toml");
        for (text, words) in [
            ("[match]\nduration = \"1s\n", "bad.toml:2:"),
            ("[match]\n[[spawn]]\nunit = \"ghost\"\n", "bad.toml:3:"),
            ("[match]\n[lnik]\nrtt = \"1s\"\n", "bad.toml:2:"),
            ("[unit.mage]\n", "no `[match]` table"),
        ] {
            refused(&[command, &write(folder.path(), "bad.toml", text)], words);
        }
    }
    refused(&["sim", "starter"], "name a scenario in it");
    refused(&["test", "../lab/cases/pack"], "no scenario under");
}

#[test]
fn a_failed_expectation_exits_with_1_and_shows_what_was_found() {
    let weaker = "effect.burning.duration=2s";
    for command in ["sim", "test"] {
        let run = foreshock(&[command, OWN_HIT, "--set", weaker]);
        assert_eq!(run.status, 1, "{}", run.err);
        assert!(run.out.contains("predicted = 3"), "{}", run.out);
    }
}

#[test]
fn a_failure_comes_with_the_presses_that_could_not_be_cast() {
    let folder = tempfile::tempdir().unwrap();
    for player in [true, false] {
        let text = format!(
            "spawn = [
                {{ name = 'a', unit = 'u', at = [0, 0, 0], player = {player} }},
                {{ name = 'b', unit = 'u', at = [9, 0, 0] }},
            ]
            input = [
                {{ time = '0.5s', unit = 'a', press = 'jab', aim = 'b' }},
                {{ time = '1s', unit = 'a', press = 'shout', every = '500ms' }},
                {{ time = '9s', unit = 'a', press = 'jab' }},
            ]
            expect = [{{ that = 'b.health == 90' }}]
            [match]
            duration = '3s'
            [unit.u]
            abilities = ['jab', 'shout']
            [ability.jab]
            aim = 'unit'
            range = 2
            on_cast = [{{ damage = -10 }}]
            [ability.shout]
            cooldown = '5s'"
        );
        let run = foreshock(&["test", &write(folder.path(), "far.toml", &text)]);
        let notes = run.out.lines().filter_map(|it| it.strip_prefix("  note: "));
        let expected = [
            "a could not cast `jab` at 0.5s: out of range",
            "a could not cast `shout` at 1.5s: on cooldown",
            "a could not cast `jab` at 9s: the match is over",
            "`foreshock check` has 2 warnings for it",
        ];
        assert_eq!(notes.collect::<Vec<_>>(), expected, "{}", run.err);
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_verdict_nor_the_files() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    for (duration, status) in [("3s", 0), ("2s", 1), ("soon", 2)] {
        let (_, closed) = std::io::pipe().unwrap();
        let set = format!("effect.burning.duration={duration}");
        let ended = Command::new(env!("CARGO_BIN_EXE_foreshock"))
            .args(["sim", OWN_HIT, "--log", "--set", &set, "--html"])
            .arg(&page)
            .stdout(closed.try_clone().unwrap())
            .stderr(closed)
            .status();
        assert_eq!(ended.unwrap().code(), Some(status));
        assert_eq!(fs::remove_file(&page).is_ok(), status < 2);
    }
}

#[test]
fn a_folder_runs_its_scenarios_however_they_were_saved_and_skips_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    let text = "\u{feff}[match]\r\npack = \"starter\"\r\n[[spawn]]\r\nname = \"a\"\r\nunit = \"mage\"\r\n\
        bot = \"Wander\"\r\n[[expect]]\r\nthat = \"alive(a)\"\r\n";
    write(folder.path(), "windows.toml", text);
    write(folder.path(), "content.toml", "[unit.mage]\n");
    write(folder.path(), "notes.txt", "[match]\n");
    let run = foreshock(&["test", folder.path().to_str().unwrap()]);
    assert_eq!(run.status, 0, "{}", run.err);
    assert!(run.out.contains("1 passed, 0 failed"), "{}", run.out);
}

#[test]
fn a_folder_fails_on_a_scenario_whose_match_table_is_misspelt_or_missing() {
    for text in [
        "[mach]",
        "[Match]",
        "[matches]",
        "[match",
        "[unit.u]\n[[expect]]\nthat = 'false'",
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "good.toml", "[match]\nduration = '1s'");
        write(folder.path(), "Cargo.toml", "[package]");
        write(folder.path(), "typo.toml", text);
        let run = foreshock(&["test", folder.path().to_str().unwrap()]);
        assert!(
            run.status == 2 && run.err.contains("typo.toml:1"),
            "{text}: {}",
            run.err
        );
        assert!(run.err.contains("1 scenario did not load"), "{}", run.err);
    }
}

#[test]
fn a_dropped_player_fails_a_test_unless_an_outage_explains_it() {
    let folder = tempfile::tempdir().unwrap();
    for (link, status) in [
        ("loss = '100%'", 1),
        ("loss = '100%'\noutages = [{ from = '1s', to = '1.1s' }]", 1),
        ("outages = [{ from = '1s', to = '13s' }]", 0),
    ] {
        let spawn = "[unit.u]\n[[spawn]]\nunit = 'u'\nplayer = true";
        let text = format!("[match]\nduration = '14s'\n[link]\n{link}\n{spawn}");
        let run = foreshock(&["test", &write(folder.path(), "a.toml", &text)]);
        assert_eq!(run.status, status, "{link}: {}{}", run.out, run.err);
        assert!(run.out.contains("dropped player 0"), "{}", run.out);
    }
}

#[test]
fn the_starter_packs_own_scenarios_pass() {
    let run = foreshock(&["test", "starter/tests"]);
    assert_eq!(run.status, 0, "{}{}", run.out, run.err);
}
