//! A unit's own team. A charm's team comes with that effect, so that a client can predict its end.

use super::{Codec, Replicate};
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::{Decoded, narrow};
use crate::rules::Rules;
use crate::state::ids::Team;
use crate::state::unit::Unit;

pub(super) struct OwnTeam;

impl Replicate for OwnTeam {
    fn affects_stats(_: &Rules) -> bool {
        true
    }

    fn write(unit: &Unit, _: &Codec<'_>, w: &mut BitWriter) {
        w.code(unit.own_team.0.into(), 2);
    }

    fn read(unit: &mut Unit, _: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        unit.own_team = Team(narrow(r.code(2)?)?);
        Ok(())
    }
}
