//! One player's end of a networked match.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::time::Duration;

use foreshock::{Client, ClientSettings, Status};

use crate::arguments::{Buffer, array, check_reserved, required, seconds};
use crate::context::{FsContext, answer, guard};
use crate::handles::HeldClient;
use crate::hooks::{Callbacks, FsHooks};
use crate::input::{FsInput, input_in};
use crate::server::{FS_DATAGRAM_BYTES_MAX, FS_REASON_NONE, FsReason, malformed_out, reason_out};
use crate::status::{FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, seconds_out, unit_out};

/// Where a client stands with its server.
pub type FsPhase = u32;
/// Shaking hands, downloading, or waiting for a unit: also after a change of rules or scene.
pub const FS_PHASE_JOINING: FsPhase = 0;
/// It has a view and ticks, and a unit or a camera.
pub const FS_PHASE_PLAYING: FsPhase = 1;
/// For good. To come back, make a new client and a new connection.
pub const FS_PHASE_DISCONNECTED: FsPhase = 2;

/// How a client behaves. Start from `fs_client_settings_default`.
#[repr(C)]
pub struct FsClientSettings {
    /// How early inputs are to reach the server, if `has_margin`. Otherwise it adapts to the link.
    pub margin: f64,
    pub has_margin: bool,
    /// Without it the player's unit moves, and its hits show, only when the server says so.
    pub predict: bool,
    /// The game's own copy of the level: the client then joins only a server that has the same. With 0
    /// it downloads the server's.
    pub level: FsHandle,
    /// How many seconds to keep for `fs_client_take_kill_cam`, up to 10.
    pub kill_cam: f64,
    pub reserved: [u64; 6],
}

/// A client's state. Its unit and its figures of the link are 0 unless it is playing.
#[repr(C)]
pub struct FsClientInfo {
    pub phase: FsPhase,
    pub reason: FsReason,
    pub unit: FsUnitId,
    /// Predicted numbers that are not settled yet.
    pub pending_count: u64,
    /// When it next has a tick or a datagram, for a caller that sleeps. Infinite once disconnected.
    pub next_tick_at: f64,
    pub round_trip: f64,
    /// How early its inputs reach the server.
    pub margin: f64,
    /// How far behind its own unit it shows the others.
    pub view_lag: f64,
    /// When a readable datagram last came from the server, or else when it was first polled.
    pub last_heard: f64,
    /// What was wrong with the last data from the server that could not be used, or empty.
    pub last_malformed: *const c_char,
    pub reserved: [u64; 2],
}

fn change(
    context: Option<&FsContext>,
    client: FsHandle,
    body: impl FnOnce(&mut HeldClient) -> Result,
) -> FsStatus {
    guard(context, |context| context.with(client, body))
}

/// The default settings of a client.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_settings_default() -> FsClientSettings {
    let settings = ClientSettings::default();
    FsClientSettings {
        margin: settings.margin.unwrap_or_default().as_secs_f64(),
        has_margin: settings.margin.is_some(),
        predict: settings.predict,
        level: 0,
        kill_cam: settings.kill_cam.as_secs_f64(),
        reserved: [0; _],
    }
}

/// Makes a client, which joins only a server with the same `rules`, or with 0 downloads them. Each
/// frame, run the ticks that `fs_client_poll_tick` gives, then poll its datagrams and its events.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_create(
    context: Option<&FsContext>,
    rules: FsHandle,
    settings: Option<&FsClientSettings>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let given = required(settings, "settings")?;
        check_reserved(&given.reserved, "FsClientSettings")?;
        let margin = given.has_margin.then(|| seconds(given.margin, "margin"));
        let mut settings = ClientSettings::default();
        (settings.predict, settings.margin) = (given.predict, margin.transpose()?);
        settings.kill_cam = seconds(given.kill_cam, "kill_cam")?;
        let rules = (rules != 0).then(|| context.shared_rules(rules));
        let mut client = Client::new(rules.transpose()?, settings);
        if let Some(level) = context.optional_level(given.level)? {
            client = client.with_level(level);
        }
        Ok(context.insert(HeldClient {
            client,
            drawn_at: None,
        }))
    })
}

/// Where a client stands, and its reading of the link.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_info(
    context: Option<&FsContext>,
    client: FsHandle,
    out: Option<&mut MaybeUninit<FsClientInfo>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(client, |HeldClient { client, .. }| {
            let (phase, reason) = match client.status() {
                Status::Playing => (FS_PHASE_PLAYING, FS_REASON_NONE),
                Status::Disconnected(reason) => (FS_PHASE_DISCONNECTED, reason_out(reason)),
                _ => (FS_PHASE_JOINING, FS_REASON_NONE),
            };
            let next_tick_at = Some(client.next_tick_at()).filter(|at| *at < Duration::MAX);
            let stats = client.stats().unwrap_or_default();
            Ok(FsClientInfo {
                phase,
                reason,
                unit: unit_out(client.unit()),
                pending_count: client.pending_count() as u64,
                next_tick_at: seconds_out(next_tick_at),
                round_trip: stats.round_trip.as_secs_f64(),
                margin: stats.margin.as_secs_f64(),
                view_lag: stats.view_lag.as_secs_f64(),
                last_heard: client.last_heard().unwrap_or_default().as_secs_f64(),
                last_malformed: malformed_out(context, client.last_malformed()),
                reserved: [0; _],
            })
        })
    })
}

/// Takes one datagram, best as it arrives. One that cannot be read is dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_client_handle_packet(
    context: Option<&FsContext>,
    client: FsHandle,
    now: f64,
    bytes: *const u8,
    length: usize,
) -> FsStatus {
    change(context, client, |held| {
        // SAFETY: the header's rule for pointers.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        held.client.handle_packet(seconds(now, "now")?, bytes);
        Ok(())
    })
}

/// The tick that needs an input now, or 0. A shot aimed at a unit in the client's view, as it is
/// after this call, is tested against just that pose. Call it in every phase: it also drives the
/// handshake and the timeout.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_poll_tick(
    context: Option<&FsContext>,
    client: FsHandle,
    now: f64,
    out: Option<&mut MaybeUninit<u64>>,
) -> FsStatus {
    answer(context, out, |context| {
        let now = seconds(now, "now")?;
        context.with(client, |held: &mut HeldClient| {
            held.drawn_at = None;
            Ok(held.client.poll_tick(now).unwrap_or(0))
        })
    })
}

/// Runs the tick that is due, after rolling back to any news from the server. `hooks` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_client_tick(
    context: Option<&FsContext>,
    client: FsHandle,
    input: Option<&FsInput>,
    hooks: *const FsHooks,
) -> FsStatus {
    guard(context, |context| {
        let input = input_in(input)?;
        // SAFETY: the header's rule for pointers.
        let mut hooks = unsafe { Callbacks::new(context, hooks) }?;
        context.with(client, |held: &mut HeldClient| {
            held.client.tick(input, &mut hooks);
            Ok(())
        })
    })
}

/// Takes the next datagram to send; `count` is 0 when there is none. `capacity` must be at least
/// `FS_DATAGRAM_BYTES_MAX`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_client_poll_transmit(
    context: Option<&FsContext>,
    client: FsHandle,
    items: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    change(context, client, |held| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        buffer.require(FS_DATAGRAM_BYTES_MAX)?;
        let bytes = held.client.poll_transmit().unwrap_or_default();
        buffer.list(bytes.iter().copied())
    })
}

/// Until the next `fs_client_poll_tick`, makes the client's view what to draw at `now`: smooth
/// between ticks.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_view_at(
    context: Option<&FsContext>,
    client: FsHandle,
    now: f64,
) -> FsStatus {
    change(context, client, |held| {
        held.drawn_at = Some(seconds(now, "now")?);
        Ok(())
    })
}

/// Changes `predict` of its settings. What is pending is still settled.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_set_predict(
    context: Option<&FsContext>,
    client: FsHandle,
    predict: bool,
) -> FsStatus {
    change(context, client, |held| {
        held.client.set_predict(predict);
        Ok(())
    })
}

/// Ends the connection. Poll its datagrams once more, so that the server need not wait for a timeout.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_leave(context: Option<&FsContext>, client: FsHandle) -> FsStatus {
    change(context, client, |held| {
        held.client.leave();
        Ok(())
    })
}
