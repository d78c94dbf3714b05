//! A transport inside one app. It is also the pattern for any other.

use std::collections::VecDeque;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use foreshock::PeerId;

use crate::{ClientSystems, ForeshockClient, ForeshockServer, ServerSystems};

/// Joins an app's client to its own server while there is a [`Loopback`]: for a single-player game,
/// a test, or feeling what lag does. It takes all of the server's datagrams, so it cannot share
/// one with another transport.
#[derive(Debug, Default)]
pub struct LoopbackPlugin;

impl Plugin for LoopbackPlugin {
    fn build(&self, app: &mut App) {
        let receive = (
            server_receive.in_set(ServerSystems::Receive),
            client_receive.in_set(ClientSystems::Receive),
        );
        app.add_systems(PreUpdate, receive)
            .add_systems(FixedPostUpdate, server_send.in_set(ServerSystems::Send))
            .add_systems(Update, client_send.in_set(ClientSystems::Send));
    }
}

/// One connection within the app. Insert a new one with each new client or server.
#[derive(Resource, Debug, Default)]
pub struct Loopback {
    round_trip: Duration,
    peer: Option<PeerId>,
    up: InFlight,
    down: InFlight,
}

impl Loopback {
    /// One that delays each datagram by half of `round_trip`.
    pub fn with_round_trip(round_trip: Duration) -> Self {
        Self {
            round_trip,
            ..Self::default()
        }
    }

    fn arrival(&self, time: &Time<Real>) -> Duration {
        time.elapsed().saturating_add(self.round_trip / 2)
    }
}

/// Datagrams in flight, with their arrival times.
type InFlight = VecDeque<(Duration, Vec<u8>)>;

fn server_receive(
    mut link: If<ResMut<Loopback>>,
    mut server: If<ResMut<ForeshockServer>>,
    time: Res<Time<Real>>,
) {
    let now = time.elapsed();
    while let Some((_, datagram)) = link.up.pop_front_if(|it| it.0 <= now) {
        let peer = *link.peer.get_or_insert_with(|| server.connect(now));
        server.handle_packet(now, peer, &datagram);
    }
}

fn server_send(
    mut link: If<ResMut<Loopback>>,
    mut server: If<ResMut<ForeshockServer>>,
    time: Res<Time<Real>>,
) {
    let arrival = link.arrival(&time);
    while let Some((peer, datagram)) = server.poll_transmit() {
        if link.peer == Some(peer) {
            link.down.push_back((arrival, datagram.into()));
        }
    }
}

fn client_receive(
    mut link: If<ResMut<Loopback>>,
    mut client: If<ResMut<ForeshockClient>>,
    time: Res<Time<Real>>,
) {
    let now = time.elapsed();
    while let Some((_, datagram)) = link.down.pop_front_if(|it| it.0 <= now) {
        client.handle_packet(now, &datagram);
    }
}

fn client_send(
    mut link: If<ResMut<Loopback>>,
    mut client: If<ResMut<ForeshockClient>>,
    time: Res<Time<Real>>,
) {
    let arrival = link.arrival(&time);
    while let Some(datagram) = client.poll_transmit() {
        link.up.push_back((arrival, datagram.into()));
    }
}
