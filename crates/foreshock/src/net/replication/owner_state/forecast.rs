//! A client mostly predicts the records of its own unit and objects word for word, and then need not
//! be sent them.
//!
//! With each input the client sends a hash of those that it predicted for that tick, and keeps them.
//! If the server's have the same hash, one bit stands for them.

use std::collections::VecDeque;

use xxhash_rust::xxh3::xxh3_64;

use super::{OBJECT, OwnerState, StatePool, UNIT};
use crate::limits::ROLLBACK_TICKS_MAX;
use crate::net::wire::inputs::Forecast;
use crate::state::State;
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
    ///
    /// It is taken over their bytes in memory. Machines of different byte order never agree on it,
    /// which costs only the bytes that a forecast saves.
    pub fn forecast(&self) -> Forecast {
        let words = &self.words[..self.foreseeable.0];
        Forecast::new(xxh3_64(bytemuck::cast_slice(words)))
    }
}
