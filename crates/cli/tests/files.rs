//! Which files an output flag may replace.

mod command;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use command::foreshock;
use foreshock::record::Recorder;
use foreshock::{Rules, Settings, World};

const OWN_HIT: &str = "../lab/cases/first/own-hit.toml";

#[track_caller]
fn is_kept(args: &[&str], path: &Path) {
    let before = fs::read(path).unwrap();
    let run = foreshock(&[args, &[path.to_str().unwrap()]].concat());
    assert_eq!((run.status, &*run.out), (2, ""), "{args:?}: {}", run.err);
    assert_eq!(fs::read(path).unwrap(), before, "{args:?}");
}

fn record_as_a_server(path: &Path) {
    let rules = Arc::new(Rules::from_toml("").unwrap());
    let mut world = World::new(rules, Settings::new([7; 32])).unwrap();
    let mut recorder = Recorder::create(path).unwrap();
    world.step(&mut ());
    recorder.record(&world).unwrap();
    recorder.finish().unwrap();
}

#[test]
fn no_flag_replaces_a_key_a_page_of_the_users_or_a_servers_recording() {
    let folder = tempfile::tempdir().unwrap();
    let [key, page, recording, started] =
        ["server.key", "index.html", "match.rec", "started.rec"].map(|it| folder.path().join(it));
    assert_eq!(
        foreshock(&["token", "--new-key", key.to_str().unwrap()]).status,
        0
    );
    fs::write(&page, "<!DOCTYPE html><title>My game</title>").unwrap();
    record_as_a_server(&recording);
    drop(Recorder::create(&started).unwrap());
    for path in [key, page, recording, started] {
        is_kept(&["sim", OWN_HIT, "--html"], &path);
        is_kept(&["sim", OWN_HIT, "--record"], &path);
        is_kept(&["balance", "--runs", "1", "--html"], &path);
        is_kept(&["play", "--no-open", "--port", "0", "--record"], &path);
        is_kept(&["token", "--new-key"], &path);
    }
}

#[test]
fn a_second_run_replaces_the_page_and_recording_of_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["page.html", "match.rec"].map(|it| folder.path().join(it));
    let [page, recording] = paths.each_ref().map(|it| it.to_str().unwrap());
    let [first, second] = ["1", "2"].map(|seed| {
        let run = foreshock(&[
            "sim", OWN_HIT, "--seed", seed, "--html", page, "--record", recording,
        ]);
        assert_eq!(run.status, 0, "{}", run.err);
        paths.each_ref().map(|it| fs::read(it).unwrap())
    });
    assert!(first[0] != second[0] && first[1] != second[1]);
}

#[test]
fn a_page_and_a_recording_cannot_share_a_file_under_two_spellings() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    let paths = ["out", "a/../out"].map(|it| folder.path().join(it));
    let [page, recording] = paths.each_ref().map(|it| it.to_str().unwrap());
    let run = foreshock(&["sim", OWN_HIT, "--html", page, "--record", recording]);
    assert!(
        run.status == 2 && run.err.contains("same file"),
        "{}",
        run.err
    );
    assert!(!paths[0].exists());
}
