//! The simulated link does what its settings say.

use std::time::Duration;

use foreshock_lab::{Link, LinkSettings, Way};

const SENT: u32 = 50_000;

fn ms(millis: u32) -> Duration {
    Duration::from_millis(millis.into())
}

fn link(seed: u64, change: impl FnOnce(&mut LinkSettings)) -> Link {
    let mut settings = LinkSettings::default();
    change(&mut settings);
    Link::new(settings, seed, Duration::ZERO)
}

/// Sends a packet every millisecond, and returns each arrival's number and delay.
fn arrivals(mut link: Link) -> Vec<(u32, Duration)> {
    (0..SENT).for_each(|n| link.send(Way::Up, ms(n), &n.to_le_bytes()));
    assert_eq!(link.next_arrival(Way::Down), None);
    let arrivals = std::iter::from_fn(|| link.receive(Way::Up, Duration::MAX));
    let numbered = arrivals.map(|(at, bytes)| (u32::from_le_bytes(bytes.try_into().unwrap()), at));
    numbered.map(|(n, at)| (n, at - ms(n))).collect()
}

#[test]
fn a_packet_arrives_after_exactly_half_the_round_trip() {
    let mut link = link(1, |link| link.rtt = ms(15));
    link.send(Way::Down, ms(1), b"hi");
    let due = Duration::from_micros(8_500);
    assert_eq!(link.receive(Way::Down, due - Duration::from_nanos(1)), None);
    assert_eq!(
        link.receive(Way::Down, ms(100)),
        Some((due, b"hi".to_vec()))
    );
}

#[test]
fn jitter_spreads_delays_both_ways_and_reorders() {
    let arrivals = arrivals(link(1, |link| (link.rtt, link.jitter) = (ms(100), ms(20))));
    let delays = || arrivals.iter().map(|arrival| arrival.1);
    assert_eq!(delays().min().unwrap().as_millis(), 30);
    assert_eq!(delays().max().unwrap().as_millis(), 69);
    assert!(!arrivals.is_sorted_by_key(|arrival| arrival.0));
}

#[test]
fn bursts_lose_the_same_share_in_runs() {
    for burst in [1, 5] {
        let arrivals = arrivals(link(1, |link| (link.loss, link.burst) = (0.2, burst)));
        assert!(arrivals.len().abs_diff(40_000) < 800, "{}", arrivals.len());
        let gaps = arrivals.windows(2).map(|pair| pair[1].0 - pair[0].0 - 1);
        assert_eq!(gaps.filter(|&gap| gap > 0).min(), Some(burst));
    }
}

#[test]
fn duplicates_add_their_share() {
    assert!(
        arrivals(link(1, |link| link.duplicate = 0.1))
            .len()
            .abs_diff(55_000)
            < 400
    );
}

#[test]
fn an_outage_drops_what_is_sent_in_its_span() {
    let outage = |link: &mut LinkSettings| {
        link.rtt = ms(100);
        link.outages.push(ms(2)..ms(SENT - 1));
    };
    let arrived: Vec<_> = arrivals(link(1, outage))
        .iter()
        .map(|arrival| arrival.0)
        .collect();
    assert_eq!(arrived, [0, 1, SENT - 1]);
}

#[test]
fn a_healed_link_loses_nothing() {
    let mut link = link(1, |link| link.loss = 1.0);
    link.send(Way::Up, ms(0), b"lost");
    link.healed = true;
    assert_eq!(arrivals(link).len(), SENT as usize);
}

#[test]
fn the_seed_decides_every_delivery() {
    let run = |seed| arrivals(link(seed, |link| (link.jitter, link.loss) = (ms(9), 0.1)));
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}
