//! Converts the file's types to the engine's.
//!
//! Definitions are found by name, and those that the rules in force lack are left out. A file is not
//! trusted, so commands and inputs are checked as a host's would be.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::ReadError;
use super::format::{self, Name, Unit};
use super::names::{Labels, Names};
use crate::state::command::QueuedCommand;
use crate::state::input::StampedInput;
use crate::state::unit::Controller;
use crate::{
    Command, CommandError, Definition, Held, Input, Mesh, Rules, SavedUnit, Settings, Spawn, Team,
    UnitId, Wall, World,
};

pub(super) fn settings(
    scene: &format::Scene,
    level: Option<Arc<Mesh>>,
    policies: &format::Policies,
) -> Settings {
    let wall = |[min, max]: &[format::Point; 2]| Wall {
        min: (*min).into(),
        max: (*max).into(),
    };
    Settings {
        tick_rate: scene.tick_rate,
        secret: scene.secret,
        size: scene.size,
        walls: scene.walls.0.iter().map(wall).collect(),
        level,
        interest: scene.interest,
        max_rewind: Duration::from_nanos(scene.max_rewind_ns),
        input_buffer: Duration::from_nanos(scene.input_buffer_ns),
        relations: policies
            .relations
            .0
            .iter()
            .map(|it| (Team(it.0), Team(it.1), relation(it.2)))
            .collect(),
        overkill: policies.overkill,
        trade_window: Duration::from_nanos(policies.trade_window_ns),
        first_tick: scene.first_tick,
    }
}

fn relation(stored: format::Relation) -> crate::Relation {
    match stored {
        format::Relation::Enemies => crate::Relation::Enemies,
        format::Relation::Allies => crate::Relation::Allies,
        format::Relation::Neutral => crate::Relation::Neutral,
    }
}

/// Maps the ids of recorded units to those of replayed units, and back. The two differ once changed
/// rules summon more or fewer units.
#[derive(Clone, Default)]
pub(super) struct UnitIds {
    replayed: BTreeMap<Unit, UnitId>,
    recorded: BTreeMap<UnitId, Unit>,
    /// At this many pairs, those of units that the log has forgotten are dropped.
    sweep_at: usize,
}

impl UnitIds {
    /// For the units of a loaded world, which have the ids that they were saved with.
    pub fn unchanged(units: impl Iterator<Item = UnitId>) -> Self {
        let recorded: BTreeMap<_, _> = units.map(|id| (id, id.to_bits())).collect();
        Self {
            replayed: recorded.iter().map(|(id, unit)| (*unit, *id)).collect(),
            sweep_at: 2 * recorded.len(),
            recorded,
        }
    }

    pub fn pair(&mut self, recorded: Unit, replayed: UnitId, labels: &Labels) {
        self.replayed.insert(recorded, replayed);
        self.recorded.insert(replayed, recorded);
        if self.recorded.len() >= self.sweep_at {
            self.replayed.retain(|unit, _| labels.knows(*unit));
            self.recorded.retain(|_, unit| labels.knows(*unit));
            self.sweep_at = 2 * self.recorded.len() + 1_024;
        }
    }

    pub fn replayed(&self, unit: Unit) -> Option<UnitId> {
        self.replayed.get(&unit).copied()
    }

    pub fn recorded(&self, unit: UnitId) -> Option<Unit> {
        self.recorded.get(&unit).copied()
    }
}

fn failed_spawn(error: CommandError) -> ReadError {
    ReadError::Refused(format!("a spawn failed: {error}"))
}

pub(super) struct Decoder<'a> {
    pub rules: &'a Rules,
    pub names: &'a Names,
    pub labels: &'a Labels,
    pub ids: &'a mut UnitIds,
}

impl Decoder<'_> {
    fn find<I: Definition>(&self, name: Name) -> Option<I> {
        self.rules.find(self.names.list.get(name.0 as usize)?)
    }

    fn values<I: Definition>(&self, values: &format::List<(Name, f64)>) -> Vec<(I, f64)> {
        let known = |(name, value): &(Name, f64)| Some((self.find(*name)?, *value));
        values.0.iter().filter_map(known).collect()
    }

    /// The replayed id of a unit that a command or input names. An id that named no unit in the
    /// recording names none in the replay.
    fn other(&self, unit: Option<Unit>) -> Option<UnitId> {
        let unit = unit?;
        let unpaired = || UnitId::from_bits(unit).filter(|id| self.ids.recorded(*id).is_none());
        self.ids.replayed(unit).or_else(unpaired)
    }

    pub fn command(
        &mut self,
        unit: Unit,
        command: &format::Command,
        world: &mut World,
    ) -> Result<(), ReadError> {
        let command = match command {
            format::Command::Spawn(spawn) => return self.arrive(unit, spawn, world),
            format::Command::Possess(true) => {
                Some(QueuedCommand::SetController(Controller::Player))
            }
            format::Command::Possess(false) => Some(QueuedCommand::SetController(Controller::Host)),
            // The replay's own reload has queued this already.
            format::Command::Adapt => None,
            _ => self
                .host_command(command)
                .filter(|it| it.check(self.rules).is_ok())
                .map(QueuedCommand::Command),
        };
        if let Some((unit, command)) = self.ids.replayed(unit).zip(command) {
            world.queue_command(unit, command);
        }
        Ok(())
    }

    fn arrive(
        &mut self,
        unit: Unit,
        spawn: &format::Spawn,
        world: &mut World,
    ) -> Result<(), ReadError> {
        let spawn = self.spawn(spawn)?;
        match self
            .ids
            .replayed(unit)
            .filter(|id| world.view().unit(*id).is_some())
        {
            // It was spawned just before its world was saved.
            Some(present) => world.queue_command(present, QueuedCommand::Arrive(spawn)),
            None => self
                .ids
                .pair(unit, world.spawn(spawn).map_err(failed_spawn)?, self.labels),
        }
        Ok(())
    }

    pub fn spawn(&self, spawn: &format::Spawn) -> Result<Spawn, ReadError> {
        let unit_type = self.find(spawn.unit_type).ok_or_else(|| {
            let name = self.names.get(spawn.unit_type);
            ReadError::Refused(format!(
                "it spawns `unit.{name}`, which the rules do not define"
            ))
        })?;
        let spawn = Spawn {
            unit_type,
            team: Team(spawn.team),
            position: spawn.position.into(),
            facing_degrees: spawn.facing_degrees,
            stats: self.values(&spawn.stats),
            resources: self.values(&spawn.resources),
            effects: spawn
                .effects
                .0
                .iter()
                .filter_map(|it| self.find(*it))
                .collect(),
            starts_at: spawn.starts_at,
        };
        spawn.check(self.rules).map_err(failed_spawn)?;
        Ok(spawn)
    }

    fn host_command(&self, command: &format::Command) -> Option<Command> {
        use format::Command as Stored;
        Some(match *command {
            Stored::Spawn(_) | Stored::Possess(_) | Stored::Adapt => return None,
            Stored::Remove => Command::Remove,
            Stored::SetStat(stat, value) => Command::SetStat(self.find(stat)?, value),
            Stored::SetResource(name, amount) => Command::SetResource(self.find(name)?, amount),
            Stored::Learn(ability) => Command::Learn(self.find(ability)?),
            Stored::Forget(ability) => Command::Forget(self.find(ability)?),
            Stored::Apply {
                effect,
                stacks,
                duration,
                applier,
            } => Command::Apply {
                effect: self.find(effect)?,
                stacks,
                duration: duration
                    .map(|(seconds, nanos)| Duration::new(seconds, nanos % 1_000_000_000)),
                applier: self.other(applier),
            },
            Stored::RemoveEffect(effect) => Command::RemoveEffect(self.find(effect)?),
            Stored::Pose(feet, facing_degrees) => Command::Pose {
                position: feet.into(),
                facing_degrees,
            },
            Stored::Import(ref json) => Command::Import(SavedUnit::from_json(json).ok()?),
            Stored::Ride(carrier, seat) => Command::Ride {
                carrier: self.other(Some(carrier))?,
                seat: seat.into(),
            },
            Stored::Dismount => Command::Dismount,
            Stored::SetTeam(team) => Command::SetTeam(Team(team)),
            Stored::SetRelation(other, it) => {
                Command::SetRelation(self.other(Some(other))?, it.map(relation))
            }
            Stored::Unpose => Command::Unpose,
            Stored::Teleport(feet) => Command::Teleport(feet.into()),
            Stored::SetHome(feet) => Command::SetHome(feet.into()),
            Stored::Fire {
                event,
                target,
                ref values,
            } => Command::Fire {
                event: self.names.get(event).to_string(),
                target: self.other(target),
                values: values
                    .0
                    .iter()
                    .map(|it| (self.names.get(it.0).to_string(), it.1))
                    .collect(),
            },
        })
    }

    pub fn input(&self, unit: Unit, stored: &format::Input, world: &mut World) {
        let input = Input {
            movement: stored.movement,
            aim: stored.aim.map(Into::into),
            target: self.other(stored.target),
            press: stored.press.and_then(|it| self.find(it)),
            held: Held(stored.held.map(|place| self.find(place?))),
            jump: stored.jump,
            crouch: stored.crouch,
            host: stored.host,
        };
        // A recorded movement has been cut to length 1 already. Cutting it again could change its
        // last bit, so it is kept as it is unless it is clearly too long.
        let mut safe = input.sanitised();
        let [x, z] = input.movement;
        if x * x + z * z < 1.01 {
            safe.movement = input.movement;
        }
        let stamped = StampedInput {
            stamp: (world.tick() + 1).saturating_sub(stored.late),
            lag: stored.lag,
            input: safe,
        };
        if let Some(unit) = self.ids.replayed(unit) {
            world.queue_input(unit, stamped);
        }
    }
}
