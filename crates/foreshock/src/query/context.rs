//! Everything that a read-only question can look at.

use std::sync::Arc;

use super::hooks::Hooks;
use super::trace::Tracer;
use crate::rules::Rules;
use crate::state::State;
use crate::state::captures::Binding;
use crate::state::frame::Tally;
use crate::state::history::{History, Viewpoint};
use crate::state::mode::Mode;
use crate::state::settings::Config;

/// What the running hook has worked out so far. It is empty between steps.
#[derive(Clone, Copy, Default)]
pub(crate) struct Locals<'a> {
    /// The `let` names in force, newest last.
    pub lets: &'a [Binding],
    /// What the latest `damage` step did, or `None` on a client that could not predict it.
    pub tally: Option<Tally>,
    /// The value that a before-hook may `set`.
    pub pending: f64,
    pub tracer: Option<&'a Arc<dyn Tracer>>,
}

/// A world, borrowed for reading. It is the read-only counterpart of the simulation's `Cx`.
#[derive(Clone, Copy)]
pub(crate) struct ReadCx<'a> {
    pub rules: &'a Rules,
    pub config: &'a Config,
    pub state: &'a State,
    pub history: &'a History,
    pub hooks: &'a dyn Hooks,
    pub mode: Mode,
    pub locals: Locals<'a>,
    /// The moment at which scenery is seen. Without one, that is the present.
    pub viewpoint: Option<Viewpoint>,
}

impl ReadCx<'_> {
    #[inline]
    pub fn seen_from(self, viewpoint: Option<Viewpoint>) -> Self {
        Self { viewpoint, ..self }
    }
}
