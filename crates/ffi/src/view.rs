//! Reading a match: that of a world, a server, a client or a callback.

use std::mem::MaybeUninit;

use foreshock::ObjectView;

use crate::arguments::Buffer;
use crate::context::{FsContext, answer, guard};
use crate::settings::FsWall;
use crate::status::FsStatus;
use crate::values::{FsHandle, FsId, FsUnitId, FsVec3, id_out, unit_out};

/// A match as a whole.
#[repr(C)]
pub struct FsViewInfo {
    /// The last tick that was run or predicted.
    pub tick: u64,
    pub tick_rate: u32,
    /// With `depth`, 0 if the arena has no edge.
    pub width: f32,
    pub depth: f32,
    pub reserved: [u64; 4],
}

/// A projectile, zone or the like.
#[repr(C)]
pub struct FsObject {
    /// The same in every frame that shows it.
    pub id: u64,
    /// 0 on a client that cannot see it.
    pub source: FsUnitId,
    /// The unit that it follows.
    pub attached_to: FsUnitId,
    pub object_type: FsId,
    pub team: u32,
    /// Its centre.
    pub position: FsVec3,
    pub velocity: FsVec3,
    /// The way it points, also when still.
    pub heading: FsVec3,
    /// Its `box`: across its heading, up, and along its heading. Zeros for a sphere.
    pub size: FsVec3,
    /// Its radius, or that of the sphere around its box.
    pub radius: f32,
    pub reserved: [u64; 3],
}

impl From<ObjectView> for FsObject {
    fn from(object: ObjectView) -> Self {
        Self {
            id: object.id.0,
            source: unit_out(object.source),
            attached_to: unit_out(object.attached_to),
            object_type: id_out(object.object_type),
            team: object.team.0,
            position: object.position.into(),
            velocity: object.velocity.into(),
            heading: object.heading.into(),
            size: object.size.unwrap_or_default().into(),
            radius: object.radius,
            reserved: [0; _],
        }
    }
}

/// The tick and the arena. Here and in the other `fs_view` functions, `view` is a world, a server,
/// an `FsCall`'s handle, or a client that is playing. A client shows only what it knows of.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_info(
    context: Option<&FsContext>,
    view: FsHandle,
    out: Option<&mut MaybeUninit<FsViewInfo>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_view(view, |view| {
            let [width, depth] = view.size().unwrap_or_default();
            Ok(FsViewInfo {
                tick: view.tick(),
                tick_rate: view.tick_rate(),
                width,
                depth,
                reserved: [0; _],
            })
        })
    })
}

/// Lists the walls from the settings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_walls(
    context: Option<&FsContext>,
    view: FsHandle,
    items: *mut FsWall,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_view(view, |view| {
            buffer.list(view.walls().iter().map(|wall| FsWall {
                min: wall.min.into(),
                max: wall.max.into(),
            }))
        })
    })
}

/// Whether no wall stands between two points.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_line_of_sight(
    context: Option<&FsContext>,
    view: FsHandle,
    from: FsVec3,
    to: FsVec3,
    out: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_view(view, |view| Ok(view.line_of_sight(from.into(), to.into())))
    })
}

/// Lists every object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_objects(
    context: Option<&FsContext>,
    view: FsHandle,
    items: *mut FsObject,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_view(view, |view| buffer.list(view.objects().map(FsObject::from)))
    })
}
