//! Making and changing units between steps.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::{Command, CommandError, SavedUnit, Spawn, Team};

use crate::arguments::{array, check_reserved, named_values, required, seconds, text};
use crate::context::{FsContext, answer, guard};
use crate::relation::{FS_RELATION_NONE, relation_in};
use crate::status::{Error, FS_NOT_FOUND, FS_REFUSED, FsStatus, Result};
use crate::values::{
    FsHandle, FsId, FsUnitId, FsValue, FsVec3, id_in, optional_unit_in, unit_in, unit_out,
};

/// An amount of a stat or resource.
#[repr(C)]
pub struct FsAmount {
    pub id: FsId,
    pub amount: f64,
}

/// A unit to be made.
#[repr(C)]
pub struct FsSpawn {
    pub unit_type: FsId,
    /// Units of different teams are enemies, unless a relation is set.
    pub team: u32,
    /// Where its feet are, now and on each respawn.
    pub position: FsVec3,
    /// From +X toward +Z.
    pub facing_degrees: f32,
    /// Base values in place of the definition's.
    pub stats: *const FsAmount,
    pub stat_count: usize,
    /// Amounts in place of each resource's `start`.
    pub resources: *const FsAmount,
    pub resource_count: usize,
    /// Effects besides its passives.
    pub effects: *const FsId,
    pub effect_count: usize,
    /// For a countdown before a round: the tick at which it starts to regenerate, and at which its
    /// timed effects begin.
    pub starts_at: u64,
    pub reserved: [u64; 4],
}

/// What a command does, and which fields of `FsCommand` it reads.
pub type FsCommandType = u32;
/// Takes the unit out of the world.
pub const FS_COMMAND_REMOVE: FsCommandType = 1;
/// Sets the base of the stat `id` to `amount`.
pub const FS_COMMAND_SET_STAT: FsCommandType = 2;
/// Returns the base of the stat `id` to the definition's.
pub const FS_COMMAND_RESET_STAT: FsCommandType = 3;
/// Sets the resource `id` to `amount`. Zero health kills, and more revives.
pub const FS_COMMAND_SET_RESOURCE: FsCommandType = 4;
/// Adds the ability `id`.
pub const FS_COMMAND_LEARN: FsCommandType = 5;
/// Takes the ability `id` away, unless an effect lends it.
pub const FS_COMMAND_FORGET: FsCommandType = 6;
/// Applies `stacks` (0: one) of the effect `id` for `amount` seconds (0: its own duration), in the
/// name of `other` (0: the unit).
pub const FS_COMMAND_APPLY: FsCommandType = 7;
/// Removes the effect `id`, from every source.
pub const FS_COMMAND_REMOVE_EFFECT: FsCommandType = 8;
/// Puts the unit at `position`, facing `amount` degrees, and takes it out of the mover's hands. Send
/// one each tick.
pub const FS_COMMAND_POSE: FsCommandType = 9;
/// Gives a posed unit back to the mover.
pub const FS_COMMAND_UNPOSE: FsCommandType = 10;
/// Moves the unit to `position`, out of reach of shots at where it was.
pub const FS_COMMAND_TELEPORT: FsCommandType = 11;
/// Makes `position` the place where it respawns.
pub const FS_COMMAND_SET_HOME: FsCommandType = 12;
/// Fires the host event named `text` with `values`, and `other` (0: the unit) as its target.
pub const FS_COMMAND_FIRE: FsCommandType = 13;
/// Replaces its cooldowns, resources and effects with `text`, from `fs_world_export`.
pub const FS_COMMAND_IMPORT: FsCommandType = 14;
/// Seats it on `other`, with its feet at `position` from the carrier's: forward, up and to the right.
/// A teleport, a pose or the death of either ends the ride too.
pub const FS_COMMAND_RIDE: FsCommandType = 15;
/// Ends a ride, where the unit is.
pub const FS_COMMAND_DISMOUNT: FsCommandType = 16;
/// Moves the unit to the team `id`, with its objects and the effects that it has applied.
pub const FS_COMMAND_SET_TEAM: FsCommandType = 17;
/// Sets how the unit and `other` stand to each other, whatever their teams, to the `FsRelation` in `id`.
pub const FS_COMMAND_SET_RELATION: FsCommandType = 18;

/// A change to one unit.
#[repr(C)]
pub struct FsCommand {
    pub command_type: FsCommandType,
    pub id: FsId,
    pub amount: f64,
    pub other: FsUnitId,
    pub position: FsVec3,
    pub stacks: u32,
    pub text: *const c_char,
    pub values: *const FsValue,
    pub value_count: usize,
    pub reserved: [u64; 4],
}

impl From<CommandError> for Error {
    fn from(error: CommandError) -> Self {
        match error {
            CommandError::UnknownUnit
            | CommandError::UnknownDefinition
            | CommandError::UnknownName(_) => Self::new(FS_NOT_FOUND, error),
            CommandError::NotFinite => Self::invalid(error),
            _ => Self::new(FS_REFUSED, error),
        }
    }
}

impl FsSpawn {
    /// # Safety
    /// Its pointers are null or valid.
    unsafe fn read(&self) -> Result<Spawn> {
        fn amounts<I: foreshock::Definition>(list: &[FsAmount]) -> Result<Vec<(I, f64)>> {
            list.iter()
                .map(|it| Ok((id_in(it.id)?, it.amount)))
                .collect()
        }
        check_reserved(&self.reserved, "FsSpawn")?;
        let mut spawn = Spawn::new(
            id_in(self.unit_type)?,
            Team(self.team),
            self.position.into(),
        );
        spawn.facing_degrees = self.facing_degrees;
        spawn.starts_at = self.starts_at;
        // SAFETY: the caller vouches for them.
        let (stats, resources, effects) = unsafe {
            (
                array(self.stats, self.stat_count, "stats")?,
                array(self.resources, self.resource_count, "resources")?,
                array(self.effects, self.effect_count, "effects")?,
            )
        };
        spawn.stats = amounts(stats)?;
        spawn.resources = amounts(resources)?;
        spawn.effects = effects.iter().copied().map(id_in).collect::<Result<_>>()?;
        Ok(spawn)
    }
}

impl FsCommand {
    /// # Safety
    /// Its pointers are null or valid.
    unsafe fn read(&self) -> Result<Command> {
        check_reserved(&self.reserved, "FsCommand")?;
        let (id, amount, position) = (self.id, self.amount, self.position.into());
        Ok(match self.command_type {
            FS_COMMAND_REMOVE => Command::Remove,
            FS_COMMAND_SET_STAT => Command::SetStat(id_in(id)?, Some(amount)),
            FS_COMMAND_RESET_STAT => Command::SetStat(id_in(id)?, None),
            FS_COMMAND_SET_RESOURCE => Command::SetResource(id_in(id)?, amount),
            FS_COMMAND_LEARN => Command::Learn(id_in(id)?),
            FS_COMMAND_FORGET => Command::Forget(id_in(id)?),
            FS_COMMAND_APPLY => Command::Apply {
                effect: id_in(id)?,
                stacks: self.stacks.max(1),
                duration: Some(seconds(amount, "amount")?).filter(|it| !it.is_zero()),
                applier: optional_unit_in(self.other)?,
            },
            FS_COMMAND_REMOVE_EFFECT => Command::RemoveEffect(id_in(id)?),
            FS_COMMAND_POSE => Command::Pose {
                position,
                facing_degrees: amount as f32,
            },
            FS_COMMAND_RIDE => Command::Ride {
                carrier: unit_in(self.other)?,
                seat: position,
            },
            FS_COMMAND_DISMOUNT => Command::Dismount,
            FS_COMMAND_SET_TEAM => Command::SetTeam(Team(id)),
            FS_COMMAND_SET_RELATION => {
                let relation = (id != FS_RELATION_NONE).then(|| relation_in(id));
                Command::SetRelation(unit_in(self.other)?, relation.transpose()?)
            }
            FS_COMMAND_UNPOSE => Command::Unpose,
            FS_COMMAND_TELEPORT => Command::Teleport(position),
            FS_COMMAND_SET_HOME => Command::SetHome(position),
            // SAFETY: the caller vouches for them.
            FS_COMMAND_FIRE => unsafe {
                let values = named_values(self.values, self.value_count)?;
                Command::Fire {
                    event: text(self.text, "text")?.into(),
                    target: optional_unit_in(self.other)?,
                    values: values.iter().map(|it| (it.0.into(), it.1)).collect(),
                }
            },
            FS_COMMAND_IMPORT => {
                // SAFETY: the caller guarantees it.
                let json = unsafe { text(self.text, "text") }?;
                Command::Import(SavedUnit::from_json(json).map_err(Error::invalid)?)
            }
            other => return Err(Error::unknown_constant("FsCommandType", other)),
        })
    }
}

/// Makes a unit in a world or a server. It is in the view at once, and gets its effects in the next
/// step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_spawn(
    context: Option<&FsContext>,
    world: FsHandle,
    spawn: Option<&FsSpawn>,
    out: Option<&mut MaybeUninit<FsUnitId>>,
) -> FsStatus {
    answer(context, out, |context| {
        // SAFETY: the header's rule for pointers.
        let spawn = unsafe { required(spawn, "spawn")?.read() }?;
        context.with_world(world, |world| Ok(unit_out(world.spawn(spawn)?)))
    })
}

/// Changes a unit of a world or a server, at the start of the next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_world_command(
    context: Option<&FsContext>,
    world: FsHandle,
    unit: FsUnitId,
    command: Option<&FsCommand>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for pointers.
        let command = unsafe { required(command, "command")?.read() }?;
        context.with_world(world, |world| Ok(world.command(unit_in(unit)?, command)?))
    })
}
