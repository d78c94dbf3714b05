//! The server's half of netcode, with no socket or clock: it admits, decrypts and encrypts.
//!
//! renetcode2's server remembers 2,048 tokens until they expire, whether or not their holders stayed,
//! and then refuses everyone. So this module runs several. Each is given a small batch of tokens and
//! is dropped when their connections have ended, and [`UsedTokens`] remembers the tokens for all.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::ops::Range;
use std::time::Duration;

use renetcode2::{ServerAuthentication, ServerConfig, ServerResult, ServerSocketConfig};
use rustc_hash::FxHashMap;

use crate::filter::{self, DatagramKind, Tag};
use crate::limits::{CONNECT_TIMEOUT, CONNECTIONS_MAX};
use crate::rejection::Rejection;
use crate::token::{self, PROTOCOL, TokenId};
use crate::used_tokens::UsedTokens;
use crate::{Identity, Key};

/// A batch takes 128 KiB and under 3 KiB for each token, and one connection keeps it all alive.
const TOKENS_PER_BATCH: usize = 16;

type BatchId = u64;

pub(crate) struct Batch {
    netcode: renetcode2::NetcodeServer,
    /// Where its tokens came from. Netcode keeps an address's first keys, so none may come twice.
    addresses: Vec<SocketAddr>,
    /// The payloads that wait to be encrypted, each with its place in `bytes`.
    queued: Vec<(Channel, SocketAddr, Range<usize>)>,
    bytes: Vec<u8>,
}

impl Batch {
    /// Encrypts what is queued, and gives the datagrams to `send`. It drops those of a client that
    /// has closed its channel.
    pub fn flush(&mut self, send: impl FnOnce(&[(SocketAddr, &[u8])])) {
        self.queued.retain_mut(|(channel, _, range)| {
            let (slot, id) = (channel.slot, channel.token_id.0);
            let sealed =
                (self.netcode).generate_payload_packet(slot, id, &self.bytes[range.clone()]);
            let Ok((_, _, datagram)) = sealed else {
                return false;
            };
            *range = self.bytes.len()..self.bytes.len() + datagram.len();
            self.bytes.extend_from_slice(datagram);
            true
        });
        let datagrams = self.queued.drain(..);
        send(&Vec::from_iter(
            datagrams.map(|(_, to, range)| (to, &self.bytes[range])),
        ));
        self.bytes.clear();
    }
}

/// Which batch serves an address, and for which token.
struct Route {
    batch: BatchId,
    tag: Tag,
    /// When the handshake is given up. `None` once the connection is open.
    deadline: Option<Duration>,
}

/// Identifies one open connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Channel {
    pub token_id: TokenId,
    batch: BatchId,
    slot: usize,
}

/// The result of processing one datagram.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Received<'a> {
    Opened(Channel, Identity),
    Payload(TokenId, &'a [u8]),
    Closed(TokenId),
    /// A step of the handshake, or a keep-alive.
    Control,
    /// A token that was turned down.
    Refused,
    /// Garbage, a forgery or a replay.
    Dropped,
}

pub(crate) struct NetcodeServer {
    key: Key,
    addresses: Vec<SocketAddr>,
    now: Duration,
    batches: FxHashMap<BatchId, Batch>,
    /// The batch that takes new tokens.
    newest: BatchId,
    routes: HashMap<SocketAddr, Route>,
    used: UsedTokens,
    /// The most routes. Tests lower it, because each handshake takes a while.
    pub capacity: usize,
}

impl NetcodeServer {
    /// `unix_time` is the system clock, here and below.
    pub fn new(unix_time: Duration, key: &Key, addresses: Vec<SocketAddr>) -> Self {
        Self {
            key: key.clone(),
            addresses,
            now: unix_time,
            batches: FxHashMap::default(),
            newest: 0,
            routes: HashMap::new(),
            used: UsedTokens::new(unix_time.as_secs()),
            capacity: CONNECTIONS_MAX,
        }
    }

    /// Lets tokens and handshakes expire. A clock that steps back is held until it catches up.
    pub fn set_time(&mut self, unix_time: Duration) {
        let (before, now) = (self.now, self.now.max(unix_time));
        self.now = now;
        for batch in self.batches.values_mut() {
            batch.netcode.update(now - before);
        }
        if now.as_secs() > before.as_secs() {
            self.used.remove_expired(now.as_secs());
            (self.routes).retain(|_, route| route.deadline.is_none_or(|it| it > now));
            self.drop_idle_batches();
        }
    }

    /// Processes a datagram, and calls `reply` with any answer for its sender.
    pub fn receive<'a>(
        &mut self,
        from: SocketAddr,
        datagram: &'a mut [u8],
        mut reply: impl FnMut(&[u8]),
    ) -> Received<'a> {
        match filter::classify(datagram) {
            None => Received::Dropped,
            Some(DatagramKind::Encrypted) => self.decrypt(from, datagram, reply),
            Some(DatagramKind::Request { expiry_second, tag }) => {
                match self.challenge(from, datagram, expiry_second, tag, &mut reply) {
                    Ok(()) => Received::Control,
                    Err(rejection) => {
                        reply(&rejection.write(&tag));
                        Received::Refused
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
    ) -> Result<(), Rejection> {
        let (id, is_repeat) = match self.routes.get(&from) {
            Some(route) if route.deadline.is_none() => return Ok(()),
            Some(route) if route.tag == tag => (route.batch, true),
            _ if self.used.contains(&tag) => return Err(Rejection::Used),
            None if self.routes.len() >= self.capacity => return Err(Rejection::Full),
            _ => (self.batch_for(from), false),
        };
        let batch = (self.batches.get_mut(&id)).expect("a batch outlives its routes");
        match batch.netcode.process_packet(0, from, request) {
            ServerResult::ConnectionAccepted {
                client_id, payload, ..
            } => {
                if !is_repeat {
                    batch.addresses.push(from);
                    let issued_second = TokenId(client_id).issued_second();
                    self.used.insert(tag, issued_second, expiry_second)?;
                    let route = Route {
                        batch: id,
                        tag,
                        deadline: Some(self.now + CONNECT_TIMEOUT),
                    };
                    self.routes.insert(from, route);
                }
                reply(payload);
                Ok(())
            }
            ServerResult::ConnectionDenied { .. } => Err(Rejection::Used),
            _ if expiry_second <= self.now.as_secs() => Err(Rejection::Expired),
            _ => Err(Rejection::Invalid),
        }
    }

    /// The newest batch if it can take a token from this address, or else a new one.
    fn batch_for(&mut self, from: SocketAddr) -> BatchId {
        let has_room =
            |it: &Batch| it.addresses.len() < TOKENS_PER_BATCH && !it.addresses.contains(&from);
        if !self.batches.get(&self.newest).is_some_and(has_room) {
            self.newest += 1;
            self.drop_idle_batches();
            let netcode = renetcode2::NetcodeServer::new(ServerConfig {
                current_time: self.now,
                // This would guess a token's date from its expiry. A token id states it.
                max_token_lifetime: 0,
                max_clients: TOKENS_PER_BATCH,
                protocol_id: PROTOCOL,
                sockets: vec![ServerSocketConfig::new(self.addresses.clone())],
                authentication: ServerAuthentication::Secure {
                    private_key: self.key.0,
                },
            });
            let batch = Batch {
                netcode,
                addresses: Vec::new(),
                queued: Vec::new(),
                bytes: Vec::new(),
            };
            self.batches.insert(self.newest, batch);
        }
        self.newest
    }

    fn drop_idle_batches(&mut self) {
        let busy: HashSet<BatchId> = self.routes.values().map(|route| route.batch).collect();
        (self.batches).retain(|id, _| *id == self.newest || busy.contains(id));
    }

    fn decrypt<'a>(
        &mut self,
        from: SocketAddr,
        datagram: &'a mut [u8],
        mut reply: impl FnMut(&[u8]),
    ) -> Received<'a> {
        let Some(route) = self.routes.get_mut(&from) else {
            return Received::Dropped;
        };
        let batch = route.batch;
        let Batch { netcode, .. } =
            (self.batches.get_mut(&batch)).expect("a batch outlives its routes");
        match netcode.process_packet(0, from, datagram) {
            ServerResult::Payload { client_id, payload } => {
                Received::Payload(TokenId(client_id), payload)
            }
            ServerResult::ClientConnected {
                client_id,
                user_data,
                payload,
                ..
            } => {
                let token_id = TokenId(client_id);
                let Some(identity) = token::unpack(token_id, &user_data, from) else {
                    netcode.disconnect(client_id);
                    self.routes.remove(&from);
                    return Received::Refused;
                };
                reply(payload);
                route.deadline = None;
                let mut clients = netcode.clients_id_iter_with_slots();
                let (slot, _) =
                    (clients.find(|&(_, id)| id == client_id)).expect("it has just connected");
                let channel = Channel {
                    token_id,
                    batch,
                    slot,
                };
                Received::Opened(channel, identity)
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                self.routes.remove(&from);
                Received::Closed(TokenId(client_id))
            }
            ServerResult::None => Received::Control,
            _ => Received::Dropped,
        }
    }

    /// Keeps a payload until its batch is flushed.
    pub fn queue(&mut self, channel: Channel, to: SocketAddr, payload: &[u8]) {
        if let Some(Batch { queued, bytes, .. }) = self.batches.get_mut(&channel.batch) {
            queued.push((channel, to, bytes.len()..bytes.len() + payload.len()));
            bytes.extend_from_slice(payload);
        }
    }

    /// The batches that have something queued. Each can be flushed on a thread of its own.
    pub fn queued_batches(&mut self) -> impl Iterator<Item = &mut Batch> {
        self.batches.values_mut().filter(|it| !it.queued.is_empty())
    }

    /// A keep-alive, if nothing has been sent lately. The client's handshake ends on the first one
    /// that it gets.
    pub fn keep_alive(&mut self, channel: Channel) -> Option<&[u8]> {
        let netcode = &mut self.batches.get_mut(&channel.batch)?.netcode;
        match netcode.generate_client_ping(channel.slot, channel.token_id.0) {
            ServerResult::PacketToSend { payload, .. } => Some(payload),
            _ => None,
        }
    }

    /// Closes a channel, and returns the datagram that says so.
    pub fn close(&mut self, channel: Channel) -> Option<&[u8]> {
        let netcode = &mut self.batches.get_mut(&channel.batch)?.netcode;
        match netcode.disconnect(channel.token_id.0) {
            ServerResult::ClientDisconnected { addr, payload, .. } => {
                self.routes.remove(&addr);
                payload.map(|datagram| &*datagram)
            }
            _ => None,
        }
    }
}
