//! How a script drives a unit: the player's own on a client, or a monster on the server.

use foreshock::{AbilityId, Controls, Input};
use godot::prelude::*;

use super::{ForeshockUnit, UnitArgument};
use crate::convert;
use crate::error::{Answer, Done};
use crate::side::Engine;

#[godot_api(secondary)]
impl ForeshockUnit {
    /// Walks it along the world's X and Z, as a fraction of its `move_speed`, until the next call.
    #[func(gd_self)]
    fn set_movement(this: Gd<Self>, movement: Vector2) -> Done {
        let way = convert::vec3(Vector3::new(movement.x, 0.0, movement.y))?;
        Self::drive(&this, |controls| controls.movement = [way.x, way.z])
    }

    /// Has it face a point in the world and fire at it, until the next call.
    #[func(gd_self)]
    fn aim_at(this: Gd<Self>, point: Vector3) -> Done {
        let point = convert::vec3(point)?;
        Self::drive(&this, |controls| controls.aim = Some(point))
    }

    /// Has it keep its facing, and fire along that.
    #[func(gd_self)]
    fn stop_aiming(this: Gd<Self>) -> Done {
        Self::drive(&this, |controls| controls.aim = None)
    }

    /// Chooses the unit for abilities with `aim = "unit"`, or with null none.
    #[func(gd_self)]
    fn set_target(this: Gd<Self>, target: UnitArgument) -> Done {
        let target = Self::id_on(&Self::locate(&this)?.0, &target)?;
        Self::drive(&this, |controls| controls.target = target)
    }

    /// Presses jump, for a unit whose type has `gravity`.
    #[func(gd_self)]
    fn jump(this: Gd<Self>) -> Done {
        Self::drive(&this, Controls::jump)
    }

    /// Holds crouch or lets go of it, for a unit whose type has a `crouch_height`.
    #[func(gd_self)]
    fn set_crouching(this: Gd<Self>, crouching: bool) -> Done {
        Self::drive(&this, |controls| controls.crouch = crouching)
    }

    /// Sets 32 bits of your own, which `ForeshockHooks._move_unit` reads as `host_input`.
    #[func(gd_self)]
    fn set_host_input(this: Gd<Self>, bits: i64) -> Done {
        let bits: u32 = convert::narrow("a host input", bits)?;
        Self::drive(&this, |controls| controls.host = bits.to_le_bytes())
    }

    /// Presses an ability's button and keeps it down. No press is lost between ticks.
    #[func(gd_self)]
    fn press(this: Gd<Self>, ability: StringName) -> Done {
        Self::use_button(&this, &ability, Controls::press)
    }

    /// Lets go of an ability's button.
    #[func(gd_self)]
    fn release(this: Gd<Self>, ability: StringName) -> Done {
        Self::use_button(&this, &ability, Controls::release)
    }

    /// Presses an ability's button and lets go at once.
    #[func(gd_self)]
    fn tap(this: Gd<Self>, ability: StringName) -> Done {
        Self::use_button(&this, &ability, Controls::tap)
    }

    /// Lets go of every control. On the server, a unit whose type has a `bot` goes back to that.
    #[func(gd_self)]
    fn release_controls(this: Gd<Self>) -> Done {
        let (side, id) = Self::locate(&this)?;
        side.engine()?;
        if let (Some(_), Ok(mut server)) = (side.controls.borrow_mut().remove(&id), side.server()) {
            server.world_mut().set_input(id, Input::default());
        }
        Ok(())
    }
}

impl ForeshockUnit {
    fn drive(this: &Gd<Self>, change: impl FnOnce(&mut Controls)) -> Done {
        let (side, id) = Self::locate(this)?;
        let is_anothers = match &*side.engine()? {
            Engine::Client(client) => client.unit().is_some_and(|own| own != id),
            Engine::Server(_) => false,
        };
        if is_anothers {
            return Err("a client drives only its player's own unit".into());
        }
        change(side.controls.borrow_mut().entry(id).or_default());
        Ok(())
    }

    fn use_button(this: &Gd<Self>, name: &StringName, act: fn(&mut Controls, AbilityId)) -> Done {
        let ability = Self::find(this, "ability", name)?;
        Self::drive(this, |controls| act(controls, ability))
    }

    pub(super) fn find<I: foreshock::Definition>(
        this: &Gd<Self>,
        kind: &str,
        name: &StringName,
    ) -> Answer<I> {
        let rules = Self::locate(this)?.0.rules()?;
        convert::find(&*rules.ok_or("the pack has not arrived")?, kind, name)
    }
}
