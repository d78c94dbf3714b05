//! The client's side of the handshake: the briefing, its unit and a first reading of the clock.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Probe;
use crate::net::wire::Epoch;
use crate::net::wire::handshake::{
    Briefing, CHUNK_BYTES, CHUNKS_PER_HELLO, CLOCK_STEPS, Chunk, Welcome,
};
use crate::rules::Rules;
use crate::world::World;

/// Round trips to measure before the first input.
const PROBES: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Joining {
    /// `None` until the server has answered.
    pub epoch: Option<Epoch>,
    pub welcome: Option<Welcome>,
    pub probes: Vec<Probe>,
    briefing: Vec<u8>,
    /// By chunk; empty until the first has told the size.
    missing: Vec<bool>,
    missing_count: usize,
    /// Where the search for chunks to ask for goes on.
    cursor: usize,
}

impl Joining {
    /// Starts again if `epoch` is newer. False if it is older.
    fn enter(&mut self, epoch: Epoch) -> bool {
        if self.epoch.is_none_or(|current| epoch.is_after(current)) {
            *self = Self {
                epoch: Some(epoch),
                ..Self::default()
            };
        }
        self.epoch == Some(epoch)
    }

    pub fn hear_welcome(&mut self, now: Duration, welcome: Welcome) {
        if !self.enter(welcome.epoch) {
            return;
        }
        if self.welcome.is_none_or(|last| last.time <= welcome.time) {
            self.welcome = Some(welcome);
        }
        if let Some(sent) = welcome
            .echo
            .map(Duration::from_micros)
            .filter(|sent| *sent <= now)
        {
            if self.probes.len() == 4 * PROBES {
                self.probes.remove(0);
            }
            let server = welcome.time as f64 / CLOCK_STEPS;
            self.probes.push(Probe {
                sent,
                answered: now,
                server,
            });
        }
    }

    pub fn hear_chunk(&mut self, chunk: Chunk, bytes: &[u8]) -> Option<()> {
        let range = chunk.range().filter(|range| range.len() == bytes.len())?;
        if !self.enter(chunk.epoch) {
            return Some(());
        }
        if self.missing.is_empty() {
            self.briefing = vec![0; chunk.total_bytes];
            self.missing_count = chunk.total_bytes.div_ceil(CHUNK_BYTES);
            self.missing = vec![true; self.missing_count];
        }
        if chunk.total_bytes == self.briefing.len()
            && std::mem::take(&mut self.missing[chunk.index as usize])
        {
            self.briefing[range].copy_from_slice(bytes);
            self.missing_count -= 1;
        }
        Some(())
    }

    /// Goes round the missing chunks, so that many requests are on their way at once.
    pub fn next_request(&mut self) -> Option<u32> {
        let count = self.missing.len();
        if count == 0 {
            return Some(0);
        }
        let mut order = (self.cursor..count).chain(0..self.cursor.min(count));
        let first = order.find(|index| self.missing[*index])?;
        self.cursor = first + CHUNKS_PER_HELLO as usize;
        Some(first as u32)
    }

    /// The welcome, once all is there to play.
    pub fn ready(&self) -> Option<Welcome> {
        let complete =
            !self.missing.is_empty() && self.missing_count == 0 && self.probes.len() >= PROBES;
        self.welcome
            .filter(|welcome| complete && welcome.unit.is_some())
    }

    /// An empty world as the briefing describes it; `None` if that makes no sense.
    pub fn world(&self, known: Option<&Arc<Rules>>) -> Option<World> {
        let (settings, toml) = Briefing::read(&self.briefing)?;
        let rules = match (toml, known) {
            (Some(toml), Some(known)) if known.to_toml() == toml => known.clone(),
            (Some(toml), _) => Arc::new(Rules::from_toml(toml).ok()?),
            (None, Some(known)) => known.clone(),
            (None, None) => Arc::new(Rules::from_toml("").ok()?),
        };
        World::new(rules, settings).ok()
    }
}
