//! Tracing of a step, which a replay uses to explain a number. With no tracer, each trace point
//! costs one test of a pointer.

use std::fmt::Debug;

use super::context::ReadCx;
use super::hooks::PendingHit;
use super::scope::Scope;
use crate::rules::defs::Proc;
use crate::rules::formula::Formula;
use crate::rules::step::{Step, Verb};
use crate::rules::table::EffectTypeId;
use crate::state::cast::Press;
use crate::state::effect::Effect;
use crate::state::events::Hit;
use crate::state::frame::Frame;
use crate::state::units::UnitIndex;

/// Is told what a step does, and can change none of it.
pub(crate) trait Tracer: Debug + Send + Sync {
    fn note(&self, read: &ReadCx<'_>, event: TraceEvent<'_>);
}

/// `List`, `Verb`, `Proc` and `Hit` each open a span, which an `End` closes.
#[derive(Clone, Copy)]
pub(crate) enum TraceEvent<'a> {
    /// A press starts a cast.
    Press(&'a Press, &'a Frame),
    /// A list of steps begins.
    List(&'a Frame),
    /// The open list comes to its next step.
    Step(&'a Step),
    /// That step runs on one target.
    Verb(&'a Verb, &'a Scope<'a>),
    Proc(Proc, &'a Effect, &'a Frame),
    Hit(UnitIndex, &'a PendingHit, &'a Scope<'a>),
    End,
    /// An effect is about to be applied to this unit.
    Apply(UnitIndex, EffectTypeId, &'a Frame),
    /// The open hit has its final amount, and is about to reach shields and health.
    Landing(UnitIndex),
    /// The open hit has changed shields and health. Its procs are yet to run.
    Landed(UnitIndex, &'a Hit),
    /// A formula, or a part of one, is about to be evaluated.
    Evaluating,
    Evaluated(&'a Formula, &'a Scope<'a>, f64),
}
