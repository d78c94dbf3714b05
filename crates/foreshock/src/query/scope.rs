//! What the formulas of one step see.

use crate::event::{Stream, Targetable};
use crate::rules::formula::Fact;
use crate::space::Vec3;
use crate::state::frame::Frame;
use crate::state::ids::{Branch, Path, UnitId};
use crate::state::impact::Impact;

/// The product of two powers, kept finite however many barriers multiply it.
#[inline]
pub(crate) fn amplified(power: f32, factor: f32) -> f32 {
    (power * factor).clamp(0.0, 1e12)
}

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
    /// What barriers have multiplied the ray's power by on its way here.
    pub power: f32,
    /// Whether it is dead, and alive only on the player's screen.
    pub overkill: bool,
    /// If it is an object with `health` and no unit: that object's index and centre.
    pub struck: Option<(u32, Vec3)>,
}

impl Selected {
    /// The path of a step that runs on this unit. It depends on the unit and not on its place in
    /// the selection, so that one mispredicted target changes no other's id or roll.
    pub fn path(&self, step: Path) -> Path {
        let target = u64::from(self.ray) << 32 | u64::from(self.unit.to_bits());
        let path = step.branch(Branch::Ray, target);
        match self.struck {
            Some(_) => path.branch(Branch::Rehit, self.index),
            None => path,
        }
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
        match self.selected {
            Some(found) => found.struck.is_none().then_some(found.unit),
            None => self.frame.target,
        }
    }

    /// The index of the object that has been hit in place of a target.
    pub fn struck(&self) -> Option<u32> {
        self.selected
            .map_or(self.frame.struck, |found| found.struck.map(|it| it.0))
    }

    /// See [`Frame::overkill`].
    pub fn is_overkill(&self) -> bool {
        self.frame.overkill || self.selected.is_some_and(|found| found.overkill)
    }

    /// What multiplies the step's damage and healing.
    pub fn power(&self) -> f32 {
        amplified(
            self.frame.power,
            self.selected.map_or(1.0, |found| found.power),
        )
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
            (frame.target, frame.struck, frame.power) =
                (self.target(), self.struck(), self.power());
            frame.overkill |= found.overkill;
            frame.point = frame.point.or(found.struck.map(|it| it.1));
            frame.recipient = None;
            frame.facts[Fact::Index] = found.index.into();
            frame.facts[Fact::Found] = found.found.into();
            frame.facts[Fact::HitHeight] = found.hit_height.into();
            frame.set_impact(found.impact);
        }
        frame
    }
}
