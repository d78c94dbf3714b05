//! What `sim --html` keeps of a match as it is played, in bounded memory.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use foreshock::ledger::Handle;
use foreshock::{Cause, ClientEvent, Number, PeerId, Server, ServerEvent};
use foreshock_lab::{Match, Player, Timeline};

use super::names::Names;
use crate::failure::Failure;
use crate::html::{clip, round_up};

/// The most players, numbers and time that the timeline shows. It ends at the first limit reached.
const LANES_MAX: usize = 32;
const RECORDS_MAX: usize = 8_000;
const SPAN_MAX: Duration = Duration::from_secs(300);
/// Corrected and greyed numbers that are listed, from any player and time.
const MISSES_MAX: usize = 300;
/// Time buckets in the charts that cover the whole match.
const BUCKETS_MAX: f64 = 120.0;

/// What the bytes of [`Bucket::bytes`] carried.
pub const TRAFFIC_KINDS: [&str; 5] = [
    "other units",
    "own state",
    "own hits and cues",
    "others' objects",
    "others' hits and cues",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Settlement {
    Confirmed,
    /// Corrected to this amount.
    Corrected(u32, Cause),
    Rejected(Cause),
    /// It was never predicted.
    Reported,
    /// Its client left first.
    Unsettled,
}

/// One number that a player dealt.
#[derive(Clone)]
pub struct NumberRecord {
    pub drawn: Duration,
    pub settled: Duration,
    pub amount: u32,
    /// Such as "23 fire damage to wolf".
    pub text: String,
    pub settlement: Settlement,
}

pub struct Lane {
    pub player: String,
    pub records: Vec<NumberRecord>,
}

/// One time bucket, for all players together.
#[derive(Clone, Default)]
pub struct Bucket {
    /// Numbers drawn in it that were confirmed, corrected, rejected and reported.
    pub numbers: [u64; 4],
    pub bytes: [u64; 5],
    /// Its ticks, once for each client that was in.
    pub client_ticks: u64,
}

pub struct History {
    /// By the player's index.
    pub lanes: BTreeMap<usize, Lane>,
    /// When the lanes stopped taking numbers, if they did.
    pub cut_at: Option<Duration>,
    /// The first numbers that were corrected or rejected, each after its player.
    pub misses: Vec<(String, NumberRecord)>,
    /// How many predictions were settled after each number of milliseconds.
    pub waits: BTreeMap<u64, u64>,
    pub buckets: Vec<Bucket>,
    pub bucket_s: f64,
    names: Names,
    timeline: Timeline,
    records: usize,
    /// By player and handle: when it was drawn, the number, and its place in a lane.
    open: BTreeMap<(usize, Handle), (Duration, Number, Option<usize>)>,
    peers: BTreeSet<PeerId>,
    sent: [u64; 5],
}

impl History {
    /// Gives a lane to the player of this name, or else to as many as fit.
    pub fn new(game: &Match, name: Option<&str>) -> Result<Self, Failure> {
        let names = Names::of(game);
        let chosen = name.map(|name| names.player(game, name)).transpose()?;
        let players = game.players().iter();
        let players = players.filter(|player| chosen.is_none_or(|unit| unit == player.unit()));
        let lanes = players.take(LANES_MAX).map(|it| {
            let (player, records) = (clip(names.name(it.unit())), Vec::new());
            (it.index(), Lane { player, records })
        });
        let timeline = game.roster().timeline();
        let seconds = timeline.time_of(timeline.end).as_secs_f64();
        let bucket_s = round_up((seconds / BUCKETS_MAX).max(3.0 / f64::from(timeline.rate)));
        Ok(Self {
            lanes: lanes.collect(),
            cut_at: None,
            misses: Vec::new(),
            waits: BTreeMap::new(),
            buckets: vec![Bucket::default(); (seconds / bucket_s - 1e-9).ceil().max(1.0) as usize],
            bucket_s,
            names,
            timeline,
            records: 0,
            open: BTreeMap::new(),
            peers: BTreeSet::new(),
            sent: [0; 5],
        })
    }

    pub fn server_event(&mut self, event: &ServerEvent) {
        match event {
            ServerEvent::Joined { peer, .. } => _ = self.peers.insert(*peer),
            ServerEvent::Left { peer, .. } => _ = self.peers.remove(peer),
            _ => {}
        }
    }

    pub fn server_tick(&mut self, server: &Server) {
        let (it, tick) = (server.traffic(), server.world().tick());
        let sent = [
            it.units,
            it.own_state,
            it.own_reports,
            it.objects,
            it.other_reports,
        ];
        let before = std::mem::replace(&mut self.sent, sent);
        if (self.timeline.start..self.timeline.end).contains(&tick) {
            let clients = self.peers.len() as u64;
            let bucket = self.bucket(self.timeline.time_of(tick));
            bucket.client_ticks += clients;
            for (kind, bytes) in bucket.bytes.iter_mut().enumerate() {
                *bytes += sent[kind] - before[kind];
            }
        }
    }

    pub fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        let counts =
            |it: &Number| it.source == Some(player.unit()) && self.timeline.contains(it.tick);
        let (handle, settlement, column) = match *event {
            ClientEvent::Predicted { handle, number, .. } if counts(&number) => {
                let place = self.draw(time, player, &number, Settlement::Unsettled);
                self.open
                    .insert((player.index(), handle), (time, number, place));
                return;
            }
            ClientEvent::Reported { number, .. } if counts(&number) => {
                self.draw(time, player, &number, Settlement::Reported);
                self.bucket(time).numbers[3] += 1;
                return;
            }
            ClientEvent::Confirmed { handle, .. } => (handle, Settlement::Confirmed, 0),
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => (handle, Settlement::Corrected(number.amount, cause), 1),
            ClientEvent::Rejected { handle, cause, .. } => (handle, Settlement::Rejected(cause), 2),
            _ => return,
        };
        let Some((drawn, number, place)) = self.open.remove(&(player.index(), handle)) else {
            return;
        };
        self.bucket(drawn).numbers[column] += 1;
        *self
            .waits
            .entry((time - drawn).as_millis() as u64)
            .or_default() += 1;
        if let Some((lane, place)) = self.lanes.get_mut(&player.index()).zip(place) {
            (lane.records[place].settled, lane.records[place].settlement) = (time, settlement);
        }
        if settlement != Settlement::Confirmed && self.misses.len() < MISSES_MAX {
            let record = self.record([drawn, time], player, &number, settlement);
            self.misses
                .push((clip(self.names.name(player.unit())), record));
        }
    }

    fn bucket(&mut self, time: Duration) -> &mut Bucket {
        let index = (time.as_secs_f64() / self.bucket_s + 1e-6) as usize;
        let last = self.buckets.len() - 1;
        &mut self.buckets[index.min(last)]
    }

    /// Puts a number in its player's lane if there is room, and returns its place.
    fn draw(
        &mut self,
        time: Duration,
        player: &Player,
        number: &Number,
        settlement: Settlement,
    ) -> Option<usize> {
        let place = self.lanes.get(&player.index())?.records.len();
        if self.records == RECORDS_MAX || time > SPAN_MAX {
            self.cut_at.get_or_insert(time.min(SPAN_MAX));
            return None;
        }
        self.records += 1;
        let record = self.record([time; 2], player, number, settlement);
        self.lanes.get_mut(&player.index())?.records.push(record);
        Some(place)
    }

    fn record(
        &self,
        [drawn, settled]: [Duration; 2],
        player: &Player,
        number: &Number,
        settlement: Settlement,
    ) -> NumberRecord {
        NumberRecord {
            drawn,
            settled,
            amount: number.amount,
            text: clip(&self.names.describe(player, number)),
            settlement,
        }
    }
}
