//! The baseline of a unit's record, as the server knows it.

use crate::net::replication::pose::{PoseBaseline, TREND_TICKS};
use crate::net::replication::record::Baseline;
use crate::world::World;

/// What a peer is sure to hold of a unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Held {
    /// The newest tick; 0 for none.
    pub acked: u64,
    /// Whether it holds the pose [`TREND_TICKS`] before that too.
    pub has_trend: bool,
}

impl Held {
    /// Bit `n` of `arrived` is set if the peer has the unit as of `n` ticks ago.
    #[inline]
    pub fn new(acked: u64, arrived: u128, world: &World) -> Self {
        let trend_age = world.tick() - acked + TREND_TICKS;
        let is_kept = trend_age < world.history().ticks().min(u128::BITS.into());
        Self {
            acked,
            has_trend: is_kept && arrived >> trend_age & 1 != 0,
        }
    }

    #[inline]
    pub fn pose(self, world: &World) -> PoseBaseline {
        PoseBaseline {
            age: (world.tick() - self.acked).min(world.history().ticks()) as u16,
            has_trend: self.has_trend,
        }
    }

    #[inline]
    pub fn baseline(self, world: &World) -> Baseline {
        match self.acked {
            0 => Baseline::New,
            _ => Baseline::Held(self.pose(world)),
        }
    }
}
