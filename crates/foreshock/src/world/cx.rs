//! A world in the middle of a step.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::cast::Beat;
use super::events::Event;
use super::frame::{Binding, Captures, Credit, Frame, Marks, Selected};
use super::history::History;
use super::hooks::{Deed, Hooks};
use super::ids::{Path, UnitId, mix};
use super::meeting::Meeting;
use super::nearby::Nearby;
use super::probe::Probe;
use super::reader::{Locals, Reader};
use super::select::Candidate;
use super::settings::Stage;
use super::state::{Seat, State};
use super::time::Time;
use super::unit::Unit;
use crate::limits::Limit;
use crate::rng::derive_seed;
use crate::rules::Rules;
use crate::rules::step::Site;
use crate::rules::table::{EffectTypeId, LetId};

/// Working memory that outlives a step only so that the next allocates nothing. Lists that nested
/// calls share are stacks: each call truncates to where it began.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub events: Vec<Event>,
    /// The limits that this tick has reported.
    pub limits_reached: BTreeSet<(Limit, UnitId)>,
    pub nearby: Nearby,
    pub awake: Vec<Seat>,
    pub due: Vec<(UnitId, Seat)>,
    pub casters: Vec<Seat>,
    pub beats: VecDeque<Beat>,
    pub targets: Vec<Selected>,
    pub seats: Vec<Seat>,
    pub candidates: Vec<Candidate>,
    pub host_targets: Vec<UnitId>,
    pub leaving: Vec<UnitId>,
    /// Units that have begun a new life in this tick.
    pub risen: Vec<UnitId>,
    pub has_summoned: bool,
    /// Zones that cover a unit whose effect another zone holds, by object index.
    pub standby_zones: Vec<(usize, UnitId)>,
    pub deeds: Vec<(UnitId, Deed)>,
    /// The unit and index of each of `deeds`, with one action's sorted.
    pub deeds_by_unit: Vec<(UnitId, usize)>,
    pub meetings: Vec<Meeting>,
    pub interceptors: Vec<u32>,
    pub chain: ChainState,
    /// Steps left to this tick.
    pub tick_budget: u32,
    /// The furthest that any unit has moved in this tick.
    pub stride: f32,
    /// How many units a peer possesses.
    pub players: u32,
    pub probe: Option<Arc<dyn Probe>>,
}

/// One event chain's stacks and registers.
#[derive(Debug, Default)]
pub(crate) struct ChainState {
    /// Steps left. At 0 the chain has been stopped.
    pub budget: u32,
    /// The lists being run, outermost first.
    pub trail: Vec<(Marks, Site)>,
    /// The effects whose procs are running.
    pub procs: Vec<EffectTypeId>,
    pub lets: Vec<Binding>,
    pub hook: HookState,
    /// The value that a before-hook may `set`; `None` once cancelled.
    pub pending: Option<f64>,
    /// What the running step's `if` gave; `None` on a client that cannot decide it.
    pub met: Option<bool>,
    /// Whether the running proc has got past its conditions, and so starts its cooldown.
    pub acted: bool,
}

/// The registers of the innermost hook.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct HookState {
    /// Where its own names start in `lets`.
    pub lets_from: usize,
    pub dealt: Option<f64>,
    /// What the running damage step has removed so far.
    pub dealing: Option<f64>,
}

/// The engine's [`Host`](crate::trigger::Host).
pub(crate) struct Cx<'w> {
    pub rules: &'w Rules,
    pub stage: &'w Stage,
    pub state: &'w mut State,
    pub history: &'w History,
    pub hooks: &'w mut dyn Hooks,
    pub scratch: &'w mut Scratch,
    /// On a client, its own unit.
    pub predicting: Option<UnitId>,
}

impl Cx<'_> {
    pub fn read(&self) -> Reader<'_> {
        Reader {
            rules: self.rules,
            stage: self.stage,
            state: self.state,
            history: self.history,
            hooks: self.hooks,
            predicting: self.predicting,
            locals: Locals {
                probe: self.scratch.probe.as_ref(),
                ..self.scratch.chain.locals()
            },
        }
    }

    pub fn now(&self) -> Time {
        self.state.now()
    }

    pub fn unit(&self, seat: Seat) -> &Unit {
        &self.state.units[seat]
    }

    pub fn unit_mut(&mut self, seat: Seat) -> &mut Unit {
        &mut self.state.units[seat]
    }

    pub fn living(&self, unit: UnitId) -> Option<Seat> {
        let seat = self.state.units.seat(unit)?;
        self.unit(seat).is_alive().then_some(seat)
    }

    /// Whether this world steps the unit: a client steps only its own.
    pub fn steps(&self, seat: Seat) -> bool {
        self.predicting.is_none_or(|own| own == self.unit(seat).id)
    }

    pub fn wake(&mut self, seat: Seat) {
        let awake = &mut self.state.units.awake[usize::from(seat.0)];
        if !std::mem::replace(awake, true) && self.steps(seat) {
            self.scratch.awake.push(seat);
        }
    }

    pub fn emit(&mut self, event: Event) {
        self.scratch.events.push(event);
    }

    #[cold]
    pub fn report_limit(&mut self, limit: Limit, unit: UnitId) {
        if self.scratch.limits_reached.insert((limit, unit)) {
            let unit = Some(unit);
            self.emit(Event::LimitReached { limit, unit });
        }
    }

    /// A frame that no other sets off. A player's sees others where that player does.
    #[inline]
    pub fn root(&self, credit: Credit, path: Path, time: Time) -> Frame {
        let source = self.state.units.get(credit.source);
        let viewpoint = source.and_then(|unit| unit.viewpoint(self.state.tick));
        let mut frame = Frame::new(credit, path, time);
        frame.viewpoint = viewpoint;
        frame
    }

    /// Starts a chain that no cast is behind. The server numbers it, no client predicts it, and its
    /// rolls derive from its initiator and the tick.
    pub fn begin_event(&mut self, initiator: Seat) -> Frame {
        self.begin_chain();
        self.state.events += 1;
        let unit = self.unit(initiator);
        let seed = derive_seed(unit.key as i32, self.state.tick as u32, 0);
        let path = Path {
            id: mix(u64::MAX, self.state.events),
            key: mix(unit.key, u64::from(seed as u32)),
        };
        Frame {
            foreign: true,
            ..Frame::new(Credit::new(unit.id, unit.team), path, self.now())
        }
    }

    /// Whether the source of an effect, object or delay has begun another life since making it.
    pub fn has_outlived(&self, credit: &Credit, captures: &Captures) -> bool {
        (self.state.units).has_outlived(Some(credit.source), captures.source_life)
    }

    /// The current values of `names`, for an effect, object or delay that `frame` makes.
    pub fn capture(&self, names: &[LetId], frame: &Frame) -> Captures {
        let read = self.read();
        let mut captures = Captures {
            source_life: read.life_to_keep(Some(frame.credit.source), frame.source_outlived),
            ..Captures::default()
        };
        for (place, name) in names.iter().enumerate() {
            let binding = read.find_binding(*name);
            match binding.value {
                Some(value) => captures.values[place] = value,
                None => captures.unknown |= 1 << place,
            }
            captures.lives.0[place] = read.life_to_keep(binding.unit(), binding.outlived);
        }
        captures
    }
}

impl ChainState {
    pub fn locals(&self) -> Locals<'_> {
        Locals {
            lets: &self.lets[self.hook.lets_from..],
            dealt: self.hook.dealt,
            pending: self.pending.unwrap_or(0.0),
            probe: None,
        }
    }
}
