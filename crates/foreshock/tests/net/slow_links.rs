//! A peer is sent what its link can carry: no more, and no less for loss or delay of other causes.

use std::time::Duration;

use foreshock::{ClientEvent, Command, Input, ServerSettings, Settings, World};

use crate::duel::{CONTENT, Tally, open};
use crate::link::Link;
use crate::rig::{Rig, rules};

const CEILING: f64 = 48_000.0;

/// A player who fires without pause, among more walkers than the ceiling can tell of.
fn crowded(link: Link, ceiling: f64) -> Rig {
    let mut settings = ServerSettings::default();
    settings.bytes_per_second = ceiling as u32;
    let world = World::new(rules(CONTENT), Settings::seeded(1)).unwrap();
    let (mut rig, ..) = open(Rig::serving(world, settings), link);
    let mut input = Input::default();
    input.movement = [0.1, 0.1];
    for index in 0..700 {
        let walker = rig.spawn("dummy", 2, [(index % 32) as f32, 3.0 + (index / 32) as f32]);
        rig.server.world_mut().set_input(walker, input);
    }
    rig.players[0].hold("rifle");
    rig
}

/// Runs for some seconds. Gives the bytes a second that were sent and that were carried, and the
/// longest wait in the link's queue.
fn measure(rig: &mut Rig, seconds: u32) -> (f64, f64, Duration) {
    let totals = |rig: &Rig| {
        let stats = rig.server.peer_stats(rig.players[0].peer).unwrap();
        [stats.bytes_sent as f64, rig.players[0].down.carried as f64]
    };
    let (before, mut wait) = (totals(rig), Duration::ZERO);
    for _ in 0..seconds * 30 {
        rig.run(1);
        wait = wait.max(rig.players[0].down.busy_until.saturating_sub(rig.now));
    }
    let [sent, carried] = [0, 1].map(|it| (totals(rig)[it] - before[it]) / f64::from(seconds));
    (sent, carried, wait)
}

#[test]
fn a_slow_link_is_filled_without_a_long_queue_and_used_in_full_once_it_recovers() {
    for (link, bandwidth) in [(Link::rtt(80), 24_000.0), (Link::ordinary(), 8_000.0)] {
        let mut rig = crowded(link, CEILING);
        rig.players[0].down.bottleneck = Some((bandwidth, Duration::from_secs(1)));
        rig.run(150);
        let (sent, carried, wait) = measure(&mut rig, 10);
        assert!(
            carried > 0.7 * bandwidth && sent < 1.05 * bandwidth,
            "{sent} {carried}"
        );
        assert!(wait < Duration::from_millis(400), "{wait:?}");
        rig.players[0].down.bottleneck = None;
        rig.run(150);
        let stats = rig.server.peer_stats(rig.players[0].peer).unwrap();
        assert_eq!(f64::from(stats.bytes_per_second), CEILING);
    }
}

#[test]
fn a_link_with_no_queue_to_speak_of_is_found_by_its_loss() {
    let mut rig = crowded(Link::rtt(80), CEILING);
    rig.players[0].down.bottleneck = Some((20_000.0, Duration::from_millis(20)));
    rig.run(150);
    let (sent, carried, _) = measure(&mut rig, 10);
    assert!(
        carried > 14_000.0 && carried > 0.8 * sent,
        "{sent} {carried}"
    );
}

#[test]
fn random_loss_jitter_and_a_longer_route_are_not_taken_for_congestion() {
    let (clean, ..) = measure(&mut crowded(Link::rtt(80), CEILING), 3);
    let changes: [fn(&mut Link); 4] = [
        |link| link.loss = 0.05,
        |link| link.loss = 0.3,
        |link| (link.delay, link.jitter) = (Duration::from_millis(80), Duration::from_millis(80)),
        |link| link.delay += Duration::from_millis(100),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut rig = crowded(Link::rtt(80), CEILING);
        change(&mut rig.players[0].down);
        change(&mut rig.players[0].up);
        let (sent, ..) = measure(&mut rig, 15);
        assert!(sent > 0.93 * clean, "{index}: {sent} of {clean}");
    }
}

const STORM: &str = r#"
[ability.storm]
aim = "self"
on_cast = [{ do = [{ damage = 1 }, { cue = "spark" }], to = { area = 100 } }]
"#;

/// A player that has just hit 500 units, each with a cue.
fn storm(link: Link, ceiling: u32) -> Rig {
    let mut settings = ServerSettings::default();
    settings.bytes_per_second = ceiling;
    let world = World::new(rules(&format!("{CONTENT}{STORM}")), Settings::seeded(1)).unwrap();
    let (mut rig, hero, _) = open(Rig::serving(world, settings), link);
    for index in 0..499 {
        rig.spawn("dummy", 2, [(index % 32) as f32, 3.0 + (index / 32) as f32]);
    }
    rig.command(hero, Command::Learn(rig.id("storm")));
    rig.run(90);
    rig.players[0].tap("storm");
    rig
}

#[test]
fn a_report_is_sent_again_only_if_it_is_lost() {
    let bytes = |loss: f64| {
        let mut rig = storm(Link::rtt(300), 128_000);
        rig.players[0].down.loss = loss;
        rig.run(90);
        assert_eq!(rig.players[0].tally(), Tally::confirmed(500).with_cues(500));
        rig.server.traffic().own_reports
    };
    // A hit takes about 11 bytes and a cue about 15.
    let (clean, lossy) = (bytes(0.0), bytes(0.2));
    assert!(
        clean < 500 * 30 && (clean + 1..2 * clean).contains(&lossy),
        "{clean} {lossy}"
    );
}

#[test]
fn cues_that_wait_too_long_shrink_to_their_ids_and_are_still_confirmed() {
    let mut rig = storm(Link::rtt(100), 8_000);
    rig.run(120);
    let player = &rig.players[0];
    let confirmed = |it: &&ClientEvent| matches!(it, ClientEvent::CueConfirmed { .. });
    assert_eq!(player.events.iter().filter(confirmed).count(), 500);
    assert_eq!(player.tally(), Tally::confirmed(500).with_cues(500));
    assert!(rig.server.traffic().own_reports < 500 * 21);
}
