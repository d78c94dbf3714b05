//! The unit that a unit rides, so that the carrier's player can show it in its seat.

use super::{Codec, Replicate};
use crate::net::wire::Decoded;
use crate::net::wire::bits::{BitReader, BitWriter};
use crate::net::wire::values::{SlotBits, read_exact, write_exact};
use crate::state::figure::Ride;
use crate::state::unit::Unit;

pub(super) struct Seat;

impl Replicate for Seat {
    fn write(unit: &Unit, _: &Codec<'_>, w: &mut BitWriter) {
        let ride = unit.locomotion.ride;
        SlotBits::ALL.write(w, ride.map(|it| it.carrier));
        ride.inspect(|ride| write_exact(w, ride.seat));
    }

    fn read(unit: &mut Unit, _: &Codec<'_>, r: &mut BitReader<'_>) -> Decoded<()> {
        unit.locomotion.ride = match SlotBits::ALL.read(r)? {
            Some(carrier) => Some(Ride {
                carrier,
                seat: read_exact(r)?,
            }),
            None => None,
        };
        Ok(())
    }
}
