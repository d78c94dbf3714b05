//! How the server's scripts change a unit.

use foreshock::{Command, Relation, SavedUnit, Team};
use godot::prelude::*;

use super::{ForeshockUnit, UnitArgument};
use crate::convert;
use crate::error::{Answer, Done};

#[godot_api(secondary)]
impl ForeshockUnit {
    /// Takes it out of the world, which frees this node. Server only.
    #[func(gd_self)]
    fn remove(this: Gd<Self>) -> Done {
        Self::command(&this, Command::Remove)
    }

    /// Sets a stat's base, as for equipment or a level. Server only.
    #[func(gd_self)]
    fn set_stat(this: Gd<Self>, stat: StringName, base: f64) -> Done {
        let stat = Self::find(&this, "stat", &stat)?;
        Self::command(&this, Command::SetStat(stat, Some(base)))
    }

    /// Returns a stat's base to what the pack says. Server only.
    #[func(gd_self)]
    fn reset_stat(this: Gd<Self>, stat: StringName) -> Done {
        let stat = Self::find(&this, "stat", &stat)?;
        Self::command(&this, Command::SetStat(stat, None))
    }

    /// Sets a resource. Zero `health` kills it, and more revives it. Server only.
    #[func(gd_self)]
    fn set_resource(this: Gd<Self>, resource: StringName, amount: f64) -> Done {
        let resource = Self::find(&this, "resource", &resource)?;
        Self::command(&this, Command::SetResource(resource, amount))
    }

    /// Gives it an ability. Server only.
    #[func(gd_self)]
    fn learn(this: Gd<Self>, ability: StringName) -> Done {
        let ability = Self::find(&this, "ability", &ability)?;
        Self::command(&this, Command::Learn(ability))
    }

    /// Takes an ability away. Server only.
    #[func(gd_self)]
    fn forget(this: Gd<Self>, ability: StringName) -> Done {
        let ability = Self::find(&this, "ability", &ability)?;
        Self::command(&this, Command::Forget(ability))
    }

    /// Has it apply an effect to itself. With 0 `seconds` the effect has its own duration. Server
    /// only.
    #[func(gd_self)]
    fn apply_effect(
        this: Gd<Self>,
        effect: StringName,
        #[opt(default = 1)] stacks: i64,
        #[opt(default = 0.0)] seconds: f64,
    ) -> Done {
        let apply = Command::Apply {
            effect: Self::find(&this, "effect", &effect)?,
            stacks: convert::narrow("stacks", stacks)?,
            duration: Some(convert::duration(seconds)?).filter(|it| !it.is_zero()),
            applier: None,
        };
        Self::command(&this, apply)
    }

    /// Removes an effect, from every source. Server only.
    #[func(gd_self)]
    fn remove_effect(this: Gd<Self>, effect: StringName) -> Done {
        let effect = Self::find(&this, "effect", &effect)?;
        Self::command(&this, Command::RemoveEffect(effect))
    }

    /// Moves it to another team. Server only.
    #[func(gd_self)]
    fn set_team(this: Gd<Self>, team: i64) -> Done {
        Self::command(
            &this,
            Command::SetTeam(Team(convert::narrow("a team", team)?)),
        )
    }

    /// Makes it and another unit `enemies`, `allies` or `neutral` whatever their teams, as in a duel
    /// or a party. An empty relation leaves it to their teams again. Server only.
    #[func(gd_self)]
    fn set_relation(this: Gd<Self>, other: UnitArgument, relation: StringName) -> Done {
        let other = Self::required_id_on(&Self::locate(&this)?.0, &other)?;
        let relation = match relation.to_string().as_str() {
            "" => None,
            "enemies" => Some(Relation::Enemies),
            "allies" => Some(Relation::Allies),
            "neutral" => Some(Relation::Neutral),
            word => return Err(format!("`{word}` is not `enemies`, `allies` or `neutral`").into()),
        };
        Self::command(&this, Command::SetRelation(other, relation))
    }

    /// Moves it at once, out of reach of shots at where it was. Server only.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>, feet: Vector3) -> Done {
        Self::command(&this, Command::Teleport(convert::vec3(feet)?))
    }

    /// Sets where it respawns. Server only.
    #[func(gd_self)]
    fn set_home(this: Gd<Self>, feet: Vector3) -> Done {
        Self::command(&this, Command::SetHome(convert::vec3(feet)?))
    }

    /// Puts it here and takes it from the mover until `unpose`, as for a `NavigationAgent3D` or a
    /// rigid body. Call it before each tick. Server only.
    #[func(gd_self)]
    fn pose(this: Gd<Self>, feet: Vector3, facing: Vector3) -> Done {
        let pose = Command::Pose {
            position: convert::vec3(feet)?,
            facing_degrees: convert::facing_degrees(facing)?,
        };
        Self::command(&this, pose)
    }

    /// Gives it back to the mover. Server only.
    #[func(gd_self)]
    fn unpose(this: Gd<Self>) -> Done {
        Self::command(&this, Command::Unpose)
    }

    /// Seats it on another unit, until `dismount`, a teleport or the death of either. The seat is
    /// measured from the carrier's node. Server only.
    #[func(gd_self)]
    fn ride(this: Gd<Self>, carrier: UnitArgument, seat: Vector3) -> Done {
        let ride = Command::Ride {
            carrier: Self::required_id_on(&Self::locate(&this)?.0, &carrier)?,
            // The engine's units face +X, and a node faces -Z.
            seat: convert::vec3(Vector3::new(-seat.z, seat.y, seat.x))?,
        };
        Self::command(&this, ride)
    }

    /// Takes it off its carrier. Server only.
    #[func(gd_self)]
    fn dismount(this: Gd<Self>) -> Done {
        Self::command(&this, Command::Dismount)
    }

    /// Runs the `on_event` hooks of its effects for one of the pack's host `events`, with numbers
    /// by name. With a null `target` that is the unit itself. Server only.
    #[func(gd_self)]
    fn fire_event(
        this: Gd<Self>,
        event: StringName,
        target: UnitArgument,
        values: AnyDictionary,
    ) -> Done {
        let values = values.iter_shared().map(|(name, value)| {
            let number = value.try_to_relaxed::<f64>();
            let number = number.map_err(|_| format!("the value of `{name}` is not a number"))?;
            Ok((name.to_string(), number))
        });
        let fire = Command::Fire {
            event: event.to_string(),
            target: Self::id_on(&Self::locate(&this)?.0, &target)?,
            values: values.collect::<Answer<_>>()?,
        };
        Self::command(&this, fire)
    }

    /// Its cooldowns, resources and effects as text, which every later release can import.
    /// Server only.
    #[func(gd_self)]
    fn export_state(this: Gd<Self>) -> Answer<GString> {
        let (side, id) = Self::locate(&this)?;
        let saved = side.server()?.world().export(id);
        Ok(GString::from(&saved.ok_or("the unit has left")?.to_json()))
    }

    /// Replaces its cooldowns, resources and effects with those from `export_state`. Server only.
    #[func(gd_self)]
    fn import_state(this: Gd<Self>, saved: GString) -> Done {
        let saved = SavedUnit::from_json(&saved.to_string())?;
        Self::command(&this, Command::Import(saved))
    }
}

impl ForeshockUnit {
    fn command(this: &Gd<Self>, command: Command) -> Done {
        let (side, id) = Self::locate(this)?;
        Ok(side.server()?.world_mut().command(id, command)?)
    }
}
