//! A host that steps, reloads or replaces the world through `world_mut` leaves no client astray.

use foreshock::{ClientEvent, Settings, World};

use crate::duel::{CONTENT, Tally, duel};
use crate::link::Link;
use crate::rig::{Rig, rules};

/// Waits out the handshake, and checks that the player's next hit is predicted exactly.
#[track_caller]
fn plays_on(rig: &mut Rig) {
    rig.run_until(|rig| !rig.players[0].is_playing());
    rig.await_playing(0);
    rig.run(30);
    rig.players[0].events.clear();
    rig.players[0].tap("smite");
    rig.run(20);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
    assert_eq!(rig.departures, []);
}

#[test]
fn clients_see_what_extra_steps_changed() {
    let (mut rig, _, rival) = duel(Link::rtt(100));
    rig.pose(rival, [4.0, 4.0]);
    (0..100).for_each(|_| rig.server.world_mut().step(&mut ()));
    plays_on(&mut rig);
    let seen = rig.players[0].sees(rival).unwrap();
    assert_eq!(seen.position(), rig.unit(rival).position());
}

#[test]
fn clients_download_what_the_world_reloaded() {
    let (mut rig, ..) = duel(Link::rtt(100));
    let changed = rules(&format!("[ability.a]\n{CONTENT}"));
    rig.server.world_mut().reload(changed.clone()).unwrap();
    plays_on(&mut rig);
    assert_eq!(
        rig.players[0].client.rules().unwrap().hash(),
        changed.hash()
    );
}

#[test]
fn a_player_keeps_its_unit_when_a_checkpoint_is_restored() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    let checkpoint = rig.server.world().clone();
    rig.players[0].tap("smite");
    rig.run(60);
    rig.server.world_mut().clone_from(&checkpoint);
    plays_on(&mut rig);
    assert_eq!(rig.players[0].client.unit(), Some(hero));
    assert_eq!(rig.players[0].sees(rival).unwrap().health(), 1e6 - 7.0);
}

#[test]
fn a_player_gets_no_unit_of_another_world_until_it_is_given_one() {
    let (mut rig, hero, _) = duel(Link::rtt(100));
    *rig.server.world_mut() = World::new(rules(CONTENT), Settings::seeded(2)).unwrap();
    let namesake = rig.spawn("hero", 1, [0.0, 0.0]);
    assert_eq!(namesake, hero);
    rig.spawn("hero", 2, [5.0, 0.0]);
    rig.run(30);
    assert!(rig.players[0].events.contains(&ClientEvent::Cleared));
    assert_eq!(rig.players[0].client.unit(), None);
    rig.server.possess(rig.players[0].peer, namesake).unwrap();
    plays_on(&mut rig);
}
