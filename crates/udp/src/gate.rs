//! The server's half of netcode, with no socket or clock: it admits, decrypts and encrypts.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use renetcode2::{
    NetcodeServer, ServerAuthentication, ServerConfig, ServerResult, ServerSocketConfig,
};

use crate::guard::{self, Shape, Tag};
use crate::limits::CONNECTIONS_MAX;
use crate::notice::Notice;
use crate::token::{self, PROTOCOL, Serial};
use crate::{Identity, Key};

/// One open connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Channel {
    pub serial: Serial,
    slot: usize,
}

/// What a datagram came to.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Arrival<'a> {
    Opened(Channel, Identity),
    Payload(Serial, &'a [u8]),
    Closed(Serial),
    /// A step of the handshake, or a sign of life.
    Upkeep,
    /// A token that was turned down.
    Refused,
    /// Garbage, a forgery or a replay.
    Dropped,
}

pub(crate) struct Gate {
    netcode: NetcodeServer,
    started_second: u64,
    /// The expiry of each token that netcode remembers, to tell a used one from a full table.
    used: HashMap<Tag, u64>,
}

impl Gate {
    /// `unix_time` is the system clock, here and below.
    pub fn new(unix_time: Duration, key: &Key, addresses: Vec<SocketAddr>) -> Self {
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: unix_time,
            // This would guess a token's date from its expiry. A serial states it.
            max_token_lifetime: 0,
            max_clients: CONNECTIONS_MAX,
            protocol_id: PROTOCOL,
            sockets: vec![ServerSocketConfig::new(addresses)],
            authentication: ServerAuthentication::Secure { private_key: key.0 },
        });
        Self {
            netcode,
            started_second: unix_time.as_secs(),
            used: HashMap::new(),
        }
    }

    /// Lets tokens expire. A clock that steps back is held until it catches up.
    pub fn set_time(&mut self, unix_time: Duration) {
        let before = self.netcode.current_time();
        self.netcode.update(unix_time.saturating_sub(before));
        if unix_time.as_secs() > before.as_secs() {
            self.used.retain(|_, expiry| *expiry > unix_time.as_secs());
        }
    }

    /// Takes a datagram, and gives `reply` anything that is owed to its sender.
    pub fn receive<'a>(
        &mut self,
        from: SocketAddr,
        datagram: &'a mut [u8],
        mut reply: impl FnMut(&[u8]),
    ) -> Arrival<'a> {
        match guard::inspect(datagram) {
            None => Arrival::Dropped,
            Some(Shape::Encrypted) => self.decrypt(from, datagram, reply),
            Some(Shape::Request { expiry_second, tag }) => {
                match self.challenge(from, datagram, expiry_second, tag, &mut reply) {
                    Ok(()) => Arrival::Upkeep,
                    Err(notice) => {
                        reply(&notice.write(&tag));
                        Arrival::Refused
                    }
                }
            }
        }
    }

    fn challenge(
        &mut self,
        from: SocketAddr,
        request: &mut [u8],
        expiry_second: u64,
        tag: Tag,
        mut reply: impl FnMut(&[u8]),
    ) -> Result<(), Notice> {
        let expired = expiry_second <= self.netcode.current_time().as_secs();
        match self.netcode.process_packet(0, from, request) {
            ServerResult::ConnectionAccepted {
                client_id, payload, ..
            } => {
                self.used.insert(tag, expiry_second);
                // An earlier server here may have used this token's keys, with the same nonces.
                if Serial(client_id).issued_second() < self.started_second {
                    return Err(Notice::Early);
                }
                reply(payload);
                Ok(())
            }
            ServerResult::ConnectionDenied { .. } if self.used.contains_key(&tag) => {
                Err(Notice::Used)
            }
            ServerResult::ConnectionDenied { .. } => Err(Notice::Full),
            ServerResult::Error { .. } if expired => Err(Notice::Expired),
            ServerResult::Error { .. } => Err(Notice::Invalid),
            _ => Ok(()),
        }
    }

    fn decrypt<'a>(
        &mut self,
        from: SocketAddr,
        datagram: &'a mut [u8],
        mut reply: impl FnMut(&[u8]),
    ) -> Arrival<'a> {
        match self.netcode.process_packet(0, from, datagram) {
            ServerResult::Payload { client_id, payload } => {
                Arrival::Payload(Serial(client_id), payload)
            }
            ServerResult::ClientConnected {
                client_id,
                user_data,
                payload,
                ..
            } => {
                let serial = Serial(client_id);
                let Some(identity) = token::unpack(serial, &user_data, from) else {
                    self.netcode.disconnect(client_id);
                    return Arrival::Refused;
                };
                reply(payload);
                let mut clients = self.netcode.clients_id_iter_with_slots();
                let (slot, _) =
                    (clients.find(|&(_, id)| id == client_id)).expect("it has just connected");
                Arrival::Opened(Channel { serial, slot }, identity)
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                Arrival::Closed(Serial(client_id))
            }
            ServerResult::ConnectionDenied {
                payload: Some(payload),
                ..
            } => {
                reply(payload);
                Arrival::Refused
            }
            ServerResult::None => Arrival::Upkeep,
            _ => Arrival::Dropped,
        }
    }

    /// The datagram that carries `payload`.
    pub fn encrypt(&mut self, channel: Channel, payload: &[u8]) -> Option<&[u8]> {
        let sealed =
            (self.netcode).generate_payload_packet(channel.slot, channel.serial.0, payload);
        sealed.ok().map(|(_, _, datagram)| &*datagram)
    }

    /// A sign of life, if the channel has been quiet. The client's handshake ends on the first
    /// that it gets.
    pub fn keep_alive(&mut self, channel: Channel) -> Option<&[u8]> {
        match (self.netcode).generate_client_ping(channel.slot, channel.serial.0) {
            ServerResult::PacketToSend { payload, .. } => Some(payload),
            _ => None,
        }
    }

    /// Closes a channel, and returns the datagram that says so.
    pub fn close(&mut self, channel: Channel) -> Option<&[u8]> {
        match self.netcode.disconnect(channel.serial.0) {
            ServerResult::ClientDisconnected { payload, .. } => payload.map(|datagram| &*datagram),
            _ => None,
        }
    }
}
