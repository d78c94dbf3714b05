//! A world in the middle of a step.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use super::ability::scratch::AbilityScratch;
use super::effect::scratch::EffectScratch;
use super::object::scratch::ObjectScratch;
use super::script::scratch::ScriptScratch;
use super::unit::scratch::UnitScratch;
use crate::limits::Limit;
use crate::query::broad_phase::BroadPhase;
use crate::query::context::{Locals, ReadCx};
use crate::query::hooks::Hooks;
use crate::query::trace::{TraceEvent, Tracer};
use crate::rules::Rules;
use crate::space::Vec3;
use crate::state::State;
use crate::state::events::{Event, ResourceChange};
use crate::state::history::{History, Viewpoint};
use crate::state::ids::UnitId;
use crate::state::mode::Mode;
use crate::state::settings::Config;
use crate::state::time::Time;
use crate::state::unit::Unit;
use crate::state::units::UnitIndex;

/// Working memory. It outlives a step only so that the next step allocates nothing, and no result
/// depends on what an earlier step left in it.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    /// What has happened in this tick, in order.
    pub events: Vec<Event>,
    /// The tick's gains and costs, if a tool has asked for them.
    pub resource_changes: Option<Vec<ResourceChange>>,
    /// Each player's unit that a flying object first touched in this tick, after that object's
    /// serial. Tools compare them with what the player saw.
    pub player_contacts: Vec<(u64, UnitId)>,
    pub broad_phase: BroadPhase,
    pub tracer: Option<Arc<dyn Tracer>>,
    /// The furthest that any unit has moved in this tick.
    pub largest_move: f32,
    /// The moment that units' positions are of: the last tick, until this one has moved them.
    pub(super) moved_until: Time,
    /// Whether a peer possesses any unit.
    pub has_players: bool,
    /// The limits that this tick has reported.
    limits_reached: BTreeSet<(Limit, UnitId)>,
    /// The units that this tick simulates. It grows as sleeping units wake.
    pub(super) awake: Vec<UnitIndex>,
    /// The answer of [`Cx::gather`].
    pub nearby: Vec<UnitIndex>,
    /// By slot, how many objects or delays a source has.
    pub(super) counts: Vec<u32>,
    pub(super) script: ScriptScratch,
    pub(super) ability: AbilityScratch,
    pub(super) effect: EffectScratch,
    pub(super) object: ObjectScratch,
    pub(super) unit: UnitScratch,
}

impl Scratch {
    /// Forgets the last tick, and allows the next one this many steps.
    pub fn reset(&mut self, steps: u32) {
        self.events.clear();
        self.resource_changes.iter_mut().for_each(Vec::clear);
        self.player_contacts.clear();
        self.limits_reached.clear();
        self.largest_move = 0.0;
        self.script.allow_steps(steps);
    }
}

/// A world, borrowed for one step.
pub(crate) struct Cx<'w> {
    pub rules: &'w Rules,
    pub config: &'w Config,
    pub state: &'w mut State,
    pub history: &'w History,
    pub hooks: &'w mut dyn Hooks,
    pub scratch: &'w mut Scratch,
    pub mode: Mode,
}

impl Cx<'_> {
    /// The world for reading, with the running hook's `let` names.
    pub fn read(&self) -> ReadCx<'_> {
        ReadCx {
            rules: self.rules,
            config: self.config,
            state: self.state,
            history: self.history,
            hooks: self.hooks,
            mode: self.mode,
            viewpoint: None,
            locals: Locals {
                tracer: self.scratch.tracer.as_ref(),
                ..self.scratch.script.locals()
            },
        }
    }

    pub fn now(&self) -> Time {
        self.state.now()
    }

    pub fn unit(&self, unit_index: UnitIndex) -> &Unit {
        &self.state.units[unit_index]
    }

    pub fn unit_mut(&mut self, unit_index: UnitIndex) -> &mut Unit {
        &mut self.state.units[unit_index]
    }

    /// The unit's index, if it is in the world and alive.
    pub fn living(&self, unit: UnitId) -> Option<UnitIndex> {
        let unit_index = self.state.units.index_of(unit)?;
        self.unit(unit_index).is_alive().then_some(unit_index)
    }

    /// Whether this world simulates the unit. A client simulates only its own.
    pub fn simulates(&self, unit_index: UnitIndex) -> bool {
        self.mode.simulates(self.unit(unit_index).id)
    }

    /// Has the rest of this tick, and the next, simulate a unit that may have been asleep.
    pub fn wake(&mut self, unit_index: UnitIndex) {
        let awake = &mut self.state.units.awake[usize::from(unit_index.0)];
        if !mem::replace(awake, true) && self.simulates(unit_index) {
            self.scratch.awake.push(unit_index);
        }
    }

    /// Visits each unit that is awake, including those that wake meanwhile.
    pub fn each_awake(&mut self, mut visit: impl FnMut(&mut Self, UnitIndex)) {
        let mut place = 0;
        while let Some(unit_index) = self.scratch.awake.get(place).copied() {
            visit(self, unit_index);
            place += 1;
        }
    }

    /// Fills `scratch.nearby` with every unit that may be within `reach` of the segment between
    /// `ends`, as seen from `viewpoint`. Their order means nothing.
    pub fn gather(&mut self, ends: [Vec3; 2], reach: f32, viewpoint: Option<Viewpoint>) {
        let (units, scratch) = (&self.state.units, &mut *self.scratch);
        scratch.nearby.clear();
        // A client's poses have gaps and guesses, so it has no bound on how far units have moved.
        if self.mode.is_prediction() || units.len() < BroadPhase::UNITS_MIN {
            return scratch.nearby.extend(units.indices());
        }
        // The grid holds the present, so the search widens by the most that a unit has moved since.
        let drift =
            |seen: Viewpoint| self.history.drift(seen.time, self.state.tick) + scratch.largest_move;
        let reach = reach + viewpoint.map_or(0.0, drift);
        (scratch.broad_phase).gather(self.rules, units, ends, reach, &mut scratch.nearby);
    }

    pub fn emit(&mut self, event: Event) {
        self.scratch.events.push(event);
    }

    /// Emits [`Event::LimitReached`], at most once a tick for each limit and unit.
    #[cold]
    pub fn report_limit(&mut self, limit: Limit, unit: UnitId) {
        if self.scratch.limits_reached.insert((limit, unit)) {
            let unit = Some(unit);
            self.emit(Event::LimitReached { limit, unit });
        }
    }

    #[inline]
    pub fn trace(&self, event: TraceEvent<'_>) {
        if let Some(tracer) = &self.scratch.tracer {
            self.tell_tracer(&**tracer, event);
        }
    }

    #[cold]
    fn tell_tracer(&self, tracer: &dyn Tracer, event: TraceEvent<'_>) {
        tracer.note(&self.read(), event);
    }
}
