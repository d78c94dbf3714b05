//! As much of a unit's casts as cast bars show, and the last that it completed.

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
        for lane in &unit.lanes {
            w.maybe(lane.cast.as_ref(), |w, cast| write_cast(cast, codec, w));
        }
        if codec.rules.reads_last_cast {
            w.maybe(unit.last_cast, write_definition);
        }
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        for lane in &mut unit.lanes {
            lane.cast = r.maybe(|r| read_cast(codec, r))?;
        }
        if codec.rules.reads_last_cast {
            unit.last_cast = r.maybe(|r| read_definition(r, codec.rules))?;
        }
        Ok(())
    }
}

fn write_cast(cast: &Cast, codec: &Codec<'_>, w: &mut BitWriter) {
    write_definition(w, cast.ability);
    w.flag(cast.channelling);
    codec.write_time(cast.started, w);
    if w.flag(cast.ends < Time::NEVER) {
        w.code(cast.bar_length().tick(), 3);
    }
}

fn read_cast(codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<Cast> {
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
}
