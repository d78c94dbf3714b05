//! A server's app and a player's, joined by sockets on the loopback interface.

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use foreshock::DisconnectReason;
use foreshock_bevy::*;
use foreshock_udp::{ClientTransport, ConnectionError, Grant, Key, ServerTransport, Token};

use crate::rig::{Rig, app, join, rules, serve};

fn until(apps: &mut [App; 2], is_done: impl Fn(&mut App) -> bool) {
    for _ in 0..2_000 {
        apps.iter_mut().for_each(App::update);
        if is_done(&mut apps[1]) {
            return;
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    panic!("it never happened");
}

#[test]
fn a_player_joins_with_a_token_lands_a_hit_and_is_told_why_it_ended() {
    let key = Key::generate();
    let socket = ServerTransport::bind("127.0.0.1:0".parse().unwrap(), &key).unwrap();
    let token = Token::issue(&key, &Grant::new(socket.local_addr(), 42)).unwrap();
    let (mut host, mut player) = (app(), app());
    host.add_plugins((ServerPlugin::default(), UdpPlugin))
        .insert_resource(UdpServer(socket));
    player
        .add_plugins((ClientPlugin::default(), UdpPlugin))
        .insert_resource(UdpClient(ClientTransport::connect(token).unwrap()))
        .listen::<ConnectionLost>();
    serve(&mut host, rules());
    join(&mut player);

    let mut apps = [host, player];
    until(&mut apps, |player| {
        player.entities::<With<Unit>>().len() == 2
    });
    let peer = apps[0].server().peers().next().unwrap();
    let socket = apps[0].world().resource::<UdpServer>();
    assert_eq!(socket.identity(peer).unwrap().player, 42);
    // A unit's first pose is newer than the view, so for a tick or two no hit on it is predicted.
    (0..20).for_each(|_| apps.iter_mut().for_each(App::update));
    apps[1].tap("shoot");
    until(&mut apps, |player| player.confirmed() == [10]);

    apps[0].server().disconnect(peer, DisconnectReason::Kicked);
    until(&mut apps, |player| {
        player.entities::<With<Unit>>().is_empty()
    });
    apps[1].frames(5);
    let kicked = ConnectionLost(ConnectionError::Disconnected(DisconnectReason::Kicked));
    assert_eq!(apps[1].heard::<ConnectionLost>(), [kicked]);
}
