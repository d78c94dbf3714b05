//! Errors, warnings and notes for every file of a pack, as one types.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use foreshock::content::{Diagnostic, Severity};
use foreshock_lab::Loader;
use serde_json::{Value, json};

use super::project::Project;
use super::protocol::Lines;
use super::workspace::{Home, Workspace};
use crate::paths::resolve;

/// Remembers which files have diagnostics, because the editor has to be told when they go.
#[derive(Default)]
pub struct Publisher {
    published: BTreeMap<PathBuf, Home>,
}

impl Publisher {
    /// Checks the packs of these files, and returns a notification's parameters for each file
    /// that has diagnostics or has just lost them.
    pub fn check(&mut self, workspace: &mut Workspace, changed: &BTreeSet<PathBuf>) -> Vec<Value> {
        let mut homes: BTreeSet<_> = changed.iter().filter_map(|it| workspace.home(it)).collect();
        // A file can move to another pack, as when it becomes a scenario.
        homes.extend(
            changed
                .iter()
                .filter_map(|it| self.published.get(it).cloned()),
        );
        let mut lists: BTreeMap<_, _> = changed.iter().map(|it| (it.clone(), Vec::new())).collect();
        let stale = self
            .published
            .extract_if(.., |_, home| homes.contains(home));
        lists.extend(stale.map(|(path, _)| (path, Vec::new())));
        for home in &homes {
            for (path, found) in diagnose(workspace, home) {
                self.published.insert(path.clone(), home.clone());
                lists.insert(path, found);
            }
        }
        let params = |(path, found): (PathBuf, Vec<Diagnostic>)| {
            let text = workspace.text(&path).unwrap_or_default();
            let lines = Lines::new(&text);
            let diagnostics: Vec<_> = found.iter().map(|it| to_json(it, &lines)).collect();
            json!({ "uri": workspace.uri(&path), "diagnostics": diagnostics })
        };
        lists.into_iter().map(params).collect()
    }
}

fn diagnose(workspace: &Workspace, home: &Home) -> BTreeMap<PathBuf, Vec<Diagnostic>> {
    let project = Project::load(workspace, home, false);
    let mut all = Vec::from_iter(project.unreadable.clone());
    if matches!(home, Home::Pack(_)) {
        all.extend(project.pack.check());
    }
    let loader = match home {
        Home::Pack(_) => Loader::new().with_pack(project.pack.clone()),
        Home::Scenario(_) => Loader::new().with_starter(project.pack.clone()),
    };
    for (name, text) in &project.scenarios {
        let found = loader
            .parse(Path::new(name), text)
            .map_or_else(|it| it, |it| it.check());
        // What it says of the pack's own files has been said.
        let is_of_pack = |file: &str| project.pack.files().any(|it| it.0 == file);
        all.extend(found.into_iter().filter(|it| !is_of_pack(it.file())));
    }
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for diagnostic in all {
        by_name
            .entry(PathBuf::from(diagnostic.file()))
            .or_default()
            .push(diagnostic);
    }
    // What was found in a broken file's earlier text is not where it was.
    for (name, _) in &project.files {
        if let Some((errors, _)) = workspace.broken(Path::new(name)) {
            by_name.insert(name.into(), errors.to_vec());
        }
    }
    let on_disk = by_name.into_iter().filter(|(path, _)| path.is_absolute());
    on_disk
        .map(|(path, found)| (resolve(&path), found))
        .collect()
}

fn to_json(diagnostic: &Diagnostic, lines: &Lines<'_>) -> Value {
    let severity = match diagnostic.severity() {
        Severity::Error => 1,
        Severity::Warning => 2,
        _ => 3,
    };
    let help = diagnostic
        .help()
        .map_or(String::new(), |help| format!("\n{help}"));
    json!({
        "range": lines.range(&lines.bytes_of(diagnostic)),
        "severity": severity,
        "source": "foreshock",
        "message": format!("{}{help}", diagnostic.message()),
    })
}
