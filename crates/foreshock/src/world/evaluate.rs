//! Answers a [`Query`] about a world.

use super::World;
use crate::content::Query;
use crate::event::Stream;
use crate::query::scope::Scope;
use crate::rules::table::LetId;
use crate::state::captures::Binding;
use crate::state::credit::Credit;
use crate::state::frame::Frame;
use crate::state::ids::{Path, Team, UnitId};

impl World {
    /// The value of a query that was compiled for this world's rules, with `units` in the order of
    /// its names. True is 1, a duration is in seconds, and a unit that has left reads as 0.
    pub fn evaluate(&self, query: &Query, units: &[UnitId]) -> f64 {
        let bind =
            |(index, unit): (u16, &UnitId)| Binding::new(LetId(index), Some(unit.to_bits().into()));
        let lets: Vec<_> = (0..=u16::MAX).zip(units).map(bind).collect();
        let mut read = self.read();
        read.locals.lets = &lets;
        let nobody = Credit::new(UnitId::UNKNOWN, Team::default());
        let frame = Frame::new(nobody, Path::default(), self.state.now());
        let rng = Stream::new(frame.path.rng());
        let value = read.eval(&query.formula, &Scope::of(&frame, &rng));
        value.unwrap_or(0.0)
    }
}
