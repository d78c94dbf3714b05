//! Reads the `[[spawn]]` tables, and resolves the names that they give.

use std::collections::BTreeMap;

use foreshock::limits::{EFFECTS_PER_UNIT_MAX, UNITS_MAX};
use foreshock::{BotId, Definition, EffectTypeId, ResourceId, Rules, StatId, UnitTypeId, Vec3};

use super::field::{Field, Table};
use super::setting::{read_link, read_point};
use super::{Group, Scenario};
use crate::Bot;
use crate::limits::PLAYERS_MAX;

const KEYS: [&str; 12] = [
    "name",
    "unit",
    "team",
    "at",
    "rides",
    "count",
    "stats",
    "resources",
    "effects",
    "player",
    "link",
    "bot",
];
const TEAM_MAX: u64 = 1_000_000;
/// Keeps a stat or resource well inside the whole numbers that an `f64` holds exactly.
const VALUE_MAX: f64 = 1e12;

/// The groups of a scenario, as far as they could be read.
pub struct Spawns<'a> {
    pub rules: Option<&'a Rules>,
    pub groups: Vec<Group>,
    names: BTreeMap<&'a str, usize>,
}

impl<'a> Spawns<'a> {
    pub fn read(tables: Vec<Field<'a>>, scenario: &Scenario, rules: Option<&'a Rules>) -> Self {
        let mut spawns = Self {
            rules,
            groups: Vec::new(),
            names: BTreeMap::new(),
        };
        let (mut units, mut players) = (0, 0);
        for table in tables.into_iter().filter_map(|field| field.table(&KEYS)) {
            let mut group = read_group(table, scenario, rules);
            group.rides = table.get("rides").and_then(|name| spawns.carrier(name));
            group.name = table.get("name").and_then(|name| spawns.claim(name));
            let place = table.get("count").unwrap_or(table.whole);
            add_up(&mut units, group.count, UNITS_MAX, "units", place);
            if group.player {
                add_up(&mut players, group.count, PLAYERS_MAX, "players", place);
            }
            spawns.groups.push(group);
        }
        spawns
    }

    fn claim(&mut self, field: Field<'a>) -> Option<String> {
        let name = field.text()?;
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            field.expected::<()>("made of letters, digits and `_`");
        }
        if self.names.insert(name, self.groups.len()).is_some() {
            return field.fail(format!("two spawns are named `{name}`"));
        }
        Some(name.to_owned())
    }

    /// The index of the group that a value names.
    pub fn group(&self, field: Field) -> Option<usize> {
        let name = field.text()?;
        self.find(name).or_else(|| {
            let known = self.names.keys().copied();
            field.unknown(format!("no spawn is named `{name}`"), name, known)
        })
    }

    fn carrier(&self, field: Field) -> Option<usize> {
        let group = self
            .find(field.text()?)
            .filter(|group| self.groups[*group].count == 1);
        group.or_else(|| field.expected("the name of an earlier spawn of one unit"))
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.get(name).copied()
    }
}

/// Adds to a running total, and reports the one addition that takes it past `max`.
pub fn add_up(total: &mut usize, count: usize, max: usize, what: &str, place: Field) {
    if *total <= max && *total + count > max {
        place.fail::<()>(format!("a scenario may have at most {max} {what}"));
    }
    *total += count;
}

fn read_group(table: Table, scenario: &Scenario, rules: Option<&Rules>) -> Group {
    let unit = table.need("unit");
    let unit = unit.and_then(|unit| unit.name::<UnitTypeId>("unit", rules));
    let mut group = Group::new(unit.unwrap_or_default());
    table.update("team", &mut group.team, read_team);
    table.update("at", &mut group.at, |f| {
        read_place(f, scenario.settings.size).map(Some)
    });
    table.update("count", &mut group.count, |f| {
        Some(f.whole(1..=UNITS_MAX as u64)? as usize)
    });
    table.update("stats", &mut group.stats, |f| {
        Some(read_values::<StatId>(f, "stat", rules))
    });
    table.update("resources", &mut group.resources, |f| {
        Some(read_values::<ResourceId>(f, "resource", rules))
    });
    table.update("effects", &mut group.effects, |f| {
        let effects = f.list(EFFECTS_PER_UNIT_MAX).into_iter();
        Some(
            effects
                .filter_map(|f| f.name::<EffectTypeId>("effect", rules))
                .collect(),
        )
    });
    table.update("bot", &mut group.bot, |f| read_bot(f, rules).map(Some));
    table.update("player", &mut group.player, Field::switch);
    group.link = scenario.link.clone();
    if let Some(link) = table.get("link") {
        read_link(link, &mut group.link);
    }
    if table.get("player").is_none() {
        table.forbid(&["link"], "needs `player = true`");
    }
    group
}

/// Without rules, which failed to load, any name passes.
fn read_bot(field: Field, rules: Option<&Rules>) -> Option<Bot> {
    let (name, rules) = (field.text()?, rules?);
    Bot::find(name, rules).or_else(|| {
        let own = rules.all::<BotId>().map(|id| rules.name(id));
        let known = own.chain(Bot::BUILT_IN.map(|it| it.0));
        field.unknown(format!("unknown bot `{name}`"), name, known)
    })
}

fn read_team(field: Field) -> Option<Option<u32>> {
    match field.as_text().map(str::trim) {
        Some(word) if word.eq_ignore_ascii_case("own") => Some(None),
        Some(word) if word.parse::<u64>().is_err() => field.expected("a number or \"own\""),
        _ => Some(Some(field.whole(0..=TEAM_MAX)? as u32)),
    }
}

fn read_place(field: Field, size: Option<[f32; 2]>) -> Option<Vec3> {
    let at = read_point(field)?;
    match size.map(|size| size.map(|side| side / 2.0)) {
        Some([x, z]) if at.x.abs() > x || at.z.abs() > z => field.expected(format!(
            "inside the arena, where x is from -{x} to {x} and z from -{z} to {z}"
        )),
        _ => Some(at),
    }
}

fn read_values<I: Definition>(
    field: Field,
    kind: &str,
    rules: Option<&Rules>,
) -> Vec<(String, f64)> {
    let values = field.entries().filter_map(|entry| {
        let name = entry.known::<I>(entry.key, kind, rules);
        name.zip(entry.number(-VALUE_MAX..=VALUE_MAX))
    });
    values.collect()
}
