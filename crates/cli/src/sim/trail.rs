//! What `sim --html` keeps of a match as it is played, in bounded memory.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use foreshock::ledger::Handle;
use foreshock::{Cause, ClientEvent, Number, PeerId, Server, ServerEvent};
use foreshock_lab::{Match, Player, Timeline};

use super::names::Names;
use crate::failure::Failure;
use crate::html::{clip, round_up};

/// The timeline's players, numbers and length. Whichever is reached first ends it.
const LANES_MAX: usize = 32;
const MARKS_MAX: usize = 8_000;
const SPAN_MAX: Duration = Duration::from_secs(300);
/// Corrected and greyed numbers that are listed, from any player and time.
const MISSES_MAX: usize = 300;
/// Slices of the match, in the charts that cover all of it.
const SLICES_MAX: f64 = 120.0;

/// What the bytes of [`Slice::bytes`] carried.
pub const CARGO: [&str; 5] = [
    "other units",
    "own state",
    "own hits and cues",
    "others' objects",
    "others' hits and cues",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Confirmed,
    /// To this amount.
    Corrected(u32, Cause),
    Rejected(Cause),
    /// It was never predicted.
    Reported,
    /// Its client left first.
    Unsettled,
}

/// One number that a player dealt.
#[derive(Clone)]
pub struct Mark {
    pub drawn: Duration,
    pub settled: Duration,
    pub amount: u32,
    /// Such as "23 fire damage to wolf".
    pub text: String,
    pub ending: Ending,
}

pub struct Lane {
    pub player: String,
    pub marks: Vec<Mark>,
}

/// A stretch of the match, for all players together.
#[derive(Clone, Default)]
pub struct Slice {
    /// Numbers drawn in it that were confirmed, corrected, rejected and reported.
    pub numbers: [u64; 4],
    pub bytes: [u64; 5],
    /// Its ticks, once for each client that was in.
    pub client_ticks: u64,
}

pub struct Trail {
    /// By the player's index.
    pub lanes: BTreeMap<usize, Lane>,
    /// When the lanes stopped taking numbers, if they did.
    pub cut_at: Option<Duration>,
    /// The first numbers that were corrected or rejected, each after its player.
    pub misses: Vec<(String, Mark)>,
    /// How many predictions were settled after each number of milliseconds.
    pub waits: BTreeMap<u64, u64>,
    pub slices: Vec<Slice>,
    pub slice_s: f64,
    names: Names,
    timeline: Timeline,
    marks: usize,
    /// By player and handle: when it was drawn, the number, and its place in a lane.
    open: BTreeMap<(usize, Handle), (Duration, Number, Option<usize>)>,
    peers: BTreeSet<PeerId>,
    sent: [u64; 5],
}

impl Trail {
    /// Gives a lane to the player of this name, or else to as many as fit.
    pub fn new(game: &Match, name: Option<&str>) -> Result<Self, Failure> {
        let names = Names::of(game);
        let chosen = name.map(|name| names.player(game, name)).transpose()?;
        let players = game.players().iter();
        let players = players.filter(|player| chosen.is_none_or(|unit| unit == player.unit()));
        let lanes = players.take(LANES_MAX).map(|it| {
            let (player, marks) = (clip(names.name(it.unit())), Vec::new());
            (it.index(), Lane { player, marks })
        });
        let timeline = game.roster().timeline();
        let seconds = timeline.time_of(timeline.end).as_secs_f64();
        let slice_s = round_up((seconds / SLICES_MAX).max(3.0 / f64::from(timeline.rate)));
        Ok(Self {
            lanes: lanes.collect(),
            cut_at: None,
            misses: Vec::new(),
            waits: BTreeMap::new(),
            slices: vec![Slice::default(); (seconds / slice_s - 1e-9).ceil().max(1.0) as usize],
            slice_s,
            names,
            timeline,
            marks: 0,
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
            let slice = self.slice(self.timeline.time_of(tick));
            slice.client_ticks += clients;
            for (kind, bytes) in slice.bytes.iter_mut().enumerate() {
                *bytes += sent[kind] - before[kind];
            }
        }
    }

    pub fn client_event(&mut self, time: Duration, player: &Player, event: &ClientEvent) {
        let counts =
            |it: &Number| it.source == Some(player.unit()) && self.timeline.contains(it.tick);
        let (handle, ending, column) = match *event {
            ClientEvent::Predicted { handle, number, .. } if counts(&number) => {
                let place = self.draw(time, player, &number, Ending::Unsettled);
                self.open
                    .insert((player.index(), handle), (time, number, place));
                return;
            }
            ClientEvent::Reported { number, .. } if counts(&number) => {
                self.draw(time, player, &number, Ending::Reported);
                self.slice(time).numbers[3] += 1;
                return;
            }
            ClientEvent::Confirmed { handle, .. } => (handle, Ending::Confirmed, 0),
            ClientEvent::Corrected {
                handle,
                number,
                cause,
                ..
            } => (handle, Ending::Corrected(number.amount, cause), 1),
            ClientEvent::Rejected { handle, cause, .. } => (handle, Ending::Rejected(cause), 2),
            _ => return,
        };
        let Some((drawn, number, place)) = self.open.remove(&(player.index(), handle)) else {
            return;
        };
        self.slice(drawn).numbers[column] += 1;
        *self
            .waits
            .entry((time - drawn).as_millis() as u64)
            .or_default() += 1;
        if let Some((lane, place)) = self.lanes.get_mut(&player.index()).zip(place) {
            (lane.marks[place].settled, lane.marks[place].ending) = (time, ending);
        }
        if ending != Ending::Confirmed && self.misses.len() < MISSES_MAX {
            let mark = self.mark([drawn, time], player, &number, ending);
            self.misses
                .push((clip(self.names.name(player.unit())), mark));
        }
    }

    fn slice(&mut self, time: Duration) -> &mut Slice {
        let index = (time.as_secs_f64() / self.slice_s + 1e-6) as usize;
        let last = self.slices.len() - 1;
        &mut self.slices[index.min(last)]
    }

    /// Puts a number in its player's lane if there is room, and returns its place.
    fn draw(
        &mut self,
        time: Duration,
        player: &Player,
        number: &Number,
        ending: Ending,
    ) -> Option<usize> {
        let place = self.lanes.get(&player.index())?.marks.len();
        if self.marks == MARKS_MAX || time > SPAN_MAX {
            self.cut_at.get_or_insert(time.min(SPAN_MAX));
            return None;
        }
        self.marks += 1;
        let mark = self.mark([time; 2], player, number, ending);
        self.lanes.get_mut(&player.index())?.marks.push(mark);
        Some(place)
    }

    fn mark(
        &self,
        [drawn, settled]: [Duration; 2],
        player: &Player,
        number: &Number,
        ending: Ending,
    ) -> Mark {
        Mark {
            drawn,
            settled,
            amount: number.amount,
            text: clip(&self.names.describe(player, number)),
            ending,
        }
    }
}
