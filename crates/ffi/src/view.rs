//! Reading a match: that of a world, a server, a client or a callback.

use std::mem::MaybeUninit;

use foreshock::ObjectView;

use crate::arguments::{Buffer, required};
use crate::context::{FsContext, answer, guard};
use crate::handles::HookedView;
use crate::hooks::{Callbacks, FsHooks};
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
    /// The moment at which it shows other units, in ticks. Draw moving scenery as it is then.
    pub seen_tick: f64,
    pub reserved: [u64; 3],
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
    /// What is left of its `health`. Infinite if it has none, and on a client for others' objects.
    pub health: f32,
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
            health: object.health.unwrap_or(f32::INFINITY),
            reserved: [0; _],
        }
    }
}

/// The tick and the arena. Here and in the other `fs_view` functions, `view` is a world, a server,
/// a replayer, a hook's handle, a client that is playing, or from `fs_view_with_hooks`. A client
/// shows only what it knows of.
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
                seen_tick: view.seen_tick(),
                reserved: [0; _],
            })
        })
    })
}

/// Makes a handle for the same view that asks `hooks` about the game's scenery, conditions and
/// selectors. Without them there is no such scenery, and such a condition is false. It follows `view`
/// from tick to tick, and keeps a copy of `hooks`, whose `user` must stay valid while it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_with_hooks(
    context: Option<&FsContext>,
    view: FsHandle,
    hooks: Option<&FsHooks>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let hooks = *required(hooks, "hooks")?;
        // SAFETY: the header's rule for pointers.
        unsafe { Callbacks::new(context, &raw const hooks) }?;
        let source = context.hooked_view(view)?.map_or(view, |it| it.source);
        context.with_view(source, |_| Ok(()))?;
        Ok(context.insert(HookedView { source, hooks }))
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
            buffer.list(view.walls().iter().map(FsWall::from))
        })
    })
}

/// Whether no scenery stands between two points.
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
