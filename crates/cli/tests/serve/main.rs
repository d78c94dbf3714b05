//! `token`, `serve` and `bots` together, on loopback.

#[cfg(all(feature = "agones", unix))]
mod agones;
mod board;
mod limits;
#[cfg(target_os = "linux")]
mod recording;
mod rig;
mod secrets;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(unix)]
mod state;

use std::fs;

use foreshock_udp::Token;
use rig::Site;

#[test]
fn a_key_is_private_and_never_replaces_a_file() {
    let site = Site::new();
    let path = site.0.path().join("key");
    let key = fs::read(&path).unwrap();
    site.run("token --new-key key").assert(2, "exists already");
    assert_eq!(fs::read(&path).unwrap(), key);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn a_token_names_its_server() {
    let printed = Site::new()
        .run("token --key key --server 127.0.0.1:9000")
        .out;
    assert_eq!(printed.parse::<Token>().unwrap().server().port(), 9000);
}

#[test]
fn a_server_that_could_not_be_joined_does_not_start() {
    let site = Site::new();
    site.write("empty.toml", "[match]\nduration = \"1s\"");
    site.run("serve").assert(2, "--key");
    site.run("serve --key missing").assert(2, "--new-key");
    site.run("serve --key match.toml").assert(2, "not a key");
    site.run("serve empty.toml --key key")
        .assert(2, "player = true");
    site.run("serve --key key --listen 0.0.0.0:0")
        .assert(2, "--public");
}

#[test]
fn bots_predict_and_settle_and_the_match_is_recorded() {
    let site = Site::new();
    let server = site.serve("--idle 0s --record match.rec");
    assert!(server.get("/readyz").starts_with("HTTP/1.0 200"));
    assert!(server.get("/metrics").contains("\nforeshock_slots 2\n"));
    let bots = site.bots(&server, "--count 2 --duration 3s").wait();
    bots.assert(0, "");
    let (report, numbers) = (bots.json(), &bots.json()["numbers"]);
    assert!(numbers["confirmed"].as_u64() > Some(0), "{report}");
    assert_eq!(report["unsettled"], 0);
    assert_eq!(server.logged("draining")["cause"], "idle");
    server.process.wait().assert(0, "stopped");
    let replay = site.run("replay match.rec");
    replay.assert(0, "");
    assert!(replay.out.contains("matches"), "{}", replay.out);
}

#[test]
fn every_series_is_there_from_the_start() {
    let site = Site::new();
    let server = site.serve("");
    let series = || -> Vec<String> {
        let response = server.get("/metrics");
        let lines = response.lines().filter(|it| it.starts_with("foreshock_"));
        let mut names: Vec<_> = lines
            .map(|it| it.split(' ').next().unwrap().into())
            .collect();
        names.sort();
        names
    };
    let at_start = series();
    assert_eq!(server.metric("disconnects_total{reason=\"left\"}"), 0.0);
    let bots = site.bots(&server, "--count 1 --duration 0s");
    bots.wait().assert(0, "");
    server.logged("left");
    assert_eq!(server.metric("disconnects_total{reason=\"left\"}"), 1.0);
    assert_eq!(series(), at_start);
}

/// Windows' ordinary timer fires every 15.6 ms, which would begin a quarter of the ticks within 4 ms.
#[cfg(windows)]
#[test]
fn most_ticks_begin_within_four_milliseconds() {
    let site = Site::new();
    let server = site.serve("");
    let ticks = || server.metric("tick_late_seconds_count");
    while ticks() < 150.0 {
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    let punctual = server.metric("tick_late_seconds_bucket{le=\"0.004\"}");
    let ticks = ticks();
    println!("{punctual} of {ticks} ticks began within 4 ms");
    assert!(punctual > ticks / 2.0);
}

#[test]
fn a_server_that_nobody_joins_in_time_ends() {
    let site = Site::new();
    let server = site.serve("--join-timeout 100ms");
    assert_eq!(server.logged("draining")["cause"], "join_timeout");
    server.process.wait().assert(0, "stopped");
}

#[test]
fn a_token_lets_the_arena_join_once() {
    let site = Site::new();
    let server = site.serve("");
    let line = format!("token --key key --player 42 --server {}", server.address);
    site.write("token", &site.run(&line).out);
    let play = "play --token token --no-open --port 0";
    let _playing = site.start(play);
    assert_eq!(server.logged("joined")["player"], 42);
    site.run(play).assert(2, "used already");
}

#[test]
fn a_bad_token_or_another_pack_is_told_why() {
    let site = Site::new();
    let server = site.serve("");
    site.write("other.toml", "[unit.gunner]");
    site.bots(&server, "--count 1 --pack other.toml")
        .wait()
        .assert(2, "1 bot: ");
    assert_eq!(server.logged("left")["reason"], "content_mismatch");
    site.bots(&server, "--count 1 --pack match.toml --duration 0s")
        .wait()
        .assert(0, "");
    Site::new()
        .bots(&server, "--count 1")
        .wait()
        .assert(2, "another key");
}

#[test]
fn slots_fill_up_and_are_freed_and_a_player_who_crashed_gets_the_same_unit() {
    let site = Site::new();
    let server = site.serve("");
    let crashing = site.bots(&server, "--count 1 --first-player 7 --duration 5min");
    let unit = server.logged("joined")["unit"].clone();
    let _other = site.bots(&server, "--count 1 --duration 5min");
    assert_ne!(server.logged("joined")["unit"], unit);
    site.bots(&server, "--count 1").wait().assert(2, "full");

    drop(crashing);
    let back = site.bots(&server, "--count 1 --first-player 7 --duration 0s");
    assert_eq!(server.logged("joined")["unit"], unit);
    back.wait().assert(0, "");
    while server.logged("left")["players"] != 1 {}
    site.bots(&server, "--count 1 --duration 0s")
        .wait()
        .assert(0, "");
}

#[cfg(unix)]
#[test]
fn sigterm_drains_and_a_second_one_ends_the_match() {
    let site = Site::new();
    let server = site.serve("--drain 5min");
    let playing = site.bots(&server, "--count 1 --duration 5min");
    server.logged("joined");
    server.terminate();
    assert_eq!(server.logged("draining")["players"], 1);
    assert!(server.get("/readyz").starts_with("HTTP/1.0 503"));
    site.bots(&server, "--count 1").wait().assert(2, "shut");
    assert!(server.get("/metrics").contains("\nforeshock_players 1\n"));
    server.terminate();
    assert!(playing.wait().err.contains("shut"));
    server.process.wait().assert(0, "stopped");
}
