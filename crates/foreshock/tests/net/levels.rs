//! A level in the settings reaches every client and every recording.

use std::sync::Arc;

use foreshock::record::{Reader, Recorder, Replayer};
use foreshock::{DisconnectReason, Mesh, Status, UnitId};

use crate::link::Link;
use crate::rig::{Rig, rules};

const CONTENT: &str = "[unit.walker]";

/// A fence across the way at this x, made of enough triangles to need many chunks.
fn fence(x: f32) -> Arc<Mesh> {
    let posts = (0..4_000).map(|post| (post as f32 * 0.37).sin() + post as f32 - 2_000.0);
    let vertices: Vec<_> = posts.flat_map(|z| [[x, 0.0, z], [x, 3.0, z]]).collect();
    let triangles: Vec<_> = (0..7_998).map(|at| [at, at + 1, at + 2]).collect();
    Mesh::new(&vertices, &triangles).unwrap().into()
}

fn fenced() -> (Rig, UnitId) {
    let mut rig = Rig::with(CONTENT, |settings| settings.level = Some(fence(2.0)));
    let walker = rig.spawn("walker", 1, [0.0, 0.0]);
    (rig, walker)
}

#[test]
fn a_client_downloads_the_level_once_and_predicts_with_it() {
    let (mut rig, walker) = fenced();
    rig.join(walker, Link::rtt(150));
    let sent = |rig: &Rig| {
        rig.server
            .peer_stats(rig.players[0].peer)
            .unwrap()
            .bytes_sent
    };
    let with_level = sent(&rig);
    assert!(with_level > 15_000, "{with_level}");

    rig.players[0].controls.movement = [1.0, 0.0];
    for _ in 0..30 {
        rig.run(1);
        assert!(rig.players[0].sees(walker).unwrap().position().x < 1.51);
    }
    assert!(rig.unit(walker).position().x > 1.49);

    let before = sent(&rig);
    rig.server
        .reload(rules("unit.walker.radius = 0.4"))
        .unwrap();
    rig.run(40);
    let view = rig.players[0].client.view().unwrap();
    assert_eq!(view.level(), Some(&*fence(2.0)));
    assert!(sent(&rig) - before < with_level / 4);
}

#[test]
fn a_client_with_another_level_is_turned_away_with_the_reason() {
    let refused = Status::Disconnected(DisconnectReason::LevelMismatch);
    for (x, status) in [(2.0, Status::Playing), (2.001, refused)] {
        let (mut rig, walker) = fenced();
        rig.connect(walker, Link::rtt(100), rig.client().with_level(fence(x)));
        rig.run(30);
        assert_eq!(rig.players[0].client.status(), status);
    }
}

#[test]
fn a_recording_holds_the_level() {
    let (rig, walker) = fenced();
    let (mut world, mut recorder) = (rig.server.world().clone(), Recorder::new(vec![]).unwrap());
    let mut input = foreshock::Input::default();
    input.movement = [1.0, 0.0];
    world.set_input(walker, input);
    for _ in 0..30 {
        world.step(&mut ());
        recorder.record(&world).unwrap();
    }
    let file = recorder.finish().unwrap();
    let mut replayer = Replayer::new(Reader::new(&file[..]).unwrap()).unwrap();
    while replayer.step(&mut ()).unwrap() {}
    assert!(replayer.difference().is_none());
    assert_eq!(replayer.world().hash(), world.hash());
}
