//! The context and the codes that components share.

use crate::net::wire::bits::{BitReader, BitWriter, expand};
use crate::net::wire::{Decoded, within};
use crate::rules::Rules;
use crate::rules::formula::finite;
use crate::state::time::{Rate, Time};
use crate::world::World;

/// A time less than a quarter of this range from now travels as its low bits.
const NEAR_BITS: u32 = 11;

/// What both sides must agree on to read a record.
#[derive(Clone, Copy)]
pub(crate) struct Codec<'a> {
    pub rules: &'a Rules,
    pub rate: Rate,
    /// The tick of the snapshot.
    pub tick: u64,
}

impl<'a> Codec<'a> {
    /// For the snapshots of the tick that `world` has just run.
    pub fn of(world: &'a World) -> Self {
        Self {
            rules: world.rules(),
            rate: world.config().rate,
            tick: world.tick(),
        }
    }

    /// Writes a time, rounded up to a tick. Its bits change only when it comes near or recedes.
    pub(super) fn write_time(&self, time: Time, w: &mut BitWriter) {
        let tick = time.tick();
        if w.flag(Time::ZERO < time && time < Time::NEVER) {
            match w.flag(tick.abs_diff(self.tick) < 1 << (NEAR_BITS - 2)) {
                true => w.bits(tick, NEAR_BITS),
                false => w.wide(tick),
            }
        }
    }

    /// Zero and never share one code, which reads as `absent`. No field can be both.
    pub(super) fn read_time(&self, absent: Time, r: &mut BitReader<'_>) -> Decoded<Time> {
        let tick = r.maybe(|r| match r.flag()? {
            true => Ok(expand(r.bits(NEAR_BITS)?, NEAR_BITS, self.tick)),
            false => within(r.wide()?, ..1 << 60),
        })?;
        Ok(tick.map_or(absent, Time::of_tick))
    }
}

/// Writes a number exactly. A whole one takes few bits.
pub(super) fn write_real(value: f64, w: &mut BitWriter) {
    if w.flag(f64::from(value as i32) == value) {
        w.signed(value as i32, 5);
    } else {
        w.bits(value.to_bits(), 64);
    }
}

pub(super) fn read_real(r: &mut BitReader<'_>) -> Decoded<f64> {
    match r.flag()? {
        true => r.signed(5).map(f64::from),
        false => r.bits(64).map(|bits| finite(f64::from_bits(bits))),
    }
}
