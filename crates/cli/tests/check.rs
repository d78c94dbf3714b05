//! `check`, `schema` and `new`, run as a designer runs them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// The exit status, standard output and standard error.
fn foreshock(folder: &Path, args: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_foreshock"));
    let output = command.current_dir(folder).args(args).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

fn check(text: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.toml"), text).unwrap();
    foreshock(folder.path(), &["check", "a.toml"])
}

#[test]
fn an_error_exits_with_2_and_a_warning_with_0() {
    let (status, out, err) = check("[ability.jab]\ncooldown = 500");
    assert_eq!((status, out.trim()), (2, "a.toml: does not load (1 error)"));
    assert!(
        err.contains("a.toml:2:12") && err.contains("500ms"),
        "{err}"
    );

    let (status, out, err) = check("[ability.jab]");
    assert_eq!((status, out.trim()), (0, "a.toml: ok (1 warning)"));
    assert!(err.contains("never used"), "{err}");
}

#[test]
fn one_file_of_a_pack_is_said_to_be_checked_alone() {
    let (status, _, err) = foreshock(Path::new("starter"), &["check", "mage.toml"]);
    assert!(status == 2 && err.contains("checked alone"), "{err}");
    let (status, _, err) = check("[unit.mage]\nabilities = ['jab']");
    assert!(status == 2 && !err.contains("checked alone"), "{err}");
}

#[test]
fn a_scenario_has_its_own_tables_checked_along_with_its_content() {
    let (status, _, err) = check("[match]\nseeed = 1\n[tag.a]\nblock = []");
    assert!(
        status == 2 && err.contains("a.toml:2") && err.contains("a.toml:4"),
        "{err}"
    );
}

#[test]
fn a_folder_has_its_scenarios_checked_and_each_problem_told_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("tests")).unwrap();
    write("pack.toml", "[ability.jab]");
    write("tests/good.toml", "[match]\npack = '..'");
    write(
        "tests/bad.toml",
        "[match]\npack = '..'\n[[spawn]]\nunit = 'ghost'",
    );
    for path in [".", "tests"] {
        let (status, out, err) = foreshock(folder.path(), &["check", path]);
        assert!(status == 2 && err.contains("bad.toml:4"), "{err}");
        assert!(out.contains("(1 error, 1 warning)"), "{out}{err}");
    }
}

#[test]
fn new_leaves_nothing_if_it_fails_and_can_then_be_run_again() {
    let folder = tempfile::tempdir().unwrap();
    let obstacle = folder.path().join("tests");
    fs::write(&obstacle, "not a folder").unwrap();
    let (status, _, err) = foreshock(folder.path(), &["new", "."]);
    assert!(status == 2 && err.contains("nothing was written"), "{err}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    fs::remove_file(obstacle).unwrap();
    assert_eq!(foreshock(folder.path(), &["new", "."]).0, 0);
}

#[test]
fn a_new_pack_is_clean_and_every_file_finds_the_schema() {
    let root = tempfile::tempdir().unwrap();
    assert_eq!(foreshock(root.path(), &["new", "My Game"]).0, 0);
    let pack = root.path().join("My Game");
    let (status, _, err) = foreshock(&pack, &["check", "--quiet", ".", "tests"]);
    assert_eq!((status, err.as_str()), (0, ""));

    let schema = foreshock(&pack, &["schema"]).1;
    let files = walkdir::WalkDir::new(&pack)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|file| !file.ends_with("tombi.toml"));
    assert!(pack.join("tombi.toml").is_file());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "toml")) {
        let text = fs::read_to_string(&file).unwrap();
        let link = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("#:schema ")
            .unwrap();
        assert_eq!(
            fs::read_to_string(file.parent().unwrap().join(link)).unwrap(),
            schema
        );
    }
}

#[test]
fn new_writes_nothing_if_one_of_its_files_exists() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mage.toml"), "mine").unwrap();
    let (status, _, err) = foreshock(folder.path(), &["new", "."]);
    assert!(status == 2 && err.contains("mage.toml"), "{err}");
    assert_eq!(
        fs::read_to_string(folder.path().join("mage.toml")).unwrap(),
        "mine"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn the_schema_has_exactly_the_keys_that_scenarios_take() {
    let schema: Value = serde_json::from_str(&foreshock(Path::new("."), &["schema"]).1).unwrap();
    for (form, opening) in [
        ("match", ""),
        ("link", "[link]"),
        ("outage", "[[link.outages]]"),
        ("wall", "[[wall]]"),
        ("spawn", "[[spawn]]"),
        ("input", "[[input]]"),
        ("expect", "[[expect]]"),
    ] {
        let err = check(&format!("[match]\n{opening}\nqqqqqq = 1")).2;
        let listed = err
            .split_once("expected one of")
            .unwrap()
            .1
            .lines()
            .next()
            .unwrap();
        let taken: BTreeSet<_> = listed.split('`').skip(1).step_by(2).collect();
        let described = schema["definitions"][form]["properties"]
            .as_object()
            .unwrap();
        assert_eq!(
            taken,
            described.keys().map(String::as_str).collect(),
            "{form}"
        );
    }
}
