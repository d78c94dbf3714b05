//! The client's side of the handshake: the join data, its unit and a first reading of the clock.

use std::sync::Arc;
use std::time::Duration;

use super::clock::Probe;
use crate::net::wire::handshake::{CHUNK_BYTES, CHUNKS_PER_HELLO, CLOCK_STEPS, Chunk, Welcome};
use crate::net::wire::join_data::JoinData;
use crate::net::wire::{Decoded, Epoch, Malformed};
use crate::rules::Rules;
use crate::space::Mesh;
use crate::state::ids::UnitId;
use crate::world::World;

/// How many round trips to measure before the first input.
const PROBES: usize = 4;

#[derive(Debug, Default)]
pub(super) struct Joining {
    /// `None` until the server has answered.
    pub epoch: Option<Epoch>,
    pub welcome: Option<Welcome>,
    pub probes: Vec<Probe>,
    join_data: Vec<u8>,
    /// Whether each chunk is still to come. Empty until the first has told the total size.
    missing: Vec<bool>,
    missing_count: usize,
    /// The chunk from which the next request starts to look for a missing one.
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

    pub fn hear_chunk(&mut self, chunk: Chunk, bytes: &[u8]) -> Decoded<()> {
        let range = chunk.range().filter(|range| range.len() == bytes.len());
        let range = range.ok_or(Malformed::OutOfRange)?;
        if !self.enter(chunk.epoch) {
            return Ok(());
        }
        // The total changes if the server first answered a late hello, from before it held the level.
        if chunk.total_bytes != self.join_data.len() {
            self.join_data = vec![0; chunk.total_bytes];
            self.missing_count = chunk.total_bytes.div_ceil(CHUNK_BYTES);
            self.missing = vec![true; self.missing_count];
        }
        if std::mem::take(&mut self.missing[chunk.index as usize]) {
            self.join_data[range].copy_from_slice(bytes);
            self.missing_count -= 1;
        }
        Ok(())
    }

    /// Cycles through the missing chunks, so that many requests are on their way at once.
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

    /// The welcome and the unit to play, once everything has come.
    pub fn ready(&self) -> Option<(Welcome, UnitId)> {
        let complete =
            !self.missing.is_empty() && self.missing_count == 0 && self.probes.len() >= PROBES;
        let welcome = self.welcome.filter(|_| complete)?;
        Some((
            welcome,
            welcome
                .unit
                .or(welcome.observes.then_some(UnitId::OBSERVER))?,
        ))
    }

    /// An empty world as the join data describes it. It reuses `known` if that is the same pack,
    /// and likewise `level`.
    pub fn world(&self, known: Option<&Arc<Rules>>, level: Option<&Arc<Mesh>>) -> Decoded<World> {
        let (settings, toml) = JoinData::read(&self.join_data, level)?;
        let rules = match known.filter(|known| toml.is_none_or(|toml| known.to_toml() == toml)) {
            Some(known) => known.clone(),
            None => {
                Arc::new(Rules::from_toml(toml.unwrap_or("")).map_err(|_| Malformed::JoinData)?)
            }
        };
        World::new(rules, settings).map_err(|_| Malformed::JoinData)
    }
}
