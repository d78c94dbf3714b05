//! `replay --pack`: a match's totals as it was played, and under changed rules.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use foreshock::record::{Entry, EntryKind};
use serde_json::{Value, json};

use super::log::Side;
use crate::style::{FAINT, HEADING, count};

/// Rows of one table, largest changes first.
const ROWS_MAX: usize = 12;

/// By name, the recorded sum and the replayed one.
type Table = BTreeMap<Arc<str>, [u64; 2]>;

#[derive(Default)]
pub struct Totals {
    damage: Table,
    healing: Table,
    deaths: Table,
}

impl Totals {
    pub fn add(&mut self, side: Side, events: &[Entry]) {
        for entry in events {
            let cause = entry.ability.as_ref().or(entry.effect.as_ref());
            let (table, name, amount) = match (entry.kind, &entry.hit) {
                (EntryKind::Damage, Some(hit)) => (&mut self.damage, cause, hit.amount),
                (EntryKind::Heal, Some(hit)) => (&mut self.healing, cause, hit.amount),
                (EntryKind::Death, _) => (&mut self.deaths, entry.target.as_ref(), 1),
                _ => continue,
            };
            let name = name.cloned().unwrap_or_else(|| "(other)".into());
            table.entry(name).or_default()[side as usize] += u64::from(amount);
        }
    }

    fn tables(&self) -> [(&str, &Table); 3] {
        [
            ("damage", &self.damage),
            ("healing", &self.healing),
            ("deaths", &self.deaths),
        ]
    }

    pub fn to_json(&self) -> Value {
        let row = |(name, [recorded, replayed]): (&Arc<str>, &[u64; 2])| {
            (
                name.to_string(),
                json!({ "recorded": recorded, "replayed": replayed }),
            )
        };
        let tables = self.tables().into_iter();
        tables
            .map(|(title, table)| (title, table.iter().map(row).collect::<Value>()))
            .collect()
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        for (title, table) in self.tables().into_iter().filter(|it| !it.1.is_empty()) {
            writeln!(
                out,
                "\n{HEADING}{title:<22}{:>10}{:>10}{:>10}{HEADING:#}",
                "recorded", "replayed", "change"
            )?;
            let mut rows: Vec<_> = table.iter().filter(|(_, [was, is])| was != is).collect();
            rows.sort_by_key(|(_, [was, is])| std::cmp::Reverse(was.abs_diff(*is)));
            for (name, sums) in rows.iter().take(ROWS_MAX) {
                write_row(out, name, **sums)?;
            }
            if rows.len() > ROWS_MAX {
                writeln!(
                    out,
                    "  {FAINT}and {} more, in --json{FAINT:#}",
                    rows.len() - ROWS_MAX
                )?;
            }
            write_row(
                out,
                "in all",
                [0, 1].map(|side| table.values().map(|sums| sums[side]).sum()),
            )?;
        }
        writeln!(
            out,
            "\nThe inputs are the recorded ones, so nobody reacts to what went differently."
        )
    }
}

fn write_row(out: &mut impl Write, name: &str, [was, is]: [u64; 2]) -> io::Result<()> {
    let sign = match is.cmp(&was) {
        std::cmp::Ordering::Less => "-",
        std::cmp::Ordering::Equal => "",
        std::cmp::Ordering::Greater => "+",
    };
    let change = format!("{sign}{}", count(was.abs_diff(is)));
    writeln!(
        out,
        "  {name:<20}{:>10}{:>10}{change:>10}",
        count(was),
        count(is)
    )
}
