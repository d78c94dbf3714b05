//! One pack and its scenarios, as the editor has them.

use std::path::{Path, PathBuf};

use foreshock::content::editor::{Index, pack_of_scenario};
use foreshock::content::{Diagnostics, FileKind, Pack, is_table_file};

use super::workspace::{Home, Workspace, home_of_scenario};
use crate::starter;

pub struct Project {
    /// Its content. A file that is broken at present has its latest text that was not.
    pub pack: Pack,
    /// Why some of its files could not be read.
    pub unreadable: Diagnostics,
    /// The name and present text of each file of content.
    pub files: Vec<(String, String)>,
    /// Likewise of the scenarios that are open or were searched for.
    pub scenarios: Vec<(String, String)>,
    /// Files with none of a pack's tables. A new file is one until its first header is typed out.
    unrecognised: Vec<(String, String)>,
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl Project {
    /// With `every_scenario`, it searches the whole workspace for scenarios that use the pack.
    pub fn load(workspace: &Workspace, home: &Home, every_scenario: bool) -> Self {
        let mut project = Self {
            pack: Pack::new(),
            unreadable: Diagnostics::new(),
            files: Vec::new(),
            scenarios: Vec::new(),
            unrecognised: Vec::new(),
        };
        let mut candidates = workspace.open_paths();
        match home {
            Home::Pack(root) => {
                let files = workspace.files_in(root);
                files
                    .iter()
                    .for_each(|path| project.add_content(workspace, path));
                if every_scenario {
                    candidates.extend(files);
                    candidates.extend(
                        workspace
                            .folders
                            .iter()
                            .flat_map(|it| workspace.files_in(it)),
                    );
                }
                project
                    .unreadable
                    .extend(project.pack.read_tables().err().into_iter().flatten());
            }
            Home::Scenario(path) => {
                let text = workspace.text(path).unwrap_or_default();
                if pack_of_scenario(&text).as_deref() == Some("starter") {
                    project.pack = starter::pack();
                    let files = project
                        .pack
                        .files()
                        .map(|(name, text)| (name.into(), text.into()));
                    project.files = files.collect();
                }
            }
        }
        candidates.sort();
        candidates.dedup();
        let scenario = |path: PathBuf| {
            let (name, text) = (name_of(&path), workspace.text(&path).ok()?);
            let is_scenario = FileKind::of(&name, &text) == FileKind::Scenario;
            (is_scenario && home_of_scenario(&path, &text) == *home).then_some((name, text))
        };
        project.scenarios = candidates.into_iter().filter_map(scenario).collect();
        project
    }

    fn add_content(&mut self, workspace: &Workspace, path: &Path) {
        let (name, text) = match workspace.text(path) {
            Ok(text) => (name_of(path), text),
            Err(problems) => return self.unreadable.extend(problems),
        };
        match (!is_table_file(&name)).then(|| FileKind::of(&name, &text)) {
            Some(FileKind::Scenario) => {}
            Some(FileKind::Foreign) => self.unrecognised.push((name, text)),
            Some(FileKind::Content | FileKind::Unclear) | None => {
                let sound = workspace.broken(path).and_then(|(_, sound)| sound);
                self.pack.add_file(&name, sound.unwrap_or(&text));
                self.files.push((name, text));
            }
        }
    }

    pub fn index(&self) -> Index {
        Index::new([&self.files[..], &self.scenarios, &self.unrecognised].concat())
    }

    /// The pack that a file is compiled in: with that file laid over it, if it is a scenario.
    pub fn pack_for(&self, name: &str) -> Pack {
        let mut pack = self.pack.clone();
        for (name, text) in self.scenarios.iter().filter(|it| it.0 == name) {
            pack.add_overlay(name, text);
        }
        // A table that cannot be read shows among the diagnostics.
        _ = pack.read_tables();
        pack
    }
}
