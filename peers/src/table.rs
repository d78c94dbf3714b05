//! The figures of every entrant, and then Foreshock's share of the peer's best on each measure.

use std::fmt;

use crate::rig::Times;
use crate::sides::{Entrant, Side};

#[derive(Default)]
pub struct Table {
    figures: Vec<String>,
    ratios: Vec<String>,
}

impl Table {
    /// `times` has one item for each entrant.
    pub fn add(&mut self, row: &str, entrants: &[Entrant], times: &[Times], op_seconds: f64) {
        let mut measures = Vec::new();
        for (entrant, times) in entrants.iter().zip(times) {
            let outcome = entrant.played.outcome;
            let (server, down) = (Some(times.server * 1e6), Some(outcome.down));
            let client = times.client.map(|it| it * 1e6);
            // Outside a fight, only Foreshock's clients send inputs.
            let up = outcome.score.map(|_| outcome.up);
            measures.push((entrant.side, [server, client, down, up]));
            let cells = [
                cell(server, 1),
                cell(client, 1),
                cell(down, 0),
                cell(up, 0),
                cell(Some(outcome.pose_age), 2),
                cell(outcome.score.map(|it| it.shots as f64), 0),
                cell(outcome.score.map(|it| it.hit_rate() * 100.0), 1),
                cell(Some(op_seconds * 1e9), 2),
            ];
            self.figures.push(line(row, entrant.name, &cells));
        }
        let least = |side, measure: usize| {
            let figures = measures.iter().filter(|it| it.0 == side);
            figures.filter_map(|it| it.1[measure]).reduce(f64::min)
        };
        let ratio = |measure| Some(least(Side::Foreshock, measure)? / least(Side::Peer, measure)?);
        if ratio(0).is_some() {
            let cells = [0, 1, 2, 3].map(|measure| cell(ratio(measure), 3));
            self.ratios
                .push(line(row, "Foreshock / the peer's best", &cells));
        }
    }
}

fn cell(figure: Option<f64>, decimals: usize) -> String {
    figure.map_or("-".into(), |it| format!("{it:.decimals$}"))
}

fn line(row: &str, name: &str, cells: &[impl fmt::Display]) -> String {
    let cells: String = cells.iter().map(|it| format!("{it:>10}")).collect();
    format!("{row:<14}{name:<31}{cells}")
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headings = [
            "server µs",
            "client µs",
            "B/s down",
            "B/s up",
            "pose age",
            "shots",
            "% hit",
            "ns/op",
        ];
        writeln!(f, "{}", line("row", "library", &headings))?;
        writeln!(f, "{}", self.figures.join("\n"))?;
        if !self.ratios.is_empty() {
            writeln!(
                f,
                "\n{}",
                line("row", "ratio", &["server", "client", "down", "up"])
            )?;
            writeln!(f, "{}", self.ratios.join("\n"))?;
        }
        Ok(())
    }
}
