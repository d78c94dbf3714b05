//! The interpreter: hooks, their steps, and what each verb and selector does.
//!
//! A **chain** is everything that one event sets off, such as a cast with its hits and their procs.
//! It runs depth first, within a budget of steps.

mod delay;
pub(super) mod fan;
mod host;
pub(super) mod procs;
mod rays;
mod run;
pub(super) mod scratch;
mod select;
mod step;
mod verbs;
