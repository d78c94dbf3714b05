//! `--record FILE`, for the commands that play a scenario.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use foreshock::record::{RecordError, Recorder};
use foreshock::{UnitId, World};
use foreshock_lab::{Roster, Scenario};

use crate::failure::Failure;
use crate::output::tell;
use crate::style::NOTABLE;

/// A recording whose failure does not stop its match.
pub struct Recording {
    path: PathBuf,
    recorder: Result<Recorder<File>, RecordError>,
}

impl Recording {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let (recording, name) = (Self::create_quietly(path)?, path.display());
        tell!("Recording to {name}. It holds the match's secret, so keep it private.");
        Ok(recording)
    }

    /// For a command whose standard error is a structured log.
    pub fn create_quietly(path: &Path) -> Result<Self, Failure> {
        let name = path.display();
        let recorder = Recorder::create(path);
        let recorder = recorder
            .map_err(|error| Failure::Input(format!("cannot record to {name}: {error}")))?;
        Ok(Self {
            path: path.to_owned(),
            recorder: Ok(recorder),
        })
    }

    /// Gives the log a scene's names and its time 0. Call it before that scene's first tick.
    pub fn describe(&mut self, scenario: &Scenario, roster: &Roster) {
        if let Ok(recorder) = &mut self.recorder {
            recorder.set_time_zero(roster.timeline().start);
            for (unit, name) in unit_names(scenario, roster) {
                recorder.label(unit, &name);
            }
        }
    }

    /// Names a unit that came after its scene began.
    pub fn label(&mut self, unit: UnitId, name: &str) {
        if let Ok(recorder) = &mut self.recorder {
            recorder.label(unit, name);
        }
    }

    /// Call it after every tick of the server.
    pub fn record(&mut self, world: &World) {
        if let Some(error) = self.record_quietly(world) {
            tell!(
                "{NOTABLE}warning{NOTABLE:#}: the recording has stopped, and the match goes on: {error}"
            );
        }
    }

    /// Returns the error on the tick that stops the recording.
    pub fn record_quietly(&mut self, world: &World) -> Option<&RecordError> {
        self.recorder = Err(self.recorder.as_mut().ok()?.record(world).err()?);
        self.recorder.as_ref().err()
    }

    /// Fails if the recording is not whole.
    pub fn finish(self) -> Result<(), Failure> {
        let finished = self.recorder.and_then(Recorder::finish).map(drop);
        finished.map_err(|error| {
            Failure::Input(format!("{} is cut short: {error}", self.path.display()))
        })
    }
}

/// A spawn's name, or failing that its unit type, with a number unless it names one unit.
pub fn unit_names(scenario: &Scenario, roster: &Roster) -> BTreeMap<UnitId, String> {
    let mut counts = BTreeMap::new();
    let name = |(unit, group): (UnitId, &foreshock_lab::Group)| {
        let stem = group.name.clone().unwrap_or_else(|| group.unit.clone());
        let number = counts
            .entry(stem.clone())
            .and_modify(|n| *n += 1)
            .or_insert(1);
        let unique = group.name.is_some() && group.count == 1;
        (
            unit,
            if unique {
                stem
            } else {
                format!("{stem}_{number}")
            },
        )
    };
    roster.members(scenario).map(name).collect()
}
