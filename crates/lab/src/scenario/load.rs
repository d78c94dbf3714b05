//! From a file and the command line's overrides to a [`Scenario`].

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foreshock::Settings;
use foreshock::content::{self, Diagnostic, Diagnostics, Pack, SizeCheck};
use foreshock::limits::{UNITS_MAX, WALLS_MAX};
use toml::de::{DeTable, DeValue};

use super::Scenario;
use super::field::{Field, Source, find};
use super::script::{read_expectations, read_inputs};
use super::setting::{read_link, read_match, read_wall};
use super::spawns::Spawns;
use crate::LinkSettings;
use crate::limits::INPUTS_MAX;

/// Loads scenarios, applying the same overrides to each.
#[derive(Clone, Debug, Default)]
pub struct Loader {
    starter: Option<Pack>,
    pack: Option<Pack>,
    overrides: Vec<Override>,
}

#[derive(Clone, Debug)]
struct Override {
    flag: String,
    key: String,
    value: String,
}

impl Loader {
    /// A loader with no overrides and no starter pack.
    pub fn new() -> Self {
        Self::default()
    }

    /// Supplies the pack that `pack = "starter"` stands for.
    pub fn with_starter(mut self, pack: Pack) -> Self {
        self.starter = Some(pack);
        self
    }

    /// Uses this pack in place of the one that a scenario names.
    pub fn with_pack(mut self, pack: Pack) -> Self {
        self.pack = Some(pack);
        self
    }

    /// Overrides a key, such as `match.seed`, `link.loss` or `ability.fireball.cooldown`. A `link`
    /// key holds for every player, also those with a link of their own.
    pub fn set(self, key: &str, value: &str) -> Self {
        self.set_by_flag(&format!("--set {key}={value}"), key, value)
    }

    /// As [`set`](Self::set), where a bad value is blamed on `flag`.
    pub fn set_by_flag(mut self, flag: &str, key: &str, value: &str) -> Self {
        self.overrides.push(Override {
            flag: flag.to_owned(),
            key: key.trim().to_owned(),
            value: value.trim().to_owned(),
        });
        self
    }

    /// Loads a scenario file and its pack.
    pub fn read(&self, path: &Path) -> Result<Scenario, Diagnostics> {
        if path.is_dir() {
            let problem =
                Diagnostic::of_file(&path.display().to_string(), "this is a folder".to_owned());
            let help = "name a scenario in it: a .toml file with a `[match]` table";
            return Err([problem.with_help(help.to_owned())].into_iter().collect());
        }
        self.parse(path, &content::read_text(path)?)
    }

    /// Loads a scenario from text. `path` names it, and is where a relative `pack` starts from.
    pub fn parse(&self, path: &Path, text: &str) -> Result<Scenario, Diagnostics> {
        let name = path.display().to_string();
        SizeCheck::default().add(&name, text)?;
        let (problems, warnings) = (RefCell::default(), RefCell::default());
        let source = Source {
            name: &name,
            text: Some(text),
            problems: &problems,
            warnings: &warnings,
        };
        let scenario = self.build(path, text, source);
        let problems: Vec<Diagnostic> = problems.into_inner();
        match scenario.filter(|_| problems.is_empty()) {
            Some(scenario) => Ok(Scenario {
                warnings: warnings.into_inner(),
                ..scenario
            }),
            None => Err(problems.into_iter().collect()),
        }
    }

    fn build(&self, path: &Path, text: &str, source: Source) -> Option<Scenario> {
        // Compiling parses the file as well. To halve the peak of memory, only `[match]` is kept
        // until that is done, and the rest is parsed again afterwards.
        let document = parse_toml(text, source)?;
        if !document.contains_key("match") {
            report_missing_match(&document, source);
            return None;
        }
        let header: DeTable = (document.into_iter())
            .filter(|(key, _)| key.get_ref() == "match")
            .collect();
        let header = find(&header, "match", source)?;
        let mut scenario = Scenario::blank(source.name);
        let folder = path.parent().unwrap_or(Path::new(""));
        let named = read_match(header, folder, &mut scenario);
        let written_duration = scenario.duration;
        let mut given = self.pack.clone().map(Some);
        self.apply("match", source, |field| {
            if let Some(field) = read_match(field, Path::new(""), &mut scenario) {
                given = Some(self.read_pack(field, Path::new("")));
            }
        });
        let pack = match (given, named) {
            (Some(given), _) => given,
            (None, Some(named)) => self.read_pack(named, folder),
            (None, None) => Some(Pack::new()),
        };
        let compiled = pack.is_some_and(|pack| self.compile(pack, source, &mut scenario));

        let document = &parse_toml(text, source)?;
        let list = |key, max| find(document, key, source).map_or(Vec::new(), |f| f.list(max));
        if let Some(link) = find(document, "link", source) {
            read_link(link, &mut scenario.link);
        }
        let walls = list("wall", WALLS_MAX).into_iter();
        scenario.settings.walls = walls.filter_map(read_wall).collect();
        let rules = Arc::clone(&scenario.rules);
        let mut spawns = Spawns::read(
            list("spawn", UNITS_MAX),
            &scenario,
            compiled.then_some(&rules),
        );
        let duration = written_duration.max(scenario.duration);
        read_inputs(list("input", INPUTS_MAX), &mut spawns, duration);
        scenario.expectations = read_expectations(list("expect", INPUTS_MAX), &spawns, duration);
        scenario.groups = spawns.groups;
        self.apply("link", source, |field| {
            read_link(field, &mut scenario.link);
            if source.problems.borrow().is_empty() {
                (scenario.groups.iter_mut()).for_each(|group| read_link(field, &mut group.link));
            }
        });
        Some(scenario)
    }

    /// Passes each override of a key in `table` to `read`, as a table with that one key.
    fn apply(&self, table: &str, file: Source, mut read: impl FnMut(Field)) {
        for Override { flag, key, value } in &self.overrides {
            let Some((_, key)) = key.split_once('.').filter(|(head, _)| *head == table) else {
                continue;
            };
            // A shell has taken the quotes off, so what is not a TOML value is text.
            let text = || toml::Spanned::new(0..0, DeValue::String(value.into()));
            let value = DeValue::parse(value).unwrap_or_else(|_| text());
            let entries = DeTable::from_iter([(toml::Spanned::new(0..0, key.into()), value)]);
            read(Field {
                key: table,
                value: &toml::Spanned::new(0..0, DeValue::Table(entries)),
                source: Source {
                    name: flag,
                    text: None,
                    ..file
                },
            });
        }
    }

    fn read_pack(&self, field: Field, folder: &Path) -> Option<Pack> {
        let name = field.text()?;
        if let Some(starter) = self.starter.as_ref().filter(|_| name == "starter") {
            return Some(starter.clone());
        }
        let path = field.path(folder)?;
        if !path.exists() {
            let help = "give a path from this file's folder, or \"starter\"".to_owned();
            let message = format!("there is no pack at `{}`", path.display());
            return field.fail_with(message, Some(help));
        }
        let problems = field.source.problems;
        let pack = Pack::read(&path);
        pack.map_err(|found| problems.borrow_mut().extend(found))
            .ok()
    }

    /// Gives the scenario its rules, and returns whether they compiled.
    fn compile(&self, mut pack: Pack, source: Source, scenario: &mut Scenario) -> bool {
        pack.add_overlay(source.name, source.text.unwrap_or_default());
        for Override { flag, key, value } in &self.overrides {
            match key.split('.').next() {
                Some("match" | "link") if key.contains('.') => {}
                Some("match" | "link" | "wall" | "spawn" | "input" | "expect") => {
                    let message = "only content and the keys of `match` and `link` can be set";
                    let problem = Diagnostic::of_file(flag, message);
                    source.problems.borrow_mut().push(problem);
                }
                _ => {
                    pack.set(key, value);
                }
            }
        }
        let rules = pack.read_tables().and_then(|()| pack.compile());
        scenario.pack = pack;
        rules
            .map(|rules| scenario.rules = Arc::new(rules))
            .map_err(|found| source.problems.borrow_mut().extend(found))
            .is_ok()
    }
}

fn parse_toml<'t>(text: &'t str, source: Source) -> Option<DeTable<'t>> {
    let report = |error: toml::de::Error| {
        let span = error.span().unwrap_or(0..0);
        source.report(span, error.message(), syntax_help(text, error.message()));
    };
    Some(DeTable::parse(text).map_err(report).ok()?.into_inner())
}

fn report_missing_match(document: &DeTable, source: Source) {
    let mut keys = document.keys();
    let (span, help) = match keys.find(|key| content::suggest(key.get_ref(), ["match"]).is_some()) {
        Some(key) => (key.span(), "did you mean `match`?"),
        None => (
            0..0,
            "add one, such as `[match]` and then `duration = \"10s\"`",
        ),
    };
    let message = "not a scenario: it has no `[match]` table";
    source.report(span, message, Some(help.to_owned()));
}

/// The advice that the same mistake would get in a pack.
fn syntax_help(text: &str, message: &str) -> Option<String> {
    let problems = foreshock::Rules::from_toml(text).err()?;
    let same = problems.iter().find(|found| found.message() == message)?;
    same.help().map(str::to_owned)
}

impl Scenario {
    fn blank(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            pack: Pack::new(),
            rules: Arc::default(),
            duration: Duration::from_secs(10),
            seed: 1,
            settings: Settings::seeded(1),
            link: LinkSettings::default(),
            groups: Vec::new(),
            expectations: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
