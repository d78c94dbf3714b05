//! Events on their way to the page, and the running totals of the player's numbers.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use foreshock::ledger::{Handle, Kind, Outcome};
use foreshock::{Cause, Client, ClientEvent, Event, Number, Rules, UnitId, World};
use serde::Serialize;

use super::point::{Point, flat};

/// Events kept until the page asks for a frame. Past it the oldest is dropped, and the page is told
/// to clear its numbers.
const BACKLOG_MAX: usize = 8_192;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum FeedEvent {
    Predicted {
        handle: u64,
        hit: Hit,
    },
    Confirmed {
        handle: u64,
    },
    Corrected {
        handle: u64,
        hit: Hit,
        cause: &'static str,
    },
    Rejected {
        handle: u64,
        cause: &'static str,
    },
    Reported {
        hit: Hit,
    },
    Cue {
        cue: Cue,
    },
    Cancelled {
        id: String,
    },
    Died {
        unit: u32,
        killer: Option<u32>,
    },
    /// A line of a recording's combat log.
    Logged {
        text: String,
    },
    /// The numbers on screen will never be settled, so the page removes them.
    Cleared,
}

#[derive(Serialize)]
pub struct Hit {
    source: Option<u32>,
    target: Option<u32>,
    amount: u32,
    damage: Option<String>,
    heal: bool,
    crit: bool,
    immune: bool,
    /// The name that a `cancel` step gave it.
    outcome: Option<String>,
}

#[derive(Serialize)]
pub struct Cue {
    id: String,
    kind: String,
    source: Option<u32>,
    target: Option<u32>,
    at: Point,
    direction: Point,
    values: BTreeMap<String, f32>,
}

impl Hit {
    fn new(rules: &Rules, number: &Number) -> Self {
        Self {
            source: number.source.map(UnitId::to_bits),
            target: number.target.map(UnitId::to_bits),
            amount: number.amount,
            damage: number.damage_type.map(|id| rules.name(id).to_owned()),
            heal: number.kind == Kind::Heal,
            crit: number.outcome == Outcome::Crit,
            immune: number.outcome == Outcome::Immune,
            outcome: number.cancelled_as.map(|id| rules.name(id).to_owned()),
        }
    }

    fn landed(rules: &Rules, hit: &foreshock::Hit) -> Self {
        Self {
            source: Some(hit.source.to_bits()),
            target: Some(hit.target.to_bits()),
            amount: hit.amount,
            damage: hit.damage_type.map(|id| rules.name(id).to_owned()),
            heal: hit.kind == Kind::Heal,
            crit: hit.outcome == Outcome::Crit,
            immune: hit.outcome == Outcome::Immune,
            outcome: hit.cancelled_as.map(|id| rules.name(id).to_owned()),
        }
    }
}

impl FeedEvent {
    fn cue(rules: &Rules, cue: &foreshock::Cue) -> Self {
        let values = cue
            .values(rules)
            .map(|(name, value)| (name.to_owned(), value));
        let cue = Cue {
            id: cue.id.0.to_string(),
            kind: rules.name(cue.cue_type).to_owned(),
            source: cue.source.map(UnitId::to_bits),
            target: cue.target.map(UnitId::to_bits),
            at: flat(cue.point),
            direction: flat(cue.direction),
            values: values.collect(),
        };
        Self::Cue { cue }
    }

    fn died(unit: UnitId, killer: Option<UnitId>) -> Self {
        Self::Died {
            unit: unit.to_bits(),
            killer: killer.map(UnitId::to_bits),
        }
    }

    fn of_world(rules: &Rules, event: &Event) -> Option<Self> {
        Some(match event {
            Event::Hit(hit) => Self::Reported {
                hit: Hit::landed(rules, hit),
            },
            Event::Cue(cue) => Self::cue(rules, cue),
            Event::Died { unit, killer, .. } => Self::died(*unit, *killer),
            _ => return None,
        })
    }

    fn of_client(rules: &Rules, event: &ClientEvent) -> Option<Self> {
        let hit = |number| Hit::new(rules, number);
        Some(match event {
            ClientEvent::Predicted { handle, number, .. } => Self::Predicted {
                handle: handle.get(),
                hit: hit(number),
            },
            ClientEvent::Confirmed { handle, .. } => Self::Confirmed {
                handle: handle.get(),
            },
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => Self::Corrected {
                handle: handle.get(),
                hit: hit(number),
                cause: cause.name(),
            },
            ClientEvent::Rejected { handle, cause, .. } => Self::Rejected {
                handle: handle.get(),
                cause: cause.name(),
            },
            ClientEvent::Reported { number, .. } => Self::Reported { hit: hit(number) },
            ClientEvent::Cue { cue, .. } => Self::cue(rules, cue),
            ClientEvent::CueCancelled { id, .. } => Self::Cancelled {
                id: id.0.to_string(),
            },
            ClientEvent::Died { unit, killer, .. } => Self::died(*unit, *killer),
            _ => return None,
        })
    }
}

/// How the player's own numbers have ended, since the last reset.
#[derive(Clone, Default, Serialize)]
pub struct Totals {
    pending: usize,
    confirmed: u64,
    corrected: u64,
    rejected: u64,
    reported: u64,
    causes: BTreeMap<&'static str, u64>,
    /// The seconds that recent numbers stood before they were confirmed.
    lead: Option<f64>,
}

#[derive(Default)]
pub struct Feed {
    /// Set when the rules or the scene have changed. The owner resets it.
    pub scene_changed: bool,
    news: VecDeque<FeedEvent>,
    /// Whether events have been dropped since the page last asked.
    interrupted: bool,
    totals: Totals,
    /// When each unsettled number was drawn.
    drawn: BTreeMap<Handle, Duration>,
}

impl Feed {
    /// Takes an event that `client` raised at `now`.
    pub fn on_client_event(&mut self, now: Duration, client: &Client, event: &ClientEvent) {
        match *event {
            ClientEvent::Predicted { handle, .. } => _ = self.drawn.insert(handle, now),
            ClientEvent::Confirmed { handle, .. } => self.confirm(handle, now),
            ClientEvent::Corrected { handle, cause, .. } => {
                self.count_cause(handle, cause).corrected += 1
            }
            ClientEvent::Rejected { handle, cause, .. } => {
                self.count_cause(handle, cause).rejected += 1
            }
            ClientEvent::Reported { number, .. } if number.source == client.unit() => {
                self.totals.reported += 1
            }
            ClientEvent::Cleared => self.clear(),
            ClientEvent::RulesChanged => self.scene_changed = true,
            _ => {}
        }
        if let Some(news) = client
            .rules()
            .and_then(|rules| FeedEvent::of_client(rules, event))
        {
            self.push(news);
        }
    }

    /// Takes the events of a world's latest tick, which are all final.
    pub fn on_world_tick(&mut self, world: &World) {
        let events = world.events().iter();
        for news in events.filter_map(|event| FeedEvent::of_world(world.rules(), event)) {
            self.push(news);
        }
    }

    fn confirm(&mut self, handle: Handle, now: Duration) {
        self.totals.confirmed += 1;
        if let Some(drawn) = self.drawn.remove(&handle) {
            let lead = now.saturating_sub(drawn).as_secs_f64();
            let mean = self.totals.lead.get_or_insert(lead);
            *mean += (lead - *mean) / 5.0;
        }
    }

    fn count_cause(&mut self, handle: Handle, cause: Cause) -> &mut Totals {
        self.drawn.remove(&handle);
        *self.totals.causes.entry(cause.name()).or_default() += 1;
        &mut self.totals
    }

    pub fn push(&mut self, news: FeedEvent) {
        if self.news.len() == BACKLOG_MAX {
            self.news.pop_front();
            self.interrupted = true;
        }
        self.news.push_back(news);
    }

    /// Forgets every number on screen, as when its client or its scene is gone.
    pub fn clear(&mut self) {
        self.drawn.clear();
        self.drop_news();
        self.scene_changed = true;
    }

    /// Drops the queued events, because no page was there to see them.
    pub fn drop_news(&mut self) {
        self.news.clear();
        self.interrupted = true;
    }

    /// What has happened since the last call.
    pub fn take_news(&mut self) -> Vec<FeedEvent> {
        let cleared = std::mem::take(&mut self.interrupted).then_some(FeedEvent::Cleared);
        cleared.into_iter().chain(self.news.drain(..)).collect()
    }

    pub fn totals(&self) -> Totals {
        Totals {
            pending: self.drawn.len(),
            ..self.totals.clone()
        }
    }

    pub fn reset_totals(&mut self) {
        self.totals = Totals::default();
    }
}
