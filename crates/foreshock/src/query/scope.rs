//! What the formulas of one step see.

use crate::event::{Stream, Targetable};
use crate::rules::formula::Fact;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::impact::Impact;

/// A unit as a selector found it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Selected {
    pub unit: UnitId,
    /// Its place in the selection, from 0.
    pub index: u32,
    /// Which ray of a fan found it.
    pub ray: u16,
    /// How many units the selection holds.
    pub found: u16,
    pub hit_height: f32,
    pub impact: Option<Impact>,
}

impl Selected {
    /// The path of a step that runs on this unit. It depends on the unit and not on its place in
    /// the selection, so that one mispredicted target changes no other's id or roll.
    pub fn path(&self, step: Path) -> Path {
        let target = u64::from(self.ray) << 32 | u64::from(self.unit.to_bits());
        step.branch(Branch::Ray, target)
    }
}

impl Targetable<UnitId> for Selected {
    fn unit(&self) -> Option<UnitId> {
        Some(self.unit)
    }
}

/// One step on one target: the hook's frame, the selected unit and the dice.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub frame: &'a Frame,
    pub path: Path,
    pub selected: Option<Selected>,
    pub rng: &'a Stream,
}

impl<'a> Scope<'a> {
    /// The scope of a formula that is outside any step, such as an ability's `cooldown`.
    pub fn of(frame: &'a Frame, rng: &'a Stream) -> Self {
        Self {
            frame,
            path: frame.path,
            selected: None,
            rng,
        }
    }

    pub fn source(&self) -> UnitId {
        self.frame.credit.source
    }

    pub fn target(&self) -> Option<UnitId> {
        self.selected.map(|found| found.unit).or(self.frame.target)
    }

    /// Whether this is the unit of the player whose view the step uses.
    pub fn is_viewer(&self, unit: Option<UnitId>) -> bool {
        self.frame
            .viewpoint
            .is_some_and(|it| Some(it.viewer) == unit)
    }

    /// Where a ray or object met [`target`](Self::target).
    pub fn impact(&self) -> Option<Impact> {
        self.selected
            .map_or(self.frame.impact, |found| found.impact)
    }

    /// The frame for the steps inside this one. The selected unit becomes their `target`.
    #[inline]
    pub fn nested(&self, path: Path) -> Frame {
        let mut frame = *self.frame;
        frame.path = path;
        if let Some(found) = self.selected {
            frame.target = Some(found.unit);
            frame.recipient = None;
            frame.facts[Fact::Index] = found.index.into();
            frame.facts[Fact::Found] = found.found.into();
            frame.facts[Fact::HitHeight] = found.hit_height.into();
            frame.set_impact(found.impact);
        }
        frame
    }
}
