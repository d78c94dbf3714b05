//! The broad phase: which units a shape might touch.

use crate::rules::Rules;
use crate::space::{Grid, Vec3};
use crate::state::units::{UnitIndex, Units};

/// A grid of where units are now. It is a cache, and is rebuilt only when it is asked after units
/// have moved.
#[derive(Debug, Default)]
pub(crate) struct BroadPhase {
    grid: Grid,
    is_current: bool,
    /// Units that have teleported or appeared since the grid was built. Every answer includes them.
    unindexed: Vec<UnitIndex>,
}

impl BroadPhase {
    /// Below this many units, testing each is quicker than keeping a grid.
    pub const UNITS_MIN: usize = 12;
    /// Past this many, rebuilding the grid is quicker than testing each.
    const UNINDEXED_MAX: usize = 32;

    /// Call this when units have moved, or their indices have changed.
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// Call this when a single unit has moved or appeared in the middle of a tick.
    pub fn note_moved(&mut self, unit_index: UnitIndex) {
        self.is_current &= self.unindexed.len() < Self::UNINDEXED_MAX;
        if self.is_current && !self.unindexed.contains(&unit_index) {
            self.unindexed.push(unit_index);
        }
    }

    /// Pushes each unit that may be within `reach` of the segment between `ends`, once.
    pub fn gather(
        &mut self,
        rules: &Rules,
        units: &Units,
        ends: [Vec3; 2],
        reach: f32,
        out: &mut Vec<UnitIndex>,
    ) {
        if !self.is_current {
            let circles = units.indices().map(|unit_index| {
                let unit = &units[unit_index];
                let def = &rules.units[unit.unit_type];
                let radius = def
                    .body
                    .rig
                    .as_ref()
                    .map_or(0.0, |rig| rig.reach)
                    .max(def.radius);
                // Its own player has it `lead` away from where others do.
                (
                    unit_index.0.into(),
                    unit.present_feet(),
                    radius + unit.lead.length(),
                )
            });
            self.grid.rebuild(0.0, circles);
            self.unindexed.clear();
            self.is_current = true;
        }
        let visit = |key: u32| {
            let unit_index = UnitIndex(key as u16);
            debug_assert!(key < units.len() as u32, "a unit left without `invalidate`");
            if !self.unindexed.contains(&unit_index) {
                out.push(unit_index);
            }
        };
        if ends[0] == ends[1] {
            self.grid.near(ends[0], reach, visit);
        } else {
            self.grid.along(ends[0], ends[1], reach, visit);
        }
        out.extend(&self.unindexed);
    }
}
