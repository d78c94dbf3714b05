//! What a peer is shown: observers, the kill-cam and the game's own relevance.

use std::mem::MaybeUninit;
use std::time::Duration;

use foreshock::{Camera, PeerId, Team};

use crate::arguments::{check_reserved, required, seconds};
use crate::context::{FsContext, answer, guard};
use crate::handles::{HeldClient, HeldKillCam};
use crate::scope::HookScope;
use crate::server::{self, FsPeerId};
use crate::status::{Error, FS_NOT_FOUND, FsStatus};
use crate::values::{FsHandle, FsUnitId, FsVec3, optional_unit_in, unit_in, unit_out};

/// What a peer without a unit is shown: all within `interest` of one spot.
#[repr(C)]
#[derive(Default)]
pub struct FsCamera {
    /// The unit that it follows, as one of its team. With 0 it stays at `position`.
    pub follow: FsUnitId,
    pub position: FsVec3,
    /// If `has_team`, whose hidden units a fixed camera sees, and whose fog it has.
    pub team: u32,
    pub has_team: bool,
    pub reserved: [u64; 2],
}

/// The last seconds before the player's death, as its killer saw them.
#[repr(C)]
pub struct FsKillCam {
    /// For `fs_kill_cam_seek` and the `fs_view` functions. Destroy it when it has been shown.
    pub handle: FsHandle,
    /// The unit to put the camera on.
    pub killer: FsUnitId,
    /// How long it plays. The death is at its end.
    pub length: f64,
    pub reserved: [u64; 2],
}

/// Makes a peer an observer, or moves its camera. If it had a unit, that goes back to the game.
#[unsafe(no_mangle)]
pub extern "C" fn fs_server_observe(
    context: Option<&FsContext>,
    server: FsHandle,
    peer: FsPeerId,
    camera: Option<&FsCamera>,
) -> FsStatus {
    server::change(context, server, |server| {
        let given = required(camera, "camera")?;
        check_reserved(&given.reserved, "FsCamera")?;
        let camera = match optional_unit_in(given.follow)? {
            Some(unit) => Camera::Follow(unit),
            None => Camera::Place {
                position: given.position.into(),
                team: given.has_team.then_some(Team(given.team)),
            },
        };
        Ok(server.observe(PeerId::from_bits(peer), camera)?)
    })
}

/// What the server has a client observe. `FS_NOT_FOUND` unless it is an observer.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_camera(
    context: Option<&FsContext>,
    client: FsHandle,
    out: Option<&mut MaybeUninit<FsCamera>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(client, |held: &mut HeldClient| match held.client.camera() {
            Some(Camera::Follow(unit)) => Ok(FsCamera {
                follow: unit_out(unit),
                ..FsCamera::default()
            }),
            Some(Camera::Place { position, team }) => Ok(FsCamera {
                position: position.into(),
                team: team.map_or(0, |team| team.0),
                has_team: team.is_some(),
                ..FsCamera::default()
            }),
            _ => Err(Error::new(FS_NOT_FOUND, "the client is not an observer")),
        })
    })
}

/// Takes the replay of the player's last death, from its `FS_EVENT_DIED` on. `FS_NOT_FOUND` without
/// the setting `kill_cam`, or if the client could not see the killer.
#[unsafe(no_mangle)]
pub extern "C" fn fs_client_take_kill_cam(
    context: Option<&FsContext>,
    client: FsHandle,
    out: Option<&mut MaybeUninit<FsKillCam>>,
) -> FsStatus {
    answer(context, out, |context| {
        let kill_cam = context.with(client, |held: &mut HeldClient| {
            Ok(held.client.take_kill_cam())
        })?;
        let kill_cam = kill_cam.ok_or_else(|| Error::new(FS_NOT_FOUND, "there is no kill-cam"))?;
        let elapsed = Duration::ZERO;
        Ok(FsKillCam {
            killer: unit_out(kill_cam.killer()),
            length: kill_cam.length().as_secs_f64(),
            handle: context.insert(HeldKillCam { kill_cam, elapsed }),
            reserved: [0; _],
        })
    })
}

/// Makes a kill-cam's view what to draw this long after its start.
#[unsafe(no_mangle)]
pub extern "C" fn fs_kill_cam_seek(
    context: Option<&FsContext>,
    kill_cam: FsHandle,
    elapsed: f64,
) -> FsStatus {
    guard(context, |context| {
        context.with(kill_cam, |held: &mut HeldKillCam| {
            held.elapsed = seconds(elapsed, "elapsed")?;
            Ok(())
        })
    })
}

/// In the hook `relevance`, for this tick: tells the peer of a unit at any distance and in spite of
/// fog, or keeps the unit and its objects from it.
#[unsafe(no_mangle)]
pub extern "C" fn fs_relevance_set(
    context: Option<&FsContext>,
    relevance: FsHandle,
    unit: FsUnitId,
    is_shown: bool,
) -> FsStatus {
    guard(context, |context| {
        context.with_scope(relevance, |scope| match scope {
            HookScope::Relevance(it) => unit_in(unit).map(|unit| it.set(unit, is_shown)),
            _ => Err(Error::wrong_handle("the hook `relevance`")),
        })
    })
}
