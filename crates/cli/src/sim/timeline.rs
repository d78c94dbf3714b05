//! The part of `sim --html` that draws each number from prediction to settlement.

use std::time::Duration;

use maud::{Markup, html};

use super::history::{History, Lane, NumberRecord, Settlement};
use crate::html::section;
use crate::style::{count, plural};

/// Pixels for a second, at least. A round trip is then a line that can be told from its ends.
const SECOND: f64 = 160.0;
/// A short match is stretched to about this many pixels.
const WIDTH: f64 = 800.0;
/// The height of a row, and the width of a letter, in pixels.
const ROW: f64 = 17.0;
const LETTER: f64 = 6.5;
/// Rows in one lane. Past it, numbers overlap.
const ROWS_MAX: usize = 8;
/// Numbers that a tooltip lists.
const TIPS_MAX: usize = 8;

/// The class of each ending, and the path that draws its shape from the end of a line.
const CONFIRMED: (&str, &str) = ("confirmed", "m3 0l3 3l5-7");
const CORRECTED: (&str, &str) = ("corrected", "l5-5l5 5l-5 5l-5-5");
const REJECTED: (&str, &str) = ("rejected", "m3-4l8 8m0-8l-8 8");
const REPORTED: (&str, &str) = ("reported", "a4 4 0 1 1 0 .1");
const UNSETTLED: (&str, &str) = ("unsettled", "m4 0h.1m4 0h.1m4 0h.1");

pub fn render(history: &History, duration: Duration, players: usize) -> Markup {
    let records = || history.lanes.values().flat_map(|lane| &lane.records);
    let last = records()
        .map(|record| record.settled)
        .max()
        .unwrap_or_default();
    let seconds = last.as_secs_f64().ceil().max(1.0);
    let second = (WIDTH / seconds).max(SECOND).round();
    let width = seconds * second + 60.0;
    let unsettled = records().any(|record| record.settlement == Settlement::Unsettled);
    let keys = [
        (CONFIRMED, "confirmed"),
        (CORRECTED, "corrected"),
        (REJECTED, "greyed out"),
        (REPORTED, "not predicted"),
        (UNSETTLED, "left unsettled"),
    ];
    let body = html! {
        ul.legend {
            @for (look, words) in &keys[..4 + usize::from(unsettled)] {
                @let line = if *look == REPORTED { 0.0 } else { 16.0 };
                li { svg class={ "number " (look.0) } width=(line + 12.0) height="12" { (stroke(look.1, [1.0, 6.0], line)) } (words) }
            }
        }
        div.scroll tabindex="0" role="group" aria-label="Timeline of numbers" style={ "--second:" (second) "px" } {
            div.lane.ruler {
                span { "time" }
                svg width=(width) height="26" {
                    @for time in 0..=seconds as u32 { text x=(f64::from(time) * second + 5.0) y="17" { (time) " s" } }
                }
            }
            @for it in history.lanes.values() { (lane(it, second, width)) }
        }
        (misses(history))
    };
    let mut note =
        "A line runs from the moment that a player saw the number until the server settled it. \
        Scroll sideways for later, and point at a number for its story."
            .to_owned();
    if history.lanes.len() < players {
        let (shown, players) = (history.lanes.len(), count(players as u64));
        note += &format!(" It shows {shown} of {players} players; --player NAME picks one.");
    }
    if let Some(time) = history.cut_at {
        let (shown, whole) = (time.as_secs_f64(), duration.as_secs_f64());
        note += &format!(" It ends after {shown:.1} s of {whole} s, to keep the page small.");
    }
    section("Each number, from prediction to settlement", &note, &body)
}

fn stroke(shape: &str, [x, y]: [f64; 2], length: f64) -> Markup {
    let start = if length > 0.0 { "m0-3v6m0-3" } else { "" };
    html! { path d=(format!("M{x:.0} {y:.0}{start}h{length:.0}{shape}")) {} }
}

fn lane(lane: &Lane, second: f64, width: f64) -> Markup {
    // Where each row is free from.
    let mut rows: Vec<f64> = Vec::new();
    let together = |a: &NumberRecord, b: &NumberRecord| {
        (a.drawn, a.settled, a.settlement) == (b.drawn, b.settled, b.settlement)
    };
    let numbers = lane.records.chunk_by(together).map(|records| {
        let (record, label) = (&records[0], label(records));
        let [from, to] = [record.drawn, record.settled].map(|time| time.as_secs_f64() * second);
        let row = match rows.iter().position(|&free| free <= from) {
            Some(row) => row,
            None if rows.len() < ROWS_MAX => {
                rows.push(0.0);
                rows.len() - 1
            }
            None => (0..ROWS_MAX)
                .min_by(|&a, &b| rows[a].total_cmp(&rows[b]))
                .unwrap_or(0),
        };
        rows[row] = to + 22.0 + LETTER * label.chars().count() as f64;
        let y = 13.0 + ROW * row as f64;
        let (class, shape) = match record.settlement {
            Settlement::Confirmed => CONFIRMED,
            Settlement::Corrected(..) => CORRECTED,
            Settlement::Rejected(_) => REJECTED,
            Settlement::Reported => REPORTED,
            Settlement::Unsettled => UNSETTLED,
        };
        html! {
            g class={ "number " (class) } {
                title {
                    @for record in records.iter().take(TIPS_MAX) { (record.text) "\n" }
                    @if records.len() > TIPS_MAX { "and " (records.len() - TIPS_MAX) " more\n" }
                    (format!("{:.3} s: ", record.drawn.as_secs_f64())) (describe_settlement(record))
                }
                (stroke(shape, [from, y], to - from))
                text x=((to + 15.0).round()) y=(y + 4.0) { (label) }
            }
        }
    });
    let numbers: Vec<_> = numbers.collect();
    html! {
        div.lane {
            span { (lane.player) }
            svg width=(width) height=(9.0 + ROW * rows.len().max(1) as f64) { @for it in numbers { (it) } }
        }
    }
}

/// For numbers that were drawn and settled together, such as a shotgun's.
fn label(records: &[NumberRecord]) -> String {
    let amounts: Vec<_> = records
        .iter()
        .take(4)
        .map(|it| it.amount.to_string())
        .collect();
    let amounts = match records.len() {
        ..=3 => amounts.join(", "),
        hits => plural(hits as u64, "hit"),
    };
    match records[0].settlement {
        Settlement::Corrected(amount, _) => format!("{amounts} → {amount}"),
        _ => amounts,
    }
}

fn describe_settlement(record: &NumberRecord) -> String {
    let wait = (record.settled - record.drawn).as_millis();
    let describe_settlement = match record.settlement {
        Settlement::Confirmed => format!("confirmed after {wait} ms"),
        Settlement::Corrected(amount, cause) => {
            format!("corrected to {amount} after {wait} ms: {}", cause.name())
        }
        Settlement::Rejected(cause) => format!("greyed out after {wait} ms: {}", cause.name()),
        Settlement::Reported => "not predicted, and shown when the server reported it".to_owned(),
        Settlement::Unsettled => "its player left before it was settled".to_owned(),
    };
    describe_settlement.replace('_', " ")
}

fn misses(history: &History) -> Markup {
    let all: u64 = history
        .buckets
        .iter()
        .map(|it| it.numbers[1] + it.numbers[2])
        .sum();
    let mut misses: Vec<_> = history.misses.iter().collect();
    misses.sort_by_key(|miss| miss.1.drawn);
    html! {
        @if all > 0 {
            details {
                summary {
                    "List " @if all > misses.len() as u64 { "the first " (misses.len()) " of " }
                    "the " (plural(all, "number")) " corrected or greyed out"
                }
                div.scroll tabindex="0" {
                    table {
                        tr { th { "time" } th { "player" } th { "predicted" } th { "settled" } }
                        @for (player, record) in misses {
                            tr {
                                td { (format!("{:.3}\u{a0}s", record.drawn.as_secs_f64())) }
                                td { (player) } td { (record.text) } td { (describe_settlement(record)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
