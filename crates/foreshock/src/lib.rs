//! Predicted, server-authoritative combat for multiplayer games.
#![allow(dead_code)]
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
