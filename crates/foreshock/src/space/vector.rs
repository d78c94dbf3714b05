//! Points and directions.

use std::f32::consts::{PI, TAU};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use super::{greater, lesser, within};
use crate::limits::EXTENT_MAX;

/// A point or a direction, in metres. Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    /// The way that a new unit faces.
    pub x: f32,
    /// Up.
    pub y: f32,
    /// The other level axis.
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// The way that a new unit faces.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// Up.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);

    /// A vector from its parts.
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The distance from the origin.
    #[inline]
    pub fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    /// The distance to another point.
    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        (other - self).length()
    }

    /// The same direction with length 1, or `None` if this is under a micrometre or not finite.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        let length = self.length();
        if length.is_finite() {
            return (length >= 1e-6).then(|| self.divided(length));
        }
        // The squared length overflowed, although the components may be finite.
        let scaled = self * 1e-24;
        let length = scaled.length();
        length.is_finite().then(|| scaled.divided(length))
    }

    /// The point a fraction `t` of the way to `other`.
    #[inline]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        self + (other - self) * t
    }

    #[inline]
    pub(crate) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    /// The horizontal part.
    pub(crate) fn flat(self) -> Self {
        Self { y: 0.0, ..self }
    }

    /// The angle from +X toward +Z, in -pi..=pi. It is 0 for a vertical vector.
    pub(crate) fn yaw(self) -> f32 {
        libm::atan2f(self.z + 0.0, self.x + 0.0)
    }

    /// The level unit vector with this yaw.
    pub(crate) fn from_yaw(yaw: f32) -> Self {
        let (sin, cos) = libm::sincosf(yaw);
        Self::new(cos, 0.0, sin)
    }

    /// Turned about Y, so that its yaw grows by `yaw`.
    pub(crate) fn turned(self, yaw: f32) -> Self {
        let (sin, cos) = libm::sincosf(yaw);
        let Self { x, y, z } = self;
        Self::new(x * cos - z * sin, y, x * sin + z * cos)
    }

    /// As seen by something with this level heading: x is along it, and z to its right.
    #[inline]
    pub(crate) fn relative_to(self, heading: Self) -> Self {
        self.turned_to(Self::new(heading.x, 0.0, -heading.z))
    }

    /// The reverse of [`relative_to`](Self::relative_to).
    #[inline]
    pub(crate) fn turned_to(self, heading: Self) -> Self {
        let Self { x, y, z } = self;
        Self::new(
            x * heading.x - z * heading.z,
            y,
            x * heading.z + z * heading.x,
        )
    }

    /// This unit vector, turned toward another by at most an angle. An about-turn stays level.
    pub(crate) fn turned_toward(self, direction: Self, max_radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(within(max_radians, 0.0, PI));
        let across = self.cross(direction).cross(self);
        if libm::atan2f(across.length(), self.dot(direction)) <= max_radians {
            return direction;
        }
        let across = across.normalized().unwrap_or_else(|| self.sideways());
        (self * cos + across * sin).normalized().unwrap_or(self)
    }

    /// A unit vector in the cone about this one, uniform if `u` and `v` are uniform in 0..1.
    pub(crate) fn scattered(self, half_angle: f32, u: f32, v: f32) -> Self {
        // Working in 1 - cos keeps a narrow cone from rounding to a line.
        let half_sin = libm::sinf(within(half_angle, 0.0, PI) * 0.5);
        let drop = 2.0 * half_sin * half_sin * u;
        let spread = greater(0.0, drop * (2.0 - drop)).sqrt();
        let (sin, cos) = libm::sincosf(TAU * v);
        let side = self.sideways();
        self * (1.0 - drop) + (side * cos + side.cross(self) * sin) * spread
    }

    /// Bounced off a surface with this unit normal.
    pub(crate) fn reflected(self, normal: Self) -> Self {
        self - normal * (2.0 * self.dot(normal))
    }

    /// Clamped to the world, with no NaN and no negative zero, so that it is fit to be stored.
    #[inline]
    pub(crate) fn bounded(self) -> Self {
        let bound = |part: f32| {
            if part.is_nan() {
                0.0
            } else {
                within(part, -EXTENT_MAX, EXTENT_MAX) + 0.0
            }
        };
        Self::new(bound(self.x), bound(self.y), bound(self.z))
    }

    pub(super) const fn splat(part: f32) -> Self {
        Self::new(part, part, part)
    }

    pub(super) fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The lesser on each axis.
    pub(super) fn least(self, other: Self) -> Self {
        self.zip(other, lesser)
    }

    /// The greater on each axis.
    pub(super) fn greatest(self, other: Self) -> Self {
        self.zip(other, greater)
    }

    /// Dividing, unlike multiplying by the inverse, leaves an axis exactly 1 long.
    pub(super) fn divided(self, divisor: f32) -> Self {
        Self::new(self.x / divisor, self.y / divisor, self.z / divisor)
    }

    /// A level unit vector at right angles to this one.
    fn sideways(self) -> Self {
        let side = Self::new(-self.z, 0.0, self.x);
        side.normalized().unwrap_or(Self::X)
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(f32, f32) -> f32) -> Self {
        Self::new(
            combine(self.x, other.x),
            combine(self.y, other.y),
            combine(self.z, other.z),
        )
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;

    #[inline]
    fn mul(self, scale: f32) -> Self {
        Self::new(self.x * scale, self.y * scale, self.z * scale)
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f32; 3] {
    #[inline]
    fn from(vector: Vec3) -> Self {
        [vector.x, vector.y, vector.z]
    }
}
