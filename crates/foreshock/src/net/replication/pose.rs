//! A unit's position and facing.
//!
//! Unlike a component, a pose travels as a difference from the client's baseline, and goes into the
//! pose history even when its datagram comes out of order.

use super::Codec;
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{Quantiser, difference, sum};
use crate::state::history::{POSE_STEPS, Pose, Track};
use crate::state::unit::Unit;

const POSITION: Quantiser = Quantiser {
    steps: POSE_STEPS,
    order: 10,
};

/// A pose as it travels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PoseUpdate {
    Unchanged,
    Absolute(Pose),
    /// A change from the pose at the baseline, with no death or teleport between.
    Relative {
        position: [i32; 3],
        yaw: u8,
    },
}

impl PoseUpdate {
    /// The shortest way to tell `new` to a client that holds `old`.
    pub fn between(old: Option<Pose>, new: Pose) -> Self {
        match old.filter(|old| old.discontinuities == new.discontinuities) {
            Some(old) => Self::Relative {
                position: difference(new.position, old.position),
                yaw: new.yaw.wrapping_sub(old.yaw),
            },
            None => Self::Absolute(new),
        }
    }

    /// The pose on `tick`, for a baseline `age` ticks before it. `None` if `track` lacks the pose
    /// that this is relative to. `Unchanged` gives the newest pose, so it suits only the newest
    /// tick.
    pub fn resolve(self, track: Option<&Track>, tick: u64, age: u16) -> Option<Pose> {
        Some(match self {
            Self::Absolute(pose) => pose,
            Self::Unchanged => track?.newest().1,
            Self::Relative { position, yaw } => {
                let old = track?.get(tick.checked_sub(age.into())?)?;
                Pose {
                    position: sum(old.position, position),
                    yaw: old.yaw.wrapping_add(yaw),
                    ..old
                }
            }
        })
    }

    pub fn write(self, age: u16, codec: &Codec<'_>, w: &mut BitWriter) {
        match self {
            Self::Relative { position, yaw } => {
                w.flag(true);
                movement(age, codec).write_steps(w, position);
                w.signed(yaw as i8, 1);
            }
            Self::Unchanged => w.bits(0b00, 2),
            Self::Absolute(pose) => {
                w.bits(0b10, 2);
                POSITION.write_steps(w, pose.position);
                w.bits(
                    u16::from_le_bytes([pose.yaw, pose.discontinuities]).into(),
                    16,
                );
                w.small(pose.life);
            }
        }
    }

    pub fn read(age: u16, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Self> {
        if r.flag()? {
            let (position, yaw) = (movement(age, codec).read_steps(r)?, r.signed(1)? as u8);
            return Ok(Self::Relative { position, yaw });
        }
        let pose = r.maybe(|r| {
            let position = POSITION.read_steps(r)?;
            let [yaw, discontinuities] = (r.bits(16)? as u16).to_le_bytes();
            Ok(Pose {
                position,
                yaw,
                discontinuities,
                life: r.small()?,
            })
        })?;
        Ok(pose.map_or(Self::Unchanged, Self::Absolute))
    }
}

/// Gives a client's copy of a unit its newest pose.
pub(crate) fn apply(pose: Pose, unit: &mut Unit) {
    (unit.position, unit.facing) = (pose.feet().bounded(), pose.facing());
    (unit.discontinuities, unit.life) = (pose.discontinuities, pose.life);
}

/// The code for how far a unit moves in `age` ticks, sized for a walk at 5 m/s.
fn movement(age: u16, codec: &Codec<'_>) -> Quantiser {
    let steps = u32::from(age) * 5 * POSE_STEPS as u32 / codec.rate.0;
    Quantiser {
        steps: POSE_STEPS,
        order: (steps | 1).ilog2() + 1,
    }
}
