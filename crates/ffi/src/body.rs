//! What an animator reads of a unit, and where a shot struck it.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::{Impact, Stance};

use crate::arguments::Buffer;
use crate::context::{FsContext, answer, guard};
use crate::status::FsStatus;
use crate::values::{FsHandle, FsId, FsUnitId, FsVec3, id_out, unit_out};

/// How a unit holds itself.
pub type FsStance = u32;
pub const FS_STANCE_STANDING: FsStance = 0;
pub const FS_STANCE_CROUCHING: FsStance = 1;
pub const FS_STANCE_AIRBORNE: FsStance = 2;
pub const FS_STANCE_RIDING: FsStance = 3;
pub const FS_STANCE_DEAD: FsStance = 4;

/// What a unit's body is doing, at the same moment as its position.
#[repr(C)]
pub struct FsBody {
    /// In metres a second, with that of whatever carries it.
    pub velocity: FsVec3,
    /// How far above level it aims. It is 0 unless the unit is `animated`.
    pub pitch_degrees: f32,
    pub stance: FsStance,
    /// What its mover last wrote to the same field of `FsMotion`.
    pub public_state: [u8; 4],
    /// The unit that it rides.
    pub carrier: FsUnitId,
    /// The clip that its parts follow, or empty.
    pub clip: *const c_char,
    /// How far that clip has got.
    pub clip_seconds: f32,
    pub reserved: [u64; 4],
}

/// One hit box: all points within `radius` of the segment from `from` to `to`.
#[repr(C)]
pub struct FsPart {
    pub part: FsId,
    pub from: FsVec3,
    pub to: FsVec3,
    pub radius: f32,
    pub reserved: [u64; 2],
}

/// Where a ray or an object struck a unit. All zeros if none did.
#[repr(C)]
#[derive(Default)]
pub struct FsImpact {
    pub point: FsVec3,
    /// The unit vector out of the surface.
    pub normal: FsVec3,
    /// The part that was hit, if the unit has `parts`.
    pub part: FsId,
}

impl From<Option<Impact>> for FsImpact {
    fn from(impact: Option<Impact>) -> Self {
        impact.map_or_else(Self::default, |impact| Self {
            point: impact.point().into(),
            normal: impact.normal().into(),
            part: impact.part().map_or(0, id_out),
        })
    }
}

pub(crate) fn stance_out(stance: Stance) -> FsStance {
    match stance {
        Stance::Crouching => FS_STANCE_CROUCHING,
        Stance::Airborne => FS_STANCE_AIRBORNE,
        Stance::Riding => FS_STANCE_RIDING,
        Stance::Dead => FS_STANCE_DEAD,
        _ => FS_STANCE_STANDING,
    }
}

/// A mover's choice. It cannot make a unit dead or riding.
pub(crate) fn stance_in(stance: FsStance) -> Stance {
    match stance {
        FS_STANCE_CROUCHING => Stance::Crouching,
        FS_STANCE_AIRBORNE => Stance::Airborne,
        _ => Stance::Standing,
    }
}

/// What a unit's body is doing.
#[unsafe(no_mangle)]
pub extern "C" fn fs_view_body(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    out: Option<&mut MaybeUninit<FsBody>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_unit(view, unit, |unit, _| {
            let (clip, clip_seconds) = unit.clip().map_or(("", 0.0), |it| (it.name, it.seconds));
            Ok(FsBody {
                velocity: unit.velocity().into(),
                pitch_degrees: unit.pitch_degrees(),
                stance: stance_out(unit.stance()),
                public_state: unit.public(),
                carrier: unit_out(unit.carrier()),
                clip: context.intern(clip),
                clip_seconds,
                reserved: [0; _],
            })
        })
    })
}

/// Lists a unit's `parts`, where shots are tested against them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fs_view_parts(
    context: Option<&FsContext>,
    view: FsHandle,
    unit: FsUnitId,
    items: *mut FsPart,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    guard(context, |context| {
        // SAFETY: the header's rule for lists.
        let buffer = unsafe { Buffer::new(items, capacity, count) }?;
        context.with_unit(view, unit, |unit, _| {
            buffer.list(unit.parts().map(|part| FsPart {
                part: id_out(part.part),
                from: part.ends[0].into(),
                to: part.ends[1].into(),
                radius: part.radius,
                reserved: [0; _],
            }))
        })
    })
}
