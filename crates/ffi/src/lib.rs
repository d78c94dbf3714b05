//! Foreshock for C, and through C for every other language.
//!
//! The interface is `include/foreshock.h`, which is generated from this crate and opens with the
//! rules that all its functions follow. Those rules are also the safety contract of every
//! `unsafe extern` function here.
//!
//! Enumerations are integer constants, since a Rust enum must never hold a value that a caller made
//! up. A pointer to one value is taken as an optional reference, so most functions need no `unsafe`.
#![allow(unsafe_code)]
#![deny(clippy::undocumented_unsafe_blocks)]

mod arguments;
mod status;
mod values;

mod deed;
mod mover;
mod scope;

mod context;
mod handles;

mod level;
mod pack;
mod rules;

mod command;
mod input;
mod relation;
mod saved_world;
mod settings;
mod world;

mod call;
mod handlers;
mod hooks;
mod motion;

mod ability;
mod body;
mod event;
mod ledger;
mod unit;
mod view;

mod camera;
mod client;
mod game_data;
mod message;
mod server;

mod token;
mod transport;

mod log;
mod recorder;
mod replayer;
