//! How fair a match looked to the players who were shot at.

use std::ops::AddAssign;

use foreshock::{ObjectId, Vec3};
use hdrhistogram::Histogram;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Spread;

/// Ticks after which one side's word on an object no longer waits for the other's. It is a minute
/// at the usual rate, and longer than any link's delay at every rate.
const PATIENCE_TICKS: u64 = 1_800;

/// What players saw of what hit them.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Victims {
    /// Moving objects that hit a player on the server.
    pub hits: u64,
    /// Those of them that also touched the player on its own screen.
    pub touched: u64,
    /// Moving objects that touched a player on its screen, and missed on the server.
    pub seemed: u64,
    /// When a player learnt of direct damage by another, how many metres it stood from where the
    /// attacker had seen it.
    pub moved_m: Spread,
}

impl AddAssign for Victims {
    /// Adds the counts. Percentiles cannot be added, and stay as they are.
    fn add_assign(&mut self, other: Self) {
        self.hits += other.hits;
        self.touched += other.touched;
        self.seemed += other.seemed;
    }
}

/// Matches one player's screen with the server.
#[derive(Debug, Default)]
pub(crate) struct Witness {
    counts: Victims,
    /// Objects that only one side has seen touch: whether that is the server, and on which tick.
    unmatched: FxHashMap<ObjectId, (bool, u64)>,
    /// By hit id, where each hit that is not reported yet caught the player.
    caught: FxHashMap<u64, Vec3>,
}

impl Witness {
    /// The counts so far. A touch that the server has yet to reach counts as `seemed`.
    pub fn counts(&self) -> Victims {
        self.counts
    }

    pub fn note_contact(&mut self, object: ObjectId, on_server: bool, tick: u64) {
        if self.unmatched.len().is_multiple_of(256) {
            self.unmatched.retain(|_, it| tick < it.1 + PATIENCE_TICKS);
        }
        let is_agreed = match self.unmatched.insert(object, (on_server, tick)) {
            Some((other, _)) if other != on_server => self.unmatched.remove(&object).is_some(),
            _ => false,
        };
        self.counts.hits += u64::from(on_server);
        self.counts.touched += u64::from(is_agreed);
        match (on_server, is_agreed) {
            (false, false) => self.counts.seemed += 1,
            (true, true) => self.counts.seemed -= 1,
            _ => {}
        }
    }

    pub fn note_hit(&mut self, id: u64, caught: Vec3) {
        self.caught.insert(id, caught);
    }

    /// Where a hit that has now been reported caught the player.
    pub fn take_hit(&mut self, id: u64) -> Option<Vec3> {
        self.caught.remove(&id)
    }
}

/// Any number of distances, in bounded memory.
#[derive(Debug)]
pub(crate) struct Distances(Histogram<u64>);

impl Default for Distances {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two digits are a valid precision"))
    }
}

impl Distances {
    pub fn record(&mut self, metres: f32) {
        let centimetres = (metres * 100.0).round() as u32;
        self.0
            .record(centimetres.into())
            .expect("the histogram grows to fit");
    }

    /// In metres, to the centimetre.
    pub fn spread(&self) -> Spread {
        let [p50, p99] = [0.5, 0.99].map(|it| self.0.value_at_quantile(it) as f64 / 100.0);
        Spread { p50, p99 }
    }
}
