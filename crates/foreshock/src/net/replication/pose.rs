//! A unit's position and facing.
//!
//! Unlike a component, a pose travels as a difference from the client's baseline, and goes into the
//! pose history even when its datagram comes out of order.

use super::Codec;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{Quantiser, difference, sum};
use crate::net::wire::{Decoded, within};
use crate::state::figure::{Figure, Stance};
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
        pitch: i8,
        /// All of it but its pitch, if any of that has changed.
        figure: Option<Figure>,
    },
}

impl PoseUpdate {
    /// The shortest way to tell `new` to a client that holds `old`.
    pub fn between(old: Option<Pose>, new: Pose) -> Self {
        match old.filter(|old| old.discontinuities == new.discontinuities) {
            Some(old) => Self::Relative {
                position: difference(new.position, old.position),
                yaw: new.yaw.wrapping_sub(old.yaw),
                pitch: new.figure.pitch.wrapping_sub(old.figure.pitch),
                figure: (level(new.figure) != level(old.figure)).then_some(new.figure),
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
            Self::Relative {
                position,
                yaw,
                pitch,
                figure,
            } => {
                let old = track?.get(tick.checked_sub(age.into())?)?;
                Pose {
                    position: sum(old.position, position),
                    yaw: old.yaw.wrapping_add(yaw),
                    figure: Figure {
                        pitch: old.figure.pitch.wrapping_add(pitch),
                        ..figure.unwrap_or(old.figure)
                    },
                    ..old
                }
            }
        })
    }

    pub fn write(self, age: u16, codec: &Codec<'_>, w: &mut BitWriter) {
        match self {
            Self::Relative {
                position,
                yaw,
                pitch,
                figure,
            } => {
                let is_plain = pitch == 0 && figure.is_none();
                if !w.flag(is_plain) {
                    w.bits(0b11, 2);
                    w.signed(pitch, 1);
                    w.maybe(figure, |w, figure| write_figure(figure, codec, w));
                }
                movement(age, codec).write_steps(w, position);
                w.signed(yaw as i8, 1);
            }
            Self::Unchanged => w.bits(0b00, 2),
            Self::Absolute(pose) => {
                w.bits(0b010, 3);
                POSITION.write_steps(w, pose.position);
                w.bits(
                    u16::from_le_bytes([pose.yaw, pose.discontinuities]).into(),
                    16,
                );
                w.small(pose.life);
                if w.flag(pose.figure != Figure::default()) {
                    w.signed(pose.figure.pitch, 1);
                    write_figure(pose.figure, codec, w);
                }
            }
        }
    }

    pub fn read(age: u16, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Self> {
        let (pitch, figure) = if r.flag()? {
            (0, None)
        } else if !r.flag()? {
            return Ok(Self::Unchanged);
        } else if r.flag()? {
            (r.signed(1)? as i8, r.maybe(|r| read_figure(0, codec, r))?)
        } else {
            return Self::read_absolute(codec, r).map(Self::Absolute);
        };
        Ok(Self::Relative {
            position: movement(age, codec).read_steps(r)?,
            yaw: r.signed(1)? as u8,
            pitch,
            figure,
        })
    }

    fn read_absolute(codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Pose> {
        let position = POSITION.read_steps(r)?;
        let [yaw, discontinuities] = (r.bits(16)? as u16).to_le_bytes();
        Ok(Pose {
            position,
            yaw,
            discontinuities,
            life: r.small()?,
            figure: (r.maybe(|r| read_figure(r.signed(1)? as i8, codec, r))?).unwrap_or_default(),
        })
    }
}

/// Gives a client's copy of a unit its newest pose.
pub(crate) fn apply(pose: Pose, unit: &mut Unit) {
    (unit.position, unit.facing) = (pose.feet().bounded(), pose.facing());
    (unit.discontinuities, unit.life) = (pose.discontinuities, pose.life);
    unit.figure = pose.figure;
}

fn level(figure: Figure) -> Figure {
    Figure { pitch: 0, ..figure }
}

/// Writes all but its pitch.
fn write_figure(figure: Figure, codec: &Codec<'_>, w: &mut BitWriter) {
    w.small(figure.stance as u8);
    w.small(figure.centimetres);
    if w.flag(figure.public != [0; 4]) {
        w.bits(u32::from_le_bytes(figure.public).into(), 32);
    }
    w.small(figure.clip);
    if w.flag(figure.clip_started != 0) {
        w.code(
            (codec.tick as u16).wrapping_sub(figure.clip_started).into(),
            3,
        );
    }
}

fn read_figure(pitch: i8, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Figure> {
    Ok(Figure {
        pitch,
        stance: Stance::ALL[within(r.small()?, ..Stance::ALL.len())?],
        centimetres: r.small()?,
        public: (r.maybe(|r| r.bits(32))?.unwrap_or(0) as u32).to_le_bytes(),
        clip: r.small()?,
        clip_started: (r.maybe(|r| r.code(3))?)
            .map_or(0, |age| codec.tick.wrapping_sub(age) as u16),
    })
}

/// The code for how far a unit moves in `age` ticks, sized for a walk at 5 m/s.
fn movement(age: u16, codec: &Codec<'_>) -> Quantiser {
    let steps = u32::from(age) * 5 * POSE_STEPS as u32 / codec.rate.0;
    Quantiser {
        steps: POSE_STEPS,
        order: (steps | 1).ilog2() + 1,
    }
}
