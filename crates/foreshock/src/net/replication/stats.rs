//! The stats that everyone is told of: the bases of those that clients work out, and the final
//! values of those that they only display.

use super::codec::{read_real, write_real};
use super::{Codec, Replicate};
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{read_definition, write_definition};
use crate::rules::Rules;
use crate::rules::table::{Definition, StatId};
use crate::state::unit::Unit;

pub(super) struct Stats;

impl Replicate for Stats {
    fn affects_stats(_: &Rules) -> bool {
        true
    }

    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
        let (disclosure, bases) = (&codec.rules.disclosure, unit.bases.iter());
        for (stat, base) in bases.filter(|it| disclosure.stat(it.0).predicted) {
            w.flag(true);
            write_definition(w, *stat);
            write_real(*base, w);
        }
        w.flag(false);
        write_finals(unit, &disclosure.public.stats, w);
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        unit.bases.clear();
        while r.flag()? {
            let stat = read_definition(r, codec.rules)?;
            unit.bases.push((stat, read_real(r)?));
        }
        read_finals(unit, &codec.rules.disclosure.public.stats, r)
    }
}

pub(super) fn write_finals(unit: &Unit, ids: &[StatId], w: &mut BitWriter) {
    for id in ids {
        write_real(unit.stat(*id), w);
    }
}

pub(super) fn read_finals(unit: &mut Unit, ids: &[StatId], r: &mut BitReader<'_>) -> Decoded<()> {
    for id in ids {
        unit.stats[id.index()] = read_real(r)?;
    }
    Ok(())
}
