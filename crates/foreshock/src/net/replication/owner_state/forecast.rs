//! A client mostly predicts its own unit's record word for word, and then need not be sent it.
//!
//! With each input the client sends a hash of the record that it predicted for that tick, and keeps
//! the record. If the server's has the same hash, one bit stands for it.

use std::collections::VecDeque;

use super::{OwnerState, StatePool};
use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::inputs::Forecast;
use crate::state::ids::mix;
use crate::state::unit::Unit;

/// The records that a client has sent the hashes of, each as an owner state with nothing else.
#[derive(Debug, Default)]
pub(crate) struct Forecasts {
    /// Oldest first.
    sent: VecDeque<OwnerState>,
    spare: StatePool,
}

impl Forecasts {
    /// Keeps the unit as it is predicted for `tick`, and forgets the ticks up to `settled`.
    pub fn add(&mut self, unit: &Unit, tick: u64, settled: Option<u64>) -> Forecast {
        let oldest = settled.max(tick.checked_sub(ROLLBACK_TICKS_MAX as u64));
        while let Some(old) = self.sent.pop_front_if(|it| it.tick <= oldest) {
            self.spare.keep(old);
        }
        let mut state = self.spare.take();
        state.capture_unit(unit, tick, |_| true);
        let forecast = state.forecast();
        self.sent.push_back(state);
        forecast
    }

    pub(super) fn record(&self, tick: u64) -> Option<&[u64]> {
        let state = self.sent.iter().find(|it| it.tick == Some(tick))?;
        state.each_record().next()
    }
}

impl OwnerState {
    /// The hash of its unit's record. The terms of the sum do not wait for each other.
    pub(super) fn forecast(&self) -> Forecast {
        let words = self.each_record().next().unwrap_or_default();
        let terms = words.iter().zip(0..).map(|(word, at)| mix(at, *word));
        Forecast::new(mix(terms.fold(0, u64::wrapping_add), words.len() as u64))
    }
}
