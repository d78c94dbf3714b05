//! The trees of all files merged into one document, with overrides and `extends` applied.

pub(super) mod canonical;
pub(super) mod fields;
pub(super) mod host;
pub(super) mod inherit;
pub(super) mod merge;
pub(super) mod overrides;
