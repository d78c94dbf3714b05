//! `--state FILE`: resumes a match from a saved world, and saves it as it goes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use foreshock::{SavedWorld, SavedWorldError, World};
use foreshock_lab::{Scenario, Stage};
use serde::{Deserialize, Serialize};
use tracing::{debug, error, info};

use super::monitor::Monitor;
use crate::access;
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Saving")]
pub struct Saving {
    /// Resume the match from this file if it is there, and keep it up to date
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    /// How often to write --state, besides at the start and the end
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = access::duration, requires = "state")]
    save_every: Duration,
}

/// What `serve` keeps in [`SavedWorld::game_data`], as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Seating {
    /// Each `[[spawn]]`'s unit type and count, from which its units' ids follow.
    spawns: Vec<(String, usize)>,
    /// Each slot's unit that has been played, and its last player.
    pub players: Vec<(u32, u64)>,
}

/// The file that a match is saved in.
pub struct StateFile {
    path: PathBuf,
    spawns: Vec<(String, usize)>,
    ticks_between: u64,
    due: u64,
    /// The write under way. Compressing and syncing take too long for the tick's thread.
    writing: Option<JoinHandle<()>>,
    monitor: Arc<Monitor>,
}

impl StateFile {
    pub fn new(saving: &Saving, scenario: &Scenario, monitor: &Arc<Monitor>) -> Option<Self> {
        let ticks = saving.save_every.as_secs_f64() * f64::from(scenario.settings.tick_rate);
        Some(Self {
            path: saving.state.clone()?,
            spawns: scenario
                .groups
                .iter()
                .map(|it| (it.unit.clone(), it.count))
                .collect(),
            ticks_between: ticks.ceil() as u64,
            due: 0,
            writing: None,
            monitor: Arc::clone(monitor),
        })
    }

    /// Puts the saved world on the stage, if there is one. A file that cannot be used is an error,
    /// since starting afresh would replace it.
    pub fn resume(&self, stage: &mut Stage, scenario: &Scenario) -> Result<Seating, Failure> {
        let refuse = |why: &dyn std::fmt::Display| {
            let path = self.path.display();
            Failure::Input(format!(
                "cannot resume from {path}: {why}. To start afresh, move it away"
            ))
        };
        let mut saved = match SavedWorld::read(&self.path) {
            Err(SavedWorldError::Io(error)) if error.kind() == ErrorKind::NotFound => {
                return Ok(Seating::default());
            }
            read => read.map_err(|error| refuse(&error))?,
        };
        let seating: Seating = serde_json::from_slice(&saved.game_data)
            .map_err(|_| refuse(&"`foreshock serve` did not write it"))?;
        if seating.spawns != self.spawns {
            return Err(refuse(
                &"the scenario's [[spawn]] tables had other units or counts then",
            ));
        }
        let settings = saved.set_settings(scenario.settings.clone());
        let world = settings.and_then(|()| World::load(Arc::clone(&scenario.rules), &saved));
        stage.resume(scenario, world.map_err(|error| refuse(&error))?);
        info!(state = %self.path.display(), tick = stage.world.tick(), "resumed");
        Ok(seating)
    }

    /// Starts a write if one is due and the last has ended. A failure does not stop the match.
    pub fn save_if_due(&mut self, world: &World, players: impl Iterator<Item = (u32, u64)>) {
        if world.tick() < self.due || self.writing.as_ref().is_some_and(|it| !it.is_finished()) {
            return;
        }
        self.due = world.tick().saturating_add(self.ticks_between);
        let (world, seating) = (world.clone(), self.seating(players));
        let (path, monitor) = (self.path.clone(), Arc::clone(&self.monitor));
        self.writing = Some(thread::spawn(move || {
            if let Err(error) = write(&path, &world, &seating, &monitor) {
                error!(%error, "the state was not saved; the match goes on");
            }
        }));
    }

    /// Writes the state, and waits until it is on the disk.
    pub fn save_now(
        &mut self,
        world: &World,
        players: impl Iterator<Item = (u32, u64)>,
    ) -> Result<(), Failure> {
        // A write that panicked has said so, and this one takes its place.
        self.writing.take().map(JoinHandle::join);
        self.due = world.tick().saturating_add(self.ticks_between);
        write(&self.path, world, &self.seating(players), &self.monitor).map_err(|error| {
            Failure::Input(format!("cannot save to {}: {error}", self.path.display()))
        })
    }

    fn seating(&self, players: impl Iterator<Item = (u32, u64)>) -> Seating {
        Seating {
            spawns: self.spawns.clone(),
            players: players.collect(),
        }
    }
}

fn write(
    path: &Path,
    world: &World,
    seating: &Seating,
    monitor: &Monitor,
) -> Result<(), SavedWorldError> {
    let mut saved = world.save();
    saved.game_data = serde_json::to_vec(seating).map_err(std::io::Error::from)?;
    saved
        .write(path)
        .inspect_err(|_| _ = monitor.save_failures.inc())?;
    monitor.saves.inc();
    debug!(tick = world.tick(), "saved");
    Ok(())
}
