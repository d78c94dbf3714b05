//! `sim --html`: how prediction fared, as pictures.

use anstream::StripStream;
use foreshock_lab::{Report, Scenario};
use maud::{Markup, html};

use super::history::{Bucket, History, TRAFFIC_KINDS};
use super::summary::{self, percent};
use super::timeline;
use crate::html::chart::{self, Plot, Row, Top, chart};
use crate::html::{self as page, Scale, section, tile};
use crate::style::count;
use crate::verdict::explain;

pub fn render(scenario: &Scenario, report: &Report, history: &History) -> Markup {
    let (numbers, players) = (report.numbers, scenario.player_count());
    let clock = Scale::up_to(scenario.duration.as_secs_f64());
    let mut faults = StripStream::new(Vec::new());
    explain(&mut faults, scenario, report).expect("a list takes any bytes");
    let faults = String::from_utf8_lossy(&faults.into_inner()).into_owned();
    let body = html! {
        p.verdict.failed[!report.passed()] { (summary::verdict(report)) }
        @if !faults.is_empty() { pre.warning { (faults) } }
        @if players == 0 {
            p.note { "No spawn has player = true, so there was no network and no prediction." }
        } @else {
            @if numbers.predicted + numbers.reported == 0 {
                p.note { "No player hit or healed anyone, so there were no numbers to predict." }
            } @else {
                (tiles(report))
                @if numbers.overkill > 0 {
                    p.note { (count(numbers.overkill)) " of these were overkill: the target was alive on the shooter's screen but dead already, so they changed nothing." }
                }
                (timeline::render(history, scenario.duration, players))
                (endings(history, clock))
                @if !report.causes.is_empty() { (causes(report)) }
                @if !history.waits.is_empty() { (waits(history)) }
            }
            @if report.victims.hits + report.victims.seemed > 0 { (victims(report)) }
            (bandwidth(report, history, clock, scenario.settings.tick_rate))
        }
    };
    page::page(
        "sim",
        &scenario.name,
        &summary::setting(scenario, report),
        &body,
    )
}

fn share(part: u64, whole: u64) -> Markup {
    chart::value([count(part), format!("({:.1}%)", percent(part, whole))])
}

fn kilobytes(bytes_per_s: f64) -> String {
    format!("{:.2} kB/s", bytes_per_s / 1e3)
}

fn tiles(report: &Report) -> Markup {
    let (numbers, bytes) = (report.numbers, report.bytes_per_client_s);
    let rate = |part| format!("{:.1}%", percent(part, numbers.predicted));
    let [shown, reported] = [report.shown_after_ms, report.reported_after_ms].map(|it| it.p50);
    let [down, up] = [bytes.down, bytes.up].map(|it| kilobytes(it as f64));
    html! {
        ul.tiles {
            (tile("Own hit shows after", &format!("{shown:.0} ms"), &format!("median; {reported:.0} ms unpredicted")))
            @if numbers.predicted > 0 {
                (tile("Confirmed exactly", &rate(numbers.confirmed), &format!("of {} predicted", count(numbers.predicted))))
                (tile("Greyed out", &rate(numbers.rejected), &format!("{} of them had landed", count(numbers.false_rejections))))
            }
            (tile("Each player receives", &down, &format!("and sends {up}")))
        }
    }
}

fn endings(history: &History, clock: Scale) -> Markup {
    let kinds = [
        ("confirmed", "confirmed"),
        ("corrected", "corrected"),
        ("rejected", "greyed out"),
        ("reported", "not predicted"),
    ];
    let buckets = history.buckets.iter();
    let predicted = buckets.flat_map(|bucket| &bucket.numbers[..3]).sum();
    let rows = kinds.into_iter().enumerate().map(|(kind, (class, label))| {
        let counts = || history.buckets.iter().map(|bucket| bucket.numbers[kind]);
        let heights: Vec<_> = counts().map(|count| count as f64).collect();
        let top = Top::over(heights.iter().chain(&[2.0]), " numbers");
        Row {
            label: html! { (label) },
            plot: Plot::columns(clock, class, (history.bucket_s, &heights), &top),
            value: match class {
                "reported" => chart::value([count(counts().sum()), String::new()]),
                _ => share(counts().sum(), predicted),
            },
        }
    });
    let note = format!(
        "Every player's numbers, by when they were drawn. Shares are of those that were predicted. \
        A column is {} s, and each row has its own scale.",
        history.bucket_s as f32
    );
    section(
        "The whole match",
        &note,
        &chart(clock, "match time, seconds", rows),
    )
}

fn causes(report: &Report) -> Markup {
    let mut causes: Vec<_> = report.causes.iter().collect();
    causes.sort_by_key(|&(_, times)| std::cmp::Reverse(times));
    let total = report.causes.values().sum();
    let scale = Scale::over(causes.iter().map(|it| *it.1 as f64).chain([5.0]));
    let rows = causes.iter().map(|&(cause, &times)| Row {
        label: html! { (cause.replace('_', " ")) small { (meaning(cause)) } },
        plot: Plot::new().bar(scale, "corrected", times as f64),
        value: share(times, total),
    });
    let body = html! { div.wordy { (chart(scale, "numbers", rows)) } };
    let note = "The likeliest cause of each, as its client worked it out.";
    section("Why numbers were corrected or greyed out", note, &body)
}

fn victims(report: &Report) -> Markup {
    let victims = report.victims;
    let kinds = [
        ("hit, and touched", "confirmed", victims.touched),
        (
            "hit, but seemed to miss",
            "corrected",
            victims.hits - victims.touched,
        ),
        ("missed, but seemed to touch", "rejected", victims.seemed),
    ];
    let scale = Scale::over(kinds.iter().map(|it| it.2 as f64).chain([5.0]));
    let rows = kinds.into_iter().map(|(label, class, times)| Row {
        label: html! { (label) },
        plot: Plot::new().bar(scale, class, times as f64),
        value: share(times, victims.hits + victims.seemed),
    });
    let note = format!(
        "Moving objects that reached a player, on the server or on that player's screen. When a \
         player learnt of any hit on it, it had moved on by {:.1} m at the median, and by {:.1} m at \
         the 99th percentile.",
        victims.moved_m.p50, victims.moved_m.p99
    );
    section(
        "On the victim's screen",
        &note,
        &chart(scale, "objects", rows),
    )
}

fn meaning(cause: &str) -> &'static str {
    match cause {
        "target_died" => "Someone else killed it first.",
        "target_lost" => "It hid, left or went out of range.",
        "target_teleported" => "It had already jumped elsewhere.",
        "source_died" => "The player was dead and did not know yet.",
        "source_stunned" => "The player could not cast and did not know yet.",
        "source_moved" => "The player was not where the client thought.",
        "cast_differed" => "Only one of client and server completed a cast.",
        "input_late" => "An input reached the server after its tick.",
        "pose_missing" => "A lost snapshot left a position to be guessed.",
        "stat_changed" => "A stat, resource, shield or effect had changed.",
        "effect_ended" => "The effect behind it had ended, or never began.",
        "intercepted" => "An enemy's barrier was in the way.",
        "others_changed" => "Other units changed whom a shape picked.",
        _ => "",
    }
}

fn waits(history: &History) -> Markup {
    let counts = || {
        history
            .waits
            .iter()
            .map(|(&wait, &count)| (wait as f64, count))
    };
    let all: u64 = history.waits.values().sum();
    let quantile = |share: f64| {
        let mut seen = 0;
        let reached = counts().find(|(_, count)| {
            seen += count;
            seen as f64 >= share * all as f64
        });
        reached.map_or(0.0, |(wait, _)| wait)
    };
    let scale = Scale::over([1.02 * quantile(0.999), 50.0]);
    let bins = chart::histogram(scale, scale.bin(), counts());
    let top = Top::over(&bins, "% of numbers");
    let row = Row {
        label: html! { "predicted numbers" },
        plot: Plot::columns(scale, "wait", (scale.bin(), &bins), &top).rule(scale, quantile(0.5)),
        value: html! { b { (quantile(0.5)) " ms" } " median" br; "99% within " (quantile(0.99)) " ms" },
    };
    let note = "How long a predicted number stood before it was confirmed, corrected or greyed out. \
        The dashed line is the median.";
    section(
        "The wait for the server",
        note,
        &chart(scale, "milliseconds", [row].into_iter()),
    )
}

fn bandwidth(report: &Report, history: &History, clock: Scale, tick_rate: u32) -> Markup {
    let per_s = |bytes: u64, client_ticks: u64| {
        bytes as f64 * f64::from(tick_rate) / client_ticks.max(1) as f64
    };
    let client_ticks = history
        .buckets
        .iter()
        .map(|bucket| bucket.client_ticks)
        .sum();
    let kinds = TRAFFIC_KINDS.iter().enumerate().map(|(kind, label)| {
        let height = |bucket: &Bucket| per_s(bucket.bytes[kind], bucket.client_ticks) / 1e3;
        let bytes = history
            .buckets
            .iter()
            .map(|bucket| bucket.bytes[kind])
            .sum();
        (
            *label,
            per_s(bytes, client_ticks),
            history.buckets.iter().map(height).collect(),
        )
    });
    let mut kinds: Vec<(_, f64, Vec<f64>)> = kinds.collect();
    kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let down = report.bytes_per_client_s.down as f64;
    let rest = (down - kinds.iter().map(|kind| kind.1).sum::<f64>()).max(0.0);
    let value = |mean: f64| {
        chart::value([
            kilobytes(mean),
            format!("({:.0}%)", 100.0 * mean / down.max(1.0)),
        ])
    };
    let top = Top::over(kinds.iter().flat_map(|kind| &kind.2), " kB/s");
    let rows = kinds.iter().map(|(label, mean, heights)| Row {
        label: html! { (label) },
        plot: Plot::columns(clock, "bytes", (history.bucket_s, heights), &top),
        value: value(*mean),
    });
    let headers = Row {
        label: html! { "packet headers" },
        plot: Plot::new(),
        value: value(rest),
    };
    let note = format!(
        "What the server sent the average player, {} in all, in datagram payloads. \
        Headers are known only as a total.",
        kilobytes(down)
    );
    let body = chart(clock, "match time, seconds", rows.chain([headers]));
    section("Bandwidth by kind", &note, &body)
}
