//! The legs of others' solid objects. Movement is predicted against them, so nothing is rounded.

use super::Codec;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{read_exact, write_exact};
use crate::net::wire::{Decoded, within};
use crate::space::{Vec3, Volume};
use crate::state::ids::UnitId;
use crate::state::object::Trajectory;
use crate::state::solid::{Leg, Solid};
use crate::state::time::Time;

/// The most that one item takes.
pub(crate) const LEG_BITS_MAX: usize = 1_000;

impl Codec<'_> {
    /// `None` tells the client to forget the leg.
    pub fn write_leg(&self, serial: u64, leg: Option<&Leg>, w: &mut BitWriter) {
        w.wide(serial);
        w.maybe(
            leg,
            |w,
             Leg {
                 solid,
                 first_tick,
                 end_tick,
                 ..
             }| {
                w.wide(self.tick - first_tick);
                w.maybe(*end_tick, |w, end| w.small(self.tick - end));
                w.bits(solid.id, 64);
                w.wide(solid.serial);
                write_exact(w, solid.heading);
                w.flag(matches!(solid.volume, Volume::Box(_)));
                write_exact(
                    w,
                    match solid.volume {
                        Volume::Sphere(radius) => Vec3::X * radius,
                        Volume::Box(half) => half,
                    },
                );
                w.wide(solid.trajectory.since.0 as u64);
                write_exact(w, solid.trajectory.from);
                write_exact(w, solid.trajectory.velocity);
            },
        );
    }

    pub fn read_leg(&self, r: &mut BitReader<'_>) -> Decoded<(u64, Option<Leg>)> {
        let serial = r.wide()?;
        let ago = |age: u64| Ok(self.tick - within(age, ..=self.tick)?);
        let leg = r.maybe(|r| {
            let (first_tick, end_tick) = (ago(r.wide()?)?, r.maybe(|r| ago(r.small()?))?);
            let (id, object_serial, heading) = (r.bits(64)?, r.wide()?, read_exact(r)?);
            within(heading.length(), 0.99..1.01)?;
            let (is_box, size) = (r.flag()?, read_exact(r)?);
            let size = Vec3::from(<[f32; 3]>::from(size).map(f32::abs));
            let solid = Solid {
                id,
                serial: object_serial,
                source: UnitId::UNKNOWN,
                heading,
                volume: if is_box {
                    Volume::Box(size)
                } else {
                    Volume::Sphere(size.x)
                },
                trajectory: Trajectory {
                    since: Time::bounded(r.wide()? as i64),
                    from: read_exact(r)?,
                    velocity: read_exact(r)?,
                    gravity: 0.0,
                },
            };
            Ok(Leg {
                serial,
                solid,
                first_tick,
                end_tick,
            })
        })?;
        Ok((serial, leg))
    }
}
