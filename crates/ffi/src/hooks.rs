//! The game's callbacks, as the engine's [`Hooks`].

use std::ffi::c_void;

use foreshock::{
    Call, Contact, Deeds, Hooks, Motion, MovingScenery, Relevance, Scenery, UnitId, Vec3,
};

use crate::arguments::check_reserved;
use crate::call::FsCall;
use crate::context::FsContext;
use crate::motion::{FsContact, FsSweep};
use crate::mover::FsMotion;
use crate::scope::HookScope;
use crate::status::Result;
use crate::values::{FsHandle, FsUnitId, FsVec3, unit_out};

/// Fills `contact` and returns true if the sweep meets something. One that starts touching or inside
/// a thing meets it only if it moves further in.
pub type FsCastFn = Option<
    unsafe extern "C" fn(user: *mut c_void, sweep: *const FsSweep, contact: *mut FsContact) -> bool,
>;

/// A game's part in a step. Any callback may be null.
///
/// A client reruns ticks, so what it calls must give the same answer for the same arguments, and the
/// same as on the server. A callback must return, and not throw or jump. It may use its own handle
/// and any other except that of what is being stepped.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsHooks {
    /// Passed to every callback.
    pub user: *mut c_void,
    /// Sweeps a sphere or a ray through the game's own level.
    pub cast: FsCastFn,
    /// Sweeps a unit's capsule, if `cast` is set too. When null, a stack of spheres stands in.
    pub cast_capsule: FsCastFn,
    /// Moves one living unit through one tick, in place of the default mover.
    pub move_unit: Option<unsafe extern "C" fn(user: *mut c_void, motion: *mut FsMotion)>,
    /// Runs a `call` step, through `fs_call_deed`.
    pub action: Option<unsafe extern "C" fn(user: *mut c_void, call: *const FsCall)>,
    /// Answers a host condition in a formula.
    pub condition: Option<unsafe extern "C" fn(user: *mut c_void, call: *const FsCall) -> bool>,
    /// Finds the units of a host selector, through `fs_call_select`.
    pub select: Option<unsafe extern "C" fn(user: *mut c_void, call: *const FsCall)>,
    /// Like `move_unit`, for a dead unit. When null, one with `gravity` falls.
    pub move_corpse: Option<unsafe extern "C" fn(user: *mut c_void, motion: *mut FsMotion)>,
    /// Like `cast`, through the game's own doors and platforms as they are at the sweep's `tick`.
    pub cast_moving: FsCastFn,
    /// Sets `by` to how far a unit with its feet there at `from_tick` is carried by `to_tick`, if
    /// `cast_moving` is set too.
    pub carry: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            feet: *const FsVec3,
            from_tick: f64,
            to_tick: f64,
            by: *mut FsVec3,
        ),
    >,
    /// On a server, for each peer after each step: shows or hides units through `fs_relevance_set`.
    /// `viewer` is the unit that the peer plays or follows. The `fs_view` functions take `relevance` too.
    pub relevance:
        Option<unsafe extern "C" fn(user: *mut c_void, relevance: FsHandle, viewer: FsUnitId)>,
    pub reserved: [u64; 4],
}

/// Hooks whose callbacks are sound to call.
pub(crate) struct Callbacks<'a> {
    context: &'a FsContext,
    hooks: FsHooks,
}

impl<'a> Callbacks<'a> {
    /// # Safety
    /// `hooks` is null or valid, and its callbacks accept its `user` for `'a`.
    pub unsafe fn new(context: &'a FsContext, hooks: *const FsHooks) -> Result<Self> {
        // SAFETY: the caller guarantees it. It is copied, so a callback may change the original.
        let hooks = unsafe { hooks.as_ref() }.copied().unwrap_or_default();
        check_reserved(&hooks.reserved, "FsHooks")?;
        Ok(Self { context, hooks })
    }

    fn sweep(&self, cast: FsCastFn, sweep: &FsSweep) -> Option<Contact> {
        let mut contact = FsContact::default();
        // SAFETY: the caller of `new` guarantees it.
        let met = unsafe { cast?(self.hooks.user, sweep, &raw mut contact) };
        met.then(|| Contact::new(contact.fraction, contact.normal.into()))
    }

    fn run_mover(
        &self,
        callback: unsafe extern "C" fn(*mut c_void, *mut FsMotion),
        motion: &mut Motion<'_>,
    ) {
        let mut c_motion = FsMotion::new(motion);
        self.context.lend(HookScope::Mover(motion), |handle| {
            c_motion.handle = handle;
            // SAFETY: the caller of `new` guarantees it.
            unsafe { callback(self.hooks.user, &raw mut c_motion) };
        });
        c_motion.store(motion);
    }

    fn invoke<R>(
        &self,
        callback: unsafe extern "C" fn(*mut c_void, *const FsCall) -> R,
        call: &Call<'_>,
        scope: HookScope<'_>,
    ) -> R {
        self.context.lend(scope, |handle| {
            let call = FsCall::new(self.context, handle, call);
            // SAFETY: the caller of `new` guarantees it.
            unsafe { callback(self.hooks.user, &raw const call) }
        })
    }
}

/// The game's level without its `cast_capsule`, so that the engine's default applies.
struct Spheres<'a>(&'a Callbacks<'a>);

impl Scenery for Spheres<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        Scenery::cast(self.0, from, to, radius)
    }
}

impl Scenery for Callbacks<'_> {
    fn cast(&self, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.sweep(self.hooks.cast, &FsSweep::new(from, to, radius, 0.0))
    }

    fn cast_capsule(&self, from: Vec3, to: Vec3, radius: f32, height: f32) -> Option<Contact> {
        match self.hooks.cast_capsule {
            None => Spheres(self).cast_capsule(from, to, radius, height),
            cast => self.sweep(cast, &FsSweep::new(from, to, radius, height)),
        }
    }
}

impl MovingScenery for Callbacks<'_> {
    fn cast(&self, tick: f64, from: Vec3, to: Vec3, radius: f32) -> Option<Contact> {
        self.sweep(
            self.hooks.cast_moving,
            &FsSweep {
                tick,
                ..FsSweep::new(from, to, radius, 0.0)
            },
        )
    }

    fn carry(&self, feet: Vec3, from_tick: f64, to_tick: f64) -> Vec3 {
        let (feet, mut by) = (FsVec3::from(feet), FsVec3::default());
        if let Some(callback) = self.hooks.carry {
            // SAFETY: the caller of `new` guarantees it.
            unsafe {
                callback(
                    self.hooks.user,
                    &raw const feet,
                    from_tick,
                    to_tick,
                    &raw mut by,
                )
            };
        }
        by.into()
    }
}

impl Hooks for Callbacks<'_> {
    fn scenery(&self) -> Option<&dyn Scenery> {
        self.hooks.cast.map(|_| self as _)
    }

    fn moving_scenery(&self) -> Option<&dyn MovingScenery> {
        self.hooks.cast_moving.map(|_| self as _)
    }

    fn move_unit(&self, motion: &mut Motion<'_>) {
        match self.hooks.move_unit {
            Some(callback) => self.run_mover(callback, motion),
            None => ().move_unit(motion),
        }
    }

    fn move_corpse(&self, motion: &mut Motion<'_>) {
        match self.hooks.move_corpse {
            Some(callback) => self.run_mover(callback, motion),
            None => ().move_corpse(motion),
        }
    }

    fn relevance(&self, relevance: &mut Relevance<'_>) {
        let Some(callback) = self.hooks.relevance else {
            return;
        };
        let viewer = unit_out(relevance.viewer());
        // SAFETY: the caller of `new` guarantees it.
        let run = |handle| unsafe { callback(self.hooks.user, handle, viewer) };
        self.context.lend(HookScope::Relevance(relevance), run);
    }

    fn action(&mut self, call: &Call<'_>, deeds: &mut Deeds<'_>) {
        if let Some(callback) = self.hooks.action {
            self.invoke(callback, call, HookScope::Action(call, deeds));
        }
    }

    fn condition(&self, call: &Call<'_>) -> bool {
        let callback = self.hooks.condition;
        callback.is_some_and(|callback| self.invoke(callback, call, HookScope::Condition(call)))
    }

    fn select(&self, call: &Call<'_>, found: &mut Vec<UnitId>) {
        if let Some(callback) = self.hooks.select {
            self.invoke(callback, call, HookScope::Selector(call, found));
        }
    }
}
