//! Carries a [`Client`] over a socket.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use foreshock::{Client, DisconnectReason, Status};

use crate::Token;
use crate::netcode_client::{NetcodeClient, Phase};
use crate::rejection::Rejection;
use crate::socket::Socket;

/// Copies of the disconnect packet. If all are lost, the server times the client out.
const DISCONNECT_COPIES: usize = 3;

/// Why a connection is over, or never began. `Display` words it for a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConnectionError {
    /// Nothing answered within [`CONNECT_TIMEOUT`](crate::limits::CONNECT_TIMEOUT).
    #[error("the server did not answer")]
    Unreachable,
    /// The server could not open the token, or does not know itself by the address in it.
    #[error("the token was made with another key, or for another server")]
    TokenInvalid,
    /// The token's lifetime has passed, by the server's clock.
    #[error("the token has expired")]
    TokenExpired,
    /// The token has opened a connection before.
    #[error("the token has been used already")]
    TokenUsed,
    /// The token is older than the server, which cannot know whether it has been used.
    #[error("the token was made before the server started")]
    TokenPredatesServer,
    /// The server closed the connection, and its reason was lost on the way.
    #[error("the server closed the connection")]
    Closed,
    /// The server or the client ended it: a full server, a pack that differs, a timeout.
    #[error("{0}")]
    Disconnected(DisconnectReason),
}

impl From<Rejection> for ConnectionError {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Invalid => Self::TokenInvalid,
            Rejection::Expired => Self::TokenExpired,
            Rejection::Used => Self::TokenUsed,
            Rejection::PredatesServer => Self::TokenPredatesServer,
            Rejection::Full => Self::Disconnected(DisconnectReason::Full),
        }
    }
}

/// A socket that joins a [`Client`] to the server named in a token.
///
/// Each frame, call [`receive`](Self::receive), poll and run the client's ticks, and call
/// [`send`](Self::send). Dropping it tells the server that the player has left. To join again,
/// start over with a new token and a new client.
pub struct ClientTransport {
    socket: Socket,
    server: SocketAddr,
    netcode: NetcodeClient,
    started_at: Option<Duration>,
}

impl ClientTransport {
    /// Opens a socket. The handshake happens in the calls that follow.
    pub fn connect(token: Token) -> io::Result<Self> {
        let server = token.server();
        Self::connect_via(token, server)
    }

    /// Like [`connect`](Self::connect), but sends to another address than the token's. On an
    /// IPv6-only network, pass the address that the system's resolver gives for an IPv4 server.
    pub fn connect_via(token: Token, server: SocketAddr) -> io::Result<Self> {
        if server.ip().is_unspecified() || server.port() == 0 {
            let message = format!("{server} is a wildcard, and not a server's address");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let local: IpAddr = match server.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self {
            socket: Socket::bind(SocketAddr::new(local, 0), 4)?,
            server,
            netcode: NetcodeClient::new(token),
            started_at: None,
        })
    }

    /// Gives the client what has arrived. `now` is the time that the client is given.
    ///
    /// # Errors
    ///
    /// Once the connection is over, for whatever reason, this and every later call say why.
    pub fn receive(&mut self, now: Duration, client: &mut Client) -> Result<(), ConnectionError> {
        self.socket.receive(|_, _, datagram| {
            if let Some(payload) = self.netcode.receive(datagram) {
                client.handle_packet(now, payload);
            }
        });
        let started_at = *self.started_at.get_or_insert(now);
        self.netcode.set_age(now.saturating_sub(started_at));
        match (self.netcode.phase(), client.status()) {
            (Phase::Refused(rejection), _) => Err(rejection.into()),
            (Phase::Unanswered, _) => Err(ConnectionError::Unreachable),
            (_, Status::Disconnected(reason)) => Err(ConnectionError::Disconnected(reason)),
            (Phase::Closed, _) => Err(ConnectionError::Closed),
            (Phase::Connecting | Phase::Open, _) => Ok(()),
        }
    }

    /// Sends the client's datagrams, and any handshake packet or keep-alive that is due.
    pub fn send(&mut self, client: &mut Client) {
        while self.netcode.phase() == Phase::Open
            && let Some(payload) = client.poll_transmit()
            && let Some(datagram) = self.netcode.encrypt(payload)
        {
            self.socket.sender().send(self.server, datagram);
        }
        if let Some(datagram) = self.netcode.poll_control() {
            self.socket.sender().send(self.server, datagram);
        }
    }
}

impl Drop for ClientTransport {
    fn drop(&mut self) {
        if let Some(datagram) = self.netcode.close() {
            for _ in 0..DISCONNECT_COPIES {
                self.socket.sender().send(self.server, datagram);
            }
        }
    }
}
