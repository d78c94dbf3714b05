//! Both transports over real sockets. The clock is the test's, so a busy machine times nobody out.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use foreshock::{
    Client, ClientEvent, ClientSettings, Controls, DisconnectReason, PeerId, Rules, Server,
    ServerEvent, ServerSettings, Settings, Spawn, Team, Vec3, World,
};
use foreshock_udp::{ClientTransport, ConnectionError, Grant, Key, ServerTransport, Token};

const PACK: &str = r#"
unit.monk.abilities = ["pray"]
ability.pray = { aim = "self", on_cast = [{ heal = "roll(1, 1000)" }] }
"#;
const LOOPBACK: &str = "127.0.0.1:0";

/// Stands between the two and keeps a copy of what the client sends.
struct Relay {
    socket: UdpSocket,
    client: Option<SocketAddr>,
    upward: Vec<Vec<u8>>,
}

impl Relay {
    fn forward(&mut self, server: SocketAddr) {
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            if from != server {
                self.client = Some(from);
                self.upward.push(buffer[..length].to_vec());
            }
            let to = if from == server {
                self.client.unwrap()
            } else {
                server
            };
            self.socket.send_to(&buffer[..length], to).unwrap();
        }
    }
}

struct Rig {
    now: Duration,
    key: Key,
    server: Server,
    listener: ServerTransport,
    relay: Relay,
    joined: Vec<PeerId>,
    left: Vec<DisconnectReason>,
    client: Client,
    link: Option<ClientTransport>,
    controls: Controls,
    confirmed: usize,
    error: Option<ConnectionError>,
}

fn rules(text: &str) -> Arc<Rules> {
    Arc::new(Rules::from_toml(text).unwrap())
}

impl Rig {
    fn new(clients_pack: Option<&str>) -> Self {
        let (key, socket) = (Key::generate(), UdpSocket::bind(LOOPBACK).unwrap());
        socket.set_nonblocking(true).unwrap();
        let public = [socket.local_addr().unwrap()];
        let world = World::new(rules(PACK), Settings::seeded(1)).unwrap();
        Self {
            now: Duration::ZERO,
            server: Server::new(world, ServerSettings::default()),
            listener: ServerTransport::bind_public(LOOPBACK.parse().unwrap(), &public, &key)
                .unwrap(),
            key,
            relay: Relay {
                socket,
                client: None,
                upward: Vec::new(),
            },
            joined: Vec::new(),
            left: Vec::new(),
            client: Client::new(clients_pack.map(rules), ClientSettings::default()),
            link: None,
            controls: Controls::default(),
            confirmed: 0,
            error: None,
        }
    }

    fn grant(&self) -> Grant {
        Grant::new(self.relay.socket.local_addr().unwrap(), 42)
    }

    fn connect(&mut self, key: &Key, grant: &Grant) {
        self.link = Some(ClientTransport::connect(Token::issue(key, grant).unwrap()).unwrap());
    }

    fn playing() -> Self {
        let mut rig = Self::new(None);
        rig.connect(&rig.key.clone(), &rig.grant());
        rig.until(|rig| rig.client.unit().is_some() && rig.now.as_secs() >= 2);
        rig
    }

    fn tick(&mut self) {
        self.now += Duration::from_secs(1) / 30;
        self.listener.receive(self.now, &mut self.server);
        while let Some(event) = self.server.poll_event() {
            match event {
                ServerEvent::Joined { peer } => {
                    let monk = self.server.world().rules().find("monk").unwrap();
                    let unit = self
                        .server
                        .world_mut()
                        .spawn(Spawn::new(monk, Team(1), Vec3::ZERO));
                    self.server.possess(peer, unit.unwrap()).unwrap();
                    self.joined.push(peer);
                }
                ServerEvent::Left { reason, .. } => self.left.push(reason),
                _ => {}
            }
        }
        self.server.tick(self.now, &mut ());
        self.listener.send(self.now, &mut self.server);
        self.relay.forward(self.listener.local_addr());
        if let Some(link) = &mut self.link {
            self.error = link.receive(self.now, &mut self.client).err();
            while self.client.poll_tick(self.now).is_some() {
                self.client.tick(self.controls.next_input(), &mut ());
            }
            link.send(&mut self.client);
        }
        while let Some(event) = self.client.poll_event() {
            self.confirmed += usize::from(matches!(event, ClientEvent::Confirmed { .. }));
        }
        self.relay.forward(self.listener.local_addr());
    }

    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        for _ in 0..600 {
            if done(self) {
                return;
            }
            self.tick();
            sleep(Duration::from_millis(1));
        }
        panic!("it never happened; the client has {:?}", self.error);
    }

    fn pray(&mut self) {
        let before = self.confirmed;
        self.controls
            .tap(self.server.world().rules().find("pray").unwrap());
        self.until(|rig| rig.confirmed > before);
    }

    fn failure(&mut self) -> ConnectionError {
        self.until(|rig| rig.error.is_some());
        self.error.unwrap()
    }
}

#[test]
fn a_client_with_no_pack_joins_predicts_and_leaves() {
    let mut rig = Rig::playing();
    assert_eq!(rig.listener.identity(rig.joined[0]).unwrap().player, 42);
    rig.pray();
    rig.link = None;
    rig.until(|rig| rig.listener.connection_count() == 0);
    assert_eq!(rig.left, [DisconnectReason::Left]);
}

#[test]
fn a_client_dials_another_address_than_its_tokens() {
    let mut rig = Rig::new(None);
    let token = Token::issue(&rig.key, &rig.grant()).unwrap();
    rig.link = Some(ClientTransport::connect_via(token, rig.listener.local_addr()).unwrap());
    rig.until(|rig| rig.client.unit().is_some());
    assert!(rig.relay.upward.is_empty());
}

/// This address needs the same option of the socket as `[::]`, and stays on loopback.
#[test]
fn an_ipv6_socket_serves_ipv4() {
    let mut rig = Rig::new(None);
    let (mapped, grant) = ("[::ffff:127.0.0.1]:0".parse().unwrap(), rig.grant());
    rig.listener = ServerTransport::bind_public(mapped, &[grant.server], &rig.key).unwrap();
    let ipv4 = SocketAddr::from(([127, 0, 0, 1], rig.listener.local_addr().port()));
    let token = Token::issue(&rig.key, &grant).unwrap();
    rig.link = Some(ClientTransport::connect_via(token, ipv4).unwrap());
    rig.until(|rig| rig.client.unit().is_some());
}

#[test]
fn replayed_datagrams_are_refused_and_the_player_plays_on() {
    let mut rig = Rig::playing();
    rig.pray();
    let (before, replays) = (
        rig.listener.traffic().dropped,
        rig.relay.upward[10..].to_vec(),
    );
    for datagram in &replays {
        rig.relay
            .socket
            .send_to(datagram, rig.listener.local_addr())
            .unwrap();
    }
    rig.until(|rig| rig.listener.traffic().dropped == before + replays.len() as u64);
    rig.pray();
}

#[test]
fn a_wrong_key_is_refused_with_its_reason() {
    let mut rig = Rig::new(None);
    rig.connect(&Key::generate(), &rig.grant());
    assert_eq!(rig.failure(), ConnectionError::TokenInvalid);
    assert_eq!(rig.listener.connection_count(), 0);
}

#[test]
fn an_expired_token_is_refused_with_its_reason() {
    let mut rig = Rig::new(None);
    let mut grant = rig.grant();
    grant.lifetime = Duration::from_secs(1);
    rig.connect(&rig.key.clone(), &grant);
    sleep(grant.lifetime);
    assert_eq!(rig.failure(), ConnectionError::TokenExpired);
}

#[test]
fn a_pack_that_differs_is_refused_with_its_reason() {
    let mut rig = Rig::new(Some("[unit.monk]"));
    rig.connect(&rig.key.clone(), &rig.grant());
    assert_eq!(
        rig.failure(),
        ConnectionError::Disconnected(DisconnectReason::ContentMismatch)
    );
}

#[test]
fn the_hosts_reason_reaches_the_client() {
    let mut rig = Rig::playing();
    rig.server
        .disconnect(rig.joined[0], DisconnectReason::Kicked);
    assert_eq!(
        rig.failure(),
        ConnectionError::Disconnected(DisconnectReason::Kicked)
    );
}

#[test]
fn a_client_that_falls_silent_is_forgotten() {
    let mut rig = Rig::playing();
    let _hung = rig.link.take();
    rig.until(|rig| rig.listener.connection_count() == 0);
    assert_eq!(rig.left, [DisconnectReason::TimedOut]);
}

#[test]
fn a_server_that_never_answers_is_unreachable() {
    let mut rig = Rig::new(None);
    let silent = UdpSocket::bind(LOOPBACK).unwrap();
    rig.connect(
        &rig.key.clone(),
        &Grant::new(silent.local_addr().unwrap(), 1),
    );
    assert_eq!(rig.failure(), ConnectionError::Unreachable);
}
