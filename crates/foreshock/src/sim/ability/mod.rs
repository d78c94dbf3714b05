//! Abilities: from a press, through the input buffer, to a cast and its hooks.

mod cast;
mod compel;
mod hooks;
mod input;
mod overkill;
pub(super) mod scratch;
