//! A recording when its process is killed, hung up on or out of room.

use std::fs;
use std::process::{Command, Stdio};

use crate::rig::{Process, Server, Site};

/// The same command, run by a shell line in which it is `"$@"`.
fn wrapped(line: &str, inner: &Command) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line, "sh"]).arg(inner.get_program());
    command.args(inner.get_args());
    command.current_dir(inner.get_current_dir().unwrap());
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The tests themselves may be run under `nohup`.
const WITH_HANGUPS: &str = r#"exec env --default-signal=HUP "$@""#;

#[track_caller]
fn assert_whole(site: &Site, name: &str) {
    let file = fs::File::open(site.0.path().join(name)).unwrap();
    let mut reader = foreshock::record::Reader::new(file).unwrap();
    while reader.next_tick().unwrap().is_some() {}
    assert!(!reader.is_cut());
}

#[test]
fn after_a_kill_the_same_command_starts_and_keeps_every_recording() {
    let site = Site::new();
    let read = |name: &str| fs::read(site.0.path().join(name)).unwrap();
    drop(site.serve("--record match.rec"));
    drop(site.serve("--record match.rec"));
    let earlier = [read("match.rec"), read("match.2.rec")];
    let server = site.serve("--record match.rec");
    server.terminate();
    server.process.wait().assert(0, "stopped");
    assert_eq!([read("match.rec"), read("match.2.rec")], earlier);
    assert_whole(&site, "match.3.rec");

    let key = read("key");
    site.run("serve --key key --listen 127.0.0.1:0 --record key")
        .assert(2, "not a recording");
    assert_eq!(read("key"), key);
}

#[test]
fn a_hangup_leaves_a_servers_recording_whole() {
    let site = Site::new();
    let serve = site.serve_command("--record match.rec");
    let server = Server::start(&mut wrapped(WITH_HANGUPS, &serve));
    server.process.signal("HUP");
    server.process.wait().assert(0, "stopped");
    assert_whole(&site, "match.rec");
}

#[test]
fn a_hangup_leaves_the_arenas_recording_whole() {
    let site = Site::new();
    let play = site.command("play match.toml --no-open --port 0 --record match.rec");
    let arena = Process::start(&mut wrapped(WITH_HANGUPS, &play));
    arena.said("Ctrl-C stops it");
    arena.signal("HUP");
    arena.wait().assert(0, "");
    assert_whole(&site, "match.rec");
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let site = Site::new();
    let line = r#"trap '' HUP; exec "$@""#;
    let server = Server::start(&mut wrapped(line, &site.serve_command("")));
    server.process.signal("HUP");
    let bots = site.bots(&server, "--count 1 --duration 0s");
    bots.wait().assert(0, "");
}

#[test]
fn a_recording_that_stops_shows_in_the_metrics_and_the_match_goes_on() {
    let site = Site::new();
    assert_eq!(site.serve("--record good.rec").metric("recording"), 1.0);
    let serve = site.serve_command("--record match.rec");
    let server = Server::start(&mut wrapped(r#"ulimit -f 1; exec "$@""#, &serve));
    server.logged("the recording has stopped; the match goes on");
    assert_eq!(server.metric("recording"), 0.0);
    assert_eq!(server.metric("recording_failures_total"), 1.0);
    let bots = site.bots(&server, "--count 1 --duration 0s");
    bots.wait().assert(0, "");
    server.terminate();
    server.process.wait().assert(2, "cut short");
}
