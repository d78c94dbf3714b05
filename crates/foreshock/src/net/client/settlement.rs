//! Every predicted hit and cue, from its first prediction until replay can no longer produce it.
//!
//! The server never says that a prediction was wrong. One is rejected when the server has run past
//! it, every report up to there has arrived, and replay has stopped producing it.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::diagnosis::{Diagnosis, PredictionContext};
use super::events::{Cause, ClientEvent};
use crate::ledger::{self, HitId, Ledger, NumberEvent};
use crate::net::Number;
use crate::net::wire::reports::Report;
use crate::rules::table::{DamageTypeId, OutcomeId};
use crate::state::events::Cue;
use crate::state::ids::{CueId, UnitId};

/// How far the server must be past a prediction before the lack of a report counts.
const GRACE_SECONDS: f64 = 0.1;
/// How much longer a settled id is remembered, in case a replay is slow to stop producing it.
const MEMORY_SECONDS: f64 = 1.0;

/// A tick up to which the server's account is complete, once its reports have been delivered.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    /// A tick whose state has been restored.
    pub tick: u64,
    /// The newest input that the server had run by then.
    pub consumed: u64,
    /// Where that tick's reports end in the stream.
    pub stream_end: u64,
}

/// The ticks on which a hit or cue has been predicted or reported.
#[derive(Clone, Copy, Debug)]
struct TickSpan {
    /// Counts up over all hits and cues, so that rejections come in order of first prediction.
    serial: u64,
    /// No press behind it is stamped later than this.
    first_tick: u64,
    last_tick: u64,
}

impl TickSpan {
    fn extend(&mut self, tick: u64) {
        self.last_tick = self.last_tick.max(tick);
    }
}

/// The names on a number. A report that differs in either corrects it.
type Label = (Option<DamageTypeId>, Option<OutcomeId>);

/// What the ledger keeps beside each hit.
#[derive(Clone, Copy, Debug)]
struct HitNote {
    span: TickSpan,
    /// `None` if the hit was reported without having been predicted.
    context: Option<PredictionContext>,
}

#[derive(Clone, Copy, Debug)]
struct CueNote {
    span: TickSpan,
    pending: bool,
}

#[derive(Clone, Copy, Debug)]
enum Overdue {
    Hit(HitId),
    Cue(CueId),
}

#[derive(Debug)]
pub(super) struct Settlement {
    hits: Ledger<Option<UnitId>, Label, HitNote>,
    cues: FxHashMap<CueId, CueNote>,
    serials: u64,
    /// A mark whose reports have not all come yet.
    awaited: Option<Mark>,
    /// Scratch for a sweep: what it rejects, each with its serial.
    overdue: Vec<(u64, Overdue)>,
    pub events: VecDeque<ClientEvent>,
    /// The newest tick of which both the state and all reports have been taken.
    pub complete_tick: u64,
}

impl Default for Settlement {
    fn default() -> Self {
        Self {
            hits: Ledger::with_notes(),
            cues: FxHashMap::default(),
            serials: 0,
            awaited: None,
            overdue: Vec::new(),
            complete_tick: 0,
            events: VecDeque::new(),
        }
    }
}

fn for_ledger(number: &Number) -> ledger::Number<Option<UnitId>, Label> {
    ledger::Number {
        source: Some(number.source),
        target: number.target,
        kind: number.kind,
        damage_type: Some((number.damage_type, number.cancelled_as)),
        amount: number.amount,
        outcome: number.outcome,
    }
}

impl Settlement {
    pub fn pending_count(&self) -> usize {
        self.hits.pending_count()
    }

    pub fn clear(&mut self) {
        self.hits.clear();
        self.cues.clear();
        (self.awaited, self.complete_tick) = (None, 0);
        self.events.push_back(ClientEvent::Cleared);
    }

    fn new_span(&mut self, tick: u64) -> TickSpan {
        self.serials += 1;
        TickSpan {
            serial: self.serials,
            first_tick: tick,
            last_tick: tick,
        }
    }

    /// Takes a hit that a step has just predicted, for the first time or in a replay.
    pub fn predict_hit(
        &mut self,
        id: HitId,
        number: Number,
        roll_key: u64,
        late: bool,
        context: impl FnOnce() -> PredictionContext,
    ) {
        if let Some(note) = self.hits.note_mut(id) {
            note.span.extend(number.tick);
            if let Some(context) = &mut note.context {
                context.rerolled |= context.roll_key != roll_key;
            }
            return;
        }
        let note = HitNote {
            span: self.new_span(number.tick),
            context: Some(context()),
        };
        self.hits.predict_hit_with(id, for_ledger(&number), note);
        if let Some(NumberEvent::Predicted { handle, .. }) = self.hits.poll() {
            self.events.push_back(ClientEvent::Predicted {
                handle,
                number,
                late,
            });
        }
    }

    /// The cue's note, and whether it is new.
    fn note_cue(&mut self, id: CueId, tick: u64) -> (&mut CueNote, bool) {
        let span = self.new_span(tick);
        match self.cues.entry(id) {
            Entry::Occupied(slot) => {
                let note = slot.into_mut();
                note.span.extend(tick);
                (note, false)
            }
            Entry::Vacant(slot) => {
                let pending = false;
                (slot.insert(CueNote { span, pending }), true)
            }
        }
    }

    /// A cue that is not `fresh` is only remembered, so that it never plays.
    pub fn predict_cue(&mut self, cue: &Cue, tick: u64, late: bool, fresh: bool) {
        let (note, is_new) = self.note_cue(cue.id, tick);
        if is_new && fresh {
            note.pending = true;
            self.events.push_back(ClientEvent::Cue {
                cue: *cue,
                predicted: true,
                late,
            });
        }
    }

    /// Takes the next report of the reliable stream. Cues from before `fresh_from` are not played.
    pub fn report(&mut self, report: Report, fresh_from: u64, diagnosis: &Diagnosis<'_>) {
        match report {
            Report::Hit(number) => match number.id.filter(|_| number.source == Some(diagnosis.own))
            {
                Some(id) => self.report_own_hit(id, number, diagnosis),
                None => self.events.push_back(ClientEvent::Reported { number }),
            },
            Report::Cue { tick, cue } => {
                let (note, is_new) = self.note_cue(cue.id, tick);
                if std::mem::take(&mut note.pending) {
                    self.events
                        .push_back(ClientEvent::CueConfirmed { id: cue.id });
                } else if is_new && tick >= fresh_from {
                    self.play(cue);
                }
            }
            Report::Cast {
                tick,
                unit,
                ability,
            } => self.events.push_back(ClientEvent::Cast {
                unit,
                ability,
                tick,
            }),
            Report::Death { unit, killer, .. } => {
                self.events.push_back(ClientEvent::Died { unit, killer })
            }
            Report::SpentCue(id) => {
                // Noting it also keeps a later replay from predicting it.
                let (note, _) = self.note_cue(id, fresh_from);
                if std::mem::take(&mut note.pending) {
                    self.events.push_back(ClientEvent::CueConfirmed { id });
                }
            }
            Report::Void => {}
        }
    }

    /// Plays a cue that was not predicted.
    pub fn play(&mut self, cue: Cue) {
        self.events.push_back(ClientEvent::Cue {
            cue,
            predicted: false,
            late: false,
        });
    }

    fn report_own_hit(&mut self, id: HitId, mut number: Number, diagnosis: &Diagnosis<'_>) {
        let is_pending = self.hits.is_pending(id);
        let context = self.hits.note_mut(id).and_then(|note| {
            note.span.extend(number.tick);
            note.context.filter(|_| is_pending)
        });
        // The id holds the target, so a report that leaves it blank still means the predicted one.
        number.target = number.target.or(context.map(|it| it.target));
        let note = HitNote {
            span: self.new_span(number.tick),
            context: None,
        };
        self.hits.report_hit_with(id, for_ledger(&number), note);
        self.events.push_back(match self.hits.poll() {
            Some(NumberEvent::Confirmed { handle }) => ClientEvent::Confirmed { handle },
            Some(NumberEvent::Corrected { handle, .. }) => ClientEvent::Corrected {
                handle,
                number,
                cause: context.map_or(Cause::Unknown, |it| diagnosis.correction(&it)),
            },
            _ => ClientEvent::Reported { number },
        });
        if number.overkill {
            self.events.push_back(ClientEvent::Overkill { number });
        }
    }

    /// Rejects what the server can no longer report. Call it after a replay, with the mark of the
    /// state that was replayed from and the first report that has not been delivered.
    pub fn sweep(
        &mut self,
        newest: Option<Mark>,
        delivered: u64,
        tick_rate: u32,
        diagnosis: &Diagnosis<'_>,
    ) {
        let is_complete = |mark: &Mark| mark.stream_end <= delivered;
        let older = self.awaited.take_if(|mark| is_complete(mark));
        // An older mark is kept until it completes. Otherwise nothing would ever settle behind a
        // standing backlog.
        self.awaited = self.awaited.or(newest.filter(|mark| !is_complete(mark)));
        if let Some(mark) = newest.filter(is_complete).or(older) {
            self.complete_tick = mark.tick;
            self.find_overdue(mark, tick_rate);
            self.reject_overdue(diagnosis);
        }
    }

    /// Lists the predictions that the server has run past, and forgets old settled ones.
    #[allow(clippy::disallowed_methods, reason = "the list is sorted afterwards")]
    fn find_overdue(&mut self, mark: Mark, tick_rate: u32) {
        let ticks = |seconds: f64| (seconds * f64::from(tick_rate)).ceil() as u64;
        let (grace, memory) = (ticks(GRACE_SECONDS), ticks(MEMORY_SECONDS));
        let mut keep = |id: Overdue, pending: bool, span: &mut TickSpan| {
            if mark.tick < span.last_tick + grace || mark.consumed < span.first_tick {
                return true;
            }
            if pending {
                span.last_tick = mark.tick;
                self.overdue.push((span.serial, id));
            }
            mark.tick < span.last_tick + memory
        };
        (self.hits)
            .retain_hits(|id, pending, note| keep(Overdue::Hit(id), pending, &mut note.span));
        (self.cues).retain(|id, note| keep(Overdue::Cue(*id), note.pending, &mut note.span));
        self.overdue.sort_unstable_by_key(|it| it.0);
    }

    fn reject_overdue(&mut self, diagnosis: &Diagnosis<'_>) {
        for (_, overdue) in self.overdue.drain(..) {
            match overdue {
                Overdue::Cue(id) => {
                    self.cues.entry(id).and_modify(|note| note.pending = false);
                    self.events.push_back(ClientEvent::CueCancelled { id });
                }
                Overdue::Hit(id) => {
                    self.hits.reject_hit(id);
                    let context = self.hits.note_mut(id).and_then(|note| note.context);
                    let cause = context.map_or(Cause::Unknown, |it| diagnosis.rejection(&it));
                    if let Some(NumberEvent::Rejected { handle }) = self.hits.poll() {
                        self.events
                            .push_back(ClientEvent::Rejected { handle, cause });
                    }
                }
            }
        }
    }
}
