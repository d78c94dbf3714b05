//! Predicted, server-authoritative combat for multiplayer games.
#![allow(dead_code)]

pub mod event;
pub mod ledger;
pub mod limits;
pub mod rng;
pub mod trigger;

mod rules;
mod space;

pub use rules::Rules;
pub use rules::defs::Aim;
pub use rules::table::{
    AbilityId, CueTypeId, DamageTypeId, Definition, EffectTypeId, Meta, ObjectTypeId, ResourceId,
    StatId, TagId, UnitTypeId,
};
pub use space::{Contact, Scenery, Vec3, Wall};
