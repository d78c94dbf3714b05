//! A player is not sent what it has predicted of its own unit, and is sent what it has not.

use foreshock::{Client, ClientSettings, Command, Vec3};

use crate::duel::CONTENT;
use crate::link::Link;
use crate::rig::Rig;

/// A player alone, who walks in a circle while it turns its aim.
fn stroll(predict: bool, mut each_tick: impl FnMut(&mut Rig, u32)) -> Rig {
    let mut rig = Rig::new(CONTENT);
    let hero = rig.spawn("hero", 1, [0.0, 0.0]);
    let mut settings = ClientSettings::default();
    settings.predict = predict;
    let rules = rig.server.world().rules().clone();
    rig.connect(hero, Link::ordinary(), Client::new(Some(rules), settings));
    rig.await_playing(0);
    for tick in 0..300 {
        let (z, x) = (tick as f32 / 9.0).sin_cos();
        let (way, controls) = (Vec3::new(x, 0.0, z), &mut rig.players[0].controls);
        (controls.movement, controls.aim) = ([way.z, way.x], Some(way * 7.0));
        each_tick(&mut rig, tick);
        rig.run(1);
    }
    rig
}

#[test]
fn a_client_that_predicts_its_unit_is_sent_less_than_half_as_much() {
    let [with, without] = [true, false].map(|predict| {
        let rig = stroll(predict, |_, _| {});
        let stats = rig.server.peer_stats(rig.players[0].peer).unwrap();
        stats.bytes_sent
    });
    assert!(2 * with < without, "{with} and {without} bytes");
}

#[test]
fn what_a_client_could_not_predict_still_reaches_it() {
    let mut rig = stroll(true, |rig, tick| {
        if tick % 40 == 0 {
            let place = Vec3::new(tick as f32 / 10.0, 0.0, 3.0);
            rig.command(rig.players[0].unit, Command::Teleport(place));
        }
    });
    rig.players[0].controls.movement = [0.0; 2];
    rig.run(30);
    let (player, hero) = (&rig.players[0], rig.players[0].unit);
    let seen = player.sees(hero).unwrap().position();
    assert!(seen.x > 20.0 && seen.distance(rig.unit(hero).position()) < 1e-3);
}
