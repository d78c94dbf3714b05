//! The small types that many calls share.

use std::ffi::c_char;
use std::time::Duration;

use foreshock::{Definition, UnitId, Vec3};

use crate::status::{Error, FS_NOT_FOUND, Result};

/// Names something in a context: a pack, rules, controls, a ledger, a world, a server, a client, or
/// a callback under way. No handle is given out twice.
pub type FsHandle = u64;

/// A definition in one table of some rules, counted from 1. Look ids up again when rules change.
pub type FsId = u32;

/// A unit. No id is used twice in a world. A ledger takes the game's own ids instead.
pub type FsUnitId = u64;

/// A point or a direction, in metres. Y is up.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// The most named numbers on a cue, a host call or a host event.
pub const FS_VALUES_MAX: usize = 8;
const _: () = assert!(foreshock::limits::VALUES_MAX <= FS_VALUES_MAX);

/// A named number. A duration is in seconds, a condition 0 or 1, and a unit its id.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsValue {
    pub name: *const c_char,
    pub value: f64,
}

/// The numbers of a `with`.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsValues {
    pub count: u32,
    pub items: [FsValue; FS_VALUES_MAX],
}

impl From<Vec3> for FsVec3 {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<FsVec3> for Vec3 {
    fn from(FsVec3 { x, y, z }: FsVec3) -> Self {
        Self { x, y, z }
    }
}

pub(crate) fn id_out(id: impl Definition) -> FsId {
    id.index() as FsId + 1
}

pub(crate) fn id_in<I: Definition>(id: FsId) -> Result<I> {
    let index = id.checked_sub(1).and_then(|index| index.try_into().ok());
    index.map(I::from_index).ok_or_else(|| no_definition(id))
}

pub(crate) fn no_definition(id: FsId) -> Error {
    Error::new(FS_NOT_FOUND, format_args!("no definition has the id {id}"))
}

pub(crate) fn optional_id_in<I: Definition>(id: FsId) -> Result<Option<I>> {
    (id != 0).then(|| id_in(id)).transpose()
}

pub(crate) fn unit_out(unit: impl Into<Option<UnitId>>) -> FsUnitId {
    unit.into().map_or(0, |unit| unit.to_bits().into())
}

pub(crate) fn unit_in(unit: FsUnitId) -> Result<UnitId> {
    let bits = unit.try_into().ok();
    bits.and_then(UnitId::from_bits).ok_or_else(Error::no_unit)
}

pub(crate) fn optional_unit_in(unit: FsUnitId) -> Result<Option<UnitId>> {
    (unit != 0).then(|| unit_in(unit)).transpose()
}

/// What never comes is infinitely far off.
pub(crate) fn seconds_out(time: Option<Duration>) -> f64 {
    time.map_or(f64::INFINITY, |time| time.as_secs_f64())
}
