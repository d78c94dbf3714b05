//! `balance --html`: win rates, the comparison, distributions and abilities.

use foreshock_lab::balance::{Balance, Estimate, Figure, Measure, Named, Side};
use maud::{Markup, html};

use super::format::{self, AMOUNTS, FigureRef, letter, mean};
use crate::html::chart::{self, Plot, Row, Top, chart};
use crate::html::{self as page, Scale, clip, section, tile};

/// Sides that get a headline figure, and charts of their abilities.
const TILES_MAX: usize = 6;
const SIDES_MAX: usize = 8;
/// Rows in each chart of one variant's changes.
const CHANGES_MAX: usize = 30;
/// A greater rise, in percent, is drawn at the end of the axis.
const RISE_MAX: f64 = 200.0;

pub fn render(scenario: &str, balance: &Balance) -> Markup {
    let (baseline, compared) = (&balance.variants[0], balance.variants.len() > 1);
    let headlines = baseline.sides.iter();
    let headlines = headlines.filter_map(|side| Some((side, format::headline(side)?)));
    let body = html! {
        @if compared {
            ul.variants {
                @for (index, variant) in balance.variants.iter().enumerate() {
                    li { (badge(index)) " " b { (clip(&variant.name)) } " " span.note { (clip(&format::verdict(variant))) } }
                }
            }
        } @else {
            p.verdict { (format::verdict(baseline)) }
            ul.tiles {
                @for (side, measure) in headlines.take(TILES_MAX) {
                    @let [value, interval] = format::estimate(measure, side.figures[&measure].estimate);
                    (tile(&format!("{}: {}", side.name, format::measure(measure)), &value, &interval))
                }
            }
        }
        @if standings(balance).any(|it| format::competes(it.2)) { (wins(balance)) }
        @if compared { (comparison(balance)) }
        (damage_rates(balance))
        (distributions(balance, Measure::TimeToKill))
        (distributions(balance, Measure::Damage))
        (abilities(balance))
        (upkeep(balance, Measure::Uptime))
        (upkeep(balance, Measure::Wasted))
    };
    page::page("balance", scenario, &[format::setting(balance)], &body)
}

fn badge(variant: usize) -> Markup {
    html! { span.letter { (letter(variant)) } }
}

/// A name, and a variant's letter if there are several.
fn label(balance: &Balance, name: &str, variant: usize) -> Markup {
    html! { (clip(name)) @if balance.variants.len() > 1 { " " (badge(variant)) } }
}

fn colour(side: usize) -> String {
    format!("side-{}", side % 6)
}

fn ends(estimate: Estimate, factor: f64) -> Option<(f64, f64)> {
    Some((factor * estimate.low?, factor * estimate.high?))
}

/// Each side in each variant, after the index of the side and of the variant.
fn standings(balance: &Balance) -> impl Iterator<Item = (usize, usize, &Side)> {
    (0..balance.variants[0].sides.len()).flat_map(move |side| {
        let variants = balance.variants.iter().enumerate();
        variants.map(move |(index, variant)| (side, index, &variant.sides[side]))
    })
}

fn wins(balance: &Balance) -> Markup {
    let scale = Scale::over([100.0]);
    let rivals = standings(balance).filter(|it| format::competes(it.2));
    let rows = rivals.map(|(index, variant, side)| {
        let rate = &side.figures[&Measure::WinRate];
        let plot = Plot::new().bar(scale, &colour(index), 100.0 * mean(rate));
        Row {
            label: label(balance, &side.name, variant),
            plot: (plot.whisker(scale, ends(rate.estimate, 100.0)))
                .rule(scale, 100.0 * side.even_rate),
            value: chart::value(format::estimate(Measure::WinRate, rate.estimate)),
        }
    });
    let note = "The last team standing wins, or else the one with most kills, then fewest deaths. Those who \
        draw share the win. Whiskers are 95% intervals, and the dashed line is an even share.";
    section("Who wins", note, &chart(scale, "win rate, %", rows))
}

/// A bar for each figure, with its label and the index of its side.
fn bars(measure: Measure, axis: &str, figures: Vec<(Markup, usize, &Figure)>) -> Markup {
    let factor = if measure.is_rate() { 100.0 } else { 1.0 };
    let reach = |figure: &Figure| factor * figure.estimate.high.unwrap_or(mean(figure));
    let scale = Scale::over(figures.iter().map(|it| reach(it.2)));
    let rows = figures.into_iter().map(|(label, side, figure)| {
        let plot = Plot::new().bar(scale, &colour(side), factor * mean(figure));
        Row {
            label,
            plot: plot.whisker(scale, ends(figure.estimate, factor)),
            value: chart::value(format::estimate(measure, figure.estimate)),
        }
    });
    chart(scale, axis, rows)
}

fn damage_rates(balance: &Balance) -> Markup {
    let fighters = standings(balance).filter(|it| !it.2.dummy);
    let figures = fighters.map(|(index, variant, side)| {
        (
            label(balance, &side.name, variant),
            index,
            &side.figures[&Measure::Dps],
        )
    });
    let note = "Damage to enemies, for each second in which the side and an enemy both live.";
    section(
        "Damage a second",
        note,
        &bars(Measure::Dps, "damage a second", figures.collect()),
    )
}

/// The uptime of effects, or the waste of resources.
fn upkeep(balance: &Balance, measure: Measure) -> Markup {
    let (title, axis, note, list): (_, _, _, fn(&Side) -> &[Named]) = match measure {
        Measure::Uptime => (
            "Uptime of effects",
            "uptime, %",
            "The share of the fight for which each side's living units bear an effect.",
            |side| &side.effects,
        ),
        _ => (
            "Wasted resources",
            "wasted in a match",
            "Gains and regeneration that were lost because the resource was full.",
            |side| &side.resources,
        ),
    };
    let mut figures = Vec::new();
    for (index, first) in balance.variants[0].sides.iter().enumerate() {
        for (place, named) in list(first).iter().enumerate() {
            for (variant, it) in balance.variants.iter().enumerate() {
                let label = html! { span.note { (clip(&first.name)) } " " (label(balance, &named.name, variant)) };
                figures.push((
                    label,
                    index,
                    &list(&it.sides[index])[place].figures[&measure],
                ));
            }
        }
    }
    match figures.is_empty() {
        true => html! {},
        false => section(title, note, &bars(measure, axis, figures)),
    }
}

fn comparison(balance: &Balance) -> Markup {
    let baseline = &balance.variants[0];
    let body = html! {
        ul.legend {
            li { svg width="12" height="12" { circle cx="6" cy="6" r="4.5" {} } "real" }
            li { svg width="12" height="12" { circle.hollow cx="6" cy="6" r="4.5" {} } "could be chance" }
        }
        @for (index, variant) in balance.variants.iter().enumerate().skip(1) {
            @let changes = format::changes(baseline, variant);
            @let (rates, rest): (Vec<_>, Vec<_>) = changes.iter().copied().partition(|it| it.1.measure.is_rate());
            h3 { "From " (badge(0)) " to " (badge(index)) " " (clip(&variant.name)) }
            @if !changes.iter().any(|it| it.1.is_real()) { p.note { "No difference is real." } }
            (forest(&rates, "change, in points"))
            @if !rest.is_empty() { (forest(&rest, "change, as % of A")) }
        }
    };
    let note = format::method(balance)
        + " Win rates, or the damage a second to a dummy, are always shown, and other figures where the change is real.";
    section("What changed", &note, &body)
}

/// Changes as points with whiskers: a rate's in points, and any other's in percent of the baseline.
fn forest(changes: &[(Estimate, FigureRef)], title: &str) -> Markup {
    let shown = &changes[..changes.len().min(CHANGES_MAX)];
    let difference = |entry: &FigureRef| {
        entry
            .figure
            .change
            .map(|it| it.estimate)
            .unwrap_or_default()
    };
    let place = |(before, entry): &(Estimate, FigureRef)| {
        let whole = before.mean.filter(|_| !entry.measure.is_rate());
        let Estimate {
            mean, low, high, ..
        } = difference(entry);
        let factor = 100.0 / whole.unwrap_or(1.0).max(1e-9);
        [mean, low.or(mean), high.or(mean)]
            .map(|it| (factor * it.unwrap_or(0.0)).clamp(-100.0, RISE_MAX))
    };
    let scale = Scale::over(shown.iter().flat_map(place));
    let rows = shown.iter().map(|change| {
        let ((before, entry), [mean, low, high]) = (change, place(change));
        let plot = Plot::new().rule(scale, 0.0).whisker(scale, Some((low, high)));
        let [from, to] = [*before, entry.figure.estimate].map(|it| format::estimate(entry.measure, it));
        Row {
            label: html! { span.note { (clip(&entry.side.name)) } " " (clip(&entry.label())) },
            plot: plot.dot(scale, if entry.is_real() { "real" } else { "hollow" }, mean),
            value: html! {
                b { (format::difference(entry.measure, difference(entry))[0]) } " (" (from[0]) " → " (to[0]) ")"
            },
        }
    });
    html! {
        (chart(scale, title, rows))
        @if changes.len() > shown.len() {
            p.note { (changes.len() - shown.len()) " more are left out. --json has them all." }
        }
    }
}

fn distributions(balance: &Balance, measure: Measure) -> Markup {
    let (title, axis, unit, note) = match measure {
        Measure::TimeToKill => (
            "Time to kill",
            "seconds",
            "% of kills",
            "How long each side takes to kill, from the first damage that its victim takes in a life.",
        ),
        _ => (
            "Damage in a match",
            "damage",
            "% of matches",
            "What each side deals to its enemies, with what shields take and with overkill.",
        ),
    };
    let all = standings(balance).filter(|it| mean(&it.2.figures[&measure]) > 0.0);
    let all = all.filter_map(|it| Some((it, it.2.figures[&measure].distribution.as_ref()?)));
    let all: Vec<_> = all.collect();
    if all.is_empty() {
        return html! {};
    }
    // One freak value should not squeeze the rest into a corner.
    let scale = Scale::over(all.iter().map(|it| 1.02 * it.1.quantile(0.995)));
    let bin = |it: &(_, &foreshock_lab::balance::Distribution)| {
        chart::histogram(scale, scale.bin(), it.1.counts())
    };
    let bins: Vec<_> = all.iter().map(bin).collect();
    let top = Top::over(bins.iter().flatten(), unit);
    let rows = all.iter().zip(&bins).map(|(&((index, variant, side), values), bins)| {
        let figure = &side.figures[&measure];
        let [low, high] = [0.1, 0.9].map(|share| format::number(measure, values.quantile(share)));
        Row {
            label: label(balance, &side.name, variant),
            plot: Plot::columns(scale, &colour(index), (scale.bin(), bins), &top).rule(scale, mean(figure)),
            value: html! {
                (chart::value(format::estimate(measure, figure.estimate))) br; "80% from " (low) " to " (high)
            },
        }
    });
    let note =
        format!("{note} The dashed line is the mean, and the last column takes anything beyond.");
    section(title, &note, &chart(scale, axis, rows))
}

fn abilities(balance: &Balance) -> Markup {
    let sides = &balance.variants[0].sides;
    let charts = sides.iter().enumerate().take(SIDES_MAX);
    let charts: Vec<_> = charts
        .flat_map(|(index, _)| AMOUNTS.map(|measure| amounts(balance, index, measure)))
        .flatten()
        .collect();
    if charts.is_empty() {
        return html! {};
    }
    let body = html! {
        @for chart in charts { (chart) }
        @if sides.len() > SIDES_MAX { p.note { "Only the first " (SIDES_MAX) " sides are shown. --json has them all." } }
    };
    let note = "Means for one match, with 95% intervals. An ability is credited with its effects, \
        objects, procs and summons.";
    section("Damage and healing by ability", note, &body)
}

/// One side's abilities by one measure, if any has some. All sides' charts share a scale.
fn amounts(balance: &Balance, side: usize, measure: Measure) -> Option<Markup> {
    let baseline = &balance.variants[0].sides[side];
    let figures = |ability: usize| {
        (balance.variants.iter())
            .map(move |it| &it.sides[side].abilities[ability].figures[&measure])
    };
    let mut order = format::ranked(baseline);
    order.retain(|&ability| figures(ability).any(|it| mean(it) > 0.0));
    order.first()?;
    let peers = standings(balance).take_while(|it| it.0 < SIDES_MAX);
    let reach = |figure: &Figure| figure.estimate.high.unwrap_or(mean(figure));
    let scale = Scale::over(
        peers
            .flat_map(|it| &it.2.abilities)
            .map(|it| reach(&it.figures[&measure])),
    );
    let rows = order.iter().flat_map(|&ability| {
        figures(ability).enumerate().map(move |(variant, figure)| {
            let name = (variant == 0).then(|| format::ability(&baseline.abilities[ability]));
            let plot = Plot::new().bar(scale, &colour(side), mean(figure));
            Row {
                label: label(balance, &name.unwrap_or_default(), variant),
                plot: plot.whisker(scale, ends(figure.estimate, 1.0)),
                value: chart::value(format::estimate(measure, figure.estimate)),
            }
        })
    });
    let what = format::measure(measure);
    Some(html! {
        h3 { (clip(&baseline.name)) ": " (what) }
        (chart(scale, &format!("{what} in a match"), rows))
    })
}
