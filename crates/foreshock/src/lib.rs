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
//! - `mesh`: adds nothing, since [`Mesh`] is always there.
//! - `unstable`: what only Foreshock's own tools need, such as the inside of a server and the parts
//!   of the loader that scenarios share. It may change in any release.
#![cfg_attr(
    not(test),
    deny(
        clippy::disallowed_methods,
        clippy::disallowed_types,
        clippy::iter_over_hash_type
    )
)]

#[cfg(feature = "content")]
pub mod content;
pub mod event;
pub mod ledger;
#[cfg(feature = "content")]
pub mod limits;
#[cfg(feature = "content")]
pub mod record;
pub mod rng;
pub mod trigger;

#[cfg(feature = "content")]
mod net;
#[cfg(feature = "content")]
mod prefetch;
#[cfg(feature = "content")]
mod query;
#[cfg(feature = "content")]
mod rules;
#[cfg(feature = "content")]
mod sim;
#[cfg(feature = "content")]
mod space;
#[cfg(feature = "content")]
mod state;
#[cfg(feature = "content")]
mod world;

#[cfg(feature = "unstable")]
pub use net::server::Traffic;
#[cfg(feature = "unstable")]
pub use state::events::ResourceChange;
#[cfg(feature = "content")]
pub use {
    limits::Limit,
    net::camera::Camera,
    net::client::events::{Cause, ClientEvent},
    net::client::kill_cam::KillCam,
    net::client::{Client, ClientSettings, ClientStats, Status},
    net::game_data::{DataError, GameData},
    net::message::{Delivery, Message, SendError},
    net::server::Fog,
    net::server::{Executor, PeerId, PeerStats, PossessError, Server, ServerEvent, ServerSettings},
    net::{DisconnectReason, Malformed, Number},
    query::cast::Refusal,
    query::hooks::{Call, Deeds, Hooks},
    query::motion::Motion,
    query::relevance::Relevance,
    record::saved_world::{SavedWorld, SavedWorldError},
    rules::Rules,
    rules::defs::{Aim, Visible},
    rules::table::{
        AbilityId, BotId, CueTypeId, DamageTypeId, Definition, EffectTypeId, Meta, ObjectTypeId,
        OutcomeId, PartId, ResourceId, StatId, TagId, UnitTypeId,
    },
    space::{Contact, Mesh, MeshError, MovingScenery, Scenery, Vec3, Wall},
    state::command::{Command, CommandError, Spawn},
    state::events::{Cue, Event, Hit, Overrun},
    state::figure::Stance,
    state::ids::{CueId, EffectId, ObjectId, Team, UnitId},
    state::impact::Impact,
    state::input::{Controls, Held, Input},
    state::relation::Relation,
    state::saved_unit::{SavedUnit, SavedUnitError},
    state::settings::{Settings, SettingsError},
    world::World,
    world::ability_view::AbilityView,
    world::body_view::{ClipView, PartView},
    world::handlers::{Argument, Arguments, Handlers, HandlersError},
    world::preview::Preview,
    world::reload::ReloadError,
    world::view::{CastView, EffectView, ObjectView, UnitView, View},
};

// The repository's tests have `unstable` on. A package's do not, and it lacks this file.
#[cfg(all(doctest, feature = "unstable"))]
#[doc = include_str!("../../../README.md")]
struct Readme;
