//! Places, and how one fits in a formula's `f64`.

use super::formula::Role;
use crate::space::Vec3;

/// Where a step acts or a formula measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    /// A unit's centre. It follows the unit, so an object can home on it.
    Unit(Role),
    Point,
    Aim,
    /// A value that was kept or worked out. It is `None` if that needed a unit that has left.
    Fixed(Option<Vec3>),
}

/// Each coordinate is a signed count of steps.
const AXIS_BITS: u32 = 20;
const AXIS_MAX: f32 = ((1 << (AXIS_BITS - 1)) - 1) as f32;
/// The scale goes from 1 to 7, in the three bits below the exponent's highest. That makes the
/// `f64` a normal number, which survives every copy and comparison.
const SCALE_SHIFT: u32 = 59;

fn steps_per_metre(scale: u64) -> f32 {
    (1024 >> scale) as f32
}

/// A point as a formula's value, with 0 for none.
///
/// It is exact to a millimetre within a kilometre of the origin, and to a millionth of the distance
/// beyond. That lets a `let` hold a place with no second kind of value in the state.
pub(crate) fn pack(point: Option<Vec3>) -> f64 {
    let Some(point) = point else { return 0.0 };
    let axes = <[f32; 3]>::from(point.bounded());
    let furthest = axes.into_iter().map(f32::abs).fold(0.0, f32::max);
    let fits = |scale: &u64| furthest * steps_per_metre(*scale) <= AXIS_MAX;
    let scale = (1..7).find(fits).unwrap_or(7);
    let bits = axes.into_iter().fold(0, |bits, axis| {
        let steps = (axis * steps_per_metre(scale)).round() as i64;
        bits << AXIS_BITS | steps as u64 & ((1 << AXIS_BITS) - 1)
    });
    // The highest of the 60 bits takes the place of the sign.
    let (sign, rest) = (bits >> SCALE_SHIFT, bits & ((1 << SCALE_SHIFT) - 1));
    f64::from_bits(sign << 63 | scale << SCALE_SHIFT | rest)
}

pub(crate) fn unpack(value: f64) -> Option<Vec3> {
    let word = value.to_bits();
    let scale = Some(word >> SCALE_SHIFT & 7).filter(|scale| *scale != 0)?;
    let bits = (word >> 63) << SCALE_SHIFT | word & ((1 << SCALE_SHIFT) - 1);
    let axis = |place: u32| {
        let steps = (bits << (64 - AXIS_BITS * place)) as i64 >> (64 - AXIS_BITS);
        steps as f32 / steps_per_metre(scale)
    };
    Some(Vec3::new(axis(3), axis(2), axis(1)).bounded())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::EXTENT_MAX;
    use crate::rng::DeterministicRng;

    #[test]
    fn a_packed_point_is_a_normal_number_and_comes_back_close() {
        let mut rng = DeterministicRng::from_key(7);
        for round in 0..10_000 {
            let extent = EXTENT_MAX / (1 << (round % 20)) as f32;
            let point = Vec3::from([(); 3].map(|()| (rng.double() as f32 * 2.0 - 1.0) * extent));
            let value = pack(Some(point));
            assert!(value.is_normal());
            let back = unpack(value).unwrap();
            assert!(back.distance(point) <= 0.002_f32.max(point.length() * 4e-6));
        }
        assert_eq!(unpack(pack(Some(Vec3::ZERO))), Some(Vec3::ZERO));
        assert_eq!(unpack(pack(None)), None);
    }
}
