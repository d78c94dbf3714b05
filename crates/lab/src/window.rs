//! Settles a client's hits a second time, as a game would whose reports carry no hit ids.

use std::ops::AddAssign;
use std::time::Duration;

use foreshock::Number;
use foreshock::ledger::{self, Handle, Ledger, NumberEvent};
use foreshock::{DamageTypeId, UnitId};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::recent::Recent;

/// How predicted numbers end when each report settles the oldest one on its target, and those
/// that wait a second are greyed out. Numbers of 0 are left out, as that policy ignores them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WindowNumbers {
    /// Settled by a report of the same amount.
    pub confirmed: u64,
    /// Settled by a report of another amount, and left standing as they were.
    pub wrong_amount: u64,
    /// Greyed out.
    pub rejected: u64,
    /// Greyed out, although the server landed the hit.
    pub false_rejections: u64,
}

impl AddAssign for WindowNumbers {
    fn add_assign(&mut self, other: Self) {
        self.confirmed += other.confirmed;
        self.wrong_amount += other.wrong_amount;
        self.rejected += other.rejected;
        self.false_rejections += other.false_rejections;
    }
}

#[derive(Debug, Default)]
pub(crate) struct Window {
    pub numbers: WindowNumbers,
    ledger: Ledger<Option<UnitId>, DamageTypeId>,
    /// The hit id and amount behind each handle.
    open: FxHashMap<Handle, (u64, u32)>,
    landed: Recent<()>,
    greyed: Recent<()>,
}

impl Window {
    pub fn predict(&mut self, number: Number, now: Duration) {
        let plain = ledger::Number {
            source: Some(number.source),
            target: number.target,
            kind: number.kind,
            damage_type: number.damage_type,
            amount: number.amount,
            outcome: number.outcome,
        };
        if let Some((handle, id)) = self.ledger.predict(plain, now).zip(number.id) {
            self.open.insert(handle, (id.0, number.amount));
        }
    }

    pub fn report(&mut self, number: Number, now: Duration) {
        self.sweep(now);
        let Some(id) = number.id.filter(|_| number.amount > 0) else {
            return;
        };
        self.landed.insert(id.0, ());
        self.numbers.false_rejections += u64::from(self.greyed.remove(id.0).is_some());
        (self.ledger).confirm(Some(number.source), number.target, number.kind, 1);
        while let Some(event) = self.ledger.poll() {
            if let NumberEvent::Confirmed { handle } = event {
                match self.open.remove(&handle) {
                    Some((_, amount)) if amount == number.amount => self.numbers.confirmed += 1,
                    _ => self.numbers.wrong_amount += 1,
                }
            }
        }
    }

    pub fn sweep(&mut self, now: Duration) {
        self.landed.age(now.as_secs(), 1);
        self.greyed.age(now.as_secs(), 1);
        self.ledger.sweep(now);
        while let Some(event) = self.ledger.poll() {
            if let NumberEvent::Rejected { handle } = event
                && let Some((id, _)) = self.open.remove(&handle)
            {
                self.numbers.rejected += 1;
                if self.landed.contains(id) {
                    self.numbers.false_rejections += 1;
                } else {
                    self.greyed.insert(id, ());
                }
            }
        }
    }

    /// Greys out all that still waits, since no further report will come.
    pub fn conclude(&mut self, now: Duration) {
        self.sweep(now + self.ledger.window());
    }

    pub fn clear(&mut self) {
        self.ledger.clear();
        self.open.clear();
    }
}
