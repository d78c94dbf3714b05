//! From the file's types to the engine's. Definitions are found by name, and what the rules in
//! force lack is left out. Nothing from a file is trusted to be safe to step.

use std::collections::BTreeMap;
use std::time::Duration;

use super::ReadError;
use super::format::{self, Name, Unit};
use super::names::{Labels, Names};
use crate::state::command::QueuedCommand;
use crate::state::input::StampedInput;
use crate::state::unit::Controller;
use crate::{
    Command, Definition, Held, Input, Rules, SavedUnit, Settings, Spawn, Team, UnitId, Wall, World,
};

pub(super) fn settings(scene: &format::Scene) -> Settings {
    let wall = |[min, max]: &[format::Point; 2]| Wall {
        min: (*min).into(),
        max: (*max).into(),
    };
    Settings {
        tick_rate: scene.tick_rate,
        secret: scene.secret,
        size: scene.size,
        walls: scene.walls.0.iter().map(wall).collect(),
        interest: scene.interest,
        max_rewind: Duration::from_nanos(scene.max_rewind_ns),
        input_buffer: Duration::from_nanos(scene.input_buffer_ns),
        first_tick: scene.first_tick,
    }
}

/// Pairs recorded units with replayed ones. Their ids part ways once other rules summon more or less.
#[derive(Clone, Default)]
pub(super) struct Twins {
    replayed: BTreeMap<Unit, UnitId>,
    recorded: BTreeMap<UnitId, Unit>,
    /// The number of pairs at which those of forgotten units are next dropped.
    sweep_at: usize,
}

impl Twins {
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

pub(super) struct Restore<'a> {
    pub rules: &'a Rules,
    pub names: &'a Names,
    pub labels: &'a Labels,
    pub twins: &'a mut Twins,
}

impl Restore<'_> {
    fn find<I: Definition>(&self, name: Name) -> Option<I> {
        self.rules.find(self.names.list.get(name.0 as usize)?)
    }

    fn values<I: Definition>(&self, values: &format::List<(Name, f64)>) -> Vec<(I, f64)> {
        let known = |(name, value): &(Name, f64)| Some((self.find(*name)?, *value));
        values.0.iter().filter_map(known).collect()
    }

    /// A unit that a command or input names need not exist, and then stays one that does not.
    fn other(&self, unit: Option<Unit>) -> Option<UnitId> {
        let unit = unit?;
        let unpaired = || UnitId::from_bits(unit).filter(|id| self.twins.recorded(*id).is_none());
        self.twins.replayed(unit).or_else(unpaired)
    }

    pub fn order(
        &mut self,
        unit: Unit,
        order: &format::Order,
        world: &mut World,
    ) -> Result<(), ReadError> {
        let order = match order {
            format::Order::Spawn(spawn) => return self.spawn(unit, spawn, world),
            format::Order::Possess(true) => Some(QueuedCommand::SetController(Controller::Player)),
            format::Order::Possess(false) => Some(QueuedCommand::SetController(Controller::Host)),
            // The replay's own reload has given it.
            format::Order::Adapt => None,
            _ => self
                .command(order)
                .filter(|it| it.check(self.rules).is_ok())
                .map(QueuedCommand::Command),
        };
        world.commands.extend(self.twins.replayed(unit).zip(order));
        Ok(())
    }

    fn spawn(
        &mut self,
        unit: Unit,
        spawn: &format::Spawn,
        world: &mut World,
    ) -> Result<(), ReadError> {
        let unit_type = self.find(spawn.unit_type).ok_or_else(|| {
            let name = self.names.get(spawn.unit_type);
            ReadError::Refused(format!(
                "it spawns `unit.{name}`, which the rules do not define"
            ))
        })?;
        let made = world.spawn(Spawn {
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
        });
        let made = made.map_err(|error| ReadError::Refused(format!("a spawn failed: {error}")))?;
        self.twins.pair(unit, made, self.labels);
        Ok(())
    }

    fn command(&self, order: &format::Order) -> Option<Command> {
        use format::Order as Stored;
        Some(match *order {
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
            host: stored.host,
        };
        // Cutting a length to 1 twice can move its last bit, so a sound movement is kept as it is.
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
        world
            .inputs
            .extend(self.twins.replayed(unit).map(|unit| (unit, stamped)));
    }
}
