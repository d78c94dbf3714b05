//! The objects that several groups of functions accept, and the lookups that take any of them.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use foreshock::{Client, Rules, Server, View, World};

use crate::context::{FsContext, Object};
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

impl FsContext {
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

    /// Lends the view of a world, a server, a playing client or a running hook.
    pub(crate) fn with_view<R>(
        &self,
        handle: FsHandle,
        body: impl FnOnce(View<'_>) -> Result<R>,
    ) -> Result<R> {
        if self.is_scope(handle) {
            return self.with_scope(handle, |scope| body(scope.call()?.view()));
        }
        self.with_any(handle, |object| {
            if let Some(HeldWorld { world, .. }) = object.downcast_ref() {
                body(world.view())
            } else if let Some(HeldServer { server, .. }) = object.downcast_ref() {
                body(server.world().view())
            } else if let Some(client) = object.downcast_ref::<HeldClient>() {
                body(client.view()?)
            } else {
                Err(Error::wrong_handle("a world, a server, a client or a call"))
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
