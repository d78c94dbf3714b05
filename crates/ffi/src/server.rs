//! The authority of a networked match.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

use foreshock::limits::{DATAGRAM_BYTES_MAX, THREADS_MAX};
use foreshock::{DisconnectReason, Fog, Malformed, PeerId, PossessError, Server, ServerSettings};
use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::arguments::{Buffer, array, check_reserved, required, seconds};
use crate::context::{FsContext, answer, guard};
use crate::handles::{HeldServer, HeldWorld};
use crate::hooks::{Callbacks, FsHooks};
use crate::settings::{FsSettings, new_world};
use crate::status::{Error, FS_IO, FS_NOT_FOUND, FS_REFUSED, FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, unit_in, unit_out};

/// The longest datagram.
pub const FS_DATAGRAM_BYTES_MAX: usize = 1100;
const _: () = assert!(DATAGRAM_BYTES_MAX <= FS_DATAGRAM_BYTES_MAX);

/// One connection to a server. No id is used twice.
pub type FsPeerId = u64;

/// Why a connection ended.
pub type FsReason = u32;
/// It has not ended.
pub const FS_REASON_NONE: FsReason = 0;
pub const FS_REASON_LEFT: FsReason = 1;
pub const FS_REASON_TIMED_OUT: FsReason = 2;
pub const FS_REASON_PROTOCOL_MISMATCH: FsReason = 3;
/// The client brought rules that are not the server's.
pub const FS_REASON_CONTENT_MISMATCH: FsReason = 4;
pub const FS_REASON_MALFORMED: FsReason = 5;
pub const FS_REASON_FLOODING: FsReason = 6;
/// The client fell too far behind on what it must be told.
pub const FS_REASON_BACKLOG: FsReason = 7;
pub const FS_REASON_FULL: FsReason = 8;
pub const FS_REASON_KICKED: FsReason = 9;
pub const FS_REASON_SHUTDOWN: FsReason = 10;
/// The client brought a level that is not the server's.
pub const FS_REASON_LEVEL_MISMATCH: FsReason = 11;

const REASONS: [(FsReason, DisconnectReason); 11] = [
    (FS_REASON_LEFT, DisconnectReason::Left),
    (FS_REASON_TIMED_OUT, DisconnectReason::TimedOut),
    (
        FS_REASON_PROTOCOL_MISMATCH,
        DisconnectReason::ProtocolMismatch,
    ),
    (
        FS_REASON_CONTENT_MISMATCH,
        DisconnectReason::ContentMismatch,
    ),
    (FS_REASON_MALFORMED, DisconnectReason::Malformed),
    (FS_REASON_FLOODING, DisconnectReason::Flooding),
    (FS_REASON_BACKLOG, DisconnectReason::Backlog),
    (FS_REASON_FULL, DisconnectReason::Full),
    (FS_REASON_KICKED, DisconnectReason::Kicked),
    (FS_REASON_SHUTDOWN, DisconnectReason::Shutdown),
    (FS_REASON_LEVEL_MISMATCH, DisconnectReason::LevelMismatch),
];

/// Which units that are no allies a peer is told of, among those in range.
pub type FsFog = u32;
/// All.
pub const FS_FOG_OFF: FsFog = 0;
/// Those that its own unit has a line of sight to, or soon could have.
pub const FS_FOG_PLAYER: FsFog = 1;
/// Those that any unit of its team has a line of sight to, or soon could have.
pub const FS_FOG_TEAM: FsFog = 2;

/// How a server uses the network. Start from `fs_server_settings_default`.
#[repr(C)]
pub struct FsServerSettings {
    /// What one peer is sent at most.
    pub bytes_per_second: u32,
    /// With fog, how long before a walking enemy could come into sight it is told of.
    pub look_ahead: f64,
    pub fog: FsFog,
    /// How many threads write snapshots and encrypt, up to 256. With 0 or 1 it starts none. The world is
    /// stepped, and hooks are called, on the calling thread in any case.
    pub threads: u32,
    pub reserved: [u64; 6],
}

/// One connection's figures.
#[repr(C)]
pub struct FsPeerInfo {
    /// The unit that it possesses.
    pub unit: FsUnitId,
    pub round_trip: f64,
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// Hits and cues that it has not acknowledged.
    pub backlog: u64,
    /// Its byte budget now: the settings' ceiling, or less if its link has proved slower.
    pub bytes_per_second: u32,
    /// Bytes of messages that wait to be sent to it.
    pub message_backlog: u64,
    pub reserved: [u64; 2],
}

impl From<PossessError> for Error {
    fn from(error: PossessError) -> Self {
        match error {
            PossessError::UnknownPeer | PossessError::UnknownUnit => Self::new(FS_NOT_FOUND, error),
            _ => Self::new(FS_REFUSED, error),
        }
    }
}

pub(crate) fn reason_out(reason: DisconnectReason) -> FsReason {
    let known = REASONS.iter().find(|pair| pair.1 == reason);
    known.map_or(FS_REASON_KICKED, |pair| pair.0)
}

pub(crate) fn malformed_out(context: &FsContext, malformed: Option<Malformed>) -> *const c_char {
    context.intern(&malformed.map(|it| it.to_string()).unwrap_or_default())
}

pub(crate) fn change(
    context: Option<&FsContext>,
    server: FsHandle,
    body: impl FnOnce(&mut Server) -> Result,
) -> FsStatus {
    guard(context, |context| {
        context.with(server, |held: &mut HeldServer| body(&mut held.server))
    })
}

fn start_threads(count: usize) -> Result<ThreadPool> {
    if count > THREADS_MAX {
        let message = format_args!("`threads` must be at most {THREADS_MAX}, not {count}");
        return Err(Error::invalid(message));
    }
    let pool = ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|error| Error::new(FS_IO, format_args!("cannot start threads: {error}")))
}

/// The default settings of a server.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_settings_default() -> FsServerSettings {
    let settings = ServerSettings::default();
    FsServerSettings {
        bytes_per_second: settings.bytes_per_second,
        look_ahead: settings.look_ahead.as_secs_f64(),
        fog: FS_FOG_OFF,
        threads: 0,
        reserved: [0; _],
    }
}

/// Makes a server with an empty world, which the `fs_world` functions fill. At the tick rate, call
/// `fs_server_tick`, then poll its datagrams and its events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_create(
    context: Option<&FsContext>,
    rules: FsHandle,
    settings: Option<&FsSettings>,
    server_settings: Option<&FsServerSettings>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let given = required(server_settings, "server_settings")?;
        check_reserved(&given.reserved, "FsServerSettings")?;
        let mut server_settings = ServerSettings::default();
        server_settings.bytes_per_second = given.bytes_per_second;
        server_settings.look_ahead = seconds(given.look_ahead, "look_ahead")?;
        server_settings.fog = match given.fog {
            FS_FOG_OFF => Fog::Off,
            FS_FOG_PLAYER => Fog::Player,
            FS_FOG_TEAM => Fog::Team,
            other => return Err(Error::unknown_constant("FsFog", other)),
        };
        // SAFETY: the header's rule for pointers.
        let world = unsafe { new_world(context, rules, settings) }?;
        let mut server = Server::new(world, server_settings);
        if given.threads > 1 {
            server.set_executor(Arc::new(start_threads(given.threads as usize)?));
        }
        Ok(context.insert(HeldServer { server, polled: 0 }))
    })
}

/// Goes on in a new, empty world. Peers stay connected, and wait to be given a unit again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_change_scene(
    context: Option<&FsContext>,
    server: FsHandle,
    rules: FsHandle,
    settings: Option<&FsSettings>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let world = unsafe { new_world(context, rules, settings) }?;
        context.with(server, |held: &mut HeldServer| {
            held.server.change_scene(world);
            Ok(())
        })
    })
}

/// Like `fs_server_change_scene`, but goes on in a copy of a world, such as one that was loaded.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_change_scene_to(
    context: Option<&FsContext>,
    server: FsHandle,
    world: FsHandle,
) -> FsStatus {
    guard(context, |context| {
        let world = context.with(world, |held: &mut HeldWorld| Ok(held.world.clone()))?;
        context.with(server, |held: &mut HeldServer| {
            held.server.change_scene(world);
            held.polled = usize::MAX;
            Ok(())
        })
    })
}

/// Opens a connection, for each new one of the transport.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_connect(
    context: Option<&FsContext>,
    server: FsHandle,
    now: f64,
    out: Option<&mut MaybeUninit<FsPeerId>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(server, |held: &mut HeldServer| {
            Ok(held.server.connect(seconds(now, "now")?).to_bits())
        })
    })
}

/// Gives a peer a unit to play, in place of any that it had.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_possess(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: FsPeerId,
    unit: FsUnitId,
) -> FsStatus {
    change(context, server, |server| {
        Ok(server.possess(PeerId::from_bits(peer), unit_in(unit)?)?)
    })
}

/// Ends a connection, unless it has ended, and tells the peer why.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_disconnect(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: FsPeerId,
    reason: FsReason,
) -> FsStatus {
    change(context, server, |server| {
        let known = REASONS.iter().find(|pair| pair.0 == reason);
        let (_, reason) = known.ok_or_else(|| Error::unknown_constant("FsReason", reason))?;
        server.disconnect(PeerId::from_bits(peer), *reason);
        Ok(())
    })
}

/// Lists every open connection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_peers(
    context: Option<&FsContext>,
    server: FsHandle,
    items: *mut FsPeerId,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with(server, |held: &mut HeldServer| {
            buffer.list(held.server.peers().map(PeerId::to_bits))
        })
    })
}

/// One connection's figures.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_peer_info(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: FsPeerId,
    out: Option<&mut MaybeUninit<FsPeerInfo>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(server, |held: &mut HeldServer| {
            let stats = held.server.peer_stats(PeerId::from_bits(peer));
            let stats = stats.ok_or(PossessError::UnknownPeer)?;
            Ok(FsPeerInfo {
                unit: unit_out(stats.unit),
                round_trip: stats.round_trip.as_secs_f64(),
                bytes_sent: stats.bytes_sent,
                bytes_received: stats.bytes_received,
                backlog: stats.backlog as u64,
                message_backlog: stats.message_backlog as u64,
                bytes_per_second: stats.bytes_per_second,
                reserved: [0; _],
            })
        })
    })
}

/// Takes one datagram, best as it arrives. What a peer sends never makes this fail.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_handle_packet(
    context: Option<&FsContext>,
    server: FsHandle,
    now: f64,
    peer: FsPeerId,
    bytes: *const u8,
    length: usize,
) -> FsStatus {
    change(context, server, |server| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        server.handle_packet(seconds(now, "now")?, PeerId::from_bits(peer), bytes);
        Ok(())
    })
}

/// Runs one tick and writes every peer's datagrams. `hooks` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_tick(
    context: Option<&FsContext>,
    server: FsHandle,
    now: f64,
    hooks: *const FsHooks,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let mut hooks = unsafe { Callbacks::new(context, hooks) }?;
        context.with(server, |held: &mut HeldServer| {
            held.server.tick(seconds(now, "now")?, &mut hooks);
            held.polled = 0;
            Ok(())
        })
    })
}

/// Takes the next datagram to send; `count` is 0 when there is none. `capacity` must be at least
/// `FS_DATAGRAM_BYTES_MAX`. Those not taken by the next tick are dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_server_poll_transmit(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: Option<&mut MaybeUninit<FsPeerId>>,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    change(context, server, |server| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        let peer = required(peer, "peer")?;
        buffer.require(FS_DATAGRAM_BYTES_MAX)?;
        let (to, bytes) = server.poll_transmit().unzip();
        peer.write(to.map_or(0, PeerId::to_bits));
        buffer.list(bytes.unwrap_or_default().iter().copied())
    })
}
