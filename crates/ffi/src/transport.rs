//! Encrypted UDP for a server or a client.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::time::Duration;
use std::{array, io};

use foreshock::{PeerId, Server};
use foreshock_udp::{ClientTransport, ConnectionError, ServerTransport, Token};

use crate::arguments::{optional_text, seconds, text, texts};
use crate::context::{FsContext, Object, answer, guard};
use crate::handles::{HeldClient, HeldServer};
use crate::server::{FS_REASON_NONE, FsPeerId, FsReason, reason_out};
use crate::status::{Error, FS_IO, FS_NOT_FOUND, FsStatus};
use crate::token::{FS_USER_DATA_BYTES_MAX, address_in};
use crate::values::FsHandle;

/// Room for any address and port as text, with its zero byte.
pub const FS_ADDRESS_BYTES_MAX: usize = 64;

/// Why a connection is over, or never began.
pub type FsConnectionError = u32;
/// It is opening, or open.
pub const FS_CONNECTION_ERROR_NONE: FsConnectionError = 0;
/// Nothing answered within eight seconds.
pub const FS_CONNECTION_ERROR_UNREACHABLE: FsConnectionError = 1;
/// The token was made with another key, or for another server.
pub const FS_CONNECTION_ERROR_TOKEN_INVALID: FsConnectionError = 2;
pub const FS_CONNECTION_ERROR_TOKEN_EXPIRED: FsConnectionError = 3;
pub const FS_CONNECTION_ERROR_TOKEN_USED: FsConnectionError = 4;
/// The token is older than the server, which cannot know whether it has been used.
pub const FS_CONNECTION_ERROR_TOKEN_PREDATES_SERVER: FsConnectionError = 5;
/// The server closed the connection, and its reason was lost on the way.
pub const FS_CONNECTION_ERROR_CLOSED: FsConnectionError = 6;
/// The server or the client ended it, for `reason`.
pub const FS_CONNECTION_ERROR_DISCONNECTED: FsConnectionError = 7;

/// How a client's connection stands.
#[repr(C)]
pub struct FsConnection {
    pub error: FsConnectionError,
    pub reason: FsReason,
    /// The error in words for a player, or empty.
    pub text: *const c_char,
    pub reserved: [u64; 4],
}

/// A server's socket, with its counts since it was bound. Bytes are those of UDP payloads.
#[repr(C)]
pub struct FsTraffic {
    /// The address that it listens on.
    pub address: *const c_char,
    /// With those still joining or being told why they ended.
    pub connection_count: u64,
    pub received: u64,
    pub received_bytes: u64,
    /// Datagrams that were garbage, forged or replayed.
    pub dropped: u64,
    /// Connection requests that were turned down.
    pub refused: u64,
    pub sent: u64,
    pub sent_bytes: u64,
    /// Datagrams that the system would not send.
    pub unsent: u64,
    pub reserved: [u64; 4],
}

/// Who is behind a connection, by its token.
#[repr(C)]
pub struct FsIdentity {
    pub player: u64,
    pub user_data: [u8; FS_USER_DATA_BYTES_MAX],
    pub user_data_length: usize,
    /// Where its datagrams come from.
    pub address: [c_char; FS_ADDRESS_BYTES_MAX],
    pub reserved: [u64; 4],
}

struct HeldClientTransport {
    transport: ClientTransport,
    client: FsHandle,
}

impl Object for HeldClientTransport {
    const NAME: &str = "a client's transport";
}

struct HeldServerTransport {
    transport: ServerTransport,
    server: FsHandle,
}

impl Object for HeldServerTransport {
    const NAME: &str = "a server's transport";
}

impl FsConnection {
    fn new(context: &FsContext, error: Option<ConnectionError>) -> Self {
        Self {
            error: error.map_or(FS_CONNECTION_ERROR_NONE, |error| match error {
                ConnectionError::Unreachable => FS_CONNECTION_ERROR_UNREACHABLE,
                ConnectionError::TokenInvalid => FS_CONNECTION_ERROR_TOKEN_INVALID,
                ConnectionError::TokenExpired => FS_CONNECTION_ERROR_TOKEN_EXPIRED,
                ConnectionError::TokenUsed => FS_CONNECTION_ERROR_TOKEN_USED,
                ConnectionError::TokenPredatesServer => FS_CONNECTION_ERROR_TOKEN_PREDATES_SERVER,
                ConnectionError::Disconnected(_) => FS_CONNECTION_ERROR_DISCONNECTED,
                _ => FS_CONNECTION_ERROR_CLOSED,
            }),
            reason: match error {
                Some(ConnectionError::Disconnected(reason)) => reason_out(reason),
                _ => FS_REASON_NONE,
            },
            text: context.intern(&error.map(|it| it.to_string()).unwrap_or_default()),
            reserved: [0; _],
        }
    }
}

fn socket_error(verb: &str, address: SocketAddr, error: &io::Error) -> Error {
    let message = format_args!("cannot {verb} {address}: {error}");
    match error.kind() {
        io::ErrorKind::InvalidInput => Error::invalid(message),
        _ => Error::new(FS_IO, message),
    }
}

/// Opens a socket that joins a client to the server named in a token. With an `address` it sends
/// there instead, as on an IPv6-only network. Destroying it tells the server that the player has left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_client_transport_create(
    context: Option<&FsContext>,
    client: FsHandle,
    token: *const c_char,
    address: *const c_char,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for text.
        let (token, address) =
            unsafe { (text(token, "token")?, optional_text(address, "address")?) };
        context.with(client, |_: &mut HeldClient| Ok(()))?;
        let token: Token = token.parse()?;
        let address = address.map_or(Ok(token.server()), |it| address_in(it, "address"))?;
        let transport = ClientTransport::connect_via(token, address)
            .map_err(|error| socket_error("connect to", address, &error))?;
        Ok(context.insert(HeldClientTransport { transport, client }))
    })
}

/// Gives the client what has arrived. Call it each frame, before the client's ticks. Once the
/// connection is over, every call says why.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_transport_receive(
    context: Option<&FsContext>,
    transport: FsHandle,
    now: f64,
    out: Option<&mut MaybeUninit<FsConnection>>,
) -> FsStatus {
    answer(context, out, |context| {
        let now = seconds(now, "now")?;
        context.with(transport, |held: &mut HeldClientTransport| {
            context.with(held.client, |HeldClient { client, .. }| {
                let outcome = held.transport.receive(now, client);
                Ok(FsConnection::new(context, outcome.err()))
            })
        })
    })
}

/// Sends the client's datagrams. Call it each frame, after the client's ticks.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_transport_send(
    context: Option<&FsContext>,
    transport: FsHandle,
) -> FsStatus {
    guard(context, |context| {
        context.with(transport, |held: &mut HeldClientTransport| {
            context.with(held.client, |HeldClient { client, .. }| {
                held.transport.send(client);
                Ok(())
            })
        })
    })
}

/// Listens on `address`, and makes peers of those who bring a token issued with `key` from now on.
/// Port 0 picks a free one. Tokens may name `address` or any of `public_addresses`, of which a
/// wildcard such as "0.0.0.0:7777" needs at least one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_transport_create(
    context: Option<&FsContext>,
    server: FsHandle,
    address: *const c_char,
    key: *const c_char,
    public_addresses: *const *const c_char,
    public_address_count: usize,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rules for text and pointers.
        let (address, key, public) = unsafe {
            let public = texts(public_addresses, public_address_count, "public_addresses")?;
            (text(address, "address")?, text(key, "key")?, public)
        };
        context.with(server, |_: &mut HeldServer| Ok(()))?;
        let address = address_in(address, "address")?;
        let public = public.iter().map(|it| address_in(it, "public_addresses"));
        let public: Vec<_> = public.collect::<Result<_, _>>()?;
        let transport = ServerTransport::bind_public(address, &public, &key.parse()?)
            .map_err(|error| socket_error("listen on", address, &error))?;
        Ok(context.insert(HeldServerTransport { transport, server }))
    })
}

fn carry(
    context: Option<&FsContext>,
    transport: FsHandle,
    now: f64,
    body: fn(&mut ServerTransport, Duration, &mut Server),
) -> FsStatus {
    guard(context, |context| {
        let now = seconds(now, "now")?;
        context.with(transport, |held: &mut HeldServerTransport| {
            context.with(held.server, |HeldServer { server, .. }| {
                body(&mut held.transport, now, server);
                Ok(())
            })
        })
    })
}

/// Answers handshakes, and gives the server what its peers have sent. Call it before each tick, and
/// between ticks to measure round trips more exactly.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_transport_receive(
    context: Option<&FsContext>,
    transport: FsHandle,
    now: f64,
) -> FsStatus {
    carry(context, transport, now, ServerTransport::receive)
}

/// Sends the server's datagrams, and discards those for peers of any other transport. Call it after
/// each tick.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_transport_send(
    context: Option<&FsContext>,
    transport: FsHandle,
    now: f64,
) -> FsStatus {
    carry(context, transport, now, ServerTransport::send)
}

/// The socket's address and counts.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_transport_traffic(
    context: Option<&FsContext>,
    transport: FsHandle,
    out: Option<&mut MaybeUninit<FsTraffic>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(transport, |HeldServerTransport { transport, .. }| {
            let traffic = transport.traffic();
            Ok(FsTraffic {
                address: context.intern(&transport.local_addr().to_string()),
                connection_count: transport.connection_count() as u64,
                received: traffic.received,
                received_bytes: traffic.received_bytes,
                dropped: traffic.dropped,
                refused: traffic.refused,
                sent: traffic.sent,
                sent_bytes: traffic.sent_bytes,
                unsent: traffic.unsent,
                reserved: [0; _],
            })
        })
    })
}

/// What a peer's token said. It is there from before `FS_EVENT_JOINED` until a second after
/// `FS_EVENT_LEFT`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_transport_identity(
    context: Option<&FsContext>,
    transport: FsHandle,
    peer: FsPeerId,
    out: Option<&mut MaybeUninit<FsIdentity>>,
) -> FsStatus {
    fn padded<const N: usize>(bytes: &[u8]) -> [u8; N] {
        array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
    }
    answer(context, out, |context| {
        context.with(transport, |HeldServerTransport { transport, .. }| {
            let identity = transport.identity(PeerId::from_bits(peer));
            let identity = identity.ok_or_else(|| Error::new(FS_NOT_FOUND, "no such peer"))?;
            Ok(FsIdentity {
                player: identity.player,
                user_data: padded(&identity.user_data),
                user_data_length: identity.user_data.len(),
                address: padded(identity.address.to_string().as_bytes()).map(|it| it as c_char),
                reserved: [0; _],
            })
        })
    })
}
