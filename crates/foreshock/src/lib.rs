//! Predicted, server-authoritative combat for multiplayer games.

pub mod event;
pub mod ledger;
pub mod rng;
pub mod trigger;
