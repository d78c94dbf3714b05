//! Each press fires once, on both sides, whatever the link does to it.

use std::time::Duration;

use foreshock::{Client, ClientSettings, Input};

use crate::duel::{CONTENT, Tally, duel};
use crate::link::Link;
use crate::rig::Rig;

#[test]
fn lost_inputs_do_not_repeat_a_press() {
    // The press is in the last datagram before the gap, or in the first of it.
    for arrives in [1, 0] {
        let (mut rig, ..) = duel(Link::rtt(100));
        rig.players[0].tap("jab");
        rig.run(arrives);
        rig.players[0].up.cut = true;
        rig.run(3);
        rig.players[0].up.cut = false;
        rig.run(40);
        assert_eq!(rig.hits().count(), 1);
        assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
    }
}

#[test]
fn fast_clicking_lists_the_same_shots_on_both_sides() {
    for link in [Link::rtt(150), Link::ordinary()] {
        let (mut rig, ..) = duel(link);
        for _ in 0..10_000 / 6 {
            rig.players[0].tap("pistol");
            rig.run(6);
        }
        rig.run(60);
        let fired: Vec<_> = rig.hits().map(|it| (Some(it.1.id), it.1.amount)).collect();
        let shown = rig.players[0].numbers().map(|it| (it.id, it.amount));
        assert!((380..=401).contains(&fired.len()), "{}", fired.len());
        assert_eq!(shown.collect::<Vec<_>>(), fired);
        assert_eq!(rig.players[0].tally(), Tally::confirmed(fired.len()));
    }
}

/// The shape of the `range` scenario: sixteen players shoot at sixteen wandering targets for a
/// minute.
#[test]
fn late_presses_do_not_delay_the_next() {
    let mut rig = Rig::with(CONTENT, |it| it.size = Some([30.0, 30.0]));
    let mut settings = ClientSettings::default();
    settings.margin = Some(Duration::from_secs(1) / 30);
    let mut dummies = Vec::new();
    for index in 0..16 {
        let z = index as f32 - 8.0;
        let hero = rig.spawn("hero", 1, [-5.0, z]);
        dummies.push(rig.spawn("dummy", 2, [5.0, z]));
        let client = Client::new(Some(rig.server.world().rules().clone()), settings);
        rig.connect(hero, Link::ordinary(), client);
        rig.players[index].quarry = Some(dummies[index]);
    }
    rig.run(60);
    for turn in 0..300 {
        for (index, dummy) in dummies.iter().enumerate() {
            let mut input = Input::default();
            input.movement = [0; 2].map(|_| rig.dice.range_float(-1.0, 1.0));
            rig.server.world_mut().set_input(*dummy, input);
            // A tap for each cooldown leaves no slack in which to make up for a late one.
            rig.players[index].tap("rifle");
            rig.players[index].controls.movement = [0.0, [1.0, -1.0][turn / 5 % 2]];
        }
        rig.run(6);
    }
    rig.run(60);
    let stamps = rig.players.iter().flat_map(|it| it.numbers());
    let stamps: std::collections::HashMap<_, _> = stamps.map(|it| (it.id, it.tick)).collect();
    let is_late = |(tick, hit): &(u64, &foreshock::Hit)| stamps[&Some(hit.id)] < *tick;
    assert!(rig.hits().filter(is_late).count() > 20);
    let tallies = rig.players.iter().map(|it| it.tally());
    let (predicted, confirmed) = tallies.fold((0, 0), |sum, it| {
        (sum.0 + it.predicted, sum.1 + it.confirmed)
    });
    assert!(predicted > 4_700, "{predicted}");
    assert!(
        confirmed * 1_000 >= predicted * 998,
        "{confirmed} of {predicted}"
    );
}

#[test]
fn a_silent_players_unit_soon_stops_and_lets_go() {
    let (mut rig, hero, _) = duel(Link::rtt(100));
    rig.players[0].controls.movement = [-1.0, 0.0];
    rig.players[0].hold("rifle");
    rig.run(20);
    rig.players[0].cut(true);
    rig.run(15);
    let (position, shots) = (rig.unit(hero).position(), rig.hits().count());
    rig.run(60);
    assert!(shots >= 3 && position.x < -3.0);
    assert_eq!(
        (rig.unit(hero).position(), rig.hits().count()),
        (position, shots)
    );
}
