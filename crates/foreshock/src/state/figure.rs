//! What others see of a body besides its place, and what its mover keeps between ticks.

use std::f32::consts::FRAC_PI_2;

use super::ids::UnitId;
use crate::rules::body::ClipNumber;
use crate::rules::defs::UnitDef;
use crate::space::{Capsule, Vec3};

const PITCH_STEPS: f32 = 127.0 / FRAC_PI_2;

/// How a unit holds itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stance {
    /// On its feet, still or walking.
    #[default]
    Standing,
    /// Crouched on the ground.
    Crouching,
    /// Jumping or falling.
    Airborne,
    /// In a seat on another unit.
    Riding,
    /// At zero health.
    Dead,
}

impl Stance {
    /// In the order of their numbers in state and on the wire.
    pub(crate) const ALL: [Self; 5] = [
        Self::Standing,
        Self::Crouching,
        Self::Airborne,
        Self::Riding,
        Self::Dead,
    ];
}

/// The part of a pose that an animation needs. It is all zeros for a unit that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Figure {
    pub stance: Stance,
    /// How far above level it aims, in 127ths of a right angle.
    pub pitch: i8,
    /// Its height, or 0 for that of its definition.
    pub centimetres: u16,
    /// [`Motion::public`](crate::Motion::public).
    pub public: [u8; 4],
    pub clip: ClipNumber,
    /// The low bits of the tick on which the clip began.
    pub clip_started: u16,
}

impl Figure {
    #[inline]
    pub fn height(&self, def: &UnitDef) -> f32 {
        match self.centimetres {
            0 => def.height,
            centimetres => f32::from(centimetres) / 100.0,
        }
    }

    pub fn set_height(&mut self, metres: f32, def: &UnitDef) {
        self.centimetres = match metres == def.height {
            true => 0,
            false => ((metres * 100.0 + 0.5) as u16).max(1),
        };
    }

    #[inline]
    pub fn capsule(&self, def: &UnitDef, feet: Vec3) -> Capsule {
        Capsule {
            feet,
            radius: def.radius,
            height: self.height(def),
        }
    }

    /// The muzzle sinks with a crouch.
    #[inline]
    pub fn muzzle(&self, def: &UnitDef, feet: Vec3) -> Vec3 {
        feet + Vec3::Y * (def.muzzle * (self.height(def) / def.height))
    }

    pub fn pitch_radians(&self) -> f32 {
        f32::from(self.pitch) / PITCH_STEPS
    }

    pub fn aim_along(&mut self, direction: Vec3) {
        let steps = libm::atan2f(direction.y, direction.flat().length()) * PITCH_STEPS;
        self.pitch = (steps + 0.5_f32.copysign(steps)) as i8;
    }
}

/// What movement keeps between ticks, besides the position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Locomotion {
    pub character: Character,
    /// Whether it has teleported since its mover last ran.
    pub teleported: bool,
    pub support: Option<Support>,
    /// Its player's view lag on the last tick. It is kept only while the host has moving scenery.
    pub lag: u16,
    pub ride: Option<Ride>,
}

/// The character mover's own state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Character {
    /// In metres a second, without shoves and what carries it.
    pub momentum: Vec3,
    /// How far above its feet it touches the ground. `None` in the air.
    pub touch: Option<f32>,
    /// Ticks for which it can still jump, after walking off an edge.
    pub edge_grace: u8,
    /// Ticks for which a press of jump still waits for the ground.
    pub jump_grace: u8,
}

/// The solid object that carries a unit along.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Support {
    pub solid: u64,
    /// Where that was on the last tick.
    pub centre: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ride {
    pub carrier: UnitId,
    /// From the carrier's feet, with x along its facing.
    pub seat: Vec3,
}

/// The buttons for the mover that went down in any of this tick's inputs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Taps {
    pub host: [u8; 4],
    pub jump: bool,
}
