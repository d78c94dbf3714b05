//! The client finds the server's time again, whatever became of either clock.

use std::time::Duration;

use foreshock::limits::SILENCE_SECONDS_MAX;

use crate::duel::{CONTENT, Tally, duel, open};
use crate::link::Link;
use crate::rig::Rig;

/// By how much player 0's newest input is ahead of the server.
fn lead(rig: &Rig) -> f64 {
    let rate = rig.server.world().settings().tick_rate;
    (rig.players[0].stamp as f64 - rig.tick() as f64) / f64::from(rate)
}

/// Fails unless a shot shows at once and is confirmed within about a round trip.
#[track_caller]
fn assert_in_step(rig: &mut Rig) {
    assert_eq!(rig.departures, []);
    assert!((0.0..0.3).contains(&lead(rig)), "{} s ahead", lead(rig));
    rig.players[0].events.clear();
    rig.players[0].tap("jab");
    rig.run(rig.server.world().settings().tick_rate / 2);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1).with_cues(1));
}

#[test]
fn a_clock_half_a_percent_off_keeps_its_margin_for_an_hour() {
    for drift in [0.005, -0.005] {
        let mut rig = Rig::with(CONTENT, |it| it.tick_rate = 10);
        let hero = rig.spawn("hero", 1, [0.0, 0.0]);
        rig.spawn("dummy", 2, [10.0, 0.0]);
        rig.connect(hero, Link::ordinary(), rig.client());
        rig.players[0].drift = drift;
        rig.run(100);
        for _ in 0..3_600 {
            rig.players[0].tap("rifle");
            rig.run(10);
            // Left alone it would be 18 s off by the end.
            assert!((0.0..=0.4).contains(&lead(&rig)), "{drift}: {}", lead(&rig));
            let margin = rig.players[0].client.stats().unwrap().margin;
            assert!(margin < Duration::from_millis(300), "{margin:?}");
        }
        rig.run(20);
        assert_eq!(rig.players[0].tally(), Tally::confirmed(3_600));
    }
}

#[test]
fn a_frozen_game_comes_back_to_no_burst_of_cues_or_shots() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    let other = rig.spawn("hero", 3, [10.0, 5.0]);
    rig.players[0].hold("rifle");
    rig.run(30);
    rig.players[0].frozen = true;
    for target in [hero, other].repeat(10) {
        rig.press(rival, "jab", target);
        rig.run(6);
    }
    rig.run(15);
    rig.events.clear();
    rig.players[0].events.clear();
    rig.players[0].frozen = false;
    rig.run(12);
    let tally = rig.players[0].tally();
    assert_eq!(tally.cues, 0);
    assert!(rig.hits().count() <= 2 && tally.predicted <= 3, "{tally:?}");
    let taken = rig.players[0]
        .numbers()
        .filter(|it| it.target == Some(hero));
    assert_eq!(taken.count(), 10, "numbers are never stale");
    rig.players[0].controls.release_all();
    rig.run(30);
    assert_in_step(&mut rig);
}

#[test]
fn presses_made_early_in_an_outage_are_greyed_and_do_not_fire_after_it() {
    let (mut rig, ..) = duel(Link::rtt(100));
    rig.players[0].cut(true);
    for _ in 0..10 {
        rig.players[0].tap("jab");
        rig.run(6);
    }
    rig.run(30);
    assert_eq!(rig.players[0].client.pending_count(), 10);
    rig.players[0].cut(false);
    rig.run(60);
    assert_eq!(
        (rig.hits().count(), rig.players[0].tally().rejected),
        (0, 10)
    );
    assert_in_step(&mut rig);
}

#[test]
fn a_server_that_stalls_keeps_its_players_and_they_fall_in_with_it() {
    let longest = SILENCE_SECONDS_MAX as u32 - 1;
    for (rate, seconds) in [(30, 1), (30, longest), (120, longest)] {
        let (mut rig, ..) = open(Rig::with(CONTENT, |it| it.tick_rate = rate), Link::rtt(100));
        rig.stalled = true;
        rig.run(seconds * rate);
        rig.stalled = false;
        rig.run(3 * rate / 2);
        assert_in_step(&mut rig);
    }
}

#[test]
fn a_delay_longer_than_the_deepest_rollback_does_not_stop_the_clock_for_good() {
    let (mut rig, ..) = open(Rig::with(CONTENT, |it| it.tick_rate = 240), Link::rtt(100));
    rig.frames = 1;
    for (delay, seconds) in [(Duration::from_secs(3), 4), (Link::rtt(100).delay, 6)] {
        rig.players[0].up.delay = delay;
        rig.run(seconds * 240);
    }
    assert_in_step(&mut rig);
}

#[test]
fn the_view_lag_is_right_half_a_second_after_joining() {
    let mut rig = Rig::new(CONTENT);
    let unit = rig.spawn("dummy", 1, [0.0, 0.0]);
    rig.connect(unit, Link::rtt(215), rig.client());
    rig.await_playing(0);
    let [early, settled] = [15, 150].map(|ticks| {
        rig.run(ticks);
        rig.players[0].client.stats().unwrap().view_lag
    });
    assert!(
        early.abs_diff(settled) < Duration::from_millis(33),
        "{early:?} {settled:?}"
    );
}

#[test]
fn the_clock_follows_a_link_that_gets_slower_and_then_faster() {
    let (mut rig, ..) = duel(Link::rtt(40));
    for (milliseconds, seconds) in [(300, 2), (40, 8)] {
        let player = &mut rig.players[0];
        player.up.delay = Link::rtt(milliseconds).delay;
        player.down.delay = player.up.delay;
        rig.run(30 * seconds);
        let spare = lead(&rig) - rig.players[0].up.delay.as_secs_f64();
        assert!((0.0..0.1).contains(&spare), "{milliseconds}: {spare}");
        assert_in_step(&mut rig);
    }
}
