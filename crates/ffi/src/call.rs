//! What a host action, condition or selector is told, and what it can do.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use foreshock::Call;

use crate::arguments::required;
use crate::body::FsImpact;
use crate::context::{FsContext, answer, guard};
use crate::deed::FsDeed;
use crate::scope::HookScope;
use crate::status::{Error, FsStatus};
use crate::values::{FsHandle, FsUnitId, FsValues, FsVec3, unit_in, unit_out};

/// A use of one of the names in a pack's `[host]` table.
#[repr(C)]
pub struct FsCall {
    /// For the `fs_call`, `fs_view` and `fs_rules` functions, until the callback returns. In its view,
    /// others are where the acting player saw them.
    pub handle: FsHandle,
    pub name: *const c_char,
    /// Whom the step acts for.
    pub source: FsUnitId,
    /// The step's `to`, else its `target`.
    pub target: FsUnitId,
    pub point: FsVec3,
    pub has_point: bool,
    /// True on a client, which may run the call several times and be wrong about it. Leave loot and
    /// the like to the server.
    pub is_prediction: bool,
    pub values: FsValues,
    /// Where a ray or an object struck `target`.
    pub impact: FsImpact,
}

impl FsCall {
    pub(crate) fn new(context: &FsContext, handle: FsHandle, call: &Call<'_>) -> Self {
        let point = call.point();
        Self {
            handle,
            name: context.intern(call.name()),
            source: unit_out(call.source()),
            target: unit_out(call.target()),
            point: point.unwrap_or_default().into(),
            has_point: point.is_some(),
            is_prediction: call.is_prediction(),
            values: context.values(call.values()),
            impact: call.impact().into(),
        }
    }
}

/// Adds a deed to an action. Deeds run in order when it returns, as the verbs of the same names
/// would.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_deed(
    context: Option<&FsContext>,
    call: FsHandle,
    deed: Option<&FsDeed>,
) -> FsStatus {
    guard(context, |context| {
        context.with_scope(call, |scope| match scope {
            HookScope::Action(_, deeds) => deeds.push(required(deed, "deed")?),
            _ => Err(Error::wrong_handle("an action")),
        })
    })
}

/// Adds a unit to what a selector found. The step's `who`, `where`, `pick` and `max` then apply.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_select(
    context: Option<&FsContext>,
    call: FsHandle,
    unit: FsUnitId,
) -> FsStatus {
    guard(context, |context| {
        context.with_scope(call, |scope| match scope {
            HookScope::Selector(_, found) => unit_in(unit).map(|unit| found.push(unit)),
            _ => Err(Error::wrong_handle("a selector")),
        })
    })
}

/// Draws a number from 0 up to, but not including, 1. Client and server draw the same.
#[unsafe(no_mangle)]
pub extern "C" fn fs_call_random(
    context: Option<&FsContext>,
    call: FsHandle,
    out: Option<&mut MaybeUninit<f64>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with_scope(call, |scope| Ok(scope.call()?.rng().double()))
    })
}
