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
//! A load has these stages, and none stops at its first error:
//!
//! 1. Each file is parsed to a tree that remembers where each value was written.
//! 2. The trees are merged into one document, and overrides and `extends` are applied.
//! 3. Every name gets its id, and each definition is compiled.

mod compile;
mod diagnostics;
mod document;
#[cfg(feature = "unstable")]
pub mod editor;
mod formula;
mod graph;
mod keys;
#[cfg(feature = "unstable")]
mod literal;
mod names;
mod pack;
#[cfg(feature = "unstable")]
mod query;
mod schema;
mod source;

pub use diagnostics::diagnostic::{Diagnostic, Diagnostics, Severity};
pub use keys::FORMAT;
pub use pack::Pack;
pub use schema::schema;
// For scenarios and command lines, which are read as content is.
#[cfg(feature = "unstable")]
pub use {
    diagnostics::suggest::suggest,
    formula::error::FormulaError,
    literal::{parse_duration, parse_fraction},
    query::Query,
    source::csv::is_table_file,
    source::files::{Listing, SizeCheck, read_text},
    source::scan::{FileKind, is_scenario, is_tool_file},
};

use crate::Rules;

impl Rules {
    /// Compiles a pack of one document, such as [`Rules::to_toml`] returns.
    pub fn from_toml(text: &str) -> Result<Self, Diagnostics> {
        let mut pack = Pack::new();
        pack.add_file("content.toml", text);
        pack.compile()
    }
}
