//! A window on a step, through which a replay explains a number. With no probe, each note costs one
//! test of a pointer.

use std::fmt::Debug;

use super::cx::Cx;
use super::effect::Effect;
use super::frame::{Frame, Scope};
use super::hit::Attack;
use super::press::Press;
use super::reader::Reader;
use super::state::Seat;
use crate::rules::defs::Proc;
use crate::rules::formula::Formula;
use crate::rules::step::{Step, Verb};
use crate::rules::table::EffectTypeId;

/// Is told what a step does, and can change none of it.
pub(crate) trait Probe: Debug + Send + Sync {
    fn note(&self, read: &Reader<'_>, note: Note<'_>);
}

/// `List`, `Verb`, `Proc` and `Hit` each open a span that an `End` closes.
#[derive(Clone, Copy)]
pub(crate) enum Note<'a> {
    /// A press starts a cast.
    Press(&'a Press, &'a Frame),
    List(&'a Frame),
    /// The open list comes to its next step.
    Step(&'a Step),
    /// That step runs on one target.
    Verb(&'a Verb, &'a Scope<'a>),
    Proc(Proc, &'a Effect, &'a Frame),
    Hit(Seat, &'a Attack, &'a Scope<'a>),
    End,
    /// An effect is about to be applied to this unit.
    Apply(Seat, EffectTypeId, &'a Frame),
    /// The open hit has its amount, and is about to meet shields and health.
    Landing(Seat),
    /// It has, and its procs are yet to run.
    Landed(Seat, &'a super::events::Hit),
    /// A formula, or a part of one, is about to be worked out.
    Evaluating,
    Evaluated(&'a Formula, &'a Scope<'a>, f64),
}

impl Cx<'_> {
    #[inline]
    pub fn note(&self, note: Note<'_>) {
        if let Some(probe) = &self.scratch.probe {
            self.tell(&**probe, note);
        }
    }

    #[cold]
    fn tell(&self, probe: &dyn Probe, note: Note<'_>) {
        probe.note(&self.read(), note);
    }
}
