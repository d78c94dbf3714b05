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
mod hooks;
mod loopback;
mod mirror;
mod pack;
mod server;
#[cfg(feature = "udp")]
mod udp;

pub use client::{
    ClientMessage, ClientPlugin, ClientSystems, ForeshockClient, FromServer, PlayerControls,
    UnitData,
};
pub use foreshock;
#[cfg(feature = "udp")]
pub use foreshock_udp;
pub use hooks::HooksParam;
pub use loopback::{Loopback, LoopbackPlugin};
pub use mirror::{
    ClientSide, Health, LocalPlayer, Object, Posed, ServerSide, Unit, to_bevy, to_foreshock,
};
pub use pack::{LoadedRules, PackError, PackPlugin};
pub use server::{
    ForeshockServer, FromClient, PeerMessage, ServerPlugin, ServerSystems, WorldMessage,
};
#[cfg(feature = "udp")]
pub use udp::{ConnectionLost, UdpClient, UdpPlugin, UdpServer};
