//! The formula language.
//!
//! `lexer` and `parser` turn text into a syntax tree. `check` gives the tree its types and folds
//! its constants, with `resolve` for names and `functions`, `world`, `calls` and `lookup` for calls.
//! `scope` and `lets` say what a formula may use where it is written.

mod calls;
pub(super) mod check;
pub(super) mod error;
pub(super) mod functions;
pub(super) mod lets;
pub(super) mod lexer;
pub(super) mod lints;
mod lookup;
pub(super) mod parser;
pub(super) mod resolve;
pub(super) mod scope;
mod world;
