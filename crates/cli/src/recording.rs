//! `--record FILE`, for the commands that play a scenario.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use foreshock::record::{ReadError, Reader, RecordError, Recorder};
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
    /// Replaces the recording of an earlier local match, and no other file. A server's match cannot
    /// be played again, so its recording stays.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        if may_be_of_a_server(path) {
            let name = path.display();
            return Err(Failure::Input(format!(
                "cannot record to {name}: it is not known to be a recording from `sim` or `play`, \
                and a server's is never replaced"
            )));
        }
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

/// Whether the file is a recording, and not one whose rolls follow from a scenario's seed. One that
/// is damaged, or has no tick yet, cannot be told apart and so counts as a server's.
fn may_be_of_a_server(path: &Path) -> bool {
    let Some(Ok(file)) = path.is_file().then(|| File::open(path)) else {
        return false;
    };
    match Reader::new(file) {
        Ok(mut reader) => !matches!(reader.next_tick(), Ok(Some(tick)) if tick.is_seeded()),
        Err(error) => !matches!(error, ReadError::NotARecording),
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
