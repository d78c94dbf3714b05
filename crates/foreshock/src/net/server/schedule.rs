//! How often a peer is sent each unit when its budget cannot hold them all on every tick.
//!
//! Units within some distance go on every tick, and the period doubles each time that the distance
//! does. A unit's turn depends only on its slot and its period. So neighbouring peers are sent it on
//! the same ticks, come to hold the same baselines, and share its records.

use smallvec::SmallVec;

use super::cache::SnapshotCache;
use super::sparse_set::SparseSet;
use crate::state::history::PERIOD_TICKS_MAX;
use crate::state::ids::UnitId;
use crate::state::unit::Unit;
use crate::world::World;

/// The least distance within which units go on every tick, in metres.
const NEAR_MIN: f32 = 8.0;
/// Metres around the line of a player's aim, and around its end, in which units go on every tick.
const AIM_MARGINS: [f32; 2] = [2.0, 6.0];
/// For how long after a hit its source and target are sent to each other on every tick.
const FIGHT_SECONDS: u64 = 2;
/// The most units that one peer is taken to be fighting.
const OPPONENTS_MAX: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Schedule {
    /// The distance within which units go on every tick. `None` while all do.
    near: Option<f32>,
    /// The units that the player has lately hit or been hit by, each with that tick.
    opponents: SmallVec<[(UnitId, u64); 2]>,
}

/// A schedule's verdicts for one tick. The sets are of slots.
#[derive(Debug, Default)]
pub(super) struct Rates {
    /// The units that go on every tick at any distance.
    pub favoured: SparseSet,
    /// The units that go on every tick or every second one. Only their hits and cues are overheard.
    pub detailed: SparseSet,
}

impl Schedule {
    pub fn is_active(&self) -> bool {
        self.near.is_some()
    }

    /// How far the peer is told of objects. `None` is as far as it sees.
    pub fn object_range(&self) -> Option<f32> {
        self.near.map(|near| 2.0 * near)
    }

    /// Notes a hit between the player and another unit.
    pub fn note_hit(&mut self, other: UnitId, tick: u64) {
        if self.is_active() {
            self.opponents.retain(|it| it.0 != other);
            if self.opponents.len() == OPPONENTS_MAX {
                self.opponents.remove(0);
            }
            self.opponents.push((other, tick));
        }
    }

    /// Finds the units that the player fights or aims at.
    pub fn favour(
        &self,
        viewer: &Unit,
        world: &World,
        cache: &SnapshotCache,
        found: &mut SparseSet,
    ) {
        found.reset(cache.slots());
        let since = (world.tick()).saturating_sub(FIGHT_SECONDS * u64::from(world.config().rate.0));
        let opponents = self.opponents.iter().filter(|it| it.1 >= since);
        let targets = viewer
            .lanes
            .iter()
            .filter_map(|it| it.cast.as_ref()?.target);
        let units = opponents.map(|it| it.0).chain(targets);
        for unit in units.chain(viewer.control.input.target) {
            if unit.slot() < cache.slots() {
                found.insert(unit.slot());
            }
        }
        let mut insert = |slot: u32| found.insert(slot as usize);
        let (from, aim) = (viewer.position, viewer.control.input.aim);
        let heading = aim.and_then(|aim| (aim - from).flat().normalized());
        let end = from + heading.unwrap_or(viewer.facing) * cache.range();
        cache.units.along(from, end, AIM_MARGINS[0], &mut insert);
        if let Some(aim) = aim {
            cache.units.near(aim, AIM_MARGINS[1], insert);
        }
    }

    pub fn turns(&self, tick: u64) -> Turns {
        let near = self.near.unwrap_or(f32::INFINITY);
        let ranges = std::array::from_fn(|phase| match phase as u32 {
            0 => f32::INFINITY,
            phase => near * (1 << phase.trailing_zeros()) as f32,
        });
        Turns {
            tick: tick as u32,
            squares: ranges.map(|range: f32| range * range),
        }
    }

    /// Adapts to a snapshot that took, or would have taken, this share of the budget. `furthest` gives
    /// the distance of the furthest unit in sight, and may stop at any that is beyond its argument.
    pub fn adapt(&mut self, share: f32, furthest: impl FnOnce(f32) -> f32) {
        let factor = match share {
            1.0.. => (0.9 / share).max(0.5),
            _ if !self.is_active() => return,
            0.85.. => return,
            0.75.. => 1.01,
            0.5.. => 1.04,
            _ => 1.1,
        };
        let scaled = |near: f32| (near * factor).max(NEAR_MIN);
        let furthest = furthest(self.near.map_or(f32::INFINITY, scaled));
        self.near = Some(scaled(self.near.unwrap_or(furthest))).filter(|near| *near < furthest);
    }
}

/// Whose turn it is on one tick. Turns of a longer period are among those of a shorter one, so a
/// unit that changes its period keeps its rhythm.
pub(super) struct Turns {
    tick: u32,
    /// For each phase of the longest period, the square of the distance within which it is a turn.
    squares: [f32; PERIOD_TICKS_MAX as usize],
}

impl Turns {
    /// Whether the unit in a slot goes now, given the square of its distance.
    #[inline]
    pub fn is_due(&self, slot: u32, square: f32) -> bool {
        square < self.squares[(self.tick.wrapping_add(slot) % PERIOD_TICKS_MAX) as usize]
    }

    /// Whether a unit goes at least on every second tick.
    #[inline]
    pub fn is_frequent(&self, square: f32) -> bool {
        square < self.squares[2]
    }

    /// The ticks between the turns of a unit.
    pub fn period(&self, square: f32) -> u32 {
        let periods = (0..PERIOD_TICKS_MAX.ilog2()).map(|it| 1 << it);
        1 << periods.filter(|it| square >= self.squares[*it]).count()
    }
}
