//! Notices when a scenario or its pack is saved, and loads it again.
//!
//! It looks at times and sizes a few times a second. Unlike the system's notifications, that works
//! the same with every editor's way of saving, and on shared and network folders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foreshock::content::Diagnostics;
use foreshock_lab::{Loader, Scenario};
use walkdir::WalkDir;

const PERIOD: Duration = Duration::from_millis(150);
/// Entries looked at in each folder, in case a scenario lies in a crowded one.
const ENTRIES_MAX: usize = 10_000;

type FileStamps = BTreeSet<(PathBuf, Option<SystemTime>, u64)>;

pub struct Watch {
    loader: Loader,
    path: PathBuf,
    /// Every folder that has held a file of the scenario, or one with a problem.
    folders: BTreeSet<PathBuf>,
    /// The files as of the last load, and as of the last look.
    loaded: FileStamps,
    seen: FileStamps,
    waited: Duration,
}

impl Watch {
    pub fn new(loader: Loader, path: PathBuf, scenario: &Scenario) -> Self {
        let mut watch = Self {
            loader,
            path,
            folders: BTreeSet::new(),
            loaded: FileStamps::new(),
            seen: FileStamps::new(),
            waited: Duration::ZERO,
        };
        watch.include(scenario.pack.files().map(|file| file.0));
        watch
    }

    /// Loads the scenario if its files have changed and then stayed still for one look, so that
    /// a file is not read halfway through its saving.
    pub fn poll(&mut self, elapsed: Duration) -> Option<Result<Scenario, Diagnostics>> {
        self.waited += elapsed;
        if self.waited < PERIOD {
            return None;
        }
        self.waited = Duration::ZERO;
        let stamps = self.stamps();
        if std::mem::replace(&mut self.seen, stamps) != self.seen || self.seen == self.loaded {
            return None;
        }
        self.loaded.clone_from(&self.seen);
        let result = self.loader.read(&self.path);
        match &result {
            Ok(scenario) => self.include(scenario.pack.files().map(|file| file.0)),
            Err(problems) => self.include(problems.iter().map(|problem| problem.file())),
        }
        Some(result)
    }

    fn include<'a>(&mut self, files: impl Iterator<Item = &'a str>) {
        let files = files.map(Path::new).filter(|file| file.is_file());
        let folders =
            files.filter_map(|file| Path::new(".").join(file).parent()?.canonicalize().ok());
        self.folders.extend(folders);
    }

    /// Goes one folder down, to see the first file of a new one.
    fn stamps(&self) -> FileStamps {
        let walk = |folder| {
            WalkDir::new(folder)
                .max_depth(2)
                .follow_links(true)
                .into_iter()
                .take(ENTRIES_MAX)
        };
        let paths = self
            .folders
            .iter()
            .flat_map(walk)
            .flatten()
            .map(|entry| entry.into_path());
        let paths = paths.filter(|path| {
            path.extension().is_some_and(|it| {
                ["toml", "csv", "tsv"]
                    .iter()
                    .any(|known| it.eq_ignore_ascii_case(known))
            })
        });
        (paths.chain([self.path.clone()]))
            .filter_map(|path| {
                let file = path.metadata().ok()?;
                Some((path, file.modified().ok(), file.len()))
            })
            .collect()
    }
}
