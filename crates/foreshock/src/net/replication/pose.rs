//! A unit's position and facing.
//!
//! Unlike a component, a pose travels as a difference from where the client's baseline was heading,
//! and goes into the pose history even when its datagram comes out of order.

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

/// A unit's velocity is taken over this many ticks. One would double its rounding error, and more
/// would lag behind its turns.
pub(crate) const TREND_TICKS: u64 = 2;
/// A larger turn in that time, in steps of yaw, is a glance that will not go on.
const TREND_TURN_MAX: u8 = 9;
/// By how many bits a trend is expected to shorten a change of position.
const TREND_GAIN_BITS: u32 = 3;

/// The poses of a unit that its client is sure to hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PoseBaseline {
    /// How many ticks ago. An age as long as the pose history stands for any older one.
    pub age: u16,
    /// Whether it also holds the pose [`TREND_TICKS`] before that.
    pub has_trend: bool,
}

impl PoseBaseline {
    /// The pose that the unit has on `tick` if it has gone on moving and turning as it was.
    #[inline(always)]
    pub fn expected(self, track: &Track, tick: u64) -> Option<Pose> {
        let held = tick.checked_sub(self.age.into())?;
        let mut pose = track.get(held)?;
        if self.has_trend {
            let before = track.get(held.checked_sub(TREND_TICKS)?)?;
            if before.discontinuities == pose.discontinuities {
                let ahead = |change: i32| change.wrapping_mul(self.age.into()) / TREND_TICKS as i32;
                let moved = difference(pose.position, before.position);
                let turned = pose.yaw.wrapping_sub(before.yaw) as i8;
                pose.position = sum(pose.position, moved.map(ahead));
                if turned.unsigned_abs() <= TREND_TURN_MAX {
                    pose.yaw = pose.yaw.wrapping_add(ahead(turned.into()) as u8);
                }
            }
        }
        Some(pose)
    }

    /// The order of the code for how far a unit is from where it was expected, sized for a walk at
    /// 5 m/s.
    fn order(self, codec: &Codec<'_>) -> u32 {
        let steps = u32::from(self.age) * 5 * POSE_STEPS as u32 / codec.rate.0;
        let order = (steps | 1).ilog2() + 1;
        order.saturating_sub(TREND_GAIN_BITS * u32::from(self.has_trend))
    }
}

/// A pose as it travels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PoseUpdate {
    Unchanged,
    Absolute(Pose),
    /// A change from the expected pose, with no death or teleport between.
    Relative {
        position: [i32; 3],
        yaw: u8,
        pitch: i8,
        /// All of it but its pitch, if any of that has changed.
        figure: Option<Figure>,
    },
}

impl PoseUpdate {
    /// The shortest way to tell `new` to a client that expects `old`.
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

    /// The pose on `tick`, or `None` if `track` lacks a pose of the baseline. `Unchanged` gives the
    /// newest pose, so it suits only the newest tick.
    #[inline(always)]
    pub fn resolve(self, track: Option<&Track>, tick: u64, baseline: PoseBaseline) -> Option<Pose> {
        Some(match self {
            Self::Absolute(pose) => pose,
            Self::Unchanged => track?.newest().1,
            Self::Relative {
                position,
                yaw,
                pitch,
                figure,
            } => {
                let old = baseline.expected(track?, tick)?;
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

    #[inline]
    pub fn write(self, baseline: PoseBaseline, codec: &Codec<'_>, w: &mut BitWriter) {
        match self {
            Self::Relative {
                position,
                yaw,
                pitch,
                figure,
            } => {
                let ([x, y, z], order) = (position, baseline.order(codec));
                let is_plain = y == 0 && pitch == 0 && figure.is_none();
                if !w.flag(is_plain) {
                    w.bits(0b11, 2);
                    w.maybe((y != 0).then_some(y), |w, y| w.signed(y, order));
                    w.signed(pitch, 1);
                    w.maybe(figure, |w, figure| write_figure(figure, codec, w));
                }
                w.pair([x, z], order);
                w.signed(yaw as i8, 2);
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

    #[inline(always)]
    pub fn read(baseline: PoseBaseline, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Self> {
        let order = baseline.order(codec);
        let (y, pitch, figure) = if r.flag()? {
            (0, 0, None)
        } else if !r.flag()? {
            return Ok(Self::Unchanged);
        } else if r.flag()? {
            (
                r.maybe(|r| r.signed(order))?.unwrap_or(0),
                r.signed(1)? as i8,
                r.maybe(|r| read_figure(0, codec, r))?,
            )
        } else {
            return Self::read_absolute(codec, r).map(Self::Absolute);
        };
        let [x, z] = r.pair(order)?;
        Ok(Self::Relative {
            position: [x, y, z],
            yaw: r.signed(2)? as u8,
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
