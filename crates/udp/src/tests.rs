//! The handshake and the filter, with datagrams passed by hand and a clock that the test sets.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::limits::{CONNECT_TIMEOUT, USER_DATA_BYTES_MAX};
use crate::netcode_client::{NetcodeClient, Phase};
use crate::netcode_server::{Channel, NetcodeServer, Received};
use crate::rejection::Rejection;
use crate::{Grant, GrantError, Identity, Key, ParseError, Token};

const START: Duration = Duration::from_secs(1_800_000_000);
const SECOND: Duration = Duration::from_secs(1);
const KEY: Key = Key([7; 32]);
const SERVER: SocketAddr = address(7777);
const CLIENT: SocketAddr = address(50_000);

const fn address(port: u16) -> SocketAddr {
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), port)
}

fn server() -> NetcodeServer {
    NetcodeServer::new(START, &KEY, vec![SERVER])
}

fn token() -> Token {
    Token::issue_at(START, &KEY, &Grant::new(SERVER, 1)).unwrap()
}

/// One round trip of the handshake.
fn exchange(
    server: &mut NetcodeServer,
    client: &mut NetcodeClient,
    from: SocketAddr,
) -> Option<(Channel, Identity)> {
    let mut datagram = client.poll_control()?.to_vec();
    match server.receive(from, &mut datagram, |reply| {
        _ = client.receive(&mut reply.to_vec())
    }) {
        Received::Opened(channel, identity) => Some((channel, identity)),
        _ => None,
    }
}

fn open(
    server: &mut NetcodeServer,
    token: Token,
    from: SocketAddr,
) -> Result<(NetcodeClient, Channel, Identity), Phase> {
    let mut client = NetcodeClient::new(token);
    match (0..2).find_map(|_| exchange(server, &mut client, from)) {
        Some((channel, identity)) => Ok((client, channel, identity)),
        None => Err(client.phase()),
    }
}

#[track_caller]
fn assert_refused(server: &mut NetcodeServer, token: Token, rejection: Rejection) {
    assert_eq!(
        open(server, token, CLIENT).err(),
        Some(Phase::Refused(rejection))
    );
}

#[test]
fn the_server_learns_what_was_granted() {
    for length in [0, 5, USER_DATA_BYTES_MAX] {
        let mut grant = Grant::new(SERVER, u64::MAX);
        grant.user_data = (0..length as u8).collect();
        let text = Token::issue_at(START, &KEY, &grant).unwrap().to_text();
        let (client, _, identity) = open(&mut server(), text.parse().unwrap(), CLIENT).unwrap();
        assert_eq!(client.phase(), Phase::Open);
        assert_eq!(
            (identity.player, identity.user_data),
            (grant.player, grant.user_data)
        );
    }
}

#[test]
fn a_token_for_another_key_or_server_is_invalid() {
    for (key, named) in [(Key::generate(), SERVER), (KEY, address(7778))] {
        let token = Token::issue_at(START, &key, &Grant::new(named, 1)).unwrap();
        assert_refused(&mut server(), token, Rejection::Invalid);
    }
}

#[test]
fn a_token_lasts_its_lifetime_and_no_longer() {
    let mut server = server();
    server.set_time(START + 59 * SECOND);
    assert!(open(&mut server, token(), address(1)).is_ok());
    server.set_time(START + 60 * SECOND);
    assert_refused(&mut server, token(), Rejection::Expired);
}

#[test]
fn a_token_opens_one_connection() {
    let (mut server, text) = (server(), token().to_text());
    let (_, channel, _) = open(&mut server, text.parse().unwrap(), address(1)).unwrap();
    assert_refused(&mut server, text.parse().unwrap(), Rejection::Used);
    server.close(channel);
    assert_refused(&mut server, text.parse().unwrap(), Rejection::Used);
    let mut restarted = NetcodeServer::new(START + SECOND, &KEY, vec![SERVER]);
    assert_refused(
        &mut restarted,
        text.parse().unwrap(),
        Rejection::PredatesServer,
    );
}

#[test]
fn one_connection_too_many_is_told_that_the_server_is_full() {
    let mut server = server();
    // More than one of renetcode2's servers can hold.
    server.capacity = 1_100;
    for port in 1..=1_100 {
        assert!(open(&mut server, token(), address(port)).is_ok());
    }
    assert_refused(&mut server, token(), Rejection::Full);
}

#[test]
fn any_number_of_clients_may_come_and_go_while_one_stays() {
    let (mut server, first) = (server(), token().to_text());
    let (mut stayer, channel, _) = open(&mut server, first.parse().unwrap(), address(1)).unwrap();
    let second = token().to_text();
    let (_, leaver, _) = open(&mut server, second.parse().unwrap(), address(2)).unwrap();
    server.close(leaver);
    for port in 3..2_200 {
        let (_, leaver, _) = open(&mut server, token(), address(port)).unwrap();
        server.close(leaver);
    }
    for text in [first, second] {
        assert_refused(&mut server, text.parse().unwrap(), Rejection::Used);
    }
    let mut up = stayer.encrypt(b"here").unwrap().to_vec();
    assert_eq!(
        server.receive(address(1), &mut up, |_| ()),
        Received::Payload(channel.token_id, b"here")
    );
}

#[test]
fn unfinished_handshakes_hold_their_places_for_seconds_only() {
    let (mut server, waiting) = (server(), token().to_text());
    server.capacity = 40;
    for port in 1..=40 {
        exchange(&mut server, &mut NetcodeClient::new(token()), address(port));
    }
    assert_refused(&mut server, waiting.parse().unwrap(), Rejection::Full);
    server.set_time(START + CONNECT_TIMEOUT);
    assert!(open(&mut server, waiting.parse().unwrap(), CLIENT).is_ok());
}

#[test]
fn an_address_joins_with_a_new_token_after_one_that_got_nowhere() {
    let mut server = server();
    let early = Token::issue_at(START - SECOND, &KEY, &Grant::new(SERVER, 1)).unwrap();
    assert_refused(&mut server, early, Rejection::PredatesServer);
    exchange(&mut server, &mut NetcodeClient::new(token()), CLIENT);
    assert!(open(&mut server, token(), CLIENT).is_ok());
}

#[test]
fn a_request_is_answered_again_when_its_challenge_is_lost() {
    let (mut server, mut client) = (server(), NetcodeClient::new(token()));
    server.receive(CLIENT, &mut client.poll_control().unwrap().to_vec(), |_| ());
    client.set_age(SECOND);
    assert!((0..2).any(|_| exchange(&mut server, &mut client, CLIENT).is_some()));
}

#[test]
fn a_datagram_is_accepted_once_and_only_unchanged() {
    let mut server = server();
    let (mut client, channel, _) = open(&mut server, token(), CLIENT).unwrap();
    let up = client.encrypt(b"fire").unwrap().to_vec();
    assert!(!up.windows(4).any(|bytes| bytes == b"fire"));
    for bit in 0..8 * up.len() {
        let mut changed = up.clone();
        changed[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(
            server.receive(CLIENT, &mut changed, |_| ()),
            Received::Dropped
        );
    }
    let payload = Received::Payload(channel.token_id, b"fire");
    assert_eq!(
        server.receive(address(1), &mut up.clone(), |_| ()),
        Received::Dropped
    );
    assert_eq!(server.receive(CLIENT, &mut up.clone(), |_| ()), payload);
    assert_eq!(
        server.receive(CLIENT, &mut up.clone(), |_| ()),
        Received::Dropped
    );

    let mut down = Vec::new();
    server.queue(channel, "127.0.0.1:1".parse().unwrap(), b"hit");
    for batch in server.queued_batches() {
        batch.flush(|all| down.extend(all.iter().flat_map(|it| it.1)));
    }
    assert_eq!(client.receive(&mut down.clone()), Some(b"hit".as_slice()));
    assert_eq!(client.receive(&mut down.clone()), None);
}

#[test]
fn a_handshake_survives_the_loss_of_its_last_step() {
    let (mut server, mut client) = (server(), NetcodeClient::new(token()));
    exchange(&mut server, &mut client, CLIENT);
    let mut response = client.poll_control().unwrap().to_vec();
    let Received::Opened(channel, _) = server.receive(CLIENT, &mut response, |_| ()) else {
        panic!("the response was refused");
    };
    server.set_time(START + SECOND);
    client.receive(&mut server.keep_alive(channel).unwrap().to_vec());
    assert_eq!(client.phase(), Phase::Open);
}

#[test]
fn a_rejection_about_another_token_is_ignored_and_silence_times_out() {
    let mut client = NetcodeClient::new(token());
    client.receive(&mut Rejection::Invalid.write(&[0; 16]));
    client.set_age(CONNECT_TIMEOUT - SECOND);
    assert_eq!(client.phase(), Phase::Connecting);
    client.set_age(CONNECT_TIMEOUT);
    assert_eq!(client.phase(), Phase::Unanswered);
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
        let (mut server, mut halfway) = (server(), NetcodeClient::new(token()));
        let (mut client, channel, _) = open(&mut server, token(), CLIENT).unwrap();
        exchange(&mut server, &mut halfway, address(1));
        for datagram in datagrams {
            for from in [CLIENT, address(1), address(2)] {
                let (mut copy, mut replied) = (datagram.clone(), 0);
                let received = server.receive(from, &mut copy, |reply| replied += reply.len());
                prop_assert!(matches!(received, Received::Dropped | Received::Refused | Received::Control));
                prop_assert!(replied <= datagram.len() / 50);
            }
            prop_assert!(client.receive(&mut datagram.clone()).is_none());
            prop_assert!(halfway.receive(&mut datagram.clone()).is_none());
        }
        prop_assert!(exchange(&mut server, &mut halfway, address(1)).is_some());
        let mut up = client.encrypt(b"alive").unwrap().to_vec();
        prop_assert_eq!(server.receive(CLIENT, &mut up, |_| ()), Received::Payload(channel.token_id, b"alive"));
    }

    #[test]
    fn a_damaged_token_never_changes_who_joins(at in 0..1170_usize, bytes: [u8; 4]) {
        let mut damaged = BASE64_STANDARD.decode(token().to_text()).unwrap();
        damaged.iter_mut().skip(at).zip(bytes).for_each(|(byte, flip)| *byte ^= flip);
        if let Ok(token) = BASE64_STANDARD.encode(damaged).parse()
            && let Ok((mut client, _, identity)) = open(&mut server(), token, CLIENT)
        {
            client.set_age(SECOND);
            prop_assert_eq!(identity.player, 1);
        }
    }
}
