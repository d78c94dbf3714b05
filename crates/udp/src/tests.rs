//! The handshake and the guard, with datagrams passed by hand and a clock that the test sets.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::caller::{Caller, Phase};
use crate::gate::{Arrival, Channel, Gate};
use crate::limits::{CONNECT_TIMEOUT, CONNECTIONS_MAX, USER_DATA_BYTES_MAX};
use crate::notice::Notice;
use crate::{Grant, GrantError, Identity, Key, ParseError, Token};

const START: Duration = Duration::from_secs(1_800_000_000);
const SECOND: Duration = Duration::from_secs(1);
const KEY: Key = Key([7; 32]);
const SERVER: SocketAddr = address(7777);
const CLIENT: SocketAddr = address(50_000);

const fn address(port: u16) -> SocketAddr {
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), port)
}

fn gate() -> Gate {
    Gate::new(START, &KEY, vec![SERVER])
}

fn token() -> Token {
    Token::issue_at(START, &KEY, &Grant::new(SERVER, 1)).unwrap()
}

/// One round trip of the handshake.
fn exchange(gate: &mut Gate, caller: &mut Caller, from: SocketAddr) -> Option<(Channel, Identity)> {
    let mut datagram = caller.upkeep()?.to_vec();
    match gate.receive(from, &mut datagram, |reply| {
        _ = caller.receive(&mut reply.to_vec())
    }) {
        Arrival::Opened(channel, identity) => Some((channel, identity)),
        _ => None,
    }
}

fn open(
    gate: &mut Gate,
    token: Token,
    from: SocketAddr,
) -> Result<(Caller, Channel, Identity), Phase> {
    let mut caller = Caller::new(token);
    match (0..2).find_map(|_| exchange(gate, &mut caller, from)) {
        Some((channel, identity)) => Ok((caller, channel, identity)),
        None => Err(caller.phase()),
    }
}

#[track_caller]
fn assert_refused(gate: &mut Gate, token: Token, notice: Notice) {
    assert_eq!(
        open(gate, token, CLIENT).err(),
        Some(Phase::Refused(notice))
    );
}

#[test]
fn the_server_learns_what_was_granted() {
    for length in [0, 5, USER_DATA_BYTES_MAX] {
        let mut grant = Grant::new(SERVER, u64::MAX);
        grant.user_data = (0..length as u8).collect();
        let text = Token::issue_at(START, &KEY, &grant).unwrap().to_text();
        let (caller, _, identity) = open(&mut gate(), text.parse().unwrap(), CLIENT).unwrap();
        assert_eq!(caller.phase(), Phase::Open);
        assert_eq!(
            (identity.player, identity.user_data),
            (grant.player, grant.user_data)
        );
    }
}

#[test]
fn a_token_for_another_key_or_server_is_invalid() {
    for (key, server) in [(Key::generate(), SERVER), (KEY, address(7778))] {
        let token = Token::issue_at(START, &key, &Grant::new(server, 1)).unwrap();
        assert_refused(&mut gate(), token, Notice::Invalid);
    }
}

#[test]
fn a_token_lasts_its_lifetime_and_no_longer() {
    let mut gate = gate();
    gate.set_time(START + 59 * SECOND);
    assert!(open(&mut gate, token(), address(1)).is_ok());
    gate.set_time(START + 60 * SECOND);
    assert_refused(&mut gate, token(), Notice::Expired);
}

#[test]
fn a_token_opens_one_connection() {
    let (mut gate, text) = (gate(), token().to_text());
    let (_, channel, _) = open(&mut gate, text.parse().unwrap(), address(1)).unwrap();
    assert_refused(&mut gate, text.parse().unwrap(), Notice::Used);
    gate.close(channel);
    assert_refused(&mut gate, text.parse().unwrap(), Notice::Used);
    let mut restarted = Gate::new(START + SECOND, &KEY, vec![SERVER]);
    assert_refused(&mut restarted, text.parse().unwrap(), Notice::Early);
}

#[test]
fn one_connection_too_many_is_told_that_the_server_is_full() {
    let mut gate = gate();
    for port in 1..=CONNECTIONS_MAX as u16 {
        assert!(open(&mut gate, token(), address(port)).is_ok());
    }
    assert_refused(&mut gate, token(), Notice::Full);
}

#[test]
fn any_number_of_clients_may_come_and_go_while_one_stays() {
    let (mut gate, first) = (gate(), token().to_text());
    let (mut stayer, channel, _) = open(&mut gate, first.parse().unwrap(), address(1)).unwrap();
    let second = token().to_text();
    let (_, leaver, _) = open(&mut gate, second.parse().unwrap(), address(2)).unwrap();
    gate.close(leaver);
    for port in 3..2_200 {
        let (_, leaver, _) = open(&mut gate, token(), address(port)).unwrap();
        gate.close(leaver);
    }
    for text in [first, second] {
        assert_refused(&mut gate, text.parse().unwrap(), Notice::Used);
    }
    let mut up = stayer.encrypt(b"here").unwrap().to_vec();
    assert_eq!(
        gate.receive(address(1), &mut up, |_| ()),
        Arrival::Payload(channel.serial, b"here")
    );
}

#[test]
fn unfinished_handshakes_hold_their_places_for_seconds_only() {
    let (mut gate, waiting) = (gate(), token().to_text());
    for port in 1..=CONNECTIONS_MAX as u16 {
        exchange(&mut gate, &mut Caller::new(token()), address(port));
    }
    assert_refused(&mut gate, waiting.parse().unwrap(), Notice::Full);
    gate.set_time(START + CONNECT_TIMEOUT);
    assert!(open(&mut gate, waiting.parse().unwrap(), CLIENT).is_ok());
}

#[test]
fn an_address_joins_with_a_new_token_after_one_that_got_nowhere() {
    let mut gate = gate();
    let early = Token::issue_at(START - SECOND, &KEY, &Grant::new(SERVER, 1)).unwrap();
    assert_refused(&mut gate, early, Notice::Early);
    exchange(&mut gate, &mut Caller::new(token()), CLIENT);
    assert!(open(&mut gate, token(), CLIENT).is_ok());
}

#[test]
fn a_request_is_answered_again_when_its_challenge_is_lost() {
    let (mut gate, mut caller) = (gate(), Caller::new(token()));
    gate.receive(CLIENT, &mut caller.upkeep().unwrap().to_vec(), |_| ());
    caller.set_age(SECOND);
    assert!((0..2).any(|_| exchange(&mut gate, &mut caller, CLIENT).is_some()));
}

#[test]
fn a_datagram_is_accepted_once_and_only_unchanged() {
    let mut gate = gate();
    let (mut caller, channel, _) = open(&mut gate, token(), CLIENT).unwrap();
    let up = caller.encrypt(b"fire").unwrap().to_vec();
    assert!(!up.windows(4).any(|bytes| bytes == b"fire"));
    for bit in 0..8 * up.len() {
        let mut changed = up.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(gate.receive(CLIENT, &mut changed, |_| ()), Arrival::Dropped);
    }
    let payload = Arrival::Payload(channel.serial, b"fire");
    assert_eq!(
        gate.receive(address(1), &mut up.clone(), |_| ()),
        Arrival::Dropped
    );
    assert_eq!(gate.receive(CLIENT, &mut up.clone(), |_| ()), payload);
    assert_eq!(
        gate.receive(CLIENT, &mut up.clone(), |_| ()),
        Arrival::Dropped
    );

    let down = gate.encrypt(channel, b"hit").unwrap().to_vec();
    assert_eq!(caller.receive(&mut down.clone()), Some(b"hit".as_slice()));
    assert_eq!(caller.receive(&mut down.clone()), None);
}

#[test]
fn a_handshake_survives_the_loss_of_its_last_step() {
    let (mut gate, mut caller) = (gate(), Caller::new(token()));
    exchange(&mut gate, &mut caller, CLIENT);
    let mut response = caller.upkeep().unwrap().to_vec();
    let Arrival::Opened(channel, _) = gate.receive(CLIENT, &mut response, |_| ()) else {
        panic!("the response was refused");
    };
    gate.set_time(START + SECOND);
    caller.receive(&mut gate.keep_alive(channel).unwrap().to_vec());
    assert_eq!(caller.phase(), Phase::Open);
}

#[test]
fn a_notice_about_another_token_is_ignored_and_silence_times_out() {
    let mut caller = Caller::new(token());
    caller.receive(&mut Notice::Invalid.write(&[0; 16]));
    caller.set_age(CONNECT_TIMEOUT - SECOND);
    assert_eq!(caller.phase(), Phase::Connecting);
    caller.set_age(CONNECT_TIMEOUT);
    assert_eq!(caller.phase(), Phase::Unanswered);
}

#[test]
fn a_grant_out_of_bounds_is_refused() {
    let issue = |change: fn(&mut Grant)| {
        let mut grant = Grant::new(SERVER, 1);
        change(&mut grant);
        Token::issue(&KEY, &grant).unwrap_err()
    };
    assert_eq!(
        issue(|grant| grant.user_data = vec![0; 225]),
        GrantError::UserData(225)
    );
    assert_eq!(
        issue(|grant| grant.lifetime = Duration::ZERO),
        GrantError::Lifetime
    );
    assert_eq!(
        issue(|grant| grant.lifetime = Duration::MAX),
        GrantError::Lifetime
    );
    assert_eq!(
        issue(|grant| grant.server.set_port(0)),
        GrantError::Address(address(0))
    );
}

#[test]
fn a_key_is_read_as_editors_save_it() {
    let text = KEY.to_text();
    let saved = format!("\u{feff}{}\r\n{} \r\n", &text[..20], &text[20..]);
    assert_eq!(saved.parse::<Key>().unwrap().0, KEY.0);
    for wrong in ["", "secret", &text[4..], &token().to_text()] {
        assert_eq!(wrong.parse::<Key>().unwrap_err(), ParseError::Key);
    }
}

#[test]
fn a_token_with_no_address_is_not_read() {
    let mut token = token();
    token.inner.server_addresses = [None; 32];
    assert_eq!(
        token.to_text().parse::<Token>().unwrap_err(),
        ParseError::Token
    );
}

/// Any first byte, with the lengths and sequences at which a header's arithmetic goes wrong.
fn garbage() -> impl Strategy<Value = Vec<u8>> {
    let prefix = prop_oneof![any::<u8>(), 0x80..0x87_u8, Just(0)];
    let sequence = prop_oneof![any::<u64>(), u64::MAX - 300..=u64::MAX, 0..300_u64];
    let length = prop_oneof![4 => 0..40_usize, 1 => Just(1078), 1 => 0..1500_usize];
    (prefix, sequence, any::<u8>(), length).prop_map(|(prefix, sequence, fill, length)| {
        let mut datagram = [&[prefix], sequence.to_le_bytes().as_slice()].concat();
        datagram.resize(length, fill);
        datagram
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn garbage_harms_no_connection_at_any_stage(datagrams in prop::collection::vec(garbage(), 200)) {
        let (mut gate, mut halfway) = (gate(), Caller::new(token()));
        let (mut caller, channel, _) = open(&mut gate, token(), CLIENT).unwrap();
        exchange(&mut gate, &mut halfway, address(1));
        for datagram in datagrams {
            for from in [CLIENT, address(1), address(2)] {
                let (mut copy, mut replied) = (datagram.clone(), 0);
                let arrival = gate.receive(from, &mut copy, |reply| replied += reply.len());
                prop_assert!(matches!(arrival, Arrival::Dropped | Arrival::Refused | Arrival::Upkeep));
                prop_assert!(replied <= datagram.len() / 50);
            }
            prop_assert!(caller.receive(&mut datagram.clone()).is_none());
            prop_assert!(halfway.receive(&mut datagram.clone()).is_none());
        }
        prop_assert!(exchange(&mut gate, &mut halfway, address(1)).is_some());
        let mut up = caller.encrypt(b"alive").unwrap().to_vec();
        prop_assert_eq!(gate.receive(CLIENT, &mut up, |_| ()), Arrival::Payload(channel.serial, b"alive"));
    }

    #[test]
    fn a_damaged_token_never_changes_who_joins(at in 0..1170_usize, bytes: [u8; 4]) {
        let mut damaged = BASE64_STANDARD.decode(token().to_text()).unwrap();
        damaged.iter_mut().skip(at).zip(bytes).for_each(|(byte, flip)| *byte ^= flip);
        if let Ok(token) = BASE64_STANDARD.encode(damaged).parse()
            && let Ok((mut caller, _, identity)) = open(&mut gate(), token, CLIENT)
        {
            caller.set_age(SECOND);
            prop_assert_eq!(identity.player, 1);
        }
    }
}
