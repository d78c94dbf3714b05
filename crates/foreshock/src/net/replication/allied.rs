//! The resources and stats that only a unit's allies are told of.

use super::resources::{read_amounts, write_amounts};
use super::stats::{read_finals, write_finals};
use super::{Codec, Replicate};
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::rules::Rules;
use crate::rules::defs::Visible;
use crate::state::unit::Unit;

pub(super) struct Allied;

impl Replicate for Allied {
    const VISIBLE: Visible = Visible::Allies;

    fn is_used(rules: &Rules) -> bool {
        !rules.disclosure.allied.is_empty()
    }

    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
        let shown = &codec.rules.disclosure.allied;
        write_amounts(unit, &shown.resources, codec, w);
        write_finals(unit, &shown.stats, w);
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        let shown = &codec.rules.disclosure.allied;
        unit.access = Self::VISIBLE;
        read_amounts(unit, &shown.resources, codec, r)?;
        read_finals(unit, &shown.stats, r)
    }
}
