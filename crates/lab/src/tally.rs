//! Counts how one client's own numbers fared.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use foreshock::ledger::Handle;
use foreshock::{Cause, ClientEvent, Number, UnitId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Timeline;
use crate::recent::Recent;

/// How the numbers that players dealt ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Numbers {
    /// Drawn ahead of the server.
    pub predicted: u64,
    /// Predicted, and right.
    pub confirmed: u64,
    /// Predicted, and rewritten.
    pub corrected: u64,
    /// Predicted, and greyed out.
    pub rejected: u64,
    /// Drawn only when the server reported them.
    pub reported: u64,
    /// Of those left standing, the ones whose target was dead already.
    pub overkill: u64,
    /// Greyed out, although the server landed the hit.
    pub false_rejections: u64,
    /// The sum of the numbers left standing.
    pub shown_total: u64,
    /// The sum of those hits on the server. A [`Tally`] cannot know it, and leaves it 0.
    pub server_total: u64,
}

impl AddAssign for Numbers {
    fn add_assign(&mut self, other: Self) {
        self.predicted += other.predicted;
        self.confirmed += other.confirmed;
        self.corrected += other.corrected;
        self.rejected += other.rejected;
        self.reported += other.reported;
        self.overkill += other.overkill;
        self.false_rejections += other.false_rejections;
        self.shown_total += other.shown_total;
        self.server_total += other.server_total;
    }
}

/// Adds up one client's events. It needs nothing from the server, so it works over any transport.
#[derive(Clone, Debug)]
pub struct Tally {
    /// Only hits within this count.
    pub timeline: Timeline,
    numbers: Numbers,
    causes: BTreeMap<&'static str, u64>,
    open: FxHashMap<Handle, Number>,
    greyed: Recent<()>,
}

impl Tally {
    /// A tally of the hits in `timeline`.
    pub fn new(timeline: Timeline) -> Self {
        Self {
            timeline,
            numbers: Numbers::default(),
            causes: BTreeMap::new(),
            open: FxHashMap::default(),
            greyed: Recent::default(),
        }
    }

    /// The counts so far.
    pub fn numbers(&self) -> Numbers {
        self.numbers
    }

    /// How many corrected and rejected numbers had each cause.
    pub fn causes(&self) -> &BTreeMap<&'static str, u64> {
        &self.causes
    }

    /// How many counted numbers await the server.
    pub fn unsettled(&self) -> usize {
        self.open.len()
    }

    /// Takes an event of the client whose unit is `own`.
    ///
    /// If the event draws or settles a number that counts, returns that number as it was first drawn.
    pub fn observe(&mut self, event: &ClientEvent, own: UnitId) -> Option<Number> {
        match *event {
            ClientEvent::Predicted { handle, number, .. } if self.counts(&number, own) => {
                self.numbers.predicted += 1;
                self.numbers.shown_total += u64::from(number.amount);
                self.open.insert(handle, number);
                Some(number)
            }
            ClientEvent::Confirmed { handle, .. } => {
                let guess = self.open.remove(&handle)?;
                self.numbers.confirmed += 1;
                Some(guess)
            }
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => {
                let guess = self.withdraw(handle, cause)?;
                self.numbers.corrected += 1;
                self.numbers.shown_total += u64::from(number.amount);
                Some(guess)
            }
            ClientEvent::Rejected { handle, cause, .. } => {
                let guess = self.withdraw(handle, cause)?;
                self.numbers.rejected += 1;
                self.greyed.age(guess.tick, self.timeline.rate);
                self.greyed.insert(guess.id?.0, ());
                Some(guess)
            }
            ClientEvent::Reported { number, .. } if number.source == Some(own) => {
                let greyed = self.greyed.remove(number.id?.0).is_some();
                self.numbers.false_rejections += u64::from(greyed);
                self.counts(&number, own).then(|| {
                    self.numbers.reported += 1;
                    self.numbers.shown_total += u64::from(number.amount);
                    number
                })
            }
            ClientEvent::Overkill { number, .. } => {
                self.numbers.overkill += u64::from(self.counts(&number, own));
                None
            }
            ClientEvent::Cleared => {
                self.clear();
                None
            }
            _ => None,
        }
    }

    /// Drops the numbers that await the server, as when their client is gone. They stay counted
    /// as predicted.
    pub fn clear(&mut self) {
        for (_, guess) in self.open.drain() {
            self.numbers.shown_total -= u64::from(guess.amount);
        }
    }

    fn counts(&self, number: &Number, own: UnitId) -> bool {
        number.source == Some(own) && self.timeline.contains(number.tick)
    }

    fn withdraw(&mut self, handle: Handle, cause: Cause) -> Option<Number> {
        let guess = self.open.remove(&handle)?;
        self.numbers.shown_total -= u64::from(guess.amount);
        *self.causes.entry(cause.name()).or_default() += 1;
        Some(guess)
    }
}
