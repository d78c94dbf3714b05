//! Who is whose enemy.

use std::mem::MaybeUninit;

use foreshock::Relation;

use crate::context::{FsContext, answer};
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsHandle, FsUnitId, unit_in};

/// How two units or teams stand to each other. It is the same both ways.
pub type FsRelation = u32;
/// In a command: as their teams are.
pub const FS_RELATION_NONE: FsRelation = 0;
pub const FS_RELATION_ENEMIES: FsRelation = 1;
pub const FS_RELATION_ALLIES: FsRelation = 2;
/// Only `who = "all"` reaches one from the other.
pub const FS_RELATION_NEUTRAL: FsRelation = 3;

/// Two teams that are not simply enemies.
#[repr(C)]
pub struct FsTeamRelation {
    pub team: u32,
    pub other: u32,
    pub relation: FsRelation,
}

pub(crate) fn relation_in(relation: FsRelation) -> Result<Relation> {
    match relation {
        FS_RELATION_ENEMIES => Ok(Relation::Enemies),
        FS_RELATION_ALLIES => Ok(Relation::Allies),
        FS_RELATION_NEUTRAL => Ok(Relation::Neutral),
        other => Err(Error::unknown_constant("FsRelation", other)),
    }
}

pub(crate) fn relation_out(relation: Relation) -> FsRelation {
    match relation {
        Relation::Enemies => FS_RELATION_ENEMIES,
        Relation::Allies => FS_RELATION_ALLIES,
        _ => FS_RELATION_NEUTRAL,
    }
}

/// How two units stand to each other. A client knows of pairs only where its own unit is one of them.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_relation(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    other: FsUnitId,
    out: Option<&mut MaybeUninit<FsRelation>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_view(view, |view| {
            let find = |id| view.unit(unit_in(id)?).ok_or_else(Error::no_unit);
            Ok(relation_out(find(unit)?.relation(&find(other)?)))
        })
    })
}
