//! The objects that several groups of functions accept, and the lookups that take any of them.

use std::any::Any;
use std::ffi::CString;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use foreshock::record::Replayer;
use foreshock::{Client, KillCam, Rules, Server, View, World};

use crate::context::{FsContext, Object};
use crate::hooks::{Callbacks, FsHooks};
use crate::log::HeldTick;
use crate::status::{Error, FS_REFUSED, Result};
use crate::values::FsHandle;

impl Object for Arc<Rules> {
    const NAME: &str = "rules";
}

pub(crate) struct HeldWorld {
    pub world: World,
    /// How many of the last step's events have been polled.
    pub polled: usize,
}

impl Object for HeldWorld {
    const NAME: &str = "a world";
}

pub(crate) struct HeldServer {
    pub server: Server,
    /// How many of the last step's events have been polled.
    pub polled: usize,
}

impl Object for HeldServer {
    const NAME: &str = "a server";
}

pub(crate) struct HeldClient {
    pub client: Client,
    /// What `fs_client_view_at` asked for.
    pub drawn_at: Option<Duration>,
}

impl Object for HeldClient {
    const NAME: &str = "a client";
}

impl HeldClient {
    pub fn view(&self) -> Result<View<'_>> {
        let view = match self.drawn_at {
            Some(now) => self.client.view_at(now),
            None => self.client.view(),
        };
        view.ok_or_else(|| Error::new(FS_REFUSED, "the client is not playing"))
    }
}

pub(crate) struct HeldReplayer {
    pub replayer: Replayer<File>,
    /// How many of the last step's events have been polled.
    pub polled: usize,
    pub tick: HeldTick,
    /// The last text that it gave out.
    pub text: CString,
}

impl Object for HeldReplayer {
    const NAME: &str = "a replayer";
}

pub(crate) struct HeldKillCam {
    pub kill_cam: KillCam,
    /// What `fs_kill_cam_seek` asked for.
    pub elapsed: Duration,
}

impl Object for HeldKillCam {
    const NAME: &str = "a kill-cam";
}

/// Another handle's view, which asks the game's hooks.
#[derive(Clone, Copy)]
pub(crate) struct HookedView {
    /// Never itself a `HookedView`.
    pub source: FsHandle,
    pub hooks: FsHooks,
}

impl Object for HookedView {
    const NAME: &str = "a view";
}

/// The world of anything that has the whole of one.
fn world_of(object: &dyn Any) -> Option<&World> {
    if let Some(HeldWorld { world, .. }) = object.downcast_ref() {
        Some(world)
    } else if let Some(HeldServer { server, .. }) = object.downcast_ref() {
        Some(server.world())
    } else {
        let held: &HeldReplayer = object.downcast_ref()?;
        Some(held.replayer.world())
    }
}

impl FsContext {
    /// Lends a world, or a server's or a replayer's, to read.
    pub(crate) fn read_world<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&World) -> Result<R>,
    ) -> Result<R> {
        self.with_any(handle, |object| match world_of(object) {
            Some(world) => body(world),
            None => Err(Error::wrong_handle("a world, a server or a replayer")),
        })
    }

    /// Lends a world, or a server's.
    pub(crate) fn with_world<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&mut World) -> Result<R>,
    ) -> Result<R> {
        self.with_any(handle, |object| {
            if let Some(HeldWorld { world, .. }) = object.downcast_mut() {
                body(world)
            } else if let Some(HeldServer { server, .. }) = object.downcast_mut() {
                body(server.world_mut())
            } else {
                Err(Error::wrong_handle("a world or a server"))
            }
        })
    }

    /// What `fs_view_with_hooks` made, if the handle is from there.
    pub(crate) fn hooked_view(&self, handle: FsHandle) -> Result<Option<HookedView>> {
        match self.is_scope(handle) {
            true => Ok(None),
            false => self.with_any(handle, |object| Ok(object.downcast_ref().copied())),
        }
    }

    /// Lends the view of a world, a server, a replayer, a playing client or a running hook, with
    /// any hooks that it was given.
    pub(crate) fn with_view<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(View<'_>) -> Result<R>,
    ) -> Result<R> {
        let Some(HookedView { source, hooks }) = self.hooked_view(handle)? else {
            return self.with_own_view(handle, body);
        };
        // SAFETY: the caller of `fs_view_with_hooks` keeps them callable while the handle is used.
        let hooks = unsafe { Callbacks::new(self, &raw const hooks) }?;
        self.with_own_view(source, |view| body(view.with_hooks(&hooks)))
    }

    fn with_own_view<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(View<'_>) -> Result<R>,
    ) -> Result<R> {
        if self.is_scope(handle) {
            return self.with_scope(handle, |scope| body(scope.view()?));
        }
        self.with_any(handle, |object| {
            if let Some(world) = world_of(object) {
                body(world.view())
            } else if let Some(client) = object.downcast_ref::<HeldClient>() {
                body(client.view()?)
            } else if let Some(HeldKillCam { kill_cam, elapsed }) = object.downcast_ref() {
                body(kill_cam.view_at(*elapsed))
            } else {
                Err(Error::wrong_handle("anything with a view"))
            }
        })
    }

    pub(crate) fn shared_rules(&self, handle: FsHandle) -> Result<Arc<Rules>> {
        self.with(handle, |rules: &mut Arc<Rules>| Ok(rules.clone()))
    }

    /// Lends rules, or those of anything that has a view.
    pub(crate) fn with_rules<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(&Rules) -> Result<R>,
    ) -> Result<R> {
        // A client that is not playing has no view, but may have rules.
        let shared = |object: &mut dyn Any| match object.downcast_ref() {
            Some(HeldClient { client, .. }) => Ok(client.rules().cloned()),
            None => Ok(object.downcast_ref::<Arc<Rules>>().cloned()),
        };
        let rules = match self.is_scope(handle) {
            true => None,
            false => self.with_any(handle, shared)?,
        };
        match rules {
            Some(rules) => body(&rules),
            None => self.with_view(handle, |view| body(view.rules())),
        }
    }
}
