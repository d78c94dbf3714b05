//! Foreshock's add-on for Godot 4. `docs/godot.md` is its manual, and the comments on the classes
//! here are their help in the editor.
//!
//! A script may call back in from any signal or hook, and may free any node. So no Rust object is
//! bound while a script runs: a method that can reach one takes `this: Gd<Self>`, and the match
//! lives in a `Side` that the nodes share.

mod client;
mod convert;
mod cue;
mod error;
mod hooks;
mod message;
mod mirror;
mod number;
mod object;
mod pack;
mod server;
mod side;
mod token;
mod unit;

use godot::prelude::*;

struct Foreshock;

// SAFETY: the trait asks for a library that does nothing unsound through Godot's own API.
#[gdextension]
unsafe impl ExtensionLibrary for Foreshock {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            pack::loader::register();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            pack::loader::unregister();
        }
    }
}
