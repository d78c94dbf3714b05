//! Compares where a player's unit was predicted to be with where the server had it.

use std::collections::VecDeque;

use foreshock::Vec3;

/// Ticks that one side is kept waiting for the other, as through an outage.
const WAITING_MAX: usize = 1_024;

#[derive(Debug, Default)]
pub(super) struct Trail {
    predicted: VecDeque<(u64, Vec3)>,
    actual: VecDeque<(u64, Vec3)>,
}

impl Trail {
    /// Takes the position that the client had when it first ran a tick.
    pub fn predict(&mut self, tick: u64, position: Vec3) {
        push(&mut self.predicted, (tick, position));
    }

    pub fn confirm(&mut self, tick: u64, position: Vec3) {
        push(&mut self.actual, (tick, position));
    }

    /// The error in metres of the next tick that both sides have run.
    pub fn next_error(&mut self) -> Option<f32> {
        loop {
            let (predicted, actual) = (*self.predicted.front()?, *self.actual.front()?);
            self.predicted.pop_front_if(|it| it.0 <= actual.0);
            self.actual.pop_front_if(|it| it.0 <= predicted.0);
            if predicted.0 == actual.0 {
                return Some(predicted.1.distance(actual.1));
            }
        }
    }
}

fn push(queue: &mut VecDeque<(u64, Vec3)>, entry: (u64, Vec3)) {
    if queue.len() == WAITING_MAX {
        queue.pop_front();
    }
    queue.push_back(entry);
}
