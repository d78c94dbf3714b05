//! The figures of every entrant, and then Foreshock's share of the peer's best.

use std::fmt;

use crate::{Entrant, Side};

#[derive(Default)]
pub struct Table {
    figures: Vec<String>,
    ratios: Vec<String>,
}

impl Table {
    pub fn add(&mut self, row: &str, entrants: &[Entrant], tick_seconds: &[f64], op_seconds: f64) {
        for (entrant, seconds) in entrants.iter().zip(tick_seconds) {
            self.figures.push(format!(
                "{row:<14} {:<30} {:>9.1} {:>10.0} {:>9.2} {:>11}",
                entrant.name,
                seconds * 1e6,
                seconds / op_seconds,
                op_seconds * 1e9,
                entrant.bytes.map_or("-".into(), |it| format!("{it:.0}")),
            ));
        }
        let time = ratio(entrants, |index| Some(tick_seconds[index]));
        let bytes = ratio(entrants, |index| entrants[index].bytes);
        for (measure, ratio) in [("time", time), ("bytes", bytes)] {
            let Some(ratio) = ratio else { continue };
            (self.ratios).push(format!("{row:<14} {measure:<8} {ratio:>16.3}"));
        }
    }
}

/// Foreshock's figure over the least of the peer's, if both sides have one.
fn ratio(entrants: &[Entrant], figure: impl Fn(usize) -> Option<f64>) -> Option<f64> {
    let least = |side| {
        let indices = (0..entrants.len()).filter(|index| entrants[*index].side == side);
        indices.filter_map(&figure).reduce(f64::min)
    };
    Some(least(Side::Foreshock)? / least(Side::Peer)?)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<14} {:<30} {:>9} {:>10} {:>9} {:>11}",
            "row", "library", "µs/tick", "ops/tick", "ns/op", "B/client/s"
        )?;
        writeln!(f, "{}", self.figures.join("\n"))?;
        if !self.ratios.is_empty() {
            writeln!(
                f,
                "\n{:<14} {:<8} {:>16}",
                "row", "measure", "Foreshock / peer"
            )?;
            writeln!(f, "{}", self.ratios.join("\n"))?;
        }
        Ok(())
    }
}
