//! Errors, warnings and notes: how they are collected, worded and printed.

pub(super) mod diagnostic;
pub(super) mod report;
mod secret;
pub(super) mod suggest;
