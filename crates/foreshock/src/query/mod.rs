//! Read-only questions about a world. Nothing here changes state.
//!
//! Most are methods of [`ReadCx`](context::ReadCx). The simulation asks them in the middle of a
//! step and views ask them between steps, so both get the same answers.

mod ability;
pub(crate) mod bot;
pub(crate) mod broad_phase;
mod carry;
pub(crate) mod cast;
mod character;
pub(crate) mod context;
pub(crate) mod formula;
pub(crate) mod hooks;
mod landing;
mod last_moments;
pub(crate) mod motion;
mod parts;
mod places;
mod relations;
pub(crate) mod relevance;
pub(crate) mod rewind;
mod roles;
mod scenery;
pub(crate) mod scope;
pub(crate) mod stats;
pub(crate) mod surroundings;
pub(crate) mod trace;
mod visibility;
