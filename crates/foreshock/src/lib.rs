//! Predicted, server-authoritative combat for multiplayer games.
//!
//! Abilities are data, and the same deterministic rules run on server and client. A player's own
//! hit shows at once with the number that the server will roll, and the server's report then
//! confirms it, corrects it or greys it out.
//!
//! There is no clock, socket, thread or global here. Time and bytes go in as arguments, and results
//! come out as values.
//!
//! | you have | use |
//! |---|---|
//! | a transport for datagrams | [`Server`] and [`Client`] |
//! | an offline game, or another rollback library | [`World`] |
//! | your own world and netcode | [`event`], [`trigger`] and [`ledger`] |
//!
//! [`content`] loads what designers write, [`Hooks`] brings in your level and special cases, and
//! [`record`] keeps a match for later.
//!
//! # Features
//!
//! - `content` (default): the engine and its loader. Without it there are only [`rng`], [`event`],
//!   [`trigger`] and [`ledger`].
//! - `mesh`: scenery from triangle meshes, through parry3d.
//! - `unstable`: what `foreshock-lab` reads from inside a server and a client. It may change in any
//!   release.
#![cfg_attr(
    not(test),
    deny(
        clippy::disallowed_methods,
        clippy::disallowed_types,
        clippy::iter_over_hash_type
    )
)]

pub mod content;
pub mod event;
pub mod ledger;
pub mod limits;
pub mod record;
pub mod rng;
pub mod trigger;

mod net;
mod prefetch;
mod rules;
mod space;
mod world;

pub use net::DisconnectReason;
pub use net::client::events::{Cause, ClientEvent};
pub use net::client::{Client, ClientSettings, ClientStats, Number, Status};
pub use net::server::{PeerId, PeerStats, PossessError, Server, ServerEvent, ServerSettings};
pub use rules::Rules;
pub use rules::defs::Aim;
pub use rules::table::{
    AbilityId, CueTypeId, DamageTypeId, Definition, EffectTypeId, Meta, ObjectTypeId, ResourceId,
    StatId, TagId, UnitTypeId,
};
pub use space::{Contact, Scenery, Vec3, Wall};
#[cfg(feature = "mesh")]
pub use space::{Mesh, MeshError};
pub use world::World;
pub use world::command::{Command, CommandError, Spawn};
pub use world::events::{Cue, Event, Hit, Overrun};
pub use world::handlers::{Argument, Arguments, Handlers, HandlersError};
pub use world::hooks::{Call, Deeds, Hooks, Motion};
pub use world::ids::{CueId, EffectId, ObjectId, Team, UnitId};
pub use world::input::{Controls, Held, Input};
pub use world::preview::Preview;
pub use world::refusal::Refusal;
pub use world::reload::ReloadError;
pub use world::saved::{SavedUnit, SavedUnitError};
pub use world::settings::{Settings, SettingsError};
pub use world::view::{AbilityView, CastView, EffectView, ObjectView, UnitView, View};

#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
