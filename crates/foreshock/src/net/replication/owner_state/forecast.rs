//! A client mostly predicts the records of its own unit and objects word for word, and then need not
//! be sent them.
//!
//! With each input the client sends a hash of those that it predicted for that tick, and keeps them.
//! If the server's have the same hash, one bit stands for them.

use std::collections::VecDeque;

use super::{OBJECT, OwnerState, StatePool, UNIT};
use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::inputs::Forecast;
use crate::state::State;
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
    /// Keeps what is predicted of a unit, and forgets the ticks up to `settled`.
    pub fn add(&mut self, predicted: &State, unit: &Unit, settled: Option<u64>) -> Forecast {
        let oldest = settled.max(predicted.tick.checked_sub(ROLLBACK_TICKS_MAX as u64));
        while let Some(old) = self.sent.pop_front_if(|it| it.tick <= oldest) {
            self.spare.keep(old);
        }
        let mut state = self.spare.take();
        let objects = predicted.objects.iter().enumerate();
        let objects = objects.filter(|(_, it)| it.credit.source == unit.id && !it.inert);
        state.capture_foreseeable(predicted, unit, objects.map(|it| it.0), |_| true);
        let forecast = state.forecast();
        self.sent.push_back(state);
        forecast
    }

    pub(super) fn of_tick(&self, tick: u64) -> Option<&OwnerState> {
        self.sent.iter().find(|it| it.tick == Some(tick))
    }
}

/// Whether a forecast covers a record, if it comes before all that it does not.
pub(super) fn is_foreseeable(record: &[u64]) -> bool {
    matches!(record, [UNIT | OBJECT, ..])
}

impl OwnerState {
    /// The hash of the records that a forecast covers.
    pub(super) fn forecast(&self) -> Forecast {
        let records = self.each_record().take_while(|it| is_foreseeable(it));
        Forecast::new(records.fold(0, |hash, words| {
            // The terms of a sum do not wait for each other, as those of a chain would.
            let terms = words.iter().zip(0..).map(|(word, at)| mix(at, *word));
            mix(hash, terms.fold(0, u64::wrapping_add))
        }))
    }
}
