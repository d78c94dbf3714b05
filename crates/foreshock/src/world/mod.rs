//! The public face of the simulation. One [`step`](World::step) serves the server, prediction and
//! replay.

pub(crate) mod ability_view;
pub(crate) mod body_view;
mod bots;
pub(crate) mod display;
#[cfg(feature = "unstable")]
pub(crate) mod evaluate;
pub(crate) mod export;
pub(crate) mod handlers;
pub(crate) mod journal;
pub(crate) mod network;
pub(crate) mod preview;
pub(crate) mod recording;
mod relations;
pub(crate) mod reload;
#[cfg(feature = "unstable")]
mod resources;
pub(crate) mod view;

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::limits::TICK_STEPS_MAX;
use crate::query::context::{Locals, ReadCx};
use crate::query::hooks::Hooks;
use crate::query::trace::Tracer;
use crate::rules::Rules;
use crate::sim::cx::{Cx, Scratch};
use crate::state::State;
use crate::state::codec::{Hash, StateCodec, StateWriter, put_list};
use crate::state::command::{Command, CommandError, QueuedCommand, Spawn};
use crate::state::events::Event;
use crate::state::history::{History, Pose};
use crate::state::ids::UnitId;
use crate::state::input::{Input, StampedInput};
use crate::state::mode::Mode;
use crate::state::settings::{Config, Settings, SettingsError};
use crate::state::unit::Controller;
use journal::Journal;
use view::View;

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
    rules: Arc<Rules>,
    config: Arc<Config>,
    state: State,
    history: History,
    commands: Vec<(UnitId, QueuedCommand)>,
    /// Arrivals from earlier steps that wait for their tick.
    waiting: Vec<(UnitId, QueuedCommand)>,
    inputs: Vec<(UnitId, StampedInput)>,
    /// The units that a server's peers play. Peers belong to the server, so a clone has none.
    possessed: BTreeSet<UnitId>,
    /// Set while a server has lent this world out. See [`network::Lease`].
    lease: Option<Arc<()>>,
    mode: Mode,
    journal: Journal,
    scratch: Scratch,
}

impl World {
    /// An empty world.
    pub fn new(rules: Arc<Rules>, settings: Settings) -> Result<Self, SettingsError> {
        let config = Config::new(settings)?;
        Ok(Self {
            rules,
            state: State {
                tick: config.settings.first_tick,
                ..State::default()
            },
            history: History::new(config.rewind_ticks),
            config: Arc::new(config),
            commands: Vec::new(),
            waiting: Vec::new(),
            inputs: Vec::new(),
            possessed: BTreeSet::new(),
            lease: None,
            mode: Mode::Authoritative,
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
        &self.config.settings
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// The last tick that was run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// Makes a unit. It is in the view at once, and gets its effects in the next step.
    pub fn spawn(&mut self, spawn: Spawn) -> Result<UnitId, CommandError> {
        spawn.check(&self.rules)?;
        let unit_index = self.state.spawn(&self.rules, &self.config, &spawn)?;
        let unit = self.state.units[unit_index].id;
        self.scratch.broad_phase.invalidate();
        self.commands.push((unit, QueuedCommand::Arrive(spawn)));
        Ok(unit)
    }

    /// Changes a unit at the start of the next step.
    pub fn command(&mut self, unit: UnitId, command: Command) -> Result<(), CommandError> {
        self.state
            .units
            .index_of(unit)
            .ok_or(CommandError::UnknownUnit)?;
        command.check(&self.rules)?;
        if let Command::SetRelation(other, Some(_)) = command {
            self.check_pair(unit, other)?;
        }
        self.commands.push((unit, QueuedCommand::Command(command)));
        Ok(())
    }

    /// Gives a unit its input for the next step. All but the press and the jump stays in force until the next
    /// input. A unit that has left, or that a peer possesses, ignores it. A clone of a server's
    /// world has no peers, so there it takes a player's unit over.
    ///
    /// A unit whose type has a `bot` goes back to that on the first step that it gets no input for.
    pub fn set_input(&mut self, unit: UnitId, input: Input) {
        let Some(controller) = self.state.units.get(unit).map(|it| it.controller) else {
            return;
        };
        if self.possessed.contains(&unit) {
            return;
        }
        let releases = |(id, queued): &(UnitId, QueuedCommand)| {
            *id == unit && matches!(queued, QueuedCommand::SetController(Controller::Host))
        };
        if controller == Controller::Player && !self.commands.iter().any(releases) {
            self.release(unit);
        }
        let (stamp, lag, input) = (self.state.tick + 1, 0, input.sanitised());
        self.inputs.push((unit, StampedInput { stamp, lag, input }));
    }

    /// Runs one tick.
    pub fn step(&mut self, hooks: &mut impl Hooks) {
        self.step_with(hooks);
    }

    pub(crate) fn step_with(&mut self, hooks: &mut dyn Hooks) {
        self.state.tick += 1;
        let (tick, scratch) = (self.state.tick, &mut self.scratch);
        self.journal
            .open(tick, &mut self.commands, &mut self.inputs);
        scratch.reset(TICK_STEPS_MAX + 64 * self.state.units.len() as u32);
        let mut cx = Cx {
            rules: &self.rules,
            config: &self.config,
            state: &mut self.state,
            history: &self.history,
            hooks,
            scratch,
            mode: self.mode,
        };
        cx.list_solids();
        cx.apply_commands(&self.journal.commands, &mut self.waiting);
        cx.apply_inputs(&self.journal.inputs);
        cx.run_tick();
        if !self.mode.is_prediction() {
            self.record_poses();
        }
    }

    /// Only a player's hits look into the past, so a world without players keeps none.
    fn record_poses(&mut self) {
        let tick = self.state.tick;
        if self.scratch.has_players {
            let kept = self.history.ticks();
            self.history.solids.record(tick, &self.state.solids, kept);
            self.history
                .set_largest_move(tick, self.scratch.largest_move);
            for unit in self.state.units.iter() {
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

    pub(crate) fn set_tracer(&mut self, tracer: Option<Arc<dyn Tracer>>) {
        self.scratch.tracer = tracer;
    }

    pub(crate) fn read(&self) -> ReadCx<'_> {
        ReadCx {
            rules: &self.rules,
            config: &self.config,
            state: &self.state,
            history: &self.history,
            hooks: &(),
            mode: self.mode,
            viewpoint: None,
            locals: Locals::default(),
        }
    }

    /// A hash of the state after the last step, and the spawns since. Two worlds with the same rules,
    /// settings and hash play on alike, bar chance. Commands and inputs count once they have run.
    pub fn hash(&self) -> u64 {
        let (state, mut hash) = (&self.state, Hash(0));
        [state.tick, state.events, state.objects.serials].put(&mut hash);
        hash.word(state.id_allocator.slots as u64);
        state
            .id_allocator
            .free
            .iter()
            .for_each(|id| id.put(&mut hash));
        for unit in state.units.iter().chain(state.departed.iter()) {
            unit.put(&mut hash);
            put_list(&unit.effects, &mut hash);
        }
        for (index, object) in state.objects.iter().enumerate() {
            object.put(&mut hash);
            put_list(state.objects.hit_records(index), &mut hash);
        }
        state.delays.iter().for_each(|delay| delay.put(&mut hash));
        state.last_pulses.iter().for_each(|it| it.put(&mut hash));
        for (unit, queued) in self.waiting.iter().chain(&self.commands) {
            if let QueuedCommand::Arrive(spawn) = queued {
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

impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            rules: self.rules.clone(),
            config: self.config.clone(),
            state: self.state.clone(),
            history: self.history.clone(),
            commands: self.commands.clone(),
            waiting: self.waiting.clone(),
            inputs: self.inputs.clone(),
            possessed: BTreeSet::new(),
            lease: None,
            mode: self.mode,
            journal: Journal::default(),
            scratch: Scratch::default(),
        }
    }

    /// Restores `saved`, keeping this world's memory. Like `clone`, it leaves no events.
    fn clone_from(&mut self, saved: &Self) {
        self.rules.clone_from(&saved.rules);
        self.config.clone_from(&saved.config);
        self.state.clone_from(&saved.state);
        self.history.clone_from(&saved.history);
        self.commands.clone_from(&saved.commands);
        self.waiting.clone_from(&saved.waiting);
        self.inputs.clone_from(&saved.inputs);
        (self.mode, self.lease) = (saved.mode, None);
        self.journal.close();
        self.scratch.events.clear();
        self.scratch.broad_phase.invalidate();
    }
}
