//! The simulation. One [`step`](World::step) serves the server, prediction and replay.

pub(crate) mod ability_view;
pub(crate) mod cast;
pub(crate) mod command;
mod cooldown;
mod cx;
pub(crate) mod delay;
mod departed;
pub(crate) mod effect;
mod eval;
pub(crate) mod events;
mod flight;
pub(crate) mod frame;
pub(crate) mod handlers;
pub(crate) mod history;
pub(crate) mod hit;
pub(crate) mod hooks;
pub(crate) mod ids;
pub(crate) mod input;
pub(crate) mod journal;
mod life;
mod meeting;
mod movement;
mod nearby;
pub(crate) mod object;
pub(crate) mod press;
pub(crate) mod preview;
pub(crate) mod probe;
mod procs;
#[cfg(feature = "unstable")]
mod query;
mod reach;
pub(crate) mod reader;
pub(crate) mod refusal;
pub(crate) mod reload;
mod resource;
pub(crate) mod rounding;
mod run;
pub(crate) mod saved;
mod select;
pub(crate) mod settings;
mod shedding;
pub(crate) mod state;
mod stats;
pub(crate) mod time;
pub(crate) mod unit;
mod verbs;
pub(crate) mod view;
pub(crate) mod words;
mod zone;

use std::collections::BTreeSet;
use std::sync::Arc;

use command::{Command, CommandError, Order, Spawn};
use cx::{Cx, Scratch};
use events::Event;
use history::{History, Pose};
use hooks::Hooks;
use ids::{UnitId, mix};
use input::{Input, Stamped};
use journal::Journal;
use probe::Probe;
use reader::{Locals, Reader};
use settings::{Settings, SettingsError, Stage};
use state::State;
use unit::Driver;
use view::View;
use words::{Sink, Words, put_list};

use crate::limits::TICK_STEPS_MAX;
use crate::rules::Rules;

/// A match: units, objects and effects under one set of rules.
///
/// The same rules, settings and calls give the same [`hash`](Self::hash) on every platform. To use
/// a world under another rollback library, save it with `clone` and restore it with `clone_from`.
///
/// ```
/// use foreshock::{Input, Rules, Settings, Spawn, Team, Vec3, World};
///
/// let rules = Rules::from_toml(
///     r#"
///     unit.knight.abilities = ["slash"]
///     ability.slash.on_cast = [{ damage = 30, to = { cone = 90, range = 2 } }]
///     "#,
/// )?;
/// let (knight, slash) = (rules.find("knight").unwrap(), rules.find("slash"));
/// let mut world = World::new(rules.into(), Settings::seeded(1))?;
/// let attacker = world.spawn(Spawn::new(knight, Team(1), Vec3::ZERO))?;
/// let victim = world.spawn(Spawn::new(knight, Team(2), Vec3::X))?;
///
/// let mut input = Input::default();
/// input.press = slash;
/// world.set_input(attacker, input);
/// world.step(&mut ());
/// assert_eq!(world.view().unit(victim).unwrap().health(), 70.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct World {
    pub(crate) rules: Arc<Rules>,
    pub(crate) stage: Arc<Stage>,
    pub(crate) state: State,
    pub(crate) history: History,
    pub(crate) orders: Vec<(UnitId, Order)>,
    /// Arrivals from earlier steps that wait for their tick.
    waiting: Vec<(UnitId, Order)>,
    pub(crate) inputs: Vec<(UnitId, Stamped)>,
    /// The units that a server's peers play. Peers belong to the server, so a clone has none.
    possessed: BTreeSet<UnitId>,
    /// On a client, its own unit: the only one that is stepped.
    pub(crate) predicting: Option<UnitId>,
    pub(crate) journal: Journal,
    scratch: Scratch,
}

impl World {
    /// An empty world.
    pub fn new(rules: Arc<Rules>, settings: Settings) -> Result<Self, SettingsError> {
        let stage = Stage::new(settings)?;
        Ok(Self {
            rules,
            state: State {
                tick: stage.settings.first_tick,
                ..State::default()
            },
            history: History::new(stage.rewind_ticks),
            stage: Arc::new(stage),
            orders: Vec::new(),
            waiting: Vec::new(),
            inputs: Vec::new(),
            possessed: BTreeSet::new(),
            predicting: None,
            journal: Journal::default(),
            scratch: Scratch::default(),
        })
    }

    /// The content in force.
    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.stage.settings
    }

    /// The last tick that was run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Makes a unit. It is in the view at once, and gets its effects in the next step.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<UnitId, CommandError> {
        spawn.check(&self.rules)?;
        let seat = self.state.spawn(&self.rules, &self.stage, &spawn)?;
        let unit = self.state.units[seat].id;
        self.scratch.nearby.invalidate();
        self.orders.push((unit, Order::Arrive(spawn)));
        Ok(unit)
    }

    /// Changes a unit at the start of the next step.
    pub fn command(&mut self, unit: UnitId, command: Command) -> Result<(), CommandError> {
        self.state
            .units
            .seat(unit)
            .ok_or(CommandError::UnknownUnit)?;
        command.check(&self.rules)?;
        self.orders.push((unit, Order::Command(command)));
        Ok(())
    }

    /// Gives a unit its input for the next step. All but the press stays in force until the next
    /// input. A unit that has left, or that a peer possesses, ignores it. A clone of a server's
    /// world has no peers, so there it takes a player's unit over.
    pub fn set_input(&mut self, unit: UnitId, input: Input) {
        let Some(driver) = self.state.units.get(unit).map(|it| it.driver) else {
            return;
        };
        if self.possessed.contains(&unit) {
            return;
        }
        let releases =
            |it: &(UnitId, Order)| matches!(it, (id, Order::Drive(Driver::Host)) if *id == unit);
        if driver == Driver::Player && !self.orders.iter().any(releases) {
            self.release(unit);
        }
        let (stamp, lag, input) = (self.state.tick + 1, 0, input.sanitised());
        self.inputs.push((unit, Stamped { stamp, lag, input }));
    }

    /// Hands a unit to a peer, from the next step.
    pub(crate) fn possess(&mut self, unit: UnitId) {
        let units = &self.state.units;
        if self.possessed.len() > 2 * units.len() {
            // Units that were removed while possessed are never released.
            self.possessed.retain(|id| units.seat(*id).is_some());
        }
        self.possessed.insert(unit);
        self.orders.push((unit, Order::Drive(Driver::Player)));
    }

    /// Hands a unit back to the host, from the next step.
    pub(crate) fn release(&mut self, unit: UnitId) {
        self.possessed.remove(&unit);
        self.orders.push((unit, Order::Drive(Driver::Host)));
    }

    /// Runs one tick.
    pub fn step(&mut self, hooks: &mut impl Hooks) {
        self.step_with(hooks);
    }

    pub(crate) fn step_with(&mut self, hooks: &mut dyn Hooks) {
        self.state.tick += 1;
        let (tick, scratch) = (self.state.tick, &mut self.scratch);
        self.journal.open(tick, &mut self.orders, &mut self.inputs);
        scratch.events.clear();
        scratch.limits_reached.clear();
        scratch.stride = 0.0;
        scratch.tick_budget = TICK_STEPS_MAX + 64 * self.state.units.len() as u32;
        let mut cx = Cx {
            rules: &self.rules,
            stage: &self.stage,
            state: &mut self.state,
            history: &self.history,
            hooks,
            scratch,
            predicting: self.predicting,
        };
        let due = |(_, order): &mut (UnitId, Order)| order.is_due(&self.rules, tick);
        for (unit, order) in self.waiting.extract_if(.., due) {
            cx.obey(unit, &order);
        }
        for (unit, order) in &self.journal.orders {
            if matches!(order, Order::Command(Command::Import(_))) {
                // An import replaces what an arrival gives, so the arrival cannot come after it.
                for (_, arrival) in self.waiting.extract_if(.., |it| it.0 == *unit) {
                    cx.obey(*unit, &arrival);
                }
            }
            if order.is_due(&self.rules, tick) {
                cx.obey(*unit, order);
            } else {
                self.waiting.push((*unit, order.clone()));
            }
        }
        for (index, &(unit, stamped)) in self.journal.inputs.iter().enumerate() {
            let (units, inputs) = (&cx.state.units, &self.journal.inputs);
            units.prefetch(|ahead| units.seat(inputs.get(index + ahead)?.0));
            if let Some(seat) = cx.state.units.seat(unit) {
                cx.take_input(seat, stamped);
            }
        }
        cx.run_tick();
        if self.predicting.is_none() {
            self.record_poses();
        }
    }

    /// Only a player's hits look into the past, so a world without players keeps none.
    fn record_poses(&mut self) {
        let tick = self.state.tick;
        if self.scratch.players > 0 {
            self.history.set_stride(tick, self.scratch.stride);
            let units = self.state.units.iter();
            for (index, unit) in units.clone().enumerate() {
                if let Some(later) = units.as_slice().get(index + 8) {
                    self.history.prefetch(later.id, tick);
                }
                self.history.insert(unit.id, tick, Pose::of(unit));
            }
        }
    }

    /// What happened in the last step, in order.
    pub fn events(&self) -> &[Event] {
        &self.scratch.events
    }

    /// Everything as it is after the last step.
    pub fn view(&self) -> View<'_> {
        View::from_step(self.read(), None)
    }

    pub(crate) fn set_probe(&mut self, probe: Option<Arc<dyn Probe>>) {
        self.scratch.probe = probe;
    }

    pub(crate) fn read(&self) -> Reader<'_> {
        Reader {
            rules: &self.rules,
            stage: &self.stage,
            state: &self.state,
            history: &self.history,
            hooks: &(),
            predicting: self.predicting,
            locals: Locals::default(),
        }
    }

    /// Sums up the state after the last step, and the spawns since. Two worlds with the same rules,
    /// settings and hash play on alike, bar chance. Commands and inputs count once they have run.
    pub fn hash(&self) -> u64 {
        let (state, mut hash) = (&self.state, Hash(0));
        [state.tick, state.events, state.objects.serials].put(&mut hash);
        hash.word(state.roster.slots as u64);
        state.roster.free.iter().for_each(|id| id.put(&mut hash));
        for unit in state.units.iter().chain(state.departed.iter()) {
            unit.put(&mut hash);
            put_list(&unit.effects, &mut hash);
        }
        for (index, object) in state.objects.iter().enumerate() {
            object.put(&mut hash);
            put_list(state.objects.touches(index), &mut hash);
        }
        state.delays.iter().for_each(|delay| delay.put(&mut hash));
        for (unit, order) in self.waiting.iter().chain(&self.orders) {
            if let Order::Arrive(spawn) = order {
                // The rest of a spawn is in its unit already.
                (*unit, spawn.starts_at).put(&mut hash);
                put_list(&spawn.effects, &mut hash);
                hash.word(spawn.resources.len() as u64);
                for (resource, amount) in &spawn.resources {
                    hash.definition(*resource);
                    amount.put(&mut hash);
                }
            }
        }
        hash.0
    }
}

pub(crate) struct Hash(pub u64);

impl Sink for Hash {
    fn word(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            rules: self.rules.clone(),
            stage: self.stage.clone(),
            state: self.state.clone(),
            history: self.history.clone(),
            orders: self.orders.clone(),
            waiting: self.waiting.clone(),
            inputs: self.inputs.clone(),
            possessed: BTreeSet::new(),
            predicting: self.predicting,
            journal: Journal::default(),
            scratch: Scratch::default(),
        }
    }

    /// Restores `saved`, keeping this world's memory. Like `clone`, it leaves no events.
    fn clone_from(&mut self, saved: &Self) {
        self.rules.clone_from(&saved.rules);
        self.stage.clone_from(&saved.stage);
        self.state.clone_from(&saved.state);
        self.history.clone_from(&saved.history);
        self.orders.clone_from(&saved.orders);
        self.waiting.clone_from(&saved.waiting);
        self.inputs.clone_from(&saved.inputs);
        self.predicting = saved.predicting;
        self.journal.close();
        self.scratch.events.clear();
        self.scratch.nearby.invalidate();
    }
}

impl Cx<'_> {
    /// The order of a tick, after its commands and inputs.
    fn run_tick(&mut self) {
        let (units, awake) = (&self.state.units, &mut self.scratch.awake);
        awake.clear();
        match self.predicting {
            Some(own) => awake.extend(units.seat(own)),
            None => awake.extend(
                units
                    .seats()
                    .zip(&units.awake)
                    .filter(|it| *it.1)
                    .map(|it| it.0),
            ),
        }
        self.scratch.players = 0;
        self.each_awake(|cx, seat| {
            cx.scratch.players += u32::from(cx.unit(seat).driver == Driver::Player);
            cx.time_out_input(seat);
            cx.move_unit(seat);
        });
        self.run_effects();
        self.each_awake(Self::regenerate);
        self.run_delays();
        self.run_casts();
        self.run_objects();
        self.leave_zones();
        if self.predicting.is_none() {
            self.shed_objects();
            self.run_lives();
            self.shed_delays();
            self.retire();
            self.shed_summons();
            if self.state.tick.is_multiple_of(self.stage.rate.0.into()) {
                self.state.prune_departed();
            }
        }
        self.state.objects.drop_ended();
    }

    /// Includes units that wake meanwhile.
    fn each_awake(&mut self, mut visit: impl FnMut(&mut Self, state::Seat)) {
        let mut index = 0;
        while let Some(seat) = self.scratch.awake.get(index).copied() {
            visit(self, seat);
            index += 1;
        }
    }
}
