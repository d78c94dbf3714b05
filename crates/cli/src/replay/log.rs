//! `replay --log`: the combat log, filtered, as text or JSON Lines.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use anstyle::Style;
use foreshock::content::{parse_duration, suggest};
use foreshock::ledger::Outcome;
use foreshock::record::{Entry, EntryKind, Tick};
use serde_json::{Value, json};

use crate::style::{BAD, FAINT, GOOD, HEADING};

/// Names kept to suggest from, when a filter matches nothing.
const SEEN_MAX: usize = 4_096;
/// Times are printed to the millisecond, and one copied from the log must select its own line.
const ROUNDING: f64 = 0.0005;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters for --log")]
pub struct Filter {
    /// Only what this unit did or had done to it; may be repeated
    #[arg(long, value_name = "NAME", requires = "log")]
    unit: Vec<String>,
    /// Only this ability or effect; may be repeated
    #[arg(long, value_name = "NAME", requires = "log")]
    ability: Vec<String>,
    /// Only from this time on, such as 90s
    #[arg(long, value_name = "TIME", requires = "log", value_parser = time)]
    from: Option<Duration>,
    /// Only up to this time
    #[arg(long, value_name = "TIME", requires = "log", value_parser = time)]
    to: Option<Duration>,
}

fn time(text: &str) -> Result<Duration, String> {
    parse_duration(text).map_err(|error| error.to_string())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Recorded,
    Replayed,
}

/// The names that one flag asks for, and those seen in the log so far.
struct NameFilter<'a> {
    flag: &'static str,
    names: &'a [String],
    seen: BTreeSet<Arc<str>>,
}

impl NameFilter<'_> {
    fn accepts(&mut self, offered: [&Option<Arc<str>>; 2]) -> bool {
        let mut accepted = self.names.is_empty();
        for name in offered.into_iter().flatten() {
            let wanted = self.names.iter().any(|it| it.eq_ignore_ascii_case(name));
            if wanted || self.seen.len() < SEEN_MAX {
                self.seen.insert(name.clone());
            }
            accepted |= wanted;
        }
        accepted
    }

    fn unmatched(&self) -> impl Iterator<Item = String> {
        let unseen = |name: &&String| !self.seen.iter().any(|it| it.eq_ignore_ascii_case(name));
        self.names.iter().filter(unseen).map(|name| {
            let near = suggest(name, self.seen.iter().map(|it| &**it));
            let hint = near.map_or(String::new(), |it| format!("; did you mean `{it}`?"));
            format!("{} {name}: the log has no such name{hint}", self.flag)
        })
    }
}

pub struct Log<'a> {
    filter: &'a Filter,
    units: NameFilter<'a>,
    abilities: NameFilter<'a>,
    json: bool,
}

impl<'a> Log<'a> {
    pub fn new(filter: &'a Filter, json: bool) -> Self {
        let wanted = |flag, names| NameFilter {
            flag,
            names,
            seen: BTreeSet::new(),
        };
        Self {
            filter,
            units: wanted("--unit", &filter.unit),
            abilities: wanted("--ability", &filter.ability),
            json,
        }
    }

    /// A warning for each name in the filter that the log never had.
    pub fn unmatched(&self) -> impl Iterator<Item = String> {
        self.units.unmatched().chain(self.abilities.unmatched())
    }

    fn accepts(&mut self, tick: &Tick, entry: &Entry) -> bool {
        let Filter { from, to, .. } = self.filter;
        let unit = self.units.accepts([&entry.source, &entry.target]);
        let ability = self.abilities.accepts([&entry.ability, &entry.effect]);
        unit && ability
            && from.is_none_or(|from| tick.seconds + ROUNDING >= from.as_secs_f64())
            && to.is_none_or(|to| tick.seconds - ROUNDING <= to.as_secs_f64())
    }

    pub fn write(
        &mut self,
        out: &mut impl Write,
        tick: &Tick,
        entry: &Entry,
        side: Option<Side>,
    ) -> io::Result<()> {
        if !self.accepts(tick, entry) {
            return Ok(());
        }
        if self.json {
            return writeln!(out, "{}", to_json(tick, entry, side));
        }
        let (sign, style) = match (side, entry.kind) {
            (Some(Side::Recorded), _) => ("- ", BAD),
            (Some(Side::Replayed), _) => ("+ ", GOOD),
            (None, EntryKind::Damage | EntryKind::Heal) => ("", Style::new()),
            (None, EntryKind::Death | EntryKind::Scene | EntryKind::Reload) => ("", HEADING),
            (None, _) => ("", FAINT),
        };
        let (seconds, id) = (tick.seconds, id(entry).unwrap_or_default());
        writeln!(
            out,
            "{sign}{seconds:8.3}s {FAINT}{:>6}  {id:12}{FAINT:#}  {style}{entry}{style:#}",
            tick.number
        )
    }

    /// Writes the lines that only one side has. They are compared by their text, without their ids.
    pub fn write_changes(
        &mut self,
        out: &mut impl Write,
        tick: &Tick,
        replayed: &[Entry],
    ) -> io::Result<()> {
        let recorded = tick.events();
        for (side, own, other) in [
            (Side::Recorded, recorded, replayed),
            (Side::Replayed, replayed, recorded),
        ] {
            let mut unpaired = BTreeMap::<_, u32>::new();
            for entry in other {
                *unpaired.entry(entry.to_string()).or_default() += 1;
            }
            for entry in own {
                match unpaired.get_mut(&entry.to_string()) {
                    Some(count @ 1..) => {
                        *count -= 1;
                        self.accepts(tick, entry);
                    }
                    _ => self.write(out, tick, entry, Some(side))?,
                }
            }
        }
        Ok(())
    }
}

fn id(entry: &Entry) -> Option<String> {
    entry.hit.as_ref().map(|hit| format!("{:012x}", hit.id.0))
}

/// Keys that do not apply are left out.
fn to_json(tick: &Tick, entry: &Entry, side: Option<Side>) -> Value {
    let hit = entry.hit.as_ref();
    let mut line = json!({
        "scene": tick.scene,
        "tick": tick.number,
        "seconds": tick.seconds,
        "kind": entry.kind.name(),
        "source": entry.source.as_deref(),
        "target": entry.target.as_deref(),
        "ability": entry.ability.as_deref(),
        "effect": entry.effect.as_deref(),
        "detail": entry.detail,
        "hit": id(entry),
        "amount": hit.map(|it| it.amount),
        "damage_type": hit.and_then(|it| it.damage_type.as_deref()),
        "outcome": hit.map(|it| match it.outcome {
            Outcome::Crit => "crit",
            Outcome::Immune => "immune",
            _ => "normal",
        }),
        "cancelled_as": hit.and_then(|it| it.cancelled_as.as_deref()),
        "fatal": hit.map(|it| it.fatal),
        "side": side.map(|it| if it == Side::Recorded { "recorded" } else { "replayed" }),
    });
    if let Some(keys) = line.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
    }
    line
}
