//! The ledger alone, for a game with its own world and netcode.

use std::mem::MaybeUninit;

use foreshock::ledger::{self, Handle, HitId, Kind, Outcome};

use crate::arguments::{required, seconds};
use crate::context::{FsContext, Object, answer, guard};
use crate::status::{Error, FsStatus, Result};
use crate::values::{FsHandle, FsId, FsUnitId};

/// Which way a number moves health.
pub type FsKind = u32;
pub const FS_KIND_DAMAGE: FsKind = 0;
pub const FS_KIND_HEAL: FsKind = 1;

/// How a hit landed.
pub type FsOutcome = u32;
pub const FS_OUTCOME_NORMAL: FsOutcome = 0;
pub const FS_OUTCOME_CRIT: FsOutcome = 1;
pub const FS_OUTCOME_IMMUNE: FsOutcome = 2;

/// Ties a predicted number to the one event that ends it. They count from 1 and never repeat.
pub type FsNumberHandle = u64;

/// A combat number.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct FsNumber {
    /// The name that client and server both give the hit. 0 in a merged report, and in a ledger's
    /// events.
    pub hit: u64,
    /// 0 on a client that cannot see it.
    pub source: FsUnitId,
    /// 0 on a client that cannot see it.
    pub target: FsUnitId,
    pub kind: FsKind,
    pub damage_type: FsId,
    pub amount: u32,
    pub outcome: FsOutcome,
    /// How many hits it stands for. A ledger takes 0 as 1.
    pub occurrences: u32,
    /// Whether it took the target's last health. A ledger does not keep this.
    pub is_fatal: bool,
    /// Whether the target was dead already, so that it changed nothing.
    pub is_overkill: bool,
    /// The name that a `cancel` step gave it, such as `dodged`, in `FS_TABLE_OUTCOME`. A ledger does
    /// not keep this.
    pub cancelled_as: FsId,
    /// On a client, when it landed or is predicted to.
    pub tick: u64,
}

/// cbindgen:ignore
pub(crate) type Ledger = ledger::Ledger<FsUnitId, FsId>;
/// cbindgen:ignore
type Number = ledger::Number<FsUnitId, FsId>;

impl Object for Ledger {
    const NAME: &str = "a ledger";
}

impl From<Number> for FsNumber {
    fn from(number: Number) -> Self {
        Self {
            source: number.source.unwrap_or(0),
            target: number.target,
            kind: kind_out(number.kind),
            damage_type: number.damage_type.unwrap_or(0),
            amount: number.amount,
            outcome: outcome_out(number.outcome),
            occurrences: 1,
            ..Self::default()
        }
    }
}

impl FsNumber {
    fn read(&self) -> Result<Number> {
        Ok(Number {
            source: Some(self.source).filter(|id| *id != 0),
            target: self.target,
            kind: match self.kind {
                FS_KIND_DAMAGE => Kind::Damage,
                FS_KIND_HEAL => Kind::Heal,
                other => return Err(Error::unknown_constant("FsKind", other)),
            },
            damage_type: Some(self.damage_type).filter(|id| *id != 0),
            amount: self.amount,
            outcome: match self.outcome {
                FS_OUTCOME_NORMAL => Outcome::Normal,
                FS_OUTCOME_CRIT => Outcome::Crit,
                FS_OUTCOME_IMMUNE => Outcome::Immune,
                other => return Err(Error::unknown_constant("FsOutcome", other)),
            },
        })
    }
}

pub(crate) fn kind_out(kind: Kind) -> FsKind {
    match kind {
        Kind::Heal => FS_KIND_HEAL,
        _ => FS_KIND_DAMAGE,
    }
}

pub(crate) fn outcome_out(outcome: Outcome) -> FsOutcome {
    match outcome {
        Outcome::Crit => FS_OUTCOME_CRIT,
        Outcome::Immune => FS_OUTCOME_IMMUNE,
        _ => FS_OUTCOME_NORMAL,
    }
}

fn change(
    context: Option<&FsContext>,
    ledger: FsHandle,
    body: impl FnOnce(&mut Ledger) -> Result,
) -> FsStatus {
    guard(context, |context| context.with(ledger, body))
}

/// Makes an empty ledger with a window of one second. Its units and damage types are any numbers of
/// the game's.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_create(
    context: Option<&FsContext>,
    out: Option<&mut MaybeUninit<FsHandle>>,
) -> FsStatus {
    answer(context, out, |context| Ok(context.insert(Ledger::new())))
}

/// Sets the age at which `fs_ledger_sweep` gives up on a prediction.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_set_window(
    context: Option<&FsContext>,
    ledger: FsHandle,
    window: f64,
) -> FsStatus {
    change(context, ledger, |ledger| {
        seconds(window, "window").map(|window| ledger.set_window(window))
    })
}

/// Raises `FS_EVENT_PREDICTED`. A number with a `hit` is settled by that id, and one without by
/// order. `out` is 0 if nothing was raised: for a `hit` that is known already, as in a replay, or
/// for an amount of 0 without one.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_predict(
    context: Option<&FsContext>,
    ledger: FsHandle,
    number: Option<&FsNumber>,
    now: f64,
    out: Option<&mut MaybeUninit<FsNumberHandle>>,
) -> FsStatus {
    answer(context, out, |context| {
        let (number, now) = (required(number, "number")?, seconds(now, "now")?);
        context.with(ledger, |ledger: &mut Ledger| {
            let handle = match number.hit {
                0 => ledger.predict(number.read()?, now),
                hit => ledger.predict_hit(HitId(hit), number.read()?),
            };
            Ok(handle.map_or(0, Handle::get))
        })
    })
}

/// Settles by order: confirms the oldest predictions with this source, target and kind, as many as
/// `occurrences`. Draw the server's number only if `out` is false.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_confirm(
    context: Option<&FsContext>,
    ledger: FsHandle,
    number: Option<&FsNumber>,
    out: Option<&mut MaybeUninit<bool>>,
) -> FsStatus {
    answer(context, out, |context| {
        let given = required(number, "number")?;
        let number = given.read()?;
        context.with(ledger, |ledger: &mut Ledger| {
            Ok(ledger.confirm(number.source, number.target, number.kind, given.occurrences))
        })
    })
}

/// Rejects what was predicted without a `hit` a whole window ago. Call it every frame.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_sweep(
    context: Option<&FsContext>,
    ledger: FsHandle,
    now: f64,
) -> FsStatus {
    change(context, ledger, |ledger| {
        seconds(now, "now").map(|now| ledger.sweep(now))
    })
}

/// Settles by id: takes the server's word on `hit`, and raises `FS_EVENT_CONFIRMED`,
/// `FS_EVENT_CORRECTED` or `FS_EVENT_REPORTED`. A repeat raises nothing.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_report(
    context: Option<&FsContext>,
    ledger: FsHandle,
    number: Option<&FsNumber>,
) -> FsStatus {
    change(context, ledger, |ledger| {
        let number = required(number, "number")?;
        if number.hit == 0 {
            return Err(Error::invalid("a report needs a `hit`"));
        }
        ledger.report_hit(HitId(number.hit), number.read()?);
        Ok(())
    })
}

/// Gives up on a pending hit, and raises `FS_EVENT_REJECTED`.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_reject(
    context: Option<&FsContext>,
    ledger: FsHandle,
    hit: u64,
) -> FsStatus {
    change(context, ledger, |ledger| {
        ledger.reject_hit(HitId(hit));
        Ok(())
    })
}

/// Frees a settled hit's id, once neither a replay nor a report can bring it up again.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_forget(
    context: Option<&FsContext>,
    ledger: FsHandle,
    hit: u64,
) -> FsStatus {
    change(context, ledger, |ledger| {
        ledger.forget_hit(HitId(hit));
        Ok(())
    })
}

/// Drops all predictions, ids and unpolled events, and raises nothing.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_clear(context: Option<&FsContext>, ledger: FsHandle) -> FsStatus {
    change(context, ledger, |ledger| {
        ledger.clear();
        Ok(())
    })
}

/// How many predictions await the server.
#[unsafe(no_mangle)]
pub extern "C" fn fs_ledger_pending_count(
    context: Option<&FsContext>,
    ledger: FsHandle,
    out: Option<&mut MaybeUninit<usize>>,
) -> FsStatus {
    answer(context, out, |context| {
        context.with(ledger, |ledger: &mut Ledger| Ok(ledger.pending_count()))
    })
}
