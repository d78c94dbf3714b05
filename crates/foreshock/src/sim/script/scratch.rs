//! The interpreter's stacks and registers.

use crate::query::context::Locals;
use crate::query::hooks::Deed;
use crate::query::scope::Selected;
use crate::rules::step::Site;
use crate::rules::table::{EffectTypeId, OutcomeId};
use crate::space::Vec3;
use crate::state::captures::Binding;
use crate::state::credit::EventCause;
use crate::state::frame::Tally;
use crate::state::ids::UnitId;
use crate::state::impact::Impact;

/// Nested calls share each list as a stack: a call truncates it to where it began.
#[derive(Debug, Default)]
pub(in crate::sim) struct ScriptScratch {
    /// Steps left to this tick.
    pub(super) tick_budget: u32,
    /// Steps left to the running chain. At 0 it has been stopped.
    pub(super) chain_budget: u32,
    /// The steps being run, outermost first, for the report of an overrun.
    pub(super) call_stack: Vec<(EventCause, Site)>,
    /// The effects whose procs are running.
    pub(super) running_procs: Vec<EffectTypeId>,
    pub(super) lets: Vec<Binding>,
    pub(super) hook: HookRegisters,
    /// The value that a before-hook may `set`, or `None` once it has been cancelled.
    pub(super) pending: Option<f64>,
    /// The name that the latest `cancel` gave.
    pub(super) cancelled_as: Option<OutcomeId>,
    /// Whether the running proc has done anything, and so starts its cooldown.
    pub(super) has_acted: bool,
    pub(super) targets: Vec<Selected>,
    pub(super) candidates: Vec<Candidate>,
    pub(super) host_targets: Vec<UnitId>,
    pub(super) deeds: Vec<(UnitId, Deed)>,
    /// The unit and index of each of `deeds`. One action's part of it is sorted.
    pub(super) deeds_by_unit: Vec<(UnitId, usize)>,
}

/// The registers of the innermost hook. A value is `None` on a client that could not predict it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct HookRegisters {
    /// Where the hook's own names start in `lets`.
    pub lets_from: usize,
    /// What the latest `damage` step did.
    pub dealt: Option<Tally>,
    /// What the running `damage` step has done so far.
    pub dealing: Option<Tally>,
}

/// A unit that a shape touches, before `where`, `pick` and `max` apply.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub unit: UnitId,
    pub centre: Vec3,
    pub distance: f32,
    pub hit_height: f32,
    pub impact: Option<Impact>,
    /// Whether it is hidden from the step's source.
    pub hidden: bool,
    /// Whether it is dead, and alive only on the player's screen. It takes no living unit's place.
    pub overkill: bool,
    /// The lowest is picked first.
    pub rank: f64,
    /// The index of the object that it stands for, if it is no unit.
    pub object: Option<u32>,
}

impl Candidate {
    pub fn new(unit: UnitId, centre: Vec3, distance: f32, hit_height: f32) -> Self {
        Self {
            unit,
            centre,
            distance,
            hit_height,
            impact: None,
            hidden: false,
            overkill: false,
            rank: 0.0,
            object: None,
        }
    }

    pub fn of_object(index: u32, point: Vec3, distance: f32) -> Self {
        Self {
            object: Some(index),
            ..Self::new(UnitId::UNKNOWN, point, distance, 0.5)
        }
    }

    pub fn selected(&self, index: usize, ray: u16) -> Selected {
        Selected {
            unit: self.unit,
            index: index as u32,
            ray,
            found: 0,
            hit_height: self.hit_height,
            power: 1.0,
            overkill: self.overkill,
            struck: self.object.map(|index| (index, self.centre)),
            impact: self.impact,
        }
    }
}

impl ScriptScratch {
    pub fn allow_steps(&mut self, steps: u32) {
        self.tick_budget = steps;
    }

    pub fn locals(&self) -> Locals<'_> {
        Locals {
            lets: &self.lets[self.hook.lets_from..],
            tally: self.hook.dealt,
            pending: self.pending.unwrap_or(0.0),
            tracer: None,
        }
    }

    /// Counts a hit toward the running `damage` step.
    pub fn count_hit(&mut self, hit: Tally) {
        self.hook.dealing = self.hook.dealing.map(|sum| sum.plus(hit));
    }

    /// Whether no hook is running.
    pub fn is_idle(&self) -> bool {
        self.call_stack.is_empty()
            && self.running_procs.is_empty()
            && self.lets.is_empty()
            && self.targets.is_empty()
            && self.deeds.is_empty()
    }
}
