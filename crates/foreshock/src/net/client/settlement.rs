//! Every predicted hit and cue, from its first prediction until replay can no longer produce it.

use std::collections::VecDeque;
use std::collections::hash_map::Entry as Slot;

use rustc_hash::FxHashMap;

use super::causes::{Evidence, Premise};
use super::events::{Cause, ClientEvent};
use crate::ledger::{self, HitId, Ledger, NumberEvent};
use crate::limits::BACKLOG_MAX;
use crate::net::wire::reports::{Entry, Number};
use crate::rules::table::DamageTypeId;
use crate::state::events::Cue;
use crate::state::ids::{CueId, UnitId};

/// How far the server must be past a prediction before its absence counts.
const GRACE_SECONDS: f64 = 0.1;
/// How much longer a settled id is remembered, in case a replay is slow to stop producing it.
const MEMORY_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key {
    Hit(HitId),
    Cue(CueId),
}

#[derive(Clone, Copy, Debug)]
struct Claim {
    /// No press behind it is stamped later than this.
    first_tick: u64,
    /// The latest tick that it has been predicted for or reported on.
    last_tick: u64,
    pending: bool,
    premise: Option<Premise>,
}

/// How far the server's word is complete.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// A tick that has been restored.
    pub tick: u64,
    /// The newest input that the server had run by then.
    pub consumed: u64,
    /// Where that tick's reports end in the stream.
    pub stream_end: u64,
}

/// The receiving end of the reliable stream.
#[derive(Debug, Default)]
pub(super) struct Inbox {
    /// The sequence number of the front of `window`.
    first: u64,
    /// Undelivered entries, with gaps for those still to come.
    window: VecDeque<Option<Entry>>,
}

impl Inbox {
    pub fn starting_at(first: u64) -> Self {
        Self {
            first,
            window: VecDeque::new(),
        }
    }

    /// The first entry that has not been delivered.
    pub fn next(&self) -> u64 {
        self.first
    }

    pub fn insert(&mut self, sequence: u64, entry: Entry) {
        let index = sequence
            .checked_sub(self.first)
            .filter(|index| *index <= BACKLOG_MAX as u64);
        if let Some(index) = index.map(|index| index as usize) {
            self.window.resize(self.window.len().max(index + 1), None);
            self.window[index] = Some(entry);
        }
    }

    pub fn pop(&mut self) -> Option<Entry> {
        let entry = self.window.pop_front_if(|entry| entry.is_some())?;
        self.first += 1;
        entry
    }
}

#[derive(Debug, Default)]
pub(super) struct Settlement {
    ledger: Ledger<Option<UnitId>, DamageTypeId>,
    claims: FxHashMap<Key, Claim>,
    /// The keys of `claims`, oldest first.
    order: Vec<Key>,
    /// A mark whose reports have not all come yet.
    awaited: Option<Mark>,
    pub events: VecDeque<ClientEvent>,
}

fn for_ledger(number: &Number) -> ledger::Number<Option<UnitId>, DamageTypeId> {
    ledger::Number {
        source: Some(number.source),
        target: number.target,
        kind: number.kind,
        damage_type: number.damage_type,
        amount: number.amount,
        outcome: number.outcome,
    }
}

impl Settlement {
    pub fn pending_count(&self) -> usize {
        self.ledger.pending_count()
    }

    pub fn clear(&mut self) {
        self.ledger.clear();
        self.claims.clear();
        self.order.clear();
        self.awaited = None;
        self.events.push_back(ClientEvent::Cleared);
    }

    /// The claim, and whether it is new.
    fn claim(&mut self, key: Key, tick: u64) -> (&mut Claim, bool) {
        match self.claims.entry(key) {
            Slot::Occupied(slot) => {
                let claim = slot.into_mut();
                claim.last_tick = claim.last_tick.max(tick);
                (claim, false)
            }
            Slot::Vacant(slot) => {
                self.order.push(key);
                let claim = Claim {
                    first_tick: tick,
                    last_tick: tick,
                    pending: false,
                    premise: None,
                };
                (slot.insert(claim), true)
            }
        }
    }

    pub fn predict_hit(
        &mut self,
        id: HitId,
        number: Number,
        roll_key: u64,
        late: bool,
        premise: impl FnOnce() -> Premise,
    ) {
        let (claim, new) = self.claim(Key::Hit(id), number.tick);
        if let Some(premise) = &mut claim.premise {
            premise.rerolled |= premise.roll_key != roll_key;
        }
        if new {
            (claim.pending, claim.premise) = (true, Some(premise()));
            let handle = self.ledger.predict_hit(id, for_ledger(&number));
            self.ledger.poll();
            self.events
                .extend(handle.map(|handle| ClientEvent::Predicted {
                    handle,
                    number,
                    late,
                }));
        }
    }

    /// A cue that is not `fresh` is remembered, so that it never plays.
    pub fn predict_cue(&mut self, cue: &Cue, tick: u64, late: bool, fresh: bool) {
        let (claim, new) = self.claim(Key::Cue(cue.id), tick);
        if new && fresh {
            claim.pending = true;
            self.events.push_back(ClientEvent::Cue {
                cue: *cue,
                predicted: true,
                late,
            });
        }
    }

    /// Cues from before `fresh_from` are not played.
    pub fn report(&mut self, entry: Entry, fresh_from: u64, evidence: &Evidence<'_>) {
        match entry {
            Entry::Hit(number) => match number.id.filter(|_| number.source == Some(evidence.own)) {
                Some(id) => self.report_own_hit(id, number, evidence),
                None => self.events.push_back(ClientEvent::Reported { number }),
            },
            Entry::Cue { tick, cue } => {
                let (claim, new) = self.claim(Key::Cue(cue.id), tick);
                if std::mem::take(&mut claim.pending) {
                    self.events
                        .push_back(ClientEvent::CueConfirmed { id: cue.id });
                } else if new && tick >= fresh_from {
                    self.play(cue);
                }
            }
            Entry::Death { unit, killer } => {
                self.events.push_back(ClientEvent::Died { unit, killer });
            }
            Entry::Void => {}
        }
    }

    pub fn play(&mut self, cue: Cue) {
        self.events.push_back(ClientEvent::Cue {
            cue,
            predicted: false,
            late: false,
        });
    }

    fn report_own_hit(&mut self, id: HitId, mut number: Number, evidence: &Evidence<'_>) {
        let (claim, _) = self.claim(Key::Hit(id), number.tick);
        let premise = claim.premise.filter(|_| claim.pending);
        claim.pending = false;
        // The id holds the target, so a report that leaves it blank still means the predicted one.
        number.target = number.target.or(premise.map(|premise| premise.target));
        self.ledger.report_hit(id, for_ledger(&number));
        let cause = || premise.map_or(Cause::Unknown, |premise| evidence.correction(&premise));
        self.events.push_back(match self.ledger.poll() {
            Some(NumberEvent::Confirmed { handle }) => ClientEvent::Confirmed { handle },
            Some(NumberEvent::Corrected { handle, .. }) => ClientEvent::Corrected {
                handle,
                number,
                cause: cause(),
            },
            _ => ClientEvent::Reported { number },
        });
    }

    /// Rejects what the server can no longer report. Call it after a replay, with the mark of the
    /// state that was replayed from and the first entry that has not been delivered.
    pub fn sweep(
        &mut self,
        newest: Option<Mark>,
        delivered: u64,
        tick_rate: u32,
        evidence: &Evidence<'_>,
    ) {
        let is_complete = |mark: &Mark| mark.stream_end <= delivered;
        let older = self.awaited.take_if(|mark| is_complete(mark));
        // An older mark is kept until it completes, or a standing backlog would never settle.
        self.awaited = self.awaited.or(newest.filter(|mark| !is_complete(mark)));
        let Some(mark) = newest.filter(is_complete).or(older) else {
            return;
        };

        let ticks = |seconds: f64| (seconds * f64::from(tick_rate)).ceil() as u64;
        let (grace, memory) = (ticks(GRACE_SECONDS), ticks(MEMORY_SECONDS));
        self.order.retain(|key| {
            let Slot::Occupied(mut slot) = self.claims.entry(*key) else {
                return false;
            };
            let claim = slot.get_mut();
            if mark.tick < claim.last_tick + grace || mark.consumed < claim.first_tick {
                return true;
            }
            if std::mem::take(&mut claim.pending) {
                claim.last_tick = mark.tick;
                self.events
                    .extend(rejection(&mut self.ledger, *key, claim, evidence));
            }
            let remembered = mark.tick < claim.last_tick + memory;
            if !remembered {
                slot.remove();
                if let Key::Hit(id) = key {
                    self.ledger.forget_hit(*id);
                }
            }
            remembered
        });
    }
}

fn rejection(
    ledger: &mut Ledger<Option<UnitId>, DamageTypeId>,
    key: Key,
    claim: &Claim,
    evidence: &Evidence<'_>,
) -> Option<ClientEvent> {
    match key {
        Key::Cue(id) => Some(ClientEvent::CueCancelled { id }),
        Key::Hit(id) => {
            ledger.reject_hit(id);
            let NumberEvent::Rejected { handle } = ledger.poll()? else {
                return None;
            };
            let cause = evidence.rejection(&claim.premise?);
            Some(ClientEvent::Rejected { handle, cause })
        }
    }
}
