//! A unit's effects, with what their modifiers, shields and before-hooks read.
//!
//! No effect names its applier, which may be hidden from some of those who are sent this.

use super::codec::{read_real, write_real};
use super::{Codec, Replicate};
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{read_definition, write_definition};
use crate::net::wire::{Decoded, narrow};
use crate::rules::Rules;
use crate::state::credit::Credit;
use crate::state::effect::Effect;
use crate::state::ids::{Team, UnitId};
use crate::state::time::Time;
use crate::state::unit::Unit;

pub(super) struct Effects;

impl Replicate for Effects {
    fn affects_stats(_: &Rules) -> bool {
        true
    }

    fn write(unit: &Unit, codec: &Codec<'_>, w: &mut BitWriter) {
        let mut next_serial = 0;
        for effect in &unit.effects {
            debug_assert!(
                effect.serial >= next_serial,
                "effects are in order of serial"
            );
            w.flag(true);
            w.code((effect.serial - next_serial).into(), 1);
            next_serial = effect.serial + 1;
            write_effect(effect, unit.id, codec, w);
        }
        w.flag(false);
    }

    fn read(unit: &mut Unit, codec: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        unit.effects.clear();
        unit.next_serial = 0;
        while r.flag()? {
            unit.next_serial = narrow(u64::from(unit.next_serial) + r.code(1)? + 1)?;
            let effect = read_effect(unit.next_serial - 1, unit, codec, r)?;
            unit.effects.push(effect);
        }
        Ok(())
    }
}

#[inline]
fn write_effect(effect: &Effect, bearer: UnitId, codec: &Codec<'_>, w: &mut BitWriter) {
    let def = &codec.rules.effects[effect.effect_type];
    let sharing = codec.rules.disclosure.effect(effect.effect_type);
    write_definition(w, effect.effect_type);
    w.small(effect.stacks - 1);
    codec.write_time(effect.expires, w);
    if def.expire_one {
        w.wide(effect.span.0 as u64);
    }
    if def.absorb.is_some() {
        write_real(effect.absorb, w);
    }
    if def.charms {
        w.code(effect.credit.team.0.into(), 2);
    }
    if sharing.judges_attacks {
        w.flag(effect.credit.source == bearer);
        codec.write_time(effect.proc_ready, w);
        codec.write_time(effect.applied, w);
    }
    for place in set_bits(sharing.public_captures) {
        write_real(effect.captures.values[place], w);
    }
}

fn read_effect(
    serial: u32,
    bearer: &Unit,
    codec: &Codec<'_>,
    r: &mut BitReader<'_>,
) -> Decoded<Effect> {
    let credit = Credit::new(UnitId::UNKNOWN, bearer.team);
    let mut effect = Effect::new(read_definition(r, codec.rules)?, serial, credit);
    let def = &codec.rules.effects[effect.effect_type];
    let sharing = codec.rules.disclosure.effect(effect.effect_type);
    (effect.inert, effect.stacks) = (true, r.positive()?);
    effect.expires = codec.read_time(Time::NEVER, r)?;
    if def.expire_one {
        effect.span = Time::bounded(r.wide()? as i64);
    }
    if def.absorb.is_some() {
        effect.absorb = read_real(r)?;
    }
    if def.charms {
        effect.credit.team = Team(narrow(r.code(2)?)?);
    }
    if sharing.judges_attacks {
        if r.flag()? {
            effect.credit.source = bearer.id;
        }
        effect.proc_ready = codec.read_time(Time::ZERO, r)?;
        effect.applied = codec.read_time(Time::ZERO, r)?;
    }
    effect.captures.unknown = !sharing.public_captures;
    for place in set_bits(sharing.public_captures) {
        effect.captures.values[place] = read_real(r)?;
    }
    Ok(effect)
}

fn set_bits(mask: u8) -> impl Iterator<Item = usize> {
    let width = (u8::BITS - mask.leading_zeros()) as usize;
    (0..width).filter(move |place| mask >> place & 1 != 0)
}
