//! The promises that the engine makes to a player, checked against what really happened.

mod fact;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::fmt;

use foreshock::limits::ROLLBACK_TICKS_MAX;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::Timeline;
use crate::recent::Recent;
pub(crate) use fact::{Fact, HitFact};

/// Violations kept for one player. A broken engine would otherwise fill memory with them.
const VIOLATIONS_MAX: usize = 20;

/// Something that must hold in every match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Invariant {
    /// A handle begins once and ends no more than once.
    HandleEndsOnce,
    /// No hit stands on screen twice.
    HitStandsOnce,
    /// The server gives no two hits one id.
    HitIdsDiffer,
    /// A prediction is settled only by the same source's hit on the same target.
    SettledByOwnHit,
    /// A settled number has the server's amount and outcome.
    ServersAmount,
    /// No cue plays twice, unless it was cancelled in between.
    CuePlaysOnce,
    /// A restored state equals the server's at that tick.
    StateMatches,
    /// Once the link has healed and drained, every handle has ended.
    HandleEnds,
    /// By then, every hit that the player dealt or took is on screen.
    HitStands,
    /// By then, every predicted cue that did not happen is cancelled.
    CueCancelled,
    /// By then, the client has restored a state from the end of the match.
    ClientCatchesUp,
}

/// A broken invariant, which is always a fault of the engine and never of the content.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// Which one.
    pub invariant: Invariant,
    /// The player's index.
    pub player: usize,
    /// The server's tick, counted from time 0, when it came to light.
    pub tick: u64,
    /// What happened.
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "player {}, tick {}: {}",
            self.player, self.tick, self.detail
        )
    }
}

/// Watches one player. It remembers only what is unsettled or recent.
#[derive(Debug)]
pub(crate) struct Checker {
    player: usize,
    timeline: Timeline,
    unit: u64,
    tick: u64,
    session: Session,
    /// What the server has the player dealing, over the hits that count.
    pub server_total: u64,
    pub violations: Vec<Violation>,
}

/// What lasts for one connection and one scene.
#[derive(Debug, Default)]
struct Session {
    last_handle: u64,
    open: FxHashMap<u64, HitFact>,
    open_ids: FxHashSet<u64>,
    standing: Recent<()>,
    landed: Recent<HitFact>,
    owed: FxHashMap<u64, HitFact>,
    cued: Recent<()>,
    cues_shown: Recent<()>,
    /// Predicted cues with no verdict yet, and their ticks.
    open_cues: FxHashMap<u64, u64>,
    hashes: VecDeque<(u64, u64)>,
    restored: Option<u64>,
    /// The last tick of a scene that the server has left and the client has not.
    old_scene: Option<u64>,
}

impl Checker {
    pub fn new(player: usize, unit: u64, timeline: Timeline) -> Self {
        Self {
            player,
            timeline,
            unit,
            tick: 0,
            session: Session::default(),
            server_total: 0,
            violations: Vec::new(),
        }
    }

    /// Starts over for a new client, to which nothing is owed.
    pub fn reconnect(&mut self) {
        self.session = Session::default();
    }

    /// Starts over for a new scene, in which ids begin again.
    pub fn change_scene(&mut self, unit: u64, timeline: Timeline) {
        (self.unit, self.timeline) = (unit, timeline);
        self.session = Session {
            old_scene: Some(self.tick),
            ..Session::default()
        };
    }

    pub fn feed(&mut self, fact: Fact) {
        if let Some(last_tick) = self.session.old_scene {
            match fact {
                Fact::Ticked { .. } | Fact::Landed { .. } | Fact::Cued { .. } => {}
                Fact::Restored { tick, .. } if tick > last_tick => self.session.old_scene = None,
                Fact::Cleared => self.session.old_scene = None,
                _ => return,
            }
        }
        match fact {
            Fact::Ticked { tick, hash } => self.ticked(tick, hash),
            Fact::Landed { hit_fact, owed } => self.landed(hit_fact, owed),
            Fact::Cued { id } => _ = self.session.cued.insert(id, ()),
            Fact::Restored { tick, hash } => self.restored(tick, hash),
            Fact::Predicted { handle, hit_fact } => self.predicted(handle, hit_fact),
            Fact::Settled { handle, to } => self.settled(handle, to),
            Fact::Rejected { handle } => _ = self.end(handle),
            Fact::Reported { hit_fact } => self.reported(hit_fact),
            Fact::CueShown { id, predicted } => self.cue_shown(id, predicted),
            Fact::CueConfirmed { id } => self.cue_confirmed(id),
            Fact::CueCancelled { id } => self.cue_cancelled(id),
            Fact::Cleared => self.cleared(),
        }
    }

    fn fail(&mut self, invariant: Invariant, detail: String) {
        if self.violations.len() < VIOLATIONS_MAX {
            self.violations.push(Violation {
                invariant,
                player: self.player,
                tick: self.tick.saturating_sub(self.timeline.start),
                detail,
            });
        }
    }

    fn ticked(&mut self, tick: u64, hash: Option<u64>) {
        self.tick = tick;
        let (session, rate) = (&mut self.session, self.timeline.rate);
        session.landed.age(tick, rate);
        for ids in [
            &mut session.standing,
            &mut session.cued,
            &mut session.cues_shown,
        ] {
            ids.age(tick, rate);
        }
        if session.hashes.len() == 4 * ROLLBACK_TICKS_MAX {
            session.hashes.pop_front();
        }
        session.hashes.extend(hash.map(|hash| (tick, hash)));
    }

    fn landed(&mut self, hit_fact: HitFact, owed: bool) {
        if !self.session.landed.insert(hit_fact.id, hit_fact) {
            let detail = format!("the server landed a second {}", self.describe(hit_fact));
            self.fail(Invariant::HitIdsDiffer, detail);
        }
        if owed {
            self.session.owed.insert(hit_fact.id, hit_fact);
            self.server_total += self.counted(hit_fact, hit_fact.tick);
        }
    }

    /// What a hit adds to the player's total if it is taken to happen at `tick`.
    fn counted(&self, hit_fact: HitFact, tick: u64) -> u64 {
        let counts = hit_fact.source == Some(self.unit) && self.timeline.contains(tick);
        if counts { hit_fact.amount.into() } else { 0 }
    }

    fn restored(&mut self, tick: u64, hash: u64) {
        if self.session.restored.replace(tick) == Some(tick) {
            return;
        }
        let hashes = &mut self.session.hashes;
        hashes.drain(..hashes.partition_point(|&(older, _)| older < tick));
        if hashes.front() != Some(&(tick, hash)) {
            let tick = tick as i64 - self.timeline.start as i64;
            let detail = format!("the state restored for tick {tick} is not the server's");
            self.fail(Invariant::StateMatches, detail);
        }
    }

    fn predicted(&mut self, handle: u64, hit_fact: HitFact) {
        if handle <= self.session.last_handle {
            self.fail(
                Invariant::HandleEndsOnce,
                format!("handle {handle} began twice"),
            );
        }
        self.check_absent(hit_fact);
        self.session.last_handle = handle;
        self.session.open.insert(handle, hit_fact);
        self.session.open_ids.insert(hit_fact.id);
    }

    fn check_absent(&mut self, hit_fact: HitFact) {
        if self.session.open_ids.contains(&hit_fact.id)
            || self.session.standing.contains(hit_fact.id)
        {
            let detail = format!("{} stands twice", self.describe(hit_fact));
            self.fail(Invariant::HitStandsOnce, detail);
        }
    }

    fn end(&mut self, handle: u64) -> Option<HitFact> {
        let Some(hit_fact) = self.session.open.remove(&handle) else {
            let detail = format!("handle {handle} ended, and was not open");
            self.fail(Invariant::HandleEndsOnce, detail);
            return None;
        };
        self.session.open_ids.remove(&hit_fact.id);
        Some(hit_fact)
    }

    fn settled(&mut self, handle: u64, to: Option<HitFact>) {
        let Some(guess) = self.end(handle) else {
            return;
        };
        let own = |real: &HitFact| (real.source, real.target) == (guess.source, guess.target);
        match self.stand(guess).filter(own) {
            Some(real) => self.compare(to.unwrap_or(guess), real),
            None => {
                let detail = format!("{} was settled by another hit", self.describe(guess));
                self.fail(Invariant::SettledByOwnHit, detail);
            }
        }
    }

    fn reported(&mut self, hit_fact: HitFact) {
        if ![hit_fact.source, hit_fact.target].contains(&Some(self.unit)) {
            return;
        }
        self.check_absent(hit_fact);
        match self.stand(hit_fact) {
            Some(real) => self.compare(hit_fact, real),
            None => {
                let detail = format!("{} was reported and never landed", self.describe(hit_fact));
                self.fail(Invariant::ServersAmount, detail);
            }
        }
    }

    /// Notes that a number is on screen for good, and returns the server's version of it.
    fn stand(&mut self, shown: HitFact) -> Option<HitFact> {
        self.session.standing.insert(shown.id, ());
        let owed = self.session.owed.remove(&shown.id);
        let real = owed.or(self.session.landed.get(shown.id).copied())?;
        // At the edges of the match, a hit counts if the client's number for it does.
        self.server_total += self.counted(real, shown.tick);
        let twice = owed.map_or(0, |real| self.counted(real, real.tick));
        self.server_total = self.server_total.saturating_sub(twice);
        Some(real)
    }

    fn compare(&mut self, shown: HitFact, real: HitFact) {
        if (shown.amount, shown.outcome) != (real.amount, real.outcome) {
            let (amount, outcome) = (shown.amount, shown.outcome);
            let detail = format!("{} stands as {amount} ({outcome:?})", self.describe(real));
            self.fail(Invariant::ServersAmount, detail);
        }
    }

    fn cue_shown(&mut self, id: u64, predicted: Option<u64>) {
        if !self.session.cues_shown.insert(id, ()) {
            self.fail(
                Invariant::CuePlaysOnce,
                format!("cue {id:016x} played twice"),
            );
        }
        self.session
            .open_cues
            .extend(predicted.map(|tick| (id, tick)));
    }

    fn cue_confirmed(&mut self, id: u64) {
        self.session.open_cues.remove(&id);
        if !self.session.cued.contains(id) {
            let detail = format!("cue {id:016x} was confirmed and never happened");
            self.fail(Invariant::CueCancelled, detail);
        }
    }

    /// Like a greyed number, a cancelled cue no longer stands, and may yet really happen.
    fn cue_cancelled(&mut self, id: u64) {
        self.session.open_cues.remove(&id);
        self.session.cues_shown.remove(id);
    }

    fn cleared(&mut self) {
        let session = &mut self.session;
        session.open.clear();
        session.open_ids.clear();
        session.open_cues.clear();
    }

    fn describe(&self, hit_fact: HitFact) -> String {
        let tick = hit_fact.tick as i64 - self.timeline.start as i64;
        let (id, amount, outcome) = (hit_fact.id, hit_fact.amount, hit_fact.outcome);
        format!("hit {id:016x} ({amount}, {outcome:?}, tick {tick})")
    }

    /// The first of each kind of thing from the match that is still unsettled.
    fn unsettled(&self) -> impl Iterator<Item = (Invariant, String)> {
        let (session, end) = (&self.session, self.timeline.end);
        let first = |blows: &FxHashMap<u64, HitFact>| {
            let due = blows.values().filter(|hit_fact| hit_fact.tick <= end);
            due.min_by_key(|hit_fact| (hit_fact.tick, hit_fact.id))
                .map(|&hit_fact| self.describe(hit_fact))
        };
        let cues = session.open_cues.iter();
        let cue = (cues.filter(|&(&id, &tick)| tick <= end && !session.cued.contains(id))).min();
        let behind = session.restored.is_none_or(|tick| tick < end);
        [
            first(&session.open).map(|hit| (Invariant::HandleEnds, hit + " was never settled")),
            first(&session.owed).map(|hit| (Invariant::HitStands, hit + " was never shown")),
            cue.map(|(id, _)| {
                (
                    Invariant::CueCancelled,
                    format!("cue {id:016x} was never cancelled"),
                )
            }),
            behind.then(|| {
                (
                    Invariant::ClientCatchesUp,
                    "the client never caught up".to_owned(),
                )
            }),
        ]
        .into_iter()
        .flatten()
    }

    /// Whether all that happened or was predicted in the match has settled.
    pub fn is_drained(&self) -> bool {
        self.unsettled().next().is_none()
    }

    /// The link has healed and had time to drain, so whatever is unsettled is a violation.
    pub fn conclude(&mut self) {
        for (invariant, detail) in self.unsettled().collect::<Vec<_>>() {
            self.fail(invariant, detail);
        }
    }

    /// How many entries are held.
    #[cfg(test)]
    fn remembered(&self) -> usize {
        let s = &self.session;
        let unsettled = s.open.len() + s.open_ids.len() + s.owed.len() + s.open_cues.len();
        let recent = s.standing.len() + s.landed.len() + s.cued.len() + s.cues_shown.len();
        unsettled + recent + s.hashes.len()
    }
}
