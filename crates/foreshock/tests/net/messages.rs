//! The game's own messages.

use std::time::Duration;

use foreshock::limits::{MESSAGE_BYTES_MAX, UNRELIABLE_BYTES_MAX};
use foreshock::rng::DeterministicRng;
use foreshock::{Delivery, DisconnectReason, SendError, Settings, World};

use crate::duel::{CONTENT, duel};
use crate::link::Link;
use crate::rig::{Rig, rules};

fn lossy() -> Link {
    let mut link = Link::rtt(300);
    (link.loss, link.jitter) = (0.2, Duration::from_millis(20));
    link
}

/// What the server and the first client have been sent, in that order.
fn drain(rig: &mut Rig, into: &mut [Vec<Vec<u8>>; 2]) {
    into[0].extend(std::iter::from_fn(|| rig.server.poll_message()).map(|it| it.1.bytes));
    into[1].extend(std::iter::from_fn(|| rig.players[0].client.poll_message()).map(|it| it.bytes));
}

fn send_both_ways(rig: &mut Rig, bytes: &[u8], delivery: Delivery) {
    let player = &mut rig.players[0];
    player.client.send(bytes, delivery).unwrap();
    rig.server.send(player.peer, bytes, delivery).unwrap();
}

#[test]
fn ten_thousand_and_a_large_one_arrive_once_and_in_order_while_the_fight_goes_on() {
    let (mut rig, ..) = duel(lossy());
    rig.players[0].hold("rifle");
    let mut sent: Vec<_> = (0..10_000)
        .map(|index: usize| index.to_string().repeat(index % 7).into_bytes())
        .collect();
    sent.insert(5_000, (0..1 << 20).map(|it| (it % 251) as u8).collect());
    let (mut received, mut batches, began) = ([vec![], vec![]], sent.chunks(50), rig.now);
    while received.iter().any(|it| it.len() < sent.len()) {
        for bytes in batches.next().unwrap_or_default() {
            send_both_ways(&mut rig, bytes, Delivery::Reliable);
        }
        rig.run(1);
        drain(&mut rig, &mut received);
        assert!(rig.now - began < Duration::from_secs(50));
    }
    println!("it took {:?}", rig.now - began);
    rig.players[0].controls.release_all();
    rig.run(90);
    drain(&mut rig, &mut received);
    assert!(received[0] == sent && received[1] == sent);
    let tally = rig.players[0].tally();
    println!("{tally:?}");
    assert!(tally.confirmed > 100 && tally.confirmed * 100 >= tally.predicted * 98);
}

#[test]
fn a_large_message_leaves_a_slow_link_to_the_fight() {
    let (mut rig, ..) = duel(Link::rtt(80));
    let player = &mut rig.players[0];
    let bottleneck = Some((16_000.0, Duration::from_secs(2)));
    (player.up.bottleneck, player.down.bottleneck) = (bottleneck, bottleneck);
    player.hold("rifle");
    send_both_ways(&mut rig, &[7; 150_000], Delivery::Reliable);
    let (mut wait, mut received) = (Duration::ZERO, Default::default());
    rig.run_watching(750, |rig| {
        let player = &rig.players[0];
        let busy_until = player.up.busy_until.max(player.down.busy_until);
        wait = wait.max(busy_until.saturating_sub(rig.now));
    });
    drain(&mut rig, &mut received);
    let tally = rig.players[0].tally();
    println!("{wait:?} {tally:?}");
    assert_eq!(received.map(|it| it.len()), [1, 1]);
    assert!(wait < Duration::from_millis(350), "{wait:?}");
}

#[test]
fn unreliable_ones_come_at_most_once() {
    let (mut rig, ..) = duel(lossy());
    let mut received = Default::default();
    for index in 0..200 {
        send_both_ways(&mut rig, &[index], Delivery::Unreliable);
        rig.run(1);
        let player = &mut rig.players[0];
        for link in [&mut player.up, &mut player.down] {
            link.flying.extend(link.flying.back().cloned());
        }
    }
    rig.run(30);
    drain(&mut rig, &mut received);
    for mut received in received {
        let count = received.len();
        received.sort();
        received.dedup();
        assert!(received.len() == count && (130..190).contains(&count));
    }
}

#[test]
fn a_message_waits_for_the_state_of_its_tick() {
    let (mut rig, ..) = duel(lossy());
    let mut count = 0;
    for round in 0..200 {
        if round < 100 {
            let unit = rig.spawn("dummy", 2, [round as f32 / 10.0, 5.0]);
            let (peer, bytes) = (rig.players[0].peer, unit.to_bits().to_le_bytes());
            rig.server.send(peer, &bytes, Delivery::Reliable).unwrap();
        }
        rig.run(1);
        while let Some(message) = rig.players[0].client.poll_message() {
            let bits = u32::from_le_bytes(message.bytes.try_into().unwrap());
            assert!(
                rig.players[0]
                    .sees(foreshock::UnitId::from_bits(bits).unwrap())
                    .is_some()
            );
            count += 1;
        }
    }
    assert_eq!(count, 100);
}

#[test]
fn they_outlast_a_reload_and_a_scene_and_need_no_unit() {
    let (mut rig, ..) = duel(lossy());
    let mut received = Default::default();
    for index in 0..100 {
        send_both_ways(&mut rig, &[index], Delivery::Reliable);
        match index {
            20 => rig.server.reload(rules(CONTENT)).unwrap(),
            70 => {
                let world = World::new(rules(CONTENT), Settings::seeded(2)).unwrap();
                rig.server.change_scene(world);
            }
            _ => rig.run(1),
        }
    }
    rig.run(120);
    drain(&mut rig, &mut received);
    let sent: Vec<_> = (0..100).map(|it| vec![it]).collect();
    assert_eq!(received, [sent.clone(), sent]);
    assert!(!rig.players[0].is_playing());
}

#[test]
fn past_a_limit_the_sender_is_told() {
    let (mut rig, ..) = duel(Link::rtt(20));
    let (client, large) = (&mut rig.players[0].client, vec![0; MESSAGE_BYTES_MAX + 1]);
    let too_long = Err(SendError::TooLong);
    assert_eq!(client.send(&large, Delivery::Reliable), too_long);
    let unreliable = &large[..=UNRELIABLE_BYTES_MAX];
    assert_eq!(client.send(unreliable, Delivery::Unreliable), too_long);
    assert_eq!(client.send(&large[1..], Delivery::Reliable), Ok(()));
    let second = client.send(&large[1..], Delivery::Reliable);
    assert_eq!(second, Err(SendError::Backlog));
    client.leave();
    let closed = Err(SendError::Disconnected);
    assert_eq!(client.send(&[], Delivery::Reliable), closed);
    rig.run(5);
    let peer = rig.players[0].peer;
    assert_eq!(rig.server.send(peer, &[], Delivery::Reliable), closed);
}

#[test]
fn a_game_that_reads_nothing_holds_its_sender_up_and_loses_nothing() {
    let (mut rig, ..) = duel(Link::rtt(20));
    for _ in 0..700 {
        send_both_ways(&mut rig, &[1; 1_000], Delivery::Reliable);
    }
    rig.run(450);
    let stats = rig.server.peer_stats(rig.players[0].peer).unwrap();
    assert!(stats.message_backlog > 100_000);
    let mut received = Default::default();
    for _ in 0..200 {
        drain(&mut rig, &mut received);
        rig.run(1);
    }
    assert_eq!(received.map(|it| it.len()), [700, 700]);
}

#[test]
fn a_peer_that_floods_is_dropped() {
    let (mut rig, ..) = duel(Link::rtt(20));
    let mut datagram = [0; 1_100];
    datagram[0] = 0b111;
    for _ in 0..300 {
        for _ in 0..6 {
            (rig.server).handle_packet(rig.now, rig.players[0].peer, &datagram);
        }
        rig.run(1);
    }
    let flooded = (rig.players[0].peer, DisconnectReason::Flooding);
    assert_eq!(rig.departures, [flooded]);
}

#[test]
fn damaged_datagrams_panic_neither_side() {
    let mut dice = DeterministicRng::from_seed(7);
    for _ in 0..20 {
        let (mut rig, ..) = duel(Link::rtt(20));
        let (peer, unit) = (rig.players[0].peer, rig.players[0].unit);
        for round in 0..40 {
            _ = rig.server.send(peer, &[round; 40], Delivery::Reliable);
            _ = (rig.server).set_unit_data(unit, "key", foreshock::Visible::All, &[round]);
            rig.now += Duration::from_millis(33);
            rig.server.tick(rig.now, &mut ());
            while let Some((_, bytes)) = rig.server.poll_transmit() {
                let mut bytes = bytes.to_vec();
                if bytes[0] & 0b111 == 0b111 {
                    let bit = 3 + dice.next_u32() as usize % (8 * bytes.len() - 3);
                    bytes[bit / 8] ^= 1 << (bit % 8);
                    rig.players[0].client.handle_packet(rig.now, &bytes);
                    rig.server.handle_packet(rig.now, peer, &bytes);
                }
            }
        }
        rig.run(5);
        drain(&mut rig, &mut Default::default());
    }
}
