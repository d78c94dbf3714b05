//! The results of a run of bots.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::net::SocketAddr;

use foreshock_lab::Numbers;
use serde::Serialize;

use super::bot::Bot;
use crate::failure::Failure;
use crate::output::{stdout, tell};
use crate::style::{BAD, HEADING, count, plural};

/// Serialised, it is what `--json` prints.
#[derive(Default, Serialize)]
pub struct Report {
    bots: u64,
    /// How many were given a unit.
    joined: u64,
    numbers: Numbers,
    causes: BTreeMap<&'static str, u64>,
    /// Predicted numbers that were never confirmed, corrected or rejected.
    unsettled: u64,
    /// How many bots were refused or cut off, for each reason.
    failures: BTreeMap<String, u64>,
}

impl Report {
    pub fn new(bots: &[Bot]) -> Self {
        let mut report = Self::default();
        for bot in bots {
            report.bots += 1;
            if let Some(Err(error)) = bot.outcome() {
                *report.failures.entry(error.to_string()).or_default() += 1;
            }
            if let Some((tally, numbers)) = bot.tally() {
                report.joined += 1;
                report.numbers += numbers;
                report.unsettled += tally.unsettled() as u64;
                for (&cause, &times) in tally.causes() {
                    *report.causes.entry(cause).or_default() += times;
                }
            }
        }
        report
    }

    pub fn print(&self, json: bool) -> io::Result<()> {
        let mut out = stdout();
        if json {
            return writeln!(out, "{}", serde_json::to_string_pretty(self)?);
        }
        if self.joined == 0 {
            return Ok(());
        }
        let Numbers {
            predicted,
            confirmed,
            corrected,
            rejected,
            reported,
            ..
        } = self.numbers;
        let (bots, numbers) = (plural(self.joined, "bot"), plural(predicted, "number"));
        writeln!(out, "{HEADING}{bots} predicted {numbers}{HEADING:#}")?;
        let ends = [
            ("confirmed", confirmed),
            ("corrected", corrected),
            ("rejected", rejected),
            ("unsettled", self.unsettled),
        ];
        for (end, times) in ends {
            let share = 100.0 * times as f64 / predicted.max(1) as f64;
            writeln!(out, "  {end:<10}{:>10}{share:>7.1}%", count(times))?;
        }
        writeln!(out, "{} more came from the server alone", count(reported))?;
        if self.numbers.overkill > 0 {
            writeln!(
                out,
                "{} stood as overkill, and changed nothing",
                count(self.numbers.overkill)
            )?;
        }
        if !self.causes.is_empty() {
            writeln!(
                out,
                "\n{HEADING}Why numbers were corrected or rejected{HEADING:#}"
            )?;
        }
        for (cause, &times) in &self.causes {
            writeln!(out, "  {:<20}{:>10}", cause.replace('_', " "), count(times))?;
        }
        Ok(())
    }

    /// Fails unless every bot played to the end and settled.
    pub fn verdict(&self, server: SocketAddr) -> Result<(), Failure> {
        for (reason, &bots) in &self.failures {
            tell!("{BAD}{}{BAD:#}: {reason}", plural(bots, "bot"));
        }
        if self.joined == 0 {
            Err(Failure::Input(format!("no bot could join {server}")))
        } else if self.failures.is_empty() {
            Ok(())
        } else {
            Err(Failure::Check)
        }
    }
}
