//! From files on disk to a tree of values that remember where they were written.

pub(super) mod csv;
pub(super) mod files;
pub(super) mod scan;
pub(super) mod sorted_map;
pub(super) mod tree;
