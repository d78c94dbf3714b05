//! The rest of the game: messages, the match's data and observers.

use foreshock::{Camera, Team};
use godot::prelude::*;

use super::ForeshockServer;
use crate::error::{Answer, Done};
use crate::unit::{ForeshockUnit, UnitArgument};
use crate::{convert, message};

#[godot_api(secondary)]
impl ForeshockServer {
    /// Sends a peer bytes of your own. Reliable messages arrive once and in order.
    #[func(gd_self)]
    fn send_message(
        this: Gd<Self>,
        peer: i64,
        bytes: PackedByteArray,
        #[opt(default = true)] reliable: bool,
    ) -> Done {
        let (side, delivery) = (Self::side(&this)?, message::delivery(reliable));
        Ok((side.server()?).send(convert::peer(peer), bytes.as_slice(), delivery)?)
    }

    /// Sets bytes that every client gets, late joiners too, such as the score. Empty bytes remove
    /// the key.
    #[func(gd_self)]
    fn set_match_data(this: Gd<Self>, key: StringName, bytes: PackedByteArray) -> Done {
        let side = Self::side(&this)?;
        Ok((side.server()?).set_match_data(&key.to_string(), bytes.as_slice())?)
    }

    /// What `set_match_data` gave, or empty bytes.
    #[func(gd_self)]
    fn get_match_data(this: Gd<Self>, key: StringName) -> Answer<PackedByteArray> {
        let side = Self::side(&this)?;
        Ok(message::value(Some(side.server()?.match_data()), &key))
    }

    /// Makes a peer an observer, who sees what this unit does.
    #[func(gd_self)]
    fn observe_unit(this: Gd<Self>, peer: i64, unit: UnitArgument) -> Done {
        let side = Self::side(&this)?;
        let camera = Camera::Follow(ForeshockUnit::required_id_on(&side, &unit)?);
        Ok(side.server()?.observe(convert::peer(peer), camera)?)
    }

    /// Makes a peer an observer, who sees what a unit of this team would from a place.
    #[func(gd_self)]
    fn observe_place(this: Gd<Self>, peer: i64, place: Vector3, team: i64) -> Done {
        let camera = Camera::Place {
            position: convert::vec3(place)?,
            team: Some(Team(convert::narrow("a team", team)?)),
        };
        Ok((Self::side(&this)?.server()?).observe(convert::peer(peer), camera)?)
    }
}
