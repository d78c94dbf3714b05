//! What the host can do to a world between steps.

use super::ids::{Team, UnitId};
use super::relation::Relation;
use super::saved_unit::SavedUnit;
use super::unit::Controller;
use crate::rules::Rules;
use crate::rules::defs::HostKind;
use crate::rules::table::{
    AbilityId, Definition, EffectTypeId, HostId, LetId, ResourceId, StatId, UnitTypeId,
};
use crate::space::Vec3;

/// A unit to be made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spawn {
    /// Its definition.
    pub unit_type: UnitTypeId,
    /// Its side.
    pub team: Team,
    /// Where its feet are, now and on each respawn.
    pub position: Vec3,
    /// Its yaw, from +X toward +Z.
    pub facing_degrees: f32,
    /// Base values in place of the definition's.
    pub stats: Vec<(StatId, f64)>,
    /// Amounts in place of each resource's `start`.
    pub resources: Vec<(ResourceId, f64)>,
    /// Effects besides its passives. It is their applier.
    pub effects: Vec<EffectTypeId>,
    /// For a countdown before a round: the tick at which it starts to regenerate, and its bot
    /// to play. Its effects wait for that too, if any of them expires, pulses or has `on_apply`;
    /// its resources are then set when they come. A [`Command::Import`] ends that wait.
    pub starts_at: u64,
}

impl Spawn {
    /// A unit as its definition has it, facing +X.
    pub fn new(unit_type: UnitTypeId, team: Team, position: Vec3) -> Self {
        Self {
            unit_type,
            team,
            position,
            facing_degrees: 0.0,
            stats: Vec::new(),
            resources: Vec::new(),
            effects: Vec::new(),
            starts_at: 0,
        }
    }

    pub(crate) fn check(&self, rules: &Rules) -> Result<(), CommandError> {
        known(rules, self.unit_type)?;
        finite_point(self.position)?;
        finite_number(self.facing_degrees.into())?;
        for (stat, value) in &self.stats {
            known(rules, *stat).and(finite_number(*value))?;
        }
        for (resource, amount) in &self.resources {
            known(rules, *resource).and(finite_number(*amount))?;
        }
        self.effects.iter().try_for_each(|it| known(rules, *it))
    }
}

/// A change to one unit. Commands take effect in order at the start of the next step, where their
/// steps run like any others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Takes the unit out of the world. Its objects, and its effects on others, go on.
    Remove,
    /// Sets a stat's base, or with `None` returns it to the definition's.
    SetStat(StatId, Option<f64>),
    /// Sets a resource. Zero health kills, and more revives.
    SetResource(ResourceId, f64),
    /// Adds an ability.
    Learn(AbilityId),
    /// Takes an ability away, unless an effect lends it.
    Forget(AbilityId),
    /// Applies an effect.
    Apply {
        /// Its definition.
        effect: EffectTypeId,
        /// How many stacks to add.
        stacks: u32,
        /// In place of the definition's duration.
        duration: Option<std::time::Duration>,
        /// Who gets the credit; by default the unit itself.
        applier: Option<UnitId>,
    },
    /// Removes an effect, from every source.
    RemoveEffect(EffectTypeId),
    /// Puts the unit here and takes it out of the mover's hands, until [`Command::Unpose`]. Send
    /// one each tick; lag compensation follows it.
    Pose {
        /// Where its feet are.
        position: Vec3,
        /// Its yaw, from +X toward +Z.
        facing_degrees: f32,
    },
    /// Gives a posed unit back to the mover.
    Unpose,
    /// Moves the unit at once, out of reach of shots at where it was.
    Teleport(Vec3),
    /// Seats it on another unit, until [`Command::Dismount`], a teleport, a [`Command::Pose`] or the
    /// death of either. It does nothing if that unit is, or rides, this one.
    Ride {
        /// What it rides.
        carrier: UnitId,
        /// Where its feet go, from the carrier's: forward, up and to the right.
        seat: Vec3,
    },
    /// Ends a ride, where the unit is.
    Dismount,
    /// Sets where it respawns.
    SetHome(Vec3),
    /// Replaces its cooldowns, resources and effects with those that
    /// [`World::export`](crate::World::export) saved, and interrupts its cast. No effect's steps run.
    /// [`Spawn::effects`] stay, and whatever the present rules have no name for is left out. A unit
    /// that was saved dead stays dead for the rest of its wait, without dying again.
    Import(SavedUnit),
    /// Runs the `on_event` hooks of its effects.
    Fire {
        /// One of the `events` in `[host]`.
        event: String,
        /// The hooks' `target`; by default the unit itself.
        target: Option<UnitId>,
        /// By the names in the event's `with`. Those left out are 0.
        values: Vec<(String, f64)>,
    },
    /// Moves the unit to another team, with its objects and the effects that it has applied. Its
    /// summons stay where they are, and a charm lasts to its end.
    SetTeam(Team),
    /// Sets how the unit and another stand to each other, whatever their teams: a duel or a party.
    /// It covers their summons too. `None` leaves it to their teams again.
    SetRelation(UnitId, Option<Relation>),
}

/// Why a spawn or a command was refused. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommandError {
    /// The unit is not in this world.
    #[error("no such unit")]
    UnknownUnit,
    /// An id is not from this world's rules.
    #[error("no such definition in these rules")]
    UnknownDefinition,
    /// `[host]` has no such event, or the event no such value.
    #[error("`{0}` is not declared in the pack's [host] table")]
    UnknownName(String),
    /// A number is NaN or infinite.
    #[error("a number is not finite")]
    NotFinite,
    /// The world has [`UNITS_MAX`](crate::limits::UNITS_MAX) units.
    #[error("the world is full")]
    TooManyUnits,
    /// One of the two units would have more than [`PAIRS_MAX`](crate::limits::PAIRS_MAX) relations.
    #[error("a unit has too many relations of its own")]
    TooManyPairs,
    /// A relation needs two different units, neither of them a summon.
    #[error("a relation is between two different units that are not summons")]
    NotAPair,
}

/// What waits for the next step.
#[derive(Clone, Debug)]
pub(crate) enum QueuedCommand {
    Arrive(Spawn),
    Command(Command),
    SetController(Controller),
    /// The content has changed under the unit, and its type has gained these passives.
    GainPassives(Vec<EffectTypeId>),
}

impl QueuedCommand {
    pub fn is_due(&self, rules: &Rules, tick: u64) -> bool {
        let Self::Arrive(spawn) = self else {
            return true;
        };
        let passives = &rules.units[spawn.unit_type].effects;
        let mut effects = passives.iter().chain(&spawn.effects);
        tick >= spawn.starts_at
            || effects.all(|effect| {
                let def = &rules.effects[*effect];
                def.duration.is_none() && def.every.is_none() && def.on_apply.is_empty()
            })
    }
}

fn known<I: Definition>(rules: &Rules, id: I) -> Result<(), CommandError> {
    let exists = id.index() < rules.all::<I>().len();
    exists.then_some(()).ok_or(CommandError::UnknownDefinition)
}

fn finite_number(number: f64) -> Result<(), CommandError> {
    number
        .is_finite()
        .then_some(())
        .ok_or(CommandError::NotFinite)
}

fn finite_point(point: Vec3) -> Result<(), CommandError> {
    let axes = <[f32; 3]>::from(point);
    axes.into_iter()
        .try_for_each(|axis| finite_number(axis.into()))
}

pub(crate) fn host_event(rules: &Rules, name: &str) -> Result<HostId, CommandError> {
    let id = rules.find::<HostId>(name);
    let id = id.filter(|id| rules.host[*id].kind == HostKind::Event);
    id.ok_or_else(|| CommandError::UnknownName(name.into()))
}

impl Command {
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), CommandError> {
        match self {
            Self::Remove
            | Self::Unpose
            | Self::Dismount
            | Self::Import(_)
            | Self::SetTeam(_)
            | Self::SetRelation(..) => Ok(()),
            Self::SetStat(stat, value) => {
                known(rules, *stat).and(finite_number(value.unwrap_or(0.0)))
            }
            Self::SetResource(id, amount) => known(rules, *id).and(finite_number(*amount)),
            Self::Learn(ability) | Self::Forget(ability) => known(rules, *ability),
            Self::Apply { effect, .. } | Self::RemoveEffect(effect) => known(rules, *effect),
            Self::Pose {
                position,
                facing_degrees,
            } => finite_point(*position).and(finite_number((*facing_degrees).into())),
            Self::Teleport(point) | Self::SetHome(point) | Self::Ride { seat: point, .. } => {
                finite_point(*point)
            }
            Self::Fire { event, values, .. } => {
                let keys = &rules.host[host_event(rules, event)?].keys;
                values.iter().try_for_each(|(name, value)| {
                    let key = rules.find::<LetId>(name).filter(|key| keys.contains(key));
                    key.ok_or_else(|| CommandError::UnknownName(name.clone()))?;
                    finite_number(*value)
                })
            }
        }
    }
}
