//! The baselines of units' records, as the server knows them.

use smallvec::SmallVec;

use super::handles::{Holdings, PAGE};
use crate::net::replication::pose::{PoseBaseline, TREND_TICKS};
use crate::net::replication::record::Baseline;
use crate::world::World;

/// What a peer is sure to hold of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Held(u64);

impl Held {
    pub const NOTHING: Self = Self(0);

    /// `has_trend` is whether it holds the pose [`TREND_TICKS`] before `acked` too.
    fn new(acked: u64, has_trend: bool) -> Self {
        Self(acked << 1 | u64::from(has_trend))
    }

    /// The newest tick; 0 for none.
    #[inline]
    pub fn acked(self) -> u64 {
        self.0 >> 1
    }

    /// A number that no other baseline has on this tick, and that is small for the usual ones.
    pub fn number(self, tick: u64) -> u64 {
        match self {
            Self::NOTHING => 0,
            _ => Self::new(tick, true).0 - self.0,
        }
    }

    pub fn from_number(number: u64, tick: u64) -> Self {
        match number {
            0 => Self::NOTHING,
            _ => Self(Self::new(tick, true).0 - number),
        }
    }

    pub fn baseline(self, world: &World) -> Baseline {
        let (age, kept) = (world.tick() - self.acked(), world.history().ticks());
        match self {
            Self::NOTHING => Baseline::New,
            _ => Baseline::Held(PoseBaseline {
                age: age.min(kept) as u16,
                has_trend: self.0 & 1 != 0 && age + TREND_TICKS < kept,
            }),
        }
    }
}

/// What a peer holds of one page of units, and which of them its budget has put off.
#[derive(Debug)]
#[repr(C)]
pub(super) struct HeldUnits {
    /// Those that were due in the last snapshot, and did not fit.
    pub owed: u64,
    /// The handles that share each baseline. While every unit is in every snapshot, nearly all
    /// share one.
    pub cohorts: SmallVec<[(Held, u64); 4]>,
    /// For how many ticks each of `owed` has been.
    pub waits: [u16; PAGE],
}

impl Default for HeldUnits {
    fn default() -> Self {
        Self {
            owed: 0,
            cohorts: SmallVec::new(),
            waits: [0; PAGE],
        }
    }
}

impl HeldUnits {
    /// The handles that have a baseline.
    pub fn any(&self) -> u64 {
        self.cohorts.iter().fold(0, |any, it| any | it.1)
    }
}

impl Holdings for HeldUnits {
    fn acknowledge(&mut self, handles: u64, earlier: u64, tick: u64) {
        self.forget(handles);
        for (members, has_trend) in [(handles & earlier, true), (handles & !earlier, false)] {
            if members != 0 {
                self.cohorts.push((Held::new(tick, has_trend), members));
            }
        }
    }

    #[inline]
    fn forget(&mut self, handles: u64) {
        if handles == 0 {
            return;
        }
        let (cohorts, mut kept) = (&mut self.cohorts[..], 0);
        for place in 0..cohorts.len() {
            let (held, members) = cohorts[place];
            cohorts[kept] = (held, members & !handles);
            kept += usize::from(members & !handles != 0);
        }
        self.cohorts.truncate(kept);
    }
}
