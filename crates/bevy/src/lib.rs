//! Foreshock's server and client as Bevy plugins.
//!
//! Add [`ServerPlugin`], [`ClientPlugin`] or both. Each is idle until you insert its resource, a
//! [`ForeshockServer`] or a [`ForeshockClient`]. From then on, units and objects are entities with
//! a `Transform`, and numbers and cues arrive as [`ClientMessage`]s.
//!
//! ```
#![doc = include_str!("../examples/headless.rs")]
//! ```

/// Implements `Deref` and `DerefMut` to one field.
macro_rules! deref {
    ($wrapper:ty, $field:tt: $target:ty) => {
        impl std::ops::Deref for $wrapper {
            type Target = $target;

            fn deref(&self) -> &$target {
                &self.$field
            }
        }

        impl std::ops::DerefMut for $wrapper {
            fn deref_mut(&mut self) -> &mut $target {
                &mut self.$field
            }
        }
    };
}

mod client;
mod folder;
mod loopback;
mod mirror;
mod pack;
mod server;
#[cfg(feature = "udp")]
mod udp;

pub use client::{ClientMessage, ClientPlugin, ClientSystems, ForeshockClient, PlayerControls};
pub use foreshock;
#[cfg(feature = "udp")]
pub use foreshock_udp;
pub use loopback::{Loopback, LoopbackPlugin};
pub use mirror::{
    ClientSide, Health, LocalPlayer, Object, ServerSide, Unit, to_bevy, to_foreshock,
};
pub use pack::{LoadedRules, PackError, PackPlugin};
pub use server::{ForeshockServer, PeerMessage, Posed, ServerPlugin, ServerSystems, WorldMessage};
#[cfg(feature = "udp")]
pub use udp::{ConnectionLost, UdpClient, UdpPlugin, UdpServer};

use bevy_ecs::system::{SystemParam, SystemParamItem};
use foreshock::Hooks;

/// A `SystemParam` that is also [`Hooks`], so that a step can read queries and resources.
///
/// It holds for any such type, `()` included. It must not borrow the [`ForeshockServer`] or
/// [`ForeshockClient`] that calls it: a hook sees the match through its arguments.
///
/// ```
/// use bevy_ecs::{prelude::*, system::SystemParam};
/// use foreshock_bevy::foreshock::{Call, Hooks};
///
/// #[derive(Component)]
/// struct Moon;
///
/// #[derive(SystemParam)]
/// struct Game<'w, 's> {
///     moons: Query<'w, 's, &'static Moon>,
/// }
///
/// impl Hooks for Game<'_, '_> {
///     fn condition(&self, call: &Call<'_>) -> bool {
///         call.name() == "is_night" && !self.moons.is_empty()
///     }
/// }
///
/// bevy_app::App::new().add_plugins(foreshock_bevy::ServerPlugin::with_hooks::<Game>());
/// ```
pub trait HooksParam: for<'w, 's> SystemParam<Item<'w, 's>: Hooks> + 'static {}

impl<P: SystemParam + 'static> HooksParam for P where for<'w, 's> SystemParamItem<'w, 's, P>: Hooks {}
