//! Health, and the other resources that everyone is told of.

use super::{Codec, Replicate};
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::{Decoded, narrow};
use crate::rules::Rules;
use crate::rules::table::{Definition, ResourceId};
use crate::state::time::Quantity;
use crate::state::unit::Unit;

pub(super) struct Resources;

impl Replicate for Resources {
    fn affects_stats(rules: &Rules) -> bool {
        // `alive` counts as a read of effects, and depends on health.
        rules.stats_read_effects || rules.resources.defs.iter().any(|def| def.feeds_stats)
    }

    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
        write_amounts(unit, &codec.rules.disclosure.public.resources, codec, w);
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        read_amounts(unit, &codec.rules.disclosure.public.resources, codec, r)
    }
}

/// An amount that no prediction reads is rounded up. Rounded that way, health still tells whether
/// the unit lives and which hit kills it.
pub(super) fn write_amounts(unit: &Unit, ids: &[ResourceId], codec: &Codec<'_>, w: &mut BitWriter) {
    let one = codec.rate.per_second() as u64;
    for id in ids {
        let exact = codec.rules.disclosure.resource(*id).predicted;
        let value = unit.pool(*id).0 as u64;
        if exact && w.flag(!value.is_multiple_of(one)) {
            w.wide(value);
        } else {
            w.code(value.div_ceil(one), 8);
        }
    }
}

pub(super) fn read_amounts(
    unit: &mut Unit,
    ids: &[ResourceId],
    codec: &Codec<'_>,
    r: &mut BitReader<'_>,
) -> Decoded<()> {
    for id in ids {
        let exact = codec.rules.disclosure.resource(*id).predicted;
        let value = match exact && r.flag()? {
            true => r.wide()?,
            false => r.code(8)?.saturating_mul(codec.rate.per_second() as u64),
        };
        unit.pools[id.index()].value = Quantity(narrow(value)?);
    }
    Ok(())
}
