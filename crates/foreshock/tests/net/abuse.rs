//! Malformed, oversized and flooding input costs its sender, and no one else.

use foreshock::limits::{DATAGRAM_BYTES_MAX, DATAGRAMS_PER_TICK_MAX};
use foreshock::{DisconnectReason, Malformed, ServerEvent, ServerSettings, Status};

use crate::duel::{Tally, duel};
use crate::forge::Bits;
use crate::link::Link;
use crate::rig::Rig;

/// Five seconds in which player 0 fires and player 1 also sends what `abuse` gives, each tick.
/// Returns all that player 0 was sent as well.
fn beside(abuse: impl Fn(&[u8]) -> Vec<Vec<u8>>) -> (Rig, Vec<Vec<u8>>) {
    let (mut rig, ..) = duel(Link::rtt(100));
    let abuser = rig.spawn("hero", 3, [0.0, 9.0]);
    rig.join(abuser, Link::rtt(100));
    rig.players[0].down.tape = Some(Vec::new());
    rig.players[1].up.tape = Some(Vec::new());
    rig.players[0].hold("rifle");
    for _ in 0..150 {
        rig.run(1);
        let up = &mut rig.players[1].up;
        let honest = up.tape.as_ref().and_then(|tape| tape.last()).unwrap();
        for bytes in abuse(honest) {
            up.deliver_at(rig.now, bytes);
        }
    }
    let tape = rig.players[0].down.tape.take().unwrap();
    (rig, tape)
}

fn hello(version: u64) -> Vec<u8> {
    let mut bits = Bits::default();
    bits.put(0, 2).put(version, 14).wide(0);
    bits.flag(false).flag(false).flag(true).code(0, 0).bytes()
}

#[test]
fn an_abuser_is_dropped_with_a_reason_and_no_one_else_can_tell() {
    type Abuse = fn(&[u8]) -> Vec<Vec<u8>>;
    let abuses: [(Abuse, _); 5] = [
        (|_| vec![vec![]], DisconnectReason::Malformed),
        (|_| vec![vec![0xFF; 40]], DisconnectReason::Malformed),
        (|it| vec![it[..4].to_vec()], DisconnectReason::Malformed),
        (
            |it| vec![[it, &[0; DATAGRAM_BYTES_MAX]].concat()],
            DisconnectReason::Malformed,
        ),
        (|it| vec![it.to_vec(); 20], DisconnectReason::Flooding),
    ];
    let (calm, undisturbed) = beside(|_| Vec::new());
    assert!(calm.players[0].tally().confirmed > 20);
    for (abuse, reason) in abuses {
        let (rig, tape) = beside(abuse);
        assert_eq!(rig.departures, [(rig.players[1].peer, reason)]);
        assert_eq!(rig.players[1].client.status(), Status::Disconnected(reason));
        assert!(tape == undisturbed);
    }
}

#[test]
fn duplicates_within_the_rate_are_put_up_with() {
    let copies = DATAGRAMS_PER_TICK_MAX as usize - 2;
    assert_eq!(beside(|it| vec![it.to_vec(); copies]).0.departures, []);
}

#[test]
fn a_damaged_datagram_now_and_then_ends_no_connection() {
    let (mut rig, ..) = duel(Link::rtt(100));
    for _ in 0..100 {
        let noise = [0; 12].map(|_| rig.dice.next_u32() as u8);
        rig.players[0].up.deliver_at(rig.now, noise.to_vec());
        rig.run(60);
    }
    rig.players[0].tap("smite");
    rig.run(20);
    assert_eq!(rig.departures, []);
    assert_eq!(rig.players[0].tally(), Tally::confirmed(1));
}

/// The size of what a new connection is sent in ten seconds of these hellos, six to the tick.
fn answers(rig: &mut Rig, hello: &[u8]) -> u64 {
    let unit = rig.spawn("hero", 3, [0.0, 9.0]);
    let index = rig.connect(unit, Link::rtt(0), rig.client());
    rig.players[index].frozen = true;
    for _ in 0..300 {
        (0..6).for_each(|_| rig.players[index].up.deliver_at(rig.now, hello.to_vec()));
        rig.run(1);
    }
    let flying = rig.players[index].down.flying.iter();
    flying.map(|it| it.1.len() as u64).sum()
}

#[test]
fn hellos_draw_no_more_than_the_byte_budget() {
    let walls = vec![foreshock::Wall::new([0.0, 0.0, 20.0].into(), [1.0, 1.0, 21.0].into()); 400];
    let mut rig = Rig::with(crate::duel::CONTENT, |it| it.walls = walls);
    let second = u64::from(ServerSettings::default().bytes_per_second);
    let bytes = answers(&mut rig, &hello(3));
    assert!((5 * second..12 * second).contains(&bytes), "{bytes}");
}

#[test]
fn another_version_is_told_so() {
    let mut rig = Rig::new(crate::duel::CONTENT);
    assert!(answers(&mut rig, &hello(999)) < 100);
    let (player, reason) = (&mut rig.players[0], DisconnectReason::ProtocolMismatch);
    player.frozen = false;
    rig.run(1);
    assert_eq!(rig.players[0].client.status(), Status::Disconnected(reason));
}

/// The server must remember each object until the peer has acknowledged its end.
#[test]
fn a_peer_that_acknowledges_no_snapshot_is_dropped() {
    let (mut rig, hero, rival) = duel(Link::rtt(100));
    let up = &mut rig.players[0].up;
    (up.cut, up.tape) = (true, Some(Vec::new()));
    rig.pose(hero, [0.0, 90.0]);
    let decoy = rig.spawn("dummy", 1, [11.0, 0.0]);
    rig.run_until(|rig| !rig.players[0].up.tape.as_ref().unwrap().is_empty());
    let stale = rig.players[0].up.tape.take().unwrap().remove(0);
    for _ in 0..60 {
        rig.press(rival, "seeker", decoy);
        rig.players[0].up.deliver_at(rig.now, stale.clone());
        rig.run(30);
    }
    let peer = rig.players[0].peer;
    assert_eq!(rig.departures, [(peer, DisconnectReason::Backlog)]);
}

#[test]
fn both_sides_can_tell_why_a_datagram_was_refused() {
    for (bytes, fault) in [
        (vec![], Malformed::Truncated),
        (vec![0; 2_000], Malformed::TooLong),
    ] {
        let (mut rig, ..) = crate::duel::duel(Link::rtt(100));
        let player = &mut rig.players[0];
        assert_eq!(player.client.last_malformed(), None);
        player.client.handle_packet(rig.now, &bytes);
        assert_eq!(player.client.last_malformed(), Some(fault));

        (0..32).for_each(|_| rig.server.handle_packet(rig.now, player.peer, &bytes));
        let Some(ServerEvent::Left {
            reason, malformed, ..
        }) = rig.server.poll_event()
        else {
            panic!("the peer is still there");
        };
        assert_eq!(
            (reason, malformed),
            (DisconnectReason::Malformed, Some(fault))
        );
    }
}
