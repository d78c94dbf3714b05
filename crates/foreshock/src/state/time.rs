//! Exact time. Nothing here depends on the tick rate except [`Rate`].

use std::ops::{Add, AddAssign, Sub};
use std::time::Duration;

use crate::limits::RESOURCE_MAX;

/// An instant or a span, in ten-thousandths of a tick. A whole number of milliseconds is exact at
/// any tick rate, so remainders carry without drift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time(pub i64);

impl Time {
    pub const ZERO: Self = Self(0);

    pub const TICK: Self = Self(10_000);

    /// Later than any tick. Adding a span to it leaves it as it is.
    pub const NEVER: Self = Self(1 << 61);

    pub fn of_tick(tick: u64) -> Self {
        Self((tick as i64).saturating_mul(Self::TICK.0)).min(Self::NEVER)
    }

    /// The first tick at or after this time.
    pub fn tick(self) -> u64 {
        (self.0.max(0) as u64).div_ceil(Self::TICK.0 as u64)
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self::bounded((self.0 as f64 * factor) as i64)
    }

    pub fn bounded(raw: i64) -> Self {
        Self(raw.clamp(-Self::NEVER.0, Self::NEVER.0))
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::bounded(self.0 + other.0)
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::bounded(self.0 - other.0)
    }
}

/// An amount of a resource, in fixed point. Its scale is that of [`Time`] to a second, so that
/// regeneration adds up to the same amount at any tick rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Quantity(pub i64);

/// The tick rate, and the conversions that depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rate(pub u32);

impl Rate {
    /// About 30 years. A span this long is taken as endless.
    pub const ENDLESS_SECONDS: f64 = 1e9;

    pub fn per_second(self) -> i64 {
        i64::from(self.0) * Time::TICK.0
    }

    /// Rounds down, so that three thirds of a second end within the second.
    pub fn span(self, seconds: f64) -> Time {
        if seconds >= Self::ENDLESS_SECONDS {
            return Time::NEVER;
        }
        Time((seconds.max(0.0) * self.per_second() as f64 + 1e-4) as i64)
    }

    /// A span that something repeats at: at least a millisecond, whatever a formula says.
    pub fn period(self, seconds: f64) -> Time {
        self.span(seconds.max(0.001))
    }

    pub fn seconds(self, span: Time) -> f64 {
        (span.0 as f64 / self.per_second() as f64).min(Self::ENDLESS_SECONDS)
    }

    pub fn duration(self, span: Time) -> Duration {
        Duration::from_secs_f64(self.seconds(span).max(0.0))
    }

    /// The fewest ticks that cover `duration`.
    pub fn ticks(self, duration: Duration) -> u64 {
        self.span(duration.as_secs_f64()).tick()
    }

    pub fn quantity(self, amount: f64) -> Quantity {
        Quantity(nearest(
            amount.clamp(-RESOURCE_MAX, RESOURCE_MAX) * self.per_second() as f64,
        ))
    }

    pub fn amount(self, quantity: Quantity) -> f64 {
        quantity.0 as f64 / self.per_second() as f64
    }
}

/// Halves go away from zero. `round` does the same, as a library call on baseline x86-64.
#[inline]
pub(crate) fn nearest(value: f64) -> i64 {
    (value + 0.5f64.next_down().copysign(value)) as i64
}
