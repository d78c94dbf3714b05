//! The simulation: everything that changes a world's state.
//!
//! All of it is methods of one context, [`Cx`](cx::Cx), because hits, procs and verbs call each
//! other recursively. Each folder is one subsystem. It keeps its working memory to itself, and the
//! methods that it marks `pub(in crate::sim)` are the only ways in. [`tick`] has the order of a
//! tick.

mod ability;
mod bots;
mod command;
pub(crate) mod cx;
mod effect;
mod object;
mod script;
mod shedding;
mod tick;
mod unit;
