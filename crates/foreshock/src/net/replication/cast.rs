//! As much of a unit's cast as a cast bar shows.

use super::{Codec, Replicate};
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{read_definition, write_definition};
use crate::state::cast::Cast;
use crate::state::ids::Path;
use crate::state::time::Time;
use crate::state::unit::Unit;

pub(super) struct CastBar;

impl Replicate for CastBar {
    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
        w.maybe(unit.cast.as_ref(), |w, cast| {
            write_definition(w, cast.ability);
            w.flag(cast.channelling);
            codec.write_time(cast.started, w);
            if w.flag(cast.ends < Time::NEVER) {
                w.code(cast.bar_length().tick(), 3);
            }
        });
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        unit.cast = r.maybe(|r| {
            let (ability, channelling) = (read_definition(r, codec.rules)?, r.flag()?);
            let started = codec.read_time(Time::ZERO, r)?;
            let length = r.maybe(|r| r.code(3))?.map_or(Time::NEVER, Time::of_tick);
            Ok(Cast {
                ability,
                path: Path::default(),
                target: None,
                target_life: 0,
                channelling,
                started,
                ends: started + length,
                lateness: Time::ZERO,
                charge_up: Time::ZERO,
                released: Time::NEVER,
                release_view: None,
                next_pulse: Time::NEVER,
                every: Time::NEVER,
                pulses: 0,
                charge: 0.0,
            })
        })?;
        Ok(())
    }
}
