//! What an editor asks of a pack: where each name is defined and used, and what may be typed.
//!
//! It follows the table of keys and not the compiler, so that it works on content with errors, and
//! on keys that an overlay replaces. Only what a hook provides comes from a compilation.

mod complete;
mod cursor;
mod index;
mod shape;
mod walk;

pub use complete::{Completion, CompletionKind};
pub use index::{Index, Location, Occurrence, Symbol};

use super::diagnostics::diagnostic::{Diagnostics, Severity};
use super::diagnostics::report::Report;
use super::source::tree;

/// The errors of a file that is too broken to load any of, or `None` if it is not.
pub fn fatal_syntax_errors(name: &str, text: &str) -> Option<Diagnostics> {
    let mut report = Report::default();
    tree::parse_file(name, text, &mut report);
    report
        .has_given_up()
        .then(|| report.diagnostics(Severity::Error))
}

/// The `pack` of a scenario's `[match]`.
pub fn pack_of_scenario(text: &str) -> Option<String> {
    let root = tree::parse_leniently(text);
    Some(root.get("match")?.node.get("pack")?.text()?.to_owned())
}
