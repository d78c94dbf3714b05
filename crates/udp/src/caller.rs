//! The client's half of netcode, with no socket or clock.

use std::time::Duration;

use renetcode2::{ClientAuthentication, DisconnectReason, NetcodeClient};

use crate::Token;
use crate::guard::{self, Shape, Tag};
use crate::limits::CONNECT_TIMEOUT;
use crate::notice::Notice;

/// How far a connection has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Connecting,
    Open,
    Refused(Notice),
    Unanswered,
    Closed,
}

pub(crate) struct Caller {
    netcode: Box<NetcodeClient>,
    tag: Tag,
    /// Why the handshake was given up, where netcode does not know.
    failure: Option<Phase>,
}

impl Caller {
    pub fn new(token: Token) -> Self {
        let mut connect_token = *token.inner;
        // The server judges expiry. Here a short lifetime would hide that nobody has answered.
        (
            connect_token.create_timestamp,
            connect_token.timeout_seconds,
        ) = (0, -1);
        let tag = *(connect_token.private_data.last_chunk()).expect("a sealed token ends in a tag");
        let netcode = NetcodeClient::new(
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
                Some(DisconnectReason::ConnectionDenied) => Phase::Refused(Notice::Full),
                Some(DisconnectReason::ConnectTokenExpired) => Phase::Refused(Notice::Expired),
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
            self.failure = Notice::read(datagram, &self.tag).map(Phase::Refused);
        }
        if self.failure.is_some() || guard::inspect(datagram)? != Shape::Encrypted {
            return None;
        }
        self.netcode.process_packet(datagram)
    }

    /// The datagram that carries `payload`, while the connection is open.
    pub fn encrypt(&mut self, payload: &[u8]) -> Option<&[u8]> {
        let (_, datagram) = self.netcode.generate_payload_packet(payload).ok()?;
        Some(datagram)
    }

    /// The next step of the handshake or a sign of life, if one is due.
    pub fn upkeep(&mut self) -> Option<&[u8]> {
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
