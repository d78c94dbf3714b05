//! `serve --state`.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;
use std::{fs, thread};

use foreshock::SavedWorld;

use crate::rig::{Process, Server, Site};

/// Starts a server, and gives the tick that it resumed from.
fn resume(site: &Site, flags: &str) -> (Process, u64) {
    let server = Server {
        process: Process::start(&mut site.serve_command(flags)),
        address: String::new(),
        http: String::new(),
    };
    let tick = server.logged("resumed")["tick"].as_u64().unwrap();
    server.logged("listening");
    (server.process, tick)
}

#[test]
fn a_restarted_server_goes_on_and_gives_players_their_units_back() {
    let site = Site::new();
    let first = site.serve("--state world --drain 0s");
    let _one = site.bots(&first, "--count 1 --first-player 7 --duration 5min");
    first.logged("joined");
    let _other = site.bots(&first, "--count 1 --first-player 8 --duration 5min");
    let unit = first.logged("joined")["unit"].clone();
    first.terminate();
    first.process.wait().assert(0, "stopped");
    assert_eq!(
        site.0.path().join("world").metadata().unwrap().mode() & 0o777,
        0o600
    );

    let second = site.serve("--state world --idle 0s --record resumed.rec");
    let back = site.bots(&second, "--count 1 --first-player 8 --duration 1s");
    assert_eq!(second.logged("joined")["unit"], unit);
    back.wait().assert(0, "");
    second.process.wait().assert(0, "stopped");
    let replay = site.run("replay resumed.rec");
    replay.assert(0, "");
    assert!(replay.out.contains("matches"), "{}", replay.out);
}

#[test]
fn a_server_that_is_killed_at_any_moment_resumes() {
    let site = Site::new();
    let flags = "--state world --save-every 0s --set match.tick_rate=240";
    drop(site.serve(flags));
    let mut last = 0;
    for kill in 0..100 {
        let (process, tick) = resume(&site, flags);
        assert!(tick >= last);
        last = tick;
        thread::sleep(Duration::from_micros(kill * 7_919 % 30_000));
        drop(process);
    }
    assert!(last > 0);
}

#[test]
fn a_file_that_cannot_be_resumed_is_left_alone() {
    let site = Site::new();
    drop(site.serve("--state world"));
    let path = site.0.path().join("world");
    let whole = fs::read(&path).unwrap();
    let refuses = |flags: &str, why: &str| {
        let before = fs::read(&path).unwrap();
        Process::start(&mut site.serve_command(flags))
            .wait()
            .assert(2, why);
        assert_eq!(fs::read(&path).unwrap(), before);
    };
    refuses("--state world --set match.tick_rate=61", "the same as when");
    let scenario = fs::read_to_string(site.0.path().join("match.toml")).unwrap();
    site.write(
        "match.toml",
        &format!("{scenario}\n[[spawn]]\nunit = \"gunner\""),
    );
    refuses("--state world", "[[spawn]]");
    site.write("match.toml", &scenario);
    refuses("--state match.toml", "not a saved world");
    refuses("--state missing/world", "cannot save to");
    let mut foreign = SavedWorld::from_bytes(&whole).unwrap();
    foreign.game_data.clear();
    foreign.write(&path).unwrap();
    refuses("--state world", "did not write it");
    fs::write(&path, &whole[..whole.len() - 9]).unwrap();
    refuses("--state world", "cut short");
}
