//! The game's own bytes on a unit.

use foreshock::Visible;
use godot::prelude::*;

use super::ForeshockUnit;
use crate::error::{Answer, Done};
use crate::message;
use crate::side::Engine;

#[godot_api(secondary)]
impl ForeshockUnit {
    /// Sets bytes of your own, such as a name or a skin, for the clients that see the unit: `all`,
    /// its `allies` or its `owner`. Empty bytes remove the key. Server only.
    #[func(gd_self)]
    fn set_data(
        this: Gd<Self>,
        key: StringName,
        bytes: PackedByteArray,
        #[opt(default = "all")] visible_to: StringName,
    ) -> Done {
        let visible = match visible_to.to_string().as_str() {
            "all" => Visible::All,
            "allies" => Visible::Allies,
            "owner" => Visible::Owner,
            other => return Err(format!("`{other}` is not `all`, `allies` or `owner`").into()),
        };
        let (side, id) = Self::locate(&this)?;
        Ok((side.server()?).set_unit_data(id, &key.to_string(), visible, bytes.as_slice())?)
    }

    /// What the server's `set_data` gave, or empty bytes.
    #[func(gd_self)]
    fn get_data(this: Gd<Self>, key: StringName) -> Answer<PackedByteArray> {
        let Ok((side, id)) = Self::locate(&this) else {
            return Ok(PackedByteArray::new());
        };
        Ok(match &*side.engine()? {
            Engine::Server(server) => message::value(server.unit_data(id), &key),
            Engine::Client(client) => message::value(client.unit_data(id), &key),
        })
    }
}
