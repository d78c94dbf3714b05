//! The report of `sim`, for people.

use std::io::{self, Write};

use anstyle::Style;
use foreshock_lab::{LinkSettings, Movement, Report, Scenario, Spread};

use crate::style::{BAD, FAINT, GOOD, HEADING, NOTABLE, count, plural};
use crate::verdict::explain;

pub fn write(out: &mut impl Write, scenario: &Scenario, report: &Report) -> io::Result<()> {
    let (name, setting) = (&scenario.name, setting(scenario, report).join("\n"));
    writeln!(out, "{HEADING}{name}{HEADING:#}: {setting}")?;
    if scenario.player_count() == 0 {
        writeln!(
            out,
            "\nNo spawn has `player = true`, so there was no network and no prediction."
        )?;
    } else if report.numbers.predicted + report.numbers.reported == 0 {
        writeln!(
            out,
            "\nNo player hit or healed anyone, so there were no numbers to predict."
        )?;
    } else {
        waits(out, report)?;
        numbers(out, report)?;
        causes(out, report)?;
    }
    victims(out, report)?;
    movement(out, report)?;
    costs(out, scenario, report)?;
    checks(out, scenario, report)
}

/// The match in two or three lines. The first goes after the scenario's name.
pub fn setting(scenario: &Scenario, report: &Report) -> Vec<String> {
    let Scenario { duration, seed, .. } = scenario;
    let units = scenario.groups.iter().map(|group| group.count as u64).sum();
    let players = plural(scenario.player_count() as u64, "player");
    let (units, rate) = (plural(units, "unit"), scenario.settings.tick_rate);
    let mut lines = vec![format!(
        "{units}, {players}, {duration:?} at {rate} Hz, seed {seed}"
    )];
    let players = scenario.groups.iter().filter(|group| group.player);
    let links: Vec<_> = players.map(|group| &group.link).collect();
    if !links.is_empty() {
        let span = |value: fn(&LinkSettings) -> f64| {
            let values = links
                .iter()
                .map(|link| (value(link) * 100.0).round() / 100.0);
            let (low, high) = values.fold((f64::MAX, 0.0), |(l, h), v| (v.min(l), v.max(h)));
            if low == high {
                format!("{low}")
            } else {
                format!("{low} to {high}")
            }
        };
        let rtt = span(|link| link.rtt.as_secs_f64() * 1e3);
        let jitter = span(|link| link.jitter.as_secs_f64() * 1e3);
        let loss = span(|link| link.loss * 100.0);
        let outages = links.iter().any(|link| !link.outages.is_empty());
        let outages = if outages { ", with outages" } else { "" };
        let slowest = links.iter().filter_map(|link| link.bandwidth).min();
        let rate = slowest.map_or(String::new(), |it| {
            format!(", {} kB/s down", it as f64 / 1e3)
        });
        lines.push(format!(
            "Link: {rtt} ms round trip, {jitter} ms jitter, {loss}% loss{rate}{outages}"
        ));
    }
    let fight = &report.fight;
    let (casts, hits) = (plural(fight.casts, "cast"), plural(fight.hits, "hit"));
    let deaths = plural(fight.deaths, "death");
    lines.push(format!("Fight: {casts}, {hits}, {deaths}"));
    lines
}

fn movement(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Movement {
        ticks,
        exact,
        error_m,
        ..
    } = report.movement;
    if ticks == 0 {
        return Ok(());
    }
    writeln!(
        out,
        "\n{HEADING}Own position{HEADING:#}: within 1 cm on {:.1}% of ticks, and {:.2} m on 99%",
        100.0 * exact,
        error_m.p99.max(0.01)
    )
}

fn heading(out: &mut impl Write, title: &str, [left, right]: [&str; 2]) -> io::Result<()> {
    let line = format!("{HEADING}{title:<38}{HEADING:#}{left:>17}{right:>19}");
    writeln!(out, "\n{line}")
}

fn row(
    out: &mut impl Write,
    style: Style,
    label: &str,
    [left, right]: [String; 2],
) -> io::Result<()> {
    let cells = format!("{left:>17}{right:>19}");
    writeln!(out, "  {style}{label:<36}{style:#}{}", cells.trim_end())
}

fn spread(out: &mut impl Write, label: &str, spread: Spread, unit: &str) -> io::Result<()> {
    let cells =
        [spread.p50, spread.p99].map(|value| format!("{} {unit}", count(value.round() as u64)));
    row(out, Style::new(), label, cells)
}

fn waits(out: &mut impl Write, report: &Report) -> io::Result<()> {
    heading(
        out,
        "How soon a player saw their own hit",
        ["median", "99th percentile"],
    )?;
    spread(out, "with prediction", report.shown_after_ms, "ms")?;
    spread(
        out,
        "without, waiting for the server",
        report.reported_after_ms,
        "ms",
    )
}

/// Only all is 100% and only none is 0%.
pub fn percent(part: u64, whole: u64) -> f64 {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    if part == 0 || part == whole {
        percent
    } else {
        percent.clamp(0.1, 99.9)
    }
}

/// A count with its share.
fn share(part: u64, whole: u64) -> String {
    format!("{} {:6.1}%", count(part), percent(part, whole))
}

fn numbers(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let (ids, window) = (report.numbers, report.window_policy);
    let title = plural(ids.predicted, "predicted number");
    if ids.predicted > 0 {
        let in_window = window.confirmed + window.wrong_amount + window.rejected;
        heading(out, &title, ["by hit id", "by window alone"])?;
        for (style, label, by_id, by_window) in [
            (GOOD, "confirmed exactly", ids.confirmed, window.confirmed),
            (NOTABLE, "corrected in place", ids.corrected, 0),
            (NOTABLE, "left with a wrong amount", 0, window.wrong_amount),
            (FAINT, "greyed out", ids.rejected, window.rejected),
            (
                FAINT,
                "  although the hit landed",
                ids.false_rejections,
                window.false_rejections,
            ),
        ] {
            row(
                out,
                style,
                label,
                [share(by_id, ids.predicted), share(by_window, in_window)],
            )?;
        }
        writeln!(
            out,
            "  {FAINT}The engine settles by hit id. The window is for games whose reports have none.{FAINT:#}"
        )?;
    }
    if ids.overkill > 0 {
        let overkill = plural(ids.overkill, "number");
        writeln!(
            out,
            "  Overkill, which stood but changed nothing: {overkill}."
        )?;
    }
    if ids.reported > 0 {
        let reported = plural(ids.reported, "number");
        writeln!(
            out,
            "  Not predicted, and shown when the server reported: {reported}."
        )?;
    }
    let (shown, dealt) = (count(ids.shown_total), count(ids.server_total));
    writeln!(
        out,
        "  The numbers left standing add up to {shown}; the server dealt {dealt}."
    )
}

fn causes(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let mut causes: Vec<_> = report.causes.iter().collect();
    causes.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
    let total = report.causes.values().sum();
    if total > 0 {
        writeln!(
            out,
            "\n{HEADING}Why numbers were corrected or greyed out{HEADING:#}"
        )?;
    }
    for (cause, &times) in causes {
        row(
            out,
            Style::new(),
            &cause.replace('_', " "),
            [share(times, total), String::new()],
        )?;
    }
    if total > 0 {
        let why = "What others do reaches a player a round trip too late to be predicted.";
        writeln!(out, "  {FAINT}{why}{FAINT:#}")?;
    }
    Ok(())
}

fn victims(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let victims = report.victims;
    if victims.hits + victims.seemed > 0 {
        let title = format!("{} by moving objects", plural(victims.hits, "hit"));
        writeln!(out, "\n{HEADING}{title}{HEADING:#}")?;
        for (style, label, cell) in [
            (
                GOOD,
                "touched on the victim's screen too",
                share(victims.touched, victims.hits),
            ),
            (
                NOTABLE,
                "seemed to miss",
                share(victims.hits - victims.touched, victims.hits),
            ),
            (
                FAINT,
                "others seemed to hit, and missed",
                format!("{}{:8}", count(victims.seemed), ""),
            ),
        ] {
            row(out, style, label, [cell, String::new()])?;
        }
    }
    if victims.moved_m.p99 > 0.0 {
        heading(
            out,
            "When a player learnt of a hit on it",
            ["median", "99th percentile"],
        )?;
        let cells = [victims.moved_m.p50, victims.moved_m.p99].map(|it| format!("{it:.1} m"));
        row(out, Style::new(), "it had moved on by", cells)?;
    }
    Ok(())
}

fn costs(out: &mut impl Write, scenario: &Scenario, report: &Report) -> io::Result<()> {
    let networked = scenario.player_count() > 0;
    if networked {
        let bytes = report.bytes_per_client_s;
        let cells = [bytes.down, bytes.up].map(|bytes| format!("{:.1} kB/s", bytes as f64 / 1e3));
        heading(out, "Bandwidth", ["down", "up"])?;
        row(out, Style::new(), "for each player", cells)?;
    }
    heading(out, "Time for one tick", ["median", "99th percentile"])?;
    spread(out, "on the server", report.server_tick_us, "µs")?;
    if networked {
        spread(out, "on a client, with replay", report.client_tick_us, "µs")?;
    }
    Ok(())
}

/// Whether the invariants and expectations held.
pub fn verdict(report: &Report) -> String {
    let mut verdict = match report.violations.len() {
        0 => "Every invariant held.".to_owned(),
        broken => format!(
            "{} of the engine's invariants.",
            plural(broken as u64, "violation")
        ),
    };
    if !report.expectations.is_empty() {
        let met = report
            .expectations
            .iter()
            .filter(|verdict| verdict.passed)
            .count();
        verdict += &format!(" Expectations met: {met} of {}.", report.expectations.len());
    }
    verdict
}

fn checks(out: &mut impl Write, scenario: &Scenario, report: &Report) -> io::Result<()> {
    let style = if report.passed() { GOOD } else { BAD };
    let verdict = verdict(report);
    writeln!(
        out,
        "\n{style}{verdict}{style:#} State hash {}.",
        report.state_hash
    )?;
    explain(out, scenario, report)
}
