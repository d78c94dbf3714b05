//! Carries a [`Server`] over a socket.

use std::io;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::time::Duration;

use foreshock::{DisconnectReason, Executor, PeerId, Server};
use rustc_hash::FxHashMap;

use crate::netcode_server::{Channel, NetcodeServer, Received};
use crate::socket::{Sender, Socket};
use crate::token::{TokenId, unix_time};
use crate::{Identity, Key};

/// How long a connection outlasts its peer, so that the reason for the end gets through.
const LINGER: Duration = Duration::from_secs(1);

/// Enough for what a thousand players send in the moment between two reads.
const DATAGRAMS_PER_READ: usize = 32;

/// Counts since the socket was bound. Bytes are those of UDP payloads, encryption included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Datagrams read, whatever became of them.
    pub received: u64,
    /// Their size.
    pub received_bytes: u64,
    /// Datagrams that were garbage, forged or replayed.
    pub dropped: u64,
    /// Connection requests that were turned down.
    pub refused: u64,
    /// Datagrams sent.
    pub sent: u64,
    /// Their size.
    pub sent_bytes: u64,
    /// Datagrams that the system would not send, as when its buffer is full.
    pub unsent: u64,
}

impl Traffic {
    fn send(&mut self, socket: Sender<'_>, to: SocketAddr, datagram: Option<&[u8]>) {
        if let Some(datagram) = datagram {
            self.count(datagram, socket.send(to, datagram));
        }
    }

    fn count(&mut self, datagram: &[u8], is_sent: bool) {
        if is_sent {
            self.sent += 1;
            self.sent_bytes += datagram.len() as u64;
        } else {
            self.unsent += 1;
        }
    }
}

struct Connection {
    channel: Channel,
    identity: Identity,
    /// When the server was first seen to have dropped the peer.
    ended_at: Option<Duration>,
    /// Whether the server has had a datagram for it in the present call of `send`.
    is_served: bool,
}

/// A socket that turns holders of tokens into a [`Server`]'s peers.
///
/// Each tick, call [`receive`](Self::receive), handle the server's events, tick it, and call
/// [`send`](Self::send). Receiving between ticks as well measures round trips more exactly.
/// `now` is the time that the server is given.
///
/// The server may have other peers too, but `send` takes all of its datagrams and discards theirs.
pub struct ServerTransport {
    socket: Socket,
    address: SocketAddr,
    netcode: NetcodeServer,
    // No stranger chooses the keys of these two.
    peers: FxHashMap<TokenId, PeerId>,
    connections: FxHashMap<PeerId, Connection>,
    traffic: Traffic,
}

impl ServerTransport {
    /// Listens on `address`, and admits tokens that were issued for it with `key` from now on.
    /// Port 0 picks a free one.
    pub fn bind(address: SocketAddr, key: &Key) -> io::Result<Self> {
        Self::bind_public(address, &[], key)
    }

    /// Like [`bind`](Self::bind), for a server that players reach at other addresses than its own,
    /// as behind a port mapping. A wildcard such as `0.0.0.0` needs at least one.
    pub fn bind_public(address: SocketAddr, public: &[SocketAddr], key: &Key) -> io::Result<Self> {
        if address.ip().is_unspecified() && public.is_empty() {
            let message = "a wildcard address needs a public one for tokens to name";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let socket = Socket::bind(address, DATAGRAMS_PER_READ)?;
        let address = socket.local_addr()?;
        Ok(Self {
            socket,
            address,
            netcode: NetcodeServer::new(unix_time(), key, [public, &[address]].concat()),
            peers: FxHashMap::default(),
            connections: FxHashMap::default(),
            traffic: Traffic::default(),
        })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// What a peer's token said. It is there from before `Joined` until a second after `Left`.
    pub fn identity(&self, peer: PeerId) -> Option<&Identity> {
        Some(&self.connections.get(&peer)?.identity)
    }

    /// How many connections there are, with those still joining or being told why they ended.
    pub fn connection_count(&self) -> usize {
        self.connections.len()
    }

    /// The counts so far.
    pub fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// Answers handshakes, and gives the server what its peers have sent.
    pub fn receive(&mut self, now: Duration, server: &mut Server) {
        let Self {
            socket,
            netcode,
            peers,
            connections,
            traffic,
            ..
        } = self;
        netcode.set_time(unix_time());
        socket.receive(|socket, from, datagram| {
            traffic.received += 1;
            traffic.received_bytes += datagram.len() as u64;
            match netcode.receive(from, datagram, |reply| {
                traffic.send(socket, from, Some(reply))
            }) {
                Received::Opened(channel, identity) => {
                    let peer = server.connect(now);
                    peers.insert(channel.token_id, peer);
                    connections.insert(
                        peer,
                        Connection {
                            channel,
                            identity,
                            ended_at: None,
                            is_served: false,
                        },
                    );
                }
                Received::Payload(token_id, payload) => {
                    server.handle_packet(now, peers[&token_id], payload);
                }
                Received::Closed(token_id) => {
                    server.disconnect(peers[&token_id], DisconnectReason::Left)
                }
                Received::Control => {}
                Received::Refused => traffic.refused += 1,
                Received::Dropped => traffic.dropped += 1,
            }
        });
    }

    /// Sends the server's datagrams, and closes the connections of peers that it has dropped.
    /// Encrypting and sending use the threads of the server's [`Executor`].
    pub fn send(&mut self, now: Duration, server: &mut Server) {
        let Self {
            socket,
            netcode,
            peers,
            connections,
            traffic,
            ..
        } = self;
        let socket = socket.sender();
        while let Some((peer, payload)) = server.poll_transmit() {
            if let Some(connection) = connections.get_mut(&peer) {
                netcode.queue(connection.channel, connection.identity.address, payload);
                connection.is_served = true;
            }
        }
        flush(netcode, socket, traffic, &**server.executor());
        connections.retain(|&peer, connection| {
            if std::mem::take(&mut connection.is_served) {
                return true;
            }
            let (channel, address) = (connection.channel, connection.identity.address);
            let is_over = server.peer_stats(peer).is_none()
                && now >= *connection.ended_at.get_or_insert(now) + LINGER;
            if is_over {
                peers.remove(&channel.token_id);
                traffic.send(socket, address, netcode.close(channel));
            } else {
                traffic.send(socket, address, netcode.keep_alive(channel));
            }
            !is_over
        });
    }
}

/// Encrypts and sends all that is queued. Each thread takes one batch after another.
fn flush(
    netcode: &mut NetcodeServer,
    socket: Sender<'_>,
    traffic: &mut Traffic,
    executor: &dyn Executor,
) {
    let shared = Mutex::new((netcode.queued_batches(), traffic));
    let lock = || {
        shared
            .lock()
            .expect("no thread panics while it holds the lock")
    };
    executor.run(&|_| {
        let (mut own, next) = (Traffic::default(), || lock().0.next());
        while let Some(batch) = next() {
            batch.flush(|all| socket.send_all(all, |it, is_sent| own.count(it, is_sent)));
        }
        let total = &mut *lock().1;
        total.sent += own.sent;
        total.sent_bytes += own.sent_bytes;
        total.unsent += own.unsent;
    });
}
