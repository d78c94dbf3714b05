//! The client's half of netcode, with no socket or clock.

use std::time::Duration;

use renetcode2::{ClientAuthentication, DisconnectReason};

use crate::Token;
use crate::filter::{self, DatagramKind, Tag};
use crate::limits::CONNECT_TIMEOUT;
use crate::rejection::Rejection;

/// How far a connection has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Connecting,
    Open,
    Refused(Rejection),
    Unanswered,
    Closed,
}

pub(crate) struct NetcodeClient {
    netcode: Box<renetcode2::NetcodeClient>,
    tag: Tag,
    /// Why the handshake was given up, where netcode does not know.
    failure: Option<Phase>,
}

impl NetcodeClient {
    pub fn new(token: Token) -> Self {
        let mut connect_token = *token.inner;
        // Only the server checks expiry. If the client did, a short-lived token would report
        // "expired" for a server that never answered.
        (
            connect_token.create_timestamp,
            connect_token.timeout_seconds,
        ) = (0, -1);
        let tag = *(connect_token.private_data.last_chunk()).expect("a sealed token ends in a tag");
        let netcode = renetcode2::NetcodeClient::new(
            Duration::ZERO,
            ClientAuthentication::Secure { connect_token },
        );
        Self {
            netcode: Box::new(netcode.expect("only making a token can fail")),
            tag,
            failure: None,
        }
    }

    pub fn phase(&self) -> Phase {
        self.failure
            .unwrap_or(match self.netcode.disconnect_reason() {
                None if self.netcode.is_connected() => Phase::Open,
                None => Phase::Connecting,
                Some(DisconnectReason::ConnectionDenied) => Phase::Refused(Rejection::Full),
                Some(DisconnectReason::ConnectTokenExpired) => Phase::Refused(Rejection::Expired),
                Some(_) => Phase::Closed,
            })
    }

    /// `age` is the time since the first request.
    pub fn set_age(&mut self, age: Duration) {
        match self.phase() {
            Phase::Connecting if age >= CONNECT_TIMEOUT => self.failure = Some(Phase::Unanswered),
            Phase::Connecting | Phase::Open => {
                let passed = age.saturating_sub(self.netcode.current_time());
                self.netcode.update(passed);
            }
            _ => {}
        }
    }

    /// Takes a datagram, and returns its payload if it has one.
    pub fn receive<'a>(&mut self, datagram: &'a mut [u8]) -> Option<&'a [u8]> {
        if self.phase() == Phase::Connecting {
            self.failure = Rejection::read(datagram, &self.tag).map(Phase::Refused);
        }
        if self.failure.is_some() || filter::classify(datagram)? != DatagramKind::Encrypted {
            return None;
        }
        self.netcode.process_packet(datagram)
    }

    /// The datagram that carries `payload`, while the connection is open.
    pub fn encrypt(&mut self, payload: &[u8]) -> Option<&[u8]> {
        let (_, datagram) = self.netcode.generate_payload_packet(payload).ok()?;
        Some(datagram)
    }

    /// The next step of the handshake or a keep-alive, if one is due.
    pub fn poll_control(&mut self) -> Option<&[u8]> {
        if self.failure.is_some() {
            return None;
        }
        self.netcode.generate_ping().map(|(datagram, _)| &*datagram)
    }

    /// Closes an open connection, and returns the datagram that says so.
    pub fn close(&mut self) -> Option<&[u8]> {
        if self.phase() != Phase::Open {
            return None;
        }
        self.netcode
            .disconnect()
            .ok()
            .map(|(_, datagram)| &*datagram)
    }
}
