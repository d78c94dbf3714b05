//! Converts the engine's types to the file's.
//!
//! The patterns here name every field on purpose. A field that is added to a setting, spawn,
//! command or input then fails to compile until it is recorded too.

use super::RELEASE;
use super::format::{self, Name};
use super::names::Names;
use crate::ledger::{Kind, Outcome};
use crate::state::command::QueuedCommand;
use crate::state::input::StampedInput;
use crate::state::unit::Controller;
use crate::{Command, Definition, Event, Hit, Input, Rules, Settings, Spawn, UnitId, World};

pub(super) fn scene(settings: &Settings) -> format::Scene {
    let Settings {
        tick_rate,
        secret,
        size,
        ref walls,
        // These are in items of their own.
        level: _,
        overkill: _,
        relations: _,
        trade_window: _,
        interest,
        max_rewind,
        input_buffer,
        first_tick,
    } = *settings;
    format::Scene {
        release: RELEASE.into(),
        tick_rate,
        secret,
        size,
        walls: walls
            .iter()
            .map(|it| [it.min.into(), it.max.into()])
            .collect(),
        interest,
        max_rewind_ns: max_rewind.as_nanos() as u64,
        input_buffer_ns: input_buffer.as_nanos() as u64,
        first_tick,
    }
}

pub(super) fn policies(settings: &Settings) -> format::Policies {
    format::Policies {
        relations: settings
            .relations
            .iter()
            .map(|it| (it.0.0, it.1.0, relation(it.2)))
            .collect(),
        overkill: settings.overkill,
        trade_window_ns: settings.trade_window.as_nanos() as u64,
    }
}

fn relation(relation: crate::Relation) -> format::Relation {
    match relation {
        crate::Relation::Enemies => format::Relation::Enemies,
        crate::Relation::Allies => format::Relation::Allies,
        crate::Relation::Neutral => format::Relation::Neutral,
    }
}

pub(super) struct Encoder<'a> {
    pub rules: &'a Rules,
    pub names: &'a mut Names,
}

impl Encoder<'_> {
    fn name(&mut self, id: impl Definition) -> Name {
        self.names.intern(self.rules.name(id))
    }

    fn values(&mut self, values: &[(impl Definition, f64)]) -> format::List<(Name, f64)> {
        values.iter().map(|it| (self.name(it.0), it.1)).collect()
    }

    pub fn command(&mut self, queued: &QueuedCommand) -> format::Command {
        match queued {
            QueuedCommand::Arrive(spawn) => format::Command::Spawn(self.spawn(spawn)),
            QueuedCommand::SetController(controller) => {
                format::Command::Possess(*controller == Controller::Player)
            }
            QueuedCommand::GainPassives(_) => format::Command::Adapt,
            QueuedCommand::Command(command) => self.host_command(command),
        }
    }

    fn spawn(&mut self, spawn: &Spawn) -> format::Spawn {
        let Spawn {
            unit_type,
            team,
            position,
            facing_degrees,
            stats,
            resources,
            effects,
            starts_at,
        } = spawn;
        format::Spawn {
            unit_type: self.name(*unit_type),
            team: team.0,
            position: (*position).into(),
            facing_degrees: *facing_degrees,
            stats: self.values(stats),
            resources: self.values(resources),
            effects: effects.iter().map(|it| self.name(*it)).collect(),
            starts_at: *starts_at,
        }
    }

    fn host_command(&mut self, command: &Command) -> format::Command {
        use format::Command as Stored;
        match *command {
            Command::Remove => Stored::Remove,
            Command::SetStat(stat, value) => Stored::SetStat(self.name(stat), value),
            Command::SetResource(id, amount) => Stored::SetResource(self.name(id), amount),
            Command::Learn(ability) => Stored::Learn(self.name(ability)),
            Command::Forget(ability) => Stored::Forget(self.name(ability)),
            Command::Apply {
                effect,
                stacks,
                duration,
                applier,
            } => Stored::Apply {
                effect: self.name(effect),
                stacks,
                duration: duration.map(|it| (it.as_secs(), it.subsec_nanos())),
                applier: applier.map(UnitId::to_bits),
            },
            Command::RemoveEffect(effect) => Stored::RemoveEffect(self.name(effect)),
            Command::Pose {
                position,
                facing_degrees,
            } => Stored::Pose(position.into(), facing_degrees),
            Command::Import(ref saved) => Stored::Import(saved.to_json()),
            Command::Ride { carrier, seat } => Stored::Ride(carrier.to_bits(), seat.into()),
            Command::Dismount => Stored::Dismount,
            Command::SetTeam(team) => Stored::SetTeam(team.0),
            Command::SetRelation(other, it) => {
                Stored::SetRelation(other.to_bits(), it.map(relation))
            }
            Command::Unpose => Stored::Unpose,
            Command::Teleport(feet) => Stored::Teleport(feet.into()),
            Command::SetHome(feet) => Stored::SetHome(feet.into()),
            Command::Fire {
                ref event,
                target,
                ref values,
            } => Stored::Fire {
                event: self.names.intern(event),
                target: target.map(UnitId::to_bits),
                values: values
                    .iter()
                    .map(|it| (self.names.intern(&it.0), it.1))
                    .collect(),
            },
        }
    }

    pub fn input(&mut self, stamped: &StampedInput, tick: u64) -> format::Input {
        let StampedInput { stamp, lag, input } = *stamped;
        let Input {
            movement,
            aim,
            target,
            press,
            held,
            host,
            jump,
            crouch,
        } = input;
        format::Input {
            jump,
            crouch,
            late: tick.saturating_sub(stamp),
            lag,
            movement,
            aim: aim.map(Into::into),
            target: target.map(UnitId::to_bits),
            press: press.map(|it| self.name(it)),
            held: held.0.map(|place| place.map(|it| self.name(it))),
            host,
        }
    }

    /// `None` for a cue, which is for the display and no part of the log.
    pub fn event(&mut self, event: &Event, world: &World) -> Option<format::Event> {
        use format::Event as Stored;
        Some(match event {
            Event::Hit(hit) if hit.kind == Kind::Heal => Stored::Heal(self.hit(hit)),
            Event::Hit(hit) => Stored::Damage(self.hit(hit)),
            Event::Overkill(hit) => Stored::Overkill(self.hit(hit)),
            Event::Cue(_) => return None,
            Event::Cast { unit, ability } => Stored::Cast(unit.to_bits(), self.name(*ability)),
            Event::Died { unit, killer } => {
                Stored::Died(unit.to_bits(), killer.map(UnitId::to_bits))
            }
            Event::Revived { unit } => Stored::Revived(unit.to_bits()),
            Event::Summoned { unit, by, .. } => Stored::Summoned {
                unit: unit.to_bits(),
                unit_type: match world.view().unit(*unit) {
                    Some(summon) => self.name(summon.unit_type()),
                    None => self.names.intern("summon"),
                },
                by: by.to_bits(),
            },
            Event::Removed { unit } => Stored::Removed(unit.to_bits()),
            Event::LimitReached { limit, unit } => {
                Stored::LimitReached(self.names.intern(limit.name()), unit.map(UnitId::to_bits))
            }
            Event::Overrun(overrun) => Stored::Overrun(overrun.to_string()),
        })
    }

    fn hit(&mut self, hit: &Hit) -> format::Hit {
        format::Hit {
            id: hit.id.0,
            source: hit.source.to_bits(),
            target: hit.target.to_bits(),
            amount: hit.amount,
            outcome: match hit.outcome {
                Outcome::Normal => format::Outcome::Normal,
                Outcome::Crit => format::Outcome::Crit,
                Outcome::Immune => match hit.cancelled_as {
                    Some(name) => format::Outcome::Cancelled(self.name(name)),
                    None => format::Outcome::Immune,
                },
            },
            fatal: hit.fatal,
            damage_type: hit.damage_type.map(|it| self.name(it)),
            ability: hit.ability.map(|it| self.name(it)),
            effect: hit.effect.map(|it| self.name(it)),
        }
    }
}
