//! What messages and game data share between the server, the client and their units.

use foreshock::{Delivery, GameData};
use godot::prelude::*;

pub fn delivery(reliable: bool) -> Delivery {
    if reliable {
        Delivery::Reliable
    } else {
        Delivery::Unreliable
    }
}

/// The bytes under a key, which are empty if there are none.
pub fn value(data: Option<&GameData>, key: &StringName) -> PackedByteArray {
    let value = data.and_then(|data| data.get(&key.to_string()));
    value.unwrap_or_default().into()
}
