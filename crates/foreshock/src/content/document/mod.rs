//! The trees of all files merged into one document, with overrides and `extends` applied.

pub(super) mod canonical;
mod cell;
mod columns;
pub(super) mod fields;
pub(super) mod host;
pub(super) mod inherit;
pub(super) mod merge;
pub(super) mod overrides;
pub(super) mod tables;
