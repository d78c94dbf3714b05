//! `foreshock-udp`'s transports as resources.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::{Real, Time};
use foreshock_udp::{ClientTransport, ConnectionError, ServerTransport};

use crate::{ClientSystems, ForeshockClient, ForeshockServer, ServerSystems};

/// Carries the server over a [`UdpServer`] and the client over a [`UdpClient`], whichever exist.
#[derive(Debug, Default)]
pub struct UdpPlugin;

impl Plugin for UdpPlugin {
    fn build(&self, app: &mut App) {
        let receive = (
            server_receive.in_set(ServerSystems::Receive),
            client_receive.in_set(ClientSystems::Receive),
        );
        app.add_message::<ConnectionLost>()
            .add_systems(PreUpdate, receive)
            .add_systems(FixedPostUpdate, server_send.in_set(ServerSystems::Send))
            .add_systems(Update, client_send.in_set(ClientSystems::Send));
    }
}

/// The server's socket. It dereferences to the transport, which knows each peer's identity.
#[derive(Resource)]
pub struct UdpServer(pub ServerTransport);

deref!(UdpServer, 0: ServerTransport);

/// The client's socket. It is removed when the connection ends.
#[derive(Resource)]
pub struct UdpClient(pub ClientTransport);

/// The [`UdpClient`]'s connection has ended, or could not be made. To try again, insert a new one
/// and a new [`ForeshockClient`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConnectionLost(pub ConnectionError);

fn server_receive(
    mut udp: If<ResMut<UdpServer>>,
    mut server: If<ResMut<ForeshockServer>>,
    time: Res<Time<Real>>,
) {
    udp.receive(time.elapsed(), &mut server);
}

fn server_send(
    mut udp: If<ResMut<UdpServer>>,
    mut server: If<ResMut<ForeshockServer>>,
    time: Res<Time<Real>>,
) {
    udp.send(time.elapsed(), &mut server);
}

fn client_receive(
    If(mut udp): If<ResMut<UdpClient>>,
    mut client: If<ResMut<ForeshockClient>>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    if let Err(error) = udp.0.receive(time.elapsed(), &mut client) {
        // Or it would go on predicting until it timed out. One that has ended keeps its reason.
        client.leave();
        commands.remove_resource::<UdpClient>();
        commands.write_message(ConnectionLost(error));
    }
}

fn client_send(If(mut udp): If<ResMut<UdpClient>>, mut client: If<ResMut<ForeshockClient>>) {
    udp.0.send(&mut client);
}
