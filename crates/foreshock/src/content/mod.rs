//! Loads what designers write: TOML in, [`Rules`] or [`Diagnostics`] out.
//!
//! ```
//! use foreshock::content::Pack;
//!
//! let mut pack = Pack::new();
//! pack.add_file("jab.toml", "[ability.jab]\ncooldown = 500");
//! let problems = pack.compile().unwrap_err();
//! assert_eq!(problems[0].line(), Some(2));
//!
//! pack.set("ability.jab.cooldown", "500ms");
//! assert!(pack.compile().is_ok());
//! ```
//!
//! Files are parsed to a tree that remembers where each value was written, merged into one
//! document, expanded along `extends`, and compiled. No stage stops at its first error.

mod canonical;
mod compile;
mod diagnostic;
mod document;
mod fields;
mod files;
mod formula;
mod graph;
mod host;
mod inherit;
mod keys;
#[cfg(feature = "unstable")]
mod literal;
mod names;
mod overrides;
mod pack;
#[cfg(feature = "unstable")]
mod query;
mod report;
mod scan;
mod schema;
mod secret;
mod sorted_map;
mod tree;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use pack::Pack;
pub use schema::schema;
// For scenarios and command lines, which are read as content is.
#[cfg(feature = "unstable")]
pub use {
    diagnostic::suggest,
    files::{Listing, SizeCheck, read_text},
    formula::FormulaError,
    literal::{parse_duration, parse_fraction},
    query::Query,
    scan::{FileKind, is_scenario},
};

use crate::Rules;

/// The newest `format` that this release reads.
pub const FORMAT: u32 = 1;

impl Rules {
    /// Compiles a pack of one document, such as [`Rules::to_toml`] returns.
    pub fn from_toml(text: &str) -> Result<Self, Diagnostics> {
        let mut pack = Pack::new();
        pack.add_file("content.toml", text);
        pack.compile()
    }
}
