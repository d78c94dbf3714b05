//! What a script needs to animate a unit.

use foreshock::Stance;
use godot::prelude::*;

use super::ForeshockUnit;
use crate::convert::{self, record};
use crate::error::Answer;

#[godot_api(secondary)]
impl ForeshockUnit {
    /// In metres a second, with that of whatever carries it.
    #[func(gd_self)]
    fn get_velocity(this: Gd<Self>) -> Answer<Vector3> {
        Self::ask(&this, |unit, _| Ok(convert::vector(unit.velocity())))
    }

    /// How far above level it aims, in radians. It is 0 unless its type is `animated`.
    #[func(gd_self)]
    fn get_pitch(this: Gd<Self>) -> Answer<f32> {
        Self::ask(&this, |unit, _| Ok(unit.pitch_degrees().to_radians()))
    }

    /// One of `standing`, `crouching`, `airborne`, `riding` and `dead`.
    #[func(gd_self)]
    fn get_stance(this: Gd<Self>) -> Answer<StringName> {
        Self::ask(&this, |unit, _| {
            Ok(StringName::from(match unit.stance() {
                Stance::Crouching => "crouching",
                Stance::Airborne => "airborne",
                Stance::Riding => "riding",
                Stance::Dead => "dead",
                _ => "standing",
            }))
        })
    }

    /// The `name` of the clip that its hit boxes follow and how many `seconds` it has played, or
    /// nothing. Seek an `AnimationPlayer` there, and the model fits the boxes.
    #[func(gd_self)]
    fn get_clip(this: Gd<Self>) -> Answer<VarDictionary> {
        Self::ask(&this, |unit, _| {
            let clip = unit.clip();
            let clip = clip.map(|clip| record! { name: clip.name, seconds: clip.seconds });
            Ok(clip.unwrap_or_default())
        })
    }

    /// Its hit boxes, in the world. Each is a capsule with a `name`, a `radius`, and a line `from` one
    /// point `to` another.
    #[func(gd_self)]
    fn get_parts(this: Gd<Self>) -> Answer<Array<VarDictionary>> {
        Self::ask(&this, |unit, rules| {
            let parts = unit.parts().map(|part| {
                record! {
                    name: convert::name(rules, part.part),
                    radius: part.radius,
                    from: convert::vector(part.ends[0]),
                    to: convert::vector(part.ends[1]),
                }
            });
            Ok(parts.collect())
        })
    }

    /// The unit that it rides, or null.
    #[func(gd_self)]
    fn get_carrier(this: Gd<Self>) -> Answer<Option<Gd<ForeshockUnit>>> {
        Self::ask_for_unit(&this, |unit| unit.carrier())
    }
}
